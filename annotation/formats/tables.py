"""Rows of cells to records, whichever file they came from."""

import datetime
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from . import columns, layout, limits
from .containers import json_line
from .layout import Row
from .records import Dataset, FormatError, ReadOptions, Record
from .texts import tidy

_MARKDOWN_RULE = re.compile(r"[ :]*--[- :]*")


def cell_text(value: Any) -> str:
    """A typed cell, as a person would have typed it."""
    if isinstance(value, str):
        return value
    if value is None or value == [] or value != value:
        return ""
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e16:
        return str(int(value))
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ")
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return json_line(value) if isinstance(value, bool | list | dict) else str(value)


def without_blanks(rows: Iterable[Row]) -> list[Row]:
    return [row for row in rows if "".join(row[1]).strip()]


def read(dataset: Dataset, rows: list[Row], options: ReadOptions, separator: str = "") -> Dataset:
    """Fill `dataset` from a table that may have a title and a header. `separator` is that of a text file."""
    if not rows:
        raise FormatError("The file holds no utterances.")
    start, has_header = layout.find_header(rows, options.header, dataset)
    dataset.options = replace(dataset.options, header=has_header)
    if start:
        title = " ".join(rows[0][1]).strip()[:60]
        dataset.notes.append(f"Passed over the title above row {rows[start][0]}: “{title}”.")
    names = rows[start][1] if has_header else []
    body = rows[start + has_header :]
    if layout.filled(names) > 1:  # files joined end to end repeat the header
        body = [row for row in body if row[1] != names]
    if separator == "|":
        body = [row for row in body if not _MARKDOWN_RULE.fullmatch("".join(row[1]))]
    if separator and body:
        width = len(names) if len(names) > 1 else Counter(len(cells) for _, cells in body).most_common(1)[0][0]
        _refuse_extra_cells(body, width, separator)
    return read_named(dataset, names, body, options, guarded=bool(separator))


def _refuse_extra_cells(rows: list[Row], width: int, separator: str) -> None:
    for number, cells in rows:
        if len(cells) > width and "".join(cells[width:]).strip():
            sign = "tab" if separator == "\t" else f"“{separator}”"
            raise FormatError(
                f"Row {number} has {len(cells)} cells where the table has {width}. "
                f"Put double quotes around a text that contains a {sign}, or choose another separator."
            )


def read_named(
    dataset: Dataset, names: list[str], rows: list[Row], options: ReadOptions, guarded: bool = False
) -> Dataset:
    """Fill `dataset` from the body of a table. `guarded` says that our own export would have a formula guard."""
    width = max(len(names), max((len(cells) for _, cells in rows), default=0))
    limits.check_table(len(rows) + 1, width)
    for _, cells in rows:
        if len(cells) < width:
            cells.extend([""] * (width - len(cells)))
    dataset.column_names = _distinct([tidy(name) for name in names] + [""] * (width - len(names)))
    if not rows:
        raise FormatError("The file has a header but no utterances.")
    own = columns.is_own(dataset.column_names, [cells for _, cells in rows])
    if own and guarded:
        dataset.column_names = [columns.unguard(name) for name in dataset.column_names]
        rows = [(n, list(map(columns.unguard, cells)) if "'" in "".join(cells) else cells) for n, cells in rows]
    text, intent = _choose_columns(dataset, rows, options, has_header=bool(names), own=own)
    others = [
        (position, columns.source_name(name) if own else name)
        for position, name in enumerate(dataset.column_names)
        if position not in (text, intent)
    ]
    for number, cells in rows:
        rest = {name: cell for at, name in others if cells[at] and (cell := tidy(cells[at]))} if others else {}
        record = Record(cells[text], cells[intent] if intent >= 0 else None, [], rest, number)
        if own and rest:
            columns.restore(record)
        dataset.records.append(record)
    if not any(record.text.strip() for record in dataset.records):
        raise FormatError(f"The column of messages, “{dataset.column_names[text]}”, is empty.")
    return dataset


def _choose_columns(
    dataset: Dataset, rows: list[Row], options: ReadOptions, has_header: bool, own: bool
) -> tuple[int, int]:
    names, text, intent = dataset.column_names, options.text_column, options.intent_column
    for position, lowest in ((text, 0), (intent, -1)):
        if position is not None and not lowest <= position < len(names):
            raise FormatError(f"There is no column {position + 1}. The columns are: {', '.join(names)}.")
    if own and "text" in names and "intent" in names and text is None and intent is None:
        text, intent = names.index("text"), names.index("intent")
    if text is None:
        text = layout.find_text_column(dataset, rows, has_header, intent)
    if intent is None:
        intent = layout.find_intent_column(dataset, rows, has_header, text)
    dataset.options = replace(dataset.options, text_column=text, intent_column=intent)
    if text == intent:
        raise FormatError(f"“{names[text]}” cannot hold both the messages and the intents.")
    return text, intent


def _distinct(names: list[str]) -> list[str]:
    seen: dict[str, None] = {}
    for position, name in enumerate(names, 1):
        name = name or f"Column {position}"
        while name in seen:
            name = f"{name} ({position})"
        seen[name] = None
    return list(seen)
