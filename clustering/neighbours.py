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
    index: faiss.Index = faiss.IndexFlatIP(width)
    if rows > EXACT_ROWS:
        lists = int(2 * rows**0.5)
        index = listed = faiss.IndexIVFFlat(index, width, lists, faiss.METRIC_INNER_PRODUCT)
        listed.cp.min_points_per_centroid, listed.nprobe = 1, LISTS_SEARCHED
        listed.train(vectors[np.random.default_rng(seed).permutation(rows)[: ROWS_PER_LIST * lists]])
    index.add(vectors)
    return index.search(vectors, count)
