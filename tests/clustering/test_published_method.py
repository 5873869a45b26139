"""Settings, their refusals, and the way from texts to vectors."""

import os
import subprocess
import sys

import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

from clustering.language import MissingPipeline, load_pipeline
from clustering.published import PREPROCESSINGS, Method, PublishedClustering
from clustering.published.vectors import preprocess, vectorise

FRENCH = [
    "J'ai perdu ma carte hier.",
    "Ma carte est perdue, que faire ?",
    "On m'a volé ma carte.",
    "Quel est le solde de mon compte ?",
    "Je veux voir le solde du compte.",
    "Combien reste-t-il sur mon compte ?",
]


@pytest.fixture
def french():
    try:
        load_pipeline("fr")
    except MissingPipeline as error:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"{error} (or run .ci/spacy-pipeline)")


def test_a_method_is_chosen_and_checked_without_a_numeric_library():
    code = "import sys; from clustering.published import Method; Method().check(9, 'en'); print(*sys.modules)"
    assert "numpy" not in subprocess.check_output([sys.executable, "-c", code], text=True).split()


@pytest.mark.parametrize(
    "setting, message",
    [
        ({"clustering": "dbscan"}, "Choose from: kmeans, single"),
        ({"clusters": 1}, "from 2 to 500"),
        ({"clusters": 2.5}, "whole number"),
        ({"batch": 0}, "batch size"),
    ],
)
def test_a_bad_setting_is_refused(setting, message):
    with pytest.raises(ValueError, match=message):
        Method(**setting)


@pytest.mark.parametrize("method", [Method(), Method(sampling="random", clustering="ward")])
def test_too_many_rows_are_refused_with_what_would_work(method):
    method.check(5_000, "en")
    with pytest.raises(ValueError, match=r'5,000 utterances; there are 5,001.*"kmeans" clustering with "random"'):
        PublishedClustering(["text"] * 5_001, method)


def test_what_the_refusal_offers_does_work_at_that_size():
    texts = [f"word{row % 7} word{row % 11}" for row in range(6_000)]
    assert len(PublishedClustering(texts, Method(sampling="random-in-same", batch=20)).next_pairs(99)) == 20


@pytest.mark.parametrize("method", [Method(preprocessing="lemmatised"), Method("filtered"), Method(vectors="spacy")])
def test_a_missing_pipeline_is_refused_with_its_command(method):
    with pytest.raises(ValueError, match=r"python -m spacy download sl_core_news_md\n.*needs no pipeline"):
        method.check(10, "sl")


def test_simple_preprocessing_removes_case_accents_punctuation_and_spaces():
    texts = ["  Où est   l’ÉTÉ ?! ", "カードが届かない。", "카드 분실"]
    assert preprocess(texts, "simple", "fr") == ["ou est l ete", "カードが届かない", "카드 분실"]
    assert preprocess(texts, "none", "fr") == texts


def test_lemmatising_and_filtering(french):
    text = "Les clients bloquent les cartes bancaires."
    assert preprocess([text, ""], "lemmatised", "fr") == ["le client bloquer le carte bancaire", ""]
    assert preprocess([text, ""], "filtered", "fr") == ["clients bloquent cartes", ""]


def test_word_vectors_bring_related_words_together(french):
    money, cash, cat = vectorise(["argent", "monnaie", "chaton"], "spacy", "fr")
    assert money @ cash / np.linalg.norm(cash) > money @ cat / np.linalg.norm(cat)


@pytest.mark.parametrize("preprocessing", PREPROCESSINGS)
@pytest.mark.parametrize("vectors", ["tfidf", "spacy"])
def test_every_french_setting_finds_the_intents(french, preprocessing, vectors):
    loop = PublishedClustering(FRENCH, Method(preprocessing, vectors, clusters=2), language="fr")
    while pairs := loop.next_pairs(2):
        for i, j in pairs:
            loop.answer(i, j, i // 3 == j // 3)
    assert loop.labels().tolist() == [0, 0, 0, 1, 1, 1]


def test_tfidf_is_scikit_learns_on_spaced_scripts_and_splits_the_others():
    expected = TfidfVectorizer(ngram_range=(1, 3), min_df=2).fit_transform(FRENCH)
    assert vectorise(FRENCH, "tfidf", "fr").toarray() == pytest.approx(expected.toarray(), abs=1e-6)
    texts = ["明日の天気は", "天気を教えて", "アラームを消して", "アラーム設定"]
    labels = PublishedClustering(texts, Method(clustering="average", clusters=2), language="ja").labels()
    assert labels.tolist() == [0, 0, 1, 1]


def test_embeddings_at_hand_are_used_and_must_match_the_texts():
    method, embeddings = Method("none", "encoder", clustering="ward", clusters=2), np.eye(2)[[0, 1, 0, 1, 0, 1]]
    assert PublishedClustering(FRENCH, method, embeddings=embeddings).labels().tolist() == [0, 1, 0, 1, 0, 1]
    with pytest.raises(ValueError, match="6 texts but 5 vectors"):
        PublishedClustering(FRENCH, method, embeddings=embeddings[1:])
