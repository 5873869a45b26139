"""Findings about whole intents. `sources` gives, for each distinct utterance, the input rows that hold it."""

from collections import Counter
from itertools import chain

import numpy as np

from clustering.keywords import describe
from reclassify.corpus import Corpus, rows_by_code
from reclassify.results import IntentFinding
from reclassify.space import Space

# The fewest that chatbot platforms commonly ask for.
FEWEST_EXAMPLES = 5
# Two halves of one intent pass for each other half the time. This is the rate from which a pair is reported.
OVERLAP_RATE = 0.2
FEWEST_CONFUSED = 3
SMALLEST_TOPIC_SHARE = 0.2
TOPIC_SAMPLE = 200
# The yardstick is how alike a well-separated intent, at this quantile, is to its nearest. Any intent can be cut
# somewhere, so its halves must be no more than this share as alike to count as two topics.
TOPIC_QUANTILE = 0.25
TOPIC_LIKENESS = 0.6


def too_few(codes: np.ndarray, sources: list[list[int]], names: list[str]) -> list[IntentFinding]:
    found = [
        IntentFinding("too_few", (name,), 1 - len(rows) / FEWEST_EXAMPLES, (_sourced(rows, sources),))
        for name, rows in zip(names, rows_by_code(codes), strict=True)
        if len(rows) < FEWEST_EXAMPLES
    ]
    return _surest_first(found)


def overlaps(
    codes: np.ndarray, first_choice: np.ndarray, sources: list[list[int]], names: list[str]
) -> list[IntentFinding]:
    """Pairs of intents whose utterances the model, not told their labels, often takes for each other's."""
    intents = rows_by_code(codes, len(names))
    confused = Counter(map(tuple, np.sort(np.c_[codes, first_choice][codes != first_choice]).tolist()))
    found = []
    for pair, count in confused.items():
        large, small = sorted(pair, key=lambda code: -len(intents[code]))
        if count < FEWEST_CONFUSED or len(intents[small]) < FEWEST_CONFUSED:
            continue
        parts = [intents[a][first_choice[intents[a]] == b] for a, b in ((large, small), (small, large))]
        rate = (len(parts[0]) / len(intents[large]) + len(parts[1]) / len(intents[small])) / 2
        if rate >= OVERLAP_RATE:
            rows = tuple(_sourced(part, sources) for part in parts)
            found.append(IntentFinding("overlap", (names[large], names[small]), min(1.0, 2 * rate), rows))
    return _surest_first(found)


def two_topics(
    corpus: Corpus, space: Space, codes: np.ndarray, sound: np.ndarray, sources: list[list[int]], names: list[str]
) -> list[IntentFinding]:
    """Intents that fall into halves further apart than neighbouring intents are. Only `sound` rows are looked at."""
    intents = [sound[rows] for rows in rows_by_code(codes[sound], len(names))]
    usual = _neighbour_likeness(space[sound], codes[sound], len(names))
    if not len(usual) or (bar := TOPIC_LIKENESS * np.quantile(usual, TOPIC_QUANTILE)) <= 0:
        return []
    found = []
    for name, rows in zip(names, intents, strict=True):
        if len(rows) < 2 * FEWEST_EXAMPLES:
            continue
        sample = space[np.random.default_rng(0).permutation(rows)[:TOPIC_SAMPLE]]
        side, likeness = _halves(sample.similarity(sample))
        if likeness >= bar:
            continue
        pull = space[rows].similarity(sample.means(side, 2))
        pull /= np.sqrt([sample[side == half].similarity(sample[side == half]).mean() for half in (0, 1)])
        side = pull.argmax(axis=1)
        if np.bincount(side, minlength=2).min() < FEWEST_EXAMPLES:
            continue
        order = np.argsort(-np.bincount(side), kind="stable")
        described = describe([corpus.texts[row] for row in rows], side, pull, corpus.language)
        parts = [rows[side == half][np.argsort(-pull[side == half, half])] for half in order]
        found.append(
            IntentFinding(
                "two_topics",
                (name,),
                float(min(1, 1 - likeness / bar / 2)),
                tuple(_sourced(part, sources) for part in parts),
                tuple(described[half].keywords for half in order),
                tuple(described[half].name for half in order),
            )
        )
    return _surest_first(found)


def _neighbour_likeness(space: Space, codes: np.ndarray, count: int) -> np.ndarray:
    """Each intent's likeness to its nearest: the mean similarity across the two, over that within them."""
    sizes = np.bincount(codes, minlength=count)
    kept = np.flatnonzero(sizes >= FEWEST_EXAMPLES)
    if len(kept) < 2:
        return np.empty(0)
    means, sizes = space.means(codes, count)[kept], sizes[kept]
    across = means.similarity(means)
    within = ((across.diagonal() * sizes - 1) / (sizes - 1)).clip(1e-3)
    np.fill_diagonal(across, -1)
    return (across / np.sqrt(np.outer(within, within))).max(axis=1)


def _halves(similarity: np.ndarray) -> tuple[np.ndarray, float]:
    """The best cut along the main direction, and the likeness of its two sides."""
    size = len(similarity)
    centred = similarity - similarity.mean(axis=0) - similarity.mean(axis=1)[:, None] + similarity.mean()
    order = np.argsort(np.linalg.eigh(centred)[1][:, -1])
    np.fill_diagonal(similarity, 0)
    sums = similarity[np.ix_(order, order)].cumsum(axis=0, dtype=float).cumsum(axis=1)
    least = max(FEWEST_EXAMPLES, int(SMALLEST_TOPIC_SHARE * size))
    left = np.arange(least, size - least + 1)
    right, inside_left = size - left, sums[left - 1, left - 1]
    across = sums[left - 1, -1] - inside_left
    inside_right = sums[-1, -1] - inside_left - 2 * across
    cut = np.argmax(inside_left / left + inside_right / right)
    within = [(inside_left / left / (left - 1))[cut], (inside_right / right / (right - 1))[cut]]
    likeness = (across / left / right)[cut] / np.sqrt(np.prod(within)) if min(within) > 0 else np.inf
    return (np.argsort(order) >= left[cut]).astype(int), float(likeness)


def _sourced(rows: np.ndarray, sources: list[list[int]]) -> tuple[int, ...]:
    return tuple(chain.from_iterable(sources[row] for row in rows))


def _surest_first(findings: list[IntentFinding]) -> list[IntentFinding]:
    return sorted(findings, key=lambda finding: -finding.score)
