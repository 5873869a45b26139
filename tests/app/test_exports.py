"""What goes into an export, and what stays behind."""

import csv
import io
import zipfile
from datetime import timedelta

import pytest
import yaml
from django.utils import timezone

from annotation import decisions, exporting, formats, importing
from annotation.errors import Refused
from annotation.exporting import Options
from annotation.jobs.runner import run_job, run_pending
from annotation.models import Job, State
from tests.app.exchange import RASA, export, ids, intent, labels, reasons, rows
from tests.app.helpers import SHOP, find, load, say, work


def test_rows_go_out_as_imported_with_their_columns_and_repeats(empty, admin):
    load(
        empty,
        admin,
        "text,intent,day\nHello  there,greet,Mon\nbye now,leave,Mon\nhello there,greet,Tue\nbye now,leave,Mon",
    )
    assert [(row["text"], row["intent"], row["day"], row["origin"]) for row in rows(empty)] == [
        ("Hello  there", "greet", "Mon", "import"),
        ("bye now", "leave", "Mon", "import"),
        ("hello there", "greet", "Tue", "import"),
        ("bye now", "leave", "Mon", "import"),
    ]


def test_a_later_import_adds_only_the_rows_that_say_something_new(empty, admin):
    first = "text,intent,day\nhello,greet,Mon\nhello,greet,Mon\nbye now,leave,Mon"
    load(empty, admin, first)
    load(empty, admin, first)
    load(empty, admin, "text,intent\nhello,greet\nbye now,leave")
    load(empty, admin, "text,intent,day\nhello,greet,Fri")
    assert [(row["text"], row["day"]) for row in rows(empty)] == [
        *[("hello", "Mon")] * 2,
        ("bye now", "Mon"),
        ("hello", "Fri"),
    ]


def test_an_undone_import_is_not_exported(labelled, admin):
    importing.undo(labelled, admin, load(labelled, admin, "text,intent\nby mistake,oops\nrefund my money,refund"))
    assert labels(labelled) == list(SHOP.items())


def test_a_corrected_text_goes_out_corrected_and_its_entities_follow(empty, admin):
    load(empty, admin, RASA, "nlu.yml")
    decisions.correct(empty, admin, find(empty, "fly to Paris tomorrow"), "I fly to Paris tomorrow")
    decisions.correct(empty, admin, find(empty, "book a flight to NYC"), "book a flight to Boston")
    content, report = export(empty, format="rasa")
    assert b"- I fly to [Paris](city) tomorrow\n    - book a flight to Boston\n" in content
    assert reasons(report, "changed") == {"A correction changed an entity, which loses its mark": 1}


@pytest.fixture
def twice(labelled, admin):
    load(labelled, admin, "text,intent\nmoney back for the parcel,refund\nmoney back for the parcel,delivery")
    return ids(labelled, "money back for the parcel")


def test_a_text_under_two_intents_keeps_both_until_someone_decides(labelled, admin, twice):
    assert [(row["intent"], row["origin"]) for row in rows(labelled)[-2:]] == [
        ("refund", "import"),
        ("delivery", "import"),
    ]
    decisions.move(labelled, admin, twice, intent(labelled, "delivery"))
    assert [(row["intent"], row["origin"]) for row in rows(labelled)[-2:]] == [("delivery", "decision")] * 2


def test_one_of_two_labels_that_was_turned_away_does_not_go_out(labelled, admin, twice):
    decisions.confirm(labelled, admin, intent(labelled, "refund"), [], strangers=twice)
    assert labels(labelled, confirmed_only=True)[24:] == [("money back for the parcel", "delivery")]


def test_an_imported_label_does_not_return_when_the_intent_that_replaced_it_is_deleted(labelled, admin):
    created = decisions.create(labelled, admin, "Money", ids(labelled, "refund my money"))
    decisions.delete(labelled, admin, created.intent)
    assert "refund my money" not in dict(labels(labelled, confirmed_only=True))


def test_unnamed_intents_go_under_distinct_suggested_names(labelled):
    labelled.intents.exclude(name="hours").update(name="", suggested_name="Hours")
    content, report = export(labelled, format="jsonl")
    names = {SHOP[record.text]: record.intent for record in formats.read(content).records}
    assert names == {"delivery": "Hours 2", "refund": "Hours 3", "password": "Hours 4", "hours": "hours"}
    assert report["suggested_names"] == 3


