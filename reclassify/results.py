"""What the package returns: plain values, with utterances given by their position in the input."""

from dataclasses import dataclass
from typing import Literal

Kind = Literal["mislabelled", "ambiguous", "out_of_scope"]
Reason = Literal["closer_to_rival", "between_two", "far_from_all", "same_text"]


class TooFewExamples(ValueError):
    """The labelled set is too small for the job. The message says what it takes."""


@dataclass(frozen=True)
class Finding:
    """An utterance whose label deserves a look."""

    index: int
    kind: Kind
    suggestion: str | None  # the better intent, or for an ambiguous utterance the other one; None if out of scope
    score: float  # from 0 to 1; for a wrong label under the default method, the chance that it is wrong
    reason: Reason
    rival: str  # the best intent other than its own; for "same_text", another one that the text is under
    like_own: tuple[int, ...]  # the nearest examples of its own intent, nearest first
    like_rival: tuple[int, ...]  # those of the rival; for "same_text", the twin comes first


@dataclass(frozen=True)
class IntentFinding:
    """An intent, or a pair of them, that deserves a look."""

    kind: Literal["overlap", "two_topics", "too_few"]
    intents: tuple[str, ...]  # two for an overlap, the larger first; otherwise one
    score: float  # from 0 to 1
    # "overlap": each intent's rows that pass for the other's. "two_topics": all rows of each topic, the larger topic
    # and its most typical rows first. "too_few": the intent's rows, as the only part.
    parts: tuple[tuple[int, ...], ...]
    keywords: tuple[tuple[str, ...], ...] = ()  # "two_topics" only: those of each topic
    names: tuple[str, ...] = ()  # "two_topics" only: a suggested name for each topic


@dataclass(frozen=True)
class Report:
    findings: list[Finding]  # surest first
    intent_findings: list[IntentFinding]  # overlaps, then two topics, then too few; surest first within each


@dataclass(frozen=True)
class Proposal:
    """A new intent. Its rows are positions in the log."""

    indices: tuple[int, ...]  # most typical first
    keywords: tuple[str, ...]
    representative: int
    name: str  # unlike that of any other proposal or existing intent
    cohesion: float  # the mean cosine between its distinct utterances


@dataclass(frozen=True)
class Elbow:
    """The mean squared distance to a cluster's centre, for each number of clusters tried."""

    clusters: tuple[int, ...]
    variances: tuple[float, ...]
    chosen: int


@dataclass(frozen=True)
class Triage:
    """One entry per row of the log, followed by one per row that was passed as `removed`."""

    intents: list[str | None]
    confidences: list[float]  # in the intent, or in None
    closest: list[str]  # the best existing intent, even for a row that fits none
    doubtful: list[int]  # rows worth a question, least sure first
    proposals: list[Proposal]  # largest first
    elbow: Elbow | None = None  # when k-means chose its own number of clusters


@dataclass(frozen=True)
class IntentScore:
    intent: str
    examples: int
    precision: float
    recall: float
    f1: float


@dataclass(frozen=True)
class Confusion:
    intent: str
    taken_for: str
    indices: tuple[int, ...]


@dataclass(frozen=True)
class Validation:
    accuracy: float
    macro_f1: float
    examples: int  # the distinct utterances that were tested: all, or a sample of a very large set
    intents: list[IntentScore]  # lowest F1 first
    confusions: list[Confusion]  # commonest first
    untested: list[str]  # intents of one example, which cannot be both learnt and tested


@dataclass(frozen=True)
class Guess:
    intent: str
    confidence: float


@dataclass(frozen=True)
class Prediction:
    intent: str | None  # None means "none of these"
    confidence: float  # in that answer
    top: tuple[Guess, ...]  # the likeliest intents, even when the answer is None
