import numpy as np
import pytest

from reclassify import ridge, space
from reclassify.corpus import read


@pytest.fixture
def rows(data, monkeypatch):
    monkeypatch.setattr(space, "ROWS_PER_BLOCK", 50)
    corpus = read(data.texts[:120], "en", embeddings=data.embeddings[:120])
    return space.Features.fit(corpus)[1], np.unique(data.intents[:120], return_inverse=True)[1]


def refitted(rows, codes, held, landmarks):
    """The scores of the held rows, from a regression that is really fitted without them."""
    cross = ridge.kernel(rows.similarity(rows[landmarks])).astype(float)
    kept = np.delete(np.arange(len(codes)), held)
    system = cross[kept].T @ cross[kept] + ridge.PENALTY * cross[landmarks]
    return cross[held] @ np.linalg.solve(system, cross[kept].T @ np.eye(10)[codes[kept]])


@pytest.mark.parametrize("landmarks", [None, 60, 12])
def test_closed_forms_agree_with_fitting_again(rows, landmarks, monkeypatch):
    rows, codes = rows
    monkeypatch.setattr(ridge, "LANDMARKS", landmarks)
    fit = ridge.fit(rows, codes, exact_rows=0 if landmarks else 120)
    left_out, largest = fit.left_out(codes, 10), np.bincount(codes).argmax()
    for row in (0, 70, 119):
        np.testing.assert_allclose(left_out[[row]], refitted(rows, codes, [row], fit.landmarks), atol=0.005)
    inside = np.flatnonzero(codes == largest)
    together = fit.left_out_together(inside, largest, left_out)
    np.testing.assert_allclose(together, refitted(rows, codes, inside, fit.landmarks), atol=0.005)


def test_weights_of_the_approximate_fit_score_like_the_exact_one(rows, monkeypatch):
    rows, codes = rows
    monkeypatch.setattr(ridge, "LANDMARKS", 120)
    exact, approximate = (ridge.fit(rows, codes, exact_rows=limit).weights(codes, 10) for limit in (120, 0))
    np.testing.assert_allclose(ridge.kernel(rows.similarity(rows)) @ (exact - approximate), 0, atol=0.005)
