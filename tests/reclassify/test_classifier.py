import json

import numpy as np
import pytest
import safetensors.numpy
from sklearn.svm import LinearSVC

from reclassify import Classifier, TooFewExamples, validate
from reclassify.validation import svm_predictions

SPLIT = 400


@pytest.fixture(scope="module")
def classifier(generated, encoder):
    texts, intents, embeddings = generated
    return Classifier.train(texts[:SPLIT], intents[:SPLIT], embeddings=embeddings[:SPLIT], encoder=encoder)


def test_new_texts_get_their_intent_and_junk_gets_none(classifier, data, junk):
    predictions = classifier.predict(data.texts[SPLIT:])
    assert np.mean([p.intent for p in predictions] == np.array(data.intents[SPLIT:])) > 0.97
    for prediction in predictions:
        confidences = [guess.confidence for guess in prediction.top]
        assert len(confidences) == 3 and confidences == sorted(confidences, reverse=True) and sum(confidences) <= 1.001
    assert [p.intent for p in classifier.predict([*junk, ""])] == [None] * 7
    assert None not in [p.intent for p in classifier.predict(junk, unknown_share=0)]


def test_confidence_falls_to_a_half_between_two_intents_that_cannot_be_told_apart(data):
    name = data.names[0]
    for row in data.rows(name)[::2]:
        data.intents[row] = "copy"
    classifier = Classifier.train(data.texts[:SPLIT], data.intents[:SPLIT], words_only=True)
    predictions = classifier.predict(data.texts[SPLIT:])
    torn = np.array([p.top[0].intent in (name, "copy") for p in predictions])
    confidences = np.array([p.top[0].confidence for p in predictions])
    assert confidences[torn].mean() < 0.8 < confidences[~torn].mean()


def test_the_file_predicts_the_same_from_raw_text(classifier, data):
    before, after = (c.predict(data.texts[-20:]) for c in (classifier, Classifier.from_bytes(classifier.to_bytes())))
    assert [p.intent for p in before] == [p.intent for p in after]
    np.testing.assert_allclose([p.confidence for p in before], [p.confidence for p in after], atol=0.01)


def test_synonyms_and_out_of_scope_examples_travel_with_the_file():
    texts = ["lost my card", "my card is lost", "track my parcel", "where is my parcel"]
    trained = Classifier.train(
        texts,
        ["card", "card", "parcel", "parcel"],
        out_of_scope=["tell me a joke", "another joke please"],
        synonyms={"box": "parcel"},
        words_only=True,
    )
    box, joke = Classifier.from_bytes(trained.to_bytes()).predict(["track my box", "tell me another joke"], top=5)
    assert (box.intent, joke.intent) == ("parcel", None)
    assert {guess.intent for guess in joke.top} == {"card", "parcel"}


def test_a_damaged_or_newer_file_is_refused(classifier):
    raw = classifier.to_bytes()
    arrays = safetensors.numpy.load(raw)
    changes = [{name: arrays[name] + 10**8} for name in ("sparse_columns", "buckets", "dense_terms")]
    changes += [{name: arrays[name][:-1]} for name in ("idf", "strangeness")]
    for damaged in (b"", b"text,intent\n", raw[:-10], *(safetensors.numpy.save(arrays | change) for change in changes)):
        with pytest.raises(ValueError, match="damaged"):
            Classifier.from_bytes(damaged)
    header = json.dumps(json.loads(arrays["header"].tobytes()) | {"version": 99}).encode()
    with pytest.raises(ValueError, match="version 99"):
        Classifier.from_bytes(safetensors.numpy.save(arrays | {"header": np.frombuffer(header, np.uint8)}))


def test_misuse_is_explained(classifier):
    assert classifier.predict([]) == []
    with pytest.raises(TypeError, match="list of texts"):
        classifier.predict("one text")
    with pytest.raises(TooFewExamples):
        Classifier.train(["a", "b"], ["x", None])


def test_validation_leads_from_a_confusion_to_its_rows(data):
    large, small = data.names[0], data.names[-1]
    moved = data.rows(large)[:4]
    for row in moved:
        data.intents[row] = small
    result = validate(data.texts, data.intents, embeddings=data.embeddings)
    worst = result.confusions[0]
    assert (worst.intent, worst.taken_for) == (small, large) and set(worst.indices) <= set(moved)
    assert result.intents[0].intent == small and 0.95 < result.accuracy < 1 and result.examples == 480


def test_the_svm_agrees_with_scikit_learn_even_where_the_classes_overlap():
    rng = np.random.default_rng(0)
    codes = 2 * rng.integers(12, size=1000)
    rows = (0.1 * rng.normal(size=(24, 20))[codes] + 0.2 * rng.normal(size=(1000, 20))).astype(np.float32)
    expected = LinearSVC().fit(rows[:500], codes[:500]).predict(rows[500:])
    assert np.mean(expected == codes[500:]) < 0.8
    assert np.mean(svm_predictions(rows[:500], codes[:500], rows[500:]) == expected) > 0.99


def test_validation_is_not_flattered_by_copies(data):
    texts, intents = data.texts[:100] * 5, np.random.default_rng(0).choice(list("abcd"), 100).tolist() * 5
    result = validate(texts, intents, words_only=True)
    assert result.examples == 100 and result.accuracy < 0.45


def test_validation_names_the_intents_that_it_cannot_test():
    texts = ["lost card", "card lost", "my parcel", "parcel late", "hello"]
    assert validate(texts, ["card", "card", "parcel", "parcel", "greet"], words_only=True).untested == ["greet"]
    with pytest.raises(TooFewExamples):
        validate(texts[:3], ["card", "card", "parcel"], words_only=True)


def test_a_set_too_large_for_the_exact_fit_still_classifies(data, junk, encoder, monkeypatch):
    monkeypatch.setattr("reclassify.classifier.EXACT_ROWS", 200)
    monkeypatch.setattr("reclassify.ridge.LANDMARKS", 100)
    trained = Classifier.train(
        data.texts[:SPLIT], data.intents[:SPLIT], embeddings=data.embeddings[:SPLIT], encoder=encoder
    )
    answers = [p.intent for p in Classifier.from_bytes(trained.to_bytes(), encoder).predict(data.texts[SPLIT:] + junk)]
    assert np.mean(np.array(answers) == data.intents[SPLIT:] + [None] * len(junk)) > 0.93
