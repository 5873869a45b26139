"""Clusters around the groups that lead one, by Gaussian-process regression on the rows of those groups."""

from __future__ import annotations

import numpy as np
from scipy.linalg import cholesky
from scipy.linalg.blas import strmm
from scipy.linalg.lapack import strtri
from scipy.sparse import csr_matrix

from clustering.arrays import dots, members, top, unit
from clustering.groups import Groups
from clustering.space import Space

# Beyond this many, the smallest groups lead no cluster and are placed like single rows. It bounds the cost of a refit.
MOST_LEADERS = 800
# The clusters that are weighed for each row.
CANDIDATES = 6
# More anchors than this say no more about a cluster, so that a large import is judged like a small one.
WELL_KNOWN = 40
# The variance of an anchor's label, beside the kernel's 1.
NOISE = 0.08
# How much of the round shape the learnt metric keeps, in multiples of the mean variance within clusters.
SHRINKAGE = 2
# With this many times more "same" than "different", someone's pairs were picked for being the same, as in an imported
# list of links. They say nothing of how broad the intents are.
ONE_SIDED = 50


class Clusters:
    """One cluster per leading group. Its rows are the anchors; every other row goes where it scores best."""

    def __init__(self, space: Space, groups: Groups, seeds: np.ndarray, stand_ins: np.ndarray) -> None:
        self.space, self.groups = space, groups
        self.apart = np.array(sorted(groups.apart), dtype=int).reshape(-1, 2)
        self.refusals = np.bincount(self.apart.ravel(), minlength=len(space))
        self.leaders = _leaders(groups, seeds, self.refusals)
        self.count = len(self.leaders)
        cluster_of = np.full(len(space), -1)
        cluster_of[self.leaders] = np.arange(self.count)
        self.anchored = cluster_of[groups.of]  # the cluster that each row anchors, or -1
        self.anchors = np.flatnonzero(self.anchored >= 0)
        self.anchor_counts = np.bincount(self.anchored[self.anchors])
        self.seed_counts = np.bincount(self.anchored[seeds], minlength=self.count)
        self.trusted = np.isin(self.leaders, list(groups.intents))
        # How well each cluster is known, and how far questions have probed the clusters so far.
        self.support = np.log(self.anchor_counts.clip(max=WELL_KNOWN))
        self.explored = np.log(min(WELL_KNOWN, 1 + np.count_nonzero(~groups.trusted[self.anchors]) / self.count))

        self._regress(np.where((self.anchored < 0) & (stand_ins >= 0), self.anchored[stand_ins], self.anchored))
        self.candidates = top(self.scores, CANDIDATES)
        # An anchor's own cluster is always among its candidates.
        missing = self.anchors[(self.candidates[self.anchors] != self.anchored[self.anchors, None]).all(axis=1)]
        self.candidates[missing, -1] = self.anchored[missing]
        self.labels = np.where(self.anchored >= 0, self.anchored, np.where(groups.aside, -1, self.candidates[:, 0]))
        self.members = members(self.labels, self.count)
        self.sizes = np.bincount(self.labels[~groups.aside], minlength=self.count)
        self.sums = self.members @ space.smooth
        self.learnt = self._learn_metric()
        self.learnt_sums = self.members @ self.learnt

        votes = groups.votes
        ends, others = np.concatenate([votes.i, votes.j]), self.anchored[np.concatenate([votes.j, votes.i])]
        ends = np.where(self.anchored[ends] >= 0, ends, groups.of[ends])
        outward = (others >= 0) & (self.anchored[ends] != others)
        # The log-odds that answers add to an anchor's, or another group's, being one with each other cluster.
        self.votes = csr_matrix(
            (np.tile(votes.weight, 2)[outward], (ends[outward], others[outward])), shape=(len(space), self.count)
        )
        # How much oftener than their looks suggest the pairs were called the same: high where intents are broad.
        expected = 1 / (1 + np.exp(4.6 - 6 * space.similarity(votes.i, votes.j)))
        said_same, said_different = (np.bincount(votes.expert, said) for said in (votes.same, ~votes.same))
        surprises = (votes.same - expected)[(said_same <= ONE_SIDED * (said_different + 1))[votes.expert]]
        self.breadth = float(surprises.sum() / (len(surprises) + 10))

    def _regress(self, taught: np.ndarray) -> None:
        """Score every row for every cluster. An anchor is scored as if it were not one, in closed form."""
        features, anchors = self.space.features, np.flatnonzero(taught >= 0)
        precision = 1 / (NOISE + self.space.residual[anchors])
        scaled = features[anchors] * np.sqrt(precision)[:, None]
        gram = scaled.T @ scaled + np.eye(features.shape[1], dtype=np.float32)
        inverse = strtri(cholesky(gram, lower=True, check_finite=False), lower=True)[0]
        # The product of two of these rows is the covariance that the anchors leave between them.
        self.spread = strmm(1.0, inverse, features.T, lower=True).T
        targets = csr_matrix((precision, (taught[anchors], anchors)), shape=(self.count, len(features)))
        self.scores = self.spread @ (targets @ self.spread).T
        self.variance = dots(self.spread, self.spread)
        leverage = (precision * self.variance[anchors]).clip(max=0.99)
        self.scores[anchors, taught[anchors]] -= leverage
        self.scores[anchors] /= 1 - leverage[:, None]
        self.variance[anchors] /= 1 - leverage
        self.variance += self.space.residual

    def _learn_metric(self) -> np.ndarray:
        """The vectors with the directions that vary inside clusters, such as cities and dates, turned down."""
        vectors = self.space.vectors
        sums = self.members @ vectors
        within = self.space.scatter - sums.T @ (sums / self.sizes[:, None].astype(np.float32))
        within[np.diag_indices_from(within)] += SHRINKAGE * within.diagonal().mean() + 1e-4 * len(vectors)
        inverse = strtri(cholesky(within, lower=True, check_finite=False), lower=True)[0]
        return unit(strmm(1.0, inverse, vectors.T, lower=True).T)


def _leaders(groups: Groups, seeds: np.ndarray, refusals: np.ndarray) -> np.ndarray:
    """Seeds, trusted intents, and every group that an answer touches: a refused row may be the first of an intent."""
    sizes = np.bincount(groups.of, minlength=len(refusals))
    certain = np.union1d(groups.of[seeds], np.array(list(groups.intents), dtype=int))
    others = np.setdiff1d(np.flatnonzero((sizes > 1) | (refusals > 0)), certain)
    others = others[np.lexsort((-refusals[others], -sizes[others]))]
    return np.union1d(certain, others[: max(MOST_LEADERS - len(certain), MOST_LEADERS // 4)])
