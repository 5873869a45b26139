"""`intentloom audit`: what is wrong with a labelled file, and what a log adds to it. Needs no server."""

import argparse
import json
import sys
from collections.abc import Callable, Sequence
from dataclasses import asdict, fields
from typing import Any

import reclassify
from annotation.commands.reading import add_read_arguments, read_file
from annotation.formats import Dataset, FormatError, labels
from annotation.formats.records import OUT_OF_SCOPE, Record
from reclassify.method import CHOICES, Method

Stage = Callable[..., None]  # says what is being done and, if known, how much of how much


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--log", metavar="FILE", help="also sort these new utterances, and propose intents")
    parser.add_argument("--language", metavar="CODE", help="such as en or fr (default: guessed from the texts)")
    parser.add_argument("--synonyms", metavar="FILE", help="a bot's file whose entities add to those of FILE")
    parser.add_argument(
        "--out-of-scope", action="append", metavar="LABEL", help="a label that is no intent (default: None, oos, ...)"
    )
    parser.add_argument("--json", action="store_true", help="print everything as JSON in place of tables")
    parser.add_argument("--top", type=int, default=50, metavar="N", help="lines per table; 0 for all (default: 50)")
    parser.add_argument("--encoder", metavar="MODEL", help="a sentence model's name or folder")
    parser.add_argument("--words-only", action="store_true", help="use no sentence model")
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="default: 0")

    group = parser.add_argument_group("methods", "The defaults are Intentloom's method. The others are the thesis's.")

    def option(name: str, help: str, **how: Any) -> None:
        default = getattr(Method, name)
        help += f" (default: {default})" if default else ""
        group.add_argument(f"--{name.replace('_', '-')}", default=default, help=help, **how)

    option("scorer", "how an utterance is compared with an intent", choices=CHOICES["scorer"])
    option("word_forms", "what words are reduced to", choices=CHOICES["word_forms"])
    option("remove_stop_words", "leave out the commonest words", action="store_true")
    option("least_score", "a best score under this fits no intent", type=float, metavar="SHARE")
    option("least_gap", "first two scores within this are ambiguous", type=float, metavar="SHARE")
    option("budget", "report at most this share of the utterances, such as 0.01", type=float, metavar="SHARE")
    option("hidden_nodes", "of the network (default: one per intent)", type=int, metavar="N")
    option("epochs", "of the network", type=int, metavar="N")
    option("learning_rate", "of the network", type=float, metavar="RATE")
    option("grouping", "how new intents are formed", choices=CHOICES["grouping"])
    option("clusters", "for kmeans (default: at the elbow)", type=int, metavar="N")
    add_read_arguments(parser)


def run(args: argparse.Namespace) -> int:
    method = Method(**{field.name: getattr(args, field.name) for field in fields(Method) if field.name in args})
    if args.top < 0 or args.seed < 0:
        raise ValueError("--top and --seed take a whole number from 0 up.")
    dataset = read_file(args)
    labelled, refused = _labelled(dataset, args.out_of_scope)
    log = _other_file(args.log, "--log").records if args.log else None
    values = dataset.values + (_other_file(args.synonyms, "--synonyms").values if args.synonyms else [])
    if args.synonyms and len(values) == len(dataset.values):
        raise FormatError(f"{args.synonyms} holds no synonyms. It should be a bot's export, or its entities.")

    from rich.console import Console
    from rich.progress import Progress

    from annotation.commands.audit_tables import tables
    from clustering.encoder import EncoderUnavailable

    options = {
        "language": _language(args, dataset),
        "synonyms": {variant: value.value for value in values for variant in value.synonyms},
        "words_only": args.words_only,
        "method": method,
        "seed": args.seed,
    }
    errors = Console(stderr=True)
    with Progress(console=errors, transient=True, disable=not errors.is_terminal) as bar:

        def stage(title: str, done: int = 0, total: int | None = None) -> None:
            if not done:
                for task in bar.task_ids:
                    bar.remove_task(task)
                bar.add_task(title, total=total)
            bar.update(bar.task_ids[0], completed=done, total=total)

        try:
            results = _results(labelled, refused, log, args.encoder, options, stage)
        except EncoderUnavailable as error:
            raise ValueError(f"{error}\nWith --words-only, the audit runs without it.") from error
    if args.json:
        print(json.dumps(results, indent=2))
    else:
        console = Console(highlight=False, width=None if sys.stdout.isatty() else 160)
        for part in tables(results, args.top or None):
            console.print(part)
    return 0


