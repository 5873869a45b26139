"""Each row's nearest rows, among any number of them."""

import numpy as np

# Up to here every row is compared with every other; beyond, an index finds the neighbours.
EXACT_ROWS = 12_000
# The index sorts the rows into lists, learnt from this many rows each, and searches this many of them for each row.
ROWS_PER_LIST, LISTS_SEARCHED = 40, 8


def nearest(vectors: np.ndarray, count: int, seed: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """The cosines and positions of each unit row's `count` nearest rows, nearest first. A row is near itself too.

    A position is -1 where the index found too few.
    """
    import faiss

    rows, width = vectors.shape
    vectors = np.ascontiguousarray(vectors, np.float32)

    def search(asking: np.ndarray, among: np.ndarray, most: int) -> tuple[np.ndarray, np.ndarray]:
        return faiss.knn(asking, among, most, faiss.METRIC_INNER_PRODUCT)

    if rows <= EXACT_ROWS:
        return search(vectors, vectors, count)
    lists = int(2 * rows**0.5)
    means = faiss.Kmeans(width, lists, niter=10, spherical=True, min_points_per_centroid=1)
    means.train(vectors[np.random.default_rng(seed).permutation(rows)[: ROWS_PER_LIST * lists]])
    searched = search(vectors, np.asarray(means.centroids), LISTS_SEARCHED)[1]
    cosines, found = np.full((rows, count), -np.inf, np.float32), np.full((rows, count), -1)
    # A list at a time, as one product. faiss's own index of lists goes row by row, which takes twice as long.
    for number in np.unique(searched[:, 0]):
        inside, asking = np.flatnonzero(searched[:, 0] == number), np.flatnonzero(searched == number) // LISTS_SEARCHED
        close, at = search(vectors[asking], vectors[inside], min(count, len(inside)))
        close, at = np.hstack([cosines[asking], close]), np.hstack([found[asking], inside[at]])
        best = np.argsort(-close, axis=1, kind="stable")[:, :count]
        cosines[asking], found[asking] = np.take_along_axis(close, best, 1), np.take_along_axis(at, best, 1)
    return cosines, found
