"""A finding in words, with the utterances that bear it out."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from django.contrib.auth.models import User
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext

from annotation import findings as kinds
from annotation import past_answers, reviewing
from annotation.models import FIXED, Answer, Finding, Intent, Project, State, Utterance

EXAMPLES = 3
MOST_MEMBERS = 300  # shown with a tick box each

TITLES = {
    kinds.MISLABELLED: gettext_lazy("Likely wrong label"),
    kinds.AMBIGUOUS: gettext_lazy("Ambiguous"),
    kinds.OUT_OF_SCOPE: gettext_lazy("Fits no intent"),
    kinds.RELABELLED: gettext_lazy("A later file differs"),
    kinds.TWO_LABELS: gettext_lazy("One text, two labels"),
    kinds.OVERLAP: gettext_lazy("Overlapping intents"),
    kinds.TWO_TOPICS: gettext_lazy("Two topics in one intent"),
    kinds.TOO_FEW: gettext_lazy("Too few examples"),
    kinds.PROPOSAL: gettext_lazy("New intent"),
    kinds.STRAYS: gettext_lazy("Left over"),
    kinds.CONTRADICTION: gettext_lazy("Contradiction"),
    kinds.SPLITS_INTENT: gettext_lazy("Answer against a label"),
    kinds.JOINS_INTENTS: gettext_lazy("Answer that joins two intents"),
    kinds.FLAGGED: gettext_lazy("Flagged answer"),
}


@dataclass
class Examples:
    """One side of the choice: an intent with its nearest utterances, or a state such as out of scope."""

    intent: Intent | None
    utterances: list[Utterance]
    state: State = State.ACTIVE


@dataclass
class Link:
    """A step from one utterance to the next: by an answer or, with none, by their labels."""

    start: Utterance
    end: Utterance
    answer: Answer | None = None


@dataclass
class Explanation:
    title: str
    reason: str = ""
    intent: Intent | None = None
    suggestion: Intent | None = None
    state: State | None = None  # suggested in place of an intent
    examples: list[Examples] = field(default_factory=list)
    members: list[Utterance] = field(default_factory=list)
    more_members: list[int] = field(default_factory=list)  # past `MOST_MEMBERS`
    chain: list[Link] = field(default_factory=list)  # it starts with the likeliest mistake, and ends where it began
    withheld: bool = False  # it would give away a verdict that waits for a second opinion


def outline(finding: Finding) -> Explanation:
    """What a line of the inbox needs. It costs no query if `with_related` has loaded the finding."""
    told = Explanation(str(TITLES[finding.kind]), "", _standing(finding.intent), _standing(finding.suggestion))
    if finding.kind in (kinds.OUT_OF_SCOPE, kinds.STRAYS):
        told.state = State.OUT_OF_SCOPE
    elif finding.kind == kinds.RELABELLED and finding.utterance:
        told.intent = finding.utterance.intent
        told.state = None if told.suggestion else State(finding.details["state"])
    return told


def with_related(findings: Iterable[Finding]) -> list[Finding]:
    """The findings, with all that `outline` and a line of the inbox read."""
    related = ["utterance__intent", "intent__merged_into", "suggestion__merged_into", "answer__left", "answer__right"]
    ids = [finding.pk for finding in findings]
    loaded = Finding.objects.select_related(*related).in_bulk(ids)
    return [loaded[pk] for pk in ids if pk in loaded]


def explain(project: Project, user: User, finding: Finding) -> Explanation:
    told = outline(finding)
    if finding.answer_id:
        _add_chain(project, user, finding, told)
    elif finding.kind == kinds.TWO_LABELS:
        intents = project.all_intents.in_bulk([pk for _state, pk in finding.details["labels"] if pk])
        told.examples = [
            _examples(project, finding, _standing(intents.get(pk)), state=State(state))
            for state, pk in finding.details["labels"]
            if not pk or (pk in intents and not intents[pk].deleted)
        ]
    else:
        sides = ((told.intent, finding.details.get("own")), (told.suggestion, finding.details.get("rival")))
        told.examples = [_examples(project, finding, intent, ids) for intent, ids in sides if intent]
    if "members" in finding.details:
        ids = reviewing.members(project, finding)
        told.members, told.more_members = _in_order(project, ids[:MOST_MEMBERS]), ids[MOST_MEMBERS:]
    told.reason = _reason(finding, told)
    return told


def _standing(intent: Intent | None) -> Intent | None:
    return intent and (intent.merged_into or intent)


def _in_order(project: Project, ids: Sequence[int]) -> list[Utterance]:
    loaded = project.utterances.select_related("intent").in_bulk(ids)
    return [loaded[pk] for pk in ids if pk in loaded]


def _examples(
    project: Project, finding: Finding, intent: Intent | None, ids: list[int] | None = None, state: State = State.ACTIVE
) -> Examples:
    """The utterances that the audit named, while they are still in the intent; failing those, its surest."""
    if intent is None:
        return Examples(None, [], state)
    named = [utterance for utterance in _in_order(project, ids or []) if utterance.intent == intent]
    others = intent.utterances.filter(pk__lte=project.last_utterance).exclude(pk=finding.utterance_id or 0)
    return Examples(intent, named or list(others.order_by("-confidence")[:EXAMPLES]))


def _add_chain(project: Project, user: User, finding: Finding, told: Explanation) -> None:
    ids = [finding.answer_id, *finding.details.get("chain", [])]
    if past_answers.withheld(project, user).filter(pk__in=ids).exists():
        told.withheld = True
        return
    loaded = project.answers.live().select_related("author", "left__intent", "right__intent").in_bulk(ids)
    if finding.answer_id not in loaded:
        return
    first, *others = (loaded[pk] for pk in ids if pk in loaded)
    if finding.kind == kinds.FLAGGED:
        told.chain = [Link(first.left, first.right, first)]
        return
    # The engine lists the other answers from the left utterance to the right one.
    told.chain = [Link(first.right, first.left, first)]
    for answer in others:
        here = told.chain[-1].end
        near, far = _facing(here, answer)
        told.chain += [Link(here, near)] * (near != here) + [Link(near, far, answer)]
    if told.chain[-1].end != first.right:
        told.chain.append(Link(told.chain[-1].end, first.right))


def _facing(here: Utterance, answer: Answer) -> list[Utterance]:
    """An answer's two utterances, the one that a chain reaches first from `here` in front."""

    def distance(end: Utterance) -> tuple[bool, ...]:
        return end != here, end.origin not in FIXED, end.intent_id != here.intent_id

    return sorted((answer.left, answer.right), key=distance)


