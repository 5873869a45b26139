"""What keeps a large project quick for many experts. The times themselves are in benchmarks/load.py."""

import sqlite3
import threading
import time
from contextlib import closing

import pytest
from django.contrib.auth.models import User
from django.db import OperationalError, connection, transaction
from django.db.models import F
from filelock import FileLock

from annotation import answering, bulk, exporting, team
from annotation.fitting import refit
from annotation.jobs import queue, runner
from annotation.models import Intent, Project, Role, Utterance
from tests.app.helpers import work

sqlite_only = pytest.mark.skipif(connection.vendor != "sqlite", reason="PostgreSQL sees to this itself")


@sqlite_only
@pytest.mark.django_db(transaction=True)
def test_a_writer_gets_in_between_the_steps_of_a_job():
    project, steps, begun, served = Project.objects.create(name="Shop"), 40, threading.Event(), threading.Event()
    row = Project.objects.filter(pk=project.pk)

    def job():
        for _ in range(steps):
            with transaction.atomic():
                row.update(revision=F("revision") + 1)
                begun.set()
                time.sleep(0 if served.is_set() else 0.05)
        connection.close()

    (thread := threading.Thread(target=job)).start()
    begun.wait()
    for _ in range(3):
        row.update(fitted_job=F("revision"))
        time.sleep(0.01)
    served.set()
    thread.join()
    assert row.get().fitted_job < steps / 2


@sqlite_only
@pytest.mark.django_db(transaction=True)
def test_a_writer_that_is_kept_out_gives_up_and_leaves_the_way_free(monkeypatch):
    [turnstile] = connection.execute_wrappers
    monkeypatch.setattr(turnstile, "patience", 0.1)
    with closing(sqlite3.connect(connection.settings_dict["NAME"])) as other:
        other.execute("BEGIN IMMEDIATE")
        with pytest.raises(OperationalError, match="locked"), transaction.atomic():
            pass
    with FileLock(f"{connection.settings_dict['NAME']}.lock", blocking=False), pytest.raises(OperationalError):
        Project.objects.create(name="Behind another process")
    Project.objects.create(name="Shop")
    assert [project.name for project in Project.objects.all()] == ["Shop"]
    connection.close()  # the next connection has the usual patience


@sqlite_only
def test_a_job_writes_in_small_steps_only_while_an_expert_holds_a_pair(project, admin):
    rows = range(bulk.ROWS_PER_WRITE)
    assert list(bulk.portions(rows)) == [rows]
    answering.next_pairs(project, admin)
    portions = list(bulk.portions(rows))
    assert [row for portion in portions for row in portion] == list(rows)
    assert max(map(len, portions)) == bulk.ROWS_BESIDE_EXPERTS


@sqlite_only
def test_a_few_utterances_are_found_without_reading_the_whole_project(project):
    assert "PRIMARY KEY" in project.utterances.filter(pk__in=range(bulk.ROWS_PER_WRITE)).explain()
    assert "least_sure_first" in project.utterances.filter(intent=1).explain()
    assert "project_id=" in project.utterances.order_by("pk").explain()


@pytest.mark.skipif(connection.vendor != "postgresql", reason="SQLite compiles no query to machine code")
def test_postgresql_does_not_compile_queries(db):
    assert bulk.query("SHOW jit") == [("off",)]


@pytest.mark.parametrize("count", [0, 1, 10, 123])
def test_any_number_of_rows_is_written_whole(empty, count):
    columns = ["project_id", "key", "text", "folded", "corrected", "state", "origin", "confidence"]
    bulk.insert(Utterance, columns, [(empty.pk, str(n), f"{n} %s", "", False, "active", "", 1) for n in range(count)])
    stored = empty.all_utterances.order_by("pk")
    assert [utterance.text for utterance in stored] == [f"{n} %s" for n in range(count)]
    bulk.update(Utterance, ["confidence", "group"], [(None, -utterance.pk, utterance.pk) for utterance in stored[1:]])
    assert stored.filter(confidence=None, group=-F("pk")).count() == max(0, count - 1)
    assert stored.filter(confidence=1, group=None).count() == min(1, count)


def test_newcomers_find_pairs_waiting(project, admin):
    project.pairs.all().delete()
    team.join(team.invite(project, admin, Role.EXPERT)[0], User(username="new"))
    work(project)
    assert project.pairs.exists()


@pytest.mark.parametrize("exported", [False, True])
def test_small_shifts_of_confidence_wait_for_a_pause_in_the_answers_or_for_an_export(project, admin, exported):
    def refit_with_another_waiting():
        run = runner.claim(queue.pending_refit(project).pk)
        queue.request(project, "refit")
        refit.run(run)
        run.end("done")

    shifted, moved = project.utterances.order_by("confidence")[:2]
    project.utterances.filter(pk=shifted.pk).update(confidence=shifted.confidence - 0.1)
    project.utterances.filter(pk=moved.pk).update(intent=Intent.create_many(project, 1)[0])
    queue.request(project, "refit")
    if exported:
        exporting.start(project, admin, exporting.Options())
    refit_with_another_waiting()
    assert project.utterances.get(pk=moved.pk).intent_id == moved.intent_id
    expected = shifted.confidence - (0 if exported else 0.1)
    assert project.utterances.get(pk=shifted.pk).confidence == pytest.approx(expected, abs=0.03)
    work(project)
    assert project.utterances.get(pk=shifted.pk).confidence == pytest.approx(shifted.confidence, abs=0.03)
