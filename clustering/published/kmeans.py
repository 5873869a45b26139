"""COP k-means (Wagstaff et al. 2001), with extra clusters for the groups that fit nowhere."""

import numpy as np

from .constraints import Constraints, Matrix, averager, dense

# scikit-learn's default. Runs end far sooner, at the first assignment that was seen before.
MAX_ITERATIONS = 300
# A large set always has a few groups still moving; under this share of them, it is at rest.
AT_REST = 0.001


def random_centres(vectors: Matrix, constraints: Constraints, clusters: int, seed: int) -> np.ndarray:
    """Random rows, each from another group. One seed draws much the same rows in every round.

    Not their groups' means: a mean of sparse vectors is so short that it would be the nearest centre to every row.
    """
    drawn = np.random.default_rng(seed).permutation(len(constraints.group))
    firsts = np.sort(np.unique(constraints.group[drawn], return_index=True)[1])
    return dense(vectors[drawn[firsts[:clusters]]])


def cop_kmeans(vectors: Matrix, constraints: Constraints, centres: np.ndarray) -> np.ndarray:
    """The cluster of each row, starting from `centres`. Numbers from `len(centres)` up are extra clusters."""
    sizes, clusters = constraints.sizes, len(centres)
    means = averager(constraints.group, len(sizes)) @ vectors
    # The largest groups choose first: a stray row then cannot bar a whole intent from its own cluster.
    bound = np.flatnonzero(np.diff(constraints.apart.indptr))
    bound = bound[np.argsort(-sizes[bound], kind="stable")]
    earlier = _earlier_rivals(constraints, bound)
    seen: set[bytes] = set()
    labels = np.full(len(sizes), -1)
    for _ in range(MAX_ITERATIONS):
        # The squared distance, less the group's own norm, which is the same for every centre.
        costs = (centres**2).sum(axis=1) - 2 * (means @ centres.T)
        before, labels = labels, costs.argmin(axis=1)
        labels[bound] = _assign(np.argsort(costs[bound], axis=1, kind="stable").tolist(), earlier)
        # Under constraints, the assignments can go round in a cycle rather than come to rest.
        if labels.tobytes() in seen or (labels != before).mean() < AT_REST:
            break
        seen.add(labels.tobytes())
        moved = dense(averager(np.minimum(labels, clusters), clusters + 1, sizes) @ means)[:clusters]
        centres = np.where(np.bincount(labels, minlength=clusters)[:clusters, None] > 0, moved, centres)
    return labels[constraints.group]


def _earlier_rivals(constraints: Constraints, order: np.ndarray) -> list[list[int]]:
    """For each group in `order`, the positions before its own of the groups that it must stay apart from."""
    position = np.zeros(len(constraints.sizes), dtype=np.intp)
    position[order] = np.arange(len(order))
    a, b = (position[ends] for ends in constraints.apart.nonzero())
    rivals: list[list[int]] = [[] for _ in order]
    for later, sooner in zip(a[a > b].tolist(), b[a > b].tolist(), strict=True):
        rivals[later].append(sooner)
    return rivals


def _assign(preferences: list[list[int]], earlier: list[list[int]]) -> list[int]:
    """Each group in turn takes its nearest cluster that no rival holds, or else the first such extra cluster."""
    chosen: list[int] = []
    for nearest_first, rivals in zip(preferences, earlier, strict=True):
        barred = {chosen[rival] for rival in rivals}
        for cluster in nearest_first:
            if cluster not in barred:
                break
        else:
            cluster = len(nearest_first)
            while cluster in barred:
                cluster += 1
        chosen.append(cluster)
    return chosen
