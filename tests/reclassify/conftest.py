from dataclasses import dataclass

import numpy as np
import pytest

from benchmarks.synthetic import utterances
from clustering.encoder import Encoder


@dataclass
class Labelled:
    texts: list
    intents: list
    embeddings: np.ndarray

    @property
    def names(self):
        """The intents, largest first."""
        return sorted(set(self.intents), key=lambda name: (-self.intents.count(name), name))

    def rows(self, intent):
        return [row for row, name in enumerate(self.intents) if name == intent]


@pytest.fixture(scope="session")
def encoder():
    return Encoder()


@pytest.fixture(scope="session")
def generated(encoder):
    texts, intents = utterances(480, 10, seed=3)
    return texts, intents, encoder.encode(texts)


@pytest.fixture
def data(generated):
    texts, intents, embeddings = generated
    return Labelled(list(texts), list(intents), embeddings.copy())


@pytest.fixture
def junk():
    return [
        "Penguins huddle through the Antarctic winter",
        "Who won the 1966 World Cup final",
        "Simmer the lentils with cumin and garlic",
        "asdf qwerty zxcv",
        "Jupiter has ninety-five moons",
        "Shall I compare thee to a summer's day",
    ]
