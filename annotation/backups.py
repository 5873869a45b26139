"""The whole install in one file, which restores on either database and in any later version.

It is a zip: `manifest.json` names the migrations that the rows follow, and each table is a series of MessagePack
lists of rows. Sessions and login attempts are left out.
"""

import json
import zipfile
from itertools import islice
from pathlib import Path
from typing import Any

import msgspec
from django.apps import apps
from django.apps.registry import Apps
from django.contrib.auth.models import User
from django.core.management.color import no_style
from django.db import connection, models, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.models import Max

from annotation import bulk, upgrading
from annotation.errors import Refused
from annotation.models import Project

FORMAT = "intentloom-backup"
CHUNKS_PER_PART = 16  # the rows of that table weigh a megabyte each


def _tables(registry: Apps) -> list[Any]:
    ours = [model for model in registry.get_app_config("annotation").get_models() if model.__name__ != "Worker"]
    return [registry.get_model("auth", "User"), *ours]


def write(path: Path) -> None:
    """The file appears whole or not at all."""
    upgrading.connect()
    executor = MigrationExecutor(connection)
    applied = sorted(key for key in executor.loader.applied_migrations if key in executor.loader.graph)
    if not any(app == "annotation" for app, _ in applied):
        raise Refused("There is nothing to back up here. Check INTENTLOOM_DATA_DIR and DATABASE_URL.")
    leaves = list(dict(applied).items())
    partial = path.with_name(path.name + ".partial")
    partial.touch(mode=0o600)
    try:
        with zipfile.ZipFile(partial, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive, bulk.one_instant():
            archive.writestr("manifest.json", json.dumps({"format": FORMAT, "migrations": leaves}))
            for model in _tables(executor.loader.project_state(leaves).apps):
                size = CHUNKS_PER_PART if model.__name__ == "Chunk" else bulk.ROWS_PER_WRITE
                rows, number = model.objects.order_by("pk").values_list(*_names(model)).iterator(size), 0
                while part := list(islice(rows, size)):
                    # Vectors and stored files do not shrink.
                    packing = zipfile.ZIP_STORED if model.__name__ in ("Chunk", "Vector") else None
                    archive.writestr(f"{model._meta.db_table}/{number:07}", msgspec.msgpack.encode(part), packing)
                    number += 1
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def _names(model: Any) -> list[str]:
    return sorted(field.attname for field in model._meta.concrete_fields)


def restore(path: Path) -> None:
    upgrading.migrate()
    if User.objects.exists() or Project.objects.exists():
        raise Refused("This install is not empty. Restore into a new data folder, or a new database.")
    try:
        with zipfile.ZipFile(path) as archive:
            leaves = [tuple(leaf) for leaf in json.loads(archive.read("manifest.json"))["migrations"]]
            executor = MigrationExecutor(connection)
            if any(leaf not in executor.loader.graph for leaf in leaves):
                raise Refused("This backup was made by a newer Intentloom. Upgrade first.")
            executor.migrate(leaves)
            with transaction.atomic():
                _load(archive, executor.loader.project_state(leaves).apps)
    except (zipfile.BadZipFile, KeyError, msgspec.DecodeError) as error:
        raise Refused(f"{path} is damaged, or was not written by `intentloom backup`: {error}") from None
    finally:
        upgrading.migrate()
    # New rows are numbered on from the highest that exists, which may be below one that was erased.
    for model, field in ("Utterance", "last_utterance"), ("Answer", "fitted_answer"):
        last = apps.get_model("annotation", model).objects.aggregate(last=Max("pk"))["last"] or 0
        Project.objects.filter(**{f"{field}__gt": last}).update(**{field: last})


def _load(archive: zipfile.ZipFile, registry: Apps) -> None:
    tables = _tables(registry)
    for model in tables:
        fields = [model._meta.get_field(name) for name in _names(model)]
        special = [
            (n, f)
            for n, f in enumerate(fields)
            if isinstance(f, (models.JSONField, models.DateTimeField, models.UUIDField))
        ]
        for name in sorted(name for name in archive.namelist() if name.startswith(f"{model._meta.db_table}/")):
            rows = msgspec.msgpack.decode(archive.read(name))
            for row in rows:
                for n, field in special:
                    row[n] = field.get_db_prep_save(row[n], connection)
            bulk.insert(model, [field.column for field in fields], rows)
    with connection.cursor() as cursor:
        for statement in connection.ops.sequence_reset_sql(no_style(), tables):
            cursor.execute(statement)
        if connection.vendor == "postgresql":  # until its own turn comes, it would plan queries for empty tables
            cursor.execute(f"ANALYZE {', '.join(connection.ops.quote_name(model._meta.db_table) for model in tables)}")
