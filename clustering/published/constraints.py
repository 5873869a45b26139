"""MUST-LINK and CANNOT-LINK constraints as arrays, closed under transitivity."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from scipy import sparse

from clustering.forest import components

Matrix: TypeAlias = np.ndarray | sparse.csr_array


@dataclass(frozen=True)
class Constraints:
    """The methods move whole groups, so no result can break a MUST-LINK."""

    group: np.ndarray  # of each row, numbered from 0
    sizes: np.ndarray  # of each group
    apart: sparse.csr_array  # group by group, symmetric: true where a CANNOT-LINK stands

    @classmethod
    def of(cls, groups: np.ndarray, apart: Iterable[tuple[int, int]] | np.ndarray = ()) -> Constraints:
        """From any natural number that names each row's group, and the pairs of names that must stay apart."""
        names, group, sizes = np.unique(groups, return_inverse=True, return_counts=True)
        pairs = apart if isinstance(apart, np.ndarray) else np.fromiter(apart, dtype=(np.intp, 2))
        number = np.zeros(names.max(initial=0) + 1, dtype=np.intp)
        number[names] = np.arange(len(names))
        a, b = number[pairs].T
        ends = (np.concatenate([a, b]), np.concatenate([b, a]))
        return cls(group, sizes, sparse.csr_array((np.ones(2 * len(a), dtype=bool), ends), shape=(len(names),) * 2))

    def extended(self, i: np.ndarray, j: np.ndarray, same: np.ndarray) -> Constraints | None:
        """With some more answers on rows i and j, or None if that makes a contradiction."""
        a, b = self.group[i], self.group[j]
        joined = components(len(self.sizes), a[same], b[same])
        known = np.column_stack(self.apart.nonzero())
        apart = joined[np.concatenate([known[known[:, 0] < known[:, 1]], np.column_stack([a, b])[~same]])]
        return None if (apart[:, 0] == apart[:, 1]).any() else Constraints.of(joined[self.group], apart)

    def apart_from(self, group: int) -> np.ndarray:
        return self.apart.indices[self.apart.indptr[group] : self.apart.indptr[group + 1]]


def averager(labels: np.ndarray, count: int, weights: np.ndarray | None = None) -> sparse.csr_array:
    """The matrix whose product with one vector per row is the mean vector of each of `count` labels."""
    weights = np.ones(len(labels)) if weights is None else weights
    order = np.argsort(labels, kind="stable")
    shares = weights / np.bincount(labels, weights, count)[labels]
    starts = np.searchsorted(labels[order], np.arange(count + 1))
    return sparse.csr_array((shares[order].astype(np.float32), order, starts), shape=(count, len(labels)))


def dense(matrix: Matrix) -> np.ndarray:
    return matrix if isinstance(matrix, np.ndarray) else matrix.toarray()
