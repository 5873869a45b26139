"""The Celery worker and the sweeper that feeds it. They are the same on Redis and on the memory transport."""

import logging
import os
import socket
import sys
import threading
import time
from collections.abc import Callable, Sequence
from datetime import timedelta

from celery import Celery
from django.conf import settings
from django.db import close_old_connections, connection
from django.db.backends.signals import connection_created
from django.db.models import Q
from django.utils import timezone

from annotation import bulk, compacting
from annotation.jobs.kinds import KINDS, LONG
from annotation.jobs.runner import MAX_ATTEMPTS, bound_transactions, claimable, run_job
from annotation.models import Job, Worker

SWEEP_SECONDS = 0.05
HEARTBEAT_SECONDS = 2
RESEND_SECONDS = 3  # a message that nobody acted on by then is taken for lost
# Threads, because OpenMP hangs after a fork and a project's vectors stay warm in one process.
THREADS = 4
# Long jobs never take all of them, so that one project's import cannot starve another's refits.
long_slots = threading.Semaphore(2)
FORGOTTEN = timedelta(hours=1)  # how long the Jobs page lists a worker that has gone
# Asked many times a second, and a tenth of the cost of `claimable`, which has the last word.
MAYBE_DUE = """
    SELECT 1 FROM annotation_job j
    WHERE state IN ('queued', 'running') AND (sent IS NULL OR sent < %(before)s) AND (
        state = 'running' AND lease < %(now)s OR state = 'queued' AND NOT EXISTS (
            SELECT 1 FROM annotation_job o WHERE o.state IN ('queued', 'running')
            AND (o.id = j.waits_for_id OR o.state = 'running' AND o.project_id = j.project_id AND o.kind = j.kind)
        )
    ) LIMIT 1
"""

log = logging.getLogger(__name__)
app = Celery("intentloom", broker=settings.REDIS_URL or "memory://localhost/", fixups=[])
app.conf.update(
    broker_transport_options={"max_retries": 1, "socket_timeout": 10}
    if settings.REDIS_URL
    else {"polling_interval": 0.02},
    broker_connection_max_retries=None,
    broker_connection_retry_on_startup=True,
    broker_channel_error_retry=True,
    task_ignore_result=True,
    task_publish_retry=False,
    worker_cancel_long_running_tasks_on_connection_loss=False,
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
    worker_prefetch_multiplier=16,
)


@app.task(name="job")
def job_task(job_id: int, queue: str) -> None:
    if queue == LONG and not long_slots.acquire(blocking=False):
        return  # the sweeper will offer it again
    try:
        close_old_connections()
        run_job(job_id, alone=False)
    finally:
        if queue == LONG:
            long_slots.release()


def sweep(queues: Sequence[str]) -> None:
    """Send the jobs that are due. The conditional update lets every worker sweep without sending one twice."""
    now = timezone.now()
    before = now - timedelta(seconds=RESEND_SECONDS)
    if not bulk.query(MAYBE_DUE, now=now, before=before):
        return
    unsent = Q(sent=None) | Q(sent__lt=before)
    ours = [name for name, kind in KINDS.items() if kind.queue in queues]
    for pk, kind in claimable().filter(unsent, kind__in=ours).order_by("pk").values_list("pk", "kind"):
        if Job.objects.filter(unsent, pk=pk).update(sent=now):
            job_task.apply_async((pk, KINDS[kind].queue), queue=KINDS[kind].queue)


def give_up() -> None:
    """Fail the jobs that keep taking their worker down with them."""
    now = timezone.now()
    Job.objects.filter(state=Job.State.RUNNING, lease__lt=now, attempts__gte=MAX_ATTEMPTS).update(
        state=Job.State.FAILED,
        finished=now,
        error=f"The worker stopped {MAX_ATTEMPTS} times during this job. It may be short of memory or disk space.",
    )


def beat(name: str, queues: Sequence[str]) -> None:
    now = timezone.now()
    Worker.objects.bulk_create(
        [Worker(name=f"{name} {queue}", queue=queue, seen=now) for queue in queues],
        update_conflicts=True,
        update_fields=["seen"],
        unique_fields=["name"],
    )
    Worker.objects.filter(seen__lt=now - FORGOTTEN).delete()
    give_up()
    compacting.compact_if_quiet()
    # Importing the module here would load the numeric libraries into a worker that may never need them.
    if forget_stale := getattr(sys.modules.get("annotation.fitting.engine"), "forget_stale", None):
        forget_stale()


def repeat(action: Callable[[], None], seconds: float) -> None:
    def forever() -> None:
        while True:
            try:
                action()
                time.sleep(seconds)
            except Exception as error:
                log.warning("The worker cannot reach the database or the broker: %s", error)
                connection.close()
                time.sleep(1)

    threading.Thread(target=forever, daemon=True).start()


def work(queues: Sequence[str]) -> None:
    """Run jobs until the process is ended."""
    name = f"{socket.gethostname()}:{os.getpid()}"
    connection_created.connect(bound_transactions)
    repeat(lambda: beat(name, queues), HEARTBEAT_SECONDS)
    repeat(lambda: sweep(queues), SWEEP_SECONDS)
    options = {"without_heartbeat": True, "without_mingle": True, "without_gossip": True}
    app.WorkController(hostname=name, queues=queues, pool_cls="threads", concurrency=THREADS, **options).start()
