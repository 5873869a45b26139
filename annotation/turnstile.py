"""Writers to SQLite take turns.

SQLite has one writer at a time and no queue: the others sleep and try again, so a job that writes step after step
keeps them out until it has finished. Here whoever waits for the database holds a second lock, which the job needs too
before its next step. An answer thus waits for one step, and a job that is alone never waits.
"""

import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from django.db import OperationalError
from django.db.backends.base.base import BaseDatabaseWrapper
from filelock import FileLock, Timeout

WRITES = ("BEGIN IMMEDIATE", "INSERT", "UPDATE", "DELETE")
POLL_SECONDS = 0.002

_one_per_process = threading.Lock()  # threads can queue without polling


class Turnstile:
    def __init__(self, connection: BaseDatabaseWrapper) -> None:
        self.connection, settings = connection, connection.settings_dict
        self.lock = FileLock(f"{settings['NAME']}.lock", settings["OPTIONS"]["timeout"], poll_interval=POLL_SECONDS)

    def __call__(self, execute: Callable[..., Any], sql: str, *rest: Any) -> Any:
        if self.connection.connection.in_transaction or not sql.lstrip().startswith(WRITES):
            return execute(sql, *rest)
        if _one_per_process.acquire(timeout=self.lock.timeout):
            try:
                with suppress(Timeout), self.lock:
                    return execute(sql, *rest)
            finally:
                _one_per_process.release()
        raise OperationalError("database is locked")


def install(connection: BaseDatabaseWrapper, **details: object) -> None:
    """For the signal `connection_created`, which comes again each time that a thread reconnects."""
    if connection.vendor == "sqlite" and not any(isinstance(one, Turnstile) for one in connection.execute_wrappers):
        connection.execute_wrappers.insert(0, Turnstile(connection))
