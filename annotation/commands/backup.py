"""`intentloom backup`: safe while the app runs."""

import argparse
from pathlib import Path

from annotation.cli import start_django


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, help="the zip file to write")


def run(args: argparse.Namespace) -> int:
    start_django()
    from annotation import backups

    if args.file.exists():
        raise ValueError(f"{args.file} exists. Choose another name, so that no backup is lost.")
    backups.write(args.file)
    print(f"Wrote {args.file} ({args.file.stat().st_size / 1e6:,.1f} MB).")
    return 0
