"""A project's source rows as records, each under the label that it has today."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import msgspec
from django.db.models import TextField
from django.db.models.functions import Cast
from django.utils.translation import gettext_noop

from annotation import labels
from annotation.exporting.kept import kept_parts
from annotation.formats import Change, Dataset, EntityValue, Record, Span
from annotation.formats.limits import MAX_NAME_CHARACTERS
from annotation.labels import Label
from annotation.models import FIXED, Import, Origin, Placement, Project, SourceRow, State

_read_spans = msgspec.json.Decoder(list[Span]).decode
_read_columns = msgspec.json.Decoder(dict[str, str]).decode


class Source(NamedTuple):
    """A source row, with what is known of its utterance. Spans and columns are still JSON text."""

    utterance: int
    batch: int
    text: str
    spans: str | None
    columns: str | None
    given_state: str
    given_intent: int | None
    corrected: bool
    wording: str
    state: str
    intent: int | None
    origin: str
    confidence: float | None


@dataclass
class Rows:
    dataset: Dataset
    utterances: list[int]  # of each record
    names: dict[int, str]  # of each intent that was ever made
    suggested: set[str]  # the names that no person chose
    changes: list[Change] = field(default_factory=list)
    # Utterances that people took out of their imported intent without putting them in another, with their texts.
    disowned: dict[int, str] = field(default_factory=dict)
    originals: dict[int, str] = field(default_factory=dict)  # of the corrected utterances


def read(project: Project) -> Rows:
    # One query, so that every label is from the same instant.
    sources = list(map(Source._make, _sources(project)))
    names, suggested = _names(project)
    rows = Rows(_without_records(project, names), [], names, suggested)
    undecided = _imported_labels(project, sources)
    for source in _without_repeats(sources):
        label = Label(*source[-4:])
        if (given := undecided.get(source.utterance)) is not None:
            if not given:
                rows.disowned[source.utterance] = source.text
            label = given.get((source.given_state, source.given_intent), label)
        record = Record(
            source.text,
            names[label.intent_id] if label.intent_id else None,
            _read_spans(source.spans) if source.spans else [],
            _read_columns(source.columns) if source.columns else {},
            origin=label.origin or None,
            confidence=label.confidence,
            aside=None if label.state == State.ACTIVE else label.state,
        )
        if source.corrected:
            rows.originals.setdefault(source.utterance, source.text)
            _reword(record, source.wording, rows.changes)
        rows.dataset.records.append(record)
        rows.utterances.append(source.utterance)
    return rows


def _sources(project: Project) -> Iterable[tuple]:
    rows = SourceRow.objects.filter(batch__project=project, batch__status=Import.Status.DONE)
    as_text = [Cast(name, TextField()) for name in ("spans", "columns")]  # msgspec reads these faster than Django
    own: list[Any] = ["utterance", "batch", "text", *as_text, "state", "intent"]
    known = [f"utterance__{name}" for name in ("corrected", "text", "state", "intent", "origin", "confidence")]
    return rows.exclude(utterance__state=State.REMOVED).order_by("pk").values_list(*own, *known)


def _without_repeats(sources: list[Source]) -> Iterator[Source]:
    """Leave out a row that adds nothing to an earlier import's: the same text, with its columns and spans or without.

    Repeats within one file stay, since they say how often customers write a thing.
    """
    if not sources or sources[0].batch == sources[-1].batch:
        yield from sources
        return
    given: Counter[tuple] = Counter()
    seen: Counter[tuple] = Counter()
    for source in sources:
        text = source.utterance if source.corrected else source.text
        key = (text, source.spans, source.columns)
        seen[source.batch, key] += 1
        if seen[source.batch, key] > given[key]:
            given.update({key, (text, source.spans, None), (text, None, source.columns), (text, None, None)})
            yield source


def _imported_labels(project: Project, sources: list[Source]) -> dict[int, dict[tuple[str, int | None], Label]]:
    """For utterances that came labelled and have no fixed label: those of their imported labels that still stand.

    There are two or more where one file disagreed with itself, and none where people have rejected them.
    """
    roots = labels.intent_roots(project)
    exclusions = Placement.objects.filter(decision__project=project, decision__withdrawn=None, excluded=True)
    rejected = {(pk, roots[intent]) for pk, intent in exclusions.values_list("utterance", "intent")}
    first: dict[int, int] = {}
    found: dict[int, dict[tuple[str, int | None], Label]] = defaultdict(dict)
    said: dict[int, set[Label | None]] = defaultdict(set)
    for source in sources:
        if source.origin in FIXED or first.setdefault(source.utterance, source.batch) != source.batch:
            continue
        if source.given_intent or source.given_state != State.ACTIVE:
            given, claim = found[source.utterance], (source.given_state, source.given_intent)
            label = labels.trusted_label(*claim, Origin.IMPORT.value, roots)
            said[source.utterance].add(label)
            if label and (source.utterance, label.intent_id) not in rejected:
                given[claim] = label
    # A lone label that is no longer the utterance's was taken away by a decision.
    return {pk: given if len(said[pk] - {None}) > 1 else {} for pk, given in found.items()}


def _reword(record: Record, text: str, changes: list[Change]) -> None:
    """Give a record its corrected text. A span follows its words where there is no doubt about which they are."""
    before, spans = record.text, record.spans
    record.text, record.spans = text, []
    for span in spans:
        words = before[span.start : span.end]
        if text.count(words) == before.count(words):
            start = -1
            for _ in range(before.count(words, 0, span.start) + 1):
                start = text.find(words, start + 1)
            span.start, span.end = start, start + len(words)
            record.spans.append(span)
    if len(record.spans) < len(spans):
        changes.append(Change(gettext_noop("A correction changed an entity, which loses its mark"), before, text))


def _names(project: Project) -> tuple[dict[int, str], set[str]]:
    """A distinct name for each intent. People's names come first; a suggested one that is taken gets a number."""
    shown = set(project.intents.values_list("pk", flat=True))
    intents = project.all_intents.values_list("pk", "name", "suggested_name")
    names, suggested, taken = {}, set(), set()
    for pk, name, suggestion in sorted(intents, key=lambda row: (row[0] not in shown, not row[1], row[0])):
        stem = spelled = name or suggestion[: MAX_NAME_CHARACTERS - 10] or f"intent {pk}"
        number = 1
        while pk in shown and spelled.casefold() in taken:
            number += 1
            spelled = f"{stem} {number}"
        taken.add(spelled.casefold())
        names[pk] = spelled
        if pk in shown and not name:
            suggested.add(spelled)
    return names, suggested


