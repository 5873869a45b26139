"""SPEC spectral clustering (Kamvar et al. 2003): constraints are written into the affinity matrix."""

import numpy as np
from scipy.linalg import eigh
from sklearn.cluster import kmeans_plusplus

from .constraints import Constraints, averager
from .kmeans import cop_kmeans


def affinities(distances: np.ndarray, constraints: Constraints) -> np.ndarray:
    """A Gaussian kernel as wide as the mean squared distance, with 1 for a MUST-LINK and 0 for a CANNOT-LINK."""
    squared, group = distances**2, constraints.group
    affinity = np.exp(squared / -(squared.mean() or 1))
    affinity *= (~constraints.apart.toarray())[group][:, group]
    affinity[group[:, None] == group] = 1
    return affinity


def spec(distances: np.ndarray, constraints: Constraints, clusters: int, seed: int) -> np.ndarray:
    """The cluster of each row, from Euclidean `distances`.

    The affinities only make a constraint likely to hold. The last step is therefore COP k-means, not plain k-means,
    so that every answer is honoured.
    """
    sizes, rows = constraints.sizes, len(distances)
    clusters = min(clusters, len(sizes))
    affinity = affinities(distances, constraints)
    np.fill_diagonal(affinity, 0)
    degrees = affinity.sum(axis=1)
    scale = 1 / np.sqrt(np.where(degrees > 0, degrees, 1))
    affinity *= np.outer(scale, scale)
    # A dense solver: as the intents come apart, the top eigenvalues become equal, and Lanczos would miss some.
    top = eigh(affinity, subset_by_index=(rows - clusters, rows - 1), overwrite_a=True, check_finite=False)[1]
    embedding = top * scale[:, None]
    means = averager(constraints.group, len(sizes)) @ embedding
    return cop_kmeans(
        embedding, constraints, kmeans_plusplus(means, clusters, sample_weight=sizes, random_state=seed)[0]
    )
