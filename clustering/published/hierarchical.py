"""Constrained agglomerative clustering (Davidson and Ravi 2005), by the nearest-neighbour chain.

MUST-LINK groups are the leaves, and a CANNOT-LINK is an infinite distance that every merge inherits. Such a distance
only grows, so the chain finds the same tree as merging the closest two clusters again and again, in quadratic time.
"""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from .constraints import Constraints, averager


def agglomerate(distances: np.ndarray, constraints: Constraints, clusters: int, linkage: str) -> np.ndarray:
    """The cluster of each row, from Euclidean `distances`. There are more than `clusters` if no merge is allowed."""
    count = len(constraints.sizes)
    between = _between_groups(distances, constraints, linkage)
    between[constraints.apart.nonzero()] = np.inf
    np.fill_diagonal(between, np.inf)
    merges = sorted(_merges(between, constraints.sizes.astype(between.dtype), linkage), key=lambda merge: merge[0])
    ends = np.array([merge[1:] for merge in merges[: max(count - clusters, 0)]], dtype=np.intp).reshape(-1, 2).T
    tree = sparse.coo_array((np.ones(ends.shape[1]), tuple(ends)), shape=(count, count))
    return connected_components(tree, directed=False)[1][constraints.group]


def _between_groups(distances: np.ndarray, constraints: Constraints, linkage: str) -> np.ndarray:
    sizes = constraints.sizes
    if linkage in ("single", "complete"):
        extreme = np.minimum if linkage == "single" else np.maximum
        members = np.argsort(constraints.group, kind="stable")
        starts = np.cumsum(sizes) - sizes
        for _ in range(2):  # rows, then columns
            reduced = distances[members[starts]]
            for group in np.flatnonzero(sizes > 1):
                reduced[group] = extreme.reduce(distances[members[starts[group] : starts[group] + sizes[group]]])
            distances = np.ascontiguousarray(reduced.T)
        return distances
    mean = averager(constraints.group, len(sizes))
    between = mean @ (mean @ (distances**2 if linkage == "ward" else distances)).T
    # Exactly symmetric, or rounding could send the chain round in a circle.
    between = (between + between.T) / 2
    if linkage == "ward":
        # What a merge adds to the sum of squares: the squared distance between the centres, weighted by the sizes.
        spread, inverse = between.diagonal() / 2, (1 / sizes).astype(between.dtype)
        between = np.maximum(between - np.add.outer(spread, spread), 0) / np.add.outer(inverse, inverse)
    return between


def _merges(between: np.ndarray, sizes: np.ndarray, linkage: str) -> list[tuple[float, int, int]]:
    """Every allowed merge as (height, a group of one side, a group of the other). Overwrites its arguments."""
    merges: list[tuple[float, int, int]] = []
    chain: list[int] = []
    waiting = set(range(len(sizes)))
    # Added to a row to hide the clusters that are gone, which is cheaper than writing to their columns.
    gone = np.zeros(len(sizes), dtype=between.dtype)
    while waiting or chain:
        if not chain:
            chain.append(waiting.pop())
        a = chain[-1]
        row = between[a] + gone
        b = int(row.argmin())
        if row[b] == np.inf:
            chain.pop()
        elif len(chain) > 1 and row[chain[-2]] <= row[b]:
            b = chain[-2]
            del chain[-2:]
            merges.append((float(row[b]), a, b))
            between[a] = between[:, a] = _merged(row, between[b], sizes[a], sizes[b], row[b], sizes, linkage)
            sizes[a] += sizes[b]
            gone[b] = np.inf
            waiting.add(a)
        else:
            waiting.discard(b)
            chain.append(b)
    return merges


def _merged(
    a: np.ndarray, b: np.ndarray, size_a: float, size_b: float, height: float, sizes: np.ndarray, linkage: str
) -> np.ndarray:
    """The distances from the union of two clusters to all others, given theirs (Lance and Williams 1967)."""
    if linkage == "complete":
        return np.maximum(a, b)
    nearer = np.minimum(a, b)
    if linkage == "single":
        nearer[a + b == np.inf] = np.inf
        return nearer
    if linkage == "average":
        merged = (size_a * a + size_b * b) / (size_a + size_b)
    else:
        merged = ((size_a + sizes) * a + (size_b + sizes) * b - sizes * height) / (size_a + size_b + sizes)
    # The chain relies on a union being no nearer than its nearer part, which rounding could break.
    return np.maximum(merged, nearer)
