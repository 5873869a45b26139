"""`intentloom import`: a file into a project, or an archive into a new one."""

import argparse
import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from annotation import formats
from annotation.commands.install import find_project, finish, open_install
from annotation.commands.reading import add_read_arguments, read_file
from annotation.errors import Refused
from annotation.formats import Dataset, private

if TYPE_CHECKING:
    from django.contrib.auth.models import User

    from annotation.models import Project


def add_arguments(parser: argparse.ArgumentParser) -> None:
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--project", metavar="PROJECT", help="the name or number of the project to import into")
    where.add_argument("--new", metavar="NAME", help="the name of a new project (default: the file's)")
    parser.add_argument("--language", metavar="CODE", help="of a new project (default: what the file says, or a guess)")
    parser.add_argument("--words-only", action="store_true", help="a new project needs no sentence model")
    parser.add_argument("--user", metavar="NAME", help="the account that imports, and is a new project's admin")
    parser.add_argument(
        "--trusted",
        action=argparse.BooleanOptionalAction,
        help="whether people chose the labels, and not a bot (default: worked out from the file)",
    )
    parser.add_argument(
        "--out-of-scope",
        action="append",
        metavar="LABEL",
        help="a label that means so; may be repeated, and '' means that none does (default: such as None or oos)",
    )
    parser.add_argument("--mask", action="store_true", help="mask e-mail addresses and phone, card and IBAN numbers")
    parser.add_argument("--own-work", action="store_true", help="in an archive, the author of --user's name is them")
    add_read_arguments(parser)


def run(args: argparse.Namespace) -> int:
    open_install()
    from annotation import archive

    user = _user(args.user)
    if args.file != "-" and Path(args.file).is_file():
        with Path(args.file).open("rb") as file:
            if archive.is_archive(file):
                if args.project or args.mask:
                    raise Refused("An archive becomes a new project, as it is: --project and --mask do not apply.")
                project, notes = archive.restore(file, user, args.own_work, _name(args.new) if args.new else "")
                finish(project.jobs.get(kind="restore"))
                for note in notes:
                    print(note, file=sys.stderr)
                print(f"Restored project {project.pk}, “{project.name}”: {project.utterances.count():,} utterances.")
                return 0
    _import(args, user, _existing(args) if args.project else None, read_file(args))
    return 0


def _user(name: str | None) -> "User | None":
    from django.contrib.auth.models import User

    user = User.objects.filter(username=name, is_active=True).first()
    if name and not user:
        raise Refused(f"There is no account “{name}”.")
    return user


def _name(name: str) -> str:
    if not 0 < len(name.strip()) <= 200:
        raise Refused("A project's name has between 1 and 200 characters.")
    return name.strip()


def _existing(args: argparse.Namespace) -> "Project":
    if args.language or args.words_only:
        raise Refused("--language and --words-only are for a new project. Change an existing one in its settings.")
    project = find_project(args.project)
    if project.archived:
        raise Refused(f"“{project.name}” is archived. An admin can reopen it in its settings.")
    return project


def _new(args: argparse.Namespace, user: "User | None", dataset: Dataset) -> "Project":
    from annotation import projects
    from annotation.languages import language_choices
    from clustering.language import guess_language

    language = args.language or dataset.language or guess_language([record.text for record in dataset.records])
    if (language := (language or "").lower()) not in dict(language_choices()):
        raise Refused("Give the language of the utterances as a two-letter code, such as --language en.")
    name = _name(args.new or (dataset.name or Path(args.file).stem.strip("-") or "Standard input")[:200])
    return projects.start(user, name, language, words_only=args.words_only)


def _import(args: argparse.Namespace, user: "User | None", project: "Project | None", dataset: Dataset) -> None:
    from annotation import importing
    from annotation.jobs import queue
    from annotation.models import Import

    importing.check(dataset)  # before a project is made for it
    trusted = not formats.likely_guesses(dataset) if args.trusted is None else args.trusted
    if args.trusted is None and not trusted:
        print(
            "The labels look like a bot's guesses, and are not trusted. If they are, give --trusted.", file=sys.stderr
        )
    out_of_scope = {*filter(None, args.out_of_scope or formats.likely_out_of_scope(dataset))}
    project = project or _new(args, user, dataset)
    dataset = private.mask(dataset, project.language) if args.mask else dataset
    batch = importing.start(project, user, Path(args.file).name, dataset, trusted, out_of_scope)
    job = project.jobs.get(pk=batch.job_id or 0)
    try:
        finish(job)
    except KeyboardInterrupt:
        with suppress(Refused):
            queue.cancel(job)  # or the next worker would finish it
        raise
    batch.refresh_from_db()
    if batch.status != Import.Status.DONE:
        raise Refused(f"Nothing was imported. {batch.job.error if batch.job else ''}".strip())
    told = ["rows", "new", "known", *filter(batch.report.get, ["repeats", "intents", "out_of_scope", "answers"])]
    counts = ", ".join(f"{batch.report[what]:,} {what.replace('_', ' ')}" for what in told)
    print(f"Import {batch.pk} into project {project.pk}, “{project.name}” ({project.language}): {counts}.")
