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
    split = merges.joined[merges.small] != merges.joined[merges.large]
    alone = np.exp(np.bincount(merges.small[split], np.log1p(-merges.chance[split].clip(max=0.999)), clusters.count))
    accuracy = float((confidence(links) * alone[merges.joined[clusters.labels]])[live].mean())
    gain = min(1 - accuracy, sum(worth) / int(live.sum()))
    low = max(0.0, accuracy - 0.05)
    return Estimate(accuracy, low, min(1.0, accuracy + 0.05), gain, not worth or accuracy > 0.98)
