"""Choose the pairs whose answers are expected to correct the most rows.

Three kinds of question compete: are two clusters one, where does a row belong, and is a link right. Each kind
offers its questions best first, already marked down for what the earlier ones will reveal.
"""

from __future__ import annotations

import heapq
from collections.abc import Callable, Iterator
from itertools import chain, product

import numpy as np

from clustering.arrays import unit
from clustering.clusters import NOISE
from clustering.evidence import Evidence
from clustering.links import Links
from clustering.loop import Pair

Question = tuple[float, Pair]

# An answer is not checked again once it is less likely than this to be wrong.
SETTLED = 0.004
# Worth is counted in rows. Settling a cluster is worth this many more, or strays would linger as intents.
TIDY = 1.5
# A merge waits once its chance is below this many times the error rate. Mending a slip takes a few answers whatever
# the size, so clusters of more rows than this wait less.
CAUTION, CAUTION_ROWS = 1.5, 60
# Confirming a merge that is already shown corrects nothing, but the two then pool their anchors and refusals.
CONFIRM = 0.15
# A row's effect on the others counts this many times, since it may also reveal an intent. Effects below the floor are
# the kernel's noise.
REACH, REACH_FLOOR = 2.5, 0.02
# The doubt that is added for being far from every anchor, however sure the placement looks.
EXPLORE = 0.2
DOUBTED = 1.5
# A skip leaves a question this share of its worth, and makes its rows this much less fit to stand for a cluster.
SKIPPED, UNCLEAR = 0.25, 0.15
# The rows whose effect on the others is worked out at a time, and the most others that it is worked out on.
POOL, WITNESSES = 300, 5000
# Each side of a question offers this many rows to make a new pair from, out of at most so many anchors.
SPOKESMEN, MOST_ANCHORS = 8, 500


