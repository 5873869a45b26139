import json
import subprocess
import sys
from collections import Counter
from dataclasses import asdict

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.synthetic import utterances
from reclassify import Method, audit, examine, ridge


def spoil(data, rows):
    names, truth = data.names, {row: data.intents[row] for row in rows}
    for turn, row in enumerate(rows):
        data.intents[row] = names[(names.index(truth[row]) + 1 + turn % 8) % len(names)]
    return truth


def mislabelled(findings):
    return {finding.index: finding.suggestion for finding in findings if finding.kind == "mislabelled"}


def test_importing_the_package_loads_no_numeric_library():
    code = "import sys, reclassify; reclassify.Method(); sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize("words_only", [False, True])
def test_wrong_labels_are_found_with_the_right_intent(data, words_only):
    truth = spoil(data, range(20))
    found = mislabelled(audit(data.texts, data.intents, embeddings=data.embeddings, words_only=words_only))
    assert len(found.items() & truth.items()) >= 18 and len(found) <= 22


def test_a_clean_set_has_next_to_nothing_to_report(data):
    report = examine(data.texts, data.intents, embeddings=data.embeddings)
    assert not mislabelled(report.findings) and len(report.findings) <= 5
    assert report.intent_findings == []


def test_a_single_wrong_label_comes_first_with_examples_of_both_intents(data):
    truth = spoil(data, [7])
    findings = audit(data.texts, data.intents, embeddings=data.embeddings)
    first = findings[0]
    assert (first.index, first.reason, first.rival) == (7, "closer_to_rival", truth[7])
    assert [data.intents[row] for row in first.like_rival] == [truth[7]] * 3
    assert [data.intents[row] for row in first.like_own] == [data.intents[7]] * 3 and 7 not in first.like_own
    assert [f.score for f in findings] == sorted((f.score for f in findings), reverse=True)


def test_copies_of_a_wrong_label_do_not_vouch_for_each_other(data):
    truth = spoil(data, [0])
    texts, intents = data.texts + [data.texts[0].upper()] * 5, data.intents + [data.intents[0]] * 5
    found = mislabelled(audit(texts, intents, embeddings=data.embeddings[[*range(480), *[0] * 5]]))
    assert found == dict.fromkeys([0, *range(480, 485)], truth[0])


def test_one_text_under_two_intents_blames_the_wrong_one(data):
    other = next(name for name in data.names if name != data.intents[0])
    findings = audit([*data.texts, data.texts[0]], [*data.intents, other], embeddings=data.embeddings[[*range(480), 0]])
    [twin] = [finding for finding in findings if finding.reason == "same_text"]
    assert (twin.index, twin.kind, twin.suggestion, twin.like_rival[0]) == (480, "mislabelled", data.intents[0], 0)


def test_one_text_under_two_intents_is_ambiguous_when_nothing_tells():
    findings = audit(["Hello", "hello "], ["greet", "start"], words_only=True)
    assert [(f.kind, f.reason, f.suggestion) for f in findings] == [
        ("ambiguous", "same_text", "start"),
        ("ambiguous", "same_text", "greet"),
    ]


def test_junk_fits_no_intent(junk, encoder):
    """On several sets, for a single one turns on how the processor rounds the embeddings."""
    lost, seeds = [], range(8)
    for seed in seeds:
        texts, intents = utterances(480, 10, seed=seed)
        largest = [name for name, _ in Counter(intents).most_common(len(junk))]
        findings = audit(texts + junk, intents + largest, encoder=encoder)
        lost += [finding for finding in findings if finding.kind == "out_of_scope"]
    assert len(lost) >= len(junk) * len(seeds) / 3
    assert all(finding.index >= 480 and finding.suggestion is None for finding in lost)


def test_rows_without_an_intent_are_passed_over_and_positions_kept(data):
    truth = spoil(data, [300])
    data.intents[:100] = [None] * 100
    findings = audit(data.texts, data.intents, embeddings=data.embeddings)
    assert mislabelled(findings) == truth
    assert min(row for f in findings for row in (f.index, *f.like_own, *f.like_rival)) >= 100


def test_an_intent_split_at_random_overlaps_without_a_flood_of_wrong_labels(data):
    name = data.names[0]
    for row in data.rows(name)[::3]:
        data.intents[row] = "copy"
    report = examine(data.texts, data.intents, embeddings=data.embeddings)
    assert [(f.kind, f.intents) for f in report.intent_findings] == [("overlap", (name, "copy"))]
    assert len(mislabelled(report.findings)) <= 3


def test_two_intents_under_one_name_are_two_topics(data):
    large, small = data.names[0], data.names[3]
    topics = [set(data.rows(large)), set(data.rows(small))]
    intents = [large if name == small else name for name in data.intents]
    [finding] = examine(data.texts, intents, embeddings=data.embeddings).intent_findings
    assert (finding.kind, finding.intents) == ("two_topics", (large,))
    assert all(len(set(part) ^ topic) <= 2 for part, topic in zip(finding.parts, topics, strict=True))
    assert len(set(finding.names)) == 2 and all(len(words) == 5 for words in finding.keywords)


