"""Seconds that every feature takes through page, API, command and Python, as Markdown tables.

    python -m benchmarks.product [--rows 1000 10000 100000] [--parts app postgresql commands python] [--data FOLDER]

"app" runs `intentloom serve` on a project of each size; product_app.py says what it does there. "postgresql" does the
same at the largest size, on what docker-compose.yml describes. The commands run with no server.
So that no text is encoded twice, `audit` compares by words only and Python is given the embeddings.
"""

import argparse
import sys
import time
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

import reclassify
from benchmarks import installs
from benchmarks.product_app import Timer, Visit
from clustering import InteractiveClustering
from clustering.encoder import Encoder
from tests.harness import Server

ROUND = 25  # answers
SIMULATED_ROWS = 10_000  # at most: `simulate` encodes every text


def app(server: Server, rows: int, timed: Timer, mode: str = "embedded") -> None:
    with installs.running(server, mode) as (install, web):
        Visit(install, web, rows, timed).everything()


def commands(server: Server, rows: int, timed: Timer) -> None:
    (server.folder / "set.csv").write_bytes(
        installs.table(["text", "intent"], installs.spoilt(installs.corpus(rows)).items())
    )
    importing, restoring = (Server(server.folder, INTENTLOOM_DATA_DIR=str(server.folder / name)) for name in "ab")
    for install in importing, restoring:
        install.run("manage", "migrate")
    lines = [
        (server, "--help"),
        (server, "convert set.csv --to rasa -o nlu.yml"),
        (server, "audit set.csv --words-only"),
        *[(server, "simulate set.csv --answers 100 --batch 25")] * (rows <= SIMULATED_ROWS),
        (importing, "import set.csv"),
        (server, "export 1 -o out.csv"),
        (server, "export 1 --archive -o project.zip"),
        (server, "backup all.zip"),
        (restoring, "restore all.zip"),
    ]
    for install, line in lines:
        timed("Commands", f"`{line}`", partial(install.run, *line.split()))
    timed("Commands", "`serve`, until it answers", server.start)
    server.kill()


def python(server: Server, rows: int, timed: Timer) -> None:
    time_ = partial(timed, "Python")
    truth, labels = installs.corpus(rows), list(installs.spoilt(installs.corpus(rows)).values())
    stored = dict(
        server.rows("SELECT text, data FROM annotation_vector JOIN annotation_utterance ON id = utterance_id")
    )
    texts, half, encoder = list(truth), rows // 2, Encoder(language="en")
    given = {"embeddings": np.array([np.frombuffer(stored[text], "<f2") for text in texts], "f4")}

    def start() -> InteractiveClustering:
        (loop := InteractiveClustering(texts, **given)).next_pairs(ROUND)
        return loop

    def play() -> None:
        for i, j in pairs:
            loop.answer(i, j, truth[texts[i]] == truth[texts[j]])
        loop.next_pairs(ROUND)

    time_("`Encoder.encode`, 1,000 texts", lambda: encoder.encode(texts[:1000]))
    loop = time_("`InteractiveClustering`, until the first pairs", start)
    pairs = loop.next_pairs(ROUND)
    time_(f"{ROUND} answers, and the next pairs", play)
    time_("`estimate`", loop.estimate)
    time_("`audit`", lambda: reclassify.audit(texts, labels, **given))
    time_("`triage`, half against half", lambda: reclassify.triage(texts[:half], labels[:half], texts[half:], **given))
    model = time_("`Classifier.train`", lambda: reclassify.Classifier.train(texts, labels, encoder=encoder, **given))
    time_("`Classifier.predict`, 1,000 texts", lambda: model.predict(texts[:1000]))


PARTS = {part.__name__: part for part in (commands, python, app)}  # "app" comes last, for it changes the project


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rows", type=int, nargs="+", default=[1000, 10_000, 100_000])
    parser.add_argument("--parts", nargs="+", choices=[*PARTS, "postgresql"], default=[*PARTS, "postgresql"])
    installs.add_data_argument(parser)
    args = parser.parse_args()
    tables: dict[str, dict[str, dict[str, str]]] = defaultdict(lambda: defaultdict(dict))

    def timed(size: str, table: str, name: str, action: Callable[[], Any], turns: int = 1, since: float = 0) -> Any:
        seconds = []
        for _ in range(turns):
            began = since or time.perf_counter()
            result = action()
            seconds.append(time.perf_counter() - began)
        median = float(np.median(seconds))
        cell = f"{1000 * median:,.0f}" if table.endswith("(ms)") else f"{median:.{1 if median > 2 else 2}f}"
        tables[table][size][name] = cell
        print(f"{size}, {table}: {name}: {cell}", file=sys.stderr, flush=True)
        return result

    for rows in args.rows:
        with installs.copy_of(rows, args.data) as server:
            for name in filter(args.parts.__contains__, PARTS):
                PARTS[name](server, rows, partial(timed, f"{rows:,}"))
    if "postgresql" in args.parts:
        with installs.copy_of(rows := max(args.rows), args.data) as server:
            app(server, rows, partial(timed, f"{rows:,}, PostgreSQL"), "postgresql")
    for table, columns in tables.items():
        installs.print_table(table if table.endswith("(ms)") else f"{table} (s)", columns)


if __name__ == "__main__":
    main()
