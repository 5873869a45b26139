"""Cross-validating the current labels. The report is stored as JSON, with intents and utterances by their ids."""

import json
from dataclasses import asdict

from annotation import predicting, synonyms
from annotation.errors import Refused
from annotation.fitting import examples
from annotation.fitting.embeddings import embed
from annotation.jobs.runner import Run
from annotation.models import File
from reclassify import TooFewExamples, validate


def run(run: Run) -> dict[str, float]:
    project, given = run.project, examples.gather(run)
    try:
        found = validate(
            given.texts,
            [str(intent) for intent in given.intents],
            project.language,
            embeddings=embed(run, given.ids, given.texts),
            synonyms=synonyms.mapping(project),
            words_only=project.words_only,
        )
    except TooFewExamples as error:
        raise Refused(str(error)) from error
    summary = {"accuracy": found.accuracy, "macro_f1": found.macro_f1, "examples": found.examples}
    report = summary | {
        "stamp": given.stamp,
        "labelled": len(given.ids),
        "predicted": given.predicted,
        "intents": [asdict(score) | {"intent": int(score.intent)} for score in found.intents],
        "confusions": [
            {"intent": int(c.intent), "taken_for": int(c.taken_for), "utterances": [given.ids[i] for i in c.indices]}
            for c in found.confusions
        ],
        "untested": [int(intent) for intent in found.untested],
    }
    File.objects.replace(project, predicting.VALIDATION, json.dumps(report).encode(), step=run.step)
    return summary
