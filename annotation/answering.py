"""Storing answers and taking them back. Nothing here computes: an expert only ever waits for a few small queries."""

import random

from django.contrib.auth.models import User
from django.db import IntegrityError, transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from annotation import decisions
from annotation.errors import Refused
from annotation.jobs import queue
from annotation.leases import LEASE, held_by_others, next_pairs
from annotation.models import Answer, Decision, Job, Pair, Project, Role, Verdict

__all__ = ["answer", "change", "last_act", "next_pairs", "next_pairs_or_why", "take_back", "withdraw"]

BRING_PAIRS = {"import", "restore", "prepare", "refit"}


def next_pairs_or_why(project: Project, user: User, count: int = 1) -> tuple[list[Pair], str]:
    """Pairs for an expert or, when there is none, a word that says why."""
    if not project.archived and (pairs := next_pairs(project, user, count)):
        return pairs, ""
    why = _why_none(project, user)
    if why in ("held", "settled") and (pairs := next_pairs(project, user, count)):
        return pairs, ""  # a refit ended between the two looks
    return [], why


def _why_none(project: Project, user: User) -> str:
    if project.archived:
        return "archived"
    if working := set(project.jobs.unfinished().values_list("kind", flat=True)) & BRING_PAIRS:
        return "thinking" if working == {"refit"} and project.fitted_job else "preparing"
    if project.jobs.filter(state=Job.State.FAILED, kind__in=["prepare", "refit"]).exists():
        return "failed"
    if not project.utterances.exists():
        return "empty"
    return "held" if held_by_others(project, user) else "settled"


@transaction.atomic
def answer(project: Project, user: User, left: int, right: int, verdict: str, comment: str = "") -> tuple[Answer, bool]:
    """Store an expert's answer on two utterances; say whether it is new. Sent again, the first one stands."""
    left, right = sorted((left, right))
    if project.utterances.filter(pk__in=[left, right]).count() != 2:
        raise Refused(_("An answer needs two different utterances of this project."))
    ends = {"left_id": left, "right_id": right}
    blind = Pair.objects.filter(blind=True, **ends).exists() and Answer.objects.live().filter(**ends).exists()
    try:
        with transaction.atomic():
            stored = project.answers.create(author=user, verdict=verdict, comment=comment.strip(), blind=blind, **ends)
    except IntegrityError:
        return project.answers.live().get(author=user, **ends), False
    Pair.objects.filter(**ends).delete()
    if not blind and verdict != Verdict.SKIP and random.random() < project.second_opinion and _has_peer(project, user):
        Pair.objects.bulk_create([Pair(project=project, blind=True, rank=-1, **ends)], ignore_conflicts=True)
    queue.request(project, "refit")
    return stored, True


def _has_peer(project: Project, user: User) -> bool:
    return project.members.filter(role__gte=Role.EXPERT).exclude(user=user).exists()


@transaction.atomic
def withdraw(project: Project, stored: Answer) -> None:
    if not project.answers.live().filter(pk=stored.pk).update(withdrawn=timezone.now()):
        raise Refused(_("This has already been undone."))
    queue.request(project, "refit")


@transaction.atomic
def change(project: Project, user: User, stored: Answer, verdict: str) -> Answer:
    """Withdraw an answer and give this expert's in its place. The log keeps both."""
    withdraw(project, stored)
    ends = {"left_id": stored.left_id, "right_id": stored.right_id, "author": user}
    project.answers.live().filter(**ends).update(withdrawn=timezone.now())
    return project.answers.create(verdict=verdict, comment=stored.comment, **ends)


def last_act(project: Project, user: User) -> Answer | Decision | None:
    """What Undo on the Answer screen takes back: the expert's latest answer, or utterance set aside."""
    answered = project.answers.live().filter(author=user).order_by("pk").last()
    aside = project.decisions.live().filter(author=user, kind=Decision.Kind.SET_ASIDE).order_by("pk").last()
    return aside if aside and (not answered or aside.created > answered.created) else answered


@transaction.atomic
def take_back(project: Project, user: User, act: Answer | Decision) -> None:
    """Undo an act. An answer's pair is the next that the expert sees."""
    if isinstance(act, Decision):
        decisions.undo(project, user, act)
        return
    withdraw(project, act)
    first = min(project.pairs.filter(holder=user).values_list("rank", flat=True), default=0) - 2
    blind = project.answers.live().filter(left=act.left_id, right=act.right_id).exists()
    again = {"rank": first, "blind": blind, "holder": user, "held_until": timezone.now() + LEASE}
    project.pairs.update_or_create(left_id=act.left_id, right_id=act.right_id, defaults=again)
