"""JSON arrays and JSON Lines with one object per row, doccano's among them."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from . import columns, containers, headers, limits, tables
from .layout import Row
from .records import Dataset, FormatError, ReadOptions, Span, Written

Item = tuple[int, Any]  # a row's number, and its value

_SPACE = re.compile(r"\s*")
_MARKS = "\0spans"  # the key under which a flat row carries its spans
_EXAMPLES = {"examples", "patterns", "utterances"}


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
    if _is_one_row(document):
        return [(1, document)]
    if "rasa_nlu_data" in document:
        return unwrap(document["rasa_nlu_data"]["common_examples"])
    lists = {key: value for key, value in document.items() if isinstance(value, list) and value}
    if isinstance(document.get("columns"), list) and "data" in lists:  # pandas, split
        return unwrap([dict(zip(document["columns"], row, strict=True)) for row in lists["data"]])
    parts = {key: value for key, value in lists.items() if isinstance(value[0], dict | list)}
    if len(parts) == 1:
        return unwrap(*parts.values())
    if parts:  # such as train and test
        return unwrap([_with_key(row, key) for key, rows in parts.items() for row in rows])
    if rows := _from_columns(document):
        return unwrap(rows)
    if len(lists) == 1 and any(map(headers.is_known, lists)):
        return unwrap(*lists.values())
    if lists and all(isinstance(value, list) for value in document.values()):  # each intent with its examples
        return unwrap([{"text": text, "intent": intent} for intent, texts in lists.items() for text in texts])
    if all(isinstance(value, dict) for value in document.values()):
        if len(document) == 1:
            return unwrap(*document.values())
        return unwrap([_with_key(row, key) for key, row in document.items()])
    raise FormatError(f"The JSON file has no list of utterances. Its keys are: {', '.join(list(document)[:10])}.")


def _is_one_row(document: dict[str, Any]) -> bool:
    """A row has a text, but so has the wrapper in `{"message": "ok", "data": [...]}`."""
    for value in document.values():
        match value:
            case [dict(first), *_] if any(map(headers.text_rank, first)) and not first.keys() & {"start", "offset"}:
                return False
    return any(type(cell) is str and headers.is_known(key) and headers.text_rank(key) for key, cell in document.items())


def _from_columns(document: dict[str, Any]) -> list[dict[str, Any]]:
    """The rows of an object that has one entry for each column, if it is one. A single value holds for every row."""
    given = document
    if all(isinstance(value, dict) and (len(document) > 1 or "0" in value) for value in document.values()):
        given = {key: list(value.values()) for key, value in document.items()}  # pandas, by index
    cells = {key: value for key, value in given.items() if isinstance(value, list) and value}
    known = sum(map(headers.is_known, cells))
    if not known or known < len(cells) - 1 or not any(map(headers.text_rank, cells)):
        return []
    if len(set(map(len, cells.values()))) > 1:
        return []
    limits.check_table(max(map(len, cells.values())), len(given))
    return [given | dict(zip(cells, row, strict=True)) for row in zip(*cells.values(), strict=True)]


def _with_key(row: Any, key: str) -> Any:
    """A row with the key that it stood under: its intent, if it lists examples and names no intent itself."""
    if not isinstance(row, dict):
        return row
    name = "intent" if row.keys() & _EXAMPLES and not any(map(headers.intent_rank, row)) else "part"
    return {name: key} | row


def read(items: list[Item], options: ReadOptions, dataset: Dataset) -> Dataset:
    limits.check(len(items), limits.MAX_ROWS, "rows")
    if not any(isinstance(value, dict) for _, value in items):
        grid = ((n, list(map(tables.cell_text, value if isinstance(value, list) else [value]))) for n, value in items)
        return tables.read(dataset, tables.without_blanks(grid), options)
    positions: dict[str, int] = {}  # by key, as spelled in each row
    names: dict[str, str] = {}  # the first spelling of each key
    rows: list[Row] = []
    marks: dict[int, list[Span]] = {}  # by position in `rows`
    size = 0
    for number, item in items:
        if not isinstance(item, dict):
            raise FormatError(f"Row {number} is not an object, as the other rows are.")
        for flat in _flatten(_entries(item)):
            spans = flat.pop(_MARKS, None)
            cells = [""] * len(names)
            for key, value in flat.items():
                if key not in positions:
                    positions[key] = _position(key, flat, names)
                    cells += [""] * (len(names) - len(cells))
                    limits.check_table(len(items), len(names))
                cells[positions[key]] = value if type(value) is str else tables.cell_text(value)
            if not (joined := "".join(cells)).strip():
                continue
            if spans:
                marks[len(rows)] = spans
            rows.append((number, cells))
            limits.check_unzipped(size := size + len(joined))  # one value may stand in many rows
            if len(rows) > len(items):  # rows that list several labels or examples have multiplied
                limits.check_table(len(rows) + 1, len(names))
    tables.read_named(dataset, list(names.values()), rows, options)
    for position, spans in marks.items():
        dataset.records[position].spans = dataset.records[position].spans or list(spans)
    return dataset


def _position(key: str, row: dict[str, Any], names: dict[str, str]) -> int:
    """`Text` in one row and `text` in the next are one column, but two in the same row."""
    folded = key.strip().casefold()
    if folded in names and names[folded] in row:
        folded = f"{key}\0"
    names.setdefault(folded, key)
    return list(names).index(folded)


def _entries(item: dict[str, Any], path: str = "") -> dict[str, Any]:
    """An object with those inside it opened, as in `intent.name`: one level, and further for a text or an intent."""
    flat = {}
    for key, value in item.items():
        if type(value) is not dict or (path and not headers.intent_rank(key) and not headers.text_rank(key)):
            flat[path + key] = value
        elif headers.intent_rank(key) and len(value) > 1 and _is_one_hot(value):
            flat[path + key] = [label for label, chosen in value.items() if chosen]
        else:
            flat |= _entries(value, f"{path}{key}.")
    return flat


def _is_one_hot(labels: dict[str, Any]) -> bool:
    """As spaCy's `cats`: every label, with 1 or 0."""
    return all(chosen in (0, 1) for chosen in labels.values()) and not all(map(headers.is_known, labels))


def _flatten(flat: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """One row for each label or example that an object lists."""
    listed = {}
    for key in [key for key, value in flat.items() if type(value) is list and value and key != "spans"]:
        if spans := _spans(flat[key]):
            flat[_MARKS] = spans
            del flat[key]
        elif all(isinstance(one, str | int | dict) for one in flat[key]) and _lists_rows(key, flat):
            listed[key] = flat[key][:1] if _is_ranking(key, flat[key][0]) else flat[key]
    if not listed:
        yield flat
        return
    key, *others = sorted(listed, key=lambda key: len(listed[key]) == 1)
    if others and len(listed[others[0]]) > 1:
        raise FormatError(f"A row lists several values under both “{key}” and “{others[0]}”.")
    for one in listed[key]:
        row = flat | _entries({key: one})
        if row[key] is flat[key]:  # an object has opened into keys of its own
            del row[key]
        yield from _flatten(row)


def _is_ranking(key: str, first: Any) -> bool:
    """Whether a list holds a bot's candidates with their scores, the best first."""
    scored = isinstance(first, dict) and any(headers.mentions(name, headers.SCORE) for name in first)
    return scored and headers.intent_rank(key) is not None


def _lists_rows(key: str, row: dict[str, Any]) -> bool:
    """Whether this list is the row's labels or examples, and not, say, tags beside an intent."""
    for rank in (headers.intent_rank, headers.text_rank):
        if own := rank(key):
            return all(own <= (rank(other) or own) for other in row)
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
