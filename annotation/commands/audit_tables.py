"""The results of `intentloom audit`, laid out for a terminal."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from rich import box
from rich.console import RenderableType
from rich.table import Column, Table
from rich.text import Text

KINDS = {
    "mislabelled": "likely wrong",
    "ambiguous": "ambiguous",
    "out_of_scope": "fits no intent",
    "overlap": "overlap",
    "two_topics": "two topics",
    "too_few": "too few examples",
}
LONGEST_TEXT = 200
BAR = 40


def tables(results: dict[str, Any], top: int | None) -> Iterator[RenderableType]:
    findings = results["findings"]
    counts = Counter(finding["kind"] for finding in findings)
    found = ", ".join(f"{KINDS[kind]} {counts[kind]:,}" for kind in KINDS if counts[kind]) or "no doubtful label"
    size = f"{results['utterances']:,} utterances in {results['intents']:,} intents"
    yield Text(f"{size}, language {results['language']}: {found}.")
    heads = [
        "Row",
        "Finding",
        "Score",
        "Utterance",
        "Labelled, and its nearest example",
        "Other intent, and its nearest",
    ]
    yield from _table("Labels, surest first", heads, [*map(_label, findings)], top)
    heads = ["Finding", "Intents", "Examples"]
    yield from _table("Intents", heads, [*map(_intent, results["intent_findings"])], top)
    if "log" in results:
        yield from _log(results, top)


def _text(text: str, style: str = "") -> Text:
    """A user's words: no markup of rich's, and no control character that a terminal would obey."""
    plain = Text(re.sub(r"[\s\x00-\x1f\x7f-\x9f]+", " ", text), style)
    plain.truncate(LONGEST_TEXT, overflow="ellipsis")
    return plain


def _lines(*lines: Text) -> Text:
    return Text("\n").join(lines)


def _table(
    title: str, heads: list[str], rows: Sequence[Sequence[Text | str]], top: int | None
) -> Iterator[RenderableType]:
    if not rows:
        return
    yield Text(f"\n{title}", "bold")
    table = Table(*(Column(head, overflow="fold") for head in heads), box=box.HORIZONTALS, show_lines=True)
    for row in rows[:top]:
        table.add_row(*row)
    yield table
    if more := len(rows) - table.row_count:
        yield Text(f"{more:,} more: --top 0 shows all.")


def _label(finding: dict[str, Any]) -> list[Text | str]:
    sides = ((finding["intent"], finding["like_own"]), (finding["rival"], finding["like_rival"]))
    return [
        str(finding["row"]),
        "under two intents" if finding["reason"] == "same_text" else KINDS[finding["kind"]],
        f"{finding['score']:.2f}",
        _text(finding["text"]),
        *(_lines(_text(name, "bold"), *(_text(row["text"], "dim") for row in like[:1])) for name, like in sides),
    ]


def _intent(finding: dict[str, Any]) -> list[Text | str]:
    examples = (_text(" | ".join(row["text"] for row in part[:2])) for part in finding["parts"] if part)
    return [KINDS[finding["kind"]], _lines(*(_text(name, "bold") for name in finding["intents"])), _lines(*examples)]


def _log(results: dict[str, Any], top: int | None) -> Iterator[RenderableType]:
    log, proposals = results["log"], results["proposals"]
    fit, proposed = (sum(row[key] is not None for row in log) for key in ("intent", "proposal"))
    yield Text(
        f"\nOf the log's {len(log):,} rows, {fit:,} fit an existing intent, {proposed:,} make {len(proposals):,} new "
        f"ones, and {len(log) - fit - proposed:,} fit nothing. --json gives each row's intent."
    )
    rows: list[list[Text | str]] = [
        [
            _text(proposal["name"], "bold"),
            f"{len(proposal['members']) + len(proposal['taken_out']):,}",
            _text(", ".join(proposal["keywords"])),
            _text(proposal["representative"]),
        ]
        for proposal in proposals
    ]
    yield from _table("New intents, largest first", ["Name", "Rows", "Keywords", "Representative"], rows, top)
    if results["purity"] is not None:
        yield Text(f"Purity of the new intents, by the log's own labels: {results['purity']:.2f}.")
    if elbow := results["elbow"]:
        yield Text("\nVariance by number of clusters", "bold")
        for count, variance in zip(elbow["clusters"], elbow["variances"], strict=True):
            bar = "█" * round(BAR * variance / (max(elbow["variances"]) or 1))
            yield Text(f"{count:>5}  {variance:.3f}  {bar}{'  ← the elbow' if count == elbow['chosen'] else ''}")
