"""A round of the default engine beside one of cognitivefactory-interactive-clustering 1.0.0.

    python -m benchmarks.engine_peer banking77.csv PEER/bin/python

published_peer.py says how to make the peer's environment. A round takes in 25 answers, refits and chooses 25 pairs.
The peer runs its quickest setting, k-means on TF-IDF. Both are timed in CPU seconds on one thread.
"""

import argparse
import csv
import json
import os
import subprocess
import time
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from clustering import InteractiveClustering
from clustering.simulation.expert import play

BATCH = 25


def ours(texts: list[str], truth: np.ndarray, language: str, answers: int) -> list[float]:
    loop = InteractiveClustering(texts, language=language)
    with threadpool_limits(1):
        clock = [time.process_time() for _ in play(loop, truth, BATCH, answers=answers)]
    return np.diff(clock).tolist()


def theirs(texts: list[str], truth: np.ndarray, python: str, answers: int) -> list[float]:
    job = {
        "texts": texts,
        "truth": truth.tolist(),
        "clustering": "kmeans",
        "seed": 0,
        "batch": BATCH,
        "answers": answers,
    }
    output = subprocess.check_output(
        [python, Path(__file__).with_name("published_peer_rounds.py")],
        input=json.dumps(job),
        text=True,
        env=os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"},
    )
    return [json.loads(line)[2] for line in output.splitlines()[1:]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("file", type=Path, help="CSV with the columns text and intent")
    parser.add_argument("python", help="the Python of the peer's environment")
    parser.add_argument("--language", default="en")
    parser.add_argument("--peer-rounds", type=int, default=2)
    args = parser.parse_args()
    if not args.file.is_file():
        parser.exit(message=f"Skipped: {args.file} is not there.\n")
    with args.file.open(encoding="utf-8", newline="") as file:
        records = list(csv.DictReader(file))
    records = [records[row] for row in np.random.default_rng(0).permutation(len(records))]
    texts = [record["text"] for record in records]
    truth = np.unique([record["intent"] for record in records], return_inverse=True)[1]
    own = np.median(ours(texts, truth, args.language, 1000))
    rounds = theirs(texts, truth, args.python, BATCH * args.peer_rounds)
    print(f"{len(texts)} rows: a round takes {own:.3f} s (median up to 1,000 answers)")
    print(f"The peer's rounds take {np.round(rounds, 1)} s: {np.median(rounds) / own:.0f} times as long")


if __name__ == "__main__":
    main()
