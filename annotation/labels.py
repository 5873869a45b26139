"""Replaying decisions and imports onto intents and utterances.

A label comes from, strongest first: a decision, a trusted import, answers, a prediction. The first two are worked out
here, at once; refits fill in the others.
"""

import json
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from django.db.models import Min, Q
from django.db.models.expressions import RawSQL

from annotation import bulk
from annotation.models import (
    FIXED,
    Decision,
    Declaration,
    Import,
    Intent,
    Origin,
    Placement,
    Project,
    SourceRow,
    State,
    Utterance,
)

Roots = dict[int, int | None]


class Label(NamedTuple):
    state: str
    intent_id: int | None
    origin: str
    confidence: float | None


UNLABELLED = Label(State.ACTIVE, None, "", None)
REMOVED = Label(State.REMOVED, None, "", None)


def intent_roots(project: Project) -> Roots:
    """What each intent has become: itself, the one that it was merged into, or None once deleted."""
    rows = {pk: (into, gone) for pk, into, gone in project.all_intents.values_list("pk", "merged_into", "deleted")}

    def root(pk: int) -> int | None:
        while into := rows[pk][0]:
            pk = into
        return None if rows[pk][1] else pk

    return {pk: root(pk) for pk in rows}


def replay_intents(project: Project) -> None:
    """Work out every intent's name, description and fate from the imports and decisions that stand."""
    fields = ["name", "description", "examples", "merged_into_id", "deleted"]
    stored = {pk: rest for pk, *rest in project.all_intents.values_list("pk", *fields)}
    intents = {pk: Intent(pk=pk) for pk in stored}
    for declared in Declaration.objects.filter(batch__project=project, batch__status=Import.Status.DONE).order_by(
        "-pk"
    ):
        intent = intents[declared.intent_id]
        intent.name, intent.description = declared.name, declared.description or intent.description
    standing = project.decisions.live().exclude(intent=None)
    # Moves and confirmations are many, and only the first on an intent can say anything of the intent itself.
    routine = Q(kind__in=[Decision.Kind.MOVE, Decision.Kind.CONFIRM])
    firsts = standing.filter(routine).values("intent").annotate(first=Min("pk")).values("first")
    for decision in standing.filter(~routine | Q(pk__in=firsts)).order_by("pk"):
        _apply(decision, intents)
    changed = [intent for pk, intent in intents.items() if [getattr(intent, f) for f in fields] != stored[pk]]
    rows = [(i.name, i.description, json.dumps(i.examples), i.merged_into_id, i.deleted, i.pk) for i in changed]
    bulk.update(Intent, fields, rows)


def _apply(decision: Decision, intents: dict[int, Intent]) -> None:
    intent = intents[decision.intent_id or 0]
    match decision.kind:
        case Decision.Kind.NAME | Decision.Kind.CREATE | Decision.Kind.SPLIT:
            intent.name, intent.examples = decision.text, decision.examples
        case Decision.Kind.DESCRIBE:
            intent.description = decision.text
        case Decision.Kind.DELETE:
            intent.deleted = True
        case Decision.Kind.MERGE:
            target = intents[decision.target_id or 0]
            while target.merged_into_id:
                target = intents[target.merged_into_id]
            if target is not intent:
                intent.merged_into_id, intent.examples = target.pk, decision.examples
                target.name = target.name or intent.name
    # An intent that people have worked on keeps its identity, named or not.
    intent.examples = intent.examples or decision.examples
    if decision.target_id:
        intents[decision.target_id].examples = intents[decision.target_id].examples or decision.target_examples


def trusted_label(state: str, intent_id: int | None, origin: str, roots: Roots) -> Label | None:
    """The label that a source row or a placement stands for, if any."""
    if state != State.ACTIVE:
        return Label(state, None, origin, 1.0)
    root = roots[intent_id] if intent_id else None
    return Label(state, root, origin, 1.0) if root else None


def place(decision: Decision) -> set[int]:
    """A new decision has the last word, so its label needs no replay. Returns the utterances that it gives none."""
    labelling = Q(excluded=False) & ~Q(intent=None, state=State.ACTIVE)
    placements = decision.placements.filter(labelling)
    if first := placements.first():  # they all say the same
        label = Label(first.state, first.intent_id, Origin.DECISION, 1.0)
        Utterance.objects.filter(pk__in=placements.values("utterance")).update(**label._asdict())
    return set(decision.placements.exclude(labelling).values_list("utterance", flat=True))


def settle(project: Project, ids: Iterable[int]) -> None:
    """Give these utterances the label that their imports and decisions say, or leave it to the next refit."""
    roots = intent_roots(project)
    for chunk in bulk.chunks(sorted(set(ids))):
        chosen = bulk.among(chunk)
        fixed = _imported(chosen, roots)
        placements = Placement.objects.filter(utterance__in=chosen, decision__withdrawn=None).order_by("pk")
        imported, shunned = dict(fixed), defaultdict(set)
        for pk, state, intent_id, excluded in placements.values_list("utterance", "state", "intent", "excluded"):
            if pk not in imported:
                continue
            if excluded:
                shunned[pk].add(roots[intent_id])
                if (label := fixed[pk]) and label.intent_id == roots[intent_id]:
                    fixed[pk] = None
            elif intent_id is None and state == State.ACTIVE:  # brought back, to its imported intent if it had one
                fixed[pk] = label if (label := imported[pk]) and label.intent_id else None
            else:
                fixed[pk] = trusted_label(state, intent_id, Origin.DECISION, roots)
        changes = []
        for pk, *values in Utterance.objects.filter(pk__in=chosen).values_list("pk", *Label._fields):
            now = Label(*values)
            label = (fixed[pk] or _until_refit(now, roots, shunned[pk])) if pk in fixed else REMOVED
            if label != now:
                changes.append((*label, pk))
        bulk.update(Utterance, Label._fields, changes)


def _imported(ids: RawSQL, roots: Roots) -> dict[int, Label | None]:
    """Each utterance's label in the first import that brought it."""
    rows = SourceRow.objects.filter(utterance__in=ids, batch__status=Import.Status.DONE).order_by("pk")
    first: dict[int, int] = {}
    labels: dict[int, set[Label]] = defaultdict(set)
    for pk, batch, state, intent_id in rows.values_list("utterance", "batch", "state", "intent"):
        if first.setdefault(pk, batch) == batch and (label := trusted_label(state, intent_id, Origin.IMPORT, roots)):
            labels[pk].add(label)
    return {pk: only(labels[pk]) for pk in first}


def only(given: set[Label]) -> Label | None:
    """Two labels for one text in one file anchor neither."""
    return next(iter(given)) if len(given) == 1 else None


def _until_refit(now: Label, roots: Roots, shunned: set[int | None]) -> Label:
    """What an utterance with no fixed label shows until the engine has had its say."""
    root = roots[now.intent_id] if now.intent_id else None
    if root is None or root in shunned:
        return UNLABELLED
    if now.origin in FIXED:
        return Label(State.ACTIVE, root, Origin.PREDICTION, 0.0)
    return now._replace(intent_id=root)
