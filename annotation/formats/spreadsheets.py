"""XLSX, XLS and ODS workbooks."""

import io
from dataclasses import replace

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
    import python_calamine as calamine

    sheets = {}
    try:
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(content))
        found = [sheet for sheet in book.sheets_metadata if sheet.typ == calamine.SheetTypeEnum.WorkSheet]
        dataset.sheets = [sheet.name for sheet in found]
        if wanted is not None and wanted not in dataset.sheets:
            raise FormatError(f"There is no sheet “{wanted}”. The sheets are: {', '.join(dataset.sheets)}.")
        visible = [sheet.name for sheet in found if sheet.visible == calamine.SheetVisibleEnum.Visible]
        cells = 0
        for name in visible if wanted is None else [wanted]:
            sheet = book.get_sheet_by_name(name)
            limits.check_table(sheet.height, sheet.width)
            limits.check(cells := cells + sheet.height * sheet.width, limits.MAX_CELLS, "cells")
            if sheet.start is None:
                continue
            grid = [
                [cell if type(cell) is str else tables.cell_text(cell) for cell in row] for row in sheet.to_python()
            ]
            _fill_merged(grid, sheet.merged_cell_ranges or [], sheet.start)
            if rows := tables.without_blanks(enumerate(grid, sheet.start[0] + 1)):
                sheets[name] = rows
    except calamine.PasswordError:
        raise FormatError("The workbook is protected by a password. Save it without one.") from None
    except calamine.CalamineError as error:
        raise FormatError(f"The workbook is damaged, or is not a workbook: {error}.") from None
    return sheets


def _fill_merged(
    grid: list[list[str]], merged: list[tuple[tuple[int, int], tuple[int, int]]], origin: tuple[int, int]
) -> None:
    """People merge an intent's cell down the rows of its examples; the file keeps the name in the first only."""
    filled = 0
    for (top, left), (bottom, right) in merged:
        top, bottom, column = top - origin[0], bottom - origin[0], left - origin[1]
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
        bold = book.add_format({"bold": True})
        for position, name in enumerate(header):
            sheet.write_string(0, position, name, bold)
        for number, row in enumerate(rows, 1):
            for position, cell in enumerate(row):
                if isinstance(cell, str):
                    if len(cell) > _LONGEST_CELL:
                        changes.append(Change("Longer than a cell can hold", cell, cell[:_LONGEST_CELL]))
                    sheet.write_string(number, position, cell)
                elif cell is not None:
                    sheet.write_number(number, position, cell)
    return Written(buffer.getvalue(), changes)
