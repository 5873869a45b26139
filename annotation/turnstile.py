"""Writers to SQLite take turns.

SQLite has one writer at a time and no queue: the others sleep and try again, ever more rarely, so a job that writes
step after step keeps them out until it has finished. Here whoever waits for the database holds a second lock, which the
job needs too before its next step. The answers that came during one step thus all go in before the next, and a job that
is alone never waits.
"""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cache
from typing import Any

from django.db import OperationalError, connection, transaction
from django.db.backends.base.base import BaseDatabaseWrapper
from filelock import FileLock, Timeout

BEGIN = "BEGIN IMMEDIATE"
WRITES = (BEGIN, "INSERT", "UPDATE", "DELETE")
POLL_SECONDS = 0.001
TURN_SECONDS = 0.05  # for the threads of one process together: about ten answers


@cache
class Line:
    """The threads of this process that wait to write to one file."""

    def __init__(self, path: str) -> None:
        self.lock = FileLock(f"{path}.lock", thread_local=False, poll_interval=POLL_SECONDS)
        self.front = threading.Lock()  # threads can queue without polling
        self.waiting: set[int] = set()
        self.began = 0.0

    @contextmanager
    def turn(self, deadline: float) -> Iterator[None]:
        self.waiting.add(threading.get_ident())
        with self.front:
            try:
                if not self.lock.is_locked:
                    self.lock.acquire(max(0, deadline - time.monotonic()))
                    self.began = 0
                yield
            except Timeout:
                raise OperationalError("database is locked") from None
            finally:
                self.waiting.remove(threading.get_ident())
                self.began = self.began or time.monotonic()
                if not self.waiting:
                    self.lock.release()
                elif time.monotonic() - self.began > TURN_SECONDS:
                    self.lock.release()
                    time.sleep(2 * POLL_SECONDS)  # or the next thread would take it before another process could


class Turnstile:
    def __init__(self, database: BaseDatabaseWrapper) -> None:
        self.database, self.patience = database, database.settings_dict["OPTIONS"]["timeout"]

    def __call__(self, execute: Callable[..., Any], sql: str, *rest: Any) -> Any:
        raw = self.database.connection
        if raw.in_transaction or not sql.lstrip().startswith(WRITES):
            return execute(sql, *rest)
        deadline = time.monotonic() + self.patience
        with Line(str(self.database.settings_dict["NAME"])).turn(deadline):
            if sql != BEGIN:  # several rows may be half written when SQLite refuses, so only a BEGIN is sent again
                return execute(sql, *rest)
            raw.execute("PRAGMA busy_timeout = 0")  # SQLite itself would sleep for up to 100 ms at a time
            try:
                while True:
                    try:
                        return execute(sql, *rest)
                    except OperationalError as error:
                        if not _busy(error) or time.monotonic() > deadline:
                            raise
                    time.sleep(POLL_SECONDS)
            finally:
                raw.execute(f"PRAGMA busy_timeout = {1000 * self.patience:.0f}")


def _busy(error: OperationalError) -> bool:
    return getattr(error.__cause__, "sqlite_errorname", "").startswith("SQLITE_BUSY")


def install(connection: BaseDatabaseWrapper, **details: object) -> None:
    """For the signal `connection_created`, which comes again each time that a thread reconnects."""
    if connection.vendor == "sqlite" and not any(isinstance(one, Turnstile) for one in connection.execute_wrappers):
        connection.execute_wrappers.insert(0, Turnstile(connection))


def one_turn() -> AbstractContextManager:
    """For several small writes: on SQLite they wait only once. On PostgreSQL nobody waits for a turn."""
    return transaction.atomic() if connection.vendor == "sqlite" else nullcontext()
