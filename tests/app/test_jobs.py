"""A job may be delivered twice, lose its worker, or crash."""

from contextlib import closing
from datetime import timedelta

import pytest
from django.db import OperationalError, connection
from django.urls import reverse
from django.utils import timezone

from annotation import bulk, formats, importing, projects
from annotation.fitting import refit
from annotation.jobs import queue, runner, worker
from annotation.models import Job, Project, Worker
from tests.app.helpers import SHOP, say, work


def waiting_refit(project):
    queue.request(project, "refit")
    return queue.pending_refit(project)


def abandon(job):
    Job.objects.filter(pk=job.pk).update(lease=timezone.now() - timedelta(seconds=1))


def test_a_job_delivered_twice_runs_once(project):
    job = waiting_refit(project)
    runner.run_job(job.pk)
    runner.run_job(job.pk)
    job.refresh_from_db()
    assert (job.state, job.attempts) == (Job.State.DONE, 1)


def test_a_project_has_one_refit_running_and_one_waiting(project):
    assert runner.claim(waiting_refit(project).pk)
    assert runner.claim(waiting_refit(project).pk) is None
    assert project.jobs.unfinished().count() == 2


def test_a_slow_refit_cannot_write_after_a_newer_one(project, admin):
    job = waiting_refit(project)
    slow = runner.claim(job.pk)
    abandon(job)
    say(project, admin, "i want a refund", "my parcel is late", "same")
    work(project)
    pairs = list(project.pairs.values())
    with pytest.raises(runner.Superseded):
        refit.run(slow)
    assert list(project.pairs.values()) == pairs


def test_a_job_that_keeps_losing_its_worker_fails_with_a_cause(project):
    job = waiting_refit(project)
    while runner.claim(job.pk):
        abandon(job)
    worker.give_up()
    job.refresh_from_db()
    assert (job.state, job.attempts) == (Job.State.FAILED, runner.MAX_ATTEMPTS)
    assert "worker stopped" in job.error


def import_on_a_failing_database(project, admin, monkeypatch, failures):
    """The failures come at the very end of the step that shows the rows, once it has changed the project."""
    monkeypatch.setattr(runner, "PAUSES", [0] * len(runner.PAUSES))
    job = importing.start(project, admin, "log.txt", formats.read("\n".join(["text", *SHOP]).encode()), True).job
    left = iter(range(failures))

    def fail(execute, sql, *rest):
        if sql.startswith('INSERT INTO "annotation_job"') and next(left, None) is not None:
            raise OperationalError("No space left on device")
        return execute(sql, *rest)

    with connection.execute_wrapper(fail):
        runner.run_job(job.pk)
    job.refresh_from_db()
    project.refresh_from_db()
    return job


@pytest.mark.django_db(transaction=True)
def test_a_job_outlasts_failures_of_the_database_without_using_up_its_attempts(empty, admin, monkeypatch):
    job = import_on_a_failing_database(empty, admin, monkeypatch, runner.MAX_ATTEMPTS + 1)
    assert (job.state, job.attempts, job.result["new"]) == (Job.State.DONE, 1, len(SHOP))
    assert sorted(empty.utterances.values_list("text", flat=True)) == sorted(SHOP)


@pytest.mark.django_db(transaction=True)
def test_a_job_that_the_database_keeps_refusing_fails_with_that_cause(empty, admin, monkeypatch):
    job = import_on_a_failing_database(empty, admin, monkeypatch, 100)
    assert job.state == Job.State.FAILED
    assert "disk may be full" in job.error
    assert not empty.utterances.exists()


def write_in_bulk(project):
    bulk.update(Project, ["name"], [("Renamed", project.pk)] * bulk.ROWS_PER_WRITE)


def ask_for_a_long_result(project):
    connection.connection.pgconn.send_query(b"SELECT repeat('x', 1000) FROM generate_series(1, 100000)")


@pytest.mark.skipif(connection.vendor != "postgresql", reason="SQLite cannot take a lock back from a process")
@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("last_act", [write_in_bulk, ask_for_a_long_result])
def test_a_frozen_worker_loses_its_locks(empty, monkeypatch, last_act):
    monkeypatch.setattr(runner, "FROZEN_SECONDS", 1)
    with closing(connection), closing(connection.copy()) as other, other.cursor() as cursor:
        runner.bound_transactions(connection)
        with connection.cursor() as frozen:
            frozen.execute("BEGIN; SELECT 1 FROM annotation_project FOR UPDATE")
        last_act(empty)
        cursor.execute("SET lock_timeout = '20s'")
        cursor.execute("SELECT name FROM annotation_project FOR UPDATE")
        assert cursor.fetchall() == [(empty.name,)]


def test_a_job_waits_for_the_one_it_names(project):
    first = waiting_refit(project)
    second = queue.enqueue(project, "map", waits_for=first)
    assert runner.claim(second.pk) is None
    runner.run_job(first.pk)
    assert runner.claim(second.pk)


def test_the_page_says_when_no_worker_runs(project, admin, browser_of):
    status = reverse("status", args=[project.pk])
    assert "No worker is running" in browser_of(admin).get(status).text
    Worker.objects.create(name="one", queue="long", seen=timezone.now())
    assert "No worker is running" in browser_of(admin).get(status).text
    Worker.objects.create(name="two", queue="quick", seen=timezone.now())
    response = browser_of(admin).get(status)
    assert "No worker" not in response.text
    assert browser_of(admin).get(status, {"seen": response["X-Seen"]}).status_code == 204


def test_without_the_encoder_the_page_says_so_and_offers_words_only(project, admin, browser_of, tmp_path):
    Project.objects.update(words_only=False, encoder=str(tmp_path))
    queue.request(project, "prepare")
    runner.run_pending()
    project.refresh_from_db()
    assert not project.words_only
    page = browser_of(admin).get(reverse("status", args=[project.pk])).text
    assert str(tmp_path) in page
    assert reverse("words_only", args=[project.pk]) in page
    browser_of(admin).post(reverse("words_only", args=[project.pk]))
    work(project)
    assert project.words_only


def test_only_an_admin_restarts_a_job_that_was_cancelled(empty, admin, expert, browser_of):
    job = queue.enqueue(empty, "import")
    queue.cancel(job)
    address = reverse("retry_job", args=[empty.pk, job.pk])
    assert browser_of(expert).post(address).status_code == 403
    assert browser_of(admin).post(address).status_code == 204


def test_new_audit_settings_do_not_cost_a_running_refit_its_labels(project, admin, monkeypatch):
    say(project, admin, "i want a refund", "refund my money", "same")
    monkeypatch.setattr(refit, "refill", lambda *_: projects.update(project, admin, audit_method={"budget": 0.5}))
    work(project)
    assert project.utterances.filter(origin="answers").count() == 2
