"""The columns of our own tables, which CSV, XLSX, JSONL and Parquet share."""

import json
import re
from collections.abc import Iterator
from typing import Any

from .containers import expecting, json_line
from .records import JUNK, ORIGINS, OUT_OF_SCOPE, Dataset, FormatError, Record, Span

OWN = ("text", "intent", "origin", "confidence", "aside", "spans")
_PREFIX = "source:"  # marks a user's column that has the name of one of ours
_SPAN_FIELDS = ("start", "end", "entity", "value", "role", "group")

# A spreadsheet runs a cell that starts like a formula. An apostrophe stops it; cells that already start with
# apostrophes get one more, so that taking one off always gives the original.
_FORMULA = re.compile(r"'*(?:\s*[=+\-@＝＋－＠]|[\t\r])")


def guard(cell: str) -> str:
    return "'" + cell if _FORMULA.match(cell) else cell


def unguard(cell: str) -> str:
    return cell[1:] if cell[:1] == "'" and _FORMULA.match(cell) else cell


def table(dataset: Dataset, nested: bool = False) -> tuple[list[str], Iterator[list[Any]]]:
    """The header and rows of an export. Spans are a list where the format can nest, and JSON text elsewhere."""
    others = list(dict.fromkeys(name for record in dataset.records for name in record.columns))
    header = [
        *OWN,
        *(_PREFIX + name if name.casefold() in OWN or name.startswith(_PREFIX) else name for name in others),
    ]

    def row(record: Record) -> list[Any]:
        spans: Any = [
            {name: value for name in _SPAN_FIELDS if (value := getattr(span, name)) is not None}
            for span in record.spans
        ]
        if not nested:
            spans = json_line(spans) if spans else None
        own = [record.text, record.intent, record.origin, record.confidence, record.aside, spans]
        return own + [record.columns.get(name) for name in others] if others else own

    return header, map(row, dataset.records)


def is_own(names: list[str], rows: list[list[str]]) -> bool:
    """Whether this is one of our exports, even after someone has moved or deleted columns."""
    folded = [name.casefold() for name in names]
    if set(OWN) <= set(folded):
        return True
    if "origin" not in folded or "intent" not in folded:
        return False
    column = folded.index("origin")
    origins = {row[column].strip().casefold() for row in rows} - {""}
    return bool(origins) and origins <= set(ORIGINS)


def source_name(name: str) -> str:
    return name.casefold() if name.casefold() in OWN else name


def restore(record: Record) -> None:
    """Move the cells of our own columns from `record.columns` to their fields."""
    cells = record.columns
    record.origin = _one_of(cells.pop("origin", None), ORIGINS, "origin", record.row)
    record.aside = _one_of(cells.pop("aside", None), (OUT_OF_SCOPE, JUNK), "aside", record.row)
    if confidence := cells.pop("confidence", None):
        record.confidence = _share(confidence, record.row)
    if spans := cells.pop("spans", None):
        with expecting(f"Row {record.row}: the cell “spans”"):
            record.spans = [Span(**span) for span in json.loads(spans)]
    if cells:
        record.columns = {name.removeprefix(_PREFIX): cell for name, cell in cells.items()}


def _one_of(cell: str | None, allowed: tuple[str, ...], column: str, row: int) -> str | None:
    if cell is None or cell in allowed:
        return cell
    if cell.casefold() in allowed:
        return cell.casefold()
    raise FormatError(f"Row {row}: “{column}” is “{cell[:40]}”, but must be empty or one of {', '.join(allowed)}.")


def _share(cell: str, row: int) -> float:
    try:
        share = float(cell.replace(",", ".").removesuffix("%")) / (100 if cell.endswith("%") else 1)
    except ValueError:
        share = -1
    if not 0 <= share <= 1:
        raise FormatError(f"Row {row}: the confidence is “{cell[:40]}”, but must be a number from 0 to 1.")
    return share
