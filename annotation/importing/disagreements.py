"""Where files disagree with each other, or with the project."""

from itertools import groupby
from operator import itemgetter

from django.db.models import Count

from annotation import findings, labels
from annotation.models import (
    Finding,
    Import,
    Origin,
    Project,
    SourceRow,
)


def disagreements(project: Project) -> list[Finding]:
    """Texts that one file gives two labels, and labels in later files that differ from the project's."""
    done = SourceRow.objects.filter(batch__project=project, batch__status=Import.Status.DONE)
    repeated = done.values("utterance").annotate(times=Count("pk")).filter(times__gt=1).values("utterance")
    fields = ["utterance", "batch", "state", "intent", "utterance__state", "utterance__intent", "utterance__origin"]
    rows = done.filter(utterance__in=repeated).order_by("utterance", "pk").values_list(*fields)
    roots, found = labels.intent_roots(project), []
    for pk, group in groupby(rows, itemgetter(0)):
        sources = list(group)
        _, first, _, _, *now, origin = sources[0]
        said = {(s[1] == first, label[:2]) for s in sources if (label := labels.trusted_label(s[2], s[3], "", roots))}
        own = sorted((label for in_first, label in said if in_first), key=str)
        common = {"project": project, "utterance_id": pk, "intent_id": now[1]}
        if len(own) > 1 and origin != Origin.DECISION:
            key = findings.key(findings.TWO_LABELS, utterance=pk)
            found.append(Finding(kind=findings.TWO_LABELS, key=key, details={"labels": [*map(list, own)]}, **common))
        for state, intent in {label for in_first, label in said if not in_first} - {tuple(now)}:
            if len(own) < 2 or origin == Origin.DECISION or (state, intent) not in own:
                key = findings.key(f"{findings.RELABELLED}-{state}", utterance=pk, intents=[intent])
                details = {"state": state}
                found.append(
                    Finding(kind=findings.RELABELLED, key=key, suggestion_id=intent, details=details, **common)
                )
    return found
