"""For commands that work on this install's projects, whether or not a server is running."""

import logging
import threading
import time
from contextlib import suppress
from typing import TYPE_CHECKING

from annotation.cli import start_django

if TYPE_CHECKING:
    from annotation.models import Job, Project

POLL_SECONDS = 0.1


def open_install() -> None:
    start_django()
    logging.getLogger("annotation").setLevel(logging.WARNING)  # a line for each job belongs in a server's log
    from annotation import upgrading

    upgrading.migrate()


def find_project(name: str) -> "Project":
    """By its name or its number."""
    from annotation.models import Project

    projects = list(Project.objects.filter(deleted=False).order_by("pk"))
    found = [project for project in projects if str(project.pk) == name]
    found = found or [project for project in projects if project.name.casefold() == name.strip().casefold()]
    if len(found) == 1:
        return found[0]
    listed = ", ".join(f"{project.pk} “{project.name}”" for project in found or projects)
    if found:
        raise ValueError(f"Several projects are called “{name}”. Give the number of one: {listed}.")
    raise ValueError(
        f"There is no project “{name}”. " + (f"There are: {listed}." if listed else "This install has none.")
    )


def finish(job: "Job") -> None:
    """Return once a job has ended. Where no worker is running, it is done here. A terminal shows its progress."""
    from django.db import DatabaseError, connection
    from rich.console import Console
    from rich.progress import Progress

    from annotation.jobs.runner import claimable, run_job
    from annotation.models import Job, Worker

    row, ended, errors = Job.objects.filter(pk=job.pk), threading.Event(), Console(stderr=True)
    bar = Progress(console=errors, transient=True, disable=not errors.is_terminal)
    task = bar.add_task(job.title, total=1)

    def follow() -> None:
        while not ended.wait(POLL_SECONDS):
            with suppress(DatabaseError):
                bar.update(task, completed=row.values_list("progress", flat=True).first())
        connection.close()

    with bar:
        if errors.is_terminal:
            threading.Thread(target=follow, daemon=True).start()
        try:
            while row.unfinished().exists():
                # Before it may come an earlier job of its kind, and the job that it waits for.
                kinds = {job.kind, *row.exclude(waits_for=None).values_list("waits_for__kind", flat=True)}
                due = claimable().filter(project=job.project_id, kind__in=kinds).order_by("pk").first()
                if due and not Worker.objects.alive().exists():
                    run_job(due.pk)
                else:
                    time.sleep(POLL_SECONDS)
        finally:
            ended.set()
