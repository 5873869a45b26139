"""Explain each answer that is set aside by the shortest chain of honoured answers against it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable

from clustering.evidence import Conflict, Evidence

# A step leads to a node by an answer, or, from one trusted intent to another, by none.
Step = tuple[int, int | None]


class Chains:
    """Honoured answers as a graph whose nodes are rows, with all rows of a trusted intent as one node."""

    def __init__(self, evidence: Evidence, honoured: Iterable[int], node: list[int], group: list[int]) -> None:
        self._evidence, self._node, self._group = evidence, node, group
        self._trusted = {group[row]: row for row in set(node).intersection(evidence.intents)}
        self._same: dict[int, list[Step]] = defaultdict(list)
        self._different: dict[tuple[int, int], list[Step]] = defaultdict(list)
        for position in honoured:
            i, j, same, _ = evidence.answers[position]
            for a, b in (node[i], node[j]), (node[j], node[i]):
                if a != b:
                    (self._same[a] if same else self._different[a, group[b]]).append((b, position))

    def explain(self, position: int) -> Conflict:
        answers, intents = self._evidence.answers, self._evidence.intents
        row, last, _, _ = answers[position]
        chain, through = [], []
        for node, answer in self._path(self._node[row], self._node[last]):
            if answer is None:
                through += [intents[row], intents[node]]
                row = node
                continue
            near, far = answers[answer][:2]
            if self._node[near] == node:
                near, far = far, near
            if near != row:
                through.append(intents[row])
            chain.append(answer)
            row = far
        if row != last:
            through.append(intents[row])
        return Conflict(position, tuple(chain), tuple(dict.fromkeys(through)))

    def _steps(self, node: int, goal: int) -> list[Step]:
        """Where a node leads: through its group, or once across to the group that is the goal."""
        steps = self._same.get(node, [])
        if self._group[node] == goal:
            return steps
        across: list[Step] = (
            [(self._trusted[goal], None)] if node in self._evidence.intents and goal in self._trusted else []
        )
        return across + steps + self._different.get((node, goal), [])

    def _path(self, source: int, target: int) -> list[Step]:
        """Search from both ends, always widening the cheaper side, so that a hub is seldom opened."""
        came: list[dict[int, Step | None]] = [{source: None}, {target: None}]
        fronts, goals = [[source], [target]], [self._group[target], self._group[source]]
        meeting = source if source == target else None
        while meeting is None:
            costs = [sum(len(self._same.get(node, ())) + 1 for node in front) for front in fronts]
            side = int(costs[1] < costs[0])
            front, fronts[side] = fronts[side], []
            for node in front:
                for reached, answer in self._steps(node, goals[side]):
                    if reached not in came[side]:
                        came[side][reached] = node, answer
                        fronts[side].append(reached)
            meeting = next((node for node in fronts[side] if node in came[1 - side]), None)
        path, node = [], meeting
        while step := came[0][node]:
            path.append((node, step[1]))
            node = step[0]
        path.reverse()
        node = meeting
        while step := came[1][node]:
            path.append(step)
            node = step[0]
        return path
