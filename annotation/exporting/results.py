"""A finished export, and what the admin is told about it before the download."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from django.utils.text import slugify

from annotation.formats import Change, Record, write_table
from annotation.models import Project

EXAMPLES = 3  # of each kind of change; the list of changes has them all
EXAMPLE_CHARACTERS = 200


@dataclass
class Result:
    name: str
    media_type: str
    content: bytes
    counts: dict[str, Any]  # always with "rows"
    left_out: list[Change] = field(default_factory=list)
    changed: list[Change] = field(default_factory=list)

    @property
    def report(self) -> dict[str, Any]:
        summaries = {"left_out": _summary(self.left_out), "changed": _summary(self.changed)}
        return self.counts | summaries | {"rows_left_out": len(self.left_out)}

    def list_of_changes(self) -> bytes:
        rows = [("left out", change.reason, change.before, None) for change in self.left_out]
        changed = [("changed", change.reason, change.before, change.after) for change in self.changed]
        return write_table(("what", "reason", "before", "after"), [*changed, *rows], "csv")

    def note(self, changes: Iterable[Change]) -> None:
        """Take in what a format had to do. Synonyms that it has no place for are not rows."""
        for change in changes:
            is_row = change.after is None and not re.search(r"\bsynonyms\b", change.reason)
            (self.left_out if is_row else self.changed).append(change)


def file_stem(project: Project) -> str:
    return slugify(project.name, allow_unicode=True)[:50] or "intentloom"


def label_counts(records: list[Record], suggested: set[str]) -> dict[str, Any]:
    intents = {record.intent for record in records if record.intent}
    return {
        "intents": len(intents),
        "suggested_names": len(intents & suggested),
        "unlabelled": sum(not record.intent and not record.aside for record in records),
        "predictions": sum(record.origin == "prediction" for record in records),
    }


def _summary(changes: list[Change]) -> list[dict[str, Any]]:
    examples: dict[str, list[dict[str, str | None]]] = {}
    for change in changes:
        if len(shown := examples.setdefault(change.reason, [])) < EXAMPLES:
            after = change.after and change.after[:EXAMPLE_CHARACTERS]
            shown.append({"before": change.before[:EXAMPLE_CHARACTERS], "after": after})
    counts = Counter(change.reason for change in changes).most_common()
    return [{"reason": reason, "count": count, "examples": examples[reason]} for reason, count in counts]
