import numpy as np
import pytest

from benchmarks.synthetic import utterances
from clustering.terms import Terms
from clustering.vectors import vectorise


@pytest.mark.parametrize("words_only", [False, True])
@pytest.mark.parametrize(
    "texts",
    [["alone"], ["one", "two"], ["same"] * 10, ["😀", "😀😀", "🎉"], ["", " ", "?"], ["a b " * 100_000, "b"]],
    ids=["one", "two", "alike", "emoji", "blank", "long"],
)
def test_any_texts_get_unit_rows(texts, words_only):
    vectors = vectorise(texts, "en", words_only=words_only)
    assert vectors.dtype == np.float32 and len(vectors) == len(texts)
    np.testing.assert_allclose(np.linalg.norm(vectors, axis=1), 1, atol=1e-5)


@pytest.mark.parametrize("rows", [300, 1400])
def test_a_rows_nearest_neighbour_mostly_has_its_intent(rows):
    texts, intents = utterances(rows, 6)
    vectors = vectorise(texts, "en", words_only=True)
    nearest = (vectors @ vectors.T - 2 * np.eye(rows)).argmax(axis=1)
    assert vectors.shape[1] <= 256
    assert np.mean(np.array(intents)[nearest] == intents) > 0.85


def test_japanese_is_compared_without_spaces():
    texts = ["明日の天気を教えて", "今日の天気はどう", "アラームを止めて", "アラームをセット"]
    vectors = vectorise(texts, "ja", words_only=True)
    assert (vectors @ vectors.T - 2 * np.eye(4)).argmax(axis=1).tolist() == [1, 0, 3, 2]


def test_given_embeddings_are_used_and_must_fit():
    vectors = vectorise(["a", "b", "c", "d"], "en", embeddings=np.eye(2)[[0, 1, 0, 1]])
    assert vectors[0] @ vectors[2] > vectors[0] @ vectors[1] + 0.5
    with pytest.raises(ValueError, match="2 texts but 3 embeddings"):
        vectorise(["a", "b"], "en", embeddings=np.eye(3))


def test_terms_ignore_case_accents_and_width():
    terms, rows = Terms.fit(["carte avalée", "solde"], least_rows=1)
    np.testing.assert_allclose(terms.transform(["ＣＡＲＴＥ  AVALEE"]).toarray(), rows[0].toarray(), atol=1e-6)


def test_unknown_words_can_dilute_a_familiar_one():
    terms, rows = Terms.fit(["card", "parcel"], least_rows=1, count_unknown=True)
    assert (terms.transform(["card of the winter solstice"]) @ rows[0].T)[0, 0] < 0.6


def test_generated_utterances_are_distinct_seeded_and_uneven():
    texts, intents = utterances(3000, 1000)
    assert (texts, intents) == utterances(3000, 1000) != utterances(3000, 1000, seed=1)
    assert len(set(texts)) == 3000 and len(set(intents)) == 1000
    assert max(map(intents.count, set(intents))) > 20


def test_many_texts_that_share_no_word_still_get_vectors():
    texts = [chr(0x4E00 + n) for n in range(1300)]
    assert np.linalg.norm(vectorise(texts, "zh", words_only=True), axis=1) == pytest.approx(1, abs=1e-3)
