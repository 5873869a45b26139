"""What the databases' query planners are told.

Knowing nothing, SQLite takes a project for ten rows, and reads all of one to find an utterance by its id or its intent.
The figures are fixed, since those of ANALYZE reach only the connections that are opened afterwards.
"""

from typing import Any

from django.db import connections, transaction
from django.db.backends.base.base import BaseDatabaseWrapper

TABLES = ["annotation_utterance", "annotation_sourcerow", "annotation_answer", "annotation_finding"]
ROWS = 10_000_000
# The rows that share a value, for an index that starts with this column. Only their proportions matter.
SHARING = {"project_id": 100_000, "batch_id": 100_000, "author_id": 10_000, "intent_id": 500}
NARROWING = 10  # by each further column


def declare(using: str, **details: Any) -> None:
    """For the signal `post_migrate`: a migration that rebuilds a table drops its figures."""
    if connections[using].vendor != "sqlite":
        return
    with transaction.atomic(using), connections[using].cursor() as cursor:
        cursor.execute("ANALYZE sqlite_master")  # makes the table of figures
        for table in TABLES:
            cursor.execute("DELETE FROM sqlite_stat1 WHERE tbl = %s", [table])
            for (index,) in cursor.execute("SELECT name FROM pragma_index_list(%s)", [table]).fetchall():
                columns = cursor.execute("SELECT name FROM pragma_index_info(%s)", [index]).fetchall()
                counts = [max(1, SHARING.get(columns[0][0], 2) // NARROWING**n) for n in range(len(columns))]
                figures = " ".join(map(str, [ROWS, *counts]))
                cursor.execute("INSERT INTO sqlite_stat1 VALUES (%s, %s, %s)", [table, index, figures])
        cursor.execute("ANALYZE sqlite_master")  # reads them


def forbid_compiling(connection: BaseDatabaseWrapper, **details: object) -> None:
    """For the signal `connection_created`. PostgreSQL would spend 50 ms compiling a lease that takes one to run."""
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("SET jit = off")
