"""A fitted model of the intents: which one a new text is likeliest to have, and whether it has any."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize, minimize_scalar
from scipy.special import log_expit, log_softmax, softmax

from reclassify.corpus import rows_by_code
from reclassify.ridge import Ridge, kernel
from reclassify.space import Space, blocks, closest, leaders, positions

CALIBRATION_ROWS = 5000
# What a set too small to tell is assumed to be like: the weights of a text's best score, its second best and its
# nearest example, then a constant. A few dozen rows outweigh it.
USUAL_WEIGHTS = np.array([-5.0, 2.0, -5.0, 4.0])
USUAL_PULL = 0.1


@dataclass(frozen=True)
class Strangeness:
    """The log-likelihood ratio that a text has an intent which the set lacks.

    Each intent is left out of the fit in turn. Its rows then show what strangers look like in this very set.
    """

    weights: np.ndarray
    rows: np.ndarray  # of each row of the set, when only that row is left out
    strangers: np.ndarray

    @classmethod
    def fit(cls, ridge: Ridge, space: Space, codes: np.ndarray, scores: np.ndarray, seed: int = 0) -> "Strangeness":
        """`scores` are left-out ones under `codes`."""
        rng, intents = np.random.default_rng(seed), rows_by_code(codes, scores.shape[1])
        examples, own = space[ridge.landmarks], positions(ridge.landmarks, len(space))
        per_intent = max(10, CALIBRATION_ROWS // len(intents))
        hidden, hidden_scores = [], []
        for code in rng.permutation(np.unique(codes))[: CALIBRATION_ROWS // 10]:
            kept = rng.permutation(len(intents[code]))[:per_intent]
            hidden.append(intents[code][kept])
            hidden_scores.append(ridge.left_out_together(intents[code], code, scores)[kept])
        rows, without = np.concatenate(hidden), np.vstack(hidden_scores)
        without[np.arange(len(rows)), codes[rows]] = 0
        known = _signs(space, np.arange(len(space)), scores, examples, codes[ridge.landmarks], own)
        strange = _signs(space, rows, without, examples, codes[ridge.landmarks], own, barred=codes[rows])
        # An intent's only example is a stranger either way, so it teaches nothing.
        teaches = np.bincount(codes)[codes[rows]] > 1
        signed = np.vstack([strange[teaches], -known[rows[teaches]]])

        def loss(weights: np.ndarray) -> float:
            return USUAL_PULL * np.sum((weights - USUAL_WEIGHTS) ** 2) - log_expit(signed @ weights).sum()

        weights = minimize(loss, USUAL_WEIGHTS).x
        return cls(weights, known @ weights, strange @ weights)


@dataclass(frozen=True)
class Model:
    landmarks: Space
    codes: np.ndarray  # of the landmarks
    weights: np.ndarray
    sharpness: float  # turns scores into calibrated chances
    strangeness: np.ndarray  # the weights of a Strangeness

    @classmethod
    def fit(cls, ridge: Ridge, space: Space, codes: np.ndarray, count: int, seed: int = 0) -> "Model":
        scores = ridge.left_out(codes, count)
        strangeness = Strangeness.fit(ridge, space, codes, scores, seed)
        sample = np.random.default_rng(seed).permutation(np.flatnonzero(np.bincount(codes)[codes] > 1))
        sample = sample[:CALIBRATION_ROWS]
        return cls(
            space[ridge.landmarks],
            codes[ridge.landmarks],
            ridge.weights(codes, count),
            _sharpness(scores[sample], codes[sample]),
            strangeness.weights,
        )

    def judge(self, space: Space, top: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each text's `top` intents, their chances if it has one of the set's, and its strangeness."""
        parts = []
        for block in blocks(len(space)):
            similarity = space[block].similarity(self.landmarks)
            scores = kernel(similarity.copy()) @ self.weights
            best, values = leaders(scores, max(2, top))
            nearest = np.max(similarity, axis=1, where=self.codes == best[:, :1], initial=0)
            chances = np.take_along_axis(softmax(self.sharpness * scores, axis=1), best, axis=1)
            signs = np.c_[values[:, :2], nearest, np.ones(len(best))]
            parts.append((best[:, :top], chances[:, :top], signs @ self.strangeness))
        best, chances, strangeness = map(np.concatenate, zip(*parts, strict=True))
        return best, chances, strangeness


def _signs(
    space: Space,
    rows: np.ndarray,
    scores: np.ndarray,
    examples: Space,
    codes: np.ndarray,
    own: np.ndarray,
    barred: np.ndarray | None = None,
) -> np.ndarray:
    best, values = leaders(scores, 2)
    wanted = best[:, 0] if barred is None else np.where(best[:, 0] == barred, best[:, 1], best[:, 0])
    return np.c_[values, closest(space, rows, wanted, examples, codes, own), np.ones(len(rows))]


def _sharpness(scores: np.ndarray, codes: np.ndarray) -> float:
    """Temperature scaling. As in Platt's method the targets are softened, so a few easy rows cannot buy certainty."""
    if not len(codes):
        return float(np.log(scores.shape[1]) + 3)
    doubt = 1 / (len(codes) + 2)

    def loss(sharpness: float) -> float:
        logs = log_softmax(sharpness * scores, axis=1)
        return -float((1 - doubt) * logs[np.arange(len(codes)), codes].mean() + doubt * logs.mean())

    return float(minimize_scalar(loss, bounds=(1, 60), options={"xatol": 0.05}).x)
