import numpy as np
import pandas as pd

from clustering.keywords import Describer, describe

TEXTS = [
    "I want to reset my password",
    "How do I reset my password?",
    "Please reset my password, I forgot the login code",
    "Where is my parcel?",
    "The parcels have not arrived",
    "Track my parcel with the courier today",
    "zebra zebra zebra",
]
LABELS = [4, 4, 4, 9, 9, 9, -1]
VECTORS = np.array([[1, 0.4], [1, 0], [1, -0.4], [0, 1], [0.5, 1], [-0.5, 1], [1, 1]], "f4")


def test_clusters_get_written_keywords_a_name_and_a_typical_row():
    described = describe(TEXTS, LABELS, VECTORS, "en")
    assert list(described) == [4, 9]
    assert described[4].keywords == ("reset", "password", "forgot", "login", "code")
    assert described[4].name == "Reset my password"
    assert described[9].keywords[0] == "parcel" and "parcels" not in described[9].keywords
    assert [described[4].representative, described[9].representative] == [1, 3]


def test_the_representative_is_chosen_by_cosine_not_by_length():
    assert describe(TEXTS, LABELS, VECTORS * [[9], [1], [9], [1], [1], [1], [1]], "en")[4].representative == 1


def test_a_describer_serves_one_clustering_after_another():
    describer = Describer(TEXTS, "en")
    assert describer.describe([-1] * 7, VECTORS) == {}
    assert describer.describe([0] * 7, VECTORS)[0].keywords
    assert describer.describe(LABELS, VECTORS) == describe(TEXTS, LABELS, VECTORS, "en")


def test_clusters_of_the_same_words_or_of_none_still_get_distinct_names():
    texts = ["lost card"] * 6 + ["", "", "?", "😀"]
    names = [d.name for d in describe(texts, range(10), np.ones((10, 1), "f4"), "en").values()]
    assert len(set(names)) == 10 and all(names)


def test_french_keeps_its_accents_and_drops_elided_articles():
    texts = ["L’assurance de ma carte est expirée", "J'ai une assurance expirée", "qu'est-ce que l'assurance"]
    assert describe(texts, [0] * 3, np.ones((3, 1), "f4"), "fr")[0].keywords == ("assurance", "expirée", "carte")


def test_japanese_keywords_are_words():
    texts = ["明日の天気を教えて", "東京の天気はどうですか", "アラームを止めて", "朝のアラームをセットして"]
    described = describe(texts, [0, 0, 1, 1], np.ones((4, 1), "f4"), "ja")
    assert [described[0].keywords[0], described[1].keywords[0]] == ["天気", "アラーム"]


def test_a_word_of_one_text_does_not_name_a_cluster():
    texts = ["560001", "110092", "400050", "700016", "deliver in Vidisha"]
    assert describe(texts, [0] * 5, np.ones((5, 1), "f4"), "en")[0].name == "560001"


def test_a_pandas_column_is_read_by_position():
    described = describe(pd.Series(["Why?", "How?"], index=[1, 0]), [0, 1], np.eye(2), "en")
    assert [description.name for description in described.values()] == ["Why?", "How?"]
