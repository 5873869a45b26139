"""What people decide about intents and utterances. Each function logs one decision, which `undo` withdraws.

`findings` are the keys of the findings that the decision settles.
"""

from collections.abc import Collection, Iterable, Sequence
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _

from annotation import bulk, labels
from annotation.errors import Refused
from annotation.findings import mark_settled
from annotation.formats.limits import MAX_NAME_CHARACTERS, MAX_TEXT_CHARACTERS
from annotation.jobs import queue
from annotation.models import (
    FIXED,
    Answer,
    Decision,
    Intent,
    Pair,
    Placement,
    Project,
    SourceRow,
    State,
    Utterance,
    Vector,
    Verdict,
)
from annotation.models.utterances import fold

Kind = Decision.Kind
EXAMPLES = 25  # how many members stand for an intent when the caller does not say which were on screen


@transaction.atomic
def name(project: Project, user: User, intent: Intent, text: str, examples: Sequence[int] = ()) -> Decision:
    """The name follows most of the examples from refit to refit. It confirms none of them."""
    _begin(project, intent)
    text = _free_name(project, text, intent)
    seen = list(project.utterances.filter(pk__in=examples).values_list("pk", flat=True))
    return _log(project, user, Kind.NAME, intent=intent, text=text, examples=seen or _examples(project, intent))


@transaction.atomic
def describe(project: Project, user: User, intent: Intent, text: str) -> Decision:
    _begin(project, intent)
    return _log(project, user, Kind.DESCRIBE, intent=intent, text=text.strip())


@transaction.atomic
def create(project: Project, user: User, text: str, ids: Iterable[int] = (), findings: Sequence[str] = ()) -> Decision:
    """A new intent, which is the decision's `intent`, with these utterances confirmed in it."""
    _begin(project)
    text, [intent] = _free_name(project, text), Intent.create_many(project, 1)
    placements = _placements(project, ids, intent)
    return _log(project, user, Kind.CREATE, placements, intent=intent, text=text, findings=list(findings))


@transaction.atomic
def split(
    project: Project, user: User, old: Intent, text: str, ids: Iterable[int], findings: Sequence[str] = ()
) -> Decision:
    """Take these utterances out into a new intent. Those like them follow at the next refit."""
    _begin(project, old)
    text, [intent] = _free_name(project, text), Intent.create_many(project, 1)
    placements = _some(_placements(project, ids, intent))
    return _log(project, user, Kind.SPLIT, placements, intent=intent, target=old, text=text, findings=list(findings))


@transaction.atomic
def merge(project: Project, user: User, intent: Intent, target: Intent, findings: Sequence[str] = ()) -> Decision:
    _begin(project, intent, target)
    if intent == target:
        raise Refused(_("Choose another intent to merge into."))
    return _log(project, user, Kind.MERGE, intent=intent, target=target, findings=list(findings))


@transaction.atomic
def delete(project: Project, user: User, intent: Intent, aside: State | None = None) -> Decision:
    """Its utterances are set aside if `aside` says how, and are otherwise sorted again."""
    _begin(project, intent)
    members = project.utterances.filter(intent=intent).values_list("pk", flat=True)
    placements = _placements(project, members, state=aside) if aside else []
    return _log(project, user, Kind.DELETE, placements, intent=intent)


@transaction.atomic
def move(project: Project, user: User, ids: Iterable[int], intent: Intent, findings: Sequence[str] = ()) -> Decision:
    _begin(project, intent)
    placements = _some(_placements(project, ids, intent))
    return _log(project, user, Kind.MOVE, placements, intent=intent, findings=list(findings))


@transaction.atomic
def confirm(
    project: Project,
    user: User,
    intent: Intent,
    ids: Iterable[int],
    strangers: Iterable[int] = (),
    findings: Sequence[str] = (),
) -> Decision:
    """`ids` belong in the intent; `strangers` do not, wherever else they may."""
    _begin(project, intent)
    placements = _some(_placements(project, ids, intent) + _placements(project, strangers, intent, excluded=True))
    return _log(project, user, Kind.CONFIRM, placements, intent=intent, findings=list(findings))


@transaction.atomic
def set_aside(
    project: Project, user: User, ids: Iterable[int], state: State = State.JUNK, findings: Sequence[str] = ()
) -> Decision:
    _begin(project)
    placements = _some(_placements(project, ids, state=state))
    return _log(project, user, Kind.SET_ASIDE, placements, findings=list(findings))


