"""Plain SQL, for many rows and hot paths: there the ORM spends far longer building a query than it takes to run."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from typing import Any, Literal, TypeVar

from django.db import connection, models, transaction

T = TypeVar("T")
ROWS_PER_WRITE = 2000  # a few tens of milliseconds: what an answer may have to wait on SQLite


def chunks(items: Sequence[T], size: int = ROWS_PER_WRITE) -> Iterator[Sequence[T]]:
    return (items[start : start + size] for start in range(0, len(items), size))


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
    names, marks = [quote(column) for column in columns], ", ".join(["%s"] * len(columns))
    sql = f"INSERT INTO {quote(model._meta.db_table)} ({', '.join(names)}) VALUES ({marks})"
    if on_conflict == "ignore":
        sql += " ON CONFLICT DO NOTHING"
    elif on_conflict == "replace":
        sql += f" ON CONFLICT ({names[0]}) DO UPDATE SET " + ", ".join(f"{n} = excluded.{n}" for n in names[1:])
    with connection.cursor() as cursor:
        cursor.executemany(sql, rows)


def update(model: type[models.Model], columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    """Each row holds the columns' values, then the id."""
    quote = connection.ops.quote_name
    assignments = ", ".join(f"{quote(column)} = %s" for column in columns)
    with connection.cursor() as cursor:
        cursor.executemany(f"UPDATE {quote(model._meta.db_table)} SET {assignments} WHERE id = %s", rows)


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
