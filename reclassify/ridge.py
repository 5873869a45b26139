"""Kernel ridge regression, which can tell in closed form what it would say of a row that it had not seen."""

from abc import ABC, abstractmethod

import numpy as np
from scipy.linalg import blas, cholesky, lapack, solve_triangular

from clustering.arrays import members
from reclassify.corpus import even_sample
from reclassify.space import Space, blocks

# The kernel is exp(SHARPNESS * (similarity - 1)). Accuracy is flat from 0.6 to 2.5.
SHARPNESS = 1.2
# Strong enough that one wrong label does not carry its neighbours with it.
PENALTY = 0.25
# Up to here the fit is exact. Beyond, it is Nyström's approximation, whose cost grows in step with the rows.
EXACT_ROWS = 6000
LANDMARKS = 3000
# A caller who can afford a larger exact fit gets more landmarks too, while rows times landmarks stay under this.
MOST_CELLS = 300_000_000
JITTER = 1e-3


def kernel(similarity: np.ndarray) -> np.ndarray:
    """Turn similarities into the kernel, in place."""
    similarity -= 1
    similarity *= SHARPNESS
    return np.exp(similarity, out=similarity)


def fit(
    space: Space, codes: np.ndarray, *, penalty: float = PENALTY, exact_rows: int = EXACT_ROWS, seed: int = 0
) -> "Ridge":
    """Do the costly part, which does not depend on the labels; these only spread the landmarks over the intents."""
    if len(space) <= exact_rows:
        return _Exact(space, penalty)
    landmarks = max(LANDMARKS, min(exact_rows // 2, MOST_CELLS // len(space)))
    return _Approximate(space, even_sample(codes, landmarks, seed), penalty)


class Ridge(ABC):
    """Scores are near 1 for a row's intent and near 0 for the others. H is the matrix from targets to fitted scores."""

    landmarks: np.ndarray  # the rows that a new text is compared with
    _slack: np.ndarray  # the diagonal of I - H

    def left_out(self, codes: np.ndarray, count: int) -> np.ndarray:
        """Each row's score for each intent, had the fit not seen that row."""
        scores = self._residuals(codes, count)
        scores /= -self._slack[:, None]
        scores[np.arange(len(codes)), codes] += 1
        return scores

    def left_out_together(self, rows: np.ndarray, code: int, left_out: np.ndarray) -> np.ndarray:
        """The scores of the rows of one intent, had the fit seen none of them."""
        target = np.eye(1, left_out.shape[1], code, dtype=np.float32)
        return target - self._solve_block(rows, (target - left_out[rows]) * self._slack[rows, None])

    @abstractmethod
    def weights(self, codes: np.ndarray, count: int) -> np.ndarray:
        """The matrix that turns a new text's kernel with the landmarks into its scores."""

    @abstractmethod
    def _residuals(self, codes: np.ndarray, count: int) -> np.ndarray:
        """I - H times the targets."""

    @abstractmethod
    def _solve_block(self, rows: np.ndarray, residuals: np.ndarray) -> np.ndarray:
        """Divide by the block of I - H that the rows span."""


class _Exact(Ridge):
    def __init__(self, space: Space, penalty: float) -> None:
        self.landmarks, self._penalty = np.arange(len(space)), penalty
        gram = kernel(space.similarity(space)).T  # symmetric, and in this order LAPACK works on it in place
        np.fill_diagonal(gram, 1 + penalty)
        inverse = lapack.spotri(cholesky(gram, overwrite_a=True, check_finite=False), overwrite_c=True)[0].T
        for block in blocks(len(inverse)):  # LAPACK fills one triangle
            inverse[block, block.start :] += np.tril(inverse[block.start :, block], -1).T
        inverse *= penalty
        self._complement, self._slack = inverse, inverse.diagonal()

    def weights(self, codes: np.ndarray, count: int) -> np.ndarray:
        return self._residuals(codes, count) / self._penalty

    def _residuals(self, codes: np.ndarray, count: int) -> np.ndarray:
        return np.ascontiguousarray((members(codes, count) @ self._complement).T)

    def _solve_block(self, rows: np.ndarray, residuals: np.ndarray) -> np.ndarray:
        return np.linalg.solve(self._complement[np.ix_(rows, rows)], residuals)


class _Approximate(Ridge):
    """Keeps F, one row per utterance and one column per landmark, such that H = F F'."""

    def __init__(self, space: Space, landmarks: np.ndarray, penalty: float) -> None:
        self.landmarks = landmarks
        self._factor = kernel(space.similarity(space[landmarks]))
        self._roots: list[np.ndarray] = []
        # Two steps, because the product of the raw kernel with itself is too ill-conditioned for float32.
        self._divide(self._factor[landmarks], JITTER)
        self._divide(self._factor.T @ self._factor, penalty)
        self._slack = (1 - np.einsum("ij,ij->i", self._factor, self._factor)).clip(JITTER)

    def _divide(self, gram: np.ndarray, ridge: float) -> None:
        root = cholesky(gram + ridge * np.eye(len(gram)), lower=True, check_finite=False).astype(np.float32)
        self._factor = blas.strsm(1, root, self._factor.T, lower=True, overwrite_b=True).T
        self._roots.append(root)

    def weights(self, codes: np.ndarray, count: int) -> np.ndarray:
        weights = (members(codes, count) @ self._factor).T
        for root in reversed(self._roots):
            weights = solve_triangular(root, weights, lower=True, trans="T")
        return weights

    def _residuals(self, codes: np.ndarray, count: int) -> np.ndarray:
        residuals = self._factor @ -(members(codes, count) @ self._factor).T
        residuals[np.arange(len(codes)), codes] += 1
        return residuals

    def _solve_block(self, rows: np.ndarray, residuals: np.ndarray) -> np.ndarray:
        factor = self._factor[rows]
        identity = np.eye(min(factor.shape)) * (1 + JITTER / 100)
        # Not scipy's solver: it has threads of its own, and in a loop the two libraries' threads wait for each other.
        if len(rows) <= factor.shape[1]:
            return np.linalg.solve(identity - factor @ factor.T, residuals)
        # Woodbury's identity keeps the system as small as the landmarks, however large the intent.
        inner = np.linalg.solve(identity - factor.T @ factor, factor.T @ residuals)
        return residuals + factor @ inner.astype(np.float32)