@pytest.fixture
def mixed(labelled, admin):
    """Twenty-two trusted rows, one of junk, one out of scope, a sure prediction and an unsure one."""
    load(labelled, admin, "text\nrefund it all\nparcel or refund")
    decisions.set_aside(labelled, admin, ids(labelled, "holiday opening hours"))
    decisions.set_aside(labelled, admin, ids(labelled, "late opening hours today"), State.OUT_OF_SCOPE)
    work(labelled)
    for text, confidence in (("refund it all", 0.95), ("parcel or refund", 0.5)):
        labelled.utterances.filter(text=text).update(confidence=confidence, intent=intent(labelled, "refund"))
    return labelled


JUNK, UNSURE = "Set aside as junk", "A prediction that is not sure enough"


@pytest.mark.parametrize(
    ("options", "left_out", "predictions"),
    [
        ({"format": "csv"}, {}, 2),
        ({"format": "rasa"}, {JUNK: 1, UNSURE: 1}, 1),
        ({"format": "rasa", "min_confidence": 0}, {JUNK: 1}, 2),
        ({"format": "csv", "min_confidence": 0.99}, {JUNK: 1, UNSURE: 2}, 0),
        ({"format": "csv", "confirmed_only": True}, {JUNK: 1, "A prediction that nobody has confirmed": 2}, 0),
    ],
)
def test_the_report_counts_what_the_file_holds_and_lacks(mixed, options, left_out, predictions):
    content, report = export(mixed, **options)
    assert reasons(report) == left_out
    assert len(formats.read(content).records) == report["rows"] == 26 - report["rows_left_out"]
    assert report["predictions"] == predictions


def test_synonyms_that_a_platform_cannot_take_are_not_counted_as_rows(empty, admin):
    load(empty, admin, RASA, "nlu.yml")
    content, report = export(empty, format="clu")
    assert (report["rows"], report["rows_left_out"]) == (len(formats.read(content).records), 0)
    assert reasons(report, "changed") == {"These synonyms name no entity": 1}


def test_a_split_keeps_repeats_on_one_side(empty, admin):
    load(
        empty,
        admin,
        "text,intent\n" + "\n".join(f"{text},{name}\n{text.upper()},{name}" for text, name in SHOP.items()),
    )
    content, report = export(empty, format="jsonl", test_share=1 / 3)
    both = zipfile.ZipFile(io.BytesIO(content))
    train, test = (formats.read(both.read(f"{side}.jsonl")).records for side in ("train", "test"))
    assert (len(train), len(test)) == (32, 16) == (report["train_rows"], report["test_rows"])
    assert {record.intent for record in test} == set(SHOP.values())
    assert not {record.text.lower() for record in train} & {record.text.lower() for record in test}


def test_the_other_blocks_of_several_rasa_files_are_merged_and_the_later_holds(empty, admin):
    load(empty, admin, RASA, "nlu.yml")
    more = "nlu:\n- intent: thank\n  examples: |\n    - thanks\n- lookup: city\n  examples: |\n    - Oslo\n"
    load(empty, admin, more + "responses:\n  utter_thank:\n  - text: Welcome\n", "more.yml")
    load(empty, admin, RASA.replace("d{3}", "d{4}"), "nlu.yml")
    decisions.name(empty, admin, intent(empty, "book"), "reserve")
    document = yaml.safe_load(export(empty, format="rasa")[0])
    assert [block for block in document["nlu"] if "regex" in block or "lookup" in block] == [
        {"regex": "flight_number", "examples": "- [A-Z]{2}\\d{4}\n"},
        {"lookup": "city", "examples": "- Oslo\n"},
    ]
    assert list(document["responses"]) == ["utter_book", "utter_thank"]
    assert (document["nlu"][0]["intent"], document["nlu"][0]["metadata"]) == ("reserve", {"sentiment": "neutral"})


def test_answers_go_out_as_constraints(project, admin, expert):
    say(project, admin, "i want a refund", "refund my money", "same")
    say(project, expert, "i want a refund", "reset my password", "different")
    say(project, expert, "i want a refund", "holiday opening hours", "skip")
    decisions.overrule(project, admin, say(project, expert, "where is my parcel", "reset my password", "same"))
    content, report = export(project, content="answers")
    table = list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))
    assert [(row["left"], row["right"], row["constraint"], row["author"], row["status"]) for row in table] == [
        ("i want a refund", "refund my money", "MUST-LINK", "admin", "standing"),
        ("i want a refund", "reset my password", "CANNOT-LINK", "expert", "standing"),
        ("where is my parcel", "reset my password", "MUST-LINK", "expert", "overruled"),
    ]
    assert report["skips"] == 1


