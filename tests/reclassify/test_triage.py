import json
from dataclasses import asdict

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reclassify import Method, TooFewExamples, proposals, purity, triage

HALF = 240


def sort(data, hidden=(), extra=(), encoder=None, **options):
    known = [None if name in hidden else name for name in data.intents[:HALF]]
    more = [*extra, *options.get("out_of_scope", ())]
    embeddings = np.vstack([data.embeddings, encoder.encode(more)]) if more else data.embeddings
    return triage(data.texts[:HALF], known, [*data.texts[HALF:], *extra], embeddings=embeddings, **options)


@pytest.mark.parametrize("sampled", [False, True])
def test_missing_intents_are_proposed_and_the_rest_is_sorted(data, sampled, monkeypatch):
    if sampled:  # the paths that a very long log takes
        monkeypatch.setattr(proposals, "LINKAGE_ROWS", 50)
        monkeypatch.setattr("clustering.neighbours.EXACT_ROWS", 100)
    hidden, truth = data.names[1:3], data.intents[HALF:]
    result = sort(data, hidden)
    assert np.mean([a == (None if b in hidden else b) for a, b in zip(result.intents, truth, strict=True)]) > 0.93
    assert {truth[proposal.representative] for proposal in result.proposals} == set(hidden)
    assert len(result.proposals) <= 4
    for proposal in result.proposals:
        assert purity([0] * len(proposal.indices), [truth[row] for row in proposal.indices]) > 0.85
        assert len(proposal.keywords) == 5 and proposal.name
        assert {result.intents[row] for row in proposal.indices} == {None}


def test_a_log_of_known_intents_proposes_nothing(data):
    result = sort(data)
    assert np.mean(np.array(result.intents) == data.intents[HALF:]) > 0.98
    assert result.proposals == [] and np.mean(result.confidences) > 0.9


def test_junk_stays_unassigned(data, junk, encoder):
    result = sort(data, extra=[*junk, "", " "], encoder=encoder)
    assert result.intents[HALF:] == [None] * 8 and result.proposals == []


def test_what_is_known_to_be_out_of_scope_is_not_proposed_again(data, encoder):
    name = data.names[1]
    examples = [data.texts[row] for row in data.rows(name) if row < HALF]
    result = sort(data, [name], out_of_scope=examples, encoder=encoder)
    assert {result.intents[row - HALF] for row in data.rows(name) if row >= HALF} == {None}
    assert result.proposals == [] and name not in result.closest


def test_rows_that_the_audit_took_out_follow_the_log_and_form_proposals(data):
    removed = data.rows(data.names[2])
    result = triage(data.texts, data.intents, [], removed=removed, embeddings=data.embeddings)
    assert result.intents == [None] * len(removed)
    assert len(result.proposals[0].indices) > len(removed) / 2


def test_a_labelled_text_keeps_its_intent_and_a_lone_stranger_gets_none(data, encoder):
    for text, intent in ((data.texts[5].upper(), data.intents[5]), ("Jupiter has ninety-five moons", None)):
        embeddings = np.vstack([data.embeddings, encoder.encode([text])])
        assert triage(data.texts, data.intents, [text], embeddings=embeddings).intents == [intent]


def test_doubtful_rows_are_the_least_sure_in_order(data):
    result = sort(data, data.names[1:3], words_only=True)
    assert 0 < len(result.doubtful) < HALF / 2
    assert [result.confidences[row] for row in result.doubtful] == sorted(result.confidences)[: len(result.doubtful)]


def test_kmeans_shows_its_elbow_unless_it_is_told_how_many(data):
    chosen = sort(data, data.names[1:4], method=Method(grouping="kmeans"))
    assert chosen.elbow.chosen in chosen.elbow.clusters and chosen.elbow.variances[0] > chosen.elbow.variances[-1]
    told = sort(data, data.names[1:4], method=Method(grouping="kmeans", clusters=3))
    assert told.elbow is None and len(told.proposals) == 3


def test_an_empty_log_is_empty_and_one_intent_is_explained():
    assert triage(["a", "b"], ["x", "y"], []).intents == []
    with pytest.raises(TooFewExamples, match="two intents"):
        triage(["a", "b"], ["x", "x"], ["c"])


TEXT = st.text("ab 😀語?", max_size=5)


@settings(max_examples=50, derandomize=True, deadline=None)
@given(
    st.lists(st.tuples(TEXT, st.sampled_from("xyz")), max_size=10),
    st.lists(TEXT, max_size=25),
    st.lists(TEXT, max_size=2),
    st.builds(Method, st.sampled_from(["ridge", "barycenter"]), grouping=st.sampled_from(["linkage", "kmeans"])),
)
def test_any_small_log_gets_a_coherent_result(rows, log, out_of_scope, method):
    texts, intents = zip(("a", "x"), ("b", "y"), *rows, strict=True)
    result = triage(texts, intents, log, out_of_scope=out_of_scope, words_only=True, method=method)
    proposed = [row for proposal in result.proposals for row in proposal.indices]
    assert len(result.intents) == len(log) and set(result.intents) <= {*intents, None}
    assert len(set(proposed)) == len(proposed) and all(result.intents[row] is None for row in proposed)
    assert all(0 <= confidence <= 1 for confidence in result.confidences)
    json.dumps(asdict(result), allow_nan=False)


def test_one_small_new_intent_is_not_lost_in_a_log_of_known_ones(data):
    name = data.names[-1]
    [proposal] = sort(data, [name]).proposals
    assert {data.intents[HALF + row] for row in proposal.indices} == {name}


def test_the_length_of_the_embeddings_does_not_matter(data, junk, encoder):
    known = [None if name in data.names[1:3] else name for name in data.intents[:HALF]]
    embeddings = np.vstack([data.embeddings, encoder.encode(junk)])
    usual, short = (
        triage(data.texts[:HALF], known, data.texts[HALF:] + junk, embeddings=embeddings * length)
        for length in (1, 0.125)
    )
    assert len(usual.proposals) == 2 and short.proposals == usual.proposals


def test_one_text_is_not_a_log_of_letters():
    with pytest.raises(TypeError, match="lists of texts"):
        triage(["a", "b"], ["x", "y"], "where is my card", words_only=True)
