"""A two-dimensional map of the utterances."""

import numpy as np
from sklearn.manifold import TSNE
from sklearn.neighbors import NearestNeighbors

# t-SNE lays out this many rows, and each of the others settles among its nearest ones.
LANDMARKS = 3000
NEIGHBOURS = 8
ITERATIONS = 500
ROWS_PER_BLOCK = 4096
# Rows nearer than this are one point to t-SNE, which cannot lay out exact copies.
DECIMALS = 4


def project(vectors: np.ndarray, seed: int = 0) -> np.ndarray:
    """Float32 positions in the unit square for unit vectors. Neighbours stay close; long distances mean little."""
    if not len(vectors):
        return np.empty((0, 2), np.float32)
    rng = np.random.default_rng(seed)
    chosen = rng.permutation(len(vectors))[: 2 * LANDMARKS]
    distinct = np.sort(np.unique(vectors[chosen].round(DECIMALS) + 0, axis=0, return_index=True)[1])
    chosen = chosen[distinct[:LANDMARKS]]
    landmarks = vectors[chosen]
    layout = _layout(landmarks, seed)
    points = np.vstack(
        [
            _settle(vectors[start : start + ROWS_PER_BLOCK] @ landmarks.T, layout)
            for start in range(0, len(vectors), ROWS_PER_BLOCK)
        ]
    )
    if len(layout) > 1:  # scattered over the usual gap between landmarks, so that rows do not hide one another
        gap = np.median(NearestNeighbors(n_neighbors=min(3, len(layout) - 1)).fit(layout).kneighbors()[0])
        points += rng.normal(scale=min(gap, np.ptp(layout) / 100), size=points.shape)
    points[chosen] = layout
    low, high = points.min(axis=0), points.max(axis=0)
    return (0.5 + (points - (low + high) / 2) / max((high - low).max(), 1e-9)).clip(0, 1).astype(np.float32)


def _layout(landmarks: np.ndarray, seed: int) -> np.ndarray:
    """t-SNE from the two main directions, which are the whole map when there are too few rows for it."""
    centred = landmarks - landmarks.mean(axis=0)
    start = np.zeros((len(landmarks), 2))
    start[:, : landmarks.shape[1]] = centred @ np.linalg.eigh(centred.T @ centred)[1][:, :-3:-1]
    if len(landmarks) < 10:
        return start
    tsne = TSNE(
        perplexity=min(25, len(landmarks) / 4),
        init=start / start[:, 0].std() * 1e-4,
        max_iter=ITERATIONS,
        angle=0.7,
        random_state=seed,
    )
    return tsne.fit_transform(landmarks).astype(float)


def _settle(similarity: np.ndarray, layout: np.ndarray) -> np.ndarray:
    """A weighted mean of the nearest landmarks that lie on the nearest one's island, so that none lands in the sea."""
    count = min(NEIGHBOURS, len(layout))
    nearest = np.argpartition(similarity, -count, axis=1)[:, -count:]
    distances = (1 - np.take_along_axis(similarity, nearest, axis=1)).clip(1e-6)
    places = layout[nearest]
    anchor = places[np.arange(len(places)), distances.argmin(axis=1)]
    reach = max(np.ptp(layout) / 40, 1e-9)
    weights = np.exp(-np.sum((places - anchor[:, None]) ** 2, axis=2) / reach**2) / distances**2
    return np.einsum("ij,ijk->ik", weights, places) / weights.sum(axis=1, keepdims=True)
