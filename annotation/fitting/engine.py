"""A project's engine, kept warm in the worker between refits. A cold one resumes from the labels in the database."""

import threading
from collections import OrderedDict
from functools import cached_property

import numpy as np

from annotation.errors import Refused
from annotation.fitting import identity, prepare
from annotation.fitting.embeddings import embed
from annotation.fitting.snapshot import Snapshot, take
from annotation.jobs.runner import Run
from annotation.models import File
from clustering import InteractiveClustering
from clustering.evidence import Fit
from clustering.keywords import Describer
from clustering.loop import Loop

WARM_PROJECTS = 4

_warm: OrderedDict[int, "Engine"] = OrderedDict()
_warm_lock = threading.Lock()


class Engine:
    def __init__(self, run: Run, file: File) -> None:
        self.project, self.file, self.version = run.project, file.pk, _version(run, file)
        self.ids, self.space = prepare.load(file)
        self.row_of = {pk: row for row, pk in enumerate(self.ids.tolist())}
        self.loop = self._published(run) if self.project.method else InteractiveClustering.from_space(self.space)
        self.anchors: dict[int, int] = {}
        self.seen: tuple[int, int] | None = None  # the project's revision and last refit, as this engine left them

    def texts(self) -> list[str]:
        stored = dict(self.project.all_utterances.values_list("pk", "text"))
        return [stored.get(pk, "") for pk in self.row_of]

    def _published(self, run: Run) -> Loop:
        from clustering.published import Method, PublishedClustering

        method, texts, language = Method(**self.project.method), self.texts(), self.project.language
        try:
            method.check(len(texts), language)
        except ValueError as error:
            raise Refused(str(error)) from error
        return PublishedClustering(texts, method, language=language, embeddings=embed(run, list(self.row_of), texts))

    @cached_property
    def describer(self) -> Describer:
        return Describer(self.texts(), self.project.language)

    def refit(self, run: Run) -> tuple[Snapshot, Fit]:
        snapshot = take(run.project, self.ids, self.row_of)
        stored = np.where(snapshot.intents > 0, snapshot.intents, -1)
        pinned = {intent for intent, _ in snapshot.examples} | set(snapshot.intents[snapshot.fixed].tolist())
        anchors = identity.anchor(snapshot, stored, {intent: intent for intent in pinned}, self.anchors)
        # Our own last clusters are the better start, unless people or another worker have changed the labels since.
        in_step = self.seen == (snapshot.revision, run.project.fitted_job) or not snapshot.intents.any()
        start = None if in_step else np.where(stored < 0, -1, np.unique(stored, return_inverse=True)[1])
        self.loop.update(snapshot.evidence(anchors), start)
        fit = self.loop.fit()
        # A split may have left an anchor with the smaller part of its examples.
        moved = identity.anchor(snapshot, fit.labels, {c: int(name) for c, name in fit.intents.items()}, anchors)
        if any(fit.intents.get(int(fit.labels[row])) != str(intent) for row, intent in moved.items()):
            anchors = moved
            self.loop.update(snapshot.evidence(anchors), fit.labels)
            fit = self.loop.fit()
        self.anchors, self.seen = anchors, (snapshot.revision, run.job.pk)
        return snapshot, fit


def _version(run: Run, file: File) -> tuple[object, ...]:
    return file.pk, file.created, run.project.method


def borrow(run: Run, file: File) -> Engine:
    """The engine is the caller's alone until `keep`: a stalled run and its successor never share one."""
    with _warm_lock:
        engine = _warm.pop(run.project.pk, None)
    if engine and engine.version == _version(run, file):
        return engine
    del engine  # before loading the next, which is as large
    return Engine(run, file)


def forget_stale() -> None:
    """Drop the engines whose space is gone, for they hold the words of erased utterances and deleted projects."""
    with _warm_lock:
        files = {engine.file: project for project, engine in _warm.items()}
    for file in files.keys() - set(File.objects.filter(pk__in=files).values_list("pk", flat=True)):
        with _warm_lock:
            _warm.pop(files[file], None)


def keep(engine: Engine) -> None:
    with _warm_lock:
        _warm[engine.project.pk] = engine
        while len(_warm) > WARM_PROJECTS:
            _warm.popitem(last=False)
