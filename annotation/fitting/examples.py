"""A project's labelled utterances, as the "validate" and "train" jobs hand them to `reclassify`."""

from dataclasses import dataclass

from annotation import predicting
from annotation.jobs.runner import Run
from annotation.models import Origin, Project


@dataclass
class Examples:
    stamp: list[int]
    ids: list[int]
    texts: list[str]
    intents: list[int]
    predicted: int  # how many of these labels no person gave


def gather(run: Run) -> Examples:
    project, kind = run.project, run.job.kind
    stamp = predicting.stamp(project)  # first: a change made while we read must show as one made afterwards
    predicting.check(project, kind)
    rows = list(predicting.examples(project, kind).order_by("pk").values_list("pk", "text", "intent", "origin"))
    ids, texts, intents, origins = ([row[column] for row in rows] for column in range(4))
    return Examples(stamp, ids, texts, intents, origins.count(Origin.PREDICTION))


def synonyms(project: Project) -> dict[str, str]:
    return {other: value for value, others in project.synonyms.values_list("value", "synonyms") for other in others}
