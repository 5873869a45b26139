"""A published method behind the same interface as the default engine."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, combinations

import numpy as np
from sklearn.metrics.pairwise import euclidean_distances

from clustering.evidence import Fit
from clustering.groups import find_groups
from clustering.loop import Loop, Pair

from .confidence import agreement, placed_rows, soundness
from .constraints import Constraints, Matrix
from .hierarchical import agglomerate
from .kmeans import cop_kmeans, random_centres
from .method import RANKED_SAMPLINGS, Method
from .sampling import random_pairs, rank_pairs, ranked_pairs
from .spectral import spec
from .vectors import preprocess, vectorise


@dataclass
class _Round:
    """One clustering. `constraints` and `labels` cover only `rows`, those that are not set aside."""

    fit: Fit
    rows: np.ndarray
    constraints: Constraints
    labels: np.ndarray
    rated: Fit | None = None  # `fit`, with its confidence worked out


class PublishedClustering(Loop):
    """Interactive clustering as in Schild et al. 2022. Every refit starts afresh, so a `start` is ignored.

    `embeddings` are the sentence encoder's vectors of the texts as they stand, and spare encoding them again where
    the method has no preprocessing. `model` names the encoder. `vectors` stand in for preprocessing and vectorising.
    """

    _round: _Round

    def __init__(
        self,
        texts: Sequence[str],
        method: Method,
        language: str = "en",
        seed: int = 0,
        intents: Sequence[str | None] | None = None,
        *,
        embeddings: np.ndarray | None = None,
        model: str | None = None,
        vectors: Matrix | None = None,
    ) -> None:
        super().__init__(len(texts), intents)
        method.check(len(texts), language)
        self.method, self.seed = method, seed
        if vectors is None and (method.preprocessing, method.vectors) == ("none", "encoder"):
            vectors = embeddings
        if vectors is None:
            vectors = vectorise(preprocess(texts, method.preprocessing, language), method.vectors, language, model)
        if vectors.shape[0] != len(texts):
            raise ValueError(f"There are {len(texts)} texts but {vectors.shape[0]} vectors.")
        self._vectors = vectors.astype(np.float32, copy=False)
        # Of the rows that are not set aside, and worked out again only when those change.
        self._rows = np.zeros(0, dtype=np.intp)
        self._kept: Matrix = np.zeros((0, 0))
        self._distances = self._ranking = np.zeros((0, 0))

    def fit(self) -> Fit:
        """Rating the labels costs more than finding them, so `labels` and `next_pairs` go without."""
        latest = self._latest()
        if latest.rated is None:
            latest.rated = self._rate(latest)
        return latest.rated

    def labels(self) -> np.ndarray:
        return self._latest().fit.labels.copy()

    def next_pairs(self, n: int) -> list[Pair]:
        """Up to n pairs, and no more than one batch. Random pairs fill a batch that the sampler cannot."""
        if n < 0:
            raise ValueError(f"The number of pairs cannot be negative: {n}.")
        return self._choose(min(n, self.method.batch)) if n else []

    def _latest(self) -> _Round:
        super().fit()
        return self._round

    def _refit(self) -> Fit:
        groups = find_groups(self.evidence, self.rows)
        rows = np.flatnonzero(~groups.aside)
        constraints = Constraints.of(groups.of[rows], chain(groups.apart, combinations(groups.intents, 2)))
        labels = np.full(self.rows, -1)
        if len(rows):
            self._keep(rows)
            labels[rows] = self._cluster(constraints)
        self._round = _Round(groups.fit(labels, np.zeros(self.rows)), rows, constraints, labels[rows])
        return self._round.fit

    def _keep(self, rows: np.ndarray) -> None:
        if np.array_equal(rows, self._rows):
            return
        self._rows, self._kept = rows, self._vectors if len(rows) == self.rows else self._vectors[rows]
        if self.method.clustering != "kmeans" or self.method.sampling in RANKED_SAMPLINGS:
            distances = euclidean_distances(self._kept)
            self._distances = np.minimum(distances, distances.T)
        if self.method.sampling in RANKED_SAMPLINGS:
            self._ranking = rank_pairs(self._distances * (-1 if self.method.sampling == "farthest-in-same" else 1))

    def _cluster(self, constraints: Constraints) -> np.ndarray:
        clustering, clusters = self.method.clustering, self.method.clusters
        if len(constraints.sizes) <= clusters:
            return constraints.group
        if clustering == "kmeans":
            return cop_kmeans(self._kept, constraints, random_centres(self._kept, constraints, clusters, self.seed))
        if clustering == "spectral":
            return spec(self._distances, constraints, clusters, self.seed)
        return agglomerate(self._distances, constraints, clusters, clustering)

    def _rate(self, latest: _Round) -> Fit:
        fit, rows, constraints = latest.fit, latest.rows, latest.constraints
        confidence, placed = np.zeros(self.rows), np.zeros(self.rows, dtype=bool)
        if len(rows):
            trusted = np.isin(rows, list(self.evidence.intents))
            placed[rows] = placed_rows(constraints, latest.labels, trusted)
            if not placed[rows].all():
                confidence[rows] = agreement(self._kept, constraints, latest.labels, self.method.clusters, self.seed)
            confidence[placed] = 1
            confidence[rows] *= soundness(constraints, trusted, float(np.mean(list(fit.error_rates.values()) or 0)))
        return replace(fit, confidence=confidence, placed=placed)

    def _choose(self, count: int) -> list[Pair]:
        latest = self._latest()
        chosen: dict[Pair, None] = {}
        for a, b in self._candidates(latest, count) if len(latest.rows) else ():
            pair = int(latest.rows[a]), int(latest.rows[b])
            if self.may_ask(*pair):
                chosen[pair] = None
                if len(chosen) == count:
                    break
        return list(chosen)

    def _candidates(self, latest: _Round, count: int) -> Iterator[Pair]:
        sampling, answers = self.method.sampling, self.evidence.answers
        rng = np.random.default_rng([self.seed, len(answers)])
        if sampling in RANKED_SAMPLINGS:
            yield from ranked_pairs(self._ranking, latest.constraints, latest.labels, sampling == "farthest-in-same")
        # A skipped pair is still open, and may be drawn in vain.
        count += sum(answer.same is None for answer in answers)
        if sampling == "random-in-same":
            yield from random_pairs(latest.constraints, latest.labels, count, rng)
        yield from random_pairs(latest.constraints, None, count, rng)
