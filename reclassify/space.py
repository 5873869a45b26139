"""How alike two utterances are: the cosine of their embeddings, blended with that of their words."""

from dataclasses import dataclass
from math import ceil

import numpy as np
import scipy.sparse as sp

from clustering.arrays import members, top
from clustering.terms import Terms
from reclassify.corpus import Corpus, rows_by_code

# Accuracy is flat from 0.2 to 0.4.
WORDS_SHARE = 0.33
# The commonest terms cause most of the work in a sparse product, and a dense one does it many times faster.
DENSE_TERMS = 256
MOST_TERMS = 200_000
ROWS_PER_BLOCK = 2048
EXAMPLES_PER_BLOCK = 256


@dataclass(frozen=True)
class Space:
    """Rows of length 1 at most, each split into a dense and a sparse part."""

    dense: np.ndarray
    sparse: sp.csr_matrix

    def __len__(self) -> int:
        return len(self.dense)

    def __getitem__(self, rows: np.ndarray | slice) -> "Space":
        return Space(self.dense[rows], self.sparse[rows])

    def similarity(self, other: "Space") -> np.ndarray:
        products = self.dense @ other.dense.T
        if len(self) < len(other) // 8:  # transposing the larger side would cost more than the product
            return products + (other.sparse @ self.sparse.T).toarray().T
        columns = other.sparse.T.tocsr()
        for block in blocks(len(self)):
            products[block] += (self.sparse[block] @ columns).toarray()
        return products

    def means(self, codes: np.ndarray, count: int) -> "Space":
        """The mean row of each code."""
        shares = members(codes, count)
        shares.data /= np.repeat(np.diff(shares.indptr), np.diff(shares.indptr))
        return Space(shares @ self.dense, shares @ self.sparse)


@dataclass(frozen=True)
class Features:
    """What places a text in the space of a corpus."""

    terms: Terms
    dense_terms: np.ndarray
    centre: np.ndarray  # the mean embedding; empty when only words are used

    @classmethod
    def fit(cls, corpus: Corpus) -> tuple["Features", Space]:
        terms, words = Terms.fit(corpus.wording, least_rows=1, most=MOST_TERMS, count_unknown=True)
        centre = np.empty(0, np.float32)
        if corpus.embeddings is not None:
            # A little is left uncentred, or a handful of texts would be pushed to opposite poles however alike.
            centre = corpus.embeddings.sum(axis=0) / np.float32(len(corpus.embeddings) + 10)
        features = cls(terms, np.sort(np.argsort(terms.idf, kind="stable")[:DENSE_TERMS]), centre)
        return features, features._join(words, corpus.embeddings)

    def transform(self, corpus: Corpus) -> Space:
        return self._join(self.terms.transform(corpus.wording), corpus.embeddings)

    def _join(self, words: sp.csr_matrix, embeddings: np.ndarray | None) -> Space:
        meaning = np.empty((words.shape[0], 0), np.float32)
        if embeddings is not None:
            meaning = embeddings - self.centre
            meaning *= (1 - WORDS_SHARE) ** 0.5 / np.linalg.norm(meaning, axis=1, keepdims=True).clip(1e-6)
            words.data *= WORDS_SHARE**0.5
        dense = np.hstack([meaning, words[:, self.dense_terms].toarray()])
        words.data[np.isin(words.indices, self.dense_terms)] = 0
        words.eliminate_zeros()
        return Space(dense, words)


def closest(
    space: Space, rows: np.ndarray, wanted: np.ndarray, examples: Space, codes: np.ndarray, own: np.ndarray
) -> np.ndarray:
    """For each i, the similarity between `rows[i]` and the nearest of the examples whose code is `wanted[i]`.

    `own` gives each row of the space its position among the examples, or -1: a text is not its own neighbour.
    """
    found = np.zeros(len(rows), np.float32)
    for cells, inside in zip(rows_by_code(wanted), rows_by_code(codes), strict=False):
        if not len(cells) or not len(inside):
            continue
        asked, back = np.unique(rows[cells], return_inverse=True)
        best = np.full(len(asked), -np.inf, np.float32)
        for block in blocks(len(asked)):
            askers = space[asked[block]]
            for some in np.array_split(inside, ceil(len(inside) / EXAMPLES_PER_BLOCK)):
                similarity = _similarity_to_few(askers, examples[some])
                similarity[own[asked[block], None] == some] = 0
                best[block] = np.maximum(best[block], similarity.max(axis=1))
        found[cells] = best[back]
    return found


def _similarity_to_few(rows: Space, few: Space) -> np.ndarray:
    """A few texts of one intent have few terms between them, and share them so widely that a full table is quicker."""
    terms = np.unique(few.sparse.indices)
    return rows.dense @ few.dense.T + rows.sparse[:, terms] @ few.sparse[:, terms].T.toarray(order="C")


def positions(chosen: np.ndarray, count: int) -> np.ndarray:
    """For each of `count` rows, its position in `chosen`, or -1."""
    position = np.full(count, -1)
    position[chosen] = np.arange(len(chosen))
    return position


def leaders(scores: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Each row's `count` best columns, best first, and their scores."""
    columns = top(scores, count)
    return columns, np.take_along_axis(scores, columns, axis=1)


def blocks(rows: int) -> list[slice]:
    return [slice(start, start + ROWS_PER_BLOCK) for start in range(0, rows, ROWS_PER_BLOCK)]
