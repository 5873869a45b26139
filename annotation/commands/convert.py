"""`intentloom convert`: one file of utterances to another format, or into a bot's own file. Needs no server."""

import argparse
import sys
from collections import Counter
from pathlib import Path

from annotation import formats
from annotation.commands.reading import add_read_arguments, read_bytes, read_file
from annotation.formats import WRITERS, Change, Dataset, FormatError, Written, labels, private
from annotation.formats.split import split

_BINARY = ("xlsx", "parquet", "spacy")
_NEED_A_LANGUAGE = ("dialogflow-cx", "clu", "spacy")


def share(text: str) -> float:
    if not 0 <= float(text) <= 1:
        raise argparse.ArgumentTypeError("must be a number from 0 to 1")
    return float(text)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    target = parser.add_mutually_exclusive_group(required=True)
    target.add_argument("--to", type=str.lower, choices=WRITERS, metavar="FORMAT", help=", ".join(WRITERS))
    target.add_argument("--into", metavar="BOT", help="write a copy of this bot's file, with its examples updated")
    parser.add_argument("-o", "--output", type=Path, metavar="OUT", help="the file to write (default: standard output)")
    parser.add_argument("--language", metavar="CODE", help="ISO 639-1 (default: what the file says, or a guess)")
    parser.add_argument("--mask", action="store_true", help="mask e-mail addresses and phone, card and IBAN numbers")
    sureness = parser.add_mutually_exclusive_group()
    sureness.add_argument("--confirmed-only", action="store_true", help="leave out every prediction")
    sureness.add_argument(
        "--min-confidence",
        type=share,
        metavar="SHARE",
        help=f"leave out less sure predictions (default: {labels.CONFIDENT} for a platform, else 0)",
    )
    parser.add_argument("--test-share", type=share, metavar="SHARE", help="write OUT as a train and a test file")
    parser.add_argument("--changes", type=Path, metavar="CSV", help="list here every change made for the platform")
    add_read_arguments(parser)


def run(args: argparse.Namespace) -> int:
    _check_destination(args)
    dataset = read_file(args)
    dataset.language = args.language or dataset.language
    if not dataset.language and args.to in _NEED_A_LANGUAGE:
        from clustering.language import guess_language

        if guessed := guess_language([record.text for record in dataset.records]):
            dataset.language = guessed
            print(f"The language seems to be “{guessed}”. If it is not, give --language.", file=sys.stderr)
    if args.mask:
        dataset = private.mask(dataset)
    dataset, changes = _sure_enough(dataset, args)
    outputs = _outputs(dataset, args)
    for path, written in outputs.items():
        _save(written.content, path)
        changes += written.changes
    _report(changes, args.changes)
    return 0


def _check_destination(args: argparse.Namespace) -> None:
    if args.test_share and (args.into or not args.output):
        raise FormatError("--test-share writes two files: it needs --to and -o.")
    if args.to in _BINARY and not args.output and sys.stdout.isatty():
        raise FormatError(f"{WRITERS[args.to].title} is not text. Name a file with -o.")
    sources = [Path(source) for source in (args.file, args.into) if source and Path(source).is_file()]
    for path in filter(None, (args.output, args.changes)):
        if path.exists() and any(map(path.samefile, sources)):
            raise FormatError(f"{path} is being read, and would be lost. Write to another file.")


def _sure_enough(dataset: Dataset, args: argparse.Namespace) -> tuple[Dataset, list[Change]]:
    least = args.min_confidence
    if least is None:
        least = 0 if args.to and WRITERS[args.to].complete else labels.CONFIDENT
    chosen = labels.without_doubtful(dataset, None if args.confirmed_only else least)
    kept = set(map(id, chosen.records))
    reason = "A prediction" if args.confirmed_only else f"A prediction with a confidence under {least}"
    return chosen, [Change(reason, record.text, None) for record in dataset.records if id(record) not in kept]


def _outputs(dataset: Dataset, args: argparse.Namespace) -> dict[Path | None, Written]:
    if args.into:
        return {args.output: formats.patch(read_bytes(args.into), dataset)}
    if not args.test_share:
        return {args.output: formats.write(dataset, args.to)}
    parts = zip(("train", "test"), split(dataset, args.test_share), strict=True)
    return {args.output.with_stem(f"{args.output.stem}-{name}"): formats.write(part, args.to) for name, part in parts}


def _save(content: bytes, path: Path | None) -> None:
    if path is None:
        sys.stdout.buffer.write(content)
        sys.stdout.buffer.flush()
    else:
        path.write_bytes(content)


def _report(changes: list[Change], path: Path | None) -> None:
    if path:
        rows = ((change.reason, change.before, change.after) for change in changes)
        path.write_bytes(formats.write_table(("reason", "before", "after"), rows, "csv"))
    first = {(change.reason, change.after is None): change for change in reversed(changes)}
    for (reason, left_out), count in Counter((change.reason, change.after is None) for change in changes).items():
        change = first[reason, left_out]
        example = repr(change.before[:60])
        if change.after and change.after != change.before:
            example += f" → {change.after[:60]!r}"
        print(f"{'Left out' if left_out else 'Changed'} {count:,}: {reason} ({example})", file=sys.stderr)
