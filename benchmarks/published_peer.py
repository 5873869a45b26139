"""Time per round and quality per answer, beside cognitivefactory-interactive-clustering 1.0.0.

    uv venv --python 3.11 PEER
    uv pip install --python PEER/bin/python cognitivefactory-interactive-clustering==1.0.0 \\
        'numpy<2' scipy==1.11.4 'setuptools<80'
    uv run python benchmarks/published_peer.py cards500.csv PEER/bin/python

Both sides get the same simply preprocessed texts, and use TF-IDF and the closest pairs in different clusters. A round
takes in 50 answers, clusters and samples. It is timed in CPU seconds on one thread, so other work hardly affects it.
"""

import argparse
import json
import os
import subprocess
import time
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from clustering.published import Method, PublishedClustering
from clustering.published.vectors import preprocess
from clustering.simulation.expert import play
from clustering.simulation.measures import quality

BATCH = 50


def ours(job):
    method = Method("none", clustering=job["clustering"], clusters=len(set(job["truth"])), batch=BATCH)
    loop = PublishedClustering(job["texts"], method, seed=job["seed"])
    with threadpool_limits(1):
        began = time.process_time()
        for result in play(loop, np.array(job["truth"]), BATCH, answers=job["answers"]):
            yield result.answers, result.labels, time.process_time() - began
            began = time.process_time()


def theirs(job, python):
    script = Path(__file__).with_name("published_peer_rounds.py")
    environment = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    output = subprocess.check_output([python, script], input=json.dumps(job), text=True, env=environment)
    return map(json.loads, output.splitlines())


def compare(data, clustering, seeds, answers, python):
    rounds = []
    for seed in range(seeds):
        rows = data.sample(frac=1, random_state=seed)
        truth = pd.factorize(rows.intent)[0]
        texts = preprocess(rows.text.tolist(), "simple", language="")
        job = {"texts": texts, "truth": truth.tolist(), "clustering": clustering, "seed": seed}
        job |= {"batch": BATCH, "answers": answers}
        for side, results in (("intentloom", ours(job)), ("peer", theirs(job, python))):
            for given, labels, seconds in results:
                rounds.append((side, given, quality(truth, np.array(labels)).v_measure, seconds))
    table = pd.DataFrame(rounds, columns=["side", "answers", "v_measure", "seconds"])
    seconds = table.groupby("side").seconds.agg(["median", "mean"])
    seconds.loc["peer / intentloom"] = seconds.loc["peer"] / seconds.loc["intentloom"]
    print(f"\n{clustering}, {seeds} run(s): CPU seconds per round\n{seconds.round(4)}\nmean v-measure")
    print(table.pivot_table("v_measure", "side", "answers").round(3).to_string(), flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("file", help="CSV with the columns text and intent")
    parser.add_argument("python", help="the Python of the peer's environment")
    parser.add_argument("--answers", type=int, default=1000)
    parser.add_argument("--seeds", type=int, default=2, help="for k-means; average linkage draws nothing at random")
    parser.add_argument("--clustering", nargs="+", choices=["kmeans", "average"], default=["kmeans", "average"])
    args = parser.parse_args()
    for clustering in args.clustering:
        seeds = args.seeds if clustering == "kmeans" else 1
        compare(pd.read_csv(args.file), clustering, seeds, args.answers, args.python)
