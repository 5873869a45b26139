"""Fifty experts, each answering every 2 seconds and polling the status strip, while an import joins their project.

    python -m benchmarks.load [--rows 500 100000] [--modes embedded postgresql] [--seconds N] [--data FOLDER]

The import holds the project's rows again, and a tenth more. The run ends 30 seconds after those have labels, unless
`--seconds` says when.
"postgresql" is what docker-compose.yml describes: PostgreSQL, Redis, a web process and a worker for each queue.
"""

import argparse
import json
import random
import sys
import threading
import time
from collections import defaultdict
from http.client import HTTPConnection, HTTPException
from itertools import pairwise
from pathlib import Path
from statistics import quantiles
from urllib.parse import urlencode

from benchmarks import installs
from benchmarks.installs import MODES, PROJECT
from tests.harness import Person, pair_in

PACE_SECONDS = POLL_SECONDS = 2
IMPORT_AFTER_SECONDS = 4
AFTERMATH_SECONDS = 30  # once the import is labelled, and the audit and the map start
# How often the page asks again when it has no pair.
RETRY_SECONDS = {"thinking": 0.15, "preparing": 0.5}
CSRF_TOKEN = "x" * 32
# The experts join by invitation, but with no password: hashing fifty would take longer than the rest of the set-up.
ENROL = """
import json
from django.contrib.auth.models import User
from django.test import Client
from annotation import team
from annotation.models import Project, Role
project, admin, sessions = Project.objects.get(), User.objects.get(), []
for n in range({experts}):
    team.join(team.invite(project, admin, Role.EXPERT)[0], user := User(username=f"expert{{n}}"))
    (browser := Client()).force_login(user, "django.contrib.auth.backends.ModelBackend")
    sessions.append(browser.session.session_key)
print(json.dumps(sessions))
"""
REFIT_AFTER_IMPORT = """
    SELECT 1 FROM annotation_utterance u JOIN annotation_project p ON u.id = p.last_utterance
    WHERE u.id > {rows} AND u.intent_id IS NOT NULL
"""


class Connection:
    """One of a browser's connections. httpx would take as much of the machine as the server does."""

    def __init__(self, port: int, session: str, errors: list[str]) -> None:
        self.http, self.errors = HTTPConnection("127.0.0.1", port, timeout=60), errors
        self.headers = {
            "Cookie": f"sessionid={session}; csrftoken={CSRF_TOKEN}",
            "X-CSRFToken": CSRF_TOKEN,
            "HX-Request": "true",
            "Content-Type": "application/x-www-form-urlencoded",
        }

    def send(self, path: str, **form: str) -> tuple[str, str]:
        """The reply's text and its X-Seen; both are empty after an error."""
        try:
            self.http.request("POST" if form else "GET", PROJECT + path, urlencode(form) or None, self.headers)
            reply = self.http.getresponse()
            text = reply.read().decode()
            if reply.status >= 300 or reply.getheader("HX-Redirect"):
                raise HTTPException(reply.status)
        except (OSError, HTTPException) as error:
            self.errors.append(f"{path}: {error!r}")
            self.http.close()
            return "", ""
        return text, reply.getheader("X-Seen", "")


