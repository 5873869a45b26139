import numpy as np
import pytest
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import normalize

from clustering import projection


def test_clusters_stay_together_among_landmarks_and_the_rest(monkeypatch):
    monkeypatch.setattr(projection, "LANDMARKS", 120)
    labels = np.arange(600) % 6
    vectors = normalize(np.eye(20)[labels] + np.random.default_rng(0).normal(0, 0.1, (600, 20))).astype("f4")
    points = projection.project(vectors)
    nearest = NearestNeighbors(n_neighbors=1).fit(points).kneighbors()[1][:, 0]
    assert np.mean(labels[nearest] == labels) > 0.98
    assert len(np.unique(points, axis=0)) == 600
    assert (points == projection.project(vectors)).all()


@pytest.mark.parametrize("vectors", [np.ones((0, 1)), np.ones((1, 1)), np.eye(2), np.eye(12), np.ones((40, 1))])
def test_any_rows_land_in_the_unit_square(vectors):
    points = projection.project(vectors.astype("f4"))
    assert points.shape == (len(vectors), 2) and points.dtype == np.float32
    assert ((points >= 0) & (points <= 1)).all()
