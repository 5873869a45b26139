"""The part of product.py that goes through a running server, by its pages and its API.

The project first gets what weeks of work would leave: an answer for every ten rows, from five experts, and a labelled
import of a tenth its size with some wrong labels. Every address that takes GET is then timed with the worker idle.
Changes are timed one after the other, so most of them meet the refit that the one before asked for.
"""

import os
import re
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import httpx

from annotation.cli import start_django
from benchmarks import installs
from benchmarks.installs import PROJECT, wait_until_idle
from tests.deployment import Deployment
from tests.harness import ROOT, Person, Server, wait_for

Timer = Callable[..., Any]
JOBS, PAGES, API, CHANGES = "Jobs", "Pages (ms)", "API (ms)", "Changes (ms)"
TURNS = 3  # of whatever can be repeated; the median counts
MANY = 100
PAST_WORK = """
import random, sys
sys.path.insert(0, {root!r})
from django.contrib.auth.models import User
from annotation.models import Answer, Project, Role, Verdict
from benchmarks.installs import corpus
project, truth, rng = Project.objects.get(), corpus({rows}), random.Random(0)
experts = [User.objects.create(username=f"expert{{n}}") for n in range(5)]
for expert in experts:
    project.members.create(user=expert, role=Role.EXPERT)
rows = list(project.utterances.order_by("intent", "pk").values_list("pk", "text"))
answers = []
for at in rng.sample(range(len(rows) - 1), len(rows) // 10):
    (left, a), (right, b) = sorted(rows[at : at + 2])
    verdict = Verdict.of(truth[a] == truth[b])
    answers.append(Answer(project=project, left_id=left, right_id=right, verdict=verdict, author=rng.choice(experts)))
Answer.objects.bulk_create(answers)
"""
SEARCHES = {
    PAGES: ["utterances/?q=refund+card", "utterances/?q=lost+my+card&by=meaning", "utterances/?page=999999"],
    API: ["utterances/?search=refund+card", "utterances/?near=lost+my+card", "utterances/?page_size=1000"],
}
SEARCHES[PAGES] += ["utterances/?origin=import", "utterances/?batch=1", "answers/?q=refund"]


