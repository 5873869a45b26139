"""A project's classifier and its cross-validation: asking for them, reading what the jobs stored, and predicting."""

import json
import threading
from collections import OrderedDict
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from django.db import transaction
from django.db.models import Count, Max, Q
from django.utils.translation import gettext as _

from annotation.errors import Refused
from annotation.formats.labels import CONFIDENT
from annotation.formats.limits import MAX_TEXT_CHARACTERS
from annotation.jobs import queue
from annotation.models import File, Job, Origin, Project
from annotation.models.utterances import UtteranceQuerySet
from reclassify import Prediction

if TYPE_CHECKING:
    from reclassify import Classifier

# Kinds of file. The two reports are JSON; the one on training names the model's file.
MODEL, TRAINING, VALIDATION = "classifier", "training", "validation"
MOST_TEXTS = 1000  # at once: a few seconds of a web thread
WARM_MODELS = 2

_warm: OrderedDict[tuple[object, ...], "Classifier"] = OrderedDict()
_warm_lock = threading.Lock()


def examples(project: Project, kind: str) -> UtteranceQuerySet:
    """What a job learns from. Validation judges every label; a classifier must not learn the engine's doubts."""
    labelled = project.utterances.active().exclude(intent=None)
    return labelled.filter(~Q(origin=Origin.PREDICTION) | Q(confidence__gte=CONFIDENT)) if kind == "train" else labelled


def check(project: Project, kind: str) -> None:
    """Refuse a job that has too little to learn from."""
    sizes = examples(project, kind).values("intent").annotate(size=Count("pk"))
    if kind == "train" and sizes.count() < 2:
        raise Refused(_("Training needs sure labels in two intents or more. Answer more pairs, or confirm labels."))
    if kind == "validate" and sizes.filter(size__gt=1).count() < 2:
        raise Refused(_("This needs two intents or more, with at least two utterances each."))


@transaction.atomic
def request(project: Project, kind: str) -> Job:
    """Ask for a "train" or a "validate" job. It waits until the labels reflect every answer given so far."""
    check(project, kind)
    project.jobs.filter(kind=kind, state=Job.State.FAILED).delete()
    queue.request(project, kind, after=queue.pending_refit(project))
    return project.jobs.filter(kind=kind).latest("pk")


def stamp(project: Project) -> list[int]:
    """Changes whenever people do something that may change a label."""
    answers = project.answers.live().aggregate(count=Count("pk"), last=Max("pk"))
    return [Project.objects.get(pk=project.pk).revision, answers["count"], answers["last"] or 0]


def _report(project: Project, kind: str) -> dict[str, Any] | None:
    file = File.objects.newest(project, kind)
    content = file.read() if file else b""
    return json.loads(content) | {"created": file.created} if file and content else None


def validation(project: Project) -> dict[str, Any] | None:
    """The last cross-validation, as `annotation.fitting.validate` describes it."""
    return _report(project, VALIDATION)


def training(project: Project) -> dict[str, Any] | None:
    """What the classifier was trained on, as `annotation.fitting.train` describes it."""
    return _report(project, TRAINING)


def model_file(project: Project) -> File:
    report = training(project)
    file = project.files.filter(kind=MODEL, pk=report["file"]).first() if report else None
    if file is None:
        raise Refused(_("This project has no classifier yet. Train one first."))
    return file


def predict(project: Project, texts: Sequence[str], top: int = 3) -> list[Prediction]:
    """Intents have the names that they had when the classifier was trained, as in the downloaded file."""
    if len(texts) > MOST_TEXTS:
        raise Refused(_("Send at most %(limit)s texts at once.") % {"limit": MOST_TEXTS})
    if any(len(text) > MAX_TEXT_CHARACTERS for text in texts):
        raise Refused(_("A text has between 1 and %(limit)s characters.") % {"limit": MAX_TEXT_CHARACTERS})
    classifier = _load(model_file(project))
    from clustering.encoder import EncoderUnavailable

    try:
        return classifier.predict(list(texts), top)
    except (EncoderUnavailable, ValueError) as error:
        raise Refused(str(error)) from error


def _load(file: File) -> "Classifier":
    from reclassify import Classifier

    key = (file.project_id, file.pk, file.created)
    with _warm_lock:
        if key not in _warm:
            try:
                _warm[key] = Classifier.from_bytes(file.read())
            except ValueError as error:
                raise Refused(str(error)) from error
        _warm.move_to_end(key)
        while len(_warm) > WARM_MODELS:
            _warm.popitem(last=False)
        return _warm[key]


def forget(project: Project) -> None:
    """Drop this process's copies of a project's classifier."""
    with _warm_lock:
        for key in [key for key in _warm if key[0] == project.pk]:
            del _warm[key]
