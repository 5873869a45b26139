"""Is each "same" right? A chance for every branch of a group, from its looks and the answers that hold it."""

from __future__ import annotations

import numpy as np
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import dijkstra
from scipy.special import expit, logit

from clustering.arrays import CHUNK, dots, members, unit
from clustering.clusters import WELL_KNOWN, Clusters
from clustering.forest import Forest
from clustering.odds import Signs, log_odds
from clustering.placement import Placement

# Time and memory grow with nodes times depth. The engine's own questions make far shallower trees than this, but
# imported answers can chain a whole intent, each row to the next.
DEEPEST = 64


class Links:
    """A node is an anchor, or all the trusted rows of an intent. A branch is named by its top node."""

    def __init__(self, clusters: Clusters, placement: Placement) -> None:
        self.clusters, self.placement = clusters, placement
        groups, votes = clusters.groups, clusters.groups.votes
        self.rows, nodes = np.unique(groups.node[clusters.anchors], return_inverse=True)
        self.node = np.full(len(groups.of), -1)
        self.node[clusters.anchors] = nodes
        inside = (clusters.anchored[votes.i] >= 0) & (groups.of[votes.i] == groups.of[votes.j])
        a, b, same = self.node[votes.i[inside]], self.node[votes.j[inside]], votes.same[inside]
        self.forest = Forest(a[same], b[same], groups.trusted[self.rows], DEEPEST)
        self.branches = np.flatnonzero(self.forest.parent >= 0)
        pair, branch, _ = self.forest.crossings(a, b)
        self.hold = np.bincount(branch, votes.weight[inside][pair], len(self.rows))[self.branches]

        size = len(self.rows)
        node, branch, _ = self.forest.crossings(np.arange(size), np.full(size, -1))
        self.within = csr_matrix((np.ones(len(node), np.float32), (branch, node)), shape=(size, size))[self.branches]
        self.follows = self._follow()
        self.sizes = self.within @ np.bincount(self.follows[self.follows >= 0], minlength=size)
        self.cluster = clusters.anchored[self.rows[self.branches]]
        self.stake = np.minimum(self.sizes, clusters.sizes[self.cluster] - self.sizes)
        self.doubt = expit(-log_odds("link", self.signs()) - self.hold)
        # For each node, the chance that every link up to its root is right.
        self.reliability = np.exp(self.within.T @ np.log1p(-self.doubt.clip(max=0.99)))

    def _follow(self) -> np.ndarray:
        """For each row, the node of its cluster that is nearest along the neighbour graph; failing that, the root."""
        clusters = self.clusters
        graph, labels = clusters.space.walk.copy(), clusters.labels
        graph.data = np.where(np.repeat(labels, np.diff(graph.indptr)) == labels[graph.indices], graph.data**-0.5, 0)
        graph.eliminate_zeros()
        source = dijkstra(graph, indices=clusters.anchors, min_only=True, return_predecessors=True)[2]
        root = self.forest.root[self.node[clusters.leaders]]
        return np.where(labels < 0, -1, np.where(source >= 0, self.node[source.clip(0)], root[labels]))

    def _border(self) -> np.ndarray:
        """How much of the neighbour graph runs between each branch's followers and the rest of their cluster."""
        size, followers = len(self.rows), members(self.follows, len(self.rows))
        traffic = (followers @ self.clusters.space.walk @ followers.T).tocoo()
        home = self.forest.root[traffic.row] == self.forest.root[traffic.col]
        pair, branch, _ = self.forest.crossings(traffic.row[home], traffic.col[home])
        return np.bincount(branch, traffic.data[home][pair], size)[self.branches] / 2

    def signs(self) -> Signs:
        clusters, cluster, space = self.clusters, self.cluster, self.clusters.space
        rows, parents = self.rows[self.branches], self.rows[self.forest.parent[self.branches]]
        followers = self.within @ members(self.follows, len(self.rows))
        sums, learnt = followers @ space.smooth, followers @ clusters.learnt
        centres, others = unit(sums), unit(clusters.sums).T
        rival = np.empty(len(rows))
        for start in range(0, len(rows), CHUNK):
            cosines = centres[start : start + CHUNK] @ others
            cosines[np.arange(len(cosines)), cluster[start : start + CHUNK]] = 0
            rival[start : start + CHUNK] = cosines.max(axis=1)
        own = clusters.candidates[rows] == cluster[:, None]
        belief = logit(self.placement.chances[rows][own].clip(1e-4, 1 - 1e-4))
        scores = clusters.scores[rows[:, None], clusters.candidates[rows]]
        score, other_score = scores[own], np.where(own, 0, scores).max(axis=1)
        nodes = np.diff(self.within.indptr)
        centre = dots(centres, unit(clusters.sums[cluster] - sums))
        learnt_centre = dots(unit(learnt), unit(clusters.learnt_sums[cluster] - learnt))
        # Two sides that are both large are judged by their centres and their border, hardly by the pair.
        bulk = self.stake / (self.stake + 5)
        border = np.log(self._border() / self.stake + 0.01)
        return {
            "bias": 1.0,
            "centre": centre,
            "learnt centre": learnt_centre,
            "border": border,
            "bulk": bulk,
            "bulk centre": bulk * centre,
            "bulk learnt centre": bulk * learnt_centre,
            "bulk border": bulk * border,
            "rival": rival,
            "pair": space.similarity(rows, parents),
            "leaf": nodes == 1,
            "leaf belief": belief * (nodes == 1),
            "branch belief": belief * (nodes > 1),
            "leaf score": score * (nodes == 1),
            "leaf rival score": other_score * (nodes == 1),
            "variance": clusters.variance[rows],
            "refusals": np.log1p(np.diff(clusters.votes.indptr)[rows]),
            "nodes": np.log(nodes),
            "other nodes": np.log((clusters.anchor_counts[cluster] - nodes).clip(max=WELL_KNOWN)),
            "stake": np.log(self.stake),
            "size": np.log(clusters.sizes[cluster] / clusters.sizes.mean()),
            "breadth": clusters.breadth,
            "clusters": np.log(clusters.count),
        }
