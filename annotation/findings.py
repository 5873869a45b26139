"""Keeping the table of findings in step with what jobs find and people settle."""

from collections.abc import Callable, Collection, Sequence
from contextlib import AbstractContextManager
from itertools import count

from annotation import bulk
from annotation.models import Answer, Finding, Project

# From imports: `utterance`, and `suggestion` or details["state"] for what the later file says;
# details["labels"] for the labels that one file gave one text.
RELABELLED, TWO_LABELS = "relabelled", "two_labels"
# From refits: `answer` is the one that is not honoured, and details["chain"] the ids of those that say the opposite.
# It contradicts other answers, goes against the fixed labels in `intent`, or would join `intent` and `suggestion`.
CONTRADICTION, SPLITS_INTENT, JOINS_INTENTS = "contradiction", "splits_intent", "joins_intents"
CONFLICTS = (CONTRADICTION, SPLITS_INTENT, JOINS_INTENTS)
# From the audit: `utterance` is in `intent`, and `suggestion` is the best other one. details["own"] and ["rival"] are
# the nearest utterances of each. The three kinds share one key, so that a label is never doubted twice.
MISLABELLED, AMBIGUOUS, OUT_OF_SCOPE = "mislabelled", "ambiguous", "out_of_scope"
DOUBTS, DOUBT_KEY = (MISLABELLED, AMBIGUOUS, OUT_OF_SCOPE), "label"
# From the audit too, about `intent`, whose examples are in details["own"]. It overlaps the larger `suggestion`, with
# details["rival"]; or its second topic is details["members"], with ["keywords"] and ["name"]; or it is too small.
OVERLAP, TWO_TOPICS, TOO_FEW = "overlap", "two_topics", "too_few"
# From triage: details["members"], most typical first, make a new intent, with ["keywords"] and ["name"], and with
# `suggestion` as the closest existing one; or they fit nothing. Rejecting either settles a key for each member.
PROPOSAL, STRAYS = "proposal", "strays"
CHECKED = (*DOUBTS, OVERLAP, TWO_TOPICS, TOO_FEW, PROPOSAL, STRAYS)
# From a person: `answer`.
FLAGGED = "flagged"

FINDINGS_PER_WRITE = 100  # through the ORM, a finding costs several times what a row does in `bulk`


def key(
    kind: str, *, utterance: int | None = None, intents: Sequence[int | None] = (), answer: int | None = None
) -> str:
    """Such as "overlap:i3:i8". The letters say which table an id is from, so that an archive can renumber it."""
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
        if flags := [key for key in chunk if key.startswith(FLAGGED)]:
            for done in (True, False):
                answers = project.findings.filter(key__in=flags, settled=done).values("answer")
                Answer.objects.filter(pk__in=answers).update(flagged=not done)


def raise_flags(project: Project) -> None:
    """Give each flagged answer a finding. One that is flagged again after a review gets a new key."""
    waiting = project.findings.filter(kind=FLAGGED, settled=False).values("answer")
    answers = list(project.answers.live().filter(flagged=True).exclude(pk__in=waiting).values_list("pk", flat=True))
    settled, found = settled_keys(project) if answers else set(), []
    for pk in answers:
        keys = (key(f"{FLAGGED}-{turn}", answer=pk) for turn in count(1))
        found.append(
            Finding(project=project, kind=FLAGGED, key=next(k for k in keys if k not in settled), answer_id=pk)
        )
    Finding.objects.bulk_create(found, ignore_conflicts=True)


def replace(
    project: Project, kinds: Collection[str], found: Sequence[Finding], step: Callable[[], AbstractContextManager]
) -> None:
    """Make `found` the project's findings of these kinds, in short transactions. One found again keeps its row."""
    fields = ["kind", "score", "utterance_id", "intent_id", "suggestion_id", "details"]
    stored = {k: rest for k, *rest in project.findings.filter(kind__in=kinds).values_list("key", *fields)}
    fresh = {finding.key: finding for finding in found}
    for keys in bulk.portions(list(stored.keys() - fresh.keys())):
        with step():
            project.findings.filter(key__in=keys).delete()
    changed = [finding for k, finding in fresh.items() if [getattr(finding, f) for f in fields] != stored.get(k)]
    for chunk in bulk.chunks(changed, FINDINGS_PER_WRITE):
        with step():
            Finding.objects.bulk_create(
                chunk, update_conflicts=True, update_fields=fields, unique_fields=["project", "key"]
            )
            mark_settled(project, [finding.key for finding in chunk])
