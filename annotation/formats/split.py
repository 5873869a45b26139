"""A stratified split into a training set and a test set."""

import random
from collections import Counter
from dataclasses import replace

from .records import JUNK, Dataset, Record
from .texts import text_key


def split(dataset: Dataset, test_share: float = 0.2, seed: int = 0) -> tuple[Dataset, Dataset]:
    """Give the test set its share of each intent's rows. Rows keep their order.

    The rows of one utterance stay on one side, or the test would hold texts that the model was trained on. Every
    intent keeps an utterance to train on, and rows without a label stay with the training set.
    """
    if not 0 < test_share < 1:
        raise ValueError("The test share must be between 0 and 1.")
    keys = [text_key(record.text) for record in dataset.records]
    sizes = Counter(keys)
    strata: dict[tuple[str | None, str | None], list[str]] = {}
    labels: dict[str, set[tuple[str | None, str | None]]] = {}
    for key, record in zip(keys, dataset.records, strict=True):
        if record.aside != JUNK and (record.intent or record.aside):
            labels.setdefault(key, set()).add((record.intent, record.aside))
    for key, found in labels.items():
        if len(found) == 1:  # a text under two intents has no right answer to test
            strata.setdefault(found.pop(), []).append(key)
    shuffle = random.Random(seed).shuffle
    tested: set[str] = set()
    owed = 0.0  # what rounding leaves over is carried to the next intent, so that small intents add up to the share
    for members in strata.values():
        shuffle(members)
        owed = max(-0.5, min(owed, 0.5)) + test_share * sum(sizes[key] for key in members)
        for key in members[1:]:
            if sizes[key] / 2 <= owed:
                tested.add(key)
                owed -= sizes[key]
    sides: tuple[list[Record], list[Record]] = ([], [])
    for key, record in zip(keys, dataset.records, strict=True):
        sides[key in tested].append(record)
    return replace(dataset, records=sides[0], constraints=[]), replace(dataset, records=sides[1], constraints=[])
