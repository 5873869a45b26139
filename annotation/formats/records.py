"""What a file holds, whatever its format."""

from dataclasses import dataclass, field
from typing import Any

ORIGINS = ("decision", "import", "answers", "prediction")
OUT_OF_SCOPE = "out_of_scope"
JUNK = "junk"


class FormatError(ValueError):
    """A file that cannot be read or written. The message names the cause and, where there is one, the row."""

    # What was understood before the fault (options, sheets, column names; no records), so that a preview can still
    # offer its corrections. None where no option would help.
    understood: "Dataset | None" = None


@dataclass(slots=True)
class Span:
    """An entity marked in a text. Offsets count Python characters, and `end` is exclusive."""

    start: int
    end: int
    entity: str
    value: str | None = None
    role: str | None = None
    group: str | None = None


@dataclass(slots=True)
class Record:
    """One row of a file."""

    text: str  # as written, less its markup
    intent: str | None = None
    spans: list[Span] = field(default_factory=list)
    columns: dict[str, str] = field(default_factory=dict)  # the row's other cells, less the empty ones
    row: int = 0  # where a person finds it in the file, from 1
    origin: str | None = None  # "decision", "import", "answers" or "prediction"; only our own exports carry it
    confidence: float | None = None
    aside: str | None = None  # "out_of_scope" or "junk", where the format itself says so


@dataclass(slots=True)
class EntityValue:
    """One value of an entity and the other ways to say it. Rasa's synonyms name no entity: it is then empty."""

    entity: str
    value: str
    synonyms: list[str] = field(default_factory=list)


@dataclass(slots=True)
class Constraint:
    """An answer that came in a file. `left` and `right` are positions in `Dataset.records`; None is a skip."""

    left: int
    right: int
    same: bool | None
    comment: str = ""
    flagged: bool = False
    timestamp: float | None = None


@dataclass(frozen=True, slots=True)
class ReadOptions:
    """A person's corrections to what was understood. None means: work it out from the file."""

    format: str | None = None
    sheet: str | None = None
    separator: str | None = None  # "" reads whole lines
    encoding: str | None = None
    header: bool | None = None
    text_column: int | None = None  # a position in `Dataset.column_names`
    intent_column: int | None = None  # -1: there is none
    language: str | None = None  # keep only this language of an agent that has several


@dataclass
class Dataset:
    """A whole file, as read or to be written."""

    records: list[Record] = field(default_factory=list)
    format: str = ""
    intents: list[str] = field(default_factory=list)  # every declared name, with or without examples
    descriptions: dict[str, str] = field(default_factory=dict)  # by intent, where the file has a readable title
    entities: list[str] = field(default_factory=list)
    values: list[EntityValue] = field(default_factory=list)
    constraints: list[Constraint] = field(default_factory=list)
    language: str | None = None  # ISO 639-1, where the file says
    name: str = ""
    # Parts of the file that hold no example but belong in an export to the same platform, such as Rasa's regex and
    # lookup blocks. Plain JSON values by format name; never a secret.
    kept: dict[str, Any] = field(default_factory=dict)
    # For the preview: what was used to read the file, and what else could be chosen.
    options: ReadOptions = field(default_factory=ReadOptions)
    sheets: list[str] = field(default_factory=list)
    column_names: list[str] = field(default_factory=list)
    languages: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # what was passed over, such as a title above the header
    # Guesses that a person must confirm, by the name of the option that settles each. They are among the notes too.
    doubts: dict[str, str] = field(default_factory=dict)

    def doubt(self, option: str, message: str) -> None:
        self.doubts[option] = message
        self.notes.append(message)


@dataclass(frozen=True, slots=True)
class Change:
    """Something altered or left out so that a platform accepts the file."""

    reason: str
    before: str
    after: str | None  # None when it was left out


@dataclass
class Written:
    """The bytes of an export, and what had to change."""

    content: bytes
    changes: list[Change] = field(default_factory=list)
