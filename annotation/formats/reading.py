"""Recognise a file by its content, read it, and hold every format's records to the same rules."""

import re
from dataclasses import replace
from pathlib import PurePath

from . import containers, delimited, jsonrows, limits, spreadsheets, tables
from .records import Dataset, FormatError, ReadOptions
from .texts import tidy

_JSON = re.compile(r'\s*(\{\s*["}]|\[\s*[\[{"\]])')


def read(content: bytes, name: str = "", options: ReadOptions = ReadOptions()) -> Dataset:
    """Read any file that Intentloom knows. Its name is only a hint. Pasted text is read as its UTF-8 bytes."""
    limits.check_size(len(content))
    dataset = Dataset(name=PurePath(name).stem)
    try:
        if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
            dataset.format = "xlsx"
            spreadsheets.read(content, options, dataset)
        else:
            text, encoding = containers.decode(content, options.encoding)
            dataset.options = ReadOptions(encoding=encoding)
            text = containers.unfenced(text)
            if _JSON.match(text):
                dataset.format = "jsonl"
                items = jsonrows.parse(text)
                jsonrows.read(items if len(items) > 1 else jsonrows.unwrap(items[0][1]), options, dataset)
            else:
                dataset.format = "csv"
                rows, separator = delimited.split(text, name, options, dataset)
                dataset.options = replace(dataset.options, separator=separator)
                tables.read(dataset, rows, options, separator)
        for record in dataset.records:
            record.text, record.intent = tidy(record.text), tidy(record.intent or "") or None
        dataset.records = [record for record in dataset.records if record.text]
        dataset.intents = list(dict.fromkeys(record.intent for record in dataset.records if record.intent))
    except FormatError as error:
        error.understood = replace(dataset, records=[])
        raise
    return dataset