def test_an_export_waits_for_the_import_before_it_to_be_sorted(empty, admin):
    importing.start(empty, admin, "log.txt", formats.read("\n".join(SHOP).encode()), trusted=False)
    assert {row["origin"] for row in rows(empty)} == {"prediction"}


def test_people_s_labels_do_not_wait_for_the_encoding(empty, admin):
    content = "text,intent\nhello,greet\nhello,leave\nbye now,leave"
    run_job(importing.start(empty, admin, "set.csv", formats.read(content.encode()), trusted=True).job_id)
    job = exporting.start(empty, admin, Options())
    run_job(job.pk)
    job.refresh_from_db()
    assert (job.state, job.result["rows"], job.result["outdated"]) == ("done", 3, False)
    assert empty.jobs.get(kind="prepare").state == "queued"


def test_an_export_that_is_hurried_says_that_it_is_not_up_to_date(empty, admin):
    run_job(importing.start(empty, admin, "log.txt", formats.read("\n".join(SHOP).encode()), trusted=False).job_id)
    job = exporting.start(empty, admin, Options())
    run_job(job.pk)
    job.refresh_from_db()
    assert (job.state, job.waits_for.kind) == ("queued", "prepare")
    exporting.hurry(job)
    run_job(job.pk)
    job.refresh_from_db()
    assert (job.result["unlabelled"], job.result["outdated"]) == (24, True)


def test_an_export_with_nothing_to_write_fails_with_advice(project, admin):
    job = exporting.start(project, admin, Options(format="rasa", confirmed_only=True))
    run_pending()
    job.refresh_from_db()
    assert job.state == "failed"
    assert "No row is sure enough" in job.error


@pytest.mark.parametrize(
    "options",
    [
        {"format": "pdf"},
        {"content": "everything"},
        {"content": "answers", "format": "rasa"},
        {"content": "answers", "test_share": 0.2},
        {"content": "changes"},
        {"min_confidence": 90},
        {"test_share": 1},
    ],
)
def test_options_that_make_no_sense_are_refused_at_once(empty, admin, options):
    with pytest.raises(Refused):
        exporting.start(empty, admin, Options(**options))
    assert not empty.jobs.exists()


def test_old_exports_are_cleared_away(mixed, monkeypatch):
    monkeypatch.setattr(exporting, "KEEP_AT_MOST", 2)
    for _ in range(4):
        export(mixed, format="rasa")
    exporting.clear_old(mixed)
    files = mixed.files.filter(kind__startswith="export")
    assert (exporting.exports(mixed).count(), files.count()) == (2, 4)
    assert all(exporting.download(job, listed) for job in exporting.exports(mixed) for listed in (False, True))
    Job.objects.update(created=timezone.now() - timedelta(days=8))
    exporting.clear_old(mixed)
    assert (exporting.exports(mixed).count(), files.count()) == (0, 0)


def test_the_page_counts_what_is_left_out_before_the_download(mixed, admin, browser_of):
    client = browser_of(admin)
    address = client.post(f"/projects/{mixed.pk}/exports/", {"format": "rasa", "predictions": "sure"}).url
    assert client.get(address + "download/").status_code == 404
    work(mixed)
    page = client.get(address).text
    assert UNSURE in page
    assert "parcel or refund" in page
    download = client.get(address + "download/")
    assert download["Content-Disposition"] == 'attachment; filename="shop.yml"'
    assert len(formats.read(download.getvalue()).records) == 24
    assert f"left out,{UNSURE},parcel or refund" in client.get(address + "changes/").getvalue().decode()


def test_only_admins_export_even_from_an_archived_project(labelled, admin, expert, browser_of):
    type(labelled).objects.update(archived=True)
    address = browser_of(admin).post(f"/projects/{labelled.pk}/exports/").url
    work(labelled)
    assert browser_of(admin).get(address + "download/").status_code == 200
    client = browser_of(expert)
    for path in (f"/projects/{labelled.pk}/exports/", address, address + "download/", address + "changes/"):
        assert client.get(path).status_code == client.post(path).status_code == 403
    assert client.post(f"/projects/{labelled.pk}/exports/bot/").status_code == 403
