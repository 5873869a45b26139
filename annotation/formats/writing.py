"""The formats that can be written."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from . import clu, containers, delimited, dialogflow_cx, docbin, fasttext, jsonrows, parquet, spreadsheets, watson
from .records import Dataset, FormatError, Written


@dataclass(frozen=True, slots=True)
class Writer:
    title: str
    extension: str  # without the dot
    media_type: str
    complete: bool  # whether it has room for every row, with origin and confidence
    write: Callable[[Dataset], Written]


def _write_rasa(dataset: Dataset) -> Written:
    from . import rasa  # which loads the YAML library

    return rasa.write(dataset)


_XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"

WRITERS = {
    "csv": Writer("CSV", "csv", "text/csv; charset=utf-8", True, delimited.write),
    "xlsx": Writer("Excel", "xlsx", _XLSX, True, spreadsheets.write),
    "jsonl": Writer("JSON Lines", "jsonl", "application/x-ndjson", True, jsonrows.write),
    "parquet": Writer("Parquet", "parquet", "application/vnd.apache.parquet", True, parquet.write),
    "rasa": Writer("Rasa NLU YAML", "yml", "application/yaml", False, _write_rasa),
    "watson": Writer("Watson CSV", "csv", "text/csv; charset=utf-8", False, watson.write),
    "dialogflow-cx": Writer("Dialogflow CX CSV", "csv", "text/csv; charset=utf-8", False, dialogflow_cx.write),
    "clu": Writer("Azure CLU JSON", "json", "application/json", False, clu.write),
    "spacy": Writer("spaCy DocBin", "spacy", "application/octet-stream", False, docbin.write),
    "fasttext": Writer("fastText", "txt", "text/plain; charset=utf-8", False, fasttext.write),
}


def write(dataset: Dataset, format: str) -> Written:
    if format not in WRITERS:
        raise FormatError(f"There is no format “{format}”. Choose one of {', '.join(WRITERS)}.")
    with containers.collector_paused():
        return WRITERS[format].write(dataset)


def write_table(header: Sequence[str], rows: Iterable[Sequence[Any]], format: str) -> bytes:
    """Any table as "csv", with the formula guard, or as "jsonl"."""
    if format not in ("csv", "jsonl"):
        raise FormatError(f"A table is written as csv or jsonl, not as “{format}”.")
    return (delimited if format == "csv" else jsonrows).write_table(header, rows)