class Questions:
    """Iterate once for (worth, pair), best first. The work is done as the questions are taken."""

    def __init__(self, links: Links, evidence: Evidence, may_ask: Callable[[int, int], bool]) -> None:
        self.links, self.placement, self.clusters = links, links.placement, links.clusters
        self.merges, self.smooth = links.placement.merges, links.clusters.space.smooth
        self._may_ask, self._doubted = may_ask, list(evidence.doubted)
        self._skipped = np.array([a[:2] for a in evidence.answers if a.same is None], dtype=int).reshape(-1, 2)
        self._skips = np.bincount(self._skipped.ravel(), minlength=len(self.smooth))
        self._taken: set[frozenset[int]] = set()
        self._busy: set[int] = set()
        anchors = self.clusters.anchors
        order = anchors[np.argsort(self.clusters.anchored[anchors], kind="stable")]
        self._anchors = np.split(order, np.cumsum(self.clusters.anchor_counts)[:-1])
        self._centres = unit(self.clusters.sums)

    def __iter__(self) -> Iterator[Question]:
        ranked = heapq.merge(self._merges(), self._rows(), self._checks(), key=lambda question: -question[0])
        return chain(ranked, self._proofs())

    def _merges(self) -> Iterator[Question]:
        merges, sizes = self.merges, self.clusters.sizes
        small, large, chance = merges.small, merges.large, merges.chance
        closed = merges.closed[small, large]
        # Where a slip is likelier than a true "same", the question mostly makes work, so it waits.
        risk = self.clusters.groups.error_rate * np.minimum(CAUTION, CAUTION_ROWS / sizes[small])
        useful = chance**2 / (chance + risk) * (~closed | (chance > SETTLED))
        shown = merges.joined[small] == merges.joined[large]
        useful[shown] = np.minimum(useful, 1 - chance + CONFIRM)[shown]
        skips = np.zeros((len(sizes) + 1,) * 2)  # the last row and column take the rows that anchor nothing
        np.add.at(skips, tuple(self.clusters.anchored[self._skipped.T]), 1)
        skips += skips.T
        # A cluster with one anchor can only show that row again, whichever cluster it is compared with.
        unclear = np.where(self.clusters.anchor_counts[small] == 1, skips.sum(axis=1)[small], skips[small, large])
        worth = useful * (sizes[small] + TIDY) * SKIPPED ** unclear.clip(max=20)
        # A cluster's next question is wasted if an earlier one joins it, and better chosen after that answer.
        free = np.ones(len(sizes))
        for value, pair in _best_first(worth, lambda pair: worth[pair] * free[small[pair]]):
            if found := self._between(small[pair], large[pair]):
                free[small[pair]] *= 0.7 * (1 - chance[pair])
                yield value, found

    def _rows(self) -> Iterator[Question]:
        """A row is worth its own doubt, and the doubt that it would lift from others, per answer needed to place it."""
        clusters, placement = self.clusters, self.placement
        loose = (clusters.anchored < 0) & ~clusters.groups.aside
        doubt = np.where(loose, 1 - placement.confidence + EXPLORE * clusters.variance + 1e-4, 0)
        likeliest = -np.sort(-placement.chances, axis=1)[:, :3]
        cost = 1 + (1 - np.cumsum(likeliest, axis=1)).clip(0).sum(axis=1)
        favour = SKIPPED ** self._skips.clip(max=20) / cost
        favour[self._doubted] *= DOUBTED
        own, keen = favour * doubt, REACH * favour * np.sqrt(doubt)
        witnesses, stake = _witnesses(doubt)
        seen = clusters.spread[witnesses] / np.sqrt(clusters.variance[witnesses, None] + 1e-3)
        for pool in self._pools(keen, doubt):
            # The share of each witness's variance that placing each row would remove.
            reach = (clusters.spread[pool] / np.sqrt(clusters.variance[pool, None] + NOISE)) @ seen.T
            reach = (reach.clip(0) ** 2 - REACH_FLOOR).clip(0)
            reach[pool[:, None] == witnesses] = 0
            yield from self._drain(pool, own[pool], keen[pool], reach, stake)

    def _drain(
        self, pool: np.ndarray, own: np.ndarray, keen: np.ndarray, reach: np.ndarray, stake: np.ndarray
    ) -> Iterator[Question]:
        """Take a pool's rows greedily; each one uses up, in `stake`, the doubt that it reaches."""
        worth = own + keen * (reach @ stake)
        for value, at in _best_first(worth, lambda at: own[at] + keen[at] * (reach[at] @ stake)):
            if found := self._place(int(pool[at])):
                stake[:] *= 1 - reach[at]
                yield value, found

    def _pools(self, keen: np.ndarray, doubt: np.ndarray) -> Iterator[np.ndarray]:
        """The loose rows, a pool at a time: the promising ones first, and of those, ones that are not neighbours."""
        space, groups = self.clusters.space, self.clusters.groups
        promise = keen * (doubt + 3 * (space.walk.T @ (doubt * self.clusters.variance**0.5)))
        promise /= 1 + 0.3 * (promise[space.neighbours] > promise[:, None]).sum(axis=1)
        rows = np.flatnonzero((doubt > 0) & (groups.of == np.arange(len(doubt))))
        rows = rows[np.argsort(-promise[rows], kind="stable")]
        return (rows[start : start + POOL] for start in range(0, len(rows), POOL))

    def _checks(self) -> Iterator[Question]:
        """Ask about a doubtful branch and the rest of its group again, with another pair."""
        links = self.links
        worth = np.where(links.doubt > SETTLED, links.doubt * links.stake, 0)
        worth *= SKIPPED ** self._skips[links.rows[links.branches]]
        covered = np.zeros(len(links.rows), dtype=bool)
        for at in np.argsort(-worth, kind="stable")[: np.count_nonzero(worth)]:
            nodes = links.forest.branch(links.branches[at])
            if covered[nodes].any():
                continue
            anchors = self._anchors[links.cluster[at]]
            inside = np.isin(links.node[anchors], nodes)
            head = links.rows[nodes[0]]
            left = [head, *self._nearest(anchors[inside], self.smooth[head])]
            right = self._nearest(anchors[~inside], self._centres[links.cluster[at]])
            if found := self._fresh(left, right) or self._recruit(links.cluster[at], right[0]):
                covered[nodes] = True
                yield worth[at], found

    def _proofs(self) -> Iterator[Question]:
        """Last, the unlikely pairs of clusters that nothing yet keeps apart."""
        merges = self.merges
        unproven = ~merges.closed
        unproven[merges.small, merges.large] = unproven[merges.large, merges.small] = False
        a, b = np.nonzero(np.triu(unproven))
        for pair in np.argsort(-merges.cosines[a, b], kind="stable"):
            if found := self._between(a[pair], b[pair]):
                yield 0.0, found

    def _between(self, small: int, large: int) -> Pair | None:
        left = self._nearest(self._anchors[small], self._centres[small])
        right = self._nearest(self._anchors[large], self._centres[large] + self._centres[small])
        return self._fresh(left, right) or self._recruit(large, right[0]) or self._recruit(small, left[0])

    def _place(self, row: int) -> Pair | None:
        """Pair a row with its likeliest cluster that can still be asked about."""
        if row in self._busy:
            return None
        candidates, shares = self.clusters.candidates[row], self.placement.shares[row]
        for rank in np.lexsort((-shares, -self.placement.chances[row])):
            anchors = self._nearest(self._anchors[candidates[rank]], self.smooth[row])
            if found := self._fresh([row], anchors):
                self._busy.add(row)
                return found
            if found := self._recruit(candidates[rank], anchors[0]):
                return found
        return None

    def _nearest(self, anchors: np.ndarray, aim: np.ndarray) -> list[int]:
        """The anchors that best stand for their cluster: near the aim, and surely in the cluster."""
        anchors = anchors[:: 1 + len(anchors) // MOST_ANCHORS]
        merit = self.smooth[anchors] @ aim + self.links.reliability[self.links.node[anchors]]
        merit -= UNCLEAR * self._skips[anchors]
        return anchors[np.argsort(-merit, kind="stable")[:SPOKESMEN]].tolist()

    def _recruit(self, cluster: int, anchor: int) -> Pair | None:
        """When a cluster's anchors have all been asked, offer it one more: its surest loose row."""
        clusters = self.clusters
        rows = np.flatnonzero((clusters.labels == cluster) & (clusters.anchored < 0) & (clusters.refusals == 0))
        rows = rows[np.argsort(-self.placement.confidence[rows], kind="stable")[:1]]
        if found := self._fresh([row for row in rows.tolist() if row not in self._busy], [anchor]):
            self._busy.add(found[0])
        return found

    def _fresh(self, left: list[int], right: list[int]) -> Pair | None:
        for i, j in product(left, right):
            if self._may_ask(i, j) and frozenset((i, j)) not in self._taken:
                self._taken.add(frozenset((i, j)))
                return i, j
        return None


def _best_first(worth: np.ndarray, present: Callable[[int], float]) -> Iterator[tuple[float, int]]:
    """Positions by their present worth, which only falls as others are taken, so few need working out again."""
    heap = [(-value, at) for at, value in enumerate(worth.tolist()) if value > 0]
    heapq.heapify(heap)
    while heap:
        at = heapq.heappop(heap)[1]
        value = float(present(at))
        if heap and value < -heap[0][0]:
            heapq.heappush(heap, (-value, at))
        else:
            yield value, at


def _witnesses(doubt: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Rows drawn evenly along the total doubt, each with the doubt that it stands for."""
    total = np.cumsum(doubt, dtype=float)
    step = total[-1] / min(WITNESSES, len(doubt))
    rows, draws = np.unique(np.searchsorted(total, np.arange(step / 2, total[-1], step or 1)), return_counts=True)
    return rows, (draws * step).astype(np.float32)
