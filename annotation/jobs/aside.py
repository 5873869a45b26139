"""Doing a large computation in a process of its own, while the worker keeps the job's lease.

SciPy's linear algebra holds Python's global lock, for ten seconds and more on a large project. In one of the worker's
threads it would stop the refits, the heartbeat and the lease, and on SQLite any step that answers are waiting for.
"""

import os
import subprocess
import sys
import threading
from contextlib import suppress
from typing import TYPE_CHECKING

from django.db import DatabaseError, InterfaceError
from django.db.backends.signals import connection_created

from annotation.cli import start_django

if TYPE_CHECKING:
    from annotation.jobs.runner import Run

WATCH_SECONDS = 1
NICENESS = 4  # beyond the worker's own, so that refits come first


def attempt(run: "Run") -> None:
    """If the process dies, as for want of memory, or the database does, the lease runs out for another try."""
    command = [sys.executable, "-P", "-m", __name__, str(run.job.pk), str(run.job.claim)]
    with suppress(DatabaseError, InterfaceError), subprocess.Popen(command, stdin=subprocess.PIPE) as child:
        try:
            while child.poll() is None and run.mine.exists():
                with suppress(subprocess.TimeoutExpired):
                    child.wait(WATCH_SECONDS)
        finally:
            child.kill()


def end_with_parent() -> None:
    """The parent holds our standard input open. However the parent ends, that closes."""

    def watch() -> None:
        os.read(sys.stdin.fileno(), 1)
        os._exit(0)

    threading.Thread(target=watch, daemon=True).start()


def main(job: str, claim: str) -> None:
    end_with_parent()
    if hasattr(os, "nice"):  # Windows has none
        os.nice(NICENESS)
    start_django()
    from annotation.jobs import runner
    from annotation.models import Job

    connection_created.connect(runner.bound_transactions)
    for claimed in Job.objects.filter(pk=job, claim=claim).select_related("project"):
        with suppress(runner.Superseded):
            runner.attempt(runner.Run(claimed))


if __name__ == "__main__":
    main(*sys.argv[1:])
