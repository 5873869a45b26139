"""Turn named signs into log-odds, with the weights that benchmarks/engine_train.py fits on simulated projects."""

import json
from importlib.resources import files

import numpy as np

Signs = dict[str, np.ndarray | float]

WEIGHTS: dict[str, dict[str, float]] = json.loads(files("clustering").joinpath("weights.json").read_text())


def log_odds(model: str, signs: Signs) -> np.ndarray:
    return np.asarray(sum(WEIGHTS[model].get(name, 0) * sign for name, sign in signs.items()))
