"""What every method of interactive clustering shares: the evidence, its checks and the last fit."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from numbers import Integral

import numpy as np

from clustering.evidence import Answer, Estimate, Evidence, Fit, check_intents, labelled_rows

Pair = tuple[int, int]


class Loop(ABC):
    """Ask, answer, refit. A method supplies `_refit` and `_choose`, and may supply `_resume` and `estimate`."""

    def __init__(self, rows: int, intents: Sequence[str | None] | None = None) -> None:
        if intents is not None and len(intents) != rows:
            raise ValueError(f"There are {rows} texts but {len(intents)} intents; give None for a text without one.")
        self.rows = rows
        self.evidence = Evidence(intents={} if intents is None else labelled_rows(intents))
        self._asked: set[Pair] = set()
        self._fit: Fit | None = None

    @abstractmethod
    def _refit(self) -> Fit:
        """Cluster the rows under `self.evidence`."""

    @abstractmethod
    def _choose(self, count: int) -> list[Pair]:
        """Up to `count` distinct pairs for which `may_ask` holds, best first. The fit is up to date."""

    def _resume(self, start: np.ndarray) -> None:  # noqa: B027
        """Take up earlier clusters (one per row, -1 where unknown). A method without a warm start ignores them."""

    def answer(self, i: int, j: int, same: bool, expert: str = "") -> None:
        """Record whether rows i and j would get the same answer."""
        if same not in (True, False):
            raise ValueError(f"An answer is True or False, not {same!r}; use skip() for a pair that is unclear.")
        self._record(Answer(*self._pair(i, j), bool(same), expert))
        self._fit = None

    def skip(self, i: int, j: int) -> None:
        """Never ask this pair again, and conclude nothing from it."""
        self._record(Answer(*self._pair(i, j), None))

    def withdraw(self, i: int, j: int, expert: str = "") -> None:
        """Take back this expert's last answer or skip on a pair, which may then be asked again."""
        ends, answers = set(self._pair(i, j)), self.evidence.answers
        on_pair = [position for position, answer in enumerate(answers) if {answer.i, answer.j} == ends]
        own = [position for position in on_pair if answers[position].expert == expert]
        if not own:
            raise ValueError(f"There is no answer on rows {i} and {j}{f' by {expert}' if expert else ''} to withdraw.")
        del answers[own[-1]]
        if len(on_pair) == 1:
            self._asked.remove((min(ends), max(ends)))
        self._fit = None

    def set_aside(self, i: int) -> None:
        """Leave a row out of every cluster and pair."""
        self._check_rows([i])
        self.evidence.aside.add(int(i))
        self._fit = None

    def update(self, evidence: Evidence, start: np.ndarray | Sequence[int] | None = None) -> None:
        """Replace all the evidence. `start` holds earlier cluster labels to resume from, -1 where unknown."""
        answers = [Answer(*self._pair(i, j), same, expert) for i, j, same, expert in evidence.answers]
        for rows in evidence.intents, evidence.aside, evidence.doubted:
            self._check_rows(rows)
        check_intents(evidence.intents.values())
        if start is not None:
            start = np.asarray(start)
            if start.shape != (self.rows,) or (self.rows and start.dtype.kind not in "iu"):
                raise ValueError(f"The start needs one whole number for each of the {self.rows} rows, -1 if unknown.")
        self.evidence = Evidence(answers, dict(evidence.intents), set(evidence.aside), set(evidence.doubted))
        self._asked = {(i, j) if i < j else (j, i) for i, j, _, _ in answers}
        self._fit = None
        if start is not None:
            self._resume(start.astype(int))

    def fit(self) -> Fit:
        """The clusters under the present evidence, refitted only if it has changed."""
        if self._fit is None:
            self._fit = self._refit()
        return self._fit

    def labels(self) -> np.ndarray:
        """One cluster number per row; -1 for a row set aside."""
        return self.fit().labels.copy()

    def next_pairs(self, n: int) -> list[Pair]:
        """Up to n pairs never asked before, best first; none once all is settled. Only an answer uses a pair up."""
        if n < 0:
            raise ValueError(f"The number of pairs cannot be negative: {n}.")
        self.fit()
        return [(int(i), int(j)) for i, j in self._choose(n)] if n else []

    def may_ask(self, i: int, j: int) -> bool:
        """Whether a pair is new, has no row set aside, and has a row without a trusted label."""
        aside, intents = self.evidence.aside, self.evidence.intents
        fresh = i != j and ((i, j) if i < j else (j, i)) not in self._asked
        return fresh and i not in aside and j not in aside and not (i in intents and j in intents)

    def estimate(self) -> Estimate:
        """The mean confidence, between the share that people placed and 1. A method that knows more overrides this."""
        fit = self.fit()
        kept = fit.labels >= 0
        if not kept.any():
            return Estimate(1.0, 1.0, 1.0, 0.0, can_stop=True)
        accuracy = float(fit.confidence[kept].mean())
        low = min(accuracy, float(fit.placed[kept].mean()))
        return Estimate(accuracy, low, 1.0, min(1 - accuracy, 100 / int(kept.sum())), can_stop=not self.next_pairs(1))

    def _record(self, answer: Answer) -> None:
        self.evidence.answers.append(answer)
        self._asked.add((min(answer.i, answer.j), max(answer.i, answer.j)))

    def _pair(self, i: int, j: int) -> Pair:
        self._check_rows((i, j))
        if i == j:
            raise ValueError(f"A pair needs two different rows, not row {i} twice.")
        return int(i), int(j)

    def _check_rows(self, rows: Iterable[int]) -> None:
        for row in rows:
            if not (isinstance(row, (int, Integral)) and 0 <= row < self.rows):
                raise ValueError(f"There is no row {row!r}: the {self.rows} rows are numbered from 0.")
