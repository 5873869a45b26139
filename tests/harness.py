"""A real `intentloom serve`, and a person who uses its pages over HTTP. Tests and benchmarks share these."""

import csv
import html
import os
import re
import shutil
import socket
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress
from pathlib import Path

import httpx
import psutil

ROOT = Path(__file__).resolve().parents[1]
PASSWORD = "a long test password"


def demo_labels():
    """The model-written intent of each demo text."""
    with (ROOT / "annotation" / "demo" / "utterances.csv").open(encoding="utf-8", newline="") as file:
        return {row["text"]: row["intent"] for row in csv.DictReader(file)}


def program(name):
    """The path of a program that a test needs. Without it the test skips, except under CI."""
    import pytest

    if path := shutil.which(name):
        return path
    return (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_for(condition, seconds=120, pause=0.05):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting after {seconds} s"
        time.sleep(pause)
    return result


def kill_tree(process):
    with suppress(psutil.NoSuchProcess):
        for each in [process, *process.children(recursive=True)]:
            each.kill()
    process.wait()


class Server:
    def __init__(self, folder, command=(sys.executable, "-m", "annotation"), **environment):
        self.folder, self.command, self.port = Path(folder), list(command), free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        own = {"DJANGO_SETTINGS_MODULE", "DATABASE_URL", "REDIS_URL"}
        self.environment = {name: value for name, value in os.environ.items() if name not in own}
        self.environment |= {"INTENTLOOM_DATA_DIR": str(self.folder / "data"), **environment}
        self.folder.mkdir(parents=True, exist_ok=True)
        self.log = self.folder / "serve.log"

    def __enter__(self):
        return self.start()

    def __exit__(self, *error):
        self.kill()

    def start(self):
        with self.log.open("a") as log:
            command = [*self.command, "serve", "--port", str(self.port)]
            self.process = psutil.Popen(command, env=self.environment, cwd=self.folder, stdout=log, stderr=log)
        wait_for(self._healthy)
        return self

    def _healthy(self):
        assert self.process.poll() is None, self.log.read_text()
        with suppress(httpx.TransportError):
            return httpx.get(f"{self.url}/healthz", trust_env=False).status_code == 200

    def kill(self):
        """`kill -9` of the web process and its worker."""
        kill_tree(self.process)

    def rows(self, query):
        with closing(sqlite3.connect(self.folder / "data" / "intentloom.sqlite3", timeout=30)) as database:
            return database.execute(query).fetchall()

    def run(self, *arguments):
        """Another `intentloom` command on the same install; its output."""
        done = subprocess.run(
            [*self.command, *arguments], env=self.environment, cwd=self.folder, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    @property
    def setup_link(self):
        return re.search(r"http\S+/setup/\S+", self.log.read_text())[0]


class Person:
    """Does what a browser with htmx would."""

    def __init__(self, url):
        self.http = httpx.Client(base_url=url, timeout=60, trust_env=False)

    @classmethod
    def first_admin(cls, server, name="admin"):
        person = cls(server.url)
        person.http.get(server.setup_link)
        person.post(server.setup_link, username=name, password1=PASSWORD, password2=PASSWORD)
        return person

    @classmethod
    def logged_in(cls, url, name):
        person = cls(url)
        person.http.get("/login/")
        assert "HX-Redirect" in person.post("/login/", username=name, password=PASSWORD).headers
        return person

    def get(self, path):
        return self.http.get(path, headers={"HX-Request": "true"}).raise_for_status()

    def post(self, path, files=None, **data):
        headers = {"HX-Request": "true", "X-CSRFToken": self.http.cookies["csrftoken"]}
        return self.http.post(path, data=data, files=files, headers=headers).raise_for_status()

    def invite(self, project, name, role=2):
        """A new person, who has joined the project through an invitation link."""
        link = re.search(r'class="link" value="([^"]+)"', self.post(f"{project}team/invitations/", role=role).text)[1]
        person = Person(self.http.base_url)
        person.http.get(link)
        assert "HX-Redirect" in person.post(link, username=name, password1=PASSWORD, password2=PASSWORD).headers
        return person

    def demo(self):
        """The path of a new demo project."""
        return self.post("/projects/demo/").headers["HX-Redirect"].removesuffix("answer/")

    def import_file(self, name, content, /, project=None, **choices):
        """Import into a project, or a new one; the project's path."""
        path = f"{project}imports/" if project else "/projects/new/"
        response = self.post(path, files={"file": (name, content)}, confirm="yes", **choices)
        assert "HX-Redirect" in response.headers, response.text
        return response.headers["HX-Redirect"].removesuffix("imports/")

    def pair(self, project, seconds=120):
        """The pair on screen, waiting for one as the page does; None once all is settled."""

        def shown():
            page = self.get(f"{project}answer/").text
            return (pair_in(page) or 'data-why="settled"' in page) and page

        return pair_in(wait_for(shown, seconds, pause=0.15))

    def answer(self, project, pair, same):
        """The next pair, if one came with the reply."""
        choice = "same" if same else "different"
        return pair_in(self.post(f"{project}answer/give/", ticket=pair[0], choice=choice).text)

    def export(self, project, **choices):
        """The bytes of an export."""
        address = self.post(f"{project}exports/", **choices).headers["Content-Location"]
        page = wait_for(lambda: "aria-busy" not in (text := self.get(address).text) and text)
        assert "data-failed-export" not in page, page
        return self.http.get(f"{address}download/").raise_for_status().content


def pair_in(page):
    """(ticket, first text, second text) from the Answer screen, or None."""
    ticket = re.search(r'name="ticket" value="([^"]+)"', page)
    texts = re.findall(r'<p class="utterance[^>]*>(.*?)</p>', page, re.DOTALL)
    return ticket and (ticket[1], *map(html.unescape, texts))
