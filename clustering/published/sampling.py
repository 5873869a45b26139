"""The pairs whose answer is still open, in the order in which each sampler would ask them."""

from collections.abc import Iterator

import numpy as np

from clustering.loop import Pair

from .constraints import Constraints

# Ranked pairs are sifted this many at a time: early rounds fill a batch from the first lot.
LOT = 8192


def rank_pairs(distances: np.ndarray) -> np.ndarray:
    """Every pair of rows, closest first, as two lines of row numbers."""
    pairs = np.array(np.triu_indices(len(distances), 1), dtype=np.int32)
    return pairs[:, np.argsort(distances[pairs[0], pairs[1]], kind="stable")]


def ranked_pairs(ranking: np.ndarray, constraints: Constraints, labels: np.ndarray, together: bool) -> Iterator[Pair]:
    """The open pairs of `ranking` that lie within one cluster (`together`) or across two."""
    group = constraints.group
    cluster = np.empty(len(constraints.sizes), dtype=labels.dtype)
    cluster[group] = labels
    wanted = ((cluster[:, None] == cluster) == together) & ~constraints.apart.toarray()
    np.fill_diagonal(wanted, False)
    if not wanted.any():
        return
    for start in range(0, ranking.shape[1], LOT):
        i, j = ranking[:, start : start + LOT]
        for hit in np.flatnonzero(wanted.take(group.take(i) * len(wanted) + group.take(j))):
            yield int(i[hit]), int(j[hit])


def random_pairs(
    constraints: Constraints, labels: np.ndarray | None, count: int, rng: np.random.Generator
) -> Iterator[Pair]:
    """Open pairs, each as likely as any other, from within the clusters of `labels` if those are given.

    At least `count` different pairs come out, or all that there are; some may come twice. Pairs are numbered rather
    than listed, so memory is linear in the rows.
    """
    group, sizes = constraints.group, constraints.sizes
    if labels is None:
        labels, barred = np.zeros_like(group), sizes + constraints.apart @ sizes
    else:
        barred = sizes  # a cluster holds no two groups that are apart
    partners = np.bincount(labels)[labels] - barred[group]
    ends = np.cumsum(partners)
    # Every pair has two numbers, one from each of its rows.
    numbers = rng.choice(ends[-1], min(ends[-1], 2 * count), replace=False)
    for number, i in zip(numbers.tolist(), np.searchsorted(ends, numbers, side="right").tolist(), strict=True):
        is_open = np.ones(len(sizes), dtype=bool)
        is_open[group[i]] = is_open[constraints.apart_from(group[i])] = False
        j = int((is_open[group] & (labels == labels[i])).nonzero()[0][number - ends[i]])
        yield min(i, j), max(i, j)
