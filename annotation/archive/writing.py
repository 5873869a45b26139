"""Making an archive."""

import io
import zipfile

import msgspec
from django.contrib.auth.models import User
from django.utils import timezone
from django.utils.translation import gettext as _

from annotation import bulk
from annotation.archive import layout
from annotation.archive.layout import AUTHORS, TABLES, Rows
from annotation.errors import Refused
from annotation.formats.containers import collector_paused
from annotation.models import Import, Project


def write(project: Project) -> tuple[bytes, int]:
    """The archive, and its number of source rows."""
    with collector_paused(), bulk.one_instant():
        project = Project.objects.get(pk=project.pk)
        tables = _tables(project)
    settings = layout.Settings(**{name: getattr(project, name) for name in layout.Settings.__struct_fields__})
    sizes = {name: len(rows) for name, rows in tables.items()}
    manifest = layout.Manifest(
        kind=layout.KIND, version=layout.VERSION, created=timezone.now(), project=settings, rows=sizes
    )
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=3) as file:
        file.writestr(layout.MANIFEST, msgspec.json.format(msgspec.json.encode(manifest)))
        for name, rows in tables.items():
            file.writestr(f"{name}.jsonl", msgspec.json.Encoder().encode_lines(rows))
        if sum(member.file_size for member in file.infolist()) > layout.MAX_UNZIPPED_BYTES:
            raise Refused(_("This project is too large for an archive. Use “intentloom backup”."))
    return buffer.getvalue(), sizes["source_rows"]


def _tables(project: Project) -> Rows:
    unfinished: dict[str, dict[str, object]] = {
        "imports": {"status": Import.Status.PENDING},
        "utterances": {"pk__gt": project.last_utterance},
        "source_rows": {"batch__status": Import.Status.PENDING},
    }
    tables: Rows = {}
    authors: set[int | None] = set()
    for name, table in TABLES.items():
        rows = table.model._default_manager.filter(**{table.project: project}).exclude(**unfinished.get(name, {}))
        tables[name] = [table.row(**values) for values in rows.order_by("pk").values(*table.fields).iterator(5000)]
        for field in (field for field, target in table.links.items() if target == AUTHORS):
            authors.update(getattr(row, field) for row in tables[name])
    users = [User.objects.filter(pk__in=chunk).order_by("pk") for chunk in bulk.chunks(sorted(filter(None, authors)))]
    return {AUTHORS: [layout.Author(id=user.pk, username=user.username) for some in users for user in some], **tables}
