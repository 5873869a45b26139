"""Handing out pairs and storing answers. Nothing here computes: an expert only ever waits for a few small queries."""

import random
from collections.abc import Iterable
from datetime import timedelta

from django.contrib.auth.models import User
from django.db import IntegrityError, transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from annotation import decisions
from annotation.errors import Refused
from annotation.jobs import queue
from annotation.models import Answer, Decision, Pair, Project, Role, State, Verdict

LEASE = timedelta(minutes=2)  # an answer takes about 8 seconds
CANDIDATES = 8  # looked at in one go, since others may take the first ones from under us
RECENT_ANSWERS = 500  # bounds the work of `_Implied` when no worker is running


def _open_to(project: Project, user: User) -> QuerySet[Pair]:
    """Queued pairs that still need this expert's answer, whoever holds them."""
    answers = Answer.objects.live().filter(left=OuterRef("left"), right=OuterRef("right"))
    needed = Q(blind=False) & ~Exists(answers) | Q(blind=True) & ~Exists(answers.filter(author=user))
    return project.pairs.filter(needed, left__state=State.ACTIVE, right__state=State.ACTIVE)


def next_pairs(project: Project, user: User, count: int = 1) -> list[Pair]:
    """Lease up to `count` pairs to an expert, starting with those that they already hold."""
    now = timezone.now()
    lease = {"holder": user, "held_until": now + LEASE}
    wanted = _open_to(project, user).select_related("left", "right").order_by("rank", "pk")
    free = Q(held_until=None) | Q(held_until__lt=now)
    pairs = [pair for pair in wanted.filter(holder=user)[:count] if _take(pair, Q(holder=user), lease)]
    while len(pairs) < count and (candidates := list(wanted.filter(free)[: count + CANDIDATES])):
        implied = _Implied(project)
        for pair in candidates:
            if implied(pair):
                Pair.objects.filter(free, pk=pair.pk).delete()
            elif _take(pair, free, lease):
                pairs.append(pair)
                if len(pairs) == count:
                    break
    return pairs


def _take(pair: Pair, condition: Q, lease: dict[str, object]) -> bool:
    return bool(Pair.objects.filter(condition, pk=pair.pk).update(**lease))


def held_by_others(project: Project, user: User) -> bool:
    return _open_to(project, user).filter(held_until__gte=timezone.now()).exclude(holder=user).exists()


class _Implied:
    """Whether a pair's answer follows from those given since the queue was filled."""

    def __init__(self, project: Project) -> None:
        recent = project.answers.live().filter(pk__gt=project.fitted_answer).order_by("-pk")[:RECENT_ANSWERS]
        self.joined: dict[int, int] = {}
        self.apart: list[Iterable[int]] = []
        for left, right, left_group, right_group, verdict in recent.values_list(
            "left", "right", "left__group", "right__group", "verdict"
        ):
            a, b = self.find(left_group or left), self.find(right_group or right)
            if verdict == Verdict.DIFFERENT:
                self.apart.append((a, b))
            elif verdict == Verdict.SAME and a != b:
                self.joined[a] = b

    def find(self, group: int) -> int:
        while group in self.joined:
            group = self.joined[group]
        return group

    def __call__(self, pair: Pair) -> bool:
        if pair.recheck or pair.blind:
            return False
        ends = {self.find(side.group or side.pk) for side in (pair.left, pair.right)}
        return len(ends) == 1 or any({*map(self.find, groups)} == ends for groups in (*self.apart, *pair.apart))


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
    return max(filter(None, (answered, aside)), key=lambda act: act.created, default=None)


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
