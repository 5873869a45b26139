"""The chance that a label is wrong, learnt from the set itself.

A row's left-out scores do not depend on its own label. So any label can be tried on it, and wrong ones made up on
purpose, the decoys, show what a wrong label looks like in this very set. Logistic regression tells decoys
from given labels, and the share of given labels that look like decoys is the set's error rate.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

from reclassify.corpus import even_sample
from reclassify.ridge import Ridge
from reclassify.space import Space, closest, leaders, positions

DECOYS = 4
FEWEST_DECOYS = 1000
# More rows than this teach the regression's few weights nothing new.
DECOY_ROWS = 8000
# Bounds the cost of finding nearest examples, per intent on average.
EXAMPLES_PER_INTENT = 400
# Only the starting point: a first fit is spared the labels that another intent beats by this much.
FIRST_MARGIN = 0.3
# In an intent of fewer examples than this, a right label often has no near example.
MANY_EXAMPLES = 20
REFITS = 2
FOLDS = 4
# The regression's second-order terms are scaled by this, so that its boundary bends only where many rows ask for it.
CURVATURE = 0.3
# Above 1, a doubtful label has less than its share of say in what a right one looks like. Subtle errors would
# otherwise pass for normal once there are many.
DISTRUST = 1.5
# Below this, a score is as good as none.
LEAST_SCORE = 0.05
# Before it is read, a set is believed to be like one of this many rows with one wrong label.
PRIOR_ROWS = 30
# People's slips are subtler than decoys, and an estimate left to itself explains them away. Few sets have fewer.
LEAST_RATE = 0.02


@dataclass(frozen=True)
class Judgement:
    wrong: np.ndarray  # for each claim, the chance that it is wrong
    codes: np.ndarray  # each row's intent, with the likely errors corrected
    scores: np.ndarray  # left-out scores under those corrections
    first_choice: np.ndarray  # each row's best intent before them


def judge(
    ridge: Ridge, space: Space, codes: np.ndarray, count: int, rows: np.ndarray, claims: np.ndarray, seed: int
) -> Judgement:
    """Weigh each claim that `rows[i]` has the intent `claims[i]`. `codes` holds one intent per row, out of `count`."""
    scores, rng = ridge.left_out(codes, count), np.random.default_rng(seed)
    first_choice = scores.argmax(axis=1)
    sizes = np.bincount(claims)[claims]
    # The only example of an intent has nothing to vouch for it, which says nothing against it.
    testable = sizes > 1
    primary = np.flatnonzero(claims == codes[rows])
    teachers = rng.permutation(rows[primary[testable[primary]]])[:DECOY_ROWS]
    if not len(teachers):
        return Judgement(np.zeros(len(rows)), codes, scores, first_choice)
    relatives = _relatives(space, codes, count)
    wrong = testable * (scores.max(axis=1)[rows] - scores[rows, claims] > FIRST_MARGIN).astype(float)
    fitted = codes
    for turn in range(REFITS):
        corrected = np.where(wrong[primary] > 0.5, scores.argmax(axis=1), codes)
        if (corrected != fitted).any():
            del scores  # rows times intents: not to be held twice
            fitted, scores = corrected, ridge.left_out(corrected, count)
        # People confuse related intents most: the chance of a decoy falls with its rank among the relatives.
        decoy_rows = np.tile(teachers, max(DECOYS, FEWEST_DECOYS // len(teachers)))
        decoys = relatives[fitted[decoy_rows], (count ** rng.random(len(decoy_rows))).astype(int) - 1]
        support = _support(space, fitted, scores, np.r_[rows[testable], decoy_rows], np.r_[claims[testable], decoys])
        if turn == 0 and len(ridge.landmarks) < len(space):
            # With few landmarks per intent, scores are too low for most errors to miss by the margin, and errors that
            # start out trusted teach the regression that they are normal. Nearest examples do not depend on landmarks.
            score, rival_score, nearest, rival_nearest = support[: testable.sum()].T
            beaten = (rival_score > score) & (rival_nearest - nearest > FIRST_MARGIN)
            wrong[np.flatnonzero(testable)[beaten & (sizes[testable] >= MANY_EXAMPLES)]] = 1
        wrong[testable] = _chances(support, wrong[testable])
    return Judgement(wrong, fitted, scores, first_choice)


def share(evidence: np.ndarray, prior_share: float, prior_rows: float) -> float:
    """The share of cases of one kind in a mixture, from each case's log-likelihood ratio (Saerens et al. 2002)."""
    estimate = prior_share
    for _ in range(100):
        estimate = (expit(evidence + logit(estimate)).sum() + prior_share * prior_rows) / (len(evidence) + prior_rows)
    return float(estimate)


def _relatives(space: Space, codes: np.ndarray, count: int) -> np.ndarray:
    """For each intent, the others from the most alike to the least."""
    means = space.means(codes, count)
    likeness = means.similarity(means)
    likeness /= np.sqrt(likeness.diagonal().clip(1e-9))
    np.fill_diagonal(likeness, -np.inf)
    return np.argsort(-likeness, axis=1)


def _support(space: Space, codes: np.ndarray, scores: np.ndarray, rows: np.ndarray, claims: np.ndarray) -> np.ndarray:
    """For each claim: its intent's score and nearest example, and the same for the best of the other intents."""
    examples = even_sample(codes, EXAMPLES_PER_INTENT * scores.shape[1])
    top, top_scores = leaders(scores, 3)
    # One search serves all claims: each row's leading intents, then whatever is claimed of it.
    asked = np.r_[np.repeat(np.arange(len(top)), top.shape[1]), rows]
    own = positions(examples, len(space))
    compared = space if len(examples) == len(space) else space[examples]
    nearest = closest(space, asked, np.r_[top.ravel(), claims], compared, codes[examples], own)
    is_other = top[rows] != claims[:, None]
    return np.c_[
        scores[rows, claims],
        np.where(is_other, top_scores[rows], -1).max(axis=1),
        nearest[top.size :],
        np.where(is_other, nearest[: top.size].reshape(top.shape)[rows], -1).max(axis=1),
    ]


def _chances(support: np.ndarray, wrong: np.ndarray) -> np.ndarray:
    """Refine the chances that the claims are wrong. The rows of `support` past the claims are decoys."""
    support, is_decoy = support.astype(float), np.arange(len(support)) >= len(wrong)
    straight = np.c_[support, np.log(support[:, 0].clip(0) + LEAST_SCORE)]
    curved = PolynomialFeatures((2, 2), include_bias=False).fit_transform(support)
    features = np.c_[StandardScaler().fit_transform(straight), CURVATURE * StandardScaler().fit_transform(curved)]
    regression = LogisticRegression(C=30, solver="newton-cholesky", warm_start=True)
    fold, evidence = np.arange(len(wrong)) % FOLDS, np.empty(len(wrong))
    for _ in range(2):
        # A claim is judged by a fit that it has no part in, or a lone error in an easy set would vouch for itself.
        for held in (fold == turn for turn in np.unique(fold)):
            trust = ((1 - wrong) ** DISTRUST).clip(1e-3) * ~held
            regression.fit(features, is_decoy, np.r_[trust, np.full(is_decoy.sum(), trust.sum() / is_decoy.sum())])
            evidence[held] = regression.decision_function(features[~is_decoy][held])
        wrong = expit(evidence + logit(max(LEAST_RATE, share(evidence, 1 / PRIOR_ROWS, PRIOR_ROWS))))
    return wrong
