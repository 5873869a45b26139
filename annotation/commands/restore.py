"""`intentloom restore`: also the way from SQLite to PostgreSQL."""

import argparse
from pathlib import Path

from annotation.cli import start_django


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, help="a file from `intentloom backup`")


def run(args: argparse.Namespace) -> int:
    start_django()
    from annotation import backups
    from annotation.models import Answer, Project

    backups.restore(args.file)
    print(f"Restored. Projects: {Project.objects.count():,}. Answers: {Answer.objects.count():,}.")
    return 0
