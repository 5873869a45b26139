"""JSON arrays and JSON Lines with one object per row, doccano's among them."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from . import columns, containers, headers, limits, tables
from .records import Dataset, FormatError, ReadOptions, Span, Written

Item = tuple[int, Any]  # a row's number, and its value

_SPACE = re.compile(r"\s*")


def parse(text: str) -> list[Item]:
    """The top-level values of a text with their lines: one for JSON, many for JSON Lines."""
    containers.check_json_size(text)
    decode = json.JSONDecoder(strict=False).raw_decode
    if "\n" not in text:
        text = text.replace("\r", "\n")
    items, line, counted, end = [], 1, 0, 0
    with containers.expecting("The file"):
        while (start := _SPACE.match(text, end).end()) < len(text):  # type: ignore[union-attr]
            line, counted = line + text.count("\n", counted, start), start
            value, end = decode(text, start)
            items.append((line, value))
            if len(items) > limits.MAX_ROWS:
                limits.check(len(items), limits.MAX_ROWS, "rows")
    containers.check_nesting([value for _, value in items])
    return items


def unwrap(document: Any) -> list[Item]:
    """The rows of a single JSON document, in the shapes that people and libraries commonly give them."""
    if isinstance(document, list):
        return list(enumerate(document, 1))
    if not isinstance(document, dict) or not document:
        raise FormatError("The file holds no utterances.")
    if any(isinstance(value, str) and headers.text_rank(key) for key, value in document.items()):
        return [(1, document)]
    if "rasa_nlu_data" in document:
        return unwrap(document["rasa_nlu_data"]["common_examples"])
    lists = {key: value for key, value in document.items() if isinstance(value, list) and value}
    if isinstance(document.get("columns"), list) and "data" in lists:  # pandas, split
        return unwrap([dict(zip(document["columns"], row, strict=True)) for row in lists["data"]])
    tables_ = {key: value for key, value in lists.items() if isinstance(value[0], dict | list)}
    if len(tables_) == 1:
        return unwrap(*tables_.values())
    if tables_:  # such as train and test
        return unwrap([_with_part(row, key) for key, rows in tables_.items() for row in rows])
    if any(map(headers.is_known, document)) and any(map(headers.text_rank, document)):  # one entry per column
        cells = {key: list(value.values()) if isinstance(value, dict) else value for key, value in document.items()}
        if len({len(value) for value in cells.values()}) == 1 and len(cells) - sum(map(headers.is_known, cells)) <= 1:
            return unwrap([dict(zip(cells, row, strict=True)) for row in zip(*cells.values(), strict=True)])
    if len(lists) == 1 and any(map(headers.is_known, lists)):
        return unwrap(*lists.values())
    if lists and all(isinstance(value, list) for value in document.values()):  # each intent with its examples
        return unwrap([{"text": text, "intent": intent} for intent, texts in lists.items() for text in texts])
    if all(isinstance(value, dict) for value in document.values()):
        return unwrap(*document.values()) if len(document) == 1 else unwrap(list(document.values()))
    raise FormatError(f"The JSON file has no list of utterances. Its keys are: {', '.join(list(document)[:10])}.")


def _with_part(row: Any, part: str) -> Any:
    return {**row, "part": part} if isinstance(row, dict) else row


def read(items: list[Item], options: ReadOptions, dataset: Dataset) -> Dataset:
    limits.check(len(items), limits.MAX_ROWS, "rows")
    if not any(isinstance(value, dict) for _, value in items):
        grid = ((n, list(map(tables.cell_text, value if isinstance(value, list) else [value]))) for n, value in items)
        return tables.read(dataset, tables.without_blanks(grid), options)
    positions: dict[str, int] = {}  # by key, as spelled in each row
    names: dict[str, str] = {}  # the first spelling of each key
    rows, marks = [], {}
    for number, item in items:
        if not isinstance(item, dict):
            raise FormatError(f"Row {number} is not an object, as the other rows are.")
        for flat in _flatten(item):
            if spans := flat.pop(_MARKS, None):
                marks[number] = spans
            cells = [""] * len(names)
            for key, value in flat.items():
                if key not in positions:
                    positions[key] = _position(key, flat, names)
                    cells += [""] * (len(names) - len(cells))
                    limits.check_table(len(items), len(names))
                cells[positions[key]] = value if type(value) is str else tables.cell_text(value)
            rows.append((number, cells))
            if len(rows) > len(items):  # rows that list several labels have multiplied
                limits.check_table(len(rows) + 1, len(names))
    tables.read_named(dataset, list(names.values()), tables.without_blanks(rows), options)
    for record in dataset.records if marks else ():
        record.spans = record.spans or list(marks.get(record.row, ()))
    return dataset


def _position(key: str, row: dict[str, Any], names: dict[str, str]) -> int:
    """`Text` in one row and `text` in the next are one column, but two in the same row."""
    folded = key.strip().casefold()
    if folded in names and names[folded] in row:
        folded = f"{key}\0"
    names.setdefault(folded, key)
    return list(names).index(folded)


_MARKS = "\0spans"


def _flatten(item: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """One flat row for each label or example that the object lists."""
    flat: dict[str, Any] = {}
    several: tuple[str, list[Any]] | None = None
    for key, value in item.items():
        if type(value) is dict:
            flat.update({f"{key}.{inner}": cell for inner, cell in value.items()})
        elif type(value) is not list or not value or key == "spans":
            flat[key] = value
        elif spans := _spans(value):
            flat[_MARKS] = spans
        elif all(isinstance(one, str | int) for one in value) and _lists_rows(key, item):
            flat[key] = value[0]
            if len(value) > 1:
                if several:
                    raise FormatError(f"A row lists several values under both “{several[0]}” and “{key}”.")
                several = key, value
        else:
            flat[key] = value
    if several is None:
        yield flat
    else:
        yield from ({**flat, several[0]: one} for one in several[1])


def _lists_rows(key: str, item: dict[str, Any]) -> bool:
    """Whether this list is the row's labels or examples, and not, say, tags beside an intent."""
    for rank in (headers.intent_rank, headers.text_rank):
        if own := rank(key):
            return all(own <= (rank(other) or own) for other in item)
    return key == "patterns"


def _spans(values: list[Any]) -> list[Span]:
    """Entities as doccano writes them (triples or objects), or as Rasa's older JSON does."""
    spans = []
    for value in values:
        match value:
            case [int(start), int(end), str(entity)]:
                spans.append(Span(start, end, entity))
            case {"start_offset": int(start), "end_offset": int(end), "label": str(entity)}:
                spans.append(Span(start, end, entity))
            case {"start": int(start), "end": int(end), "entity": str(entity)}:
                spans.append(Span(start, end, entity, value.get("value")))
            case _:
                return []
    return spans


def write_table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> bytes:
    return "".join([containers.json_line(dict(zip(header, row, strict=True))) + "\n" for row in rows]).encode()


def write(dataset: Dataset) -> Written:
    return Written(write_table(*columns.table(dataset, nested=True)))
