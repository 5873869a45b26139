"""Handing out the queued pairs, each to one expert at a time.

This runs at every answer, and is in plain SQL because the ORM took several times longer to build these queries than
the database takes to run them.
"""

import json
from datetime import timedelta

from django.contrib.auth.models import User
from django.db import connection
from django.utils import timezone

from annotation import bulk
from annotation.models import Pair, Project, Utterance, Verdict

LEASE = timedelta(minutes=2)  # an answer takes about 8 seconds
SPARE = 8  # candidates beyond those wanted, since others may take the first ones from under us
RECENT_ANSWERS = 500  # bounds the work of `_Implied` when no worker is running

MINE = "holder_id = %(user)s"
FREE = "(held_until IS NULL OR held_until < %(now)s)"
THEIRS = "holder_id <> %(user)s AND held_until >= %(now)s"
# Pairs that nobody has answered, and second opinions that this expert has not. The queue changes too fast for
# PostgreSQL's statistics, and given joins it would check every pair before sorting. The inner limits prevent that.
NEEDED = """
    SELECT p.id, p.recheck, p.blind, p.apart, l.id, l.text, l."group", r.id, r.text, r."group" FROM (
        SELECT * FROM (
            SELECT * FROM annotation_pair WHERE project_id = %(project)s AND {held} ORDER BY rank, id LIMIT 1000000
        ) p
        WHERE 2 = (SELECT COUNT(*) FROM annotation_utterance WHERE id IN (p.left_id, p.right_id) AND state = 'active')
        AND 0 = (
            SELECT COUNT(*) FROM annotation_answer a
            WHERE a.left_id = p.left_id AND a.right_id = p.right_id AND a.withdrawn IS NULL
            AND (NOT p.blind OR a.author_id = %(user)s)
        )
        LIMIT %(count)s
    ) p
    JOIN annotation_utterance l ON l.id = p.left_id
    JOIN annotation_utterance r ON r.id = p.right_id
    ORDER BY p.rank, p.id
"""
TAKE = """
    UPDATE annotation_pair SET holder_id = %(user)s, held_until = %(until)s WHERE id = %(pair)s AND {held} RETURNING id
"""
DROP = f"DELETE FROM annotation_pair WHERE id = %(pair)s AND {FREE} RETURNING id"
# As one string: at each row that it fetches, a thread gives way to all the others.
RECENT = """
    SELECT {join}(one, ',') FROM (
        SELECT '[' || (SELECT COALESCE("group", id) FROM annotation_utterance WHERE id = a.left_id)
            || ',' || (SELECT COALESCE("group", id) FROM annotation_utterance WHERE id = a.right_id)
            || ',"' || a.verdict || '"]' AS one
        FROM annotation_answer a
        WHERE a.project_id = %(project)s AND a.id > %(fitted)s AND a.withdrawn IS NULL
        ORDER BY a.id DESC LIMIT %(count)s
    ) recent
"""


def next_pairs(project: Project, user: User, count: int = 1) -> list[Pair]:
    """Lease up to `count` pairs to an expert, starting with those that they already hold."""
    now = timezone.now()

    def run(sql: str, pair: Pair) -> list[tuple]:
        return bulk.query(sql, pair=pair.pk, user=user.pk, now=now, until=now + LEASE)

    pairs = [pair for pair in _needed(project, user, MINE, count) if run(TAKE.format(held=MINE), pair)]
    while len(pairs) < count and (candidates := _needed(project, user, FREE, count + SPARE)):
        now, implied = timezone.now(), _Implied(project)
        for pair in candidates:
            if implied(pair):
                run(DROP, pair)
            elif run(TAKE.format(held=FREE), pair):
                pairs.append(pair)
                if len(pairs) == count:
                    break
    return pairs


def held_by_others(project: Project, user: User) -> bool:
    return bool(_needed(project, user, THEIRS, 1))


def _needed(project: Project, user: User, held: str, count: int) -> list[Pair]:
    pairs = []
    for pk, recheck, blind, apart, *sides in bulk.query(
        NEEDED.format(held=held), project=project.pk, user=user.pk, now=timezone.now(), count=count
    ):
        left, right = (Utterance.from_db("default", ["id", "text", "group"], side) for side in (sides[:3], sides[3:]))
        flags = {"recheck": bool(recheck), "blind": bool(blind), "apart": json.loads(apart)}
        pairs.append(Pair(pk=pk, project_id=project.pk, left=left, right=right, **flags))
    return pairs


class _Implied:
    """Whether a pair's answer follows from those given since the queue was filled."""

    def __init__(self, project: Project) -> None:
        self.joined: dict[int, int] = {}
        sql = RECENT.format(join="group_concat" if connection.vendor == "sqlite" else "string_agg")
        [(recent,)] = bulk.query(sql, project=project.pk, fitted=project.fitted_answer, count=RECENT_ANSWERS)
        answers = json.loads(f"[{recent or ''}]")
        same, different = Verdict.SAME.value, Verdict.DIFFERENT.value
        for a, b, verdict in answers:
            if verdict == same and (a := self.find(a)) != (b := self.find(b)):
                self.joined[a] = b
        self.apart = {(self.find(a), self.find(b)) for a, b, verdict in answers if verdict == different}

    def find(self, group: int) -> int:
        while group in self.joined:
            group = self.joined[group]
        return group

    def __call__(self, pair: Pair) -> bool:
        if pair.recheck or pair.blind:
            return False
        a, b = (self.find(side.group or side.pk) for side in (pair.left, pair.right))
        known = any({*map(self.find, groups)} == {a, b} for groups in pair.apart)
        return a == b or known or (a, b) in self.apart or (b, a) in self.apart
