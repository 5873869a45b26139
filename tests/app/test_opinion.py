"""How far triage lets the engine's predictions be trusted."""

import numpy as np
import pytest

from annotation.fitting.opinion import Opinion


@pytest.mark.parametrize(
    ("said", "confidence", "predicted", "ceiling"),
    [
        (0, 0.95, 1, 0.05),  # it fits no intent
        (2, 0.8, 1, 0.2),  # it fits another
        (1, 0.6, 1, 0.6),  # they agree, but triage doubts
        (1, 0.8, 1, 1),
        (3, 0.8, 1, 1),  # intent 3 has been merged into 1
        (0, 0.95, 4, 1),  # intent 4 was made after the triage
    ],
)
def test_the_ceiling_on_a_prediction(said, confidence, predicted, ceiling):
    opinion = Opinion(*map(np.array, ([20], [said], [confidence], [1, 2, 3], [20] * (confidence < 0.7))))
    ceilings = opinion.ceilings(np.array([10, 20]), np.array([1, predicted]), {1: 1, 2: 2, 3: 1, 4: 4})
    assert ceilings.tolist() == pytest.approx([1, ceiling])


def test_beside_a_bots_intents_a_new_one_is_trusted_once_it_has_a_name():
    opinion = Opinion(*map(np.array, ([10, 20], [0, 0], [0.9, 0.9], [1, 2])), of_a_bot=np.array(True))
    opinion.named = [1, 2, 4]
    assert opinion.ceilings(np.array([10, 20]), np.array([3, 4]), {}).tolist() == pytest.approx([0.1, 1])


def test_without_a_triage_there_is_no_ceiling(empty):
    assert Opinion.load(empty).ceilings(np.array([10]), np.array([1]), {1: 1}).tolist() == [1]
