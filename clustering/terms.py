"""TF-IDF over character n-grams and over words and their pairs, for any script."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np
import regex
import scipy.sparse as sp
from sklearn.utils import murmurhash3_32

from clustering.language import UNSPACED

# Where words are not spaced, each character is a token, and the pairs of tokens stand in for words.
TOKEN = regex.compile(rf"[{UNSPACED}]|[\w--[{UNSPACED}]]+|[\p{{So}}\p{{Sc}}%]", regex.V1)
ACCENTS = regex.compile(r"[\u0300-\u036f\ufe0f]")
# Terms are hashed into this many buckets: no vocabulary to build or store, and few collisions.
BUCKETS = 1 << 21
# An utterance has said what it wants by then; what follows in a pasted e-mail would only cost time and memory.
LONGEST_TEXT = 1000
LONGEST_TOKEN = 30
GRAM_SIZES = (3, 4, 5)
# Words repeat what their n-grams say, so they count for less.
WORD_WEIGHT = 0.6
ROWS_PER_CHUNK = 10_000


@dataclass(frozen=True)
class Terms:
    """The buckets that a corpus uses, with their weights. Character n-grams come first, words from BUCKETS on."""

    buckets: np.ndarray
    idf: np.ndarray
    unknown_idf: float = 0.0

    @classmethod
    def fit(
        cls, texts: Sequence[str], *, least_rows: int = 2, most: int = 100_000, count_unknown: bool = False
    ) -> tuple["Terms", sp.csr_matrix]:
        """Keep the `most` commonest terms among those in `least_rows` texts or more; also return the texts' rows.

        With `count_unknown`, the other terms still take their share of a row's length, so that a text of strange
        words does not look like the one familiar word in it.
        """
        counts = _count(texts)
        frequency = np.zeros(2 * BUCKETS, np.int32)
        for chunk in counts:
            np.add.at(frequency, chunk.indices, np.int32(1))
        buckets = np.flatnonzero(frequency >= least_rows)
        buckets = np.sort(buckets[np.argsort(-frequency[buckets], kind="stable")[:most]])
        idf = 1 + np.log((1 + len(texts)) / (1 + frequency[buckets]))
        terms = cls(buckets.astype(np.int32), idf.astype(np.float32), count_unknown * float(idf.max(initial=1)))
        return terms, terms._weigh(counts)

    def transform(self, texts: Sequence[str]) -> sp.csr_matrix:
        """One float32 row per text, of length 1 at most."""
        return self._weigh(_count(texts))

    @cached_property
    def _column_of(self) -> np.ndarray:
        columns = np.full(2 * BUCKETS, -1, np.int32)
        columns[self.buckets] = np.arange(len(self.buckets))
        return columns

    def _weigh(self, counts: list[sp.csr_matrix]) -> sp.csr_matrix:
        idf = np.append(self.idf, np.float32(self.unknown_idf))
        chunks = []
        while counts:  # emptied as it goes, so that counts and weights are never both held in full
            chunk = counts.pop(0)
            columns, is_word = self._column_of[chunk.indices], chunk.indices >= BUCKETS
            row = np.repeat(np.arange(chunk.shape[0]), np.diff(chunk.indptr))
            weights = _unit((1 + np.log(chunk.data)) * idf[columns], 2 * row + is_word)
            weights = _unit(weights * np.where(is_word, WORD_WEIGHT, 1), row).astype(np.float32)
            known = columns >= 0
            starts = np.concatenate([[0], np.cumsum(known)])[chunk.indptr]
            shape = (chunk.shape[0], max(1, len(self.buckets)))
            chunks.append(sp.csr_matrix((weights[known], columns[known], starts), shape=shape))
        return sp.vstack(chunks, format="csr")


def _unit(weights: np.ndarray, parts: np.ndarray) -> np.ndarray:
    """The weights, scaled so that each part has length 1."""
    return weights / np.sqrt(np.bincount(parts, weights**2).clip(1e-12))[parts]


def _count(texts: Sequence[str]) -> list[sp.csr_matrix]:
    return [_count_chunk(texts[at : at + ROWS_PER_CHUNK]) for at in range(0, max(1, len(texts)), ROWS_PER_CHUNK)]


def _count_chunk(texts: Sequence[str]) -> sp.csr_matrix:
    """Each distinct token is cut into n-grams once; a sparse product then spreads them over the texts."""
    vocabulary: dict[str, int] = {}
    rows = [[vocabulary.setdefault(token, len(vocabulary)) for token in _tokens(text)] for text in texts]
    occurrences = _incidence(rows, len(vocabulary))
    hashes = np.array([_bucket(token) for token in vocabulary], np.int64)
    terms = [[*map(_bucket, _grams(token)), BUCKETS + own] for token, own in zip(vocabulary, hashes, strict=True)]

    row, token = np.repeat(np.arange(len(rows)), np.diff(occurrences.indptr)), hashes[occurrences.indices]
    adjacent = np.flatnonzero(row[1:] == row[:-1])
    pair = BUCKETS + (token[adjacent] * 1_000_003 + token[adjacent + 1] + 1) % BUCKETS
    pairs = sp.csr_matrix((np.ones(len(pair), np.float32), (row[adjacent], pair)), shape=(len(rows), 2 * BUCKETS))
    return occurrences @ _incidence(terms, 2 * BUCKETS) + pairs


def _tokens(text: str) -> list[str]:
    text = text[:LONGEST_TEXT].casefold()
    if not text.isascii():
        text = unicodedata.normalize("NFC", ACCENTS.sub("", unicodedata.normalize("NFKD", text)))
    return TOKEN.findall(text)


def _grams(token: str) -> list[str]:
    padded = f" {token[:LONGEST_TOKEN]} "
    return [padded[at : at + size] for size in GRAM_SIZES for at in range(len(padded) - size + 1)]


def _bucket(term: str) -> int:
    return murmurhash3_32(term, positive=True) % BUCKETS


def _incidence(rows: list[list[int]], width: int) -> sp.csr_matrix:
    columns = np.fromiter(chain.from_iterable(rows), np.int32)
    starts = np.cumsum([0, *map(len, rows)])
    return sp.csr_matrix((np.ones(len(columns), np.float32), columns, starts), shape=(len(rows), width))
