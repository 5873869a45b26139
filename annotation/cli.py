"""The `intentloom` command. Only the chosen subcommand is imported, so that help comes at once."""

import argparse
import gc
import os
import sys
from importlib import import_module
from importlib.metadata import version

# Name: (module in annotation.commands, summary).
COMMANDS = {
    "serve": ("serve", "start the web app, with its worker"),
    "convert": ("convert", "convert a file of utterances to another format"),
    "audit": ("audit", "find the likely wrong labels in a file"),
    "simulate": ("simulate", "play an expert from a file's labels, and measure the answers needed"),
    "import": ("import_file", "import a file into a project"),
    "export": ("export_file", "export a project"),
    "backup": ("backup", "write the whole install to one file"),
    "restore": ("restore", "fill an empty install from a backup"),
    "worker": ("worker", "run jobs from Redis"),
    "manage": ("", "run one of Django's commands"),
}


def start_django() -> None:
    import django

    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "annotation.settings")
    django.setup()


def favour_short_work() -> None:
    """For the server and the worker, whose threads mix long computations with work that someone is waiting for."""
    # After each query, a thread waits this long for one that computes to give way. The default is 5 ms.
    sys.setswitchinterval(0.001)
    # A full collection stops every thread for up to 100 ms. It now skips all that was imported, and comes less often.
    gc.freeze()
    gc.set_threshold(10_000)


def main(argv: list[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    try:
        return manage(argv[1:]) if argv[:1] == ["manage"] else dispatch(argv)
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. Python would complain when it flushes on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except (ValueError, OSError) as error:
        print(f"intentloom: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130


def dispatch(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="intentloom", description="Turn customer messages into a training set.")
    parser.add_argument("--version", action="version", version=version("intentloom"))
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, (module, summary) in COMMANDS.items():
        subparser = subparsers.add_parser(name, help=summary, description=summary.capitalize() + ".")
        if argv[:1] == [name]:
            command = import_module(f"annotation.commands.{module}")
            command.add_arguments(subparser)
            subparser.set_defaults(run=command.run)
    args = parser.parse_args(argv)
    return args.run(args)


def manage(argv: list[str]) -> int:
    from django.core.management import execute_from_command_line

    start_django()
    execute_from_command_line(["intentloom manage", *argv])
    return 0
