"""A project archive is known by its manifest, wherever that stands in the zip."""

import io
import zipfile
from pathlib import Path

import pytest

from annotation import archive
from annotation.formats import FormatError, read

ARCHIVE = Path(__file__).parents[1] / "app" / "fixtures" / "project-v1.intentloom.zip"


def test_an_archive_that_was_unzipped_and_zipped_again_is_the_same(zipped):
    with zipfile.ZipFile(ARCHIVE) as source:
        content = zipped({f"project/{name}": source.read(name) for name in source.namelist()})
    assert archive.is_archive(io.BytesIO(content))
    assert archive.reading.read(io.BytesIO(content)) == archive.reading.read(io.BytesIO(ARCHIVE.read_bytes()))
    with pytest.raises(FormatError, match="Intentloom archive"):
        read(content)


def test_a_backup_is_neither_a_project_archive_nor_a_file_of_rows(zipped):
    content = zipped({"manifest.json": {"format": "intentloom-backup"}})
    assert not archive.is_archive(io.BytesIO(content))
    with pytest.raises(FormatError, match="archive or backup"):
        read(content)
