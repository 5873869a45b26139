"""The default engine on the demo's messages. test_published_contract.py holds what it shares with other methods."""

import csv
import subprocess
import sys
from itertools import combinations, pairwise
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import adjusted_rand_score

from clustering import InteractiveClustering
from clustering.evidence import Answer, Evidence
from clustering.simulation.expert import play
from clustering.simulation.measures import quality
from clustering.space import Space

ROOT = Path(__file__).parents[2]
with (ROOT / "annotation/demo/utterances.csv").open(encoding="utf-8") as file:
    RECORDS = list(csv.DictReader(file))
TEXTS, NAMES = [record["text"] for record in RECORDS], [record["intent"] for record in RECORDS]
TRUTH = np.unique(NAMES, return_inverse=True)[1]


@pytest.fixture(scope="module")
def space():
    return Space.build(TEXTS, "en")


@pytest.fixture
def loop(space):
    return InteractiveClustering.from_space(space)


def after(loop, answers, error_rate=0, truth=TRUTH):
    *_, last = play(loop, truth, 10, error_rate, answers)
    return quality(truth, last.labels)


def test_half_an_answer_a_row_finds_the_intents_and_the_engine_knows_it(loop):
    before = loop.estimate()
    result, estimate = after(loop, 140), loop.estimate()
    assert result.accuracy > 0.85 and abs(result.intents - 12) <= 2
    assert estimate.low < result.accuracy < estimate.accuracy + 0.1
    assert before.gain > estimate.gain > 0 and not before.can_stop


def test_wrong_answers_are_noticed_and_outvoted(loop):
    assert after(loop, 700, error_rate=0.1).accuracy > 0.95
    assert 0.04 < loop.fit().error_rates[""] < 0.2


def test_a_long_list_is_distinct_repeatable_and_begins_like_a_short_one(loop):
    after(loop, 30)
    pairs = loop.next_pairs(400)
    assert len({frozenset(pair) for pair in pairs}) == len(pairs) > 250
    assert pairs[:10] == loop.next_pairs(10)


def test_the_index_of_a_large_project_finds_most_of_the_true_neighbours(space, monkeypatch):
    monkeypatch.setattr("clustering.neighbours.EXACT_ROWS", 100)
    found = Space.from_vectors(space.vectors).neighbours
    assert (found[:, :, None] == space.neighbours[:, None]).any(axis=2).mean() > 0.85


@pytest.mark.parametrize("answers", [0, 60])
def test_a_stored_space_resumes_with_the_same_clusters(loop, space, answers):
    after(loop, answers)
    cold = InteractiveClustering.from_space(Space.from_bytes(space.to_bytes()))
    cold.update(loop.evidence, loop.labels())
    assert adjusted_rand_score(loop.labels(), cold.labels()) > 0.9


@pytest.mark.parametrize("data", [b"", b"not a space", b"PK\x03\x04cut short"])
def test_bytes_that_are_no_space_are_refused(data):
    with pytest.raises(ValueError, match="build it again"):
        Space.from_bytes(data)


def test_added_rows_join_the_clusters_or_start_their_own():
    """Each intent in turn is the new one, for a single case turns on how the processor rounds the embeddings."""
    kept, gathered, mixed = [], [], []
    for new in np.unique(TRUTH):
        old = [row for row, intent in enumerate(TRUTH) if intent != new and row % 4]
        order = old + sorted(set(range(len(TEXTS))) - set(old))
        loop, truth = InteractiveClustering([TEXTS[row] for row in old], language="en"), TRUTH[order]
        after(loop, 100, truth=truth[: len(old)])
        before = loop.labels()
        loop.add([TEXTS[row] for row in order[len(old) :]])
        labels = loop.labels()
        assert all((labels[i] == labels[j]) == same for i, j, same, _ in loop.evidence.answers)
        home = labels == np.bincount(labels[truth == new]).argmax()
        kept.append(adjusted_rand_score(before, labels[: len(old)]))
        gathered.append(home[truth == new].mean())
        mixed.append(home[: len(old)].mean())
    assert np.mean(kept) > 0.85 and np.mean(gathered) > 0.7
    assert np.mean(mixed) < 0.06  # joining one of the eleven old intents would make it 0.09


