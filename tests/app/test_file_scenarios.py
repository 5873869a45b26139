"""Faults of other annotation tools, followed from the Import page to the downloaded file."""

import csv
import io
import re
from itertools import pairwise

import pytest
import yaml
from django.core.files.uploadedfile import SimpleUploadedFile

from annotation import decisions, formats
from annotation.formats import WRITERS
from tests.app.exchange import RASA, export, ids, intent, labels, reasons, rows
from tests.app.helpers import SHOP, say, work


@pytest.fixture
def upload(empty, admin, browser_of):
    """Imports a file with the page's defaults, and gives the report."""

    def send(content, name="file.csv"):
        file = SimpleUploadedFile(name, content.encode() if isinstance(content, str) else content)
        response = browser_of(admin).post(f"/projects/{empty.pk}/imports/", {"file": file, "confirm": "yes"})
        assert response.status_code == 302, response.text
        work(empty)
        return empty.imports.latest("pk").report

    return send


def table(*lines):
    buffer = io.StringIO()
    csv.writer(buffer).writerows([("text", "intent"), *lines])
    return buffer.getvalue()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "windows-1252"])
def test_any_encoding_gives_the_same_row(empty, upload, encoding):
    upload(table(("café", "greet")).encode(encoding))
    assert labels(empty) == [("café", "greet")]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("text;label\nhello, you;greet\n", [("hello, you", "greet")]),
        ('text,intent\n"one line\nand another",greet\n', [("one line\nand another", "greet")]),
        (table(*(odd := [("NA", "007"), ("null", "7"), ("true", "yes")])), odd),
    ],
)
def test_cells_stay_what_they_are(empty, upload, content, expected):
    upload(content)
    assert labels(empty) == expected


def test_lines_without_a_header_stay_whole(empty, upload):
    lines = ["hello, is anybody there", "where is my parcel", "yes, please, send it again", "i forgot my password"]
    upload("\n".join(lines), "log.txt")
    assert [row["text"] for row in rows(empty)] == lines


def test_an_overlapping_import_keeps_the_answers(empty, admin, upload):
    upload("text\nalpha one\nbravo two")
    say(empty, admin, "alpha one", "bravo two", "same")
    report = upload("text\nbravo two\ncharlie three")
    assert (report["new"], report["known"]) == (1, 1)
    a, b, c = rows(empty)
    assert (a["origin"], b["origin"], b["intent"], c["text"]) == ("answers", "answers", a["intent"], "charlie three")


def test_a_correction_outlives_the_older_file(empty, admin, upload):
    upload(RASA, "nlu.yml")
    decisions.move(empty, admin, ids(empty, "cancel my flight please"), intent(empty, "cancel"))
    upload(RASA, "nlu.yml")
    assert [name for text, name in labels(empty) if text == "cancel my flight please"] == ["cancel"]
    assert empty.findings.open().get(kind="relabelled").suggestion.name == "book"


@pytest.mark.parametrize("format", ["rasa", "csv"])
def test_predictions_that_come_back_are_still_predictions(empty, upload, format):
    upload("text\n" + "\n".join(SHOP))
    upload(export(empty, format=format, min_confidence=0)[0], f"back.{WRITERS[format].extension}")
    assert [(row["text"], row["origin"]) for row in rows(empty)] == [(text, "prediction") for text in SHOP]


def test_a_bot_s_guesses_are_not_trusted(empty, upload):
    upload(table(*((text, name if n % 2 else "nlu_fallback") for n, (text, name) in enumerate(SHOP.items()))))
    exported = rows(empty)
    assert {row["origin"] for row in exported} == {"prediction"}
    assert "nlu_fallback" not in {row["intent"] for row in exported}


def test_three_answers_count_in_an_export_made_at_once(project, admin):
    chain = ["where is my parcel", "i want a refund", "reset my password", "holiday opening hours"]
    for left, right in pairwise(chain):
        say(project, admin, left, right, "same")
    content, report = export(project, format="rasa", confirmed_only=True)
    records = formats.read(content).records
    assert ([record.text for record in records], len({record.intent for record in records})) == (chain, 1)
    assert (report["rows"], report["rows_left_out"]) == (4, 20)


@pytest.mark.parametrize("format", [name for name in WRITERS if name != "spacy"])
def test_any_script_is_read_back_unchanged(empty, upload, format):
    lines = [("где заказ 😀", "退款"), ('yes, "please", now', "退款"), ("good morning to you", "greet")]
    upload(table(*lines))
    content, report = export(empty, format=format)
    back = formats.read(content, f"back.{WRITERS[format].extension}").records
    assert [(record.text, record.intent) for record in back] == lines
    assert not report["changed"]


def test_formulas_stay_text_in_a_spreadsheet_and_exact_for_machines(empty, upload):
    lines = [(text, "odd") for text in ("=1+1", "+33 is France", "-5 degrees", "@sam hello")]
    upload(table(*lines))
    cells = list(csv.reader(io.StringIO(export(empty)[0].decode("utf-8-sig"))))[1:]
    assert [row[0] for row in cells] == [f"'{text}" for text, _ in lines]
    assert [(record.text, record.intent) for record in formats.read(export(empty, format="xlsx")[0]).records] == lines
    assert labels(empty) == lines


def test_a_rasa_file_keeps_its_synonyms_markup_and_other_blocks(empty, admin, upload):
    upload(RASA, "nlu.yml")
    decisions.move(empty, admin, ids(empty, "cancel my flight please"), intent(empty, "cancel"))
    line = "    - cancel my flight please\n"
    expected = RASA.replace(line, "").replace("    - call the whole", line + "    - call the whole")
    assert yaml.safe_load(export(empty, format="rasa")[0]) == yaml.safe_load(expected)


def test_brackets_in_a_log_invent_no_entity_for_rasa(empty, upload):
    upload(table(("see [help](x)", "help"), ("[a]{b}", "help")))
    content, report = export(empty, format="rasa")
    assert [(record.text, record.spans) for record in formats.read(content).records] == [
        ("see [help] (x)", []),
        ("[a] {b}", []),
    ]
    assert sum(reasons(report, "changed").values()) == 2


def test_a_file_for_watson_meets_its_rules_and_lists_the_changes(empty, upload):
    upload(table(("pay\tmy bill", "pay bill"), ("settle the bill", "pay bill"), ("settle  the bill", "pay bill")))
    content, report = export(empty, format="watson")
    assert re.split(r"\r?\n", content.decode()) == ["pay my bill,pay_bill", "settle the bill,pay_bill", ""]
    assert [one["examples"][0]["after"] for one in report["changed"]] == ["pay_bill", "pay my bill"]
    assert reasons(report) == {"Repeats another example": 1}
