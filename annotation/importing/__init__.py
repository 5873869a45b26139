"""Bringing a file's rows into a project, and taking them out again.

Rows are written in short transactions, out of sight. One last transaction shows them all, so an import that fails
leaves the project as it was.
"""

from collections.abc import Collection, Iterable

import msgspec
from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from annotation import bulk, compacting, findings, labels
from annotation.errors import Refused
from annotation.formats.records import Dataset
from annotation.importing.disagreements import disagreements
from annotation.importing.writer import Writer
from annotation.jobs import queue
from annotation.jobs.runner import Run
from annotation.models import (
    File,
    Import,
    Job,
    Project,
    SourceRow,
    State,
)
from clustering.evidence import check_intents


def check(dataset: Dataset, known: Iterable[str] = ()) -> None:
    """Refuse what a project could do nothing with. `known` are the intents that the file's would join."""
    if not dataset.records and not dataset.values:
        raise Refused(_("This file holds no utterance."))
    names = {*known, *(record.intent for record in dataset.records)}
    try:
        check_intents(name.strip().casefold() for name in names if name)
    except ValueError as error:
        raise Refused(str(error)) from None


def start(
    project: Project, user: User | None, name: str, dataset: Dataset, trusted: bool, out_of_scope: Collection[str] = ()
) -> Import:
    """Hand what was read to a job. The file itself, with any secret in it, is never stored."""
    check(dataset, project.intents.values_list("name", flat=True) if trusted else ())
    rows = File.objects.store(project, "upload", msgspec.json.encode(dataset))
    with transaction.atomic():
        # The first import of a text gives it its label, so a later one must not overtake it in the queue.
        earlier = project.jobs.unfinished().filter(kind="import").order_by("pk").last()
        return project.imports.create(
            name=name,
            format=dataset.format,
            trusted=trusted,
            out_of_scope=sorted(out_of_scope),
            kept=dataset.kept,
            author=user,
            job=queue.enqueue(project, "import", user, file=rows, waits_for=earlier),
        )


def run_import(run: Run) -> dict[str, int]:
    if run.job.arguments.get("discard"):
        _clear_unfinished(run)
        with run.step():
            File.objects.filter(pk=run.job.file_id or 0).delete()
            Import.objects.filter(job=run.job).delete()
        compacting.after_erasing()
        return {}
    batch = Import.objects.get(job=run.job)
    if batch.status == Import.Status.PENDING:
        if run.job.file is None:
            raise Refused("The rows of this import were erased before it ran. Import the file again.")
        _clear_unfinished(run)
        Writer(run, batch, msgspec.json.decode(run.job.file.read(), type=Dataset)).write()
    revived = batch.rows.filter(utterance__state=State.REMOVED)
    resettle(run, list(revived.values_list("utterance", flat=True)))
    with run.step():
        File.objects.filter(pk=run.job.file_id or 0).delete()
    return batch.report


def _clear_unfinished(run: Run) -> None:
    """Remove what a stopped import left behind. A project's imports run one at a time."""
    project = run.project
    for leftovers in (
        SourceRow.objects.filter(batch__project=project, batch__status=Import.Status.PENDING),
        project.all_utterances.filter(pk__gt=project.last_utterance),
    ):
        for chunk in bulk.portions(list(leftovers.values_list("pk", flat=True))):
            with run.step():
                leftovers.model.objects.filter(pk__in=chunk).delete()


@transaction.atomic
def undo(project: Project, user: User, batch: Import) -> Job:
    """Take out the utterances that only this import brought. Work on them is kept, and counts again if they return.

    Of an import that failed or was cancelled, no text is kept.
    """
    stopped = project.jobs.filter(pk=batch.job_id or 0, state__in=[Job.State.FAILED, Job.State.CANCELLED])
    if batch.status == Import.Status.PENDING and stopped.update(arguments={"discard": True}):
        # Its own job clears up, since only one import of a project runs at a time.
        queue.retry(stopped.get())
        return project.jobs.get(pk=batch.job_id or 0)
    project.revise()
    if not project.imports.filter(pk=batch.pk, status=Import.Status.DONE).update(status=Import.Status.UNDONE):
        raise Refused(_("Only a finished import can be undone."))
    batch.answers.live().update(withdrawn=timezone.now())
    batch.synonyms.all().delete()
    labels.replay_intents(project)
    return queue.enqueue(project, "undo_import", user, arguments={"import": batch.pk})


def run_undo(run: Run) -> None:
    rows = SourceRow.objects.filter(batch=run.job.arguments["import"])
    resettle(run, list(rows.values_list("utterance", flat=True)))


def resettle(run: Run, ids: list[int]) -> None:
    """Settle these utterances in short steps, then ask for all that follows a change of the project's rows."""
    for chunk in bulk.portions(ids):
        with run.step():
            run.project.revise()
            labels.settle(run.project, chunk)
    kinds = [findings.RELABELLED, findings.TWO_LABELS]
    findings.replace(run.project, kinds, disagreements(run.project), run.step)
    with run.step():
        queue.request(run.project, "prepare")
