"""What depends on the language: stop words, stems, spaCy's pipelines, and telling which language it is."""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from spacy.language import Language

# The scripts that are written without spaces, as the inside of a character class of the regex package.
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"

STEMMERS = {
    "ar": "arabic", "ca": "catalan", "da": "danish", "de": "german", "el": "greek", "en": "english", "es": "spanish",
    "et": "estonian", "eu": "basque", "fi": "finnish", "fr": "french", "ga": "irish", "hi": "hindi", "hu": "hungarian",
    "hy": "armenian", "id": "indonesian", "it": "italian", "lt": "lithuanian", "nb": "norwegian", "ne": "nepali",
    "nl": "dutch", "no": "norwegian", "pt": "portuguese", "ro": "romanian", "ru": "russian", "sr": "serbian",
    "sv": "swedish", "ta": "tamil", "tr": "turkish", "yi": "yiddish",
}  # fmt: skip
# The languages that spaCy publishes a trained pipeline for.
PIPELINE_LANGUAGES = (
    "ca", "da", "de", "el", "en", "es", "fi", "fr", "hr", "it", "ja", "ko", "lt", "mk", "nb", "nl", "pl", "pt", "ro",
    "ru", "sl", "sv", "uk", "zh",
)  # fmt: skip
SPACY_CODES = {"no": "nb"}
# Below this many letters, or this probability, a guess is no better than asking.
FEWEST_LETTERS = 12
LEAST_PROBABILITY = 0.5


class MissingPipeline(Exception):
    """No trained spaCy pipeline is installed for a language. The message says what to do."""


@cache
def stop_words(language: str) -> frozenset[str]:
    """spaCy's stop words, in lower case; none for a language that it does not know. They include negations."""
    code = SPACY_CODES.get(language, language)
    try:
        return frozenset(word.lower() for word in import_module(f"spacy.lang.{code}.stop_words").STOP_WORDS)
    except ModuleNotFoundError:
        return frozenset()


def stemmer(language: str) -> Callable[[str], str]:
    """A function from a lower-case word to its Snowball stem, or to itself where Snowball lacks the language."""
    if language not in STEMMERS:
        return str
    import snowballstemmer

    # A Snowball stemmer keeps state while it works, so callers do not share one.
    return lru_cache(maxsize=None)(snowballstemmer.stemmer(STEMMERS[language]).stemWord)


@cache
def load_pipeline(language: str) -> "Language":
    """The language's trained spaCy pipeline, preferring one with word vectors. Named entities are left out."""
    code = SPACY_CODES.get(language, language)
    if code not in PIPELINE_LANGUAGES:
        raise MissingPipeline(f'spaCy has no trained pipeline for "{language}". Choose a method that needs none.')
    import spacy

    family = f"{code}_core_{'web' if code in ('en', 'zh') else 'news'}"
    for size in ("md", "lg", "sm"):
        if spacy.util.is_package(f"{family}_{size}"):
            return spacy.load(f"{family}_{size}", exclude=["ner"])
    raise MissingPipeline(
        f"This method needs spaCy's pipeline {family}_md. Install it with: python -m spacy download {family}_md"
    )


def guess_language(texts: Sequence[str]) -> str | None:
    """The ISO 639-1 code of the language that most of the texts are in, or None if they do not tell."""
    sample = " ".join(text[:200] for text in texts[:: max(1, len(texts) // 200)]).lower()
    if sum(map(str.isalpha, sample)) < FEWEST_LETTERS:
        return None
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    language, probability = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True).classify(sample)
    return language if probability >= LEAST_PROBABILITY and len(language) == 2 else None
