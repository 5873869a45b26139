"""Which cluster is which intent. An intent keeps its row, and with it its name and colour, from refit to refit."""

from collections import Counter

import numpy as np

from annotation.fitting.snapshot import Snapshot
from clustering.evidence import Fit


def anchor(snapshot: Snapshot, clusters: np.ndarray, owners: dict[int, int], before: dict[int, int]) -> dict[int, int]:
    """One row to stand for each intent that people named or worked on; the intent's id, by row.

    The row lies in the cluster that holds most of the examples the intent was named after, unless `owners` (intent by
    cluster) gives that one to another. The engine takes it as a trusted label, so two names never end on one cluster.
    An intent whose examples are mostly confirmed needs none.
    """
    anchors: dict[int, int] = {}
    sides = Counter(intent for intent, _ in snapshot.examples)
    free = snapshot.active & ~snapshot.fixed & (clusters >= 0)
    _, group, sizes = np.unique(snapshot.groups, return_inverse=True, return_counts=True)
    tied = np.where(snapshot.groups > 0, sizes[group], 1)
    owners = dict(owners)
    for intent, examples in snapshot.examples:
        if 2 * np.sum(snapshot.fixed[examples] & (snapshot.intents[examples] == intent)) > len(examples):
            continue
        candidates = [row for row in examples if free[row] and owners.get(clusters[row], intent) == intent]
        if not candidates:
            continue
        found, votes = np.unique(clusters[candidates], return_counts=True)
        cluster = found[np.argmax(votes + 0.5 * np.array([owners.get(c) == intent for c in found]))]
        owners[cluster] = intent
        # After a merger the cluster holds both intents, and each side needs a row of its own.
        pool = np.array(candidates) if sides[intent] > 1 else np.flatnonzero(free)
        rows = pool[clusters[pool] == cluster]
        kept = np.isin(rows, [row for row, pk in before.items() if pk == intent])
        # The heart of the cluster: its largest answered group, so that the name follows what experts said.
        best = rows[np.lexsort((np.isin(rows, examples), snapshot.confidence[rows], kept, tied[rows]))[-1]]
        anchors[int(best)] = intent
    return anchors


def match(snapshot: Snapshot, fit: Fit, reserved: set[int]) -> dict[int, int]:
    """The intent of each cluster that continues one: a trusted label's, or the one it shares most rows with.

    `reserved` intents carry people's words, and go only where a trusted label puts them.
    """
    intents = {cluster: int(name) for cluster, name in fit.intents.items()}
    taken = reserved | set(intents.values())
    both = (fit.labels >= 0) & (snapshot.intents > 0)
    width = int(snapshot.intents.max()) + 1
    codes, counts = np.unique(fit.labels[both].astype("i8") * width + snapshot.intents[both], return_counts=True)
    for code in codes[np.argsort(-counts, kind="stable")].tolist():
        cluster, intent = divmod(code, width)
        if cluster not in intents and intent not in taken:
            intents[cluster] = intent
            taken.add(intent)
    return intents
