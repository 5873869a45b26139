"""Importing, again and again."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from annotation import bulk, decisions, formats, importing, past_answers
from annotation.errors import Refused
from annotation.importing.writer import Writer
from annotation.jobs import queue
from annotation.jobs.runner import run_job, run_pending
from annotation.models import File, Job, Origin, Project, SourceRow, State
from clustering.evidence import MOST_INTENTS
from tests.app.exchange import RASA, export, labels
from tests.app.helpers import find, load, play, say, work


def test_a_second_file_adds_only_what_is_new_and_keeps_the_answers(empty, admin):
    load(empty, admin, "text\nmy card is lost\nwhere is my parcel")
    answer = say(empty, admin, "my card is lost", "where is my parcel", "different")
    report = load(empty, admin, "text\nWhere is  my PARCEL\ni want a refund").report
    assert (report["new"], report["known"]) == (1, 1)
    assert empty.utterances.count() == 3
    assert empty.answers.live().get() == answer
    assert [row.text for row in find(empty, "where is my parcel").sources.order_by("pk")][1] == "Where is  my PARCEL"


def test_names_that_look_like_other_things_stay_as_they_are(empty, admin):
    load(empty, admin, "text,intent\nNA,None\nnull,007\nseven,7\nsure,yes")
    assert dict(empty.utterances.values_list("text", "intent__name")) == {
        "NA": "None",
        "null": "007",
        "seven": "7",
        "sure": "yes",
    }


def test_a_correction_stands_when_the_older_file_comes_again(empty, admin):
    content = "text,intent\nhello,greet\nbye,greet\nsee you,leave"
    load(empty, admin, content)
    decisions.move(empty, admin, [find(empty, "bye").pk], empty.intents.get(name="leave"))
    decisions.name(empty, admin, empty.intents.get(name="greet"), "Greeting")
    load(empty, admin, content)
    assert find(empty, "bye").intent.name == "leave"
    finding = empty.findings.get(kind="relabelled")
    assert (finding.utterance.text, finding.suggestion.name) == ("bye", "Greeting")


def test_a_later_label_is_no_finding_once_its_intent_is_merged_and_deleted(labelled, admin):
    load(labelled, admin, "text,intent\nrefund my money,hours")
    hours, password = (labelled.intents.get(name=name) for name in ("hours", "password"))
    decisions.merge(labelled, admin, hours, password)
    assert labelled.findings.open().filter(kind="relabelled")
    decisions.delete(labelled, admin, password)
    assert not labelled.findings.open().filter(kind="relabelled")


def test_a_name_that_a_platform_respelled_finds_its_intent(empty, admin):
    load(empty, admin, "text,intent\npay the bill,pay bill\nhello,greet")
    load(empty, admin, "text,intent\nsettle my invoice,pay_bill\nhi there,GREET")
    assert sorted(empty.intents.values_list("name", flat=True)) == ["greet", "pay bill"]


def test_intents_that_went_out_unnamed_keep_their_members_when_the_export_comes_back(project, admin):
    play(project, admin, 12)
    before = set(project.utterances.values_list("pk", "intent", "origin"))
    load(project, admin, export(project, format="rasa", min_confidence=0)[0], "nlu.yml")
    assert set(project.utterances.values_list("pk", "intent", "origin")) == before
    assert all(intent.size for intent in project.intents.with_sizes())


def test_a_corrected_text_that_comes_back_is_the_same_utterance(labelled, admin):
    decisions.correct(labelled, admin, find(labelled, "refund my money"), "give me my money back")
    before = labels(labelled)
    batch = load(labelled, admin, export(labelled, format="rasa")[0], "nlu.yml")
    assert (batch.report["new"], batch.report["known"]) == (0, 24)
    assert labels(labelled) == before


def test_names_that_differ_in_symbols_are_two_intents(empty, admin):
    load(empty, admin, "text,intent\nteach me pointers,C++\nhello,greet")
    load(empty, admin, "text,intent\nteach me delegates,C#\nhi there,greet")
    assert sorted(empty.intents.values_list("name", flat=True)) == ["C#", "C++", "greet"]


def test_a_text_under_two_intents_anchors_neither(empty, admin):
    load(empty, admin, "text,intent\nok,agree\nOK,thank\nyes please,agree\nthanks,thank")
    assert find(empty, "ok").origin == Origin.PREDICTION
    assert sorted(find(empty, "ok").sources.values_list("label", flat=True)) == ["agree", "thank"]
    assert empty.findings.get(kind="two_labels").utterance.text == "ok"


def test_a_bots_guesses_are_not_trusted(empty, admin):
    load(empty, admin, "text,intent\nhello,greet\nblah,nlu_fallback", trusted=False, out_of_scope=["nlu_fallback"])
    assert set(empty.utterances.values_list("origin", "state")) == {(Origin.PREDICTION, State.ACTIVE)}
    assert not empty.intents.exclude(name="")


def test_out_of_scope_is_a_state_and_no_intent(empty, admin):
    load(empty, admin, "text,intent\nhello,greet\nwho won the match,None", out_of_scope=["None"])
    assert find(empty, "who won the match").state == State.OUT_OF_SCOPE
    assert [intent.name for intent in empty.intents] == ["greet"]


def test_an_undone_import_leaves_and_returns_with_its_answers(empty, admin):
    load(empty, admin, "text\nmy card is lost\nwhere is my parcel")
    content = "text,intent\nwhere is my parcel,delivery\ni want a refund,refund"
    second = load(empty, admin, content)
    say(empty, admin, "my card is lost", "i want a refund", "different")
    importing.undo(empty, admin, second)
    work(empty)
    assert sorted(empty.utterances.values_list("text", flat=True)) == ["my card is lost", "where is my parcel"]
    assert not empty.intents.exclude(name="")
    assert not empty.findings.open()
    assert load(empty, admin, content).report["new"] == 1
    assert find(empty, "i want a refund").intent.name == "refund"
    assert empty.answers.live().count() == 1


def test_synonyms_that_two_imports_brought_outlive_the_undoing_of_one(empty, admin):
    first, _ = (load(empty, admin, RASA, "nlu.yml") for _ in range(2))
    before = list(empty.synonyms.values_list("value", "synonyms"))
    importing.undo(empty, admin, first)
    assert list(empty.synonyms.values_list("value", "synonyms")) == before != []


def test_past_answers_hide_the_utterances_of_an_undone_import(project, admin):
    say(project, admin, "i want a refund", "refund my money", "same")
    importing.undo(project, admin, project.imports.get())
    work(project)
    assert not past_answers.visible(project, admin)


def test_an_import_that_is_cancelled_once_its_rows_show_still_gets_them_sorted(empty, admin, monkeypatch):
    monkeypatch.setattr(importing, "resettle", lambda run, ids: queue.cancel(run.job))
    load(empty, admin, "text\nwhere is my parcel\ni want a refund")
    assert empty.utterances.exclude(intent=None).count() == 2


def test_a_later_import_does_not_overtake_an_earlier_one(empty, admin):
    importing.start(empty, admin, "set.csv", formats.read(b"text,intent\nhello,greet"), trusted=True)
    log = importing.start(empty, admin, "log.csv", formats.read(b"text\nhello"), trusted=False)
    run_job(log.job_id)
    work(empty)
    assert find(empty, "hello").origin == Origin.IMPORT


def test_an_import_that_fails_midway_shows_nothing_and_can_be_retried(project, admin, monkeypatch):
    before = list(project.utterances.order_by("pk").values()), set(project.intents)
    content = "text,intent\n" + "\n".join(f"question number {n},ask" for n in range(bulk.ROWS_PER_WRITE // 100))
    batch = importing.start(project, admin, "more.csv", formats.read(content.encode()), trusted=True)
    with monkeypatch.context() as patch:
        patch.setattr(Writer, "publish", lambda self: 1 / 0)
        run_pending()
    project.refresh_from_db()
    assert (list(project.utterances.order_by("pk").values()), set(project.intents)) == before
    job = project.jobs.get(state=Job.State.FAILED)
    assert "ZeroDivisionError" in job.error
    queue.retry(job)
    work(project)
    assert project.utterances.count() == 44
    assert SourceRow.objects.filter(batch=batch).count() == 20
    assert not File.objects.filter(kind="upload")


def test_a_failed_import_can_be_discarded_with_all_that_it_left(project, admin, browser_of, monkeypatch):
    before = set(project.all_utterances.all()), set(SourceRow.objects.all()), set(project.imports.all())
    batch = importing.start(project, admin, "more.csv", formats.read(b"text\na secret\nanother one"), trusted=False)
    with pytest.raises(Refused):
        importing.undo(project, admin, batch)  # it has yet to run
    with monkeypatch.context() as patch:
        patch.setattr(Writer, "publish", lambda self: 1 / 0)
        run_pending()
    assert project.all_utterances.filter(text="a secret")
    browser = browser_of(admin)
    assert "Discard this file" in browser.get(reverse("imports", args=[project.pk])).text
    browser.post(reverse("undo_import", args=[project.pk, batch.pk]))
    work(project)
    assert (set(project.all_utterances.all()), set(SourceRow.objects.all()), set(project.imports.all())) == before
    assert not File.objects.filter(kind="upload")


@pytest.fixture
def send(admin, browser_of):
    def post(content, name="logs.csv", **choices):
        data = {"file": SimpleUploadedFile(name, content), **choices}
        return browser_of(admin).post(reverse("new_project"), data, headers={"HX-Request": "true"})

    return post


def test_a_preview_stores_nothing_and_can_be_corrected(send):
    content = "client;demande\nA1;Où est ma carte, s'il vous plaît ?\nB2;Je veux fermer mon compte".encode("cp1252")
    assert "Où est ma carte" in send(content).text
    corrected = send(content, text_column="0", intent_column="-1", changed="text_column")
    assert [record.text for record in corrected.context["preview"].sample] == ["A1", "B2"]
    assert not Project.objects.exists()
    assert not File.objects.exists()


def test_a_new_file_drops_the_corrections_made_to_the_last(send):
    response = send(b"text,intent\nhello,greet", text_column="1", header="no", changed="file")
    assert [record.text for record in response.context["preview"].sample] == ["hello"]


def test_a_file_that_cannot_be_read_names_the_row_and_stores_nothing(send):
    response = send(b"text,intent\nhello,greet\n" + b"x" * 20_000 + b",long", confirm="yes")
    assert "3" in response.context["preview"].error
    assert not Project.objects.exists()


def test_a_column_of_identifiers_is_refused_as_intents_and_can_be_corrected(send):
    content = ("text,intent\n" + "\n".join(f"where is order {n},A{n}" for n in range(MOST_INTENTS + 1))).encode()
    response = send(content, confirm="yes")
    assert "5,001 different intents" in response.text
    assert 'name="intent_column"' in response.text
    assert not Project.objects.exists()
    send(content, confirm="yes", intent_column="-1")
    assert Project.objects.exists()


def test_the_limit_on_intents_counts_those_of_earlier_imports(empty, admin, monkeypatch):
    monkeypatch.setattr("clustering.evidence.MOST_INTENTS", 3)
    load(empty, admin, "text,intent\nhello,greet\nbye,leave")
    load(empty, admin, "text,intent\nhi,Greet\nthanks,thank")
    with pytest.raises(Refused, match="4 different intents"):
        load(empty, admin, "text,intent\nsorry,apologise")


def test_a_project_archive_is_not_read_as_a_file_of_messages(labelled, send):
    response = send(export(labelled, content="archive")[0], "shop.intentloom.zip", confirm="yes")
    assert "Restore it" in response.context["preview"].error
    assert Project.objects.count() == 1


def test_personal_data_is_counted_and_masked_before_it_is_stored(send):
    content = b"text\nwrite to someone@example.org please\nhello"
    assert "E-mail addresses" in send(content).text
    send(content, confirm="yes", mask="on")
    assert b"someone@" not in File.objects.get().read()
