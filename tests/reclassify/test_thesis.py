import numpy as np
import pytest

from clustering.language import MissingPipeline
from reclassify import Method, audit, fold, purity, thesis, triage
from reclassify.corpus import read


def test_the_worked_example_of_tf_idf():
    matrix, words = thesis.tf_idf(["Do you need advice?", "What do you need?", "I need help."])
    columns = [words.index(word) for word in ("do", "you", "need", "what", "advice", "i", "help")]
    table = [[0.18, 0.18, 0, 0, 0.48, 0, 0], [0.18, 0.18, 0, 0.48, 0, 0, 0], [0, 0, 0, 0, 0, 0.48, 0.48]]
    np.testing.assert_allclose(matrix.toarray()[:, columns], table, atol=0.005)


def test_manhattan_distance_is_misled_by_length_and_cosine_is_not():
    texts = ["change my phone", "I would like to know the different types of payment proposed"]
    for scorer, intent in (("manhattan", "phone"), ("barycenter", "payment")):
        method = Method(scorer, least_score=0, least_gap=0)
        assert triage(texts, ["phone", "payment"], ["which payment"], method=method).intents == [intent]


def test_the_two_rules_remove_low_scores_and_close_calls():
    too_low, too_close = thesis.rules(np.array([[0.40, 0.39], [0.10, 0.02], [0.40, 0.30]]), Method("barycenter"))
    assert too_low.tolist() == [False, True, False] and too_close.tolist() == [True, False, False]


@pytest.mark.parametrize(
    "method",
    [
        Method("barycenter", least_score=0),
        Method("barycenter", remove_stop_words=True, word_forms="stems"),
        Method("manhattan", remove_stop_words=True),
        Method("network", epochs=40),
    ],
    ids=["cosine", "stems", "manhattan", "network"],
)
def test_each_method_finds_wrong_labels_without_an_encoder(data, method, monkeypatch):
    monkeypatch.setattr("reclassify.corpus.Encoder", None)
    truth = {row: data.intents[row] for row in data.rows(data.names[0])[:3] + data.rows(data.names[1])[:3]}
    for turn, row in enumerate(truth):
        data.intents[row] = data.names[2 + turn]
    found = {f.index: f.suggestion for f in audit(data.texts, data.intents, method=method) if f.kind == "mislabelled"}
    assert len(found.items() & truth.items()) >= 4 and len(found) < 60


def test_a_network_too_large_to_train_is_refused_beforehand():
    with pytest.raises(ValueError, match="barycenter take any size"):
        audit([f"text {row}" for row in range(2000)], [str(row % 500) for row in range(2000)], method=Method("network"))


def test_the_elbow_is_at_the_number_of_blobs():
    rows = np.eye(4)[np.arange(60) % 4] + np.random.default_rng(0).normal(0, 0.03, (60, 4))
    clusters, elbow = thesis.kmeans(rows, None, seed=0)
    assert elbow.chosen == 4 and purity(clusters, np.arange(60) % 4) == 1


def test_purity_counts_each_clusters_commonest_intent():
    assert purity("11111122222233333", "xxxxxoxoooodxxddd") == pytest.approx(12 / 17)


def test_stop_words_and_stems_reduce_the_wording():
    method = Method("barycenter", remove_stop_words=True, word_forms="stems")
    assert read(["L'assurance des cartes bloquées"], "fr", method=method).wording == ["assur cart bloqu"]


def test_lemmas_reduce_the_wording():
    try:
        corpus = read(["Mes cartes sont perdues"], "fr", method=Method("barycenter", True, "lemmas"))
    except MissingPipeline as missing:
        pytest.skip(str(missing))
    assert corpus.wording == ["carte perdre"]


@pytest.mark.parametrize("setting", [{"scorer": "magic"}, {"budget": 0}, {"least_score": 25}, {"clusters": 0}])
def test_a_bad_setting_is_named(setting):
    with pytest.raises(ValueError, match=next(iter(setting))):
        Method(**setting)


@pytest.mark.parametrize(
    ("text", "folded"),
    [
        ("My VISA  Gold, my visa", "My premium card, my bank card"),
        ("visage", "visage"),
        ("a card, a Bank Card", "a bank card, a Bank Card"),
        ("c++ or c", "cpp or c"),
        ("クレカをなくした", "カードをなくした"),
    ],
)
def test_synonyms_replace_whole_words_longest_first_and_once(text, folded):
    synonyms = {"visa": "bank card", "visa gold": "premium card", "card": "bank card", "C++": "cpp", "クレカ": "カード"}
    assert fold([text], synonyms | {"": "nothing"}) == [folded]


@pytest.mark.parametrize("scorer", ["ridge", "barycenter"])
def test_every_method_folds_synonyms_first(data, encoder, scorer):
    text = next(text for text in data.texts if len(text) > 50)
    options = {"method": Method(scorer), "encoder": encoder}
    options["embeddings"] = np.vstack([data.embeddings, encoder.encode(["zorblat now"])])
    assert triage(data.texts, data.intents, ["zorblat now"], **options).intents == [None]
    result = triage(data.texts, data.intents, ["zorblat now"], synonyms={"zorblat": text}, **options)
    assert result.intents == [data.intents[data.texts.index(text)]]
