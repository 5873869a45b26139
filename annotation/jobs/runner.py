"""Running one job: claim it, keep its lease, record how it ended. A job may be delivered any number of times."""

import logging
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from typing import Any

from django.db import DatabaseError, IntegrityError, InterfaceError, OperationalError, connection, transaction
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models import Exists, F, OuterRef, Q
from django.utils import timezone
from django.utils.module_loading import import_string

from annotation.errors import Refused
from annotation.jobs import aside
from annotation.jobs.kinds import KINDS
from annotation.models import Job
from annotation.models.jobs import JobQuerySet

LEASE = timedelta(seconds=15)
RENEW_SECONDS = 3
MAX_ATTEMPTS = 5
REPORT_SECONDS = 0.5
FROZEN_SECONDS = 30
# Seconds between tries while the database is away or full. That is not the job's doing, and costs it no attempt.
PAUSES = (1, 2, 4, 8, 15, 30, 60)

log = logging.getLogger(__name__)


class Superseded(Exception):
    """The job was cancelled, or another worker took it over."""


class Run:
    """One attempt at a job."""

    def __init__(self, job: Job) -> None:
        self.job, self.project = job, job.project
        self.mine = Job.objects.filter(pk=job.pk, claim=job.claim, state=Job.State.RUNNING)
        self._reported = time.monotonic()

    @contextmanager
    def step(self, **fields: Any) -> Iterator[None]:
        """A short transaction that happens only while the job is still ours. All of a job's writes go in these."""
        with transaction.atomic():
            if not self.mine.update(lease=timezone.now() + LEASE, **fields):
                raise Superseded
            yield

    def report(self, progress: float) -> None:
        if time.monotonic() - self._reported > REPORT_SECONDS:
            with self.step(progress=progress):
                self._reported = time.monotonic()

    def end(self, state: Job.State, **fields: Any) -> None:
        with self.step(state=state, finished=timezone.now(), **fields):
            if self.job.shared:
                # Refits come by the thousand, and only the last of a kind says anything.
                self.project.jobs.filter(kind=self.job.kind, pk__lt=self.job.pk, finished__isnull=False).delete()

    def keep_lease(self, stop: threading.Event) -> None:
        while not stop.wait(RENEW_SECONDS):
            with suppress(DatabaseError, InterfaceError):
                self.mine.update(lease=timezone.now() + LEASE)
            connection.close()


def bound_transactions(connection: BaseDatabaseWrapper, **details: object) -> None:
    """For the signal `connection_created`. A worker that freezes must not keep its locks, and its job, for ever."""
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute(f"SET idle_in_transaction_session_timeout = '{FROZEN_SECONDS}s'")
            cursor.execute(f"SET tcp_user_timeout = '{FROZEN_SECONDS}s'")  # frozen halfway through a long result


def claimable() -> JobQuerySet:
    """Jobs whose turn has come, and those whose worker has died."""
    twin = Job.objects.filter(project=OuterRef("project"), kind=OuterRef("kind"), state=Job.State.RUNNING)
    awaited = Job.objects.filter(pk=OuterRef("waits_for")).unfinished()
    ready = Q(state=Job.State.QUEUED) & ~Exists(twin) & ~Exists(awaited)
    abandoned = Q(state=Job.State.RUNNING, lease__lt=timezone.now(), attempts__lt=MAX_ATTEMPTS)
    return Job.objects.filter(ready | abandoned)


def claim(job_id: int) -> Run | None:
    token, wanted = uuid.uuid4(), claimable().filter(pk=job_id)
    # Two workers may each claim one of two twins at the same instant; the table's constraint stops the second.
    with suppress(IntegrityError), transaction.atomic():
        if wanted.update(
            state=Job.State.RUNNING, claim=token, attempts=F("attempts") + 1, lease=timezone.now() + LEASE, sent=None
        ):
            return Run(Job.objects.select_related("project").get(pk=job_id))
    return None


def run_job(job_id: int, alone: bool = True) -> None:
    """`alone` says that no other job runs in this process."""
    run = claim(job_id)
    if run is None:
        return
    stop = threading.Event()
    threading.Thread(target=run.keep_lease, args=[stop], daemon=True).start()
    try:
        with suppress(Superseded):
            (attempt if alone or not _large(run.job) else aside.attempt)(run)
    finally:
        stop.set()


def _large(job: Job) -> bool:
    most = KINDS[job.kind].aside_over
    return most is not None and job.project.all_utterances.count() > most


def attempt(run: Run) -> None:
    for pause in (0, *PAUSES):
        time.sleep(pause)
        try:
            # Read anew, for a try that failed may have changed these objects in a step that was rolled back.
            if job := run.mine.select_related("project").first():
                _try(Run(job))
            return
        except (OperationalError, InterfaceError) as error:
            cause = type(error.__cause__ or error).__name__
            log.warning("Job %s (%s) lost the database: %s", run.job.pk, run.job.kind, cause)
            connection.close()
    words = f"The database failed {len(PAUSES) + 1} times during this job. Its disk may be full."
    with suppress(OperationalError, InterfaceError):  # then the lease runs out, for another attempt
        run.end(Job.State.FAILED, error=words)


def _try(run: Run) -> None:
    began = time.monotonic()
    try:
        outcome = import_string(KINDS[run.job.kind].function)(run)
    except (Superseded, OperationalError, InterfaceError):
        raise
    except Refused as error:
        run.end(Job.State.FAILED, error=str(error))
    except Exception as error:
        log.exception("Job %s (%s) of project %s failed", run.job.pk, run.job.kind, run.project.pk)
        run.end(Job.State.FAILED, error=f"{type(error).__name__}: {error}")
    else:
        run.end(Job.State.DONE, progress=1, result=outcome or {})
        level = logging.DEBUG if run.job.kind == "refit" else logging.INFO
        seconds = time.monotonic() - began
        log.log(level, "Job %s (%s) of project %s took %.1f s", run.job.pk, run.job.kind, run.project.pk, seconds)


def run_pending() -> None:
    """Do every job that is due in this very process, as commands and tests do."""
    while job_id := claimable().order_by("pk").values_list("pk", flat=True).first():
        run_job(job_id)