class Crowd:
    def __init__(self, port: int, sessions: list[str], truth: dict[str, str]) -> None:
        self.truth, self.over = truth, threading.Event()
        self.errors: list[str] = []
        self.waits: list[float] = []  # from each answer to the next pair, however long there was none
        self.without: list[str] = []  # why, each time that the page had no pair to show
        self.answers = 0
        self.shown: dict[frozenset[str], list[tuple[float, float, str]]] = defaultdict(list)
        self.threads = [
            threading.Thread(target=act, args=[Connection(port, session, self.errors), session], daemon=True)
            for session in sessions
            for act in (self.answer, self.poll)
        ]

    def poll(self, connection: Connection, session: str) -> None:
        seen, pause = "", random.uniform(0, POLL_SECONDS)
        while not self.over.wait(pause):
            began = time.perf_counter()
            seen = connection.send(f"status/?screen=answer&seen={seen}")[1]
            pause = POLL_SECONDS - (time.perf_counter() - began) % POLL_SECONDS

    def answer(self, connection: Connection, session: str) -> None:
        time.sleep(random.uniform(0, PACE_SECONDS))
        pair, _ = self.await_pair(connection, connection.send("answer/")[0])
        began = time.perf_counter()
        while pair:
            ticket, left, right = pair
            appeared = time.perf_counter()
            if self.over.wait(max(0, began + PACE_SECONDS - appeared)):
                return
            began, choice = time.perf_counter(), "same" if self.truth[left] == self.truth[right] else "different"
            self.shown[frozenset((left, right))].append((appeared, began, session))
            page = connection.send("answer/give/", ticket=ticket, choice=choice)[0]
            self.answers += bool(page)
            pair, settled = self.await_pair(connection, page)
            if not settled:
                self.waits.append(time.perf_counter() - began)

    def await_pair(self, connection: Connection, page: str) -> tuple[tuple[str, str, str] | None, bool]:
        """The next pair, and whether the project had first run out of questions."""
        reasons: list[str] = []
        while not (pair := pair_in(page)):
            reasons.append(page.partition('data-why="')[2].partition('"')[0])
            if self.over.wait(RETRY_SECONDS.get(reasons[-1], 3)):
                break
            page = connection.send("answer/")[0]
        self.without += reasons[:1]
        return pair, "settled" in reasons

    def leased_twice(self) -> int:
        """Pairs that were on two screens at once, or came twice to one expert. A later second opinion is neither."""
        return sum(
            len({session for *_, session in turns}) < len(turns) or any(b[0] < a[1] for a, b in pairwise(sorted(turns)))
            for turns in self.shown.values()
        )


def measure(mode: str, rows: int, experts: int, seconds: float | None, kept: Path | None) -> dict[str, str]:
    with installs.copy_of(rows, kept) as server, installs.running(server, mode) as (install, web):
        enrolled = web.run("manage", "shell", "-v", "0", "-c", ENROL.format(experts=experts))
        admin, truth = Person.logged_in(web.url, "admin"), installs.corpus(rows) | installs.newcomers(rows)
        content = installs.table(["text"], zip(truth))
        crowd = Crowd(web.port, json.loads(enrolled), truth)
        installs.wait_until_idle(install)
        [(before,)] = install.rows("SELECT count(*) FROM annotation_answer")
        began = time.perf_counter()
        for thread in crowd.threads:
            thread.start()
        time.sleep(IMPORT_AFTER_SECONDS)
        admin.import_file("more.csv", content, PROJECT)
        labelled, end = "not yet", began + (seconds or installs.PATIENCE)
        while time.perf_counter() < end:
            time.sleep(1)
            if labelled == "not yet" and install.rows(REFIT_AFTER_IMPORT.format(rows=rows)):
                labelled = f"{time.perf_counter() - began - IMPORT_AFTER_SECONDS:.0f}"
                end = end if seconds else time.perf_counter() + AFTERMATH_SECONDS
        crowd.over.set()
        lasted = time.perf_counter() - began
        for thread in crowd.threads:
            thread.join()
        [(after,)] = install.rows("SELECT count(*) FROM annotation_answer")
        errors = [*crowd.errors, *install.rows(installs.FAILED)]
    for error in errors[:10]:
        print(error, file=sys.stderr)
    shares, settled = quantiles(crowd.waits, n=100, method="inclusive"), crowd.without.count("settled")
    return {
        "Seconds of answering": f"{lasted:.0f}",
        "Seconds until the import was labelled": labelled,
        "Answers": f"{crowd.answers:,}",
        "Answers lost or doubled": str(abs(after - before - crowd.answers)),
        "Errors and failed jobs": str(len(errors)),
        "Pairs leased twice": str(crowd.leased_twice()),
        "Times an expert had to wait for a pair": str(len(crowd.without) - settled),
        "Times nothing was left to ask": str(settled),
        "Answer to next pair, median (ms)": f"{1000 * shares[49]:,.0f}",
        "95th percentile (ms)": f"{1000 * shares[94]:,.0f}",
        "Longest (ms)": f"{1000 * max(crowd.waits):,.0f}",
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rows", type=int, nargs="+", default=[500, 100_000])
    parser.add_argument("--modes", nargs="+", choices=MODES, default=MODES)
    parser.add_argument("--experts", type=int, default=50)
    parser.add_argument("--seconds", type=float)
    installs.add_data_argument(parser)
    args = parser.parse_args()
    runs = {
        f"{mode}, {rows:,} rows": measure(mode, rows, args.experts, args.seconds, args.data)
        for mode in args.modes
        for rows in args.rows
    }
    installs.print_table("", runs)


if __name__ == "__main__":
    main()
