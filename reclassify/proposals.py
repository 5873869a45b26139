"""Group the utterances that fit no intent into new intents, about as broad and as tight as the existing ones."""

from dataclasses import dataclass
from itertools import count

import numpy as np
import scipy.sparse as sp
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform
from sklearn.preprocessing import normalize

from clustering.arrays import members
from clustering.keywords import describe
from clustering.neighbours import nearest
from reclassify import thesis
from reclassify.corpus import Corpus, even_sample, rows_by_code
from reclassify.method import Method
from reclassify.results import Elbow, Proposal
from reclassify.space import blocks

NEIGHBOURS = 10
SMOOTHING_STEPS = 4
# Linkage is quadratic: it runs on a sample of this size, and the other rows join the nearest cluster.
LINKAGE_ROWS = 5000
# A proposal takes this many rows, repeats included, and this many different texts.
FEWEST_ROWS = 5
FEWEST_TEXTS = 3
# A member is at least this share as close to its fellows as in the median existing intent; anything looser is junk.
LEAST_COHESION = 0.5
# Where the labelled set is too small to show how broad an intent is.
USUAL_HEIGHT = 0.6
USUAL_COHESION = 0.4


@dataclass(frozen=True)
class Graph:
    """Unit vectors, each tied to itself and to its nearest neighbours, the more tightly the nearer they are."""

    vectors: np.ndarray
    weights: sp.csr_matrix

    @classmethod
    def of(cls, vectors: np.ndarray, seed: int) -> "Graph":
        rows = len(vectors)
        similarities, neighbours = nearest(vectors, min(rows, NEIGHBOURS + 1), seed)
        found = neighbours >= 0
        ties = (similarities[found].clip(1e-3) ** 2, (np.nonzero(found)[0], neighbours[found]))
        return cls(vectors, sp.csr_matrix(ties, shape=(rows, rows)))

    def average(self, values: np.ndarray, say: np.ndarray) -> np.ndarray:
        """The mean value around each row, in which each row has its `say`."""
        return self.weights @ (values * say) / (self.weights @ say).clip(1e-9)

    def smoothed(self) -> np.ndarray:
        """The vectors drawn towards their neighbours, which closes the gaps within an intent."""
        mutual, vectors = normalize(self.weights + self.weights.T, "l1"), self.vectors
        for _ in range(SMOOTHING_STEPS):
            vectors = normalize(mutual @ vectors, copy=False)
        return vectors


def propose(
    corpus: Corpus,
    graph: Graph,
    codes: np.ndarray,
    asked: np.ndarray,
    pool: np.ndarray,
    names: list[str],
    method: Method,
    seed: int,
) -> tuple[list[Proposal], Elbow | None]:
    """Group the `pool` of log rows. `asked` places log rows in the corpus, whose first texts have the `codes`."""
    texts, text_of = np.unique(asked[pool], return_inverse=True)
    if len(texts) < FEWEST_TEXTS:
        return [], None
    vectors, elbow = graph.vectors[texts], None
    bars: list[tuple[np.ndarray, float]] = []
    if method.grouping == "kmeans":
        rows = vectors if method.scorer == "ridge" else thesis.space(thesis.tf_idf(corpus.wording)[0][texts]).sparse
        clusters, elbow = thesis.kmeans(rows, method.clusters, seed)
        least_rows = least_texts = 2  # the thesis proposes every cluster
    else:
        examples = np.flatnonzero(codes < len(names))
        smoothed = graph.smoothed()
        clusters = _linked(smoothed[texts], _height(smoothed[examples], codes[examples], seed), seed)
        least_rows, least_texts = FEWEST_ROWS, FEWEST_TEXTS
        intents = [examples[rows] for rows in rows_by_code(codes[examples]) if len(rows) > 1]
        # Once centred, all that is foreign to the corpus looks somewhat alike, so the raw embeddings are asked too.
        for view in (graph.vectors, corpus.embeddings):
            if view is not None:
                usual = np.median([_typicality(view[rows]).mean() for rows in intents] or [USUAL_COHESION])
                bars.append((view, LEAST_COHESION * float(usual)))

    labels, typical, repeats = np.full(len(texts), -1), np.zeros(len(texts)), np.bincount(text_of)
    for cluster, inside in enumerate(rows_by_code(clusters)):
        for view, bar in bars:
            inside = inside[_typicality(view[texts[inside]]) >= bar]
        if len(inside) >= least_texts and repeats[inside].sum() >= least_rows:
            labels[inside], typical[inside] = cluster, _typicality(vectors[inside])

    described = describe([corpus.texts[text] for text in texts], labels, vectors, corpus.language)
    rows_of, taken, found = rows_by_code(labels[text_of] + 1), {name.casefold() for name in names}, []
    for cluster in sorted(described, key=lambda cluster: -len(rows_of[cluster + 1])):
        rows, description = rows_of[cluster + 1], described[cluster]
        indices = tuple(pool[rows[np.argsort(-typical[text_of[rows]], kind="stable")]].tolist())
        numbered = (description.name if number == 1 else f"{description.name} {number}" for number in count(1))
        name = next(name for name in numbered if name.casefold() not in taken)
        taken.add(name.casefold())
        found.append(
            Proposal(indices, description.keywords, indices[0], name, float(typical[labels == cluster].mean()))
        )
    return found, elbow


def _typicality(vectors: np.ndarray) -> np.ndarray:
    """Each unit vector's mean cosine with the others."""
    return (vectors @ vectors.sum(axis=0) - 1) / max(1, len(vectors) - 1)


def _tree(vectors: np.ndarray) -> np.ndarray:
    return linkage(squareform((1 - vectors @ vectors.T).clip(0), checks=False), "average")


def _height(vectors: np.ndarray, codes: np.ndarray, seed: int) -> float:
    """The height at which average linkage best recovers the existing intents, by the B-cubed F score."""
    sample = even_sample(codes, LINKAGE_ROWS, seed)
    vectors, codes, intents = vectors[sample], codes[sample], len(np.unique(codes))
    if len(codes) < 3 * intents or intents < 2:
        return USUAL_HEIGHT
    tree = _tree(vectors)

    def score(height: float) -> float:
        table = sp.csr_matrix((np.ones(len(codes)), (codes, fcluster(tree, height, "distance") - 1)))
        squares = table.multiply(table)
        recall, precision = ((squares.sum(axis) / np.maximum(table.sum(axis), 1)).sum() for axis in (1, 0))
        return recall * precision / (recall + precision)

    heights = np.linspace(0.05, 0.95, 37)
    scores = np.array([score(height) for height in heights])
    # Well-separated intents are recovered over a wide range of heights; its middle is the safest.
    return float(np.median(heights[scores >= 0.99 * scores.max()]))


def _linked(vectors: np.ndarray, height: float, seed: int) -> np.ndarray:
    sample = np.sort(np.random.default_rng(seed).permutation(len(vectors))[:LINKAGE_ROWS])
    clusters = fcluster(_tree(vectors[sample]), height, "distance") - 1
    if len(sample) == len(vectors):
        return clusters
    centres = normalize(members(clusters, clusters.max() + 1) @ vectors[sample])
    return np.concatenate([(vectors[block] @ centres.T).argmax(axis=1) for block in blocks(len(vectors))])
