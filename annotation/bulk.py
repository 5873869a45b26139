"""Plain SQL, for many rows and hot paths: there the ORM spends far longer building a query than it takes to run.

Many rows share a statement. A thread gives up Python's global lock at each one, and beside a thread that computes it
then waits to get it back, with the database still locked.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from itertools import chain
from typing import Any, Literal, TypeVar

from django.db import connection, models, transaction
from django.db.models.expressions import RawSQL
from django.utils import timezone

T = TypeVar("T")
ROWS_PER_WRITE = 2000  # a few tens of milliseconds
ROWS_BESIDE_EXPERTS = 300  # what an answer may have to wait for on SQLite
ROWS_PER_STATEMENT = (100, 10, 1)  # few sizes, for SQLite keeps each statement that it has prepared


def chunks(items: Sequence[T], size: int = ROWS_PER_WRITE) -> Iterator[Sequence[T]]:
    return (items[start : start + size] for start in range(0, len(items), size))


def portions(items: Sequence[T]) -> Iterator[Sequence[T]]:
    """Chunks for a job to write, one in each step. They are small while an expert would wait for the step's end."""
    start, at_work = 0, "SELECT 1 FROM annotation_pair WHERE held_until > %(now)s LIMIT 1"
    while start < len(items):
        crowded = connection.vendor == "sqlite" and query(at_work, now=timezone.now())
        end = start + (ROWS_BESIDE_EXPERTS if crowded else ROWS_PER_WRITE)
        yield items[start:end]
        start = end


def among(ids: Sequence[int]) -> RawSQL:
    """For an `__in` lookup on one id or more. The ORM takes longer over each id than the database does."""
    return RawSQL(",".join(f"{pk:d}" for pk in ids), ())


def query(sql: str, **parameters: Any) -> list[tuple]:
    adapt = connection.ops.adapt_datetimefield_value
    with connection.cursor() as cursor:
        cursor.execute(sql, {k: adapt(v) if isinstance(v, datetime) else v for k, v in parameters.items()})
        return cursor.fetchall()


def insert(
    model: type[models.Model],
    columns: Sequence[str],
    rows: Sequence[Sequence[Any]],
    on_conflict: Literal["fail", "ignore", "replace"] = "fail",
) -> None:
    """To replace, the first column must be the table's key."""
    quote = connection.ops.quote_name
    names, after = [quote(column) for column in columns], ""
    if on_conflict == "ignore":
        after = "ON CONFLICT DO NOTHING"
    elif on_conflict == "replace":
        after = f"ON CONFLICT ({names[0]}) DO UPDATE SET " + ", ".join(f"{n} = excluded.{n}" for n in names[1:])
    _with_values(f"INSERT INTO {quote(model._meta.db_table)} ({', '.join(names)})", rows, after)


def update(model: type[models.Model], columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    """Each row holds the columns' values, then the id."""
    quote, new = connection.ops.quote_name, [f"given.column{n + 1}" for n in range(len(columns) + 1)]
    if connection.vendor == "postgresql":  # it takes a column of NULLs or of JSON for text
        types = {field.column: field.db_type(connection) for field in model._meta.concrete_fields}
        new = [f"{value}::{types[column]}" for value, column in zip(new, [*columns, "id"], strict=True)]
    assignments = ", ".join(f"{quote(column)} = {value}" for column, value in zip(columns, new, strict=False))
    _with_values(
        f"UPDATE {quote(model._meta.db_table)} SET {assignments} FROM (", rows, f") given WHERE id = {new[-1]}"
    )


def _with_values(before: str, rows: Sequence[Sequence[Any]], after: str) -> None:
    with connection.cursor() as cursor:
        for size in ROWS_PER_STATEMENT:
            if whole := len(rows) - len(rows) % size:
                marks = ", ".join([f"({', '.join(['%s'] * len(rows[0]))})"] * size)
                values = [[*chain.from_iterable(part)] for part in chunks(rows[:whole], size)]
                sql = f"{before} VALUES {marks} {after}"
                if connection.vendor == "sqlite":
                    cursor.executemany(sql, values)
                else:  # psycopg's executemany stops the timer by which PostgreSQL frees a frozen worker's locks
                    for each in values:
                        cursor.execute(sql, each)
                rows = rows[whole:]


@contextmanager
def one_instant() -> Iterator[None]:
    """Read every table as it was at one instant, while people go on writing."""
    if connection.in_atomic_block:
        yield
    elif connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            cursor.execute("BEGIN DEFERRED")  # Django's transactions would take the write lock
            try:
                yield
            finally:
                cursor.execute("ROLLBACK")
    else:
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
            yield
