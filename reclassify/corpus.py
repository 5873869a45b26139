"""The steps that every method shares: fold synonyms, drop repeats, reduce words, encode."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from clustering.arrays import best_by_label, unit
from clustering.encoder import Encoder
from clustering.evidence import labelled_rows
from clustering.language import load_pipeline, stemmer, stop_words
from clustering.terms import LONGEST_TEXT, TOKEN
from reclassify.method import Method
from reclassify.synonyms import fold


@dataclass(frozen=True)
class Corpus:
    """The distinct texts of an input. A copy must not vouch for its original, so each is kept once."""

    texts: list[str]  # as written
    wording: list[str]  # as TF-IDF reads them
    embeddings: np.ndarray | None
    place: np.ndarray  # for each input row, the position of its text here
    language: str


def read(
    texts: Sequence[str],
    language: str,
    *,
    rows: Sequence[int] | np.ndarray | None = None,
    embeddings: np.ndarray | None = None,
    synonyms: Mapping[str, str] | None = None,
    encoder: Encoder | None = None,
    words_only: bool = False,
    method: Method | None = None,
) -> Corpus:
    """Prepare the given `rows` of the texts, or all.

    `embeddings` has a row per text and spares the encoding, except that `encoder`, if there is one, encodes again the
    texts that a synonym changes.
    """
    method, texts = method or Method(), list(texts)  # a pandas column would be indexed by its labels
    if embeddings is not None and len(embeddings) != len(texts):
        raise ValueError(f"There are {len(texts)} texts but {len(embeddings)} embeddings.")
    rows = np.arange(len(texts)) if rows is None else np.asarray(rows, int)
    written = [texts[row] for row in rows.tolist()]
    if not all(isinstance(text, str) for text in written):
        raise TypeError("Every text must be a string.")
    folded = fold(written, synonyms)
    places: dict[str, int] = {}
    place = np.array([places.setdefault(" ".join(text.casefold().split()), len(places)) for text in folded], int)
    first = np.unique(place, return_index=True)[1]
    written, folded = [written[at] for at in first], [folded[at] for at in first]

    if words_only or not method.needs_encoder:
        embeddings = None
    elif embeddings is None:
        embeddings = (encoder or Encoder(language=language)).encode(folded)
    else:
        embeddings = np.asarray(embeddings, np.float32)[rows[first]]
        if embeddings.ndim != 2 or not np.isfinite(embeddings).all():
            raise ValueError("The embeddings must be a table of finite numbers, with one row per text.")
        embeddings = unit(embeddings)
        if encoder and (changed := [at for at, text in enumerate(folded) if text != written[at]]):
            embeddings[changed] = encoder.encode([folded[at] for at in changed])
    return Corpus(written, _reduced(folded, language, method), embeddings, place, language)


def coded(texts: Sequence[str], intents: Sequence[str | None]) -> tuple[np.ndarray, list[str], np.ndarray]:
    """The rows that have an intent, the intents' names in order, and each such row's position among the names."""
    if len(texts) != len(intents):
        raise ValueError(f"There are {len(texts)} texts but {len(intents)} intents.")
    labelled = labelled_rows(intents)
    names = sorted(set(labelled.values()))
    code_of = {name: code for code, name in enumerate(names)}
    return np.array(list(labelled), int), names, np.array([code_of[name] for name in labelled.values()], int)


def commonest(place: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """The intent that each distinct text is most often under."""
    pairs, counts = np.unique(np.c_[place, codes], axis=0, return_counts=True)
    return pairs[best_by_label(pairs[:, 0], counts), 1]


def rows_by_code(codes: np.ndarray, count: int = 0) -> list[np.ndarray]:
    """The rows of each code, for at least `count` codes."""
    return np.split(np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes, minlength=count))[:-1])


def even_sample(codes: np.ndarray, most: int, seed: int = 0) -> np.ndarray:
    """At most `most` rows, in order. Large intents give up rows first, so that small ones stay whole."""
    shuffled = np.random.default_rng(seed).permutation(len(codes))
    turn = np.empty(len(codes), int)
    for rows in rows_by_code(codes[shuffled]):
        turn[rows] = np.arange(len(rows))
    return np.sort(shuffled[np.argsort(turn, kind="stable")[:most]])


def folds(codes: np.ndarray, count: int, seed: int = 0) -> np.ndarray:
    """Each row's fold. Every intent is dealt out over the folds like cards, however few rows it has."""
    shuffled = np.random.default_rng(seed).permutation(len(codes))
    return np.argsort(shuffled[np.argsort(codes[shuffled], kind="stable")]) % count


def _reduced(texts: list[str], language: str, method: Method) -> list[str]:
    if method.word_forms == "written" and not method.remove_stop_words:
        return texts
    # The lists hold elided words with their apostrophe, as "l'", and the tokens have none.
    dropped = {word.rstrip("'") for word in stop_words(language)} if method.remove_stop_words else set()
    texts = [text[:LONGEST_TEXT].lower() for text in texts]
    if method.word_forms == "lemmas":
        documents = load_pipeline(language).pipe(texts, disable=["parser"])
        return [" ".join(word.lemma_ for word in words if word.text.rstrip("'’") not in dropped) for words in documents]
    reduce = stemmer(language) if method.word_forms == "stems" else str
    return [" ".join(reduce(word) for word in TOKEN.findall(text) if word not in dropped) for text in texts]
