"""A project's labelled utterances, as the "validate" and "train" jobs hand them to `reclassify`."""

from collections.abc import Sequence
from dataclasses import dataclass

from annotation import predicting
from annotation.jobs.runner import Run
from annotation.models import Origin


@dataclass
class Examples:
    stamp: list[int]
    ids: Sequence[int]
    texts: Sequence[str]
    intents: Sequence[int]
    predicted: int  # how many of these labels no person gave


def gather(run: Run) -> Examples:
    project, kind = run.project, run.job.kind
    stamp = predicting.stamp(project)  # first: a change made while we read must show as one made afterwards
    predicting.check(project, kind)
    rows = predicting.examples(project, kind).order_by("pk").values_list("pk", "text", "intent", "origin")
    ids, texts, intents, origins = zip(*rows, strict=True)
    return Examples(stamp, ids, texts, intents, origins.count(Origin.PREDICTION))
