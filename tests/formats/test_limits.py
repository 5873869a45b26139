"""A file past a stated limit is refused by name, in a process whose memory is capped."""

import subprocess
import sys
import zipfile

import pytest

from annotation.formats import FormatError, limits, read

CAPPED = """
import resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (800_000_000, 800_000_000))
from annotation.cli import main
sys.exit(main(["convert", sys.argv[1], "--to", "jsonl"]))
"""


def large_file(path, _):
    with path.open("wb") as file:
        file.truncate(10 * limits.MAX_FILE_BYTES)


def large_when_unzipped(path, _):
    with (
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("a.csv", "w") as member,
    ):
        for _ in range(limits.MAX_UNZIPPED_BYTES // limits.MEGABYTE + 1):
            member.write(b"a" * limits.MEGABYTE)


def far_cell(path, workbook):
    path.write_bytes(workbook(lambda sheet: sheet.write("XFD1048576", "stray"), Data=[["text"], ["hello"]]))


def one_value_in_every_row(path, _):
    import pyarrow as pa
    import pyarrow.parquet as pq

    column = pa.DictionaryArray.from_arrays([0] * 100_000, ["a" * 100_000])
    pq.write_table(pa.table({"text": column}), path, store_schema=False)


def text(content):
    return lambda path, _: path.write_text(content())


def aliases():
    levels = [f"l{n + 1}: &l{n + 1} [{', '.join([f'*l{n}'] * 9)}]\n" for n in range(10)]
    return "nlu: []\nl0: &l0 [a]\n" + "".join(levels)


@pytest.mark.skipif(sys.platform != "linux", reason="the memory cap needs Linux")
@pytest.mark.parametrize(
    ("make", "message"),
    [
        (large_file, "100 MB"),
        (large_when_unzipped, "250 MB"),
        (far_cell, "stray cells"),
        (one_value_in_every_row, "250 MB"),
        (text(lambda: "text,intent\n" + "a,b\n" * 5_000_000), "500,000 rows"),
        (text(lambda: "text,intent\n" + "a" * 10_001 + ",b\n"), "Row 2: the text has 10,001 characters"),
        (text(lambda: "text,intent" + ",a" * 2_000), "1,000 columns"),
        (text(lambda: "[" + "{}," * 8_000_000 + "{}]"), "10,000,000 values"),
        (text(lambda: '{"a":' * 100_000), "64 levels"),
        (text(lambda: "nlu: " + "[" * 100_000), "64 levels"),
        (text(lambda: "nlu: []\nloop: &a [*a]"), "64 levels"),
        (text(lambda: "nlu: []\na: &a x\nb: [" + "*a, " * 101 + "]"), "100 YAML aliases"),
        (text(aliases), "1,000,000 YAML values"),
    ],
)
def test_a_file_past_a_limit_is_refused(make, message, tmp_path, workbook):
    make(tmp_path / "file", workbook)
    result = subprocess.run([sys.executable, "-c", CAPPED, tmp_path / "file"], capture_output=True, encoding="utf-8")
    (tmp_path / "file").unlink()
    assert (result.returncode, result.stdout) == (1, "")
    assert message in result.stderr
    assert "Traceback" not in result.stderr


def test_nesting_just_past_the_limit_is_refused():
    def nested(depth):
        return b'{"text": "hi", "more": ' + b"[" * (depth - 1) + b"]" * (depth - 1) + b"}"

    assert read(nested(limits.MAX_NESTING)).records[0].text == "hi"
    with pytest.raises(FormatError, match="levels deep"):
        read(nested(limits.MAX_NESTING + 1))


def test_a_cut_off_file_is_said_to_be_damaged(workbook):
    with pytest.raises(FormatError, match="damaged"):
        read(workbook(Data=[["text"], ["hello"]])[:-100])
