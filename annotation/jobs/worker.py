"""The Celery worker and the sweeper that feeds it. They are the same on Redis and on the memory transport."""

import logging
import os
import socket
import sys
import threading
import time
from datetime import timedelta

from celery import Celery
from django.conf import settings
from django.db import close_old_connections, connection
from django.db.models import Q
from django.utils import timezone

from annotation import compacting
from annotation.jobs.kinds import KINDS, LONG, QUICK
from annotation.jobs.runner import MAX_ATTEMPTS, claimable, run_job
from annotation.models import Job, Worker

SWEEP_SECONDS = 0.05
HEARTBEAT_SECONDS = 2
RESEND_SECONDS = 3  # a message that nobody acted on by then is taken for lost
# Threads, because OpenMP hangs after a fork and a project's vectors stay warm in one process.
THREADS = 4
# Long jobs never take all of them, so that one project's import cannot starve another's refits.
long_slots = threading.Semaphore(2)

log = logging.getLogger(__name__)
app = Celery("intentloom", broker=settings.REDIS_URL or "memory://localhost/", fixups=[])
app.conf.update(
    broker_transport_options={} if settings.REDIS_URL else {"polling_interval": 0.02},
    broker_connection_max_retries=None,
    broker_connection_retry_on_startup=True,
    task_ignore_result=True,
    task_publish_retry=False,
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
        run_job(job_id)
    finally:
        if queue == LONG:
            long_slots.release()


def sweep() -> None:
    """Send the jobs that are due. The conditional update lets every worker sweep without sending one twice."""
    now = timezone.now()
    unsent = Q(sent=None) | Q(sent__lt=now - timedelta(seconds=RESEND_SECONDS))
    for pk, kind in claimable().filter(unsent).order_by("pk").values_list("pk", "kind"):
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


def sweep_forever(name: str, queues: list[str]) -> None:
    beat = 0.0
    while True:
        try:
            if time.monotonic() - beat > HEARTBEAT_SECONDS:
                Worker.objects.update_or_create(name=name, defaults={"queues": queues, "seen": timezone.now()})
                give_up()
                compacting.compact_if_quiet()
                # Importing the module here would load the numeric libraries into a worker that may never need them.
                if forget_stale := getattr(sys.modules.get("annotation.fitting.engine"), "forget_stale", None):
                    forget_stale()
                beat = time.monotonic()
            sweep()
            time.sleep(SWEEP_SECONDS)
        except Exception as error:
            log.warning("The sweeper cannot reach the database or the broker: %s", error)
            connection.close()
            time.sleep(1)


def work(queues: tuple[str, ...] = (QUICK, LONG)) -> None:
    """Run jobs until the process is ended."""
    name = f"{socket.gethostname()}:{os.getpid()}"
    threading.Thread(target=sweep_forever, args=[name, list(queues)], daemon=True).start()
    options = {"without_heartbeat": True, "without_mingle": True, "without_gossip": True}
    app.WorkController(hostname=name, queues=queues, pool_cls="threads", concurrency=THREADS, **options).start()
