"""Time to the first pair, time per round and peak memory on generated English messages in 200 intents.

    python -m benchmarks.engine_scale [--rows 10000 100000]

Each size runs in a process of its own, with the default encoder. The last step times a project that is far along:
half of its rows have a trusted label, and there is an answer, one in ten wrong, for every other row.
"""

import argparse
import resource
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np

from benchmarks.synthetic import utterances
from clustering import InteractiveClustering
from clustering.encoder import Encoder
from clustering.evidence import Answer, Evidence
from clustering.simulation.expert import play
from clustering.space import Space

BATCH, ROUNDS = 100, 5


def far_along(truth: np.ndarray, names: list[str]) -> Evidence:
    rng, half = np.random.default_rng(0), len(truth) // 2
    example = np.zeros(truth.max() + 1, dtype=int)
    example[truth[:half]] = np.arange(half)
    answers = [Answer(row, example[truth[row]], rng.random() > 0.1) for row in range(half, len(truth))]
    return Evidence(answers, dict(enumerate(names[:half])))


def measure(rows: int) -> dict[str, float]:
    texts, names = utterances(rows)
    truth = np.unique(names, return_inverse=True)[1]
    began = time.perf_counter()
    embeddings = Encoder(language="en").encode(texts)
    encoded = time.perf_counter()
    stored = Space.build(texts, "en", embeddings=embeddings).to_bytes()
    built = time.perf_counter()
    del embeddings
    loop = InteractiveClustering.from_space(Space.from_bytes(stored))
    loop.next_pairs(BATCH)
    figures = {"encode (s)": encoded - began, "build the space (s)": built - encoded}
    figures |= {"load and first round (s)": time.perf_counter() - built, "first pair (s)": time.perf_counter() - began}
    rounds = [result.seconds for result in play(loop, truth, BATCH, answers=BATCH * ROUNDS)]
    figures["round (s)"] = float(np.median(rounds[1:]))
    evidence, began = far_along(truth, names), time.perf_counter()
    loop.update(evidence)
    loop.next_pairs(BATCH)
    return figures | {
        "round, far along (s)": time.perf_counter() - began,
        "stored space (MB)": len(stored) / 1e6,
        "peak memory (MB)": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rows", type=int, nargs="+", default=[10_000, 100_000])
    sizes = parser.parse_args().rows
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        results = list(pool.map(measure, sizes))
    print(f"{'rows':26}", *(f"{rows:>10,}" for rows in sizes))
    for name in results[0]:
        print(f"{name:26}", *(f"{result[name]:10.2f}" for result in results))


if __name__ == "__main__":
    main()
