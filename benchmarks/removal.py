"""How long erasing and deleting take in a large project, and how long an expert of another project waits meanwhile.

    python -m benchmarks.removal DATA_FOLDER

It works on a copy of the folder, whose first project it deletes. The account "admin" has the tests' password.
"""

import shutil
import sqlite3
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from statistics import median

from tests.harness import Person, Server, demo_labels, wait_for

PAUSE_SECONDS = 0.3  # between two answers


def query(server, sql):
    with closing(sqlite3.connect(server.folder / "data" / "intentloom.sqlite3", timeout=60)) as database:
        return database.execute(sql).fetchone()


def measure(title, action, expert, demo):
    labels, waits = demo_labels(), []

    def timed():
        began = time.perf_counter()
        action()
        return time.perf_counter() - began

    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(timed)
        while not (running.done() and waits) and (pair := expert.pair(demo)):
            began = time.perf_counter()
            expert.answer(demo, pair, labels[pair[1]] == labels[pair[2]])
            waits.append(time.perf_counter() - began)
            time.sleep(PAUSE_SECONDS)
    print(f"{title:28}{running.result():8.2f}{len(waits):9}{median(waits):10.3f}{max(waits):11.3f}", flush=True)


def main(source):
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(source, Path(folder) / "data")
        with Server(folder) as server:
            admin, expert = (Person.logged_in(server.url, "admin") for _ in range(2))
            pk, name = query(server, "SELECT id, name FROM annotation_project ORDER BY id")
            rows, first = query(server, f"SELECT count(*), min(id) FROM annotation_utterance WHERE project_id = {pk}")
            demo = admin.post("/projects/demo/").headers["HX-Redirect"].removesuffix("answer/")
            expert.pair(demo)

            def gone():
                return not query(server, f"SELECT 1 FROM annotation_project WHERE id = {pk}")

            steps = {
                "Nothing": lambda: time.sleep(2),
                "Erase one utterance": lambda: admin.post(
                    f"/projects/{pk}/utterances/erase/", ids=first, understood="yes"
                ),
                "Delete: the request": lambda: admin.post(f"/projects/{pk}/settings/delete/", name=name),
                "Delete: the background job": lambda: wait_for(gone, 900, 0.5),
            }
            print(f"{f'{rows:,} utterances':28} seconds  answers  median s  longest s")
            for title, action in steps.items():
                measure(title, action, expert, demo)


if __name__ == "__main__":
    main(sys.argv[1])
