"""The paper's preprocessings and vectorisers."""

import unicodedata
from collections.abc import Sequence

import numpy as np
import regex
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer

from clustering.encoder import Encoder
from clustering.language import UNSPACED, load_pipeline

from .constraints import Matrix

PUNCTUATION = regex.compile(r"[\p{P}`^|~]")
# Only the accents of alphabets: other scripts write vowels and voicing with combining marks too.
ACCENTS = regex.compile("[\u0300-\u036f]")
# Words of two letters or more, as in scikit-learn; single characters where a script has no spaces.
WORD = regex.compile(rf"[{UNSPACED}]|[^\W{UNSPACED}]{{2,}}")
# spaCy refuses very long texts, and its parser's memory grows with their length.
MOST_CHARACTERS = 10_000


def preprocess(texts: Sequence[str], preprocessing: str, language: str) -> list[str]:
    """All but "none" remove case, punctuation, extra spaces and accents.

    "lemmatised" also puts each word in its dictionary form; "filtered" keeps only the root of each sentence's
    dependency tree and the words that hang directly from it.
    """
    if preprocessing == "none":
        return list(texts)
    plain = [" ".join(PUNCTUATION.sub(" ", unicodedata.normalize("NFKC", text).lower()).split()) for text in texts]
    if preprocessing != "simple":
        parsed = load_pipeline(language).pipe((text[:MOST_CHARACTERS] for text in plain), batch_size=64)
        if preprocessing == "lemmatised":
            plain = [" ".join(word.lemma_.lower() or word.text for word in words) for words in parsed]
        else:
            plain = [" ".join(word.text for word in words if word.head.head == word.head) for words in parsed]
    return [unicodedata.normalize("NFC", ACCENTS.sub("", unicodedata.normalize("NFD", text))) for text in plain]


def vectorise(texts: Sequence[str], vectors: str, language: str, model: str | None = None) -> Matrix:
    """One float32 row per text. `model` names the sentence encoder, if it is not the language's default."""
    if vectors == "encoder":
        return Encoder(model, language).encode(texts)
    if vectors == "spacy":
        split = load_pipeline(language).make_doc
        return np.array([split(text[:MOST_CHARACTERS]).vector for text in texts], dtype=np.float32)
    # The paper gives no parameters; these are the ones in its authors' library.
    tfidf = TfidfVectorizer(tokenizer=WORD.findall, token_pattern=None, ngram_range=(1, 3), min_df=2, dtype=np.float32)
    try:
        return sparse.csr_array(tfidf.fit_transform(texts))
    except ValueError:  # no two texts share a word, so none is nearer than another
        return np.zeros((len(texts), 1), dtype=np.float32)
