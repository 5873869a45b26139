"""The stated limits of a file. Each sits well above real use, and is checked before the memory is spent."""

from .records import FormatError

MEGABYTE = 1_000_000

MAX_FILE_BYTES = 100 * MEGABYTE
MAX_UNZIPPED_BYTES = 250 * MEGABYTE  # also what a workbook or a Parquet file may expand to
MAX_ZIP_MEMBERS = 50_000
MAX_ROWS = 500_000
MAX_LINES = 3_000_000  # blank ones too: a spreadsheet may save a million of them
MAX_LINE_CHARACTERS = 1_000_000
MAX_COLUMNS = 1_000
MAX_CELLS = 10_000_000  # cells of a table, or values of a JSON file
MAX_TEXT_CHARACTERS = 10_000
MAX_NAME_CHARACTERS = 200
MAX_WORKBOOK_MEMORY = 1_000 * MEGABYTE
MAX_NESTING = 64
MAX_YAML_ALIASES = 100
MAX_YAML_NODES = 1_000_000  # with aliases expanded


def check(amount: int, limit: int, what: str) -> None:
    """Refuse a file that has more of `what`, a plural noun, than the limit."""
    if amount > limit:
        raise FormatError(f"The file has more than {limit:,} {what}, which is the limit.")


def check_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise FormatError(f"The file is larger than the limit of {MAX_FILE_BYTES // MEGABYTE} MB. Split it in parts.")


def check_unzipped(size: int) -> None:
    if size > MAX_UNZIPPED_BYTES:
        raise FormatError(f"Unzipped, the file is larger than the limit of {MAX_UNZIPPED_BYTES // MEGABYTE} MB.")


def check_table(rows: int, columns: int) -> None:
    """Refuse a table by its shape. One more row is allowed, for the header."""
    check(rows - 1, MAX_ROWS, "rows")
    check(columns, MAX_COLUMNS, "columns")
    check(rows * columns, MAX_CELLS, "cells")


def check_text(text: str, row: int, most: int = MAX_TEXT_CHARACTERS) -> None:
    if len(text) > most:
        raise FormatError(f"Row {row}: the text has {len(text):,} characters; the limit is {MAX_TEXT_CHARACTERS:,}.")
