"""How near a clustering is to the truth, and how well a classifier learns it."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment
from sklearn.model_selection import KFold
from sklearn.svm import LinearSVC

from clustering.published.constraints import Matrix

FOLDS = 5


class Quality(NamedTuple):
    homogeneity: float
    completeness: float
    v_measure: float
    accuracy: float  # the share of rows that are right under the best one-to-one naming of the clusters
    intents: int  # the number of clusters


def quality(truth: np.ndarray, labels: np.ndarray) -> Quality:
    """All measures from one contingency table; both arguments count from 0. scikit-learn's take longer than a round."""
    width = labels.max() + 1
    table = np.bincount(truth * width + labels, minlength=(truth.max() + 1) * width).reshape(-1, width)
    of_truth, of_labels = _entropy(table.sum(axis=1)), _entropy(table.sum(axis=0))
    shared = max(of_truth + of_labels - _entropy(table), 0)
    return Quality(
        homogeneity=_share(shared, of_truth),
        completeness=_share(shared, of_labels),
        v_measure=_share(2 * shared, of_truth + of_labels),
        accuracy=float(table[linear_sum_assignment(table, maximize=True)].sum() / len(truth)),
        intents=int(table.any(axis=0).sum()),
    )


def _entropy(counts: np.ndarray) -> float:
    shares = counts[counts > 0] / counts.sum()
    return float(-shares @ np.log(shares))


def _share(part: float, whole: float) -> float:
    """Rounded, so that a perfect clustering scores exactly 1."""
    return round(part / whole, 10) if whole else 1.0


def classifier_accuracy(vectors: Matrix, labels: np.ndarray) -> float:
    """The cross-validated accuracy of a linear SVM on these labels, whether or not they are the true ones."""
    right = 0
    # Not stratified: a cluster may hold a single row.
    for train, test in KFold(min(FOLDS, len(labels)), shuffle=True, random_state=0).split(labels):
        predicted = labels[train[0]]
        if (labels[train] != predicted).any():
            predicted = LinearSVC(random_state=0).fit(vectors[train], labels[train]).predict(vectors[test])
        right += np.sum(predicted == labels[test])
    return right / len(labels)
