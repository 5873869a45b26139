"""Where does each row belong? A chance for each of its candidate clusters, and one for none of them."""

from __future__ import annotations

from collections import defaultdict
from itertools import count

import numpy as np
from scipy.special import softmax

from clustering.arrays import CHUNK, dots
from clustering.clusters import Clusters
from clustering.merges import Merges
from clustering.odds import Signs, log_odds


class Placement:
    """For an anchor, the chances leave out the answers that tie it to its cluster."""

    def __init__(self, clusters: Clusters, merges: Merges) -> None:
        self.clusters, self.merges = clusters, merges
        candidates, groups = clusters.candidates, clusters.groups
        self.votes = np.zeros(candidates.shape)
        voter = np.where(clusters.anchored >= 0, np.arange(len(candidates)), groups.of)
        voted = np.flatnonzero(np.diff(clusters.votes.indptr)[voter])
        if len(voted):
            self.votes[voted] = clusters.votes[voter[voted, None], candidates[voted]].toarray()
        near, elsewhere = self.signs()
        odds = np.column_stack([log_odds("row", near) + self.votes, log_odds("elsewhere", elsewhere)])
        self.shares = softmax(odds, axis=1)[:, :-1]
        # Two candidates may be one intent, so the chances of a "same" can sum to more than 1.
        self.chances = np.einsum("ic,icd->id", self.shares, merges.same[candidates[:, :, None], candidates[:, None]])
        self.chances = self.chances.clip(0, 1)
        self.labels = self._label()
        shown = merges.joined[candidates] == self.labels[:, None]
        self.confidence = (self.chances * shown).max(axis=1)

    def signs(self) -> tuple[Signs, Signs]:
        clusters, space = self.clusters, self.clusters.space
        candidates, labels = clusters.candidates, clusters.labels
        rows = np.arange(len(space))[:, None]
        score = clusters.scores[rows, candidates]
        own = candidates == labels[:, None]
        centre = _cosines(space.smooth, clusters.sums, candidates, own)
        learnt = _cosines(clusters.learnt, clusters.learnt_sums, candidates, own)
        around = (space.walk @ clusters.members.T)[rows, candidates].toarray()
        anchored = (space.walk @ clusters.members.multiply(clusters.anchored >= 0).T)[rows, candidates].toarray()
        variance = clusters.variance
        sizes = clusters.sizes[candidates] - own
        tightness = (np.linalg.norm(clusters.sums, axis=1) / clusters.sizes)[candidates]
        near: Signs = {
            "score": score,
            "root score": np.sqrt(score.clip(0)),
            "sure score": score / np.sqrt(variance[:, None] + 0.02),
            "centre": centre,
            "learnt centre": learnt,
            "tightness": tightness,
            "neighbours": around,
            "any neighbour": np.log(around + 0.02),
            "anchored neighbours": anchored,
            "size": np.log((sizes + 1) / clusters.sizes.mean()),
            "anchors": clusters.support[candidates],
            "trusted": clusters.trusted[candidates],
            "seeds": np.log1p(clusters.seed_counts[candidates]),
        }
        elsewhere: Signs = {
            "bias": 1.0,
            "variance": variance,
            "log variance": np.log(variance + 0.02),
            "score": score[:, 0],
            "centre": centre.max(axis=1),
            "learnt centre": learnt.max(axis=1),
            "neighbours": around.sum(axis=1),
            "breadth": clusters.breadth,
            "clusters": np.log(clusters.count),
            "explored": clusters.explored,
            "trusted": clusters.trusted.mean(),
            "lone clusters": float(np.mean(clusters.anchor_counts == 1)),
        }
        return near, elsewhere

    def _label(self) -> np.ndarray:
        """The likeliest cluster for each group that leads none, among those that its answers allow."""
        clusters, joined = self.clusters, self.merges.joined
        options = joined[clusters.candidates]
        merit = np.einsum("ic,icd->id", self.shares, options[:, :, None] == options[:, None])
        labels = np.take_along_axis(options, merit.argmax(axis=1)[:, None], axis=1)[:, 0]
        labels[clusters.anchors] = joined[clusters.anchored[clusters.anchors]]

        refused: dict[int, list[int]] = defaultdict(list)
        ends = np.concatenate([clusters.apart, clusters.apart[:, ::-1]])
        for group, other in ends[clusters.anchored[ends[:, 0]] < 0].tolist():
            refused[group].append(other)
        waiting = sorted(refused, key=lambda group: -merit[group].max())
        labels[waiting] = -1
        for group in waiting:
            taken = set(labels[refused[group]].tolist())
            ranked = options[group, np.argsort(-merit[group])].tolist()
            allowed = [label for label in ranked if label not in taken]
            labels[group] = allowed[0] if allowed else next(new for new in count(len(joined)) if new not in taken)
        return labels[clusters.groups.of]


def _cosines(rows: np.ndarray, sums: np.ndarray, candidates: np.ndarray, own: np.ndarray) -> np.ndarray:
    """From each row to the centre of each of its candidates, with the row taken out of its own cluster."""
    chunks = [slice(start, start + CHUNK) for start in range(0, len(rows), CHUNK)]
    products = np.concatenate([np.take_along_axis(rows[at] @ sums.T, candidates[at], axis=1) for at in chunks])
    squares = dots(sums, sums)[candidates] - own * (2 * products - 1)
    return (products - own) / np.sqrt(squares.clip(0.01))