def test_an_intent_of_one_example_has_too_few_and_is_not_called_wrong(data, encoder):
    embeddings = np.vstack([data.embeddings, encoder.encode(["Tell me a joke"])])
    report = examine([*data.texts, "Tell me a joke"], [*data.intents, "joke"], embeddings=embeddings)
    assert [(f.kind, f.intents, f.parts) for f in report.intent_findings] == [("too_few", ("joke",), ((480,),))]
    assert 480 not in [finding.index for finding in report.findings]


def test_one_intent_or_none_has_no_wrong_labels():
    assert audit([], []) == audit(["a", "b", "c"], ["x"] * 3) == []
    assert [finding.kind for finding in examine(["a", "b"], ["x", "x"]).intent_findings] == ["too_few"]


def test_inputs_of_different_lengths_are_refused():
    with pytest.raises(ValueError, match="2 texts but 1 intents"):
        audit(["a", "b"], ["x"])
    with pytest.raises(ValueError, match="2 texts but 3 embeddings"):
        audit(["a", "b"], ["x", "y"], embeddings=np.eye(3))


def test_a_shuffled_table_with_empty_cells_is_read_by_position(data):
    truth = spoil(data, [300])
    table = pd.DataFrame({"text": data.texts, "intent": data.intents}, index=np.random.default_rng(0).permutation(480))
    table.iloc[:20, 1], table.iloc[20:40, 1] = np.nan, ""
    findings = audit(table.text, table.intent, embeddings=data.embeddings)
    assert mislabelled(findings) == truth and min(finding.index for finding in findings) >= 40


def test_embeddings_that_are_not_numbers_are_refused():
    with pytest.raises(ValueError, match="finite numbers"):
        audit(["a", "b"], ["x", "y"], embeddings=np.array([[1, 0], [0, np.nan]]))


def test_a_column_of_identifiers_is_not_taken_for_intents():
    names = [str(row) for row in range(5001)]
    with pytest.raises(ValueError, match="5,001 different intents"):
        audit(names, names)


def test_wrong_labels_are_found_when_few_landmarks_make_all_scores_low(monkeypatch):
    texts, truth = utterances(1500, 20)
    rng = np.random.default_rng(0)
    intents = np.where(rng.random(1500) < 0.2, rng.permutation(truth), truth)
    # Scores as low as among 1,000 intents, on a set that is small enough for a test.
    left_out, fit = ridge.Ridge.left_out, ridge.fit
    monkeypatch.setattr(ridge.Ridge, "left_out", lambda *arguments: left_out(*arguments) / 5)
    monkeypatch.setattr(ridge, "fit", lambda *arguments, seed: fit(*arguments, exact_rows=0))
    monkeypatch.setattr(ridge, "LANDMARKS", 60)
    found, spoilt = mislabelled(audit(texts, intents.tolist(), words_only=True)), np.flatnonzero(intents != truth)
    assert len(found.keys() & set(spoilt)) >= 0.85 * max(len(spoilt), len(found))


def test_a_budget_keeps_the_surest(data):
    spoil(data, range(20))
    everything = audit(data.texts, data.intents, embeddings=data.embeddings)
    assert audit(data.texts, data.intents, embeddings=data.embeddings, method=Method(budget=0.01)) == everything[:5]


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.lists(st.tuples(st.text("ab 😀語?", max_size=5), st.sampled_from(["x", "y", "z", None])), max_size=30),
    st.sampled_from(["ridge", "barycenter", "manhattan"]),
)
def test_any_small_set_gets_a_coherent_report(rows, scorer):
    texts, intents = [text for text, _ in rows], [intent for _, intent in rows]
    report = examine(texts, intents, words_only=True, method=Method(scorer))
    assert len({finding.index for finding in report.findings}) == len(report.findings)
    for finding in report.findings:
        assert 0 <= finding.score <= 1 and intents[finding.index] not in (None, finding.rival)
        assert {intents[row] for row in finding.like_rival} == {finding.rival}
    json.dumps(asdict(report), allow_nan=False)


def test_a_lone_error_in_a_small_easy_set_does_not_vouch_for_itself():
    topics = ["parcel delivery", "money refund", "login password", "opening hours"]
    frames = ["{}", "about {}", "{} please", "my {}", "help with {}", "{} question", "hello {}", "{} again"]
    texts = [frame.format(topic) for topic in topics for frame in frames]
    intents = [topic for topic in topics for _ in frames]
    findings = audit([*texts, "refund my money today"], [*intents, "opening hours"], words_only=True)
    assert mislabelled(findings) == {32: "money refund"}


def test_an_intent_made_only_of_other_intents_texts_is_reported():
    findings = audit(["a", "b", "a", "b"], ["x", "y", "z", "z"], words_only=True)
    assert [finding.reason for finding in findings] == ["same_text"] * 4
