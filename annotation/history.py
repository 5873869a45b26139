"""Decisions in plain words, for the History screen and for the message that follows an action."""

from django.contrib.humanize.templatetags.humanize import intcomma
from django.db.models import Count, OuterRef, Subquery
from django.db.models.functions import Coalesce
from django.utils.html import format_html
from django.utils.safestring import SafeString
from django.utils.text import Truncator
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from annotation.models import Decision, Placement, Project, State
from annotation.models.log import DecisionQuerySet

Kind = Decision.Kind
QUOTED_CHARACTERS = 80


def entries(project: Project) -> DecisionQuerySet:
    """The project's decisions, newest first, each with all that `sentence` needs."""
    placements = Placement.objects.filter(decision=OuterRef("pk"))
    counted = placements.values("decision").annotate(count=Count("pk"))
    first = placements.order_by("pk")[:1]
    related = ["author", "withdrawn_by", "intent", "target", "answer__left", "answer__right"]
    return (
        project.decisions.all()
        .select_related(*related)
        .annotate(
            placed=Coalesce(Subquery(counted.values("count")), 0),
            strangers=Coalesce(Subquery(counted.filter(excluded=True).values("count")), 0),
            first_text=Subquery(first.values("utterance__text")),
            first_state=Subquery(first.values("state")),
        )
        .order_by("-pk")
    )


def sentence(entry: Decision) -> SafeString:
    """What one of `entries` did, as HTML in which people's words stay text."""
    placed, strangers, text, state = (vars(entry)[n] for n in ("placed", "strangers", "first_text", "first_state"))
    words = {
        "intent": _name(entry.intent.title if entry.intent else ""),
        "target": _name(entry.target.title if entry.target else ""),
        "name": _name(entry.text),
        "text": _quote(entry.text),
        "utterances": _quote(text) if placed == 1 else _count(placed - strangers or strangers),
        "strangers": intcomma(strangers),
        "findings": intcomma(len(entry.findings)),
    }
    if answer := entry.answer:
        words |= {"verdict": answer.get_verdict_display()}
        words |= {"left": _quote(answer.left.text), "right": _quote(answer.right.text)}
    return format_html(_pattern(entry, placed, strangers, state), **words)


def _pattern(entry: Decision, placed: int, strangers: int, state: str | None) -> str:
    match entry.kind:
        case Kind.NAME:
            return _("Named an intent {name}")
        case Kind.DESCRIBE:
            return _("Described {intent} as {text}") if entry.text else _("Removed the description of {intent}")
        case Kind.CREATE:
            return _("Created {name} with {utterances}") if placed else _("Created {name}")
        case Kind.SPLIT:
            return _("Split {utterances} off {target} into {name}")
        case Kind.MERGE:
            return _("Merged {intent} into {target}")
        case Kind.DELETE:
            return _("Deleted {intent} and set {utterances} aside") if placed else _("Deleted {intent}")
        case Kind.MOVE:
            return _("Moved {utterances} to {intent}")
        case Kind.CONFIRM if strangers == placed:
            return _("Took {utterances} out of {intent}")
        case Kind.CONFIRM if strangers:
            return _("Confirmed {utterances} in {intent}, and took {strangers} out")
        case Kind.CONFIRM:
            return _("Confirmed {utterances} in {intent}")
        case Kind.SET_ASIDE if state == State.OUT_OF_SCOPE:
            return _("Set {utterances} aside as out of scope")
        case Kind.SET_ASIDE:
            return _("Set {utterances} aside as junk")
        case Kind.RESTORE:
            return _("Brought back {utterances}")
        case Kind.CORRECT:
            return _("Corrected a text to {text}")
        case Kind.OVERRULE:
            return _("Set aside the answer “{verdict}” on {left} and {right}")
        case Kind.REJECT:
            return ngettext("Rejected {findings} finding", "Rejected {findings} findings", len(entry.findings))
    raise ValueError(f"No wording for a decision of kind {entry.kind}")


def _name(text: str) -> SafeString:
    return format_html("<strong><bdi>{}</bdi></strong>", Truncator(text).chars(QUOTED_CHARACTERS))


def _quote(text: str) -> SafeString:
    isolated = format_html("<bdi>{}</bdi>", Truncator(text).chars(QUOTED_CHARACTERS))
    return format_html(_("“{text}”"), text=isolated)


def _count(number: int) -> str:
    return ngettext("%(number)s utterance", "%(number)s utterances", number) % {"number": intcomma(number)}
