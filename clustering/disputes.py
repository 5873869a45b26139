"""Settle contradicting answers by keeping as much credibility as possible.

This is correlation clustering: a "same" is a positive weight and a "different" a negative one. The search ends
where no two groups have a positive net weight between them, so every answer that is set aside has a chain of
honoured answers against it.
"""

from __future__ import annotations

import heapq
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_matrix

from clustering.forest import Forest, components

# Gains below this are rounding noise, and chasing them could go on for ever.
NO_GAIN = 1e-9


def settle(i: np.ndarray, j: np.ndarray, weight: np.ndarray, pinned: np.ndarray) -> np.ndarray:
    """The group of each node, given answers between distinct nodes. Two pinned nodes never share a group."""
    size = len(pinned)
    net = csr_matrix((weight, (i, j)), shape=(size, size))
    net = (net + net.T).tocsr()
    group = _join_strongest_first(net, pinned)
    while True:
        kept = (weight > 0) & (group[i] == group[j])
        forest = Forest(i[kept], j[kept], pinned)
        group = forest.root.copy()
        if not _move_branches(forest, group, net, _gains(forest, i, j, weight, pinned)):
            return group


def _join_strongest_first(net: csr_matrix, pinned: np.ndarray) -> np.ndarray:
    ends, weights, starts = net.indices.tolist(), net.data.tolist(), net.indptr.tolist()
    links = [dict(zip(ends[a:b], weights[a:b], strict=True)) for a, b in pairwise(starts)]
    heap = [(-w, a, b) for a, near in enumerate(links) for b, w in near.items() if a < b and w > 0]
    heapq.heapify(heap)
    fixed, joined = pinned.tolist(), []
    while heap:
        strength, a, b = heapq.heappop(heap)
        if links[a].get(b) != -strength or (fixed[a] and fixed[b]):
            continue
        if len(links[a]) < len(links[b]):
            a, b = b, a
        joined.append((a, b))
        fixed[a] |= fixed[b]
        del links[a][b], links[b][a]
        for other, w in links[b].items():
            del links[other][b]
            links[a][other] = links[other][a] = total = links[a].get(other, 0) + w
            if total > 0:
                heapq.heappush(heap, (-total, a, other))
        links[b] = {}
    return components(len(pinned), *np.array(joined, dtype=int).reshape(-1, 2).T)


def _gains(
    forest: Forest, i: np.ndarray, j: np.ndarray, weight: np.ndarray, pinned: np.ndarray
) -> list[tuple[int, int]]:
    """The moves (branch, group) that would honour more weight, best first. Group -1 is a new one."""
    size = len(pinned)
    pair, branch, far = forest.crossings(i, j)
    home = forest.root[far] == forest.root[branch]
    hold = np.bincount(branch[home], weight[pair[home]], size)
    pull = csr_matrix((weight[pair[~home]], (branch[~home], forest.root[far[~home]])), shape=(size, size)).tocoo()
    branches = np.concatenate([pull.row, np.arange(size)])
    targets = np.concatenate([pull.col, np.full(size, -1)])
    gain = np.concatenate([pull.data, np.zeros(size)]) - hold[branches]
    useful = np.flatnonzero((gain > NO_GAIN) & ~pinned[branches])
    useful = useful[np.argsort(-gain[useful], kind="stable")]
    return list(zip(branches[useful].tolist(), targets[useful].tolist(), strict=True))


def _move_branches(forest: Forest, group: np.ndarray, net: csr_matrix, moves: list[tuple[int, int]]) -> bool:
    """Make each move whose gain no earlier move has changed, and say whether there was one."""
    stale = np.zeros(len(group), dtype=bool)
    for branch, target in moves:
        if stale[branch] or stale[nodes := forest.branch(branch)].any():
            continue
        group[nodes] = target if target >= 0 else len(group) + branch
        stale[nodes] = True
        for node in nodes:
            stale[net.indices[net.indptr[node] : net.indptr[node + 1]]] = True
    return bool(moves)