@transaction.atomic
def restore(project: Project, user: User, ids: Iterable[int]) -> Decision:
    """Put utterances back in play, free of earlier decisions."""
    _begin(project)
    return _log(project, user, Kind.RESTORE, _some(_placements(project, ids)))


@transaction.atomic
def correct(project: Project, user: User, utterance: Utterance, text: str) -> Decision:
    """Reword an utterance. Its source rows keep the original."""
    _begin(project)
    if not 0 < len(text.strip()) <= MAX_TEXT_CHARACTERS:
        raise Refused(_("A text has between 1 and %(limit)s characters.") % {"limit": MAX_TEXT_CHARACTERS})
    return _log(project, user, Kind.CORRECT, utterance=utterance, text=text.strip())


@transaction.atomic
def overrule(project: Project, user: User, answer: Answer, findings: Sequence[str] = ()) -> Decision:
    """The answer stays in the log, and counts as a skip."""
    _begin(project)
    return _log(project, user, Kind.OVERRULE, answer=answer, findings=list(findings))


@transaction.atomic
def reject(project: Project, user: User, findings: Sequence[str]) -> Decision:
    _begin(project)
    return _log(project, user, Kind.REJECT, findings=list(findings))


@transaction.atomic
def undo(project: Project, user: User, decision: Decision) -> None:
    _begin(project)
    if not project.decisions.live().filter(pk=decision.pk).update(withdrawn=timezone.now(), withdrawn_by=user):
        raise Refused(_("This has already been undone."))
    _take_effect(project, decision, undone=True)
    if decision.kind == Kind.MERGE:
        _hand_back(project, decision)
    if decision.intent_id and (revived := project.intents.filter(pk=decision.intent_id).exclude(name="").first()):
        _free_name(project, revived.name, revived)


def _begin(project: Project, *intents: Intent) -> None:
    project.revise()
    wanted = {intent.pk for intent in intents}
    if wanted and project.all_intents.filter(pk__in=wanted, merged_into=None, deleted=False).count() < len(wanted):
        raise Refused(_("This intent has just been merged or deleted. Reload the page."))


def _free_name(project: Project, text: str, own: Intent | None = None) -> str:
    text = " ".join(text.split())
    if not 0 < len(text) <= MAX_NAME_CHARACTERS:
        raise Refused(_("A name has between 1 and %(limit)s characters.") % {"limit": MAX_NAME_CHARACTERS})
    others = project.intents.exclude(pk=own.pk if own else 0).values_list("name", flat=True)
    if text.casefold() in {other.casefold() for other in others}:
        raise Refused(_("Another intent is called “%(name)s”. Merge the two, or choose another name.") % {"name": text})
    return text


def _examples(project: Project, intent: Intent, leaving: Collection[int] = ()) -> list[int]:
    surest = project.utterances.filter(intent=intent).order_by("-confidence").values_list("pk", flat=True)
    return [pk for pk in surest[: EXAMPLES + len(leaving)] if pk not in leaving][:EXAMPLES]


def _placements(
    project: Project,
    ids: Iterable[int],
    intent: Intent | None = None,
    excluded: bool = False,
    state: str = State.ACTIVE,
) -> list[tuple]:
    wanted = sorted(set(ids))
    if sum(project.utterances.filter(pk__in=bulk.among(part)).count() for part in bulk.chunks(wanted)) < len(wanted):
        raise Refused(_("Some of these utterances are not in the project. Reload the page."))
    return [(pk, intent.pk if intent else None, excluded, str(state)) for pk in wanted]


def _some(placements: list[tuple]) -> list[tuple]:
    if not placements:
        raise Refused(_("Select at least one utterance first."))
    return placements


def _log(project: Project, user: User, kind: str, placements: Sequence[tuple] = (), **fields: Any) -> Decision:
    decision = Decision(project=project, author=user, kind=kind, **fields)
    leaving = {pk for pk, _, excluded, _ in placements if excluded or kind == Kind.SPLIT}
    if decision.intent and kind in (Kind.DESCRIBE, Kind.MOVE, Kind.CONFIRM, Kind.MERGE):
        decision.examples = _examples(project, decision.intent, leaving)
    if decision.target:
        decision.target_examples = _examples(project, decision.target, leaving)
    if kind in (Kind.CREATE, Kind.MOVE, Kind.SPLIT, Kind.CONFIRM, Kind.MERGE):
        decision.superseded = _superseded(project, decision, placements)
    decision.save()
    columns = ["decision_id", "utterance_id", "intent_id", "excluded", "state"]
    bulk.insert(Placement, columns, [(decision.pk, *placement) for placement in placements])
    _take_effect(project, decision)
    return decision


