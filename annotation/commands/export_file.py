"""`intentloom export`: a project's training set, answers, change list or archive, or the bot's own file updated."""

import argparse
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from annotation.commands.convert import share
from annotation.commands.install import find_project, finish, open_install
from annotation.commands.reading import read_bytes
from annotation.errors import Refused
from annotation.formats import WRITERS
from annotation.formats.labels import CONFIDENT

if TYPE_CHECKING:
    from annotation.exporting import Result
    from annotation.models import Project

_BY_SUFFIX = {".xlsx": "xlsx", ".jsonl": "jsonl", ".parquet": "parquet", ".yml": "rasa", ".yaml": "rasa"}
_BY_SUFFIX |= {".csv": "csv", ".spacy": "spacy", ".zip": "csv", "": "csv"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("project", metavar="PROJECT", help="its name or its number")
    parser.add_argument("-o", "--output", type=Path, metavar="OUT", help="the file to write (default: standard output)")
    formats = f"{', '.join(WRITERS)} (default: by OUT's extension, or csv)"
    parser.add_argument("--to", type=str.lower, choices=WRITERS, metavar="FORMAT", help=formats)
    what = parser.add_argument_group("in place of the training set").add_mutually_exclusive_group()
    what.add_argument("--into", metavar="BOT", help="a copy of this bot's file, with its examples updated")
    what.add_argument("--since", metavar="IMPORT", help="what has changed since an import, by its number or file name")
    what.add_argument("--answers", action="store_true", help="the answers, as MUST-LINK and CANNOT-LINK rows")
    what.add_argument("--archive", action="store_true", help="the whole project, for `intentloom import`")
    sureness = parser.add_mutually_exclusive_group()
    sureness.add_argument("--confirmed-only", action="store_true", help="leave out every prediction")
    least = f"leave out less sure predictions (default: {CONFIDENT} for a platform, else 0)"
    sureness.add_argument("--min-confidence", type=share, metavar="SHARE", help=least)
    parser.add_argument("--test-share", type=share, metavar="SHARE", help="write a zip of a train and a test file")
    parser.add_argument("--changes", type=Path, metavar="CSV", help="list here every row left out or changed")
    parser.add_argument("--no-wait", action="store_true", help="do not wait for labels that are being worked out")


def run(args: argparse.Namespace) -> int:
    _check_destination(args)
    open_install()
    from annotation import exporting
    from annotation.exporting import Content, Options
    from annotation.jobs import queue
    from annotation.models import Job

    project = find_project(args.project)
    asked = {Content.CHANGES: args.since, Content.ANSWERS: args.answers, Content.ARCHIVE: args.archive}
    options = Options(
        content=next((content.value for content, given in asked.items() if given), Content.UTTERANCES.value),
        format="csv" if args.into or args.archive else args.to or _format_of(args.output),
        confirmed_only=args.confirmed_only,
        min_confidence=args.min_confidence,
        test_share=args.test_share,
        since=_import(project, args.since) if args.since else None,
        wait=not args.no_wait,
    )
    options.check(project)
    if options.wait:  # the cause, such as a sentence model that could not be had, may be gone
        for job in project.jobs.filter(state=Job.State.FAILED, kind__in=["prepare", "refit", "review"]):
            queue.retry(job)
    if args.into:
        result = exporting.update_bot(project, Path(args.into).name, read_bytes(args.into), options, finish)
    else:
        exporting.catch_up(project, options, finish)
        result = exporting.build(project, options)
    if result.counts.get("outdated") and options.wait:
        causes = " ".join(project.jobs.exclude(kind__in=["export", "import"]).values_list("error", flat=True))
        raise Refused(f"The labels could not be worked out. {causes.strip()}\nTo export them as they stand: --no-wait.")
    _save(result, args.output)
    if args.changes:
        args.changes.write_bytes(result.list_of_changes())
    _tell(result)
    return 0


def _check_destination(args: argparse.Namespace) -> None:
    if (args.into or args.archive) and (args.to or args.test_share):
        raise Refused("--to and --test-share do not apply to a bot's file or an archive.")
    if args.test_share and args.output and args.output.suffix.lower() != ".zip":
        raise Refused("--test-share writes a zip of two files: end the name with .zip, and give the format with --to.")
    for path in filter(None, (args.output, args.changes)):
        if path.is_dir() or not path.parent.is_dir():
            raise Refused(f"Cannot write {path}: it must be a file in a folder that exists.")
        if args.into and args.into != "-" and path.exists() and path.samefile(args.into):
            raise Refused(f"{path} is being read, and would be lost. Write to another file.")
    if args.output and args.changes and args.output.resolve() == args.changes.resolve():
        raise Refused("The export and its list of changes need a file each.")


def _format_of(path: Path | None) -> str:
    suffix = path.suffix.lower() if path else ""
    if suffix not in _BY_SUFFIX:
        raise Refused(f"“{suffix}” does not say which format to write. Give --to with one of {', '.join(WRITERS)}.")
    return _BY_SUFFIX[suffix]


def _import(project: "Project", name: str) -> int:
    """Of several imports of one name, the latest."""
    done = dict(project.imports.filter(status="done").order_by("-pk").values_list("pk", "name"))
    found = [pk for pk in done if str(pk) == name] or [pk for pk in done if done[pk] == Path(name).name]
    if not found:
        listed = ", ".join(f"{pk} “{file}”" for pk, file in done.items()) or "none"
        raise Refused(f"This project has no import “{name}”. It has: {listed}.")
    return found[0]


def _save(result: "Result", path: Path | None) -> None:
    if path:
        path.write_bytes(result.content)
    elif sys.stdout.isatty() and b"\0" in result.content[:100_000]:
        raise Refused("This file is not text. Name one to write with -o.")
    else:
        sys.stdout.buffer.write(result.content)
        sys.stdout.buffer.flush()


def _tell(result: "Result") -> None:
    report = result.report
    details = [f"{report[what]:,} {what}" for what in ("added", "moved", "removed", "unlabelled") if report.get(what)]
    lines = [", ".join([f"Rows written: {report['rows']:,}", *details]) + "."]
    for title, reasons in (("Left out", report["left_out"]), ("Changed", report["changed"])):
        lines += [
            f"{title} {one['count']:,}: {one['reason']} ({one['examples'][0]['before'][:60]!r})" for one in reasons
        ]
    if report.get("suggested_names"):
        lines.append(f"Intents that have no name, and go under a suggested one: {report['suggested_names']:,}.")
    if report.get("outdated"):
        lines.append("The labels are not up to date: the latest answers or imports have not been taken in.")
    print(*lines, sep="\n", file=sys.stderr)
