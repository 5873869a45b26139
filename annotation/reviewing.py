"""The Review inbox: what waits in it, and what each action does to each kind of finding.

Every action ends in ordinary decisions, so it shows in the history and `decisions.undo` takes it back.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Count, Q, QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from annotation import bulk, decisions, labels
from annotation import findings as kinds
from annotation.errors import Refused
from annotation.jobs import queue
from annotation.models import Decision, Finding, Intent, Origin, Project, State

ACCEPT, REJECT, MOVE, OUT_OF_SCOPE, JUNK = ACTIONS = ("accept", "reject", "move", "out_of_scope", "junk")
MOST_AT_ONCE = 2000  # findings settled by one request

GROUPS = {
    "labels": (gettext_lazy("Labels"), kinds.DOUBTS),
    "proposals": (gettext_lazy("New intents"), (kinds.PROPOSAL, kinds.STRAYS)),
    "intents": (gettext_lazy("Intents"), (kinds.OVERLAP, kinds.TWO_TOPICS, kinds.TOO_FEW)),
    "files": (gettext_lazy("Imported files"), (kinds.RELABELLED, kinds.TWO_LABELS)),
    "contradictions": (gettext_lazy("Contradictions"), kinds.CONFLICTS),
    "flagged": (gettext_lazy("Flagged"), (kinds.FLAGGED,)),
}
ABOUT_ONE_UTTERANCE = (*kinds.DOUBTS, kinds.RELABELLED, kinds.TWO_LABELS)
_ACTIONS = {
    **dict.fromkeys((*kinds.DOUBTS, kinds.RELABELLED, kinds.PROPOSAL, kinds.STRAYS), ACTIONS),
    kinds.TWO_LABELS: (REJECT, MOVE, OUT_OF_SCOPE, JUNK),
    kinds.TWO_TOPICS: (ACCEPT, REJECT, MOVE),
    kinds.TOO_FEW: (REJECT, MOVE),
    kinds.SPLITS_INTENT: (REJECT,),
}


def inbox(project: Project, group: str = "") -> QuerySet[Finding]:
    """The open findings, surest first: all, or those of one of `GROUPS`."""
    found = project.findings.open().order_by("-score", "pk")
    return found.filter(kind__in=GROUPS[group][1]) if group else found


def counts(project: Project) -> dict[str, int]:
    by_kind = Counter(dict(project.findings.open().values_list("kind").annotate(Count("pk"))))
    return {group: sum(by_kind[kind] for kind in members) for group, (_title, members) in GROUPS.items()}


def check(project: Project) -> None:
    """Have the labels audited again, once they reflect all that was said so far."""
    with transaction.atomic():
        queue.request(project, "review", after=queue.pending_refit(project))


def actions(finding: Finding) -> tuple[str, ...]:
    return _ACTIONS.get(finding.kind, (ACCEPT, REJECT))


def members(project: Project, finding: Finding) -> list[int]:
    """The utterances that an action on a group would place: those that nobody has placed since it was found."""
    listed, free = finding.details.get("members", []), project.utterances.active()
    if finding.kind == kinds.TWO_TOPICS:
        free = free.filter(intent=finding.intent_id)
    else:
        free = free.exclude(Q(origin=Origin.DECISION) | Q(origin=Origin.ANSWERS, intent__name__gt=""))
    left = {pk for chunk in bulk.chunks(listed) for pk in free.filter(pk__in=chunk).values_list("pk", flat=True)}
    return [pk for pk in listed if pk in left]


def settle(
    project: Project,
    user: User,
    findings: Iterable[Finding],
    action: str,
    *,
    intent: Intent | None = None,
    name: str = "",
    utterances: Collection[int] | None = None,
    answer: int | None = None,
) -> list[Decision]:
    """Apply one of `ACTIONS` to those of the findings that are still open and allow it.

    "move" takes an `intent`, or the `name` of a new one. The rest is for one finding at a time: `name` replaces the
    suggested name, and `utterances` chooses among a group's members. For a conflict, accepting with `answer` sets that
    answer of the chain aside, and accepting with `utterances` takes those out of their intent.
    """
    findings = list(findings)
    if len(findings) > MOST_AT_ONCE:
        raise Refused(_("Settle at most %(limit)s findings at a time.") % {"limit": MOST_AT_ONCE})
    if len(findings) > 1 and (utterances is not None or answer or (name and action != MOVE)):
        raise Refused(_("This can only be done to one finding at a time."))
    if len(findings) > 1 and action == ACCEPT:
        return _accept_all(project, user, findings)
    return _settle(project, user, [finding.pk for finding in findings], action, intent, name, utterances, answer)


def _accept_all(project: Project, user: User, findings: list[Finding]) -> list[Decision]:
    """One transaction for each destination, so that answers get their turn. What cannot be accepted stays open."""
    parts: dict[tuple[int | None, int], list[int]] = defaultdict(list)
    for finding in findings:
        # One answer is slight ground for merging two intents: that is never done in passing.
        if finding.kind != kinds.JOINS_INTENTS:
            parts[finding.suggestion_id, 0 if finding.kind in ABOUT_ONE_UTTERANCE else finding.pk].append(finding.pk)
    made: list[Decision] = []
    refusal = Refused(_("This action does not apply to these findings."))
    for wanted in parts.values():
        try:
            made += _settle(project, user, wanted, ACCEPT)
        except Refused as error:
            refusal = error
    if not made:
        raise refusal
    return made


@transaction.atomic
def _settle(
    project: Project,
    user: User,
    wanted: list[int],
    action: str,
    intent: Intent | None = None,
    name: str = "",
    utterances: Collection[int] | None = None,
    answer: int | None = None,
) -> list[Decision]:
    project.revise()
    found = list(inbox(project).filter(pk__in=wanted))
    if not found:
        raise Refused(_("This has just been settled. Reload the page."))
    if action == ACCEPT and found[0].kind in kinds.CONFLICTS and (answer or utterances):
        return [_break_chain(project, user, found[0], answer, utterances or ())]
    if not (found := [finding for finding in found if action in actions(finding)]):
        raise Refused(_("This action does not apply to these findings."))

    made = []
    if action == MOVE and intent is None:
        if not name.strip():
            raise Refused(_("Choose an intent."))
        made.append(decisions.create(project, user, name))
        intent = made[0].intent
    batch = _Batch(project, user, action, intent, name, utterances)
    for finding in found:
        batch.add(finding)
    made += batch.finish()
    if any(decision.kind in (Decision.Kind.MERGE, Decision.Kind.SPLIT) for decision in made):
        check(project)  # what was found about these intents' members no longer holds
    return made


def undo(project: Project, user: User, made: Sequence[Decision]) -> None:
    """Take back all the decisions of one `settle`."""
    for decision in sorted(made, key=lambda decision: -decision.pk):
        decisions.undo(project, user, decision)
    if any(decision.kind in (Decision.Kind.MERGE, Decision.Kind.SPLIT) for decision in made):
        check(project)


def _break_chain(
    project: Project, user: User, finding: Finding, answer: int | None, utterances: Collection[int]
) -> Decision:
    """Settle a conflict in favour of the answer that was not honoured."""
    if answer and answer == finding.answer_id:
        return decisions.overrule(project, user, project.answers.get(pk=answer), [finding.key])
    chain = project.answers.live().filter(pk__in=[finding.answer_id, *finding.details["chain"]])
    ends = {pk for pair in chain.values_list("left", "right") for pk in pair}.intersection(utterances)
    placed = project.utterances.filter(pk__in=ends).exclude(intent=None).first()
    if culprit := chain.filter(pk=answer or 0).first():
        decision = decisions.overrule(project, user, culprit)
    elif placed and placed.intent and len(utterances) == 1:
        decision = decisions.confirm(project, user, placed.intent, [], strangers=[placed.pk])
    else:
        raise Refused(_("Choose one answer or one utterance of this chain."))
    # Its key stays unsettled: if another chain still speaks against the answer, the next refit must say so.
    finding.delete()
    return decision


class _Batch:
    """One action on many findings. Those that lead to the same place share one decision."""

    def __init__(
        self, project: Project, user: User, action: str, intent: Intent | None, name: str, only: Collection[int] | None
    ) -> None:
        self.project, self.user, self.action, self.intent, self.name = project, user, action, intent, name
        self.only = None if only is None else set(only)
        self.roots = labels.intent_roots(project)
        self.made: list[Decision] = []
        self.rejected: list[str] = []
        # Utterances and keys, by an intent's id or a state.
        self.places: dict[int | State, tuple[list[int], list[str]]] = defaultdict(lambda: ([], []))
        self.mergers: list[tuple[int, int, str]] = []

    def add(self, finding: Finding) -> None:
        kind, keys = finding.kind, [finding.key]
        if kind == kinds.STRAYS or (kind == kinds.PROPOSAL and self.action == REJECT):
            keys = list({finding.key, *(kinds.key(kind, utterance=pk) for pk in finding.details["members"])})
        if kind in (kinds.OVERLAP, kinds.JOINS_INTENTS, kinds.TOO_FEW) and self.action != REJECT:
            target = self.intent.pk if self.action == MOVE and self.intent else finding.suggestion_id
            self.mergers.append((finding.intent_id or 0, target or 0, finding.key))
        elif finding.answer and (kind in kinds.CONFLICTS or self.action == ACCEPT):
            self.made.append(decisions.overrule(self.project, self.user, finding.answer, keys))
        elif self.action == REJECT:
            self.rejected += keys
        elif self.action == ACCEPT and kind in (kinds.PROPOSAL, kinds.TWO_TOPICS):
            self.made.append(self.new_intent(finding))
        else:
            ids, settled = self.places[self.destination(finding)]
            ids += self.utterances(finding)
            settled += keys

    def utterances(self, finding: Finding) -> list[int]:
        if finding.kind in ABOUT_ONE_UTTERANCE:
            return [finding.utterance_id or 0]
        if chosen := [pk for pk in members(self.project, finding) if self.only is None or pk in self.only]:
            return chosen
        raise Refused(_("Select at least one utterance first."))

    def new_intent(self, finding: Finding) -> Decision:
        name, ids = self.name or finding.details["name"], self.utterances(finding)
        if finding.intent:
            return decisions.split(self.project, self.user, finding.intent, name, ids, [finding.key])
        return decisions.create(self.project, self.user, name, ids, [finding.key])

    def destination(self, finding: Finding) -> int | State:
        if self.action == MOVE and self.intent:
            return self.intent.pk
        if self.action != ACCEPT:
            return State(self.action)
        if finding.kind in (kinds.OUT_OF_SCOPE, kinds.STRAYS):
            return State.OUT_OF_SCOPE
        return self.roots.get(finding.suggestion_id or 0) or State(finding.details["state"])

    def finish(self) -> list[Decision]:
        project, user, intents = self.project, self.user, self.project.all_intents
        for place, (ids, keys) in self.places.items():
            if isinstance(place, State):
                self.made.append(decisions.set_aside(project, user, ids, place, keys))
            else:
                self.made.append(decisions.move(project, user, ids, intents.get(pk=place), keys))
        for *pair, key in self.mergers:
            roots = labels.intent_roots(project)  # an earlier merger of this batch may have taken either
            source, target = (intents.get(pk=roots[pk] or pk) for pk in pair)
            if source != target or not self.made:
                self.made.append(decisions.merge(project, user, source, target, [key]))
        if self.rejected:
            self.made.append(decisions.reject(project, user, self.rejected))
        return self.made