class Visit:
    def __init__(self, install: Server | Deployment, server: Server, rows: int, timed: Timer) -> None:
        self.install, self.server, self.rows, self.timed = install, server, rows, timed
        self.truth = installs.corpus(rows) | installs.newcomers(rows)
        self.admin = Person.logged_in(server.url, "admin")
        token = re.search(r'class="secret" value="([^"]+)"', self.admin.post("/account/tokens/", name="timer").text)[1]
        self.admin.http.headers["Authorization"] = f"Bearer {token}"
        self.admin.http.timeout = installs.PATIENCE

    def everything(self) -> None:
        for part in self.answer, self.bring_in, self.learn, self.take_out, self.look, self.curate, self.remove:
            part()

    def post(self, path: str, **form: Any) -> httpx.Response:
        return self.admin.post(PROJECT + path, **form)

    def api(self, path: str, files: Any = None, **body: Any) -> Any:
        reply = self.admin.http.post(f"/api/v1{PROJECT}{path}", files=files, json=None if files else body)
        assert reply.is_success, reply.text
        return reply.content and reply.json()

    def ids(self, table: str, rest: str = "ORDER BY id DESC") -> list[int]:
        return [pk for (pk,) in self.install.rows(f"SELECT id FROM annotation_{table} {rest}")]

    def intents(self) -> list[int]:
        """Largest first."""
        return [intent["id"] for intent in self.admin.get(f"/api/v1{PROJECT}intents/").json()["results"]]

    def finish(self, *kinds: str) -> None:
        unfinished = partial(self.install.rows, installs.UNFINISHED)
        wait_for(lambda: not {kind for (kind,) in unfinished()} & {*kinds}, installs.PATIENCE)

    def job(self, name: str, start: Callable[[], object], *kinds: str) -> None:
        self.timed(JOBS, name, lambda: (start(), self.finish(*kinds)))

    def answer(self) -> None:
        def on_page() -> None:
            nonlocal pair
            pair = self.admin.answer(PROJECT, pair, self.truth[pair[1]] == self.truth[pair[2]])
            pair = pair or self.admin.pair(PROJECT)

        def by_api() -> None:
            [sides] = self.api("pairs/next/")["pairs"]
            verdict = "same" if self.truth[sides["left"]["text"]] == self.truth[sides["right"]["text"]] else "different"
            self.api("answers/", left=sides["left"]["id"], right=sides["right"]["id"], verdict=verdict)

        pair = self.admin.pair(PROJECT)
        self.job("An answer, until the labels follow: the first after a restart", on_page, "refit")
        self.job("The same, from then on", on_page, "refit")
        self.timed(CHANGES, "Answer, and get the next pair: page", on_page, TURNS)
        self.timed(CHANGES, "Answer, and get the next pair: API", by_api, TURNS)
        self.server.run("manage", "shell", "-c", PAST_WORK.format(root=str(ROOT), rows=self.rows))
        self.finish("refit")

    def bring_in(self) -> None:
        whole = {"file": ("set.csv", installs.table(["text", "intent"], installs.corpus(self.rows).items()))}
        self.timed(JOBS, "Preview a file of the project's size: page", lambda: self.post("imports/", files=whole))
        self.timed(JOBS, "Preview a file of the project's size: API", lambda: self.api("imports/preview/", whole))
        labelled = installs.table(["text", "intent"], installs.spoilt(installs.newcomers(self.rows)).items())
        began = time.perf_counter()
        self.admin.import_file("more.csv", labelled, PROJECT, trusted="yes")
        stages = {
            "Import a tenth more, until its rows show": ["import"],
            "… until pairs and labels take them in": ["prepare", "refit"],
            "… until they are audited": ["review"],
            "… until the map is redrawn": ["map"],
        }
        for name, kinds in stages.items():
            self.timed(JOBS, name, partial(self.finish, *kinds), since=began)
        wait_until_idle(self.install)

    def learn(self) -> None:
        self.job("Train the classifier", lambda: self.post("test/train/"), "train")
        self.job("Cross-validate the labels", lambda: self.post("test/validate/"), "validate")
        self.timed(CHANGES, "Try a sentence: page", lambda: self.post("test/try/", text="I lost my card"), TURNS)
        self.timed(CHANGES, "Try a sentence: API", lambda: self.api("predict/", texts=["I lost my card"]), TURNS)

    def take_out(self) -> None:
        self.timed(JOBS, "Export CSV, and download it: page", lambda: self.admin.export(PROJECT, format="csv"))
        self.job("Export Rasa YAML: API", lambda: self.api("exports/", format="rasa"), "export")

    def look(self) -> None:
        os.environ["INTENTLOOM_DATA_DIR"] = str(self.server.folder / "unused")
        start_django()
        from tests.app.everything import address, routes

        self.api("synonyms/", value="card", synonyms=["plastic"])
        self.api("invitations/", role="viewer")
        self.api("decisions/describe/", intent=self.intents()[0], description="The largest.")
        wait_until_idle(self.install)
        intents = self.intents()
        tables = ["utterance", "answer", "decision", "synonym", "member", "invitation", "job"]
        ids = {table: self.ids(table)[0] for table in tables} | {
            "project": 1,
            "batch": 1,
            "intent": intents[0],
            "other": intents[1],
            "export": self.ids("job", "WHERE kind = 'export' ORDER BY id DESC")[0],
            "finding": self.admin.get(f"/api/v1{PROJECT}findings/").json()["results"][0]["id"],
        }
        paths = [
            address(route, ids) for route in routes() if "/" not in route.name and {*route.arguments} <= {*ids, "pk"}
        ]
        paths += [PROJECT + path for path in SEARCHES[PAGES]] + [f"/api/v1{PROJECT}{path}" for path in SEARCHES[API]]
        by_meaning = partial(self.admin.get, PROJECT + SEARCHES[PAGES][1])
        self.timed(JOBS, "The first search by meaning, which loads the vectors", by_meaning)
        for path in sorted(paths):
            if (reply := self.admin.http.get(path)).status_code != httpx.codes.METHOD_NOT_ALLOWED:
                assert not reply.is_error, f"{path}: {reply.status_code}"
                name = re.sub(r"/\d+(?=/)", "/N", path.removeprefix("/api/v1").replace(PROJECT, "…/"))
                table = API if path.startswith("/api/") else PAGES
                self.timed(table, f"`{name}`", partial(self.admin.http.get, path), TURNS)

    def curate(self) -> None:
        for way in "page", "API":
            self.finish("refit")
            own, other, doomed = self.intents()[:3]
            members = self.ids("utterance", f"WHERE intent_id = {own} ORDER BY confidence LIMIT 10")
            many = self.ids("utterance", f"ORDER BY id LIMIT {MANY}")
            everything = self.ids("utterance")
            # The page's path, the API's, and what both are sent.
            changes = {
                "Name an intent": (f"intents/{own}/name/", "name", {"intent": own, "name": f"By {way}"}),
                "Confirm ten members": (f"intents/{own}/confirm/", "confirm", {"intent": own, "ids": members}),
                "Split it": (f"intents/{own}/split/", "split", {"intent": own, "name": way, "ids": members[:3]}),
                "Merge two intents": (f"intents/{other}/merge/", "merge", {"intent": other, "target": own}),
                "Delete an intent": (f"intents/{doomed}/delete/", "delete", {"intent": doomed}),
                f"Move {MANY:,} utterances": ("utterances/move/", "move", {"intent": own, "ids": many}),
                "Set every utterance aside": (
                    "utterances/set-aside/",
                    "set-aside",
                    {"state": "junk", "ids": everything},
                ),
            }
            for name, (path, endpoint, values) in changes.items():
                ids = values.pop("ids", [])
                if way == "page":
                    form = values | {"intent": values.get("target", own), "ids": ",".join(map(str, ids))}
                    send = partial(self.post, path, **form)
                else:
                    send = partial(self.api, f"decisions/{endpoint}/", **values, **{"utterances": ids} if ids else {})
                self.timed(CHANGES, f"{name}: {way}", send)
            act, start = (self.post, "history") if way == "page" else (self.api, "decisions")
            self.timed(CHANGES, f"Undo that: {way}", partial(act, f"{start}/{self.ids('decision')[0]}/undo/"))
            finding = self.admin.get(f"/api/v1{PROJECT}findings/").json()["results"][0]["id"]
            on_page = partial(self.post, "review/settle/", finding=finding, action="reject")
            by_api = partial(self.api, "findings/settle/", findings=[finding], action="reject")
            self.timed(CHANGES, f"Settle a finding: {way}", on_page if way == "page" else by_api)

    def remove(self) -> None:
        """Last, since each of these has the texts read again."""
        first, second = self.ids("utterance", "ORDER BY id LIMIT 2")
        correct = partial(self.post, f"utterances/{first}/correct/", text="Another wording")
        self.timed(CHANGES, "Correct a text: page", correct)
        self.timed(
            CHANGES, "Erase an utterance: page", lambda: self.post("utterances/erase/", ids=second, understood="yes")
        )
        self.job("Undo the import", lambda: self.post(f"imports/{self.ids('import')[0]}/undo/"), "undo_import")
        assert not (failed := self.install.rows(installs.FAILED)), failed
