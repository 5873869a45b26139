"""The secret is looked for in the bytes of the database's own files, so these tests commit for real."""

import gc
from itertools import count
from pathlib import Path

import pytest
from django.apps import apps
from django.core.exceptions import PermissionDenied
from django.db import connection
from django.urls import reverse
from django.utils import timezone

from annotation import answering, compacting, decisions, erasing, formats, importing, past_answers, predicting, projects
from annotation.errors import Refused
from annotation.fitting import engine
from annotation.jobs import queue
from annotation.jobs.runner import Run, run_job, run_pending
from annotation.models import Chunk, File, Job, Vector
from annotation.models.files import FileQuerySet
from clustering.keywords import Describer
from tests.app.helpers import SHOP, find, load, play, say, work

pytestmark = pytest.mark.django_db(transaction=True)

MARK = "zqxsecret"
SECRET = f"{MARK} parcel {MARK}"


def traces():
    """The tables and files that hold the mark."""
    places = {"chunks": b"".join(Chunk.objects.order_by("pk").values_list("data", flat=True))}
    places |= {model.__name__: repr(list(model.objects.values_list())).encode() for model in apps.get_models()}
    if connection.vendor == "sqlite":
        database = Path(connection.settings_dict["NAME"])
        places |= {file.name: file.read_bytes() for file in database.parent.glob(f"{database.name}*")}
    return {place for place, content in places.items() if MARK.encode() in content.lower()}


@pytest.fixture
def secret(labelled, admin):
    load(labelled, admin, f"text,intent,customer\n{SECRET},private,{MARK}-id\n{SECRET.upper()},private,other")
    return find(labelled, SECRET)


def test_nothing_is_left_in_any_table_or_file(labelled, secret, admin):
    other = find(labelled, "my parcel is late")
    doubt, _ = answering.answer(labelled, admin, secret.pk, other.pk, "same", f"about {MARK}")
    decisions.overrule(labelled, admin, doubt)
    decisions.correct(labelled, admin, secret, f"{MARK} corrected")
    decisions.confirm(labelled, admin, secret.intent, [secret.pk])
    decisions.name(labelled, admin, secret.intent, "personal", [secret.pk])
    Vector.objects.create(utterance=secret, encoder="any", data=MARK.encode())
    for kind in ("train", "validate"):
        predicting.request(labelled, kind)
    work(labelled)
    predicting.predict(labelled, ["parcel"])
    export = File.objects.store(labelled, "export", SECRET.encode() * 100_000)
    queue.enqueue(labelled, "export", state=Job.State.DONE, file=export, result={"changes": [SECRET]})
    queue.enqueue(labelled, "import", state=Job.State.FAILED, error=f"ValueError: {SECRET}")
    assert traces() >= {"Utterance", "SourceRow", "Answer", "Decision", "Intent", "Vector", "Job", "chunks"}

    assert erasing.erase(labelled, admin, [secret.pk]) == 1
    assert not traces()
    assert not labelled.files.exists()
    assert labelled.intents.get(name="personal").examples == []
    assert list(labelled.decisions.values_list("kind", "examples")) == [("name", [])]
    with pytest.raises(Refused, match="no classifier"):
        predicting.predict(labelled, ["parcel"])


def test_the_rest_of_the_work_stays_and_the_project_goes_on(project, admin):
    kept = say(project, admin, "where is my parcel", "my parcel is late", "same")
    past_answers.flag(project, kept, True)
    gone, stays = find(project, "i want a refund"), find(project, "refund my money")
    intent = decisions.create(project, admin, "refund", [gone.pk, stays.pk]).intent
    work(project)
    erasing.erase(project, admin, [gone.pk])
    work(project)
    assert project.utterances.count() == len(SHOP) - 1
    assert project.answers.get() == kept and find(project, "refund my money").intent == intent
    assert project.findings.filter(answer=kept).exists()
    assert all(intent.keywords for intent in project.intents)
    play(project, admin, 2)
    assert project.answers.count() == 3


def test_erasing_everything_leaves_a_project_that_takes_a_new_import(project, admin):
    erasing.erase(project, admin, project.utterances.values_list("pk", flat=True))
    work(project)
    assert not project.intents.exists()
    load(project, admin, "text\n" + "\n".join(SHOP))
    assert answering.next_pairs(project, admin)


def test_a_worker_forgets_the_texts_that_it_kept_warm(labelled, secret, admin):
    def engines():
        gc.collect()
        return [one for one in gc.get_objects() if type(one) is engine.Engine and one.project.pk == labelled.pk]

    assert engines()
    erasing.erase(labelled, admin, [secret.pk])
    engine.forget_stale()
    assert not engines()


def test_a_waiting_import_goes_on_without_the_row(labelled, secret, admin):
    dataset = formats.read(f"text\nfirst new row\n{SECRET.title()}\nsecond new row".encode(), "next.csv")
    dataset.constraints = [formats.records.Constraint(0, 1, True, MARK), formats.records.Constraint(0, 2, False)]
    importing.start(labelled, admin, "next.csv", dataset, trusted=False)
    erasing.erase(labelled, admin, [secret.pk])
    assert not traces()
    work(labelled)
    assert not traces()
    assert list(labelled.answers.values_list("left__text", "right__text")) == [("first new row", "second new row")]