def _labelled(dataset: Dataset, out_of_scope: list[str] | None) -> tuple[list[Record], list[Record]]:
    """The rows that a person put in an intent, and those that are out of scope."""
    if out_of_scope is None:
        out_of_scope = labels.likely_out_of_scope(dataset)
    none = {name.strip().casefold() for name in out_of_scope}
    labelled, refused = [], []
    spellings: dict[str, str] = {}  # as in a project, names that differ only in case are one intent
    for record in dataset.records:
        name = (record.intent or "").strip()
        if record.aside == OUT_OF_SCOPE or name.casefold() in none - {""}:
            refused.append(record)
        elif name and not record.aside and record.origin != "prediction":
            record.intent = spellings.setdefault(name.casefold(), name)
            labelled.append(record)
    if not labelled:
        raise ValueError(
            "No row has an intent, so there is no label to check. "
            "If the labels are in a column that was missed, name it with --intent-column."
        )
    if refused:
        print(f"Rows taken as out of scope: {len(refused):,}.", file=sys.stderr)
    if left_out := len(dataset.records) - len(labelled) - len(refused):
        print(f"Rows left out for having no intent, or only a predicted one: {left_out:,}.", file=sys.stderr)
    if len(spellings) == 1:
        print("There is only one intent, so no label can be compared with another.", file=sys.stderr)
    return labelled, refused


def _other_file(path: str, option: str) -> Dataset:
    """Read a second file, without the reading options that were meant for the first."""
    parser = argparse.ArgumentParser()
    add_read_arguments(parser)
    try:
        return read_file(parser.parse_args(["--", path]))
    except FormatError as error:
        hint = "Reading options apply to FILE only: give them to `intentloom convert`, and pass its output here."
        raise FormatError(f"{option} {path}: {error}\n{hint}") from error


def _language(args: argparse.Namespace, dataset: Dataset) -> str:
    from clustering.language import guess_language

    if language := args.language or dataset.language or guess_language([record.text for record in dataset.records]):
        return language.lower().replace("_", "-").partition("-")[0]
    raise ValueError("The language cannot be told from the texts. Name it with --language, such as --language en.")


def _results(
    labelled: list[Record],
    refused: list[Record],
    log: list[Record] | None,
    model: str | None,
    options: dict[str, Any],
    stage: Stage,
) -> dict[str, Any]:
    """What `--json` prints. Each text is encoded once, for both steps."""
    texts, intents = [record.text for record in labelled], [record.intent for record in labelled]
    embeddings = None
    if options["method"].needs_encoder and not options["words_only"]:
        from clustering.encoder import Encoder

        stage("Reading the utterances")
        every = texts if log is None else [record.text for record in (*labelled, *log, *refused)]
        folded = reclassify.fold(every, options["synonyms"])
        embeddings = Encoder(model, options["language"]).encode(folded, lambda done, total: stage("", done, total))
    stage("Checking the labels")
    own = None if embeddings is None else embeddings[: len(texts)]
    report = reclassify.examine(texts, intents, embeddings=own, **options)
    results = {"utterances": len(texts), "intents": len(set(intents)), "language": options["language"]}
    results |= _audited(report, labelled)
    if log is not None:
        stage("Sorting the log")
        removed = sorted({finding.index for finding in report.findings if finding.kind == "out_of_scope"})
        new, none = [record.text for record in log], [record.text for record in refused]
        sorted_ = reclassify.triage(
            texts, intents, new, out_of_scope=none, removed=removed, embeddings=embeddings, **options
        )
        results |= _triaged(sorted_, log, [labelled[index] for index in removed])
    return results


def _cited(records: Sequence[Record], positions: Sequence[int]) -> list[dict[str, Any]]:
    return [{"row": records[at].row, "text": records[at].text} for at in positions]


def _audited(report: reclassify.Report, labelled: list[Record]) -> dict[str, Any]:
    findings = [
        {
            **_cited(labelled, [finding.index])[0],
            "intent": labelled[finding.index].intent,
            "kind": finding.kind,
            "suggestion": finding.suggestion,
            "score": round(finding.score, 4),
            "reason": finding.reason,
            "rival": finding.rival,
            "like_own": _cited(labelled, finding.like_own),
            "like_rival": _cited(labelled, finding.like_rival),
        }
        for finding in report.findings
    ]
    whole = [
        asdict(finding) | {"score": round(finding.score, 4), "parts": [_cited(labelled, p) for p in finding.parts]}
        for finding in report.intent_findings
    ]
    return {"findings": findings, "intent_findings": whole}


def _triaged(sorted_: reclassify.Triage, log: list[Record], removed: list[Record]) -> dict[str, Any]:
    records = log + removed
    proposals = [
        {
            "name": proposal.name,
            "keywords": proposal.keywords,
            "representative": records[proposal.representative].text,
            "members": _cited(records, [at for at in proposal.indices if at < len(log)]),
            "taken_out": _cited(records, [at for at in proposal.indices if at >= len(log)]),
        }
        for proposal in sorted_.proposals
    ]
    proposed = {at: proposal.name for proposal in sorted_.proposals for at in proposal.indices}
    rows = [
        {"row": record.row, "text": record.text, "intent": sorted_.intents[at], "proposal": proposed.get(at)}
        | {"confidence": round(sorted_.confidences[at], 4), "closest": sorted_.closest[at]}
        for at, record in enumerate(log)
    ]
    judged = [at for at in proposed if at < len(log) and log[at].intent]
    purity = reclassify.purity([proposed[at] for at in judged], [log[at].intent for at in judged]) if judged else None
    return {"log": rows, "proposals": proposals, "purity": purity, "elbow": sorted_.elbow and asdict(sorted_.elbow)}
