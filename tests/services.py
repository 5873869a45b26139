"""PostgreSQL and Redis of our own, on loopback, in a temporary folder."""

import os
import shutil
import signal
import subprocess
import tempfile
import uuid
from contextlib import suppress
from pathlib import Path

import psutil
import psycopg
import redis

from tests.harness import free_port, kill_tree, program, wait_for


class Disk:
    """A temporary folder. Given a size, and as root, it is a disk of its own, which can be filled."""

    def __init__(self, megabytes=None):
        self.folder = Path(tempfile.mkdtemp(prefix="intentloom-disk-"))
        mount = ["mount", "-t", "tmpfs", "-o", f"size={megabytes}m", "tmpfs", self.folder]
        self.is_own = bool(megabytes) and os.geteuid() == 0 and not subprocess.run(mount).returncode

    def fill(self):
        """Returns the file to delete."""
        assert self.is_own
        ballast = self.folder / "ballast"
        with suppress(OSError), ballast.open("wb", buffering=0) as file:
            while True:
                file.write(bytes(2**20))
        return ballast

    def close(self):
        if self.is_own:
            subprocess.run(["umount", "--lazy", self.folder], check=True)
        shutil.rmtree(self.folder)


class Postgres:
    def __init__(self, disk_megabytes=None):
        debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
        self.programs = (debian[-1] if debian else Path(program("initdb")).resolve()).parent
        self.disk, self.port = Disk(disk_megabytes), free_port()
        self.folder = self.disk.folder
        self.owner = {"user": "postgres"} if os.geteuid() == 0 else {}  # it refuses to run as root
        if self.owner:
            shutil.chown(self.folder, "postgres")
        create = [self.programs / "initdb", "-N", "-A", "trust", "-U", "postgres", "-E", "UTF8", "--no-locale", "data"]
        subprocess.run(create, cwd=self.folder, check=True, stdout=subprocess.DEVNULL, **self.owner)

    def __enter__(self):
        return self.start()

    def __exit__(self, *error):
        self.stop()
        self.disk.close()

    def url(self, name="postgres"):
        return f"postgresql://postgres@127.0.0.1:{self.port}/{name}"

    def start(self):
        command = [self.programs / "postgres", "-D", "data", "-p", str(self.port), "-h", "127.0.0.1", "-k", ""]
        self.process = psutil.Popen(command, cwd=self.folder, stderr=subprocess.DEVNULL, **self.owner)
        wait_for(self._ready)
        return self

    def _ready(self):
        with suppress(psycopg.OperationalError), psycopg.connect(self.url()):
            return True

    def revive(self):
        """Start it again if it has died, as a container's restart policy would; whether it is ready."""
        return self.start() if self.process.poll() is not None else self._ready()

    def stop(self):
        """Without a checkpoint, as in a crash: the next start recovers from the journal."""
        with suppress(psutil.NoSuchProcess):
            self.process.send_signal(signal.SIGQUIT)
        self.process.wait()

    def new_database(self):
        name = f"intentloom_{uuid.uuid4().hex}"
        with psycopg.connect(self.url(), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self.url(name)


class Redis:
    """It saves nothing, so a restart loses all its data."""

    def __init__(self):
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"

    def __enter__(self):
        return self.start()

    def __exit__(self, *error):
        self.kill()

    def start(self):
        command = [program("redis-server"), "--port", str(self.port), "--bind", "127.0.0.1", "--save", ""]
        self.process = psutil.Popen(command, stdout=subprocess.DEVNULL)
        wait_for(self._ready)
        return self

    def _ready(self):
        with suppress(redis.ConnectionError):
            return redis.Redis.from_url(self.url).ping()

    def kill(self):
        kill_tree(self.process)
