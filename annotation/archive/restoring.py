"""Making a new project from an archive."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import count
from operator import attrgetter
from typing import IO, Any

import msgspec
from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User
from django.db import connection, models, transaction
from django.utils.translation import gettext as _

from annotation import bulk, findings, importing, labels, projects
from annotation.archive import layout, reading
from annotation.archive.layout import AUTHORS, TABLES, Table
from annotation.errors import Refused
from annotation.formats.containers import collector_paused
from annotation.jobs import queue
from annotation.jobs.runner import Run
from annotation.languages import language_choices
from annotation.models import Project
from annotation.models.utterances import COLOURS, fold

Ids = dict[str, dict[int, int]]  # by table: the archive's ids, and ours
_LETTERS = {"u": "utterances", "i": "intents", "a": "answers"}  # as in `findings.key`
_MARK = re.compile(r" \(archive( \d+)?\)$")


def restore(file: IO[bytes], user: User | None, own_work: bool = False, name: str = "") -> tuple[Project, list[str]]:
    """The new project, whose admin is `user` if there is one, and a note on each setting that could not be kept.

    With `own_work`, the user vouches that the author of their own name is them. Nobody else's account is ever used.
    One transaction stores it all, so a failure or a crash leaves nothing.
    """
    with collector_paused():
        manifest, tables = reading.read(file)
        settings = manifest.project
        if settings.language not in dict(language_choices()):
            raise reading.damaged("its language is unknown")
        folded = [fold(row.text) for row in tables["utterances"]]
        for intent in tables["intents"]:
            intent.colour %= COLOURS
        with transaction.atomic():
            project = projects.start(user, name or settings.name, settings.language)
            ids = {AUTHORS: _authors(tables[AUTHORS], user if own_work else None)}
            for key, table in TABLES.items():
                ids[key] = _insert(project, table, tables[key], ids, {"folded": folded} if key == "utterances" else {})
            project.last_utterance = max(ids["utterances"].values(), default=0)
            project.save(update_fields=["last_utterance"])
            labels.replay_intents(project)
            findings.raise_flags(project)
            notes = _apply_settings(project, user or User(is_superuser=True), settings)
            queue.enqueue(project, "restore", user)
    return project, notes


def run(run: Run) -> None:
    """Work the labels out again from the log, whatever the archive said they were, then all that is derived."""
    importing.resettle(run, list(run.project.all_utterances.values_list("pk", flat=True)))


def _authors(authors: list[layout.Author], restorer: User | None) -> dict[int, int]:
    """Accounts that cannot log in, under names that nobody can register, so that none is mistaken for a colleague."""
    taken = set(User.objects.filter(username__endswith=")").values_list("username", flat=True))
    numbers: dict[str, Iterator[int]] = {}
    found = {}
    for author in authors:
        if restorer and author.username == restorer.username:
            found[author.id], restorer = restorer.pk, None
            continue
        stem = _MARK.sub("", author.username)[:130]
        name = f"{stem} (archive)"
        while name in taken:
            name = f"{stem} (archive {next(numbers.setdefault(stem, count(2)))})"
        taken.add(name)
        found[author.id] = User.objects.create(username=name, is_active=False, password=make_password(None)).pk
    return found


def _insert(project: Project, table: Table, rows: list[Any], ids: Ids, extra: dict[str, list[Any]]) -> dict[int, int]:
    """Store a table's rows, in their order. Fields that an archive lacks take their defaults."""
    columns: dict[str, Sequence[Any]] = {}
    for field in table.model._meta.concrete_fields:
        if field.primary_key:
            continue
        if field.name in table.fields:
            values = list(map(attrgetter(field.name), rows))
            if renumber := _renumbering(table, field.name, ids):
                values = list(map(renumber, values))
        else:
            values = extra.get(field.name) or [project.pk if field.name == "project" else field.get_default()] * len(
                rows
            )
        if isinstance(field, models.JSONField):
            values = [None if value is None else msgspec.json.encode(value).decode() for value in values]
        elif isinstance(field, models.DateTimeField):
            values = list(map(connection.ops.adapt_datetimefield_value, values))
        columns[field.attname] = values
    bulk.insert(table.model, list(columns), list(zip(*columns.values(), strict=True)))
    if "id" not in table.fields:
        return {}
    stored = table.model._default_manager.filter(project=project).order_by("pk").values_list("pk", flat=True)
    return dict(zip((row.id for row in rows), stored, strict=True))


def _renumbering(table: Table, field: str, ids: Ids) -> Callable[[Any], Any] | None:
    if field in table.links:
        return ids[table.links[field]].get
    if field in table.lists:
        ours = ids[table.lists[field]]
        return lambda listed: [ours[pk] for pk in listed if pk in ours]
    if field == "findings":
        return lambda keys: [new for key in keys if (new := _renumbered_key(key, ids))]
    return None


def _renumbered_key(key: str, ids: Ids) -> str | None:
    """None if what the finding was about has been erased."""
    kind, *parts = key.split(":")
    for position, part in enumerate(parts):
        found = re.fullmatch(r"([uia])([0-9]{1,19})", part)
        if not found or not (pk := ids[_LETTERS[found[1]]].get(int(found[2]))):
            return None
        parts[position] = f"{found[1]}{pk}"
    return ":".join([kind, *parts])


def _apply_settings(project: Project, user: User, settings: layout.Settings) -> list[str]:
    notes = []
    basics = {name: getattr(settings, name) for name in ("guidelines", "second_opinion", "words_only")}
    projects.update(project, user, **basics)
    # A model is downloaded or read from the server's disk, so a file does not get to choose one that is new here.
    if Project.objects.filter(encoder=settings.encoder).exists():
        Project.objects.filter(pk=project.pk).update(encoder=settings.encoder)
    else:
        words = _(
            "The project used the sentence model “%(name)s”, and now uses the default one. See Advanced settings."
        )
        notes.append(words % {"name": settings.encoder})
    for name in ("method", "audit_method"):
        try:
            projects.update(project, user, **{name: getattr(settings, name)})
        except Refused as error:
            notes.append(
                _("An advanced setting cannot be used here, and has its default: %(cause)s") % {"cause": error}
            )
    return notes
