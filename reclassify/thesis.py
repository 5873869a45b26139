"""The methods of the 2018 thesis on reclassifying the training sets of IBM Watson chatbots, by its own formulas."""

import warnings
from collections import Counter
from collections.abc import Hashable, Sequence

import numpy as np
import scipy.sparse as sp
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.preprocessing import normalize

from clustering.terms import LONGEST_TEXT, TOKEN
from reclassify.corpus import folds
from reclassify.method import Method
from reclassify.results import Elbow
from reclassify.space import Space, blocks

# The thesis trains its network on 90% of the set and checks the rest; ten such turns check every row.
NETWORK_FOLDS = 10
NETWORK_BATCH = 32
# Past this many rows times intents, training the network takes over a quarter of an hour.
NETWORK_LIMIT = 250_000
ELBOW_POINTS = 16
ELBOW_MOST_CLUSTERS = 500
ELBOW_ROWS = 5000


def tf_idf(texts: Sequence[str]) -> tuple[sp.csr_matrix, list[str]]:
    """Each word's count times log10(texts / texts that use it), and the word of each column (section 5.1)."""
    counter = CountVectorizer(
        tokenizer=lambda text: TOKEN.findall(text[:LONGEST_TEXT]) or [""],
        token_pattern=None,
        strip_accents="unicode",
        dtype=np.float32,
    )
    matrix = counter.fit_transform(texts).tocsr()
    matrix.data *= np.log10(len(texts) / np.bincount(matrix.indices))[matrix.indices]
    return matrix, counter.get_feature_names_out().tolist()


def space(matrix: sp.csr_matrix) -> Space:
    """The rows, compared by cosine."""
    return Space(np.empty((matrix.shape[0], 0), np.float32), normalize(matrix))


def scores(
    known: sp.csr_matrix, codes: np.ndarray, count: int, new: sp.csr_matrix, method: Method, seed: int
) -> np.ndarray:
    """Each new row's score for each intent, from 0 to 1."""
    if method.scorer == "network":
        return _network(known, codes, count, new, method, seed)
    barycenters = Space(np.empty((len(codes), 0), np.float32), known).means(codes, count).sparse
    if method.scorer == "barycenter":
        return space(new).similarity(space(barycenters))
    from sklearn.metrics.pairwise import manhattan_distances

    distances = np.vstack([manhattan_distances(new[block], barycenters).astype("f4") for block in blocks(new.shape[0])])
    # Scaled by the farthest that a barycenter could be, so that the nearest one scores highest.
    return 1 - distances / (np.asarray(new.sum(axis=1)) + barycenters.sum(axis=1).max()).clip(1e-9)


def own_scores(matrix: sp.csr_matrix, codes: np.ndarray, count: int, method: Method, seed: int) -> np.ndarray:
    """The scores of the labelled rows themselves. A barycenter includes the row; a network, which would recite, not."""
    if method.scorer != "network":
        return scores(matrix, codes, count, matrix, method, seed)
    found, fold = np.zeros((len(codes), count), np.float32), folds(codes, NETWORK_FOLDS, seed)
    for held in (fold == turn for turn in np.unique(fold)):
        found[held] = scores(matrix[~held], codes[~held], count, matrix[held], method, seed)
    return found


def rules(best_two: np.ndarray, method: Method) -> tuple[np.ndarray, np.ndarray]:
    """The rows whose best score is too low, and those whose first two are too close (section 5.2.2)."""
    applies = method.scorer != "manhattan"  # the thesis sets its thresholds for similarities, not for distances
    too_low, too_close = best_two[:, 0] < method.least_score, best_two[:, 0] - best_two[:, 1] < method.least_gap
    return applies & too_low, applies & too_close


def kmeans(rows: np.ndarray | sp.csr_matrix, clusters: int | None, seed: int) -> tuple[np.ndarray, Elbow | None]:
    """Each row's cluster, and the elbow curve if that chose the number of clusters (section 6.2)."""
    from sklearn.cluster import KMeans

    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # rows that are alike can leave a cluster empty
        elbow = None
        if clusters is None:
            sample = rows[np.random.default_rng(seed).permutation(rows.shape[0])[:ELBOW_ROWS]]
            most = min(max(1, sample.shape[0] // 2), ELBOW_MOST_CLUSTERS)
            tried = np.unique(np.geomspace(1, most, ELBOW_POINTS).round().astype(int))
            variances = np.array([KMeans(k, random_state=seed).fit(sample).inertia_ for k in tried]) / sample.shape[0]
            # The elbow is the point that lies farthest below the line between the curve's ends.
            below = np.interp(tried, tried[[0, -1]], variances[[0, -1]]) - variances
            clusters = int(tried[below.argmax()])
            elbow = Elbow(tuple(tried.tolist()), tuple(variances.tolist()), clusters)
        return KMeans(min(clusters, rows.shape[0]), random_state=seed).fit_predict(rows), elbow


def purity(clusters: Sequence[Hashable], intents: Sequence[Hashable]) -> float:
    """The share of rows that have the commonest intent of their cluster (equation 4.5)."""
    commonest: dict[Hashable, int] = {}
    for (cluster, _), count in Counter(zip(clusters, intents, strict=True)).most_common():
        commonest.setdefault(cluster, count)
    return sum(commonest.values()) / max(1, len(clusters))


def _network(
    known: sp.csr_matrix, codes: np.ndarray, count: int, new: sp.csr_matrix, method: Method, seed: int
) -> np.ndarray:
    """One hidden layer of sigmoids, trained by gradient descent (section 5.3)."""
    from sklearn.neural_network import MLPClassifier

    if len(codes) * count > NETWORK_LIMIT:
        raise ValueError(
            f"The network is too slow for {len(codes):,} utterances in {count:,} intents: their product may be "
            f"{NETWORK_LIMIT:,} at most. The default method and the barycenter take any size."
        )
    found = np.zeros((new.shape[0], count), np.float32)
    if len(present := np.unique(codes)) < 2:
        found[:, present] = 1
        return found
    network = MLPClassifier(
        (method.hidden_nodes or count,),
        activation="logistic",
        solver="sgd",
        learning_rate_init=method.learning_rate,
        max_iter=method.epochs,
        batch_size=min(NETWORK_BATCH, len(codes)),
        tol=1e-3,
        random_state=seed,
    )
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # the number of epochs is the user's choice
        found[:, present] = network.fit(known, codes).predict_proba(new)
    return found
