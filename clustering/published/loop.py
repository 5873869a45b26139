"""A published method behind the same interface as the default engine."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, combinations

import numpy as np
from sklearn.metrics.pairwise import euclidean_distances

from clustering.evidence import Evidence, Fit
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


@dataclass(frozen=True)
class _Round:
    """One clustering. `constraints` and `labels` cover only `rows`, those that are not set aside."""

    evidence: Evidence  # a copy of what it was made from
    consistent: bool  # whether every answer is honoured
    skips: int
    rows: np.ndarray
    constraints: Constraints
    labels: np.ndarray


class PublishedClustering(Loop):
    """Interactive clustering as in Schild et al. 2022. Every refit starts afresh, so a `start` is ignored.

    `embeddings` are the sentence encoder's vectors of the texts as they stand, and spare encoding them again where
    the method has no preprocessing. `model` names the encoder. `vectors` stand in for preprocessing and vectorising.
    """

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
        self._round: _Round | None = None
        # Of the rows that are not set aside, and worked out again only when those change.
        self._rows = np.zeros(0, dtype=np.intp)
        self._kept: Matrix = np.zeros((0, 0))
        self._distances = self._ranking = np.zeros((0, 0))

    def labels(self) -> np.ndarray:
        """The labels of `fit`, without the cost of rating them."""
        latest, labels = self._latest(), np.full(self.rows, -1)
        labels[latest.rows] = latest.labels
        return labels

    def next_pairs(self, n: int) -> list[Pair]:
        """Up to n pairs, and no more than one batch. Random pairs fill a batch that the sampler cannot."""
        if n < 0:
            raise ValueError(f"The number of pairs cannot be negative: {n}.")
        return self._choose(min(n, self.method.batch)) if n else []

    def _refit(self) -> Fit:
        latest, groups = self._latest(), find_groups(self.evidence, self.rows)
        rows, constraints, trusted = latest.rows, latest.constraints, groups.trusted[latest.rows]
        confidence, placed = np.zeros(self.rows), np.zeros(self.rows, dtype=bool)
        if len(rows):
            placed[rows] = placed_rows(constraints, latest.labels, trusted)
            if not placed[rows].all():
                confidence[rows] = agreement(self._kept, constraints, latest.labels, self.method.clusters, self.seed)
            confidence[placed] = 1
            confidence[rows] *= soundness(constraints, trusted, float(np.mean(list(groups.error_rates.values()) or 0)))
        return groups.fit(self.labels(), confidence, placed)

    def _latest(self) -> _Round:
        now, last = self.evidence, self._round
        if last and last.evidence == now:
            return last
        snapshot = Evidence(list(now.answers), dict(now.intents), set(now.aside), set(now.doubted))
        if last and (constraints := self._extend(last)):
            rows, consistent = last.rows, True
            skips = last.skips + sum(answer.same is None for answer in now.answers[len(last.evidence.answers) :])
        else:
            groups = find_groups(now, self.rows)
            rows, consistent = np.flatnonzero(~groups.aside), not groups.conflicts
            skips = sum(answer.same is None for answer in now.answers)
            constraints = Constraints.of(groups.of[rows], chain(groups.apart, combinations(groups.intents, 2)))
        self._keep(rows)
        labels = np.unique(self._cluster(constraints), return_inverse=True)[1]
        self._round = _Round(snapshot, consistent, skips, rows, constraints, labels)
        return self._round

    def _extend(self, last: _Round) -> Constraints | None:
        """The constraints, without reading every answer again, if the only news is answers that contradict nothing."""
        now, then, seen = self.evidence, last.evidence, len(last.evidence.answers)
        if not last.consistent or (now.answers[:seen], now.intents, now.aside) != (
            then.answers,
            then.intents,
            then.aside,
        ):
            return None
        news = [(i, j, same) for i, j, same, _ in now.answers[seen:] if same is not None and not {i, j} & now.aside]
        i, j, same = np.array(news, dtype=np.intp).reshape(-1, 3).T
        return last.constraints.extended(np.searchsorted(last.rows, i), np.searchsorted(last.rows, j), same > 0)

    def _keep(self, rows: np.ndarray) -> None:
        if not len(rows) or np.array_equal(rows, self._rows):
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
        sampling, rng = self.method.sampling, np.random.default_rng([self.seed, len(self.evidence.answers)])
        if sampling in RANKED_SAMPLINGS:
            yield from ranked_pairs(self._ranking, latest.constraints, latest.labels, sampling == "farthest-in-same")
        # A skipped pair is still open, and may be drawn in vain.
        count += latest.skips
        if sampling == "random-in-same":
            yield from random_pairs(latest.constraints, latest.labels, count, rng)
        yield from random_pairs(latest.constraints, None, count, rng)
