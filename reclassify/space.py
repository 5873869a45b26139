"""How alike two utterances are: the cosine of their embeddings, blended with that of their words."""

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from clustering.terms import Terms
from reclassify.corpus import Corpus, members

# Accuracy is flat from 0.2 to 0.4.
WORDS_SHARE = 0.33
# The commonest terms cause most of the work in a sparse product, and a dense one does it many times faster.
DENSE_TERMS = 256
MOST_TERMS = 200_000
ROWS_PER_BLOCK = 2048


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
        shares = one_hot(codes, count).T.tocsr()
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
    space: Space,
    rows: np.ndarray,
    wanted: np.ndarray,
    examples: Space,
    codes: np.ndarray,
    own: np.ndarray | None = None,
) -> np.ndarray:
    """For each i, the similarity between `rows[i]` and the nearest of the examples whose code is `wanted[i]`.

    `own` gives each row of the space its position among the examples, or -1: a text is not its own neighbour.
    """
    found = np.zeros(len(rows), np.float32)
    for cells, inside in zip(members(wanted), members(codes), strict=False):
        if not len(cells) or not len(inside):
            continue
        intent = examples[inside]
        asked, back = np.unique(rows[cells], return_inverse=True)
        best = []
        for block in blocks(len(asked)):
            similarity = space[asked[block]].similarity(intent)
            if own is not None:
                similarity[own[asked[block], None] == inside] = 0
            best.append(similarity.max(axis=1))
        found[cells] = np.concatenate(best)[back]
    return found


def positions(chosen: np.ndarray, count: int) -> np.ndarray:
    """For each of `count` rows, its position in `chosen`, or -1."""
    position = np.full(count, -1)
    position[chosen] = np.arange(len(chosen))
    return position


def leaders(scores: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Each row's `count` best columns, best first, and their scores."""
    columns = np.empty((len(scores), min(count, scores.shape[1])), int)
    for block in blocks(len(scores)):
        left = scores[block].copy()
        for rank in range(columns.shape[1]):
            columns[block, rank] = left.argmax(axis=1)
            left[np.arange(len(left)), columns[block, rank]] = -np.inf
    return columns, np.take_along_axis(scores, columns, axis=1)


def one_hot(codes: np.ndarray, count: int) -> sp.csr_matrix:
    return sp.csr_matrix((np.ones(len(codes), np.float32), codes, np.arange(len(codes) + 1)), (len(codes), count))


def blocks(rows: int) -> list[slice]:
    return [slice(start, start + ROWS_PER_BLOCK) for start in range(0, rows, ROWS_PER_BLOCK)]
