"""Storing answers and taking them back. Nothing here computes: an expert only ever waits for a few small queries."""

import random
from typing import NamedTuple

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from annotation import bulk, decisions
from annotation.errors import Refused
from annotation.jobs import queue
from annotation.leases import LEASE, held_by_others, next_pairs
from annotation.models import Answer, Decision, Job, Pair, Project, Role, Verdict

__all__ = ["answer", "change", "last_act", "next_pairs", "next_pairs_or_why", "standing", "take_back", "withdraw"]

BRING_PAIRS = {"import", "restore", "prepare", "refit"}

# These run at every answer, and the ORM would take ten times longer to build them than the database takes to run them.
STORE = """
    INSERT INTO annotation_answer (project_id, left_id, right_id, author_id, verdict, comment, created, flagged, blind)
    SELECT %(project_id)s, %(left_id)s, %(right_id)s, %(author_id)s, %(verdict)s, %(comment)s, %(created)s, FALSE,
        EXISTS (
            SELECT 1 FROM annotation_pair p JOIN annotation_answer a USING (left_id, right_id)
            WHERE left_id = %(left_id)s AND right_id = %(right_id)s AND p.blind AND a.withdrawn IS NULL
        )
    WHERE 2 = (
        SELECT COUNT(*) FROM annotation_utterance
        WHERE id IN (%(left_id)s, %(right_id)s)
        AND project_id = %(project_id)s AND id <= %(last)s AND state <> 'removed'
    )
    ON CONFLICT DO NOTHING RETURNING id, blind
"""
UNQUEUE = "DELETE FROM annotation_pair WHERE left_id = %(left_id)s AND right_id = %(right_id)s RETURNING id"
STANDING = """
    SELECT given, accuracy, can_stop FROM (
        SELECT COUNT(*) AS given FROM annotation_answer
        WHERE project_id = %(project)s AND author_id = %(user)s AND withdrawn IS NULL
    ) own LEFT JOIN (
        SELECT accuracy, can_stop FROM annotation_progress WHERE project_id = %(project)s ORDER BY answers DESC LIMIT 1
    ) latest ON TRUE
"""


class Standing(NamedTuple):
    """An expert's count of answers, and the project's latest estimate if it has one."""

    answers: int
    accuracy: float | None
    can_stop: bool | None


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
    ends = {"left_id": left, "right_id": right}
    fields = {"project_id": project.pk, "author_id": user.pk, "verdict": verdict, "comment": comment.strip(), **ends}
    fields["created"] = timezone.now()
    if not (new := bulk.query(STORE, last=project.last_utterance, **fields)):
        if first := project.answers.live().filter(author=user, **ends).first():
            return first, False
        raise Refused(_("An answer needs two different utterances of this project."))
    [(pk, blind)] = new
    bulk.query(UNQUEUE, **ends)
    if not blind and verdict != Verdict.SKIP and random.random() < project.second_opinion and _has_peer(project, user):
        Pair.objects.bulk_create([Pair(project=project, blind=True, rank=-1, **ends)], ignore_conflicts=True)
    queue.request(project, "refit")
    return Answer(pk=pk, blind=bool(blind), **fields), True


def standing(project: Project, user: User) -> Standing:
    [row] = bulk.query(STANDING, project=project.pk, user=user.pk)
    return Standing(*row)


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
