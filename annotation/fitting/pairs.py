"""Refilling the queue of pairs."""

import json
from collections import defaultdict

from django.db.models import Q
from django.utils import timezone

from annotation import bulk
from annotation.fitting.snapshot import Snapshot
from annotation.jobs.runner import Run
from annotation.models import Pair, Project, Role, Utterance
from clustering.loop import Loop

# The queue must outlast the next refit: so many pairs for each person who may answer, and a multiple of what was
# used up during the last one.
LEAST_QUEUE, PAIRS_PER_EXPERT, USE_MARGIN, MOST_QUEUE = 30, 12, 3, 3000
# Refits slow down with size, most of all the first after an import: each person gets as many again for so many rows.
ROWS_PER_SHARE = 50_000


def refill(run: Run, loop: Loop, snapshot: Snapshot) -> None:
    """Replace the pairs that nobody holds. Second opinions keep their place."""
    project = run.project
    team = project.members.filter(role__gte=Role.EXPERT).count()
    used = sum(pk > project.fitted_answer for pk in snapshot.answer_ids)
    each = round(PAIRS_PER_EXPERT * (1 + len(snapshot.ids) / ROWS_PER_SHARE))
    rows = _rows(loop, snapshot, min(MOST_QUEUE, max(LEAST_QUEUE, each * team, USE_MARGIN * used)))
    with run.step():
        Project.objects.filter(pk=project.pk).update(fitted_answer=snapshot.last_answer, fitted_job=run.job.pk)
        project.pairs.filter(Q(held_until=None) | Q(held_until__lt=timezone.now()), blind=False).delete()
        # An utterance may have been erased since the snapshot.
        present = Utterance.objects.filter(pk__in={pk for row in rows for pk in row[:2]}).values_list("pk", flat=True)
        kept = set(present)
        columns = ["left_id", "right_id", "rank", "recheck", "apart", "blind", "project_id"]
        rows = [(*row, False, project.pk) for row in rows if kept.issuperset(row[:2])]
        bulk.insert(Pair, columns, rows, on_conflict="ignore")


def _rows(loop: Loop, snapshot: Snapshot, count: int) -> list[tuple]:
    fit, ids, chosen = loop.fit(), snapshot.ids, loop.next_pairs(count)
    sides = [(int(fit.groups[i]), int(fit.groups[j])) for i, j in chosen]
    partners = defaultdict(set)
    for a, b in sides:
        partners[a].add(b)
        partners[b].add(a)

    def differ(a: int, b: int) -> bool:
        return (min(a, b), max(a, b)) in fit.apart

    rows = []
    for rank, ((i, j), (a, b)) in enumerate(zip(chosen, sides, strict=True)):
        # If another queued pair joins one side to a group that differs from the other side, this answer follows.
        apart = [
            (ids[g].item(), ids[h].item()) for g, other in ((a, b), (b, a)) for h in partners[other] if differ(g, h)
        ]
        rows.append((*sorted((ids[i].item(), ids[j].item())), rank, a == b or differ(a, b), json.dumps(apart)))
    return rows
