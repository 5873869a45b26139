"""fastText's training file: `__label__name`, a space and the text, one example a line."""

import re

from . import platforms
from .layout import Row
from .platforms import Fix, Rules
from .records import Dataset, Record, Written

PREFIX = "__label__"
_LABEL = re.compile(rf"(?<!\S){PREFIX}(\S+)\s*")
_RULES = Rules(
    "fastText",
    spell=lambda name: "_".join(platforms.one_line(name).split()),
    fixes=(
        platforms.ONE_LINE,
        Fix("fastText would read this word as a label", re.compile(rf"(?<!\S){PREFIX}"), "label__"),
    ),
    out_of_scope="out_of_scope",
    repeat_key=None,
)


def read(lines: list[Row], dataset: Dataset) -> None:
    for number, (line,) in lines:
        text = _LABEL.sub("", line)
        dataset.records += [Record(text, label, row=number) for label in _LABEL.findall(line) or [None]]


def write(dataset: Dataset) -> Written:
    records, changes = platforms.fit(dataset, _RULES)
    return Written("".join([f"{PREFIX}{record.intent} {record.text}\n" for record in records]).encode(), changes)
