"""Taking work out of a project. Pages and the API `start` a job; commands `build` the same file on the spot."""

import time
from dataclasses import asdict
from datetime import timedelta
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from annotation.errors import Refused
from annotation.exporting import tables, training
from annotation.exporting.options import Content, Options
from annotation.exporting.results import Result, file_stem
from annotation.formats import FormatError, containers
from annotation.jobs import queue
from annotation.jobs.runner import Run
from annotation.models import File, Job, Project, Worker

__all__ = ["Content", "Options", "Result", "build", "clear", "download", "exports", "start", "update_bot"]

FILE, LIST_OF_CHANGES = "export", "export_changes"  # kinds of file
# An export is a copy of customers' words, and can be made again at any time.
KEEP_FOR = timedelta(days=7)
KEEP_AT_MOST = 10
PATIENCE_SECONDS = 15  # with the update itself, inside a proxy's 30-second timeout


def start(project: Project, user: User | None, options: Options) -> Job:
    """Ask for an export. It runs after the pending refit, so that the answers just given count."""
    options.check(project)
    clear_old(project)
    with transaction.atomic():
        return queue.enqueue(project, "export", user, arguments=asdict(options), waits_for=queue.pending_refit(project))


def run(run: Run) -> dict[str, Any]:
    project = run.project
    if run.job.waits_for_id:
        # A refit that a decision overtook stores nothing, and leaves it to the next one.
        _wait_for_labels(project, run.job.created)
    run.report(0.1)
    result = build(project, Options(**run.job.arguments))
    run.report(0.8)
    file = File.objects.store(project, FILE, result.content, result.name, result.media_type)
    listed = None
    if result.left_out or result.changed:
        name = f"{file_stem(project)}-left-out-and-changed.csv"
        listed = File.objects.store(project, LIST_OF_CHANGES, result.list_of_changes(), name, "text/csv; charset=utf-8")
    with run.step(file=file):
        return result.report | {"changes_file": listed and listed.pk}


def build(project: Project, options: Options) -> Result:
    options.check(project)
    if options.content == Content.ARCHIVE:
        from annotation import archive

        content, rows = archive.write(project)
        return Result(f"{file_stem(project)}.intentloom.zip", "application/zip", content, {"rows": rows})
    make = {Content.ANSWERS.value: tables.answers, Content.CHANGES.value: tables.changes}
    try:
        with containers.collector_paused():
            result = make.get(options.content, training.training_set)(project, options)
    except FormatError as error:
        raise Refused(str(error)) from error
    result.counts["outdated"] = options.content != Content.ANSWERS and _outdated(project)
    return result


def update_bot(project: Project, name: str, bot_file: bytes, options: Options, wait: bool = True) -> Result:
    """Put the project's examples into the bot's own file. This is no job, since a job would have to store the file."""
    if wait and not _wait_for_labels(project, timezone.now()):
        raise Refused(_("The intents are still being updated with the latest answers. Try again in a moment."))
    try:
        with containers.collector_paused():
            result = training.updated_bot(project, name, bot_file, options.least_confidence)
    except FormatError as error:
        raise Refused(str(error)) from error
    result.counts["outdated"] = _outdated(project)
    return result


def _wait_for_labels(project: Project, since: Any) -> bool:
    """Give a worker time to take in what was said before `since`. False if it is still at it."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    awaited = queue.pending_refit(project)
    unfinished = Job.objects.filter(pk=awaited and awaited.pk, created__lte=since).unfinished()
    while queue.pending_refit(project) and Worker.objects.alive().exists():
        if not unfinished.exists() and project.progress.filter(created__gte=since).exists():
            break
        if time.monotonic() > deadline:
            return False
        time.sleep(0.1)
    return True


def _outdated(project: Project) -> bool:
    """Whether the labels miss answers that no worker is about to take in."""
    last = project.jobs.filter(kind="refit").order_by("pk").last()
    if last is None or last.state == Job.State.DONE or not project.answers.exists():
        return False
    return not (last.is_unfinished and Worker.objects.alive().exists())


def exports(project: Project) -> QuerySet[Job]:
    return project.jobs.filter(kind="export").select_related("file", "author").order_by("-pk")


def download(job: Job, list_of_changes: bool = False) -> File | None:
    if job.state != Job.State.DONE:
        return None
    return job.project.files.filter(pk=job.result.get("changes_file") if list_of_changes else job.file_id).first()


def clear_old(project: Project) -> None:
    jobs = list(exports(project).exclude(finished=None))
    kept = [job for job in jobs[:KEEP_AT_MOST] if job.created > timezone.now() - KEEP_FOR]
    if old := [job.pk for job in jobs[len(kept) :]]:
        project.jobs.filter(pk__in=old).delete()
    # Files that no job names, unless one that is running is still to name them.
    named = {pk for job in kept for pk in (job.file_id, job.result.get("changes_file")) if pk}
    files = project.files.filter(kind__in=[FILE, LIST_OF_CHANGES]).exclude(pk__in=named)
    later = exports(project).exclude(pk__in=[job.pk for job in jobs]).order_by("created").first()
    for file in files.filter(created__lt=later.created) if later else files:
        file.delete()


def clear(project: Project) -> None:
    """Remove every export, with the texts that its report quotes. One that is running stops."""
    project.jobs.filter(kind="export").delete()
    project.files.filter(kind__in=[FILE, LIST_OF_CHANGES]).delete()
