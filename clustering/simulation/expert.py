"""A simulated expert, who answers from labels that the method never sees."""

import time
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from clustering.loop import Loop


class Round(NamedTuple):
    answers: int  # given so far
    wrong: int  # of those
    labels: np.ndarray
    seconds: float  # to take in the last batch, cluster again and choose the next batch
    settled: bool  # whether nothing is left to ask


def play(
    loop: Loop, truth: np.ndarray, batch: int, error_rate: float = 0, answers: int | None = None, seed: int = 0
) -> Iterator[Round]:
    """Answer batch after batch, until `answers` are given or nothing is left to ask. The first round has no answer.

    Each answer is wrong with probability `error_rate`. As in the paper, a whole batch is answered and counted, even
    where one of its answers follows from others in it.
    """
    rng = np.random.default_rng(seed)
    given = wrong = 0
    pairs: list[tuple[int, int]] = []
    while True:
        slips = rng.random(len(pairs)) < error_rate
        said = [bool((truth[i] == truth[j]) != slip) for (i, j), slip in zip(pairs, slips, strict=True)]
        given, wrong = given + len(pairs), wrong + int(slips.sum())
        began = time.perf_counter()
        for (i, j), same in zip(pairs, said, strict=True):
            loop.answer(i, j, same)
        labels, pairs = loop.labels(), loop.next_pairs(batch)
        yield Round(given, wrong, labels, time.perf_counter() - began, settled=not pairs)
        if not pairs or given == answers:
            return
        if answers is not None:
            pairs = pairs[: answers - given]
