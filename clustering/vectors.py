"""Texts to vectors: what a sentence means, beside the words that it uses."""

from collections.abc import Sequence

import numpy as np
from scipy.linalg import eigh
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_range_finder

from clustering.encoder import Encoder
from clustering.terms import Terms

DIMENSIONS = 256
# The words count for a little less than the meaning.
WORDS_WEIGHT = 0.8
# The main directions of the words are learnt on at most this many rows, which is plenty for 256 of them.
SAMPLE = 15_000
# Up to here, decomposing the rows' products exactly is quicker than the randomised method.
EXACT_ROWS = 1200


def vectorise(
    texts: Sequence[str],
    language: str,
    *,
    embeddings: np.ndarray | None = None,
    words_only: bool = False,
    seed: int = 0,
) -> np.ndarray:
    """One float32 unit row of at most 256 numbers per text, centred on these texts and comparable among them only.

    `embeddings` holds one row per text; without it, the language's default model encodes them, unless `words_only`.
    """
    if embeddings is not None and len(embeddings) != len(texts):
        raise ValueError(f"There are {len(texts)} texts but {len(embeddings)} embeddings.")
    if len(texts) < 2:
        return np.ones((len(texts), 1), np.float32)
    parts = [WORDS_WEIGHT * _centred(_words(texts, seed))]
    if not words_only:
        meaning = Encoder(language=language).encode(texts) if embeddings is None else embeddings
        parts.append(_centred(np.asarray(meaning, np.float32)))
    joined = np.hstack(parts)
    joined -= joined.mean(axis=0, dtype=np.float64)
    vectors = joined @ _leading(joined.T @ joined, min(DIMENSIONS, len(texts)))[1]
    # A text that is the very average of all, as when all are alike, has no direction of its own.
    vectors[np.linalg.norm(vectors, axis=1) < 1e-5, 0] = 1
    return normalize(vectors, copy=False)


def _words(texts: Sequence[str], seed: int) -> np.ndarray:
    """Latent semantic analysis of the texts' terms."""
    # Among a handful of texts few terms recur, and those that do not are all that tells the texts apart.
    _, rows = Terms.fit(texts, least_rows=2 if len(texts) > 50 else 1, most=50_000)
    if len(texts) <= EXACT_ROWS:
        values, directions = _leading((rows @ rows.T).toarray(), DIMENSIONS)
        return normalize(directions * np.sqrt(values.clip(0)) * (rows.getnnz(axis=1) > 0)[:, None].astype(np.float32))
    sample = rows[np.random.default_rng(seed).permutation(len(texts))[:SAMPLE]]
    # A randomised SVD, but ended on the small side: scipy's would keep every other thread waiting for a second or two.
    size = min(DIMENSIONS, rows.shape[1]) + 10
    reduced = sample.T @ randomized_range_finder(sample, size=size, n_iter=2, random_state=seed)
    values, mixes = _leading(reduced.T @ reduced, min(DIMENSIONS, rows.shape[1]))
    return normalize(rows @ normalize(reduced @ mixes[:, values >= 1e-6 * values[0]], axis=0))


def _centred(rows: np.ndarray) -> np.ndarray:
    centred = rows - rows.mean(axis=0, dtype=np.float64).astype(np.float32)
    # Rounding errors must not be blown up into directions.
    centred[np.linalg.norm(centred, axis=1) < 1e-3] = 0
    return normalize(centred, copy=False)


def _leading(symmetric: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    values, directions = eigh(symmetric, driver="evd")
    return values[::-1][:count], np.ascontiguousarray(directions[:, ::-1][:, :count])
