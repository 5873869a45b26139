"""CSV, TSV and plain text with one message per line."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from statistics import fmean
from typing import Any

from . import columns, layout, limits
from .layout import Row
from .records import Dataset, FormatError, ReadOptions, Written

SEPARATORS = ("\t", ";", ",", "|")  # the least likely in a sentence first, but for the bar
_EXCEL_HINT = re.compile(r'"?sep=(.)"?[,;]*(?=[\r\n])', re.IGNORECASE)


def without_hint(text: str, options: ReadOptions) -> tuple[str, ReadOptions]:
    """Obey and remove the first line by which a file tells Excel its separator."""
    if not (hint := _EXCEL_HINT.match(text)):
        return text, options
    return text[hint.end() :], options if options.separator is not None else replace(options, separator=hint[1])


def split(text: str, name: str, options: ReadOptions, dataset: Dataset) -> tuple[list[Row], str]:
    """The rows of a text file, and the separator that cut them: "" for whole lines."""
    separator = options.separator
    if separator is None:
        separator = _find_separator(text, name, options, dataset)
    if len(separator) > 1 or separator in ('"', "\r", "\n"):
        raise FormatError("The separator must be one character, and neither a quote nor a line end.")
    dataset.options = replace(dataset.options, separator=separator)
    if not separator:
        lines = enumerate(_lines(text), 1)
        return _within_limits((number, [line.rstrip("\r\n")]) for number, line in lines if line.strip()), separator
    try:
        return _within_limits(_parse(text, separator)), separator
    except FormatError:
        if separator != "\t" or '"' not in text:
            raise
    # Many programs write TSV without quoting, so that a quote is a character like any other.
    return _within_limits(_parse(text, separator, quoted=False)), separator


def _within_limits(found: Iterator[Row]) -> list[Row]:
    rows: list[Row] = []
    cells = 0
    for row in found:
        rows.append(row)
        cells += len(row[1])
        if len(rows) > limits.MAX_ROWS or cells > limits.MAX_CELLS or len(row[1]) > limits.MAX_COLUMNS:
            limits.check(len(rows) - 1, limits.MAX_ROWS, "rows")
            limits.check(len(row[1]), limits.MAX_COLUMNS, "columns")
            limits.check(cells, limits.MAX_CELLS, "cells")
    return rows


def _lines(text: str) -> Iterator[str]:
    """Lines with their ends. `splitlines` would also cut at signs that may stand inside a message."""
    for count, match in enumerate(re.finditer(r"[^\r\n]+(?:\r\n?|\n)?|\r\n?|\n", text)):
        if count > limits.MAX_LINES:
            limits.check(count, limits.MAX_LINES, "lines")
        if match.end() - match.start() > limits.MAX_LINE_CHARACTERS:
            raise FormatError(
                f"Line {count + 1} is longer than the limit of {limits.MAX_LINE_CHARACTERS:,} characters."
            )
        yield match[0]


def _parse(text: str, separator: str, quoted: bool = True) -> Iterator[Row]:
    quoting: Any = csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE
    reader = csv.reader(_lines(text), delimiter=separator, quoting=quoting, skipinitialspace=True, strict=True)
    number = 0
    try:
        for number, cells in enumerate(reader, 1):
            if "".join(cells).strip():
                yield number, cells
    except csv.Error as error:
        if "field limit" in str(error):
            cause = (
                f"a cell is longer than the limit of {csv.field_size_limit():,} characters, or a quote is not closed"
            )
        else:
            cause = 'a double quote is not closed, or text follows it. Inside a quoted text, write a quote as ""'
        raise FormatError(f"Row {number + 1}: {cause}.") from None


def head(text: str, separator: str) -> tuple[list[Row], bool]:
    """The first rows, and whether their quotes were in order."""
    with suppress(FormatError):
        return _first(_parse(text, separator)), True
    with suppress(FormatError):
        return _first(_parse(text, separator, quoted=False)), False
    return [], False


def _first(rows: Iterator[Row]) -> list[Row]:
    """Enough rows to judge by: fewer, where they are very wide."""
    taken, cells = [], 0
    for row in islice(rows, layout.SAMPLE):
        taken.append((row[0], row[1][: limits.MAX_COLUMNS]))
        if (cells := cells + len(row[1])) > 50 * layout.SAMPLE:
            break
    return taken


def commonest_separator(text: str) -> str:
    return max(SEPARATORS, key=text[:100_000].count)


def _find_separator(text: str, name: str, options: ReadOptions, dataset: Dataset) -> str:
    heads = {separator: head(text, separator) for separator in SEPARATORS if separator in text}
    tried = {separator: rows for separator, (rows, _) in heads.items() if rows}
    single_header = False
    for separator, rows in sorted(tried.items(), key=lambda item: not heads[item[0]][1]):
        if (header := layout.named_header(rows)) is not None:
            if len(rows[header][1]) > 1:
                return separator
            single_header = True
    if not single_header:
        shares = {separator: _share_cut(rows) for separator, rows in tried.items()}
        unsure = None
        for separator in sorted(tried, key=lambda separator: -round(shares[separator], 1)):
            if shares[separator] < 0.5:
                break
            verdict = _is_table(text, tried[separator], separator, shares[separator])
            if verdict or (verdict is None and (options.header or options.text_column is not None)):
                return separator
            if verdict is None:
                unsure = unsure or separator
        if unsure:
            dataset.doubt("separator", f"Each line was read as one message, but “{unsure}” may separate columns.")
            return ""
    return "," if _is_one_quoted_column(text, name) else ""


def _share_cut(rows: list[Row]) -> float:
    return fmean(len(cells) > 1 for _, cells in rows[layout.title_rows(rows) :])


def _is_table(text: str, rows: list[Row], separator: str, share: float) -> bool | None:
    """Whether a sign that most lines contain separates columns or is punctuation. None when it is hard to say."""
    if separator == "\t":
        return True
    rows = rows[layout.title_rows(rows) :]
    width, count = Counter(len(cells) for _, cells in rows if len(cells) > 1).most_common(1)[0]
    regular = [row for row in rows if len(row[1]) == width]
    cells = [layout.column(regular, position) for position in range(width)]
    if sum(map(bool, cells)) == 1:
        return share > 0.9  # one column, and empty ones beside it
    lines = [line for line in islice(_lines(text), layout.SAMPLE) if separator in line]
    # People put a space after punctuation; programs put none after a separator.
    sign = re.escape(separator)
    tight = re.compile(rf'{sign}(?! )(?<!\d,(?=\d{{3}}\b))|^"[^"]*"{sign}')
    if fmean([bool(tight.search(line)) for line in lines] or [0]) > 0.8:
        if any(map(layout.looks_like_labels, cells)) and (share > 0.9 or any(map(layout.repeats, cells))):
            return True
        if share <= 0.9 or count < 0.9 * len(rows):
            return False if layout.wordiness(cells[0]) else None
        return True if separator != "," or not all(map(layout.wordiness, cells)) or '"' in lines[0] else None
    return share > 0.9 and _is_spaced_table(cells, count / len(rows), separator)


def _is_spaced_table(cells: list[list[str]], regular: float, separator: str) -> bool | None:
    """With a space after each separator, it takes clear labels. `regular` is the share of rows of the usual width."""
    named = [all(re.fullmatch(r"\w+([./-]\w+)*", cell) for cell in column[1:] or column) for column in cells]
    coded = [any("_" in cell for cell in column) for column in cells]
    if any(name and code for name, code in zip(named, coded, strict=True)) or not layout.wordiness(cells[0]):
        return True
    if regular >= 0.9 and len(cells[-1]) >= 4 and layout.repeats(cells[-1]) and layout.looks_like_labels(cells[-1]):
        # Many messages end in ", please", but seldom all of them in a few such words.
        recurring = [cell for cell, size in Counter(cells[-1]).items() if size > 1 and cell[-1] not in ".?!"]
        return True if len(recurring) > max(1, len(set(cells[-1])) / 2) and regular == 1 else None
    return None if separator != "," and regular == 1 and len(cells[0]) > 1 else False


def _is_one_quoted_column(text: str, name: str) -> bool:
    """A spreadsheet quotes the cells of a single column too. In a text file, a quote is part of the message."""
    if '"' not in text or name.lower().endswith(".txt"):
        return False
    try:
        return all(len(cells) == 1 for _, cells in islice(_parse(text, ","), limits.MAX_ROWS))
    except FormatError:
        return False


def write_rows(rows: Iterable[Sequence[Any]]) -> str:
    """CSV for machines: every cell exactly as it is."""
    buffer = io.StringIO()
    csv.writer(buffer).writerows(rows)
    return buffer.getvalue()


def write_table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> bytes:
    """CSV for spreadsheets: no cell runs as a formula, and the byte-order mark tells Excel that it is UTF-8."""
    guard = columns.guard
    guarded = ([guard(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    return (write_rows([list(map(guard, header))]) + write_rows(guarded)).encode("utf-8-sig")


def write(dataset: Dataset) -> Written:
    return Written(write_table(*columns.table(dataset)))
