"""Removing much from the database without holding up those who are writing to it."""

from django.db.models import QuerySet

from annotation import bulk, compacting, predicting
from annotation.jobs.runner import Run
from annotation.models import Chunk, Placement, Project, SourceRow, Vector

ROWS_PER_DELETE = 500  # the ORM follows each row into every table that points at it
CHUNKS_PER_DELETE = 2


def drain(run: Run, rows: QuerySet, size: int = ROWS_PER_DELETE) -> None:
    for chunk in bulk.chunks(list(rows.values_list("pk", flat=True)), size):
        with run.step():
            rows.model.objects.filter(pk__in=chunk).only("pk").delete()


def run(run: Run) -> None:
    """Remove a project that `projects.delete` has hidden. This job goes with it."""
    project = run.project
    drain(run, Chunk.objects.filter(file__project=project), CHUNKS_PER_DELETE)
    # What points at utterances goes first, so that no step has more to do than its own rows.
    for rows in (
        Vector.objects.filter(utterance__project=project),
        SourceRow.objects.filter(batch__project=project),
        Placement.objects.filter(decision__project=project),
        project.findings.all(),
        project.decisions.all(),
        project.answers.all(),
        project.progress.all(),
        project.all_utterances.all(),
        project.all_intents.all(),
    ):
        drain(run, rows)
    with run.step():
        Project.objects.filter(pk=project.pk).delete()
    predicting.forget(project)
    compacting.after_erasing()
