import io
import json
import zipfile
from pathlib import Path

import pytest
import xlsxwriter


@pytest.fixture
def shared():
    folder = Path(__file__).parents[3] / "shared"
    if not (folder / "samples").is_dir():
        pytest.skip("the real platform exports in ../shared are absent")
    return folder


@pytest.fixture
def zipped():
    def build(members):
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in members.items():
                archive.writestr(name, content if isinstance(content, str | bytes) else json.dumps(content))
        return buffer.getvalue()

    return build


@pytest.fixture
def workbook():
    def build(edit=None, **sheets):
        buffer = io.BytesIO()
        with xlsxwriter.Workbook(buffer, {"in_memory": True, "default_date_format": "yyyy-mm-dd"}) as book:
            for name, rows in sheets.items():
                sheet = book.add_worksheet(name)
                for number, row in enumerate(rows):
                    sheet.write_row(number, 0, row)
            if edit:
                edit(sheet)
        return buffer.getvalue()

    return build
