"""Opening an archive. It may come from anywhere, so all of it is checked before any of it is stored."""

import re
from collections import Counter
from collections.abc import Callable
from typing import IO, Any

import msgspec
from django.utils.translation import gettext as _

from annotation.archive import layout
from annotation.archive.layout import AUTHORS, TABLES, Rows
from annotation.errors import Refused
from annotation.formats import FormatError, limits
from annotation.formats.containers import Archive
from annotation.models import Decision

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
    return _open(file, check_size=lambda size: None) is not None


def read(file: IO[bytes]) -> tuple[layout.Manifest, Rows]:
    if not (opened := _open(file, _check_size)):
        raise Refused(_("This is not a project archive, or only part of one. An archive comes from the Export page."))
    stamp = _member(*opened, layout.MANIFEST, msgspec.json.Decoder(layout.Stamp).decode)
    if stamp.version != layout.VERSION:
        words = _("This archive has version %(version)s, which needs a newer Intentloom. Upgrade, then try again.")
        raise Refused(words % {"version": stamp.version})
    manifest, tables = _member(*opened, layout.MANIFEST, msgspec.json.Decoder(layout.Manifest).decode), {}
    for name, row in {AUTHORS: layout.Author, **{name: table.row for name, table in TABLES.items()}}.items():
        tables[name] = _member(*opened, f"{name}.jsonl", msgspec.json.Decoder(row).decode_lines)
        if len(tables[name]) != manifest.rows.get(name):
            raise damaged(f"{name}.jsonl has {len(tables[name])} rows, not the {manifest.rows.get(name)} announced")
    _check_links(tables)
    _check_rows(tables)
    return manifest, tables


def _open(file: IO[bytes], check_size: Callable[[int], None]) -> tuple[Archive, str] | None:
    """The zip and the folder of its tables: some browsers unzip a download, and people then zip that folder."""
    try:
        archive = Archive(file, check_size)
        folder = archive.own_folder(layout.KIND)
    except FormatError:
        return None
    return None if folder is None else (archive, folder)


def _check_size(size: int) -> None:
    if size > layout.MAX_UNZIPPED_BYTES:
        limit = layout.MAX_UNZIPPED_BYTES // limits.MEGABYTE
        raise Refused(_("Unzipped, this archive is larger than the limit of %(limit)s MB.") % {"limit": limit})


def _member(archive: Archive, folder: str, name: str, decode: Callable[[bytes], Any]) -> Any:
    if folder + name not in archive.names:
        raise damaged(f"{name} is missing")
    try:
        content = archive.read(folder + name)
        if b"\\u0000" not in content or not _NUL.search(content):
            return decode(content)
    except (msgspec.MsgspecError, RecursionError, ValueError) as error:
        raise damaged(f"{name}: {str(error).rstrip('.')}") from None
    raise damaged(f"{name} holds a NUL character")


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
