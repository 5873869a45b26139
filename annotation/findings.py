"""Keeping the table of findings in step with what jobs find and people settle."""

from collections.abc import Callable, Collection, Sequence
from contextlib import AbstractContextManager

from annotation import bulk
from annotation.models import Finding, Project

# From imports: `utterance`, and `suggestion` or details["state"] for what the later file says;
# details["labels"] for the labels that one file gave one text.
RELABELLED, TWO_LABELS = "relabelled", "two_labels"
# From refits: `answer` is the one that is not honoured, and details["chain"] the ids of those that say the opposite.
# It contradicts other answers, goes against the fixed labels in `intent`, or would join `intent` and `suggestion`.
CONTRADICTION, SPLITS_INTENT, JOINS_INTENTS = "contradiction", "splits_intent", "joins_intents"
CONFLICTS = (CONTRADICTION, SPLITS_INTENT, JOINS_INTENTS)


def key(
    kind: str, *, utterance: int | None = None, intents: Sequence[int | None] = (), answer: int | None = None
) -> str:
    """Such as "mislabelled:u12:i3". The letters say which table an id is from, so that an archive can renumber it."""
    parts = [("u", utterance), *(("i", pk) for pk in intents), ("a", answer)]
    return ":".join([kind, *(f"{letter}{pk}" for letter, pk in parts if pk)])


def settled_keys(project: Project) -> set[str]:
    lists = project.decisions.live().exclude(findings=[]).values_list("findings", flat=True)
    return {key for keys in lists for key in keys}


def mark_settled(project: Project, keys: Sequence[str]) -> None:
    """Bring these findings in line with the decisions that stand."""
    settled = settled_keys(project) if keys else set()
    for chunk in bulk.chunks(keys):
        project.findings.filter(key__in=settled.intersection(chunk)).update(settled=True)
        project.findings.filter(key__in=set(chunk) - settled).update(settled=False)


def replace(
    project: Project, kinds: Collection[str], found: Sequence[Finding], step: Callable[[], AbstractContextManager]
) -> None:
    """Make `found` the project's findings of these kinds, in short transactions. One found again keeps its row."""
    fields = ["score", "intent_id", "suggestion_id", "details"]
    stored = {k: rest for k, *rest in project.findings.filter(kind__in=kinds).values_list("key", *fields)}
    fresh = {finding.key: finding for finding in found}
    for keys in bulk.chunks(list(stored.keys() - fresh.keys())):
        with step():
            project.findings.filter(key__in=keys).delete()
    changed = [finding for k, finding in fresh.items() if [getattr(finding, f) for f in fields] != stored.get(k)]
    for chunk in bulk.chunks(changed, 500):
        with step():
            Finding.objects.bulk_create(
                chunk, update_conflicts=True, update_fields=fields, unique_fields=["project", "key"]
            )
            mark_settled(project, [finding.key for finding in chunk])
