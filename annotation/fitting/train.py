"""Training a project's classifier. A JSON report beside the model says what it learnt from, and each name's intent."""

import json
from itertools import chain, count

from annotation import predicting, synonyms
from annotation.errors import Refused
from annotation.fitting import examples
from annotation.fitting.embeddings import embed, load_encoder
from annotation.jobs.runner import Run
from annotation.models import File, Project, State
from reclassify import Classifier, TooFewExamples


def run(run: Run) -> dict[str, int]:
    project, given = run.project, examples.gather(run)
    strange = dict(project.utterances.filter(state=State.OUT_OF_SCOPE).order_by("pk").values_list("pk", "text"))
    names = _names(project, set(given.intents))
    try:
        classifier = Classifier.train(
            given.texts,
            [names[intent] for intent in given.intents],
            project.language,
            out_of_scope=list(strange.values()),
            embeddings=embed(run, [*given.ids, *strange], [*given.texts, *strange.values()]),
            synonyms=synonyms.mapping(project),
            encoder=None if project.words_only else load_encoder(project),
            words_only=project.words_only,
        )
    except TooFewExamples as error:
        raise Refused(str(error)) from error
    summary = {
        "examples": len(given.ids),
        "predicted": given.predicted,
        "out_of_scope": len(strange),
        "left_out": max(0, project.utterances.active().count() - len(given.ids)),
    }
    model = File.objects.replace(project, predicting.MODEL, classifier.to_bytes(), step=run.step)
    report = summary | {"stamp": given.stamp, "file": model.pk, "intents": {name: pk for pk, name in names.items()}}
    File.objects.replace(project, predicting.TRAINING, json.dumps(report).encode(), step=run.step)
    return summary


def _names(project: Project, wanted: set[int]) -> dict[int, str]:
    """A different name for each intent. A suggested one may be the same as one that people gave, and gives way."""
    taken: dict[str, int] = {}
    for intent in sorted(project.all_intents.order_by("pk"), key=lambda intent: not intent.name):
        if intent.pk in wanted:
            names = chain([intent.title], (f"{intent.title} {number}" for number in count(2)))
            taken[next(name for name in names if name not in taken)] = intent.pk
    return {pk: name for name, pk in taken.items()}