def test_intents_that_the_trusted_labels_lack_are_found(space):
    intents = [name if TRUTH[row] < 6 and row % 2 else None for row, name in enumerate(NAMES)]
    loop = InteractiveClustering(TEXTS, intents=intents, space=space)
    fit = loop.fit()
    named = np.array([fit.intents.get(label) for label in fit.labels.tolist()])
    assert np.mean((named == NAMES)[TRUTH < 6]) > 0.75
    assert np.mean([name is None for name in named[TRUTH >= 6]]) > 0.7
    assert after(loop, 100).accuracy > 0.88
    assert not any(intents[i] and intents[j] for i, j, _, _ in loop.evidence.answers)


def test_a_list_of_links_with_no_different_in_it_does_not_make_one_intent_of_all(loop):
    for intent in set(TRUTH):
        for i, j in pairwise(np.flatnonzero(intent == TRUTH).tolist()):
            loop.answer(i, j, same=True)
    assert quality(TRUTH, loop.labels()).intents > len(set(TRUTH)) / 2


def test_an_empty_cell_is_no_trusted_label(space):
    intents = ["first", "", "", np.nan, np.nan] + [None] * (len(space) - 5)
    assert list(InteractiveClustering(None, intents=intents, space=space).fit().intents.values()) == ["first"]


def test_too_many_intents_are_refused(loop, monkeypatch):
    monkeypatch.setattr("clustering.evidence.MOST_INTENTS", 2)
    with pytest.raises(ValueError, match="3 different intents"):
        loop.update(Evidence(intents=dict(enumerate("xyz"))))


def test_answers_that_chain_a_whole_intent_take_memory_in_step_with_its_rows(loop, monkeypatch):
    monkeypatch.setattr("clustering.links.DEEPEST", 3)
    for intent in np.unique(TRUTH):
        for i, j in pairwise(np.flatnonzero(intent == np.asarray(TRUTH))):
            loop.answer(i, j, True)
    for i, j in combinations(np.unique(TRUTH, return_index=True)[1], 2):
        loop.answer(i, j, False)
    assert adjusted_rand_score(TRUTH, loop.labels()) == 1
    assert loop.links.within.nnz <= 3 * loop.rows
    assert np.isfinite(loop.estimate().accuracy) and (loop.fit().confidence > 0).all()


def test_a_fully_trusted_project_has_nothing_to_ask(space):
    loop = InteractiveClustering(TEXTS, intents=NAMES, space=space)
    assert loop.next_pairs(5) == [] and quality(TRUTH, loop.labels()).accuracy == 1
    assert loop.estimate().accuracy == 1 and loop.estimate().can_stop


def test_a_doubted_row_is_asked_about_sooner(loop):
    def turn(row):
        return [i for i, _ in loop.next_pairs(400)].index(row)

    after(loop, 60)
    row = next(i for i, _ in loop.next_pairs(400)[60:] if not any(i in a[:2] for a in loop.evidence.answers))
    before = turn(row)
    loop.update(Evidence(loop.evidence.answers, doubted={row}))
    assert turn(row) < before


def test_skips_move_on_to_other_rows(loop):
    after(loop, 60)
    labels, seen = loop.labels(), []
    for _ in range(12):
        (pair,) = loop.next_pairs(1)
        loop.skip(*pair)
        seen.append(pair[0])
    assert max(map(seen.count, seen)) <= 3
    assert loop.labels().tolist() == labels.tolist()


def test_withdrawing_an_answer_restores_the_labels_and_the_question(loop):
    labels, pairs = loop.labels(), loop.next_pairs(3)
    loop.answer(*pairs[0], same=False, expert="a")
    with pytest.raises(ValueError, match="no answer"):
        loop.withdraw(*pairs[0], expert="b")
    loop.withdraw(*pairs[0][::-1], expert="a")
    assert loop.labels().tolist() == labels.tolist() and loop.next_pairs(3) == pairs


