"""Getting what was erased out of SQLite's files. PostgreSQL's own vacuum is its administrator's business.

`secure_delete` overwrites a deleted row, and a checkpoint ends its older versions in the journal. But SQLite leaves a
stray copy of about one row in a thousand where it once rebalanced a page, and only a VACUUM removes those. That stops
every writer while it lasts, so a large file waits for a quiet moment. The file's `user_version` counts the erasures
that are waiting for one.
"""

import time
from datetime import timedelta

from django.db import connection, transaction
from django.db.models import Q
from django.utils import timezone

from annotation.models import Job

SMALL_BYTES = 30 * 2**20  # rewritten in a few tenths of a second
QUIET = timedelta(minutes=2)  # every answer and decision leaves a job
RETRY_SECONDS = 600  # after a failure, such as a disk with no room for the copy

_next_try = 0.0


def _pragma(text: str) -> int:
    with connection.cursor() as cursor:
        row = cursor.execute(f"PRAGMA {text}").fetchone()
    return row[0] if row else 0


def after_erasing() -> None:
    if connection.vendor == "sqlite":
        with transaction.atomic():
            _pragma(f"user_version = {_pragma('user_version') + 1}")
            small = (_pragma("page_count") - _pragma("freelist_count")) * _pragma("page_size") <= SMALL_BYTES
            transaction.on_commit(_compact if small else _checkpoint)


def compact_if_quiet() -> None:
    """Workers call this at each heartbeat."""
    global _next_try
    if connection.vendor != "sqlite" or time.monotonic() < _next_try or not _pragma("user_version"):
        return
    if not Job.objects.filter(Q(state=Job.State.RUNNING) | Q(finished__gt=timezone.now() - QUIET)).exists():
        _next_try = time.monotonic() + RETRY_SECONDS
        _compact()
        _next_try = 0


def _compact() -> None:
    served = _pragma("user_version")
    with connection.cursor() as cursor:
        cursor.execute("VACUUM")
    _checkpoint()
    with transaction.atomic():
        if _pragma("user_version") == served:
            _pragma("user_version = 0")


def _checkpoint() -> None:
    # Copying pages holds nobody up; cutting the journal does, and is quick once they are copied.
    _pragma("wal_checkpoint(PASSIVE)")
    while _pragma("wal_checkpoint(TRUNCATE)"):  # a reader or another checkpoint was in the way
        time.sleep(0.1)
