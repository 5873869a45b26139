"""What an export waits for, so that its labels reflect all that was imported and answered before it was asked for."""

from datetime import datetime

from django.db.models import Exists, OuterRef

from annotation import findings
from annotation.exporting.options import Content, Options
from annotation.models import FIXED, Finding, Job, Origin, Project

# Each is waited for once, in this order: while experts answer, some refit is always pending.
# The review lowers the confidence of rows that fit no intent, and the refit that it asks for stores that.
STAGES = ["import", "restore", "undo_import", "prepare", "refit", "review", "refit", "overtaken refit"]


def next_job(project: Project, options: Options, asked: datetime, stage: int = 0) -> tuple[Job | None, int]:
    """The job to wait for at this stage or a later one, if any, and the stage to go on from once it has ended."""
    kinds = _kinds(project, options) if options.wait else set()
    for position, kind in list(enumerate(STAGES))[stage:]:
        # A refit that a decision overtakes stores nothing, and leaves that to the next one.
        if kind == STAGES[-1] and not project.progress.filter(created__gte=asked).exists():
            kind = "refit"
        if kind in kinds and (job := project.jobs.unfinished().filter(kind=kind).order_by("pk").last()):
            return job, position + 1
    return None, len(STAGES)


def _kinds(project: Project, options: Options) -> set[str]:
    """Encoding takes minutes, and is no use to a project whose every label is a person's."""
    kinds = {"import", "restore", "undo_import"}
    if options.content == Content.ARCHIVE:
        return kinds
    if options.content == Content.ANSWERS:
        return kinds | {"refit"}
    two_labels = Finding.objects.filter(utterance=OuterRef("pk"), kind=findings.TWO_LABELS)
    if not project.utterances.active().exclude(origin__in=FIXED).filter(~Exists(two_labels)).exists():
        return kinds
    if options.confirmed_only:
        return kinds | {"refit"}
    reviewed = project.utterances.exclude(intent=None).exclude(origin=Origin.PREDICTION).exists()
    return kinds | {"prepare", "refit"} | ({"review"} if reviewed else set())


def outdated(project: Project, options: Options, waited: bool) -> bool:
    """Whether work that bears on the labels has failed, or was not waited for."""
    kinds = _kinds(project, options) - {"import"}
    latest = (project.jobs.filter(kind=kind).order_by("pk").last() for kind in kinds)
    return any(job.state == Job.State.FAILED or (job.is_unfinished and not waited) for job in latest if job)
