"""What every method promises the app, the default engine included."""

import csv
from itertools import combinations, product
from pathlib import Path

import numpy as np
import pytest

import clustering
from clustering.evidence import Answer, Evidence
from clustering.published import CLUSTERINGS, SAMPLINGS, Method, PublishedClustering

INTENTS = ("refund_status", "cancel_order", "sign_in_problem")
with (Path(__file__).parents[2] / "annotation/demo/utterances.csv").open(encoding="utf-8") as file:
    ROWS = [row for row in csv.DictReader(file) if row["intent"] in INTENTS][:30]
TEXTS, TRUTH = [row["text"] for row in ROWS], [row["intent"] for row in ROWS]

METHODS = {
    f"{algorithm}-{sampling}": Method(sampling=sampling, clustering=algorithm, clusters=3)
    for algorithm, sampling in product(CLUSTERINGS, SAMPLINGS)
} | {"encoder": Method(vectors="encoder", clusters=3), "default": None}


@pytest.fixture(params=METHODS)
def start(request):
    def start(texts=TEXTS, **options):
        if method := METHODS[request.param]:
            return PublishedClustering(texts, method, language="en", **options)
        return clustering.InteractiveClustering(texts, language="en", **options)

    return start


def answer_all(loop, say):
    """Answer until nothing is left to ask, checking each round. `say` gives None to skip."""
    asked = set()
    while pairs := loop.next_pairs(12):
        assert len(pairs) <= 12
        for i, j in pairs:
            assert i != j and frozenset((i, j)) not in asked
            asked.add(frozenset((i, j)))
            same = say(i, j)
            loop.skip(i, j) if same is None else loop.answer(i, j, same)
        fit = loop.fit()
        broken = {
            position
            for position, (i, j, same, _) in enumerate(loop.evidence.answers)
            if same is not None and (fit.labels[i] == fit.labels[j]) != same
        }
        assert broken <= {conflict.answer for conflict in fit.conflicts}
    return asked


def truthful(i, j):
    return TRUTH[i] == TRUTH[j]


def test_true_answers_lead_to_the_true_intents(start):
    loop = start()
    before = loop.estimate()
    answer_all(loop, truthful)
    labels, after = loop.labels(), loop.estimate()
    assert all((labels[i] == labels[j]) == truthful(i, j) for i, j in combinations(range(len(TEXTS)), 2))
    assert not loop.fit().conflicts
    assert 0 <= before.low <= before.accuracy <= before.high <= 1
    assert after.accuracy > 0.8 and after.can_stop


def test_wrong_answers_and_skips_still_come_to_an_end(start):
    rng = np.random.default_rng(0)
    loop = start()
    answer_all(loop, lambda i, j: None if rng.random() < 0.2 else truthful(i, j) != (rng.random() < 0.2))
    fit = loop.fit()
    assert set(fit.labels) == set(range(fit.labels.max() + 1))
    assert ((fit.confidence >= 0) & (fit.confidence <= 1)).all()


def test_a_contradiction_sets_one_answer_aside_until_it_is_withdrawn(start):
    loop = start()
    answers = [Answer(0, 1, True), Answer(1, 2, True), Answer(0, 2, False)]
    loop.update(Evidence(answers))
    (conflict,) = loop.fit().conflicts
    assert sorted([conflict.answer, *conflict.chain]) == [0, 1, 2]
    loop.update(Evidence(answers[1:]), loop.labels())
    labels = loop.labels()
    assert not loop.fit().conflicts
    assert labels[0] != labels[1] == labels[2]


def test_trusted_labels_win_over_answers(start):
    loop = start(intents=["a", "a", "b", "c", "d", "e"] + [None] * (len(TEXTS) - 6))
    loop.answer(0, 1, False)
    loop.answer(2, 3, True)
    fit = loop.fit()
    assert [fit.intents[label] for label in fit.labels[:6]] == list("aabcde")
    assert fit.placed[:6].all() and len(fit.conflicts) == 2
    assert all(max(pair) >= 6 for pair in loop.next_pairs(50))


def test_rows_set_aside_are_in_no_cluster_and_no_pair(start):
    loop, aside = start(), {0, 7, 8}
    loop.labels()
    loop.update(Evidence(aside=aside))
    assert not aside & set().union(*answer_all(loop, truthful))
    assert set(np.flatnonzero(loop.labels() < 0)) == aside
    loop.update(Evidence(aside=set(range(len(TEXTS)))))
    assert loop.next_pairs(5) == [] and set(loop.labels()) == {-1}


def test_a_seed_makes_a_run_repeatable(start):
    one, other = start(seed=3), start(seed=3)
    assert one.next_pairs(10) == other.next_pairs(10) == one.next_pairs(10)
    assert one.labels().tolist() == other.labels().tolist()


@pytest.mark.parametrize("texts", [[], ["hello"], ["hello", "bye"], ["?", "!", "…", "🙂", "a"], ["same text"] * 5])
def test_tiny_and_wordless_sets_work(start, texts):
    loop = start(texts)
    answer_all(loop, lambda i, j: True)
    assert loop.labels().tolist() == [0] * len(texts)
