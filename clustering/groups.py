"""From evidence to groups: the rows that people have tied together, and the groups that they keep apart.

Answers that contradict nothing are all honoured, with what follows by transitivity. Trusted labels win over
answers. Among answers that contradict each other the least credible are set aside, never one that could stand.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from clustering.conflicts import Chains
from clustering.disputes import settle
from clustering.evidence import Conflict, Evidence, Fit
from clustering.forest import Forest, components

# How alike the rows of each pair look, from 0 to 1.
Similarity = Callable[[np.ndarray, np.ndarray], np.ndarray]

# Before any check, experts are taken to err this often; the guess weighs as much as this many checked answers.
USUAL_ERROR_RATE, USUAL_WEIGHT = 0.05, 6
# An expert's own record outweighs the team's from this many checked answers on.
TEAM_WEIGHT = 10
WORST_ERROR_RATE = 0.45
# The share of an answer's weight that similarity adds or takes. Under a third, two answers always beat one.
TILT = 0.3


@dataclass(frozen=True)
class Votes:
    """The answers that say something (no skip, no row set aside), as one array per field."""

    position: np.ndarray  # in Evidence.answers
    i: np.ndarray
    j: np.ndarray
    same: np.ndarray
    expert: np.ndarray  # numbered from 0
    error_rate: np.ndarray  # of the answer's expert

    @property
    def weight(self) -> np.ndarray:
        """What each answer adds to the log-odds that its two rows are together."""
        return np.where(self.same, 1, -1) * np.log(1 / self.error_rate - 1)


@dataclass(frozen=True)
class Groups:
    """What follows from the evidence alone. A group is named by its lowest row."""

    of: np.ndarray  # each row's group
    node: np.ndarray  # the lowest row of each row's trusted intent; the row itself if it has none
    aside: np.ndarray  # whether each row is set aside
    trusted: np.ndarray  # whether each row has a trusted label
    apart: frozenset[tuple[int, int]]  # by an honoured "different", lower first; trusted intents are apart as well
    intents: dict[int, str]  # the trusted intent of each group that has one
    conflicts: list[Conflict]
    error_rates: dict[str, float]
    votes: Votes

    @property
    def tied(self) -> np.ndarray:
        """Whether each row has a trusted label or shares its group."""
        return self.trusted | (np.bincount(self.of, minlength=len(self.of))[self.of] > 1)

    @property
    def error_rate(self) -> float:
        """Of all the answers together."""
        return float(self.votes.error_rate.mean()) if len(self.votes.i) else USUAL_ERROR_RATE

    def are_apart(self, a: int, b: int) -> bool:
        """Whether two groups may not share a cluster."""
        return (min(a, b), max(a, b)) in self.apart or (a != b and a in self.intents and b in self.intents)

    def fit(self, labels: np.ndarray, confidence: np.ndarray, placed: np.ndarray | None = None) -> Fit:
        """The Fit of a clustering of these groups. Clusters are renumbered from 0, in their order."""
        numbers = np.full(len(labels), -1)
        numbers[~self.aside] = np.unique(labels[~self.aside], return_inverse=True)[1]
        return Fit(
            labels=numbers,
            confidence=np.where(self.aside, 0.0, confidence),
            groups=self.of,
            placed=self.tied if placed is None else placed,
            apart=self.apart,
            intents={int(numbers[group]): intent for group, intent in self.intents.items()},
            conflicts=self.conflicts,
            error_rates=self.error_rates,
        )


def find_groups(evidence: Evidence, rows: int, similarity: Similarity | None = None) -> Groups:
    """Work out the groups among `rows` rows. `similarity` helps to choose between contradicting answers."""
    aside, trusted, node = np.zeros(rows, dtype=bool), np.zeros(rows, dtype=bool), np.arange(rows)
    aside[list(evidence.aside)] = True
    labelled = sorted(evidence.intents.keys() - evidence.aside)
    first: dict[str, int] = {}
    node[labelled] = [first.setdefault(evidence.intents[row], row) for row in labelled]
    trusted[labelled] = True

    experts: dict[str, int] = {}
    table = [
        (position, i, j, same, experts.setdefault(expert, len(experts)))
        for position, (i, j, same, expert) in enumerate(evidence.answers)
        if same is not None
    ]
    columns = np.array(table, dtype=int).reshape(-1, 5).T
    position, i, j, said, expert = columns[:, ~aside[columns[1]] & ~aside[columns[2]]]
    same, a, b = said > 0, node[i], node[j]

    rates = np.full(len(experts), USUAL_ERROR_RATE)
    lean = np.zeros(len(i))
    joined = components(rows, a[same], b[same])
    disputed = _disputed(joined, a, b, same, list(first.values()))
    if similarity and disputed.any():
        lean[disputed] = np.clip(2 * similarity(i[disputed], j[disputed]) - 1, -1, 1)
    # Who errs depends on what is set aside, and the other way round; a second pass lets each inform the other.
    for _ in range(2 if len(experts) > 1 and disputed.any() else 1):
        weight = np.log(1 / rates[expert] - 1) * (np.where(same, 1, -1) + TILT * lean)
        kept = same.copy()
        kept[disputed] &= _together(a[disputed], b[disputed], weight[disputed], trusted)
        of = components(rows, a[kept], b[kept])[node]
        honoured = (of[i] == of[j]) == same
        rates = _error_rates(expert, len(experts), ~honoured, _checked(of, a, b, same, trusted))

    conflicts = []
    if not honoured.all():
        chains = Chains(evidence, position[honoured].tolist(), node.tolist(), of.tolist())
        conflicts = [chains.explain(answer) for answer in position[~honoured].tolist()]
    separated = np.sort([of[i[honoured & ~same]], of[j[honoured & ~same]]], axis=0)
    return Groups(
        of=of,
        node=node,
        aside=aside,
        trusted=trusted,
        apart=frozenset(zip(*separated.tolist(), strict=True)),
        intents={int(of[row]): intent for intent, row in first.items()},
        conflicts=conflicts,
        error_rates=dict(zip(experts, rates.tolist(), strict=True)),
        votes=Votes(position, i, j, same, expert, rates[expert]),
    )


def _disputed(joined: np.ndarray, a: np.ndarray, b: np.ndarray, same: np.ndarray, intents: list[int]) -> np.ndarray:
    """The answers inside a chain of "same" that holds a "different" or two trusted intents."""
    inside = (joined[a] == joined[b]) & (a != b)
    troubled = np.bincount(joined[intents], minlength=len(joined)) > 1
    troubled[joined[a[inside & ~same]]] = True
    return inside & troubled[joined[a]]


def _together(a: np.ndarray, b: np.ndarray, weight: np.ndarray, trusted: np.ndarray) -> np.ndarray:
    if not len(a):
        return np.zeros(0, dtype=bool)
    nodes, (a, b) = np.unique([a, b], return_inverse=True)
    group = settle(a, b, weight, trusted[nodes])
    return group[a] == group[b]


def _checked(of: np.ndarray, a: np.ndarray, b: np.ndarray, same: np.ndarray, trusted: np.ndarray) -> np.ndarray:
    """Whether other answers or trusted labels also speak of each answer's pair, so that a slip would show."""
    if not len(a):
        return np.zeros(0, dtype=bool)
    low, high = np.sort([of[a], of[b]], axis=0)
    _, relation, count = np.unique(low * len(of) + high, return_inverse=True, return_counts=True)
    named = np.bincount(of[trusted], minlength=len(of)) > 0
    inside = low == high
    checked = (a == b) | (~inside & ((count[relation] > 1) | (named[low] & named[high])))
    nodes, (a, b) = np.unique([a, b], return_inverse=True)
    forest = Forest(a[inside & same], b[inside & same], trusted[nodes])
    pair, branch, _ = forest.crossings(a[inside], b[inside])
    checked[np.flatnonzero(inside)[pair[np.bincount(branch)[branch] > 1]]] = True
    return checked


def _error_rates(expert: np.ndarray, experts: int, wrong: np.ndarray, checked: np.ndarray) -> np.ndarray:
    slips, chances = np.bincount(expert, wrong, experts), np.bincount(expert, checked, experts)
    # Each expert is drawn towards the others' record, so that one who works alone is not counted twice.
    others = (slips.sum() - slips + USUAL_ERROR_RATE * USUAL_WEIGHT) / (chances.sum() - chances + USUAL_WEIGHT)
    weight = np.minimum(TEAM_WEIGHT, chances.sum() - chances + USUAL_WEIGHT)
    return np.minimum((slips + weight * others) / (chances + weight), WORST_ERROR_RATE)