SMALL = Space.from_vectors(np.random.default_rng(0).normal(size=(12, 6)))
row = st.integers(0, len(SMALL) - 1)
steps = st.tuples(st.sampled_from(["same"] * 4 + ["different"] * 4 + ["skip", "undo", "undo", "aside"]), row, row)


@pytest.mark.parametrize("leaders", [800, 1])
@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(steps, max_size=40), st.dictionaries(row, st.sampled_from("xyz"), max_size=4))
def test_the_labels_honour_every_answer_that_is_not_a_conflict(leaders, steps, intents):
    loop = InteractiveClustering.from_space(SMALL)
    loop.update(Evidence(intents=intents))
    for step, i, j in steps:
        if step == "aside":
            loop.set_aside(i)
        elif step == "undo" and loop.evidence.answers:
            loop.withdraw(*loop.evidence.answers[-1][:2])
        elif i != j:
            loop.skip(i, j) if step == "skip" else loop.answer(i, j, step == "same")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("clustering.clusters.MOST_LEADERS", leaders)
        fit, aside = loop.fit(), loop.evidence.aside
    broken = {
        position
        for position, (i, j, same, _) in enumerate(loop.evidence.answers)
        if same is not None and not {i, j} & aside and (fit.labels[i] == fit.labels[j]) != same
    }
    assert broken == {conflict.answer for conflict in fit.conflicts}
    assert set(np.flatnonzero(fit.labels < 0)) == aside
    assert all(fit.intents[fit.labels[row]] == intent for row, intent in intents.items() if row not in aside)
    assert all(loop.may_ask(*pair) for pair in loop.next_pairs(20))
    estimate = loop.estimate()
    assert 0 <= estimate.low <= estimate.accuracy <= estimate.high <= 1 and 0 <= estimate.gain <= 1


EDGES = {
    "ten rows": TEXTS[:10],
    "all alike": ["hello"] * 30,
    "only emoji": list("😀😃😄😁🚗🚕🚙🚌🍎🍐🍊🍋"),
    "blank": ["", " ", "\n", "hello"],
    "very long": [text * 5000 for text in TEXTS[:6]],
    "no spaces": ["明日の天気は", "今日の天気を教えて", "目覚ましをかけて", "七時に起こして", "我想退货", "อากาศวันนี้"],
}


@pytest.mark.parametrize("words_only", [False, True])
@pytest.mark.parametrize("texts", EDGES.values(), ids=EDGES)
def test_odd_texts_settle_on_what_the_expert_says(texts, words_only):
    loop, truth = InteractiveClustering(texts, language="en", words_only=words_only), np.arange(len(texts)) % 3
    *_, last = play(loop, truth, 5)
    pairs = combinations(range(len(texts)), 2)
    assert all((last.labels[i] == last.labels[j]) == (truth[i] == truth[j]) for i, j in pairs)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda loop: loop.answer(0, 0, True), "two different rows"),
        (lambda loop: loop.answer(0, 12, True), "no row 12"),
        (lambda loop: loop.answer(0, 1, "no"), "True or False"),
        (lambda loop: loop.skip(-1, 2), "no row -1"),
        (lambda loop: loop.set_aside(1.5), "no row 1.5"),
        (lambda loop: loop.update(Evidence([Answer(0, 1, True)], intents={99: "x"})), "no row 99"),
        (lambda loop: loop.update(Evidence([Answer(0, 1, True)]), [0, 1]), "each of the 12 rows"),
        (lambda loop: loop.add(["more"]), "no texts"),
        (lambda loop: InteractiveClustering("one text"), "list of strings"),
        (lambda loop: InteractiveClustering(["a", None]), "Text 1"),
        (lambda loop: InteractiveClustering(["a"], intents=["x", "y"]), "2 intents"),
    ],
)
def test_a_mistake_is_named_and_changes_nothing(mistake, message):
    loop = InteractiveClustering.from_space(SMALL)
    with pytest.raises(ValueError, match=message):
        mistake(loop)
    assert loop.evidence == Evidence()


def test_the_package_loads_without_numeric_libraries():
    script = "import sys, clustering.evidence; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], cwd=ROOT, check=False).returncode == 0
