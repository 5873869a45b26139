"""Which clusters are one intent? A chance for each likely pair, and the merges that are better made than not."""

from __future__ import annotations

import numpy as np
from scipy.special import expit, logit, softmax

from clustering.arrays import members, top, unit
from clustering.clusters import Clusters
from clustering.odds import Signs, log_odds

# Each cluster is weighed against this many nearest ones, as many again that it is not apart from, and the largest.
NEAREST, LARGEST = 6, 2
# A cluster is shown inside another once that is this many times as likely as its being an intent of its own. A stray
# of a few rows goes to the best guess; anything larger would spoil its host, so the merge must be likely as well.
JOIN, STRAY, LIKELY = 0.7, 3, 0.35
# Between two true intents, about one row in five that is asked about looks like the wrong one.
CROSSED = np.log(5)


class Merges:
    """Pairs of clusters as (small, large), since a missed merge costs the rows of the smaller one."""

    def __init__(self, clusters: Clusters) -> None:
        self.clusters = clusters
        count, sizes = clusters.count, clusters.sizes
        a, b = clusters.anchored[clusters.apart.T]
        a, b = a[(a >= 0) & (b >= 0)], b[(a >= 0) & (b >= 0)]
        named = np.outer(clusters.trusted, clusters.trusted) | np.eye(count, dtype=bool)
        self.closed = named.copy()  # the pairs that evidence keeps from merging
        self.closed[a, b] = self.closed[b, a] = True
        centres = unit(clusters.sums)
        self.cosines = centres @ centres.T

        likely = np.zeros((count, count), dtype=bool)
        for barred in named, self.closed:
            np.put_along_axis(likely, top(np.where(barred, -2, self.cosines), NEAREST), True, axis=1)
        likely[:, np.argsort(-sizes)[:LARGEST]] = True
        rank = np.argsort(np.lexsort((sizes, clusters.trusted)))
        self.small, self.large = np.nonzero((likely | likely.T) & ~named & (rank[:, None] < rank))
        self.votes = self._tally()[self.small, self.large]
        odds = (log_odds("merge", self.signs()) + self.votes).clip(-25, 25)
        # A cluster is part of one of these larger ones, or of another, or else it is an intent of its own.
        self.found = (1 - np.exp(-np.bincount(self.small, np.logaddexp(0, odds), count))).clip(1e-9, 1 - 1e-6)
        fate = self.fate_signs()
        fates = softmax([logit(self.found), log_odds("astray", fate), log_odds("own", fate)], axis=0)
        self.own = np.where(clusters.trusted | (rank == count - 1), 1, fates[2])
        self.chance = expit(odds) * (fates[0] / self.found).clip(max=20)[self.small]
        self.chance = self.chance.clip(max=0.999)
        self.same = np.eye(count, dtype=np.float32)
        self.same[self.small, self.large] = self.same[self.large, self.small] = self.chance
        self.joined = self._join()

    def _tally(self) -> np.ndarray:
        """The log-odds that answers add to each two clusters' being one.

        When one intent is split in two, each slip sends a row that looks like one half to the other, and so adds a
        "different" between them. A refusal by such a row is about as likely either way, and counts for less.
        """
        clusters, votes = self.clusters, self.clusters.groups.votes
        rows = np.array([votes.i, votes.j])
        between = (clusters.anchored[rows] >= 0).all(axis=0)
        rows, weight = rows[:, between], votes.weight[between]
        sides = clusters.anchored[rows]
        crossed = (clusters.scores[rows, sides[::-1]] > clusters.scores[rows, sides]) & (
            clusters.anchor_counts[sides] > 3
        )
        weight = np.where((weight < 0) & crossed.any(axis=0), np.minimum(weight + CROSSED, weight / 10), weight)
        tally = np.zeros((clusters.count,) * 2)
        np.add.at(tally, tuple(sides), weight)
        return tally + tally.T

    def signs(self) -> Signs:
        clusters, small, large = self.clusters, self.small, self.large
        sizes, count = clusters.sizes, clusters.count
        learnt = unit(clusters.learnt_sums)
        learnt = learnt @ learnt.T
        tightness = np.linalg.norm(clusters.sums, axis=1) / sizes
        traffic = (clusters.members @ clusters.space.walk @ clusters.members.T).toarray()
        leaving = traffic.sum(axis=1) - traffic.diagonal()
        scores = clusters.members @ clusters.scores / sizes[:, None]
        anchor_scores = members(clusters.anchored, count) @ clusters.scores / clusters.anchor_counts[:, None]
        open_cosines = np.where(self.closed, -1, self.cosines)
        signs: Signs = {
            "bias": 1.0,
            "breadth": clusters.breadth,
            "clusters": np.log(count),
            "progress": np.log((clusters.seed_counts.sum() + 1) / (np.count_nonzero(clusters.seed_counts) + 1)),
            "centre": self.cosines[small, large],
            "learnt centre": learnt[small, large],
            "breadth by distance": clusters.breadth * (1 - self.cosines[small, large]),
        }
        leads = clusters.space.smooth[clusters.leaders] @ unit(clusters.sums).T
        open_scores = np.where(self.closed, 0, anchor_scores)
        signs |= {
            "breadth by share": clusters.breadth * np.sqrt(sizes[small] / sizes.sum()),
            "trusted": clusters.trusted[large],
            "trusted anchors": clusters.trusted[large] * clusters.support[large],
            "leader": leads[small, large],
            "root anchor score": np.sqrt(anchor_scores[small, large].clip(0)),
            "anchor lead": (anchor_scores[small, large] - open_scores.max(axis=1)[small]).clip(max=0),
        }
        for side, own, other in ("small", small, large), ("large", large, small):
            cosine = self.cosines[own, other]
            signs |= {
                f"lead {side}": cosine - np.maximum(open_cosines.max(axis=1)[own], cosine),
                f"nearest {side}": (self.cosines - 2 * np.eye(count)).max(axis=1)[own],
                f"rank {side}": np.log1p((open_cosines[own] > cosine[:, None]).sum(axis=1)),
                f"traffic {side}": np.log(traffic[own, other] / sizes[own] + 0.003),
                f"exits {side}": traffic[own, other] / (leaving[own] + 0.1),
                f"leaving {side}": leaving[own] / sizes[own],
                f"score {side}": scores[own, other],
                f"anchor score {side}": anchor_scores[own, other],
                f"size {side}": np.log(sizes[own] / sizes.mean()),
                f"share {side}": sizes[own] / sizes.sum(),
                f"tightness {side}": tightness[own],
                f"anchors {side}": clusters.support[own],
                f"seeds {side}": np.log1p(clusters.seed_counts[own]),
                f"refusals {side}": np.log1p(clusters.refusals[clusters.leaders[own]]),
                f"closed {side}": np.log1p((self.closed[own] & (self.cosines[own] > cosine[:, None])).sum(axis=1)),
            }
        return signs

    def fate_signs(self) -> Signs:
        clusters = self.clusters
        sizes = clusters.sizes
        return {
            "bias": 1.0,
            "found": logit(self.found).clip(-6, 6),
            "size": np.log(sizes),
            "share": np.log(sizes / sizes.mean()),
            "anchors": clusters.support,
            "refusals": np.log1p(clusters.refusals[clusters.leaders]),
            "seeded": clusters.seed_counts > 0,
            "nearest": (self.cosines - np.eye(clusters.count)).max(axis=1),
            "breadth": clusters.breadth,
            "clusters": np.log(clusters.count),
            "explored": clusters.explored,
            "trusted": clusters.trusted.mean(),
            "breadth by share": clusters.breadth * np.sqrt(sizes / sizes.sum()),
            "open": np.log1p((~self.closed).sum(axis=1)),
        }

    def _join(self) -> np.ndarray:
        """For each cluster, the one that it is shown as part of: a larger one if that is likelier than none."""
        joined, closed = np.arange(self.clusters.count), self.closed.copy()
        bar = np.maximum(JOIN * self.own, LIKELY * (self.clusters.sizes > STRAY))
        worthwhile = np.flatnonzero(self.chance > bar[self.small])
        for pair in worthwhile[np.argsort(-self.chance[worthwhile], kind="stable")]:
            small, large = self.small[pair], joined[self.large[pair]]
            if joined[small] == small and not closed[small, large]:
                joined[joined == small] = large
                closed[large] = closed[:, large] = closed[large] | closed[small]
        return joined
