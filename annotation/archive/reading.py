"""Opening an archive. It may come from anywhere, so all of it is checked before any of it is stored."""

import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

import msgspec
from django.utils.translation import gettext as _

from annotation.archive import layout
from annotation.archive.layout import AUTHORS, TABLES, Rows
from annotation.errors import Refused
from annotation.formats import limits
from annotation.models import Decision

MAX_MANIFEST_BYTES = limits.MEGABYTE
_LONGEST = 2 * limits.MAX_TEXT_CHARACTERS  # masking may lengthen a text
_NUL = re.compile(rb"(?<!\\)(?:\\\\)*\\u0000")  # which PostgreSQL cannot store
_NEEDS: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(Decision.Kind.values, ("intent",)),
    Decision.Kind.MERGE: ("intent", "target"),
    Decision.Kind.SPLIT: ("intent", "target"),
    Decision.Kind.CORRECT: ("utterance",),
    Decision.Kind.OVERRULE: ("answer",),
    **dict.fromkeys((Decision.Kind.SET_ASIDE, Decision.Kind.RESTORE, Decision.Kind.REJECT), ()),
}


def damaged(cause: object) -> Refused:
    return Refused(_("This archive is damaged, and nothing was restored: %(cause)s.") % {"cause": str(cause)[:300]})


def is_archive(file: IO[bytes]) -> bool:
    try:
        _manifest(_open(file), layout.Stamp)
    except Refused:
        return False
    return True


def read(file: IO[bytes]) -> tuple[layout.Manifest, Rows]:
    archive = _open(file)
    if (version := _manifest(archive, layout.Stamp).version) != layout.VERSION:
        words = _("This archive has version %(version)s, which needs a newer Intentloom. Upgrade, then try again.")
        raise Refused(words % {"version": version})
    if sum(member.file_size for member in archive.infolist()) > layout.MAX_UNZIPPED_BYTES:
        limit = layout.MAX_UNZIPPED_BYTES // limits.MEGABYTE
        raise Refused(_("Unzipped, this archive is larger than the limit of %(limit)s MB.") % {"limit": limit})
    manifest, tables = _manifest(archive, layout.Manifest), {}
    for name, row in {AUTHORS: layout.Author, **{name: table.row for name, table in TABLES.items()}}.items():
        with _reading(f"{name}.jsonl"):
            tables[name] = msgspec.json.Decoder(row).decode_lines(_member(archive, f"{name}.jsonl"))
        if len(tables[name]) != manifest.rows.get(name):
            raise damaged(f"{name}.jsonl has {len(tables[name])} rows, not the {manifest.rows.get(name)} announced")
    _check_links(tables)
    _check_rows(tables)
    return manifest, tables


def _not_an_archive() -> Refused:
    return Refused(_("This is not a project archive, or only part of one. An archive comes from the Export page."))


def _open(file: IO[bytes]) -> zipfile.ZipFile:
    file.seek(0)
    # A zip's list of members is read whole, and costs far more memory than it takes on disk.
    if sum(block.count(b"PK\1\2") for block in iter(lambda: file.read(2**20), b"")) > limits.MAX_ZIP_MEMBERS:
        raise _not_an_archive()
    try:
        return zipfile.ZipFile(file)
    except (zipfile.BadZipFile, NotImplementedError, ValueError, OSError):
        raise _not_an_archive() from None


def _manifest(archive: zipfile.ZipFile, part: type[layout.Stamp]) -> Any:
    if layout.MANIFEST not in archive.namelist() or archive.getinfo(layout.MANIFEST).file_size > MAX_MANIFEST_BYTES:
        raise _not_an_archive()
    with _reading(layout.MANIFEST):
        content = _member(archive, layout.MANIFEST)
        if layout.KIND.encode() not in content:
            raise _not_an_archive()
        return msgspec.json.decode(content, type=part)


def _member(archive: zipfile.ZipFile, name: str) -> bytes:
    if name not in archive.namelist():
        raise damaged(f"{name} is missing")
    member = archive.getinfo(name)
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise damaged(f"{name} has an unusual compression")
    with archive.open(member) as stream:
        content = stream.read(member.file_size + 1)  # whatever the stream holds, no more than stated
    if b"\\u0000" in content and _NUL.search(content):
        raise damaged(f"{name} holds a NUL character")
    return content


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except Refused:
        raise
    except (msgspec.MsgspecError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError) as error:
        raise damaged(f"{name}: {error}") from None


def _check_links(tables: Rows) -> None:
    if len(tables[AUTHORS]) > layout.MAX_AUTHORS:
        raise damaged(f"it has more than {layout.MAX_AUTHORS:,} authors")
    ids: dict[str, set[int | None]] = {}
    for name, rows in tables.items():
        if name == AUTHORS or "id" in TABLES[name].fields:
            rows.sort(key=lambda row: row.id)
            ids[name] = {None, *(row.id for row in rows)}
            if len(ids[name]) <= len(rows):
                raise damaged(f"two rows of {name}.jsonl have one id")
    for name, table in TABLES.items():
        for field, target in table.links.items():
            if missing := {getattr(row, field) for row in tables[name]} - ids[target]:
                raise damaged(f"{name}.jsonl refers to id {missing.pop()} of {target}.jsonl, which is missing")
    if len({row.utterance for row in tables["source_rows"]}) < len(tables["utterances"]):
        raise damaged("an utterance has no source row")


def _check_rows(tables: Rows) -> None:
    """What the app takes for granted about its own rows."""
    for decision in tables["decisions"]:
        if decision.kind not in _NEEDS:
            raise damaged(f"decision {decision.id} is of an unknown kind")
        if lacking := [field for field in _NEEDS[decision.kind] if getattr(decision, field) is None]:
            raise damaged(f"decision {decision.id} has no {lacking[0]}")
    if any(placement.excluded and not placement.intent for placement in tables["placements"]):
        raise damaged("a placement excludes an utterance from no intent")
    if any(answer.left >= answer.right for answer in tables["answers"]):
        raise damaged("an answer's left id is not the lower one")
    standing = [(a.left, a.right, a.author) for a in tables["answers"] if a.author and not a.withdrawn]
    for what, keys in {
        "an expert has two answers on one pair": standing,
        "two utterances have one key": [row.key for row in tables["utterances"]],
        "two estimates are for one number of answers": [row.answers for row in tables["progress"]],
    }.items():
        if max(Counter(keys).values(), default=0) > 1:
            raise damaged(what)
    if max((len(row.text) for name in ("utterances", "source_rows") for row in tables[name]), default=0) > _LONGEST:
        raise damaged(f"a text has more than {_LONGEST:,} characters")
    for row in tables["source_rows"]:
        if row.spans and not all(0 <= span.start < span.end <= len(row.text) for span in row.spans):
            raise damaged(f"row {row.number} has an entity outside its text")
    for name in ("imports", "answers", "decisions", "progress"):
        times: list[Any] = [t for row in tables[name] for t in (row.created, getattr(row, "withdrawn", 0)) if t]
        if not all(1 < time.year < 9999 for time in times):  # in another time zone, these are no dates
            raise damaged(f"{name}.jsonl has an impossible date")
