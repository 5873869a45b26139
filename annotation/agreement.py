"""How well a project's experts agree, and how much each has done."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import groupby, pairwise
from operator import attrgetter, itemgetter
from statistics import median

from django.db.models import Count, F, Max, Window
from django.db.models.functions import RowNumber

from annotation.models import Project, Verdict

# Krippendorff's own thresholds (Content Analysis, 2004): rely on data from the first, be tentative from the second.
RELIABLE, TENTATIVE = 0.8, 0.667
FEWEST_PAIRS = 20  # below this, a single slip moves alpha by more than 0.1
PACE_ANSWERS = 200  # the latest ones, since people speed up
BREAK_SECONDS = 120  # a longer gap between two answers is a break


@dataclass(frozen=True)
class Agreement:
    pairs: int  # those with a Same or Different from two experts or more
    agreed: int
    alpha: float | None  # None when all the answers are alike, which leaves no room to beat chance
    by_expert: dict[int, tuple[int, int]]  # how many of an expert's pairs were agreed on, and out of how many

    @property
    def level(self) -> str:
        if self.pairs < FEWEST_PAIRS or self.alpha is None:
            return "unknown"
        return "good" if self.alpha >= RELIABLE else "fair" if self.alpha >= TENTATIVE else "poor"


@dataclass(frozen=True)
class Workload:
    answers: int
    seconds: float | None  # the median time from one answer to the next
    last: datetime


def alpha(units: Iterable[Sequence[Hashable]]) -> float | None:
    """Krippendorff's alpha for nominal values. A unit is the values that its coders gave."""
    totals: Counter[Hashable] = Counter()
    observed = 0.0
    for unit in units:
        if len(unit) > 1:
            totals.update(unit)
            observed += _mismatches(Counter(unit)) / (len(unit) - 1)
    expected = _mismatches(totals)
    return 1 - (totals.total() - 1) * observed / expected if expected else None


def _mismatches(counts: Counter[Hashable]) -> int:
    """How many ordered pairs of these values differ."""
    return counts.total() ** 2 - sum(count**2 for count in counts.values())


def measure(project: Project) -> Agreement:
    units = [unit for unit in _opinions(project) if len(unit) > 1]
    agreed = [unit for unit in units if len(set(unit.values())) == 1]
    theirs, matched = (Counter(author for unit in some for author in unit) for some in (units, agreed))
    return Agreement(
        pairs=len(units),
        agreed=len(agreed),
        alpha=alpha(list(unit.values()) for unit in units),
        by_expert={author: (matched[author], count) for author, count in theirs.items()},
    )


def _opinions(project: Project) -> Iterable[dict[int, str]]:
    """Each expert's verdict on each pair that got a second opinion, as it stood when that was given.

    What people changed afterwards, having seen each other's answers, would make them look more alike than they are.
    """
    doubled = project.answers.filter(blind=True).values("left")
    rows = project.answers.filter(left__in=doubled).exclude(author=None).order_by("left", "right", "pk")
    fields = ["left", "right", "author", "verdict", "blind", "created", "withdrawn"]
    for _, group in groupby(rows.values_list(*fields, named=True), attrgetter("left", "right")):
        answers = list(group)
        if moment := max((answer.created for answer in answers if answer.blind), default=None):
            stood = [a for a in answers if a.created <= moment and (a.withdrawn is None or a.withdrawn >= moment)]
            yield {answer.author: answer.verdict for answer in stood if answer.verdict != Verdict.SKIP}


def workloads(project: Project) -> dict[int, Workload]:
    """By user id, for everyone who has answered."""
    given = project.answers.live().exclude(author=None)
    latest = given.annotate(age=Window(RowNumber(), partition_by="author", order_by=F("pk").desc()))
    times = latest.filter(age__lte=PACE_ANSWERS).order_by("author", "created").values_list("author", "created")
    gaps = defaultdict(list)
    for author, rows in groupby(times, itemgetter(0)):
        seconds = ((later - earlier).total_seconds() for (_, earlier), (_, later) in pairwise(rows))
        gaps[author] = [gap for gap in seconds if gap <= BREAK_SECONDS]
    totals = given.values("author").annotate(count=Count("pk"), last=Max("created"))
    return {
        author: Workload(count, median(gaps[author]) if gaps[author] else None, last)
        for author, count, last in totals.values_list("author", "count", "last")
    }