def _superseded(project: Project, decision: Decision, placements: Sequence[tuple]) -> list[int]:
    """The answers that agree with the labels now, and no longer will.

    Were they kept, one utterance moved would drag along all that were answered "same" with it.
    """
    placed = {pk: -pk if excluded else intent for pk, intent, excluded, _ in placements}
    merged = {decision.intent_id: decision.target_id} if decision.kind == Kind.MERGE else {}
    answers = project.answers.live().exclude(verdict=Verdict.SKIP)
    if merged:
        answers = answers.filter(Q(left__intent__in=merged) | Q(right__intent__in=merged))
    elif len(placed) <= bulk.ROWS_PER_WRITE:
        answers = Answer.objects.live().exclude(verdict=Verdict.SKIP).filter(Q(left__in=placed) | Q(right__in=placed))
    superseded = []
    for pk, verdict, left, right, a, b in answers.values_list(
        "pk", "verdict", "left", "right", "left__intent", "right__intent"
    ):
        before, after = a == b, placed.get(left, merged.get(a, a)) == placed.get(right, merged.get(b, b))
        both_strangers = placed.get(left, 0) < 0 and placed.get(right, 0) < 0
        if before != after and before == (verdict == Verdict.SAME) and not both_strangers:
            superseded.append(pk)
    return superseded


def _take_effect(project: Project, decision: Decision, undone: bool = False) -> None:
    """Bring the derived tables in line with a decision that was just made or withdrawn."""
    touched = set(decision.placements.values_list("utterance", flat=True)) if undone else labels.place(decision)
    if decision.kind in (Kind.MERGE, Kind.DELETE):
        touched |= _ever_in(project, decision)
    routine = decision.kind in (Kind.MOVE, Kind.CONFIRM)
    earlier = Decision.objects.live().filter(intent=decision.intent_id, kind=decision.kind, pk__lt=decision.pk)
    if decision.intent_id and not (routine and earlier.exists()):
        labels.replay_intents(project)
    labels.settle(project, touched)
    if decision.kind in (Kind.SET_ASIDE, Kind.DELETE):
        Pair.objects.filter(project=project).exclude(left__state=State.ACTIVE, right__state=State.ACTIVE).delete()
    if decision.utterance:
        _reword(decision.utterance)
        queue.request(project, "prepare")
    mark_settled(project, decision.findings)
    queue.request(project, "refit")


def _hand_back(project: Project, merger: Decision) -> None:
    """Return an intent's examples from the one that had taken it in. The next refit gathers the rest around them."""
    roots, intent = labels.intent_roots(project), project.all_intents.get(pk=merger.intent_id or 0)
    if (own := roots[intent.pk]) and (other := roots[merger.target_id or 0]):
        taken = project.utterances.filter(pk__in={*merger.examples, *intent.examples}, intent=other)
        taken.exclude(origin__in=FIXED).update(intent=own)


def _ever_in(project: Project, decision: Decision) -> set[int]:
    """The utterances whose label may hang on the fate of the decision's intent."""
    family = {decision.intent_id}
    while merged := set(project.all_intents.filter(merged_into__in=family).values_list("pk", flat=True)) - family:
        family |= merged
    concerned = Q(intent__in=family)
    return {
        *project.utterances.filter(concerned).values_list("pk", flat=True),
        *Placement.objects.filter(concerned).values_list("utterance", flat=True),
        *SourceRow.objects.filter(concerned, utterance__lte=project.last_utterance).values_list("utterance", flat=True),
    }


def _reword(utterance: Utterance) -> None:
    latest = utterance.corrections.live().order_by("pk").last()
    text = latest.text if latest else utterance.sources.earliest("pk").text
    Utterance.objects.filter(pk=utterance.pk).update(text=text, folded=fold(text), corrected=latest is not None)
    Vector.objects.filter(utterance=utterance).delete()
