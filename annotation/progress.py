"""How a project has come along: the estimate over the answers, and the work done day by day."""

from datetime import date, datetime, time, timedelta
from typing import NamedTuple

from django.contrib.auth.models import User
from django.db.models import Count, Max, Q
from django.utils import timezone

from annotation.models import Project

CURVE_POINTS = 200
DAYS = 14


class Day(NamedTuple):
    date: date
    answers: int
    decisions: int


class Contributor(NamedTuple):
    name: str
    answers: int
    decisions: int
    last: datetime


def curve(project: Project) -> list[list[float]]:
    """Columns of answers, accuracy, low and high, thinned evenly; the first and the latest estimate are always in."""
    rows = list(project.progress.order_by("answers").values_list("answers", "accuracy", "low", "high"))
    kept = rows[: -1 : len(rows) // CURVE_POINTS + 1] + rows[-1:]
    return [[round(value, 4) for value in column] for column in zip(*kept, strict=True)]


def days(project: Project) -> list[Day]:
    """The answers and decisions that stand, for each of the last days, today last."""
    dates = [timezone.localdate() - timedelta(days=back) for back in reversed(range(DAYS))]
    starts = [timezone.make_aware(datetime.combine(day, time.min)) for day in dates]
    # Counted from each midnight on: on SQLite, grouping by date would call Python for every row.
    since = {f"day{n}": Count("pk", filter=Q(created__gte=start)) for n, start in enumerate(starts)}
    logs = project.answers.live().exclude(author=None), project.decisions.live()
    answers, decisions = ([*log.filter(created__gte=starts[0]).aggregate(**since).values(), 0] for log in logs)
    return [Day(day, answers[n] - answers[n + 1], decisions[n] - decisions[n + 1]) for n, day in enumerate(dates)]


def contributors(project: Project) -> list[Contributor]:
    """Everyone with work that stands, the busiest first."""
    answers, decisions = (
        {
            row["author"]: row
            for row in log.exclude(author=None).values("author").annotate(count=Count("pk"), last=Max("created"))
        }
        for log in (project.answers.live(), project.decisions.live())
    )
    people = [
        Contributor(
            name,
            answers[pk]["count"] if pk in answers else 0,
            decisions[pk]["count"] if pk in decisions else 0,
            max(log[pk]["last"] for log in (answers, decisions) if pk in log),
        )
        for pk, name in User.objects.filter(pk__in={*answers, *decisions}).values_list("pk", "username")
    ]
    return sorted(people, key=lambda person: -person.answers - person.decisions)
