"""`intentloom worker`: run jobs from Redis, or as the child of `serve`."""

import argparse
import os
import socket

from annotation.cli import favour_short_work, start_django


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--queue", choices=["quick", "long"], help="take only refits (quick), or only the rest (long)")
    parser.add_argument(
        "--check", action="store_true", help="only tell, by the exit code, if a worker runs on this host"
    )
    parser.add_argument("--embedded", action="store_true", help=argparse.SUPPRESS)


def run(args: argparse.Namespace) -> int:
    # By default the numeric libraries' idle threads spin, on the very cores that answer the experts.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "8")
    if hasattr(os, "nice"):
        os.nice(15)
    start_django()
    from django.conf import settings
    from django.utils import timezone

    from annotation.jobs.aside import end_with_parent
    from annotation.jobs.kinds import QUEUES
    from annotation.jobs.worker import work
    from annotation.models import Job, Worker

    if args.check:
        return 0 if Worker.objects.alive().filter(name__startswith=f"{socket.gethostname()}:").exists() else 1
    if args.embedded:
        end_with_parent()
        # No other worker exists, so whatever was running has died: there is no need to wait for its lease.
        Job.objects.filter(state=Job.State.RUNNING).update(lease=timezone.now(), sent=None)
    elif not settings.REDIS_URL:
        raise ValueError("Set REDIS_URL to run workers of their own. Without it, `intentloom serve` runs the jobs.")
    favour_short_work()
    work([args.queue] if args.queue else QUEUES)
    return 0
