"""The seeds: one typical row for each starting cluster, which leads it until answers say otherwise."""

from __future__ import annotations

import numpy as np

from clustering.arrays import best_by_label, dots, members, unit
from clustering.evidence import Evidence
from clustering.groups import Groups
from clustering.space import Space

# On resuming, what a row gains in typicality for being a seed already, for being answered, and for being tied to
# another. A cluster that people have worked on then keeps its leader, and gets no rival.
SEEDED, ANSWERED, TIED = 0.1, 0.15, 0.5
# The largest share of a cell that stands in for anchors; its outskirts often belong elsewhere.
STAND_INS = 0.5


class Seeds:
    def __init__(self, space: Space) -> None:
        self._space = space
        self._start(space.cells, np.zeros(len(space)))
        self._earlier = np.zeros(0, dtype=int)
        self._tied = np.zeros(len(space), dtype=bool)  # when the clusters were last resumed

    def resume(self, start: np.ndarray, evidence: Evidence) -> None:
        """Start from earlier clusters instead. Cells made mostly of rows that are new to them stay as they are."""
        cells, known = self._space.cells, start >= 0
        original = best_by_label(cells, self._typicality(cells))
        answered = [row for answer in evidence.answers if answer.same is not None for row in answer[:2]]
        favour = np.zeros(len(cells))
        favour[answered] = ANSWERED
        favour[original] += SEEDED
        self._tied[:] = False
        self._tied[[row for answer in evidence.answers if answer.same for row in answer[:2]]] = True
        favour[self._tied] += TIED
        favour[list(evidence.intents)] += 2 * TIED

        fresh = np.bincount(cells, ~known) > np.bincount(cells, known)
        resumed = np.where(fresh[cells], cells, -1)
        resumed[known] = len(fresh) + np.unique(start[known], return_inverse=True)[1]
        # A merge that nobody has confirmed is a guess; its seeds stay, or each resumption would build on the last.
        confirmed = np.isin(resumed[original], resumed[favour >= TIED])
        shared = np.bincount(resumed[original] + 1)[resumed[original] + 1] > 1
        guessed = original[shared & ~confirmed & known[original]]
        favour[guessed] += TIED
        self._start(resumed, favour)
        self._earlier = np.union1d(guessed, np.intersect1d(original, np.array(answered, dtype=int)))

    def rows(self, groups: Groups) -> tuple[np.ndarray, np.ndarray]:
        """The seeds, and for each row the seed that it stands in for, or -1.

        No seed is a row set aside. In a cell that trusted labels cover as well as they cover others, a trusted row
        takes the seed's place. A lone seed would lose its rows to clusters that already have many anchors, so in a
        cell without them, as many typical rows stand in.
        """
        cells = self._cells + 1
        sizes = np.bincount(cells)
        known = np.bincount(cells, groups.trusted | self._tied)
        usual = (known**2 / sizes.clip(1)).sum() / max(known.sum(), 1)
        covered = (known >= usual * sizes / 2)[cells]
        merit = self._merit + 3 * (groups.trusted & self._central & covered)
        live = np.flatnonzero((self._cells >= 0) & ~groups.aside)
        seeds = live[best_by_label(cells[live], merit[live])]

        seed_of = np.full(len(sizes), -1)
        seed_of[cells[seeds]] = seeds
        order = np.lexsort((-merit, cells))
        rank = np.argsort(order) - (np.cumsum(sizes) - sizes)[cells]
        wanted = min(usual, STAND_INS) * sizes - np.bincount(cells, groups.tied)
        stand_ins = np.where(~covered & ~groups.aside & (rank < wanted[cells]), seed_of[cells], -1)

        seeds = np.union1d(seeds, self._earlier[~groups.aside[self._earlier]])
        return seeds if len(seeds) else np.flatnonzero(~groups.aside)[:1], stand_ins

    def _start(self, cells: np.ndarray, favour: np.ndarray) -> None:
        typicality = self._typicality(cells)
        mean = np.bincount(cells + 1, typicality) / np.bincount(cells + 1).clip(1)
        self._cells, self._merit = cells, typicality + favour
        self._central = self._merit >= mean[cells + 1] - 1e-6

    def _typicality(self, cells: np.ndarray) -> np.ndarray:
        smooth = self._space.smooth
        return dots(smooth, unit(members(cells, cells.max(initial=0) + 1) @ smooth)[cells])
