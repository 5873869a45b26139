"""Erasing utterances for good: the one exception to a log that only grows.

It is a job, so that a worker finishes what a crash interrupts. Whatever was computed from the project's texts is thrown
away whole and computed again, which is surer than searching it.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

import msgspec
from django.contrib.auth.models import User
from django.db.models import BigIntegerField, Exists, OuterRef, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from annotation import bulk, compacting, deleting, findings, predicting
from annotation.access import open_project
from annotation.errors import Refused
from annotation.formats.records import Dataset
from annotation.importing.writer import digest
from annotation.jobs import queue
from annotation.jobs.runner import Run, run_job
from annotation.models import Chunk, Decision, File, Import, Job, Placement, Project, Role, SourceRow, State
from annotation.models.jobs import JobQuerySet

AT_ONCE = 2000  # more are left to a worker, and every page shows its progress
UPLOAD, DISCARDED = "upload", "discarded"
# These bring in people's work, so they start over. Other jobs only compute, and are dropped.
RESUMED = ["import", "undo_import", "restore"]
# No job would find these again, and they hold nothing of any utterance but their own.
STANDING_FINDINGS = [findings.RELABELLED, findings.TWO_LABELS, findings.FLAGGED]
ON_UTTERANCES = [Decision.Kind.MOVE, Decision.Kind.CONFIRM, Decision.Kind.SET_ASIDE, Decision.Kind.RESTORE]


def erase(project: Project, user: User, ids: Iterable[int]) -> int:
    """Erase these utterances; say how many. Up to `AT_ONCE`, they are gone on return, with or without a worker."""
    open_project(user, project.pk, Role.ADMIN, changes=True)
    wanted = sorted(set(ids))
    if not wanted:
        raise Refused(_("Select at least one utterance first."))
    if not 0 < wanted[0] <= wanted[-1] <= BigIntegerField.MAX_BIGINT or len(_keys(project, wanted)) < len(wanted):
        raise Refused(_("Some of these utterances are not in the project. Reload the page."))
    _start(project, user, {"ids": wanted}, here=len(wanted) <= AT_ONCE)
    return len(wanted)


def undone_rows(project: Project) -> QuerySet[SourceRow]:
    return SourceRow.objects.filter(batch__project=project, batch__status=Import.Status.UNDONE)


def erase_undone(project: Project, user: User) -> None:
    """Erase what undone imports have left: their own utterances, which no list shows, and their rows of the others."""
    open_project(user, project.pk, Role.ADMIN, changes=True)
    if project.jobs.filter(kind__in=["import", "undo_import"]).unfinished().exists():
        raise Refused(_("The labels are still being worked out. Try again in a moment."))
    ids = list(project.all_utterances.filter(state=State.REMOVED).values_list("pk", flat=True))
    _start(project, user, {"ids": ids, "undone": True}, here=undone_rows(project).count() <= AT_ONCE)


def _start(project: Project, user: User, arguments: dict[str, Any], here: bool) -> None:
    job = queue.enqueue(project, "erase", user, arguments=arguments, sent=timezone.now() if here else None)
    if here:
        run_job(job.pk)
    predicting.forget(project)
    if here and (stuck := Job.objects.filter(pk=job.pk).exclude(state=Job.State.DONE).first()):
        raise Refused(stuck.error or _("They are not erased yet: a worker will do it after the erasure in hand."))


def run(run: Run) -> dict[str, int]:
    project, ids = run.project, run.job.arguments["ids"]
    keys = _keys(project, ids)
    # These come first because they need the keys, which a second attempt would no longer find.
    _clean_uploads(run, keys)
    _clean_kept_parts(run, keys)
    for number, chunk in enumerate(bulk.chunks(ids, deleting.ROWS_PER_DELETE)):
        with run.step():
            _delete(project, chunk)
        run.report(0.9 * number * deleting.ROWS_PER_DELETE / len(ids))
    if run.job.arguments.get("undone"):
        _clear_undone(run)
    with run.step():
        _stop_jobs(run)
        _forget_ids(project, set(ids))
        _discard_computed(project)
    discarded = project.files.filter(kind=DISCARDED)
    deleting.drain(run, Chunk.objects.filter(file__in=discarded), deleting.CHUNKS_PER_DELETE)
    with run.step():
        discarded.delete()
    compacting.after_erasing()
    return {"erased": len(ids)}


def _keys(project: Project, ids: Sequence[int]) -> set[str]:
    keys = project.all_utterances.values_list("key", flat=True)
    return {key for chunk in bulk.chunks(ids) for key in keys.filter(pk__in=chunk)}


def _clean_uploads(run: Run, keys: set[str]) -> None:
    """An import that has yet to finish goes on without these rows."""
    for file in run.project.files.filter(kind=UPLOAD, size__isnull=False):
        content = file.read()
        if len(content) < (file.size or 0):
            continue  # its import has just ended
        dataset = msgspec.json.decode(content, type=Dataset)
        if (cleaned := _without(dataset, keys)) == dataset:
            continue
        copy = File.objects.store(run.project, UPLOAD, msgspec.json.encode(cleaned), step=run.step)
        with run.step():
            readers = run.project.jobs.filter(file=file)
            _start_over(readers.filter(state=Job.State.RUNNING))
            unwanted = [file.pk] if readers.update(file=copy) else [file.pk, copy.pk]
            File.objects.filter(pk__in=unwanted).update(kind=DISCARDED)


def _without(dataset: Dataset, keys: set[str]) -> Dataset:
    kept = [position for position, record in enumerate(dataset.records) if digest(record.text) not in keys]
    moved = {old: new for new, old in enumerate(kept)}
    answers = [given for given in dataset.constraints if given.left in moved and given.right in moved]
    return replace(
        dataset,
        records=[dataset.records[position] for position in kept],
        constraints=[replace(given, left=moved[given.left], right=moved[given.right]) for given in answers],
        # The import has its own copy of the first, and no use for the others, which may quote a row.
        kept={},
        notes=[],
        doubts={},
    )


def _clean_kept_parts(run: Run, keys: set[str]) -> None:
    """A platform's file may say an utterance again outside its examples, as a line of a lookup table for one."""
    from annotation.formats.yamlnodes import with_strings_changed

    def without_lines(text: str) -> str:
        return "".join(line for line in text.splitlines(True) if digest(line.strip().removeprefix("- ")) not in keys)

    for pk, kept in run.project.imports.exclude(kept={}).values_list("pk", "kept"):
        cleaned = _strings(kept, lambda yaml: with_strings_changed(yaml, without_lines))
        if cleaned != _strings(kept, lambda yaml: with_strings_changed(yaml, str)):
            with run.step():
                run.project.imports.filter(pk=pk).update(kept=cleaned)


