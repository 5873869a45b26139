"""Data folders that hold one project of generated utterances, made through the running app and kept between runs."""

import argparse
import csv
import io
import os
import random
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from benchmarks.synthetic import utterances
from tests.deployment import Deployment
from tests.harness import Person, Server, wait_for

PROJECT = "/projects/1/"
MODES = ["embedded", "postgresql"]
UNFINISHED = "SELECT kind FROM annotation_job WHERE state IN ('queued', 'running')"
FAILED = "SELECT kind, error FROM annotation_job WHERE state = 'failed'"
PATIENCE = 1800  # seconds
# The largest size has the default seed, as in the other benchmarks. Nothing was tuned on the other seed.
LARGEST, OTHER_SEED = 100_000, 8
WRONG_LABELS = 0.04


def add_data_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--data", type=Path, help="a folder that keeps the projects, so that each is encoded only once")


def table(header: list[str], rows: Iterable[Iterable[str]]) -> bytes:
    content = io.StringIO()
    csv.writer(content).writerows([header, *rows])
    return content.getvalue().encode()


def _seed(rows: int) -> int:
    return 0 if rows == LARGEST else OTHER_SEED


@cache
def corpus(rows: int) -> dict[str, str]:
    """The true intent of each text in the project of this size."""
    return dict(zip(*utterances(rows, seed=_seed(rows)), strict=True))


@cache
def newcomers(rows: int) -> dict[str, str]:
    """A tenth as many texts again, on the same intents. Those of the project are not among them."""
    known = {text.casefold() for text in corpus(rows)}
    more = zip(*utterances(rows + rows // 4, seed=_seed(rows)), strict=True)
    return dict([(text, intent) for text, intent in more if text.casefold() not in known][: rows // 10])


def spoilt(labels: dict[str, str]) -> dict[str, str]:
    """With a few labels wrong, for an audit to find."""
    rng, names = random.Random(0), list(labels.values())
    return {text: rng.choice(names) if rng.random() < WRONG_LABELS else name for text, name in labels.items()}


def wait_until_idle(install) -> None:
    """`install` is a `Server` or a `Deployment`."""
    wait_for(lambda: not install.rows(UNFINISHED), PATIENCE, pause=0.1)
    assert not (failed := install.rows(FAILED)), failed


def _build(rows: int, target: Path) -> None:
    """Unlabelled, with 3 answers for each 1,000 rows."""
    truth = corpus(rows)
    with tempfile.TemporaryDirectory() as folder:
        with Server(folder) as server:
            admin = Person.first_admin(server)
            admin.import_file("log.csv", table(["text"], zip(truth)), language="en")
            for _ in range(3 * rows // 1000):
                pair = admin.pair(PROJECT, PATIENCE)
                admin.answer(PROJECT, pair, truth[pair[1]] == truth[pair[2]])
            wait_until_idle(server)
        shutil.copytree(Path(folder, "data"), target)


@contextmanager
def copy_of(rows: int, kept: Path | None) -> Iterator[Server]:
    """A server, not yet started, on a copy of the project of this size. Its account is "admin"."""
    with tempfile.TemporaryDirectory() as folder:
        source = (kept or Path(folder)) / str(rows)
        if not source.exists():
            _build(rows, source)
        shutil.copytree(source, Path(folder, "data"))
        (server := Server(folder)).run("manage", "migrate")
        os.sync()  # or the copy would be written out during the first timings
        yield server


@contextmanager
def running(server: Server, mode: str) -> Iterator[tuple[Server | Deployment, Server]]:
    """The server's project in one of the modes: the install, and its web server."""
    if mode == "embedded":
        with server:
            yield server, server
    else:
        server.run("backup", backup := str(server.folder / "backup.zip"))
        with Deployment(server.folder, webs=1, backup=backup) as deployment:
            yield deployment, deployment.webs[0]


def print_table(corner: str, columns: dict[str, dict[str, str]]) -> None:
    """In Markdown. Each column maps a row's name to its cell."""
    print(f"| {corner} | {' | '.join(columns)} |\n|---|{'--:|' * len(columns)}")
    for name in dict.fromkeys(name for cells in columns.values() for name in cells):
        print(f"| {name} | {' | '.join(cells.get(name, '–') for cells in columns.values())} |")
    print(flush=True)
