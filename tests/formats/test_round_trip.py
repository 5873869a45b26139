"""What is written reads back."""

import csv
import io
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annotation.formats import WRITERS, Dataset, Record, Span, read, write, write_table
from annotation.formats.records import ORIGINS
from annotation.formats.texts import tidy

COMPLETE = [name for name, writer in WRITERS.items() if writer.complete]
PLATFORMS = ["rasa", "watson", "dialogflow-cx", "clu", "fasttext"]
TRAPS = [
    *"\"',;|\t\n\r =+-@#:[](){}\\/\x85\u2028\ufeff\x1b",
    "__label__",
    "\\u00e9",
    "${X}",
    "_x000D_",
    "<r>",
    "</r>",
    "😀",
    "NA",
]

pieces = st.one_of(st.sampled_from(TRAPS), st.text(st.characters(codec="utf-8"), max_size=4), st.just("word "))
strings = st.lists(pieces, min_size=1, max_size=6).map("".join).map(tidy).filter(bool)


@st.composite
def records(draw):
    text = draw(strings)
    cuts = sorted(draw(st.sets(st.integers(0, len(text)), max_size=4)))
    details = st.none() | strings
    spans = [
        Span(start, end, draw(strings), draw(details), draw(details))
        for start, end in zip(cuts[::2], cuts[1::2], strict=False)
    ]
    names = st.sampled_from(["text", "Confidence", "source:x", "=sum", "message", "日付"])
    return Record(
        text,
        draw(details),
        spans,
        draw(st.dictionaries(names, strings, max_size=2)),
        origin=draw(st.sampled_from([None, *ORIGINS])),
        confidence=draw(st.none() | st.integers(0, 1000).map(lambda n: n / 1000)),
        aside=draw(st.sampled_from([None, None, "junk", "out_of_scope"])),
    )


@pytest.mark.parametrize("format", COMPLETE)
@settings(derandomize=True, deadline=None, max_examples=25, database=None)
@given(rows=st.lists(records(), min_size=1, max_size=8))
def test_our_own_tables_read_back_unchanged(format, rows):
    back = read(write(Dataset(rows), format).content)
    assert [replace(record, row=0) for record in back.records] == rows
    assert not back.doubts


@pytest.mark.parametrize("format", PLATFORMS)
@settings(derandomize=True, deadline=None, max_examples=40, database=None)
@given(rows=st.lists(records(), max_size=8))
def test_a_platforms_file_reads_back_but_for_the_listed_changes(format, rows):
    plain = [Record(f"where is my order number {number}", "order_status") for number in range(12)]
    rows = plain + [replace(row, aside=None, text=f"{row.text} {number}") for number, row in enumerate(rows)]
    written = write(Dataset(rows, language="en"), format)
    renames = {change.before: change.after for change in written.changes if "intent name" in change.reason}
    edits = [change for change in written.changes if " name" not in change.reason and "marks" not in change.reason]
    expected = []
    for row in rows:
        text = row.text
        for change in edits:
            text = change.after if change.before == text else text
        if text is not None:
            expected.append((tidy(text), tidy(renames.get(row.intent, row.intent))))
    assert sorted((record.text, record.intent) for record in read(written.content).records) == sorted(expected)


@pytest.mark.parametrize("format", COMPLETE + PLATFORMS)
def test_any_script_is_readable_and_unchanged(format):
    rows = [("где заказ 😀", "退款"), ('yes, "please", now', "退款")]
    written = write(Dataset([Record(*row) for row in rows], language="ru"), format)
    assert [(record.text, record.intent) for record in read(written.content).records] == rows
    assert format in ("xlsx", "parquet") or "где заказ 😀" in written.content.decode()


@pytest.mark.parametrize("format", ["rasa", "dialogflow-cx", "clu"])
def test_spans_survive_on_platforms_that_have_them(format):
    record = Record("😀 fly to Oslo (today)", "book", [Span(9, 13, "city")])
    assert read(write(Dataset([record]), format).content).records[0].spans == record.spans


FORMULAS = ["=1+1", "+33 6", "-2", "@SUM(A1)"]


def test_a_formula_stays_text_in_a_spreadsheet(tmp_path):
    import zipfile

    dataset = Dataset([Record(text, text, columns={"=note": text}) for text in FORMULAS])
    header, *rows = csv.reader(io.StringIO(write(dataset, "csv").content.decode("utf-8-sig")))
    assert header[-1] == "'=note"
    assert [(row[0], row[1], row[-1]) for row in rows] == [("'" + text,) * 3 for text in FORMULAS]
    assert b"<f>" not in zipfile.ZipFile(io.BytesIO(write(dataset, "xlsx").content)).read("xl/worksheets/sheet1.xml")
    assert write_table(["a", "b"], [["=1", -1]], "csv").decode("utf-8-sig") == "a,b\r\n'=1,-1\r\n"


def test_formats_for_machines_keep_a_formula_exact():
    assert write_table(["a"], [["=1"]], "jsonl") == b'{"a": "=1"}\n'
    assert write(Dataset([Record("=1+1", "sum")]), "watson").content == b"=1+1,sum\r\n"


def test_an_apostrophe_in_someone_elses_table_is_left_alone():
    assert read(b"text,intent\n'=1,sum\n").records[0].text == "'=1"


def test_predictions_are_still_predictions_after_a_trip_through_a_french_excel():
    (record,) = read(b"intent;text;origin;confidence\ngreet;'+1 hello;prediction;0,75\n").records
    assert (record.text, record.origin, record.confidence, record.columns) == ("+1 hello", "prediction", 0.75, {})
