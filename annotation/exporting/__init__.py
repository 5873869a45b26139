"""Taking work out of a project. Pages and the API `start` a job; commands `build` the same file on the spot."""

import time
from collections.abc import Callable
from dataclasses import asdict, replace
from datetime import timedelta
from functools import partial
from typing import Any

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from annotation import archive
from annotation.errors import Refused
from annotation.exporting import tables, training, waiting
from annotation.exporting.options import Content, Options
from annotation.exporting.results import Result, file_stem
from annotation.formats import WRITERS, FormatError, containers
from annotation.jobs import queue
from annotation.jobs.runner import Run, Superseded
from annotation.models import File, Job, Project, Worker

FILE, LIST_OF_CHANGES = "export", "export_changes"  # kinds of file
# An export is a copy of customers' words, and can be made again at any time.
KEEP_FOR = timedelta(days=7)
KEEP_AT_MOST = 10
PATIENCE_SECONDS = 15  # with the update itself, inside a proxy's 30-second timeout


def start(project: Project, user: User | None, options: Options) -> Job:
    """Ask for an export. It runs once the answers just given, and the files just imported, count."""
    options.check(project)
    clear_old(project)
    return queue.enqueue(project, "export", user, arguments=asdict(options))


def hurry(job: Job) -> None:
    """Have an export that is waiting take the labels as they stand."""
    waits = Job.objects.filter(pk=job.pk, state=Job.State.QUEUED)
    waits.update(waits_for=None, arguments=job.arguments | {"wait": False})


def run(run: Run) -> dict[str, Any]:
    project, options = run.project, Options(**run.job.arguments)
    awaited, stage = waiting.next_job(project, options, run.job.created, run.job.result.get("stage", 0))
    if awaited:
        # Back into the queue: waiting here would hold a thread that the awaited job may need.
        with run.step():
            awaited = project.jobs.select_for_update().filter(pk=awaited.pk).first()  # it may be gone by now
            run.mine.update(state=Job.State.QUEUED, waits_for=awaited, result={"stage": stage}, attempts=0, sent=None)
        raise Superseded
    run.report(0.1)
    result = build(project, options)
    run.report(0.8)
    file = File.objects.store(project, FILE, result.content, result.name, result.media_type, run.step)
    listed = None
    if result.left_out or result.changed:
        name = f"{file_stem(project)}-left-out-and-changed.csv"
        listed = File.objects.store(
            project, LIST_OF_CHANGES, result.list_of_changes(), name, WRITERS["csv"].media_type, run.step
        )
    with run.step(file=file):
        return result.report | {"changes_file": listed and listed.pk}


def build(project: Project, options: Options) -> Result:
    options.check(project)
    if options.content == Content.ARCHIVE:
        content, rows = archive.write(project)
        return Result(f"{file_stem(project)}.intentloom.zip", "application/zip", content, {"rows": rows})
    make = {Content.ANSWERS.value: tables.answers, Content.CHANGES.value: tables.changes}
    try:
        with containers.collector_paused():
            result = make.get(options.content, training.training_set)(project, options)
    except FormatError as error:
        raise Refused(str(error)) from error
    result.counts["outdated"] = waiting.outdated(project, options, options.wait)
    return result


def catch_up(project: Project, options: Options, finish: Callable[[Job], None]) -> None:
    """For an export that is no job: `finish` is called with each job to wait for, and returns once that has ended."""
    asked, stage = timezone.now(), 0
    while True:
        job, stage = waiting.next_job(project, options, asked, stage)
        if job is None:
            return
        finish(job)
        project.refresh_from_db(fields=["last_utterance"])


def update_bot(
    project: Project, name: str, bot_file: bytes, options: Options, finish: Callable[[Job], None] | None = None
) -> Result:
    """Put the project's examples into the bot's own file. This is no job, since a job would have to store the file."""
    options = replace(options, format="rasa")  # as for any platform, only sure predictions go unless asked otherwise
    options.check(project)
    if finish is None and not Worker.objects.alive().exists():
        options = replace(options, wait=False)
    catch_up(project, options, finish or partial(_sit_out, deadline=time.monotonic() + PATIENCE_SECONDS))
    try:
        with containers.collector_paused():
            result = training.updated_bot(project, name, bot_file, options.least_confidence)
    except FormatError as error:
        raise Refused(str(error)) from error
    result.counts["outdated"] = waiting.outdated(project, options, options.wait)
    return result


def _sit_out(job: Job, deadline: float) -> None:
    while Job.objects.filter(pk=job.pk).unfinished().exists():
        if time.monotonic() > deadline:
            raise Refused(_("The labels are still being worked out. Try again in a moment."))
        time.sleep(0.1)


def exports(project: Project) -> QuerySet[Job]:
    return project.jobs.filter(kind="export").select_related("file", "author").order_by("-pk")


def download(job: Job, list_of_changes: bool = False) -> File | None:
    if job.state != Job.State.DONE:
        return None
    pk = job.result.get("changes_file") if list_of_changes else job.file_id
    return job.project.files.filter(pk=pk).first() if pk else None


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
