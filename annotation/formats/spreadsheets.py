"""XLSX, XLS and ODS workbooks."""

import io
import json
import subprocess
import sys
from dataclasses import replace
from itertools import chain
from pathlib import Path

from . import columns, headers, layout, limits, tables
from .layout import Row
from .records import Change, Dataset, FormatError, ReadOptions, Written

_LONGEST_CELL = 32_767  # Excel's limit


def read(content: bytes, options: ReadOptions, dataset: Dataset) -> Dataset:
    sheets = _load(content, options.sheet, dataset)
    if not sheets:
        raise FormatError(f"The sheet “{options.sheet}” is empty." if options.sheet else "The workbook is empty.")
    named = [name for name, rows in sheets.items() if _has_text_header(rows)]
    largest = max(sheets, key=lambda name: len(sheets[name]))
    sheet = max(named, key=lambda name: len(sheets[name]), default=largest)
    dataset.options = replace(dataset.options, sheet=sheet)
    others = [name for name in sheets if name != sheet]
    rivals = [
        name for name in others if name in named or len(sheets[name]) > len(sheets[sheet]) * (1 if named else 0.5)
    ]
    if rivals and (len(named) != 1 or len(sheets[rivals[0]]) > 50):
        dataset.doubt("sheet", f"The sheet “{sheet}” was read, but “{rivals[0]}” may hold utterances too.")
    elif others:
        dataset.notes.append(f"Read the sheet “{sheet}”, and passed over: {', '.join(others)}.")
    return tables.read(dataset, sheets[sheet], options)


def _load(content: bytes, wanted: str | None, dataset: Dataset) -> dict[str, list[Row]]:
    """The rows of the wanted sheet, or of every visible one that has any."""
    settings = {
        "sheet": wanted,
        "merged": dataset.format != "ods",
        "cells": limits.MAX_CELLS,
        "memory": limits.MAX_WORKBOOK_MEMORY,
    }
    process = subprocess.run(
        [sys.executable, "-P", Path(__file__).with_name("workbook_process.py")],
        input=json.dumps(settings).encode() + b"\n" + content,
        capture_output=True,
    )
    if process.returncode:
        megabytes = limits.MAX_WORKBOOK_MEMORY // limits.MEGABYTE
        raise FormatError(
            f"The workbook is damaged, or needs more than the limit of {megabytes:,} MB to open. "
            "Delete any stray cells far from the table, or save the sheet as CSV."
        )
    limits.check_unzipped(len(process.stdout))
    sheets, cells = {}, 0
    for line in process.stdout.splitlines():
        match json.loads(line):
            case {"error": cause}:
                raise FormatError(f"The workbook cannot be opened: {cause}.")
            case {"sheets": names}:
                dataset.sheets = names
                if wanted is not None and wanted not in names:
                    raise FormatError(f"There is no sheet “{wanted}”. The sheets are: {', '.join(names)}.")
            case {"shape": [height, width]}:
                limits.check_table(height, width)
                limits.check(cells := cells + height * width, limits.MAX_CELLS, "cells")
            case {"name": name, "start": start, "merged": merged, "rows": values}:
                grid = [[cell if type(cell) is str else tables.cell_text(cell) for cell in row] for row in values]
                _fill_merged(grid, merged, start)
                if rows := tables.without_blanks(enumerate(grid, start[0] + 1)):
                    sheets[name] = rows
    return sheets


def _fill_merged(grid: list[list[str]], merged: list[list[list[int]]], start: list[int]) -> None:
    """People merge an intent's cell down the rows of its examples; the file keeps the name in the first only."""
    filled = 0
    for (top, left), (bottom, right) in merged:
        top, bottom, column = top - start[0], bottom - start[0], left - start[1]
        if left == right and 0 <= top < len(grid) and 0 <= column < len(grid[top]):
            rows = grid[top + 1 : bottom + 1]
            limits.check(filled := filled + len(rows), limits.MAX_CELLS, "merged cells")
            for row in rows:
                if any(row):
                    row[column] = grid[top][column]


def _has_text_header(rows: list[Row]) -> bool:
    position = layout.named_header(rows)
    return position is not None and position + 1 < len(rows) and any(map(headers.text_rank, rows[position][1]))


def write(dataset: Dataset) -> Written:
    """Every text is a string cell, which no spreadsheet runs as a formula."""
    import xlsxwriter

    header, rows = columns.table(dataset)
    buffer, changes = io.BytesIO(), []
    with xlsxwriter.Workbook(buffer, {"in_memory": True}) as book:
        sheet = book.add_worksheet("utterances")
        sheet.freeze_panes(1, 0)
        sheet.set_column(0, 0, 70)
        sheet.set_column(1, 1, 30)
        sheet.set_column(2, len(header) - 1, 14)
        sheet.set_row(0, None, book.add_format({"bold": True}))
        for number, row in enumerate(chain([header], rows)):
            for position, cell in enumerate(row):
                if cell is None:
                    continue
                if not isinstance(cell, str):
                    sheet.write_number(number, position, cell)
                elif cell.startswith("<r>") and cell.endswith("</r>"):  # XlsxWriter would take this for its own XML
                    sheet.write_rich_string(number, position, "<", "r", cell[2:_LONGEST_CELL])
                elif sheet.write_string(number, position, cell):
                    changes.append(Change("Longer than a cell can hold", cell, cell[:_LONGEST_CELL]))
    return Written(buffer.getvalue(), changes)
