"""Bringing the database up to this version."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from django.conf import settings
from django.core.management import call_command
from django.db import OperationalError, connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock

from annotation.errors import Refused

COPY = "before-upgrade.sqlite3"
POSTGRESQL_LOCK = 0x1A7E1700  # any number that is ours alone


def connect() -> None:
    try:
        connection.ensure_connection()
    except OperationalError as error:
        raise Refused(f"Cannot open the database: {error}") from None


@contextmanager
def _alone() -> Iterator[None]:
    """Several web processes may start at once."""
    if connection.vendor == "sqlite":
        with FileLock(settings.DATA_DIR / "migrate.lock"):
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [POSTGRESQL_LOCK])
    try:
        yield
    finally:
        connection.close()


def migrate() -> None:
    """Apply the migrations that are due, after copying a SQLite file that is not new."""
    connect()
    with _alone():
        executor = MigrationExecutor(connection)
        applied, known = executor.loader.applied_migrations, executor.loader.graph
        if any(app == "annotation" and (app, name) not in known for app, name in applied):
            raise Refused("This database was written by a newer Intentloom. Upgrade, or restore an older backup.")
        if not executor.migration_plan(known.leaf_nodes()):
            return
        if applied and connection.vendor == "sqlite":
            _copy(settings.DATA_DIR / COPY)
        call_command("migrate", verbosity=0)


def _copy(path: Path) -> None:
    partial = path.with_suffix(".partial")
    partial.unlink(missing_ok=True)
    partial.touch(mode=0o600)
    with closing(sqlite3.connect(partial)) as copy:
        connection.connection.backup(copy)
    partial.replace(path)
