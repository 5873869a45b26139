"""Small array operations that the engine and the audit share."""

import numpy as np
from scipy.sparse import csr_matrix

# Rows handled at a time wherever a temporary array would otherwise grow with rows times clusters.
CHUNK = 4096


def unit(rows: np.ndarray) -> np.ndarray:
    """The rows at length 1; a row of zeros stays as it is."""
    return rows / np.sqrt(dots(rows, rows)).clip(1e-9)[:, None]


def dots(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """The product of each row of a with the same row of b."""
    return np.einsum("ij,ij->i", a, b)


def members(labels: np.ndarray, count: int) -> csr_matrix:
    """A label-by-row matrix of ones, so that `members(...) @ rows` sums the rows by label. Label -1 is left out."""
    rows = np.flatnonzero(labels >= 0)
    return csr_matrix((np.ones(len(rows), np.float32), (labels[rows], rows)), shape=(count, len(labels)))


def top(table: np.ndarray, count: int) -> np.ndarray:
    """The columns of each row's `count` largest values, largest first."""
    found = np.empty((len(table), min(count, table.shape[1])), dtype=int)
    # For a handful of columns, repeated maxima are several times quicker than a partition.
    for start in range(0, len(table), CHUNK // 8):
        block = table[start : start + CHUNK // 8].copy()
        for rank in range(found.shape[1]):
            found[start : start + len(block), rank] = best = block.argmax(axis=1)
            block[np.arange(len(block)), best] = -np.inf
    return found


def best_by_label(labels: np.ndarray, merit: np.ndarray) -> np.ndarray:
    """The position with the highest merit for each label that occurs, in the order of the labels."""
    order = np.lexsort((-merit, labels))
    return order[np.flatnonzero(np.diff(labels[order], prepend=labels.min(initial=0) - 1))]