def _strings(value: Any, change: Callable[[str], str]) -> Any:
    return {key: _strings(inner, change) for key, inner in value.items()} if isinstance(value, dict) else change(value)


def _delete(project: Project, ids: Sequence[int]) -> None:
    """The foreign keys take along source rows, answers, corrections, placements, vectors, pairs and findings."""
    project.revise()
    touched = set(Placement.objects.filter(utterance__in=ids).values_list("decision", flat=True))
    project.all_utterances.filter(pk__in=ids).only("pk").delete()
    project.decisions.filter(pk__in=touched, kind__in=ON_UTTERANCES, placements=None).delete()


def _clear_undone(run: Run) -> None:
    """An utterance that another import brought keeps that one's rows."""
    standing = SourceRow.objects.filter(utterance=OuterRef("utterance"), batch__status=Import.Status.DONE)
    deleting.drain(run, undone_rows(run.project).filter(Exists(standing)))
    with run.step():
        run.project.imports.filter(status=Import.Status.UNDONE).update(kept={})


def _start_over(jobs: JobQuerySet) -> None:
    jobs.update(state=Job.State.QUEUED, claim=None, attempts=0, progress=0, error="", sent=None, finished=None)


def _stop_jobs(run: Run) -> None:
    """A running job holds the texts in its memory. From here on it can write nothing."""
    jobs = run.project.jobs.exclude(kind__in=["erase", "delete"])
    # An import may have tripped over a row that vanished under it.
    disturbed = Q(state=Job.State.RUNNING) | Q(state=Job.State.FAILED, finished__gte=run.job.created)
    # Locks are taken in everyone else's order, or PostgreSQL would deadlock: running jobs, project, waiting jobs.
    jobs.filter(state=Job.State.RUNNING).update(claim=None)
    run.project.revise()
    _start_over(jobs.filter(disturbed, kind__in=RESUMED))
    jobs.filter(kind__in=RESUMED).exclude(error="").update(error="The cause went with some erased utterances.")
    jobs.exclude(kind__in=RESUMED).delete()


def _forget_ids(project: Project, ids: set[int]) -> None:
    lists = [
        (project.all_intents, "examples"),
        (project.decisions, "examples"),
        (project.decisions, "target_examples"),
    ]
    for rows, field in lists:
        for pk, examples in rows.exclude(**{field: []}).values_list("pk", field):
            if not ids.isdisjoint(examples):
                rows.filter(pk=pk).update(**{field: [example for example in examples if example not in ids]})


def _discard_computed(project: Project) -> None:
    project.files.exclude(kind=UPLOAD).update(kind=DISCARDED)
    project.findings.exclude(kind__in=STANDING_FINDINGS).delete()
    project.all_intents.update(suggested_name="", keywords=[])
    queue.request(project, "prepare")
