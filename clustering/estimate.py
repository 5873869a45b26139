"""How good the labels are, and what more answers would gain, without the truth."""

from __future__ import annotations

import numpy as np
from scipy.special import expit, logit

from clustering.evidence import Estimate
from clustering.links import Links
from clustering.odds import Signs, log_odds

# The range's half-width on the log-odds scale: what the model may be off by, what it may be off by as well until the
# first answers are in, and the luck of a small project.
MODEL_ERROR, EARLY_ERROR, LUCK = 0.35, 1.0, 1.5
FIRST_ANSWERS = 20
# People may stop once even the low end of the range is this high, and 100 more answers would gain less than this.
ENOUGH, LITTLE = 0.95, 0.02


def confidence(links: Links) -> np.ndarray:
    """For each row, the chance that it belongs with the cluster that it is shown in."""
    clusters, placement, merges = links.clusters, links.placement, links.placement.merges
    merged = merges.same[np.arange(clusters.count), merges.joined]
    sure = np.where(clusters.anchored >= 0, merged[clusters.anchored], placement.confidence)
    return np.where(clusters.groups.trusted, 1, sure * links.reliability[links.follows])


def accuracy_signs(links: Links) -> Signs:
    """A row is right if it belongs with its cluster, and that cluster is not the lesser part of an intent."""
    clusters, merges = links.clusters, links.placement.merges
    guessed = ~clusters.groups.aside & ~clusters.groups.trusted
    belongs, own = confidence(links)[guessed], merges.own[merges.joined][clusters.labels[guessed]]
    expected, early = _logit((belongs * own).mean()), _early(links)
    return {
        "bias": 1.0,
        "expected": expected,
        "belongs": _logit(belongs.mean()),
        "early": early,
        "early expected": early * expected,
        "clusters": np.log(clusters.count),
        "breadth": clusters.breadth,
        "error rate": clusters.groups.error_rate,
    }


def _early(links: Links) -> float:
    """From 1 before any answer towards 0: only answers tell how finely people draw their intents."""
    return 1 / (1 + len(links.clusters.groups.votes.i) / FIRST_ANSWERS)


def _logit(share: float) -> float:
    return logit(np.clip(share, 1e-3, 1 - 1e-4))


def gain_signs(links: Links, worth: list[float]) -> Signs:
    """What tells the share of wrong labels that the next questions, of this worth, will correct."""
    groups = links.clusters.groups
    rows = np.count_nonzero(~groups.aside & ~groups.trusted)
    return {
        "bias": 1.0,
        "accuracy": float(log_odds("accuracy", accuracy_signs(links))),
        "worth": np.log(sum(worth) / rows + 1e-4),
        "rows": np.log(rows),
        "error rate": groups.error_rate,
    }


def estimate(links: Links, worth: list[float]) -> Estimate:
    """`worth` is that of the next 100 questions."""
    groups = links.clusters.groups
    rows = np.count_nonzero(~groups.aside & ~groups.trusted)
    if not rows:
        return Estimate(1.0, 1.0, 1.0, 0.0, can_stop=True)
    odds = log_odds("accuracy", accuracy_signs(links))
    margin = np.hypot(MODEL_ERROR + EARLY_ERROR * _early(links), LUCK / np.sqrt(1 + rows * expit(odds) * expit(-odds)))
    share = rows / np.count_nonzero(~groups.aside)
    low, accuracy, high = (1 - share * expit(-odds + np.array([margin, 0, -margin]))).tolist()
    gain = (1 - accuracy) * float(expit(log_odds("gain", gain_signs(links, worth)))) if worth else 0.0
    return Estimate(accuracy, low, high, gain, can_stop=not worth or (low >= ENOUGH and gain < LITTLE))