def _reason(finding: Finding, told: Explanation) -> str:
    if told.withheld:
        return _(
            "One of these answers waits for a second opinion, so it is hidden until another expert has given theirs."
        )
    other = told.suggestion.title if told.suggestion else told.state.label if told.state else ""
    count = len(told.members) + len(told.more_members)
    names = {"intent": told.intent.title if told.intent else "", "other": other, "count": count}
    reasons = {
        kinds.MISLABELLED: _("It is labelled “%(intent)s”, but is closer to the examples of “%(other)s”."),
        kinds.AMBIGUOUS: _("It is about as close to “%(other)s” as to its own intent, “%(intent)s”."),
        kinds.OUT_OF_SCOPE: _("It is labelled “%(intent)s”, but is far from the examples of every intent."),
        kinds.RELABELLED: _("A file imported later says “%(other)s”. The project has kept its own label."),
        kinds.TWO_LABELS: _("One file gives this text several labels, so none of them is trusted. Choose one."),
        kinds.OVERLAP: _("Examples of each pass for the other's. If one reply would do for both, merge them."),
        kinds.TWO_TOPICS: _("Its examples fall into two groups. If they need different replies, split the second off."),
        kinds.TOO_FEW: _("A bot needs at least five examples to learn an intent. Add some, or merge it into another."),
        kinds.PROPOSAL: ngettext(
            "%(count)s utterance fits no existing intent.",
            "%(count)s utterances resemble each other, and fit no existing intent.",
            count,
        ),
        kinds.STRAYS: _("These fit no existing intent, and are too unlike each other to make a new one."),
        kinds.CONTRADICTION: _("These answers cannot all be right. Until one is set aside, the first is not counted."),
        kinds.SPLITS_INTENT: _("The first answer goes against the label “%(intent)s”, so it is not counted."),
        kinds.JOINS_INTENTS: _("The first answer would join “%(intent)s” and “%(other)s”, so it is not counted."),
        kinds.FLAGGED: _("Someone asked for a second look at this answer. It counts unless it is set aside."),
    }
    return reasons[finding.kind] % names
