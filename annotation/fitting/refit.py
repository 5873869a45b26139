"""One refit: take in the answers, refill the queue, then store labels, findings and the estimate."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from itertools import chain, takewhile

import numpy as np

from annotation import bulk, findings
from annotation.fitting import identity
from annotation.fitting.engine import borrow, keep
from annotation.fitting.opinion import Opinion
from annotation.fitting.pairs import refill
from annotation.fitting.snapshot import Snapshot
from annotation.formats.labels import CONFIDENT
from annotation.jobs.runner import Run
from annotation.labels import intent_roots
from annotation.models import File, Finding, Intent, Origin, Project, Utterance
from clustering.evidence import Fit
from clustering.keywords import Description

CONFIDENCE_STEP = 0.02  # a smaller change is not worth a write
# A few answers shift the confidence of most rows. While more are waiting, a shift smaller than this can wait too.
URGENT_STEP = 0.2


class Outdated(Exception):
    """People changed labels during the refit. The refit that their change asked for will store the result."""


def run(run: Run) -> None:
    file = File.objects.newest(run.project, "space")
    if file is None:
        return  # `prepare` asks for a refit when it has made one
    engine = borrow(run, file)
    snapshot, fit = engine.refit(run)

    @contextmanager
    def step() -> Iterator[None]:
        with run.step():
            if not Project.objects.filter(pk=run.project.pk, revision=snapshot.revision).update(
                revision=snapshot.revision
            ):
                raise Outdated
            yield

    refill(run, engine.loop, snapshot)
    with suppress(Outdated):
        findings.replace(run.project, findings.CONFLICTS, _conflicts(run.project, snapshot, fit), step)
        reserved = {intent for intent, _ in snapshot.examples}
        # A name from a file may have no trusted member behind it: our own export, back from a platform, brings none.
        reserved |= set(run.project.all_intents.exclude(name="").filter(declarations=None).values_list("pk", flat=True))
        intents = identity.match(snapshot, fit, reserved)
        new = [cluster for cluster in np.unique(fit.labels).tolist() if cluster >= 0 and cluster not in intents]
        described = engine.describer.describe(fit.labels, engine.space.vectors)
        with step():
            intents |= zip(new, (intent.pk for intent in Intent.create_many(run.project, len(new))), strict=True)
            _store_descriptions(
                run.project, {intents[c]: description for c, description in described.items()}, snapshot
            )
        urgent, others = _changed_labels(run.project, snapshot, fit, intents, engine.anchors)
        for chunk in chain(bulk.portions(urgent), takewhile(lambda _: not _overtaken(run), bulk.portions(others))):
            with step():
                bulk.update(Utterance, ["intent_id", "origin", "confidence", "group"], chunk)
        estimate = asdict(engine.loop.estimate()) | {"intents": len(described), "error_rates": fit.error_rates}
        count = sum(answer.same is not None for answer in snapshot.answers)
        with step():
            run.project.progress.filter(answers__gte=count).delete()
            run.project.progress.create(answers=count, **estimate)
    keep(engine)


def _overtaken(run: Run) -> bool:
    """Whether the next refit is waiting, and no export or training is about to read the confidences."""
    kinds = set(run.project.jobs.unfinished().exclude(pk=run.job.pk).values_list("kind", flat=True))
    return "refit" in kinds and not kinds & {"export", "train"}


def _conflicts(project: Project, snapshot: Snapshot, fit: Fit) -> list[Finding]:
    ids, found = snapshot.answer_ids, []
    for conflict in fit.conflicts:
        if conflict.answer < len(ids):
            kind, answer = findings.CONFLICTS[len(conflict.intents)], ids[conflict.answer]
            finding = Finding(project=project, kind=kind, key=findings.key(kind, answer=answer), answer_id=answer)
            finding.intent_id, finding.suggestion_id = [*map(int, conflict.intents), None, None][:2]
            finding.details = {"chain": [ids[link] for link in conflict.chain if link < len(ids)]}
            found.append(finding)
    return found


def _store_descriptions(project: Project, described: dict[int, Description], snapshot: Snapshot) -> None:
    fields = ["suggested_name", "keywords", "typical_id"]
    stored = {pk: rest for pk, *rest in project.all_intents.filter(pk__in=described).values_list("pk", *fields)}
    fresh = {pk: [d.name, list(d.keywords), int(snapshot.ids[d.representative])] for pk, d in described.items()}
    rows = [
        (name, json.dumps(words), typical, pk)
        for pk, (name, words, typical) in fresh.items()
        if fresh[pk] != stored[pk]
    ]
    bulk.update(Intent, fields, rows)


def _changed_labels(
    project: Project, snapshot: Snapshot, fit: Fit, intents: dict[int, int], anchors: dict[int, int]
) -> tuple[list[tuple], list[tuple]]:
    """(intent, origin, confidence, group, id) for each utterance that is stored otherwise: the urgent, and the rest."""
    by_cluster = np.zeros(int(fit.labels.max()) + 2, "i8")
    by_cluster[list(intents)] = list(intents.values())
    answered = np.zeros(len(fit.labels), bool)
    answered[[row for answer in snapshot.answers if answer.same is not None for row in answer[:2]]] = True
    origins = np.where(fit.placed & answered, Origin.ANSWERS.value, Origin.PREDICTION.value)
    origins = np.where(snapshot.fixed, snapshot.origins, origins)
    confidence = np.where(snapshot.fixed, 1, fit.confidence)
    # The engine is sure of an anchor only because we told it to be; a name confirms no predicted member.
    guessed = [row for row in anchors if not answered[row]]
    confidence[guessed] = snapshot.confidence[guessed]
    labels, groups = by_cluster[fit.labels], snapshot.ids[fit.groups]
    # The engine must put every row somewhere; triage knows which ones fit none of the intents.
    ceilings = Opinion.load(project).ceilings(snapshot.ids, labels, intent_roots(project))
    confidence = np.where(origins == Origin.PREDICTION.value, np.minimum(confidence, ceilings), confidence)
    differs = (labels != snapshot.intents) | (origins != snapshot.origins) | (groups != snapshot.groups)
    shift = abs(confidence - snapshot.confidence)
    changed = (differs | (shift > CONFIDENCE_STEP)) & snapshot.active & (labels > 0)
    urgent = changed & (
        differs | (shift > URGENT_STEP) | ((snapshot.confidence >= CONFIDENT) & (confidence < CONFIDENT))
    )
    columns = (labels, origins, confidence.astype(float).round(3), groups, snapshot.ids)

    def rows(chosen: np.ndarray) -> list[tuple]:
        return list(zip(*(column[chosen].tolist() for column in columns), strict=True))

    return rows(urgent), rows(changed & ~urgent)
