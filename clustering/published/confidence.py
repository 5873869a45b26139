"""How sure a published method's labels are. The paper has no such measure, so this one asks for second opinions."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from .constraints import Constraints, Matrix
from .kmeans import cop_kmeans, random_centres

# Each costs one run of k-means.
OPINIONS = 4


def agreement(vectors: Matrix, constraints: Constraints, labels: np.ndarray, clusters: int, seed: int) -> np.ndarray:
    """For each row, how often COP k-means from another start puts it in the cluster that best matches its own."""
    agreed = np.zeros(len(labels))
    for other_seed in range(seed + 1, seed + 1 + OPINIONS):
        other = cop_kmeans(vectors, constraints, random_centres(vectors, constraints, clusters, other_seed))
        table = np.zeros((max(labels.max(), other.max()) + 1,) * 2)
        np.add.at(table, (labels, other), 1)
        agreed += linear_sum_assignment(table, maximize=True)[1][labels] == other
    # So few opinions are never certainty, either way.
    return (agreed + 0.5) / (OPINIONS + 1)


def placed_rows(constraints: Constraints, labels: np.ndarray, trusted: np.ndarray) -> np.ndarray:
    """The rows that people put in their cluster: its trusted group, or else its largest, unless that is a stray row."""
    group, sizes = constraints.group, constraints.sizes
    trusted = np.isin(group, group[trusted])
    order = np.lexsort((group, -sizes[group], ~trusted))
    anchors = group[order[np.unique(labels[order], return_index=True)[1]]]
    refused_by_all = constraints.apart[anchors][:, anchors].sum(axis=1) == len(anchors) - 1
    proven = anchors[(sizes[anchors] > 1) | refused_by_all]
    return trusted | np.isin(group, proven)


def soundness(constraints: Constraints, trusted: np.ndarray, error_rate: float) -> np.ndarray:
    """The chance that the answers which tie each row to its group are all right.

    Groups grow by joining one another, so the chain from a row to its group's core is about log2(size) answers long.
    """
    group = constraints.group
    untrusted = np.bincount(group, ~trusted)
    links = np.log2(untrusted + (untrusted < constraints.sizes))
    return np.where(trusted, 1, (1 - error_rate) ** links[group])
