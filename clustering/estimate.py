"""How good the labels are, and what more answers would gain, without the truth."""

from __future__ import annotations

import numpy as np

from clustering.evidence import Estimate
from clustering.links import Links


def confidence(links: Links) -> np.ndarray:
    """For each row, the chance that it belongs with the cluster that it is shown in."""
    clusters, merges = links.clusters, links.placement.merges
    merged = merges.same[np.arange(clusters.count), merges.joined]
    sure = np.where(clusters.anchored >= 0, merged[clusters.anchored], links.placement.confidence)
    return sure * links.reliability[links.follows]


def estimate(links: Links, worth: list[float]) -> Estimate:
    clusters, merges = links.clusters, links.placement.merges
    live = ~clusters.groups.aside
    alone = np.where(merges.joined == np.arange(clusters.count), merges.own, merges.own[merges.joined])
    accuracy = float((confidence(links) * alone[clusters.labels])[live].mean())
    gain = min(1 - accuracy, sum(worth) / int(live.sum()))
    low = max(0.0, accuracy - 0.05)
    return Estimate(accuracy, low, min(1.0, accuracy + 0.05), gain, not worth or accuracy > 0.98)
