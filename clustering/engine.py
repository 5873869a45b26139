"""The default method: as many right labels per answer as can be had. docs/engine.md describes it."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import islice

import numpy as np

from clustering.clusters import Clusters
from clustering.estimate import confidence, estimate
from clustering.evidence import Estimate, Fit
from clustering.groups import find_groups
from clustering.links import Links
from clustering.loop import Loop, Pair
from clustering.merges import Merges
from clustering.placement import Placement
from clustering.questions import Questions
from clustering.seeds import Seeds
from clustering.space import Space


class InteractiveClustering(Loop):
    """Clusters texts into intents from answers about pairs, told neither how many there are nor how often experts err.

    `intents` gives a trusted label or None for each text. `encoder` names a sentence model or its folder, and
    `words_only` does without one. The `embeddings` or the `space` of these texts save working them out again.
    """

    def __init__(
        self,
        texts: Sequence[str] | None,
        language: str = "en",
        seed: int = 0,
        intents: Sequence[str | None] | None = None,
        *,
        encoder: str | None = None,
        words_only: bool = False,
        embeddings: np.ndarray | None = None,
        space: Space | None = None,
    ) -> None:
        self._texts = None if texts is None and space is not None else _checked(texts)
        if space is not None and self._texts is not None and len(space) != len(self._texts):
            raise ValueError(f"There are {len(self._texts)} texts but the space has {len(space)} rows.")
        super().__init__(len(self._texts or ()) if space is None else len(space), intents)
        self._language, self._seed, self._encoder, self._words_only = language, seed, encoder, words_only
        if embeddings is not None and len(embeddings) != self.rows:
            raise ValueError(f"There are {self.rows} texts but {len(embeddings)} embeddings.")
        self._embeddings = embeddings
        self.space = self._build(self._texts or []) if space is None else space
        self._seeds = Seeds(self.space)
        self.links: Links | None = None

    @classmethod
    def from_space(cls, space: Space, seed: int = 0) -> InteractiveClustering:
        """An engine that needs no texts, and so cannot `add` any."""
        return cls(None, seed=seed, space=space)

    def add(self, texts: Sequence[str]) -> None:
        """Append rows. The evidence stands, and the clusters carry on from where they were."""
        if self._texts is None:
            raise ValueError("An engine made from a space has no texts: build a new space, then update() with a start.")
        added = _checked(texts)
        if added:
            start = np.concatenate([self.labels(), np.full(len(added), -1)])
            self.space = self._build(self._texts + added)
            self._seeds = Seeds(self.space)
            self._texts += added
            self.rows = len(self._texts)
            self.update(self.evidence, start)

    def estimate(self) -> Estimate:
        self.fit()
        if self.links is None:
            return super().estimate()
        return estimate(self.links, self.worth())

    def worth(self) -> list[float]:
        """What each of the next 100 questions is expected to bring, on the scale that ranks them."""
        self.fit()
        return [worth for worth, _ in islice(self._questions(self.links), 100)] if self.links else []

    def _build(self, texts: list[str]) -> Space:
        embeddings = self._embeddings
        known = 0 if embeddings is None else len(embeddings)
        if len(texts) > known and not self._words_only:
            from clustering.encoder import Encoder

            fresh = Encoder(self._encoder, self._language).encode(texts[known:])
            embeddings = np.concatenate([embeddings, fresh]) if embeddings is not None and known else fresh
        embeddings = None if self._words_only else embeddings
        space = Space.build(texts, self._language, embeddings=embeddings, words_only=self._words_only, seed=self._seed)
        self._embeddings = embeddings
        return space

    def _resume(self, start: np.ndarray) -> None:
        self._seeds.resume(start, self.evidence)

    def _refit(self) -> Fit:
        groups = find_groups(self.evidence, self.rows, self.space.similarity)
        self.links = None
        if groups.aside.all():
            return groups.fit(np.full(self.rows, -1), np.zeros(self.rows))
        clusters = Clusters(self.space, groups, *self._seeds.rows(groups))
        placement = Placement(clusters, Merges(clusters))
        self.links = Links(clusters, placement)
        # A lone row that leads a cluster is placed too, once an answer has told it apart from another.
        answered = groups.tied | (clusters.refusals > 0)
        placed = groups.trusted | (answered & (placement.labels == clusters.anchored))
        return groups.fit(placement.labels, confidence(self.links), placed)

    def _questions(self, links: Links) -> Questions:
        return Questions(links, self.evidence, self.may_ask)

    def _choose(self, count: int) -> list[Pair]:
        return [pair for _, pair in islice(self._questions(self.links), count)] if self.links else []


def _checked(texts: Sequence[str] | None) -> list[str]:
    if texts is None or isinstance(texts, str):
        raise ValueError("The texts must be a list of strings.")
    for row, text in enumerate(listed := list(texts)):
        if not isinstance(text, str):
            raise ValueError(f"Text {row} is not a string: {text!r}.")
    return listed
