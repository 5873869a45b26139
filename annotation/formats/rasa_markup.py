"""Rasa's inline entities: `[text](type)`, `[text](type:value)`, `[text]{…}` and `[text][{…}, {…}]`."""

import json
import re

from .containers import json_line
from .records import Record, Span
from .texts import chunks

# The lengths are bounded so that a line of brackets takes linear time.
_MARKUP = re.compile(r"\[([^\]]{1,500})\](?:\(([^:)]{1,200})(?::([^)]{1,500}))?\)|(\{[^}]{1,2000}\})|\[(.{0,4000}?)\])")


def parse(example: str) -> tuple[str, list[Span]]:
    """The plain text of an example, and its spans. Raises ValueError where Rasa would refuse the markup."""
    if "]" not in example:
        return example, []
    text, spans, done = "", [], 0
    for match in _MARKUP.finditer(example):
        words, entity, value, one, several = match.groups()
        text += example[done : match.start()]
        marks = [{"entity": entity, "value": value}] if entity else re.findall(r"\{[^}]+\}", one or several)
        for mark in marks:
            mark = json.loads(mark) if isinstance(mark, str) else mark
            if not mark.get("entity"):
                raise ValueError("an entity has no name")
            details = [None if mark.get(key) is None else str(mark[key]) for key in ("value", "role", "group")]
            spans.append(Span(len(text), len(text) + len(words), str(mark["entity"]), *details))
        text += words
        done = match.end()
    return text + example[done:], spans


def render(record: Record) -> tuple[str, bool]:
    """An example with its markup, and whether all its spans are there. Brackets in a text can rule them out."""
    if not record.spans:
        return record.text, True
    pieces = list(chunks(record))
    example = "".join(f"[{words}]{_mark(spans)}" if spans else words for words, spans in pieces)
    spans = [span for _, marked in pieces for span in marked]
    try:
        if parse(example) == (record.text, spans):
            return example, len(spans) == len(record.spans)
    except ValueError:
        pass
    return record.text, False


def _mark(spans: list[Span]) -> str:
    marks = [
        {key: value for key in ("entity", "value", "role", "group") if (value := getattr(span, key))} for span in spans
    ]
    if len(marks) == 1 and len(marks[0]) == 1 and re.fullmatch(r"[\w. -]+", spans[0].entity):
        return f"({spans[0].entity})"
    return json_line(marks if len(marks) > 1 else marks[0])