def _without_records(project: Project, names: dict[int, str]) -> Dataset:
    described = {names[pk]: text for pk, text in project.intents.order_by("pk").values_list("pk", "description")}
    values = [EntityValue(*row) for row in project.synonyms.order_by("pk").values_list("entity", "value", "synonyms")]
    return Dataset(
        intents=list(described),
        descriptions={name: text for name, text in described.items() if text},
        entities=list(dict.fromkeys(value.entity for value in values if value.entity)),
        values=values,
        language=project.language,
        name=project.name,
        kept=kept_parts(project, names),
    )


def choose(rows: Rows, least_confidence: float | None) -> tuple[list[tuple[int, Record]], list[Change]]:
    """The records that are sure enough, each with its utterance, and why the others stay behind."""
    chosen, left_out = [], []
    for pk, record in zip(rows.utterances, rows.dataset.records, strict=True):
        if least_confidence != 0 and (reason := _doubt(record, least_confidence)):
            left_out.append(Change(reason, record.text, None))
        else:
            chosen.append((pk, record))
    return chosen, left_out


def _doubt(record: Record, least_confidence: float | None) -> str | None:
    if record.aside == State.JUNK:
        return gettext_noop("Set aside as junk")
    if not record.intent and not record.aside:
        return gettext_noop("Not sorted into an intent yet")
    if record.origin != "prediction":
        return None
    if least_confidence is None:
        return gettext_noop("A prediction that nobody has confirmed")
    return gettext_noop("A prediction that is not sure enough") if (record.confidence or 0) < least_confidence else None
