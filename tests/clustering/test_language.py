import pytest

from clustering.language import STEMMERS, MissingPipeline, guess_language, load_pipeline, stemmer, stop_words


@pytest.mark.parametrize(
    ("texts", "language"),
    [
        (["I lost my card", "Where is my parcel?", "bonjour", "How do I change my password"], "en"),
        (["J'AI PERDU MA CARTE", "OÙ EST MON COLIS ?"], "fr"),
        (["Ich habe meine Karte verloren", "Wo ist mein Paket?"], "de"),
        (["He perdido mi tarjeta", "¿Dónde está mi paquete?", "Quiero cambiar la contraseña"], "es"),
        (["明日の天気を教えて", "アラームを止めて"], "ja"),
        (["😀", "12345 67890 12345", "ok"], None),
        ([], None),
    ],
)
def test_the_language_is_guessed_when_the_texts_tell(texts, language):
    assert guess_language(texts) == language


def test_stop_words_and_stems_follow_the_language():
    assert "the" in stop_words("en") - stop_words("fr")
    assert stemmer("fr")("bloquées") == stemmer("fr")("bloquer")
    assert all(stemmer(language)("a") for language in STEMMERS)


def test_an_unknown_language_has_no_stop_words_and_no_stems():
    assert not stop_words("zz")
    assert stemmer("zz")("cards") == "cards"


def test_a_missing_pipeline_names_the_command_that_installs_it():
    with pytest.raises(MissingPipeline, match="python -m spacy download lt_core_news_md"):
        load_pipeline("lt")
    with pytest.raises(MissingPipeline, match="no trained pipeline"):
        load_pipeline("zz")
