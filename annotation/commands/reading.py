"""The file argument, and the options that correct its reading, for every command that reads one."""

import argparse
import sys
from dataclasses import replace
from pathlib import Path

from annotation import formats
from annotation.formats import Dataset, FormatError, ReadOptions, limits

_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "none": ""}
_SETTLED_BY = {
    "sheet": "--sheet NAME",
    "separator": "--separator SIGN, or --separator none",
    "header": "--header or --no-header",
    "text_column": "--text-column COLUMN",
    "intent_column": "--intent-column COLUMN, or --intent-column none",
    "format": "--from FORMAT",
}


def add_read_arguments(parser: argparse.ArgumentParser) -> None:
    """Add `file` and the reading options."""
    parser.add_argument("file", metavar="FILE", help="the file to read, or - for standard input")
    group = parser.add_argument_group("reading", "Each of these is worked out from the file unless given.")
    group.add_argument("--from", dest="from_format", metavar="FORMAT", help="such as csv, txt or watson-entities")
    group.add_argument("--sheet", metavar="NAME", help="the sheet of a workbook")
    group.add_argument("--separator", metavar="SIGN", help="one character, 'tab', or 'none' to read whole lines")
    group.add_argument("--encoding", metavar="NAME", help="such as utf-8 or windows-1252")
    group.add_argument("--header", action=argparse.BooleanOptionalAction, help="whether a row names the columns")
    group.add_argument("--text-column", metavar="COLUMN", help="its name, or its number from 1")
    group.add_argument("--intent-column", metavar="COLUMN", help="its name, its number from 1, or 'none'")
    group.add_argument("--only-language", metavar="CODE", help="keep one language of an agent that has several")


def read_bytes(path: str) -> bytes:
    """A file's content, or enough of it to see that it is past the limit."""
    if path == "-":
        return sys.stdin.buffer.read(limits.MAX_FILE_BYTES + 1)
    limits.check_size(Path(path).stat().st_size)
    with Path(path).open("rb") as file:
        return file.read(limits.MAX_FILE_BYTES + 1)


def read_file(args: argparse.Namespace) -> Dataset:
    """Read `args.file`. Notes go to standard error, and a doubtful guess stops with the option that settles it."""
    content, name = read_bytes(args.file), Path(args.file).name
    options = ReadOptions(
        format=args.from_format,
        sheet=args.sheet,
        separator=_SEPARATOR_NAMES.get(args.separator, args.separator),
        encoding=args.encoding,
        header=args.header,
        language=args.only_language,
    )
    if args.text_column or args.intent_column:
        names = _column_names(content, name, options)
        text, intent = _position(args.text_column, names), _position(args.intent_column, names)
        options = replace(options, text_column=text, intent_column=intent)
    dataset = formats.read(content, name, options)
    if dataset.doubts:
        raise FormatError(
            " ".join(f"{doubt} Say which with {_SETTLED_BY[key]}." for key, doubt in dataset.doubts.items())
        )
    for note in dataset.notes:
        print(note, file=sys.stderr)
    return dataset


def _column_names(content: bytes, name: str, options: ReadOptions) -> list[str]:
    try:
        return formats.read(content, name, options).column_names
    except FormatError as error:
        if error.understood and error.understood.column_names:
            return error.understood.column_names
        raise


def _position(column: str | None, names: list[str]) -> int | None:
    if column is None:
        return None
    folded = [name.casefold() for name in names]
    if column.casefold() in folded:
        return folded.index(column.casefold())
    if column.casefold() == "none":
        return -1
    if column.isdecimal() and int(column) > 0:
        return int(column) - 1
    raise FormatError(f"There is no column “{column}”. The columns are: {', '.join(names) or 'none'}.")
