"""The formats that can be written."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from . import delimited, jsonrows, spreadsheets
from .records import Dataset, FormatError, Written


@dataclass(frozen=True, slots=True)
class Writer:
    title: str
    extension: str  # without the dot
    media_type: str
    complete: bool  # whether it has room for every row, with origin and confidence
    write: Callable[[Dataset], Written]


_XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"

WRITERS = {
    "csv": Writer("CSV", "csv", "text/csv; charset=utf-8", True, delimited.write),
    "xlsx": Writer("Excel", "xlsx", _XLSX, True, spreadsheets.write),
    "jsonl": Writer("JSON Lines", "jsonl", "application/x-ndjson", True, jsonrows.write),
}


def write(dataset: Dataset, format: str) -> Written:
    if format not in WRITERS:
        raise FormatError(f"There is no format “{format}”. Choose one of {', '.join(WRITERS)}.")
    return WRITERS[format].write(dataset)


def write_table(header: Sequence[str], rows: Iterable[Sequence[Any]], format: str) -> bytes:
    """Any table as "csv", with the formula guard, or as "jsonl"."""
    if format not in ("csv", "jsonl"):
        raise FormatError(f"A table is written as csv or jsonl, not as “{format}”.")
    return (delimited if format == "csv" else jsonrows).write_table(header, rows)
