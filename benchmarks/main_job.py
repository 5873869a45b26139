"""The main job through the running app: import the bank-card questions, answer over HTTP, export, and score the export.

    python -m benchmarks.main_job [--pause SECONDS] [--command PATH]

Every answer asks for a refit, so with a short pause nearly all are timed while one runs.
"""

import argparse
import csv
import json
import sys
import tempfile
import time

import numpy as np

from clustering.simulation.measures import quality
from tests.harness import ROOT, Person, Server

DATA = ROOT.parent / "shared" / "data"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--answers", type=int, default=200)
    parser.add_argument("--pause", type=float, default=0.05, help="seconds that the expert takes over a pair")
    parser.add_argument("--command", help="an installed `intentloom` to use instead of this checkout")
    args = parser.parse_args()
    if not DATA.exists():
        print(f"Skipped: the bank-card data is not in {DATA}.")
        return
    with (DATA / "cards500.csv").open(encoding="utf-8", newline="") as file:
        truth = {row["text"].strip(): row["intent"] for row in csv.DictReader(file)}
    command = [args.command] if args.command else [sys.executable, "-m", "annotation"]
    with tempfile.TemporaryDirectory() as folder, Server(folder, command) as server:
        expert, began = Person.first_admin(server), time.perf_counter()
        project = expert.import_file("cards.xlsx", (DATA / "cards500-unlabelled.xlsx").read_bytes())
        pair = expert.pair(project)
        first_pair, times, waits = time.perf_counter() - began, [], 0
        while pair and len(times) < args.answers:
            time.sleep(args.pause)
            began = time.perf_counter()
            pair = expert.answer(project, pair, truth[pair[1].strip()] == truth[pair[2].strip()])
            times.append(1000 * (time.perf_counter() - began))
            if not pair:
                waits += 1
                pair = expert.pair(project)
        rows = [json.loads(line) for line in expert.export(project, format="jsonl").splitlines()]
    right, given = [truth[row["text"].strip()] for row in rows], [row["intent"] for row in rows]
    figures = {
        "answers": len(times),
        "rows": len(rows),
        "intents": len(set(given)),
        "accuracy": quality(*(np.unique(names, return_inverse=True)[1] for names in (right, given))).accuracy,
        "seconds_to_first_pair": first_pair,
        "answer_ms_p50": np.percentile(times, 50),
        "answer_ms_p95": np.percentile(times, 95),
        "answers_without_a_next_pair": waits,
    }
    print(json.dumps({name: round(value, 3) for name, value in figures.items()}))


if __name__ == "__main__":
    main()
