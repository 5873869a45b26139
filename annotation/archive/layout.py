"""What an archive holds: `manifest.json`, and one JSON Lines file for each table.

Fields are named as in the models. Ids only tie the rows of one archive together, and keep their order. A change that
an older reader would misread takes a new `VERSION`, and the older versions must still open.
"""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Annotated, Any, Literal

from django.db import models
from msgspec import Meta, Struct

from annotation import models as db
from annotation.formats import Span, limits

MANIFEST, KIND, VERSION = "manifest.json", "intentloom-project", 1
MAX_UNZIPPED_BYTES = 500 * limits.MEGABYTE  # over a million rows
MAX_AUTHORS = 10_000

Id = Annotated[int, Meta(gt=0, le=2**63 - 1)]
Count = Annotated[int, Meta(ge=0, le=2**31 - 1)]
Share = Annotated[float, Meta(ge=0, le=1)]
Time = Annotated[datetime, Meta(tz=True)]
Name = Annotated[str, Meta(max_length=limits.MAX_NAME_CHARACTERS)]
State = Literal["active", "junk", "out_of_scope"]
Method = dict[str, str | int | float | bool | None]


class Row(Struct, kw_only=True, omit_defaults=True, gc=False):
    pass


class Stamp(Row):
    """The part of the manifest that every version has."""

    kind: str
    version: int


class Settings(Row):
    name: Name
    language: str
    guidelines: str
    second_opinion: Share
    encoder: Annotated[str, Meta(max_length=500)]
    words_only: bool
    method: Method
    audit_method: Method


class Manifest(Stamp):
    created: Time
    project: Settings
    rows: dict[str, int]  # of each table


class Author(Row):
    id: Id
    username: Annotated[str, Meta(min_length=1, max_length=150)]


class RasaParts(Row):
    blocks: str = ""
    beside: str = ""
    metadata: dict[str, str] = {}


class Import(Row):
    id: Id
    name: str
    format: Annotated[str, Meta(max_length=40)]
    trusted: bool
    status: Literal["done", "undone"]
    created: Time
    out_of_scope: list[str] = []
    kept: dict[Literal["rasa"], RasaParts] = {}
    report: dict[str, Count] = {}
    author: Id | None = None


class Intent(Row):
    """Names and mergers are replayed from declarations and decisions."""

    id: Id
    colour: Count
    suggested_name: str = ""
    keywords: list[str] = []


class Utterance(Row):
    """With its label as it stood, so that intents keep their members until the first refit."""

    id: Id
    key: Annotated[str, Meta(max_length=32)]
    text: str
    corrected: bool = False
    state: State | Literal["removed"] = "active"
    intent: Id | None = None
    origin: Literal["", "decision", "import", "answers", "prediction"] = ""
    confidence: Share | None = None


class SourceRow(Row):
    batch: Id
    utterance: Id
    number: Count
    text: str
    label: str | None = None
    spans: list[Span] | None = None
    columns: dict[str, str] | None = None
    intent: Id | None = None
    state: State = "active"


class Declaration(Row):
    batch: Id
    intent: Id
    name: str
    description: str = ""


class Synonym(Row):
    value: str
    entity: str = ""
    synonyms: list[str] = []
    batch: Id | None = None


class Answer(Row):
    id: Id
    left: Id
    right: Id
    verdict: Literal["same", "different", "skip"]
    created: Time
    comment: str = ""
    flagged: bool = False
    blind: bool = False
    author: Id | None = None
    batch: Id | None = None
    withdrawn: Time | None = None


class Decision(Row):
    id: Id
    kind: str
    created: Time
    intent: Id | None = None
    target: Id | None = None
    utterance: Id | None = None
    answer: Id | None = None
    text: str = ""
    examples: list[Id] = []
    target_examples: list[Id] = []
    superseded: list[Id] = []
    findings: list[str] = []
    author: Id | None = None
    withdrawn: Time | None = None
    withdrawn_by: Id | None = None


class Placement(Row):
    decision: Id
    utterance: Id
    intent: Id | None = None
    excluded: bool = False
    state: State = "active"


class Progress(Row):
    """Derived, but the past of the estimate cannot be worked out again."""

    answers: Count
    intents: Count
    accuracy: float
    low: float
    high: float
    gain: float
    can_stop: bool
    created: Time


@dataclass(frozen=True)
class Table:
    row: type[Row]
    model: type[models.Model]
    project: str  # the way from the model to its project
    # The table that each field of ids points into. An id in a list may name a row that has since been erased.
    links: dict[str, str] = field(default_factory=dict)
    lists: dict[str, str] = field(default_factory=dict)

    @property
    def fields(self) -> tuple[str, ...]:
        return self.row.__struct_fields__


AUTHORS = "authors"
# Each table comes after those that it points into.
TABLES = {
    "imports": Table(Import, db.Import, "project", {"author": AUTHORS}),
    "intents": Table(Intent, db.Intent, "project"),
    "utterances": Table(Utterance, db.Utterance, "project", {"intent": "intents"}),
    "source_rows": Table(
        SourceRow, db.SourceRow, "batch__project", {"batch": "imports", "utterance": "utterances", "intent": "intents"}
    ),
    "declarations": Table(Declaration, db.Declaration, "batch__project", {"batch": "imports", "intent": "intents"}),
    "synonyms": Table(Synonym, db.Synonym, "project", {"batch": "imports"}),
    "answers": Table(
        Answer,
        db.Answer,
        "project",
        {"left": "utterances", "right": "utterances", "author": AUTHORS, "batch": "imports"},
    ),
    "decisions": Table(
        Decision,
        db.Decision,
        "project",
        {"intent": "intents", "target": "intents", "utterance": "utterances", "answer": "answers"}
        | {"author": AUTHORS, "withdrawn_by": AUTHORS},
        {"examples": "utterances", "target_examples": "utterances", "superseded": "answers"},
    ),
    "placements": Table(
        Placement,
        db.Placement,
        "decision__project",
        {"decision": "decisions", "utterance": "utterances", "intent": "intents"},
    ),
    "progress": Table(Progress, db.Progress, "project"),
}

Rows = dict[str, list[Any]]  # by table
