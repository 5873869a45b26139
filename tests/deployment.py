"""What docker-compose.yml describes, as processes: its very commands, each in a folder of its own."""

import secrets
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import httpx
import psutil
import psycopg
import yaml

from tests.harness import ROOT, Server, kill_tree, wait_for
from tests.services import Postgres, Redis

COMPOSE = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]
INTENTLOOM = Path(sys.executable).with_name("intentloom")


class Worker:
    def __init__(self, folder, service, **environment):
        self.home = Server(folder, **environment)  # for its folder, log and environment
        self.command = [INTENTLOOM, *COMPOSE[service]["command"][1:]]

    def start(self):
        with self.home.log.open("a") as log:
            options = {"env": self.home.environment, "cwd": self.home.folder, "stdin": subprocess.DEVNULL}
            self.process = psutil.Popen(self.command, stdout=log, stderr=log, **options)
        return self

    def kill(self):
        kill_tree(self.process)


class Deployment:
    def __init__(self, folder, webs=2, workers=("refit-worker", "long-worker"), disk_megabytes=None, backup=None):
        self.folder, self.counts, self.disk, self.backup = Path(folder), (webs, workers), disk_megabytes, backup

    def __enter__(self):
        with ExitStack() as stack:
            self.postgres, self.redis = stack.enter_context(Postgres(self.disk)), stack.enter_context(Redis())
            self.database = self.postgres.new_database()
            shared = {
                "DATABASE_URL": self.database,
                "REDIS_URL": self.redis.url,
                "INTENTLOOM_SECRET_KEY": secrets.token_hex(32),
            }
            # The web's command is the file's too, but on loopback and a free port.
            assert COMPOSE["web"]["command"][:2] == ["intentloom", "serve"]
            self.webs = [Server(self.folder / f"web{n}", [INTENTLOOM], **shared) for n in range(self.counts[0])]
            if self.backup:
                self.webs[0].run("restore", self.backup)
            self.workers = [Worker(self.folder / f"worker{n}", name, **shared) for n, name in enumerate(self.counts[1])]
            for web in self.webs:
                stack.enter_context(web)
            for worker in self.workers:
                stack.callback(worker.start().kill)
            ready = f"{self.webs[0].url}/readyz"
            wait_for(lambda: all(httpx.get(ready, trust_env=False).json()["workers"].values()), pause=0.3)
            self.stack = stack.pop_all()
        return self

    def __exit__(self, *error):
        self.stack.close()

    def rows(self, query, *parameters):
        with psycopg.connect(self.database) as connection:
            return connection.execute(query, parameters or None).fetchall()

    def logs(self):
        return "".join(path.read_text() for path in sorted(self.folder.glob("*/serve.log")))
