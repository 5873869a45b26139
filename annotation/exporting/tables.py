"""The exports that are plain tables: the answers, and what has changed since an import."""

from collections import Counter, defaultdict
from typing import Any

from annotation.exporting import rows
from annotation.exporting.options import Options
from annotation.exporting.results import Result, file_stem
from annotation.formats import WRITERS, Record, text_key, write_table
from annotation.models import Import, Project, State, Verdict

CONSTRAINTS = {Verdict.SAME.value: "MUST-LINK", Verdict.DIFFERENT.value: "CANNOT-LINK"}
ANSWER_COLUMNS = ("left", "right", "constraint", "author", "time", "comment", "flagged", "status")
CHANGE_COLUMNS = ("change", "text", "intent", "previous_intent", "origin", "confidence", "aside")


def _result(project: Project, options: Options, header: tuple[str, ...], table: list[Any], **counts: int) -> Result:
    writer = WRITERS[options.format]
    name = f"{file_stem(project)}-{options.content}.{writer.extension}"
    return Result(name, writer.media_type, write_table(header, table, options.format), {"rows": len(table), **counts})


def answers(project: Project, options: Options) -> Result:
    """Every Same and Different that stands. `status` says whether the labels honour it."""
    shown = project.answers.shown()
    overruled = set(project.decisions.overruled_answers())
    disputed = set(project.findings.open().exclude(answer=None).values_list("answer", flat=True))
    fields = ("pk", "left__text", "right__text", "verdict", "author__username", "created", "comment", "flagged")
    table, skips = [], 0
    for pk, left, right, verdict, author, time, *notes in shown.order_by("pk").values_list(*fields):
        if verdict in CONSTRAINTS:
            status = "overruled" if pk in overruled else "disputed" if pk in disputed else "standing"
            table.append(
                (left, right, CONSTRAINTS[verdict], author, time.isoformat(timespec="seconds"), *notes, status)
            )
        else:
            skips += 1
    return _result(project, options, ANSWER_COLUMNS, table, skips=skips)


def changes(project: Project, options: Options) -> Result:
    """What to do, by hand, to a bot that was trained on an import and whose upload only adds."""
    batch, found = options.baseline(project), rows.read(project)
    before = _labels_in(batch)
    chosen, left_out = rows.choose(found, options.least_confidence)
    now: dict[int, dict[str | None, Record]] = defaultdict(dict)
    for pk, record in chosen:
        now[pk].setdefault(record.intent, record)
    standing = set(project.intents.values_list("pk", flat=True))
    declared = batch.declarations.order_by("pk").values_list("name", "intent")
    renamed = {old: found.names[pk] for old, pk in declared if pk in standing and found.names[pk] != old}
    table: list[tuple] = [("renamed", None, new, old, None, None, None) for old, new in renamed.items()]
    today = {old.casefold(): new for old, new in renamed.items()}
    for pk, record in dict(zip(found.utterances, found.dataset.records, strict=True)).items():
        was = {name and today.get(name.casefold(), name): (name, text) for name, text in before.get(pk, {}).items()}
        if record.aside == State.JUNK or (pk in found.disowned and pk not in now):
            table += [("removed", text, None, name, None, None, record.aside) for name, text in was.values()]
        elif pk in now:
            table += _differences(was, now[pk], decided=record.origin != "prediction" or pk in found.disowned)
    counts = Counter(row[0] for row in table)
    order = ("renamed", "removed", "moved", "added")
    table.sort(key=lambda row: order.index(row[0]))
    result = _result(project, options, CHANGE_COLUMNS, table, **{kind: counts[kind] for kind in order})
    known = {text_key(text) for labelled in before.values() for text in labelled.values()}
    result.left_out = [change for change in left_out if text_key(change.before) not in known]
    result.counts["suggested_names"] = len({row[2] for row in table} & found.suggested)
    return result


def _labels_in(batch: Import) -> dict[int, dict[str | None, str]]:
    """The text of each example under each of its labels; None is out of scope. A bot's guesses are no examples."""
    out_of_scope = {name.strip().casefold() for name in batch.out_of_scope}
    found: dict[int, dict[str | None, str]] = defaultdict(dict)
    sources = batch.rows.order_by("pk") if batch.trusted else batch.rows.none()
    for pk, text, label, state in sources.values_list("utterance", "text", "label", "state"):
        if state == State.OUT_OF_SCOPE or (label or "").casefold() in out_of_scope:
            found[pk].setdefault(None, text)
        elif label and state == State.ACTIVE:
            found[pk].setdefault(label, text)
    return found


def _differences(
    was: dict[str | None, tuple[str | None, str]], now: dict[str | None, Record], decided: bool
) -> list[tuple]:
    """The rows of the change list for one utterance. A prediction adds a text, but never moves one."""
    reworded = any(text_key(text) != text_key(record.text) for _, text in was.values() for record in now.values())
    if was and not decided and not reworded:
        return []
    same = set() if reworded else {(name or "").casefold() for name in was} & {(name or "").casefold() for name in now}
    leaving = [example for name, example in was.items() if (name or "").casefold() not in same]
    table = []
    for record in (record for name, record in now.items() if (name or "").casefold() not in same):
        previous, change = (leaving.pop(0)[0], "moved") if leaving and not reworded else (None, "added")
        table.append((change, record.text, record.intent, previous, record.origin, record.confidence, record.aside))
    return table + [("removed", text, None, name, None, None, None) for name, text in leaving]
