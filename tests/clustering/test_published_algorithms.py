"""The algorithms on plain arrays, against scikit-learn and against their definitions."""

from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.cluster import AgglomerativeClustering, KMeans, SpectralClustering
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score

from clustering.evidence import Evidence
from clustering.published import Method, PublishedClustering
from clustering.published.constraints import Constraints
from clustering.published.hierarchical import agglomerate
from clustering.published.kmeans import cop_kmeans, random_centres
from clustering.published.sampling import random_pairs
from clustering.published.spectral import affinities, spec

LINKAGES = ["single", "complete", "average", "ward"]


def free(points):
    return Constraints.of(np.arange(len(points)))


def constrained(seed, rows=30):
    """Random points, groups, and pairs of groups that are apart."""
    rng = np.random.default_rng(seed)
    groups = rng.integers(rows, size=rows)
    apart = [pair for pair in combinations(np.unique(groups).tolist(), 2) if rng.random() < 0.15]
    return rng.normal(size=(rows, 3)), groups, apart


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("linkage", LINKAGES)
def test_unconstrained_hierarchies_agree_with_scikit_learn(linkage, seed):
    points = np.random.default_rng(seed).normal(size=(120, 5))
    loop = PublishedClustering([""] * 120, Method(clustering=linkage, clusters=7), vectors=points)
    assert adjusted_rand_score(loop.labels(), AgglomerativeClustering(7, linkage=linkage).fit_predict(points)) == 1


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_unconstrained_kmeans_agrees_with_scikit_learn(form, seed):
    points = np.random.default_rng(seed).normal(size=(200, 5))
    centres = random_centres(form(points), free(points), 6, seed)
    expected = KMeans(6, init=centres, n_init=1, tol=0).fit_predict(points)
    assert cop_kmeans(form(points), free(points), centres).tolist() == expected.tolist()


@pytest.mark.parametrize("seed", range(3))
def test_unconstrained_spectral_agrees_with_scikit_learn(seed):
    points = make_blobs([60, 40, 30, 20], n_features=8, cluster_std=2, random_state=seed)[0]
    distances = cdist(points, points)
    expected = SpectralClustering(4, gamma=1 / (distances**2).mean(), random_state=seed).fit_predict(points)
    assert adjusted_rand_score(spec(distances, free(points), 4, seed), expected) == 1


def linkage_by_definition(a, b, linkage):
    if linkage == "ward":
        return len(a) * len(b) / (len(a) + len(b)) * ((a.mean(axis=0) - b.mean(axis=0)) ** 2).sum()
    return {"single": np.min, "complete": np.max, "average": np.mean}[linkage](cdist(a, b))


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("linkage", LINKAGES)
def test_constrained_hierarchies_merge_the_closest_allowed_pair_each_time(linkage, seed):
    points, groups, apart = constrained(seed)
    expected, clusters = groups.copy(), 2 + seed
    while len(names := np.unique(expected)) > clusters:
        barred = {frozenset((expected[groups == a][0], expected[groups == b][0])) for a, b in apart}
        allowed = [pair for pair in combinations(names, 2) if frozenset(pair) not in barred]
        if not allowed:
            break
        a, b = min(allowed, key=lambda pair: linkage_by_definition(*(points[expected == c] for c in pair), linkage))
        expected[expected == b] = a
    labels = agglomerate(cdist(points, points), Constraints.of(groups, apart), clusters, linkage)
    assert adjusted_rand_score(labels, expected) == 1


def test_extra_clusters_take_the_rows_that_fit_nowhere():
    points = np.array([[0.0], [10.0], [4.0], [5.0], [6.0]])
    apart = [(0, 1), *((row, other) for row in (0, 1) for other in (2, 3, 4)), (3, 4)]
    assert cop_kmeans(points, Constraints.of(np.arange(5), apart), points[:2]).tolist() == [0, 1, 2, 2, 3]


def test_a_must_link_is_an_affinity_of_one_and_a_cannot_link_of_zero():
    points = np.arange(4.0)[:, None]
    affinity = affinities(cdist(points, points), Constraints.of(np.array([0, 1, 2, 0]), [(0, 1)]))
    assert (affinity[0, 3], affinity[0, 1], affinity[1, 3]) == (1, 0, 0)
    assert 0 < affinity[0, 2] < affinity[1, 2] < 1


def open_pairs(groups, apart):
    pairs = combinations(range(len(groups)), 2)
    return [(i, j) for i, j in pairs if groups[i] != groups[j] and tuple(sorted(groups[[i, j]])) not in apart]


@pytest.mark.parametrize("sampling", ["random", "random-in-same", "closest-in-different", "farthest-in-same"])
def test_a_sampler_offers_its_own_open_pairs_first_and_then_all_the_others(sampling):
    points, groups, apart = constrained(0)
    loop = PublishedClustering([""] * 30, Method(sampling=sampling, clusters=4, batch=1000), vectors=points)
    for i, j in set(combinations(range(30), 2)) - set(open_pairs(groups, apart)):
        loop.answer(i, j, groups[i] == groups[j])
    skipped, *remaining = open_pairs(groups, apart)
    loop.skip(*skipped)
    labels, pairs, distances = loop.labels(), loop.next_pairs(1000), cdist(points, points)
    assert sorted(pairs) == remaining
    own = [(i, j) for i, j in remaining if sampling == "random" or (labels[i] == labels[j]) == ("same" in sampling)]
    if sampling.startswith("random"):
        assert sorted(pairs[: len(own)]) == own != pairs[: len(own)]
    else:
        assert pairs[: len(own)] == sorted(own, key=distances.__getitem__, reverse="farthest" in sampling)


def test_random_pairs_are_equally_likely_whatever_the_size_of_their_groups():
    groups, apart, rng = np.array([0, 0, 0, 0, 1, 2, 3]), [(0, 1)], np.random.default_rng(0)
    constraints = Constraints.of(groups, apart)
    drawn = Counter(next(random_pairs(constraints, None, 1, rng)) for _ in range(2200))
    assert sorted(drawn) == open_pairs(groups, apart)
    assert 150 < min(drawn.values()) <= max(drawn.values()) < 250


@pytest.mark.parametrize("error_rate", [0, 0.1])
def test_answers_taken_in_round_by_round_give_what_a_fresh_start_gives(error_rate):
    rng = np.random.default_rng(0)
    points, truth = rng.normal(size=(40, 3)), np.arange(40) % 4

    def start():
        return PublishedClustering([""] * 40, Method(sampling="random", clusters=4), vectors=points)

    loop = start()
    loop.update(Evidence(intents={0: "a", 4: "a", 1: "b"}, aside={2, 9}))
    for _ in range(25):
        for i, j in (rng.choice(40, 2, replace=False) for _ in range(8)):
            same = (truth[i] == truth[j]) != (rng.random() < error_rate)
            loop.skip(i, j) if rng.random() < 0.1 else loop.answer(i, j, same)
        fresh = start()
        fresh.update(loop.evidence)
        assert loop.labels().tolist() == fresh.fit().labels.tolist()
        assert loop.next_pairs(9) == fresh.next_pairs(9)
    assert bool(loop.fit().conflicts) == bool(error_rate)
