"""`intentloom simulate`: play an expert from a file's labels."""

import argparse
import json
import os
import sys
from collections.abc import Callable
from itertools import product
from pathlib import Path

from annotation.commands.reading import add_read_arguments, read_file
from clustering.language import guess_language
from clustering.published.method import FACTORS, Method

PAPER_GRID = FACTORS | {"vectors": ("tfidf", "spacy")}
PAPER_REPEATS = 5
PLOT_SUFFIXES = (".png", ".svg", ".pdf")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_read_arguments(parser)
    parser.add_argument("--language", metavar="CODE", help="such as en or fr (default: guessed from the texts)")

    group = parser.add_argument_group("the expert")
    group.add_argument("--error-rate", type=_rate, default=0.0, metavar="SHARE", help="of wrong answers, such as 0.1")
    group.add_argument("--answers", type=_from(1), metavar="N", help="stop here (default: when nothing is left to ask)")
    group.add_argument(
        "--batch", type=_from(1), metavar="N", help="answers per round (default: 5 or more; published: 50)"
    )
    group.add_argument("--repeats", type=_from(1), metavar="N", help="runs of each setting (default: 1; for a grid, 5)")
    group.add_argument("--seed", type=_from(0), default=0, metavar="N", help="of the first run (default: 0)")

    group = parser.add_argument_group(
        "published methods", "Any of these replaces the default engine. Several levels of a factor make a grid."
    )
    for factor, levels in FACTORS.items():
        choices = f"{', '.join(levels)} (default: {getattr(Method, factor)})"
        group.add_argument(f"--{factor}", nargs="+", choices=levels, metavar="LEVEL", help=choices)
    group.add_argument("--clusters", type=int, metavar="N", help="default: the number of intents in the file")
    group.add_argument("--grid", action="store_true", help="take the paper's levels for each factor that is not given")
    group.add_argument("--with-default", action="store_true", help="run the default engine as well")
    group.add_argument("--jobs", type=_from(1), default=1, metavar="N", help="runs at a time (default: 1)")

    group = parser.add_argument_group("results")
    group.add_argument("--classifier", action="store_true", help="also cross-validate a classifier on the clusters")
    group.add_argument("--json", action="store_true", help="print JSON in place of tables")
    group.add_argument("--csv", type=Path, metavar="OUT", help="write one line per round")
    group.add_argument("--plot", type=Path, metavar="OUT", help="draw the curves, as .png, .svg or .pdf")


def _from(least: int) -> Callable[[str], int]:
    def whole_number(text: str) -> int:
        if not text.isdecimal() or int(text) < least:
            raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from {least} up")
        return int(text)

    return whole_number


def _rate(text: str) -> float:
    try:
        if 0 <= float(text) <= 0.5:
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"{text!r} is not a share from 0 to 0.5; one wrong answer in ten is 0.1")


def run(args: argparse.Namespace) -> int:
    _check_outputs(args)
    dataset = read_file(args)
    labelled = [(record.text, record.intent) for record in dataset.records if record.intent and not record.aside]
    texts, intents = [text for text, _ in labelled], [intent for _, intent in labelled]
    count = len(set(intents))
    if count < 2:
        raise ValueError(
            f"The simulated expert answers from the file's labels, and needs two intents or more; there are {count}. "
            "If the labels are in a column that was missed, name it with --intent-column."
        )
    if left_out := len(dataset.records) - len(labelled):
        print(f"Rows left out for having no intent: {left_out:,}.", file=sys.stderr)
    language = args.language or dataset.language or guess_language(texts)
    if not language:
        raise ValueError("The language cannot be told from the texts. Name it with --language, such as --language en.")
    language = language.lower().replace("_", "-").partition("-")[0]
    methods = _methods(args, count)

    import pandas as pd
    from rich.console import Console
    from rich.progress import track

    from clustering.encoder import EncoderUnavailable
    from clustering.simulation.report import report, tables
    from clustering.simulation.runs import Plan, simulate

    repeats = args.repeats or (PAPER_REPEATS if len([*filter(None, methods)]) > 1 else 1)
    plan = Plan(language, repeats, args.error_rate, args.answers, args.batch, args.seed, args.classifier)
    try:
        runs = simulate(texts, intents, methods, plan, args.jobs)
    except EncoderUnavailable as error:
        raise ValueError(f"{error}\nWith --vectors tfidf, a published method runs without it.") from error
    errors, done = Console(stderr=True), list[pd.DataFrame]()
    total = len(methods) * repeats
    for table in track(runs, "Simulating", total, console=errors, transient=True, disable=not errors.is_terminal):
        if args.csv:  # run by run, so that a grid that is interrupted leaves what it had
            table.to_csv(args.csv, index=False, header=not done, mode="a" if done else "w")
        done.append(table)
    rounds = pd.concat(done, ignore_index=True)
    if args.plot:
        from clustering.simulation.plot import draw

        draw(rounds).savefig(args.plot)
    results = report(rounds)
    if args.json:
        given = {"utterances": len(texts), "intents": count, "language": language, "error_rate": args.error_rate}
        print(json.dumps(given | results, indent=2))
    else:
        print(
            f"{len(texts):,} utterances in {count:,} intents, language {language}, {args.error_rate * 100:g}% wrong "
            f"answers, {'one run' if repeats == 1 else f'means of {repeats} runs'}\n"
        )
        Console(highlight=False).print(*tables(results))
    return 0


def _methods(args: argparse.Namespace, intents: int) -> list[Method | None]:
    if not (args.grid or args.clusters is not None or any(getattr(args, factor) for factor in FACTORS)):
        return [None]
    levels = [
        dict.fromkeys(getattr(args, factor) or (PAPER_GRID[factor] if args.grid else [getattr(Method, factor)]))
        for factor in FACTORS
    ]
    clusters, batch = intents if args.clusters is None else args.clusters, args.batch or Method.batch
    published = [
        Method(preprocessing, vectors, sampling, clustering, clusters, batch)
        for preprocessing, vectors, sampling, clustering in product(*levels)
    ]
    return [None, *published] if args.with_default else [*published]


def _check_outputs(args: argparse.Namespace) -> None:
    """A grid takes minutes, so a path that cannot be used is refused first."""
    if args.plot and args.plot.suffix.lower() not in PLOT_SUFFIXES:
        raise ValueError(f"The plot's name must end in one of {', '.join(PLOT_SUFFIXES)}.")
    for path in filter(None, (args.csv, args.plot)):
        if path.is_dir() or not path.parent.is_dir() or not os.access(path if path.exists() else path.parent, os.W_OK):
            raise ValueError(f"Cannot write {path}: it must be a file in a folder that exists and is writable.")
        if path.exists() and args.file != "-" and path.samefile(args.file):
            raise ValueError(f"{path} is the file being read. Choose another name for the results.")
