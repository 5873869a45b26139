"""The "same" answers as trees, to see which answers tie a branch of a group to everything else."""

from __future__ import annotations

import numpy as np
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import connected_components, dijkstra


def _graph(size: int, i: np.ndarray, j: np.ndarray) -> csr_matrix:
    return csr_matrix((np.ones(len(i)), (i, j)), shape=(size, size))


def components(size: int, i: np.ndarray, j: np.ndarray) -> np.ndarray:
    """For each node, the lowest node that the links (i, j) connect it to."""
    part = connected_components(_graph(size, i, j), directed=False)[1]
    return np.unique(part, return_index=True)[1][part]


class Forest:
    """A shallow spanning tree of each component. A node's branch is the node and everything below it.

    A tree hangs from its pinned node if it has one, or else from its best linked node. Nodes that would lie below
    `deepest` hang side by side at that depth instead.
    """

    def __init__(self, i: np.ndarray, j: np.ndarray, pinned: np.ndarray, deepest: int | None = None) -> None:
        size = len(pinned)
        part = components(size, i, j)
        order = np.lexsort((-np.bincount(np.concatenate([i, j]), minlength=size), ~pinned))
        roots = order[np.unique(part[order], return_index=True)[1]]
        depth, parent, self.root = dijkstra(
            _graph(size, i, j), directed=False, indices=roots, unweighted=True, min_only=True, return_predecessors=True
        )
        self.parent = np.maximum(parent, -1)
        # The last entry serves index -1, which stands above every root.
        self.depth = np.append(depth, -1).astype(int)
        if deepest:
            while (deep := self.depth[self.parent] >= deepest).any():
                self.parent[deep] = self.parent[self.parent[deep]]
            self.depth = self.depth.clip(max=deepest)
        self._children = np.argsort(self.parent, kind="stable")
        self._first = np.searchsorted(self.parent[self._children], np.arange(size + 1))

    def branch(self, node: int) -> list[int]:
        nodes = [node]
        for above in nodes:
            nodes.extend(self._children[self._first[above] : self._first[above + 1]].tolist())
        return nodes

    def crossings(self, i: np.ndarray, j: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Every (pair, branch, far end) where exactly one end of the pair lies in the branch."""
        found = [np.empty((3, 0), dtype=int)]
        state = np.array([np.arange(len(i)), i, j, i, j])
        while (state := state[:, state[1] != state[2]]).size:
            swap = self.depth[state[1]] < self.depth[state[2]]
            state = np.where(swap, state[[0, 2, 1, 4, 3]], state)
            found.append(state[[0, 1, 4]])
            state[1] = self.parent[state[1]]
        pair, branch, far = np.concatenate(found, axis=1)
        return pair, branch, far