def test_the_line_goes_from_the_kept_parts_of_a_rasa_file(empty, admin):
    nlu = f"nlu:\n- intent: a\n  examples: |\n    - {SECRET}\n"
    nlu += f"- lookup: things\n  examples: |\n    - box\n    - {SECRET}\n"
    batch = load(empty, admin, nlu, "nlu.yml")
    erasing.erase(empty, admin, [find(empty, SECRET).pk])
    batch.refresh_from_db()
    assert not traces() and "- box" in batch.kept["rasa"]["blocks"]


def erase_before(monkeypatch, owner, method, call, erase):
    """Erase in the middle of a job, just before the given call of one of the methods that it writes through."""
    real, calls = getattr(owner, method), count(1)

    def interrupted(*arguments, **options):
        if next(calls) == call:
            erase()
        return real(*arguments, **options)

    monkeypatch.setattr(owner, method, interrupted)


@pytest.mark.parametrize("kind", ["prepare", "map", "train", "validate", "export"])
def test_a_job_that_has_read_the_text_stores_no_file(labelled, secret, admin, monkeypatch, kind):
    erase_before(monkeypatch, FileQuerySet, "store", 1, lambda: erasing.erase(labelled, admin, [secret.pk]))
    run_job(queue.enqueue(labelled, kind).pk)
    assert not traces() and not labelled.files.exists()


def test_a_refit_that_has_read_the_text_stores_no_keyword(labelled, secret, admin, monkeypatch):
    labelled.all_intents.update(keywords=[])
    erase_before(monkeypatch, Describer, "describe", 1, lambda: erasing.erase(labelled, admin, [secret.pk]))
    run_job(queue.enqueue(labelled, "refit").pk)
    assert not traces()
    work(labelled)
    assert not traces()


@pytest.mark.parametrize("step", [1, 4])
def test_a_running_import_starts_over_without_the_row(labelled, secret, admin, monkeypatch, step):
    dataset = formats.read(f"text,intent\n{SECRET},refund\na new row,refund".encode(), "next.csv")
    job = importing.start(labelled, admin, "next.csv", dataset, trusted=True).job
    erase_before(monkeypatch, Run, "step", step, lambda: erasing.erase(labelled, admin, [secret.pk]))
    run_job(job.pk)
    assert not traces()
    work(labelled)
    assert not traces() and find(labelled, "a new row").sources.count() == 1


def test_many_are_left_to_a_worker_and_a_crash_loses_none(labelled, secret, admin, monkeypatch):
    monkeypatch.setattr(erasing, "AT_ONCE", 1)
    erasing.erase(labelled, admin, [secret.pk, find(labelled, "i want a refund").pk])
    assert traces()
    with monkeypatch.context() as patch:
        patch.setattr(erasing, "_stop_jobs", lambda run: 1 / 0)
        run_pending()
    queue.retry(labelled.jobs.get(kind="erase", state=Job.State.FAILED))
    work(labelled)
    assert not traces() and labelled.utterances.count() == len(SHOP) - 1


def test_an_erasure_that_has_to_wait_does_not_claim_to_be_done(labelled, secret, admin):
    earlier = queue.enqueue(labelled, "erase", state=Job.State.RUNNING)
    with pytest.raises(Refused, match="not erased yet"):
        erasing.erase(labelled, admin, [secret.pk])
    earlier.delete()
    work(labelled)
    assert not traces()


def test_only_an_admin_erases_and_only_in_their_project(labelled, secret, admin, expert):
    with pytest.raises(PermissionDenied):
        erasing.erase(labelled, expert, [secret.pk])
    for project, ids in ((projects.create(admin, "Other", "en"), [secret.pk]), (labelled, []), (labelled, [10**30])):
        with pytest.raises(Refused):
            erasing.erase(project, admin, ids)
    assert find(labelled, SECRET)


def test_an_undone_import_can_be_erased_from_the_settings(labelled, secret, admin, browser_of):
    importing.undo(labelled, admin, labelled.imports.latest("pk"))
    work(labelled)
    assert "kept out of sight" in browser_of(admin).get(reverse("settings", args=[labelled.pk])).text
    browser_of(admin).post(reverse("erase_undone", args=[labelled.pk]))
    assert not traces() and labelled.utterances.count() == len(SHOP)


def test_erasing_an_undone_import_takes_its_rows_of_utterances_that_stay(labelled, admin):
    batch = load(labelled, admin, f"text,customer\ni want a refund,{MARK}")
    importing.undo(labelled, admin, batch)
    work(labelled)
    assert traces()
    erasing.erase_undone(labelled, admin)
    assert not traces() and labelled.utterances.count() == len(SHOP)


@pytest.mark.skipif(connection.vendor != "sqlite", reason="only SQLite's files are ours to rewrite")
def test_a_large_file_is_rewritten_once_nobody_is_working(labelled, secret, admin, monkeypatch):
    with connection.cursor() as cursor:  # a stray copy, such as SQLite leaves of one row in a thousand
        cursor.execute("PRAGMA secure_delete=OFF")
        labelled.synonyms.create(value=MARK * 100_000).delete()
        cursor.execute("PRAGMA secure_delete=ON")
    monkeypatch.setattr(compacting, "SMALL_BYTES", 0)
    erasing.erase(labelled, admin, [secret.pk])
    compacting.compact_if_quiet()
    assert traces() == {"test.sqlite3"}
    Job.objects.exclude(finished=None).update(finished=timezone.now() - compacting.QUIET)
    compacting.compact_if_quiet()
    assert not traces()


def test_a_deleted_project_leaves_no_trace_either(labelled, secret, admin):
    projects.delete(labelled, admin, "Shop")
    run_pending()
    assert not traces()
