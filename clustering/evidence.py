"""What people have said about a set of texts, and what a method makes of it.

Rows are positions in the list of texts. This module loads no numeric library.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    import numpy as np

# Memory grows with intents times rows, and with their square. Real sets stay far below; a column of identifiers that
# was taken for intents does not.
MOST_INTENTS = 5000


class Answer(NamedTuple):
    """One expert's word on one pair. `same` is None for a skip, which only keeps the pair from being asked again."""

    i: int
    j: int
    same: bool | None
    expert: str = ""


@dataclass
class Evidence:
    """Everything that people put in. Withdrawn answers are simply absent."""

    answers: list[Answer] = field(default_factory=list)
    # Trusted labels, by row. Two rows of one intent are together and two intents are apart, whatever the answers say.
    intents: dict[int, str] = field(default_factory=dict)
    # Junk and out-of-scope rows: in no cluster and no pair. Answers that touch them say nothing.
    aside: set[int] = field(default_factory=set)
    # Rows that an audit or a triage doubts: worth an earlier question, all else being equal.
    doubted: set[int] = field(default_factory=set)


class Conflict(NamedTuple):
    """An answer that is not honoured, and why. Answers are given by their position in `Evidence.answers`."""

    answer: int
    # The honoured answers that imply the opposite, in order along the shortest chain.
    chain: tuple[int, ...]
    # The trusted intents that the chain goes through: none when answers alone contradict each other, one when a
    # "different" would split an intent, two when a "same" would join two.
    intents: tuple[str, ...] = ()


@dataclass(frozen=True)
class Fit:
    """The outcome of one refit. Arrays have one entry per row."""

    labels: np.ndarray  # the cluster, from 0; -1 for a row set aside
    confidence: np.ndarray  # the chance that the row belongs with its cluster
    groups: np.ndarray  # the lowest row that answers and trusted labels tie this one to; itself if there is none
    placed: np.ndarray  # whether answers or a trusted label, not a prediction, put the row in its cluster
    apart: frozenset[tuple[int, int]]  # the groups (lower first) that an honoured "different" separates
    intents: dict[int, str]  # the trusted intent of each cluster that has one
    conflicts: list[Conflict]
    error_rates: dict[str, float]  # estimated, by expert


@dataclass(frozen=True)
class Estimate:
    """How good the labels are, judged without the truth."""

    accuracy: float  # the share of rows that are right under the best naming of the clusters
    low: float
    high: float
    gain: float  # what 100 more answers would add to the accuracy
    can_stop: bool


def labelled_rows(intents: Iterable[str | None]) -> dict[int, str]:
    """The intent of each row that has one. An empty cell, read as "" by csv and as NaN by pandas, counts as None."""
    labelled = {row: name for row, name in enumerate(intents) if name is not None and name == name and name != ""}
    check_intents(labelled.values())
    return labelled


def check_intents(names: Iterable[str]) -> None:
    if (count := len(set(names))) > MOST_INTENTS:
        raise ValueError(
            f"There are {count:,} different intents, and the limit is {MOST_INTENTS:,}. "
            "Check that the right column was read as the intent."
        )
