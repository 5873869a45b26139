"""Open a workbook in a process of its own, and print its rows as JSON Lines.

Calamine lays a sheet out as a full grid before its size can be asked, so one stray cell in a far corner makes it
take gigabytes, or abort. Here that ends only this process, under a memory cap. It is run by path,
to start without importing the package.
"""

import contextlib
import io
import json
import sys
from collections.abc import Iterator
from typing import Any

import python_calamine as calamine


def messages(content: bytes, wanted: str | None, merged: bool, most_cells: int) -> Iterator[dict[str, Any]]:
    book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(content))
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == calamine.SheetTypeEnum.WorkSheet]
    yield {"sheets": [sheet.name for sheet in sheets]}
    for found in sheets:
        if found.name != wanted and (wanted is not None or found.visible != calamine.SheetVisibleEnum.Visible):
            continue
        sheet = book.get_sheet_by_name(found.name, load_merged_cells=merged)
        yield {"shape": [sheet.height, sheet.width]}
        most_cells -= sheet.height * sheet.width
        if most_cells < 0:
            return
        if sheet.start is not None:
            ranges = sheet.merged_cell_ranges if merged else []
            yield {"name": found.name, "start": sheet.start, "merged": ranges, "rows": sheet.to_python()}


def main() -> None:
    settings = json.loads(sys.stdin.buffer.readline())
    with contextlib.suppress(ImportError, ValueError, OSError):  # Windows has no such cap, and a lower one stands
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_AS, (settings["memory"], settings["memory"]))
    try:
        for message in messages(sys.stdin.buffer.read(), settings["sheet"], settings["merged"], settings["cells"]):
            print(json.dumps(message, default=str), flush=True)
    except calamine.PasswordError:
        print(json.dumps({"error": "it is protected by a password"}))
    except calamine.CalamineError as error:
        if "limit exceeded" in str(error):
            sys.exit(1)
        print(json.dumps({"error": f"it is damaged, or is not a workbook ({error})"}))


if __name__ == "__main__":
    main()
