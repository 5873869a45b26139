"""What holds of every dataset, whichever reader made it: tidy strings, spans inside their texts, and the limits."""

from dataclasses import replace
from typing import Any

from . import limits, platforms
from .records import Dataset, EntityValue, FormatError, Record, Span
from .tables import cell_text
from .texts import tidy, tidy_record

_MOST_NOTES = 20


def finish(dataset: Dataset, language: str | None) -> None:
    limits.check(len(dataset.records), limits.MAX_ROWS, "rows")
    limits.check_unzipped(sum(len(record.text) for record in dataset.records if isinstance(record.text, str)))
    names: dict[str, str | None] = {}
    stray: list[int] = []
    for position, record in enumerate(dataset.records):
        if type(record.text) is not str:
            raise FormatError(f"Row {record.row}: the text is {_string(record.text)[:40] or 'missing'}, not a string.")
        if len(record.text) > limits.MAX_TEXT_CHARACTERS:
            limits.check_text(record.text.strip(), record.row)
        if record.intent is not None:
            name = cell_text(record.intent)
            record.intent = names[name] if name in names else names.setdefault(name, _name(name, record.row))
        if record.spans and not _keep_sound_spans(record):
            stray.append(record.row)
        if record.columns and not dataset.column_names:  # a table's cells are tidy already
            record.columns = {name: _string(cell) for name, cell in record.columns.items()}
        dataset.records[position] = tidy_record(record)
    _note_rows(dataset, "Passed over entity marks that lie outside their text", stray)
    _note_rows(
        dataset, "Passed over rows that have no text", [record.row for record in dataset.records if not record.text]
    )
    _keep(dataset, _chosen_language(dataset, language))
    if not dataset.records and not dataset.values:
        raise FormatError("The file holds no utterances.")
    dataset.intents = _distinct([*dataset.intents, *dict.fromkeys(record.intent for record in dataset.records)])
    marked = dict.fromkeys(span.entity for record in dataset.records for span in record.spans)
    dataset.entities = _distinct(dataset.entities or [name for name in marked if not name.startswith("sys.")])
    _tidy_the_rest(dataset)


def _string(value: Any) -> str:
    return tidy(cell_text(value))


def _detail(value: Any) -> str | None:
    return None if value is None else _string(value) or None


def _distinct(names: list[Any]) -> list[str]:
    return list(dict.fromkeys(filter(None, map(_string, names))))


def _name(name: str, row: int) -> str | None:
    if len(name := tidy(name)) > limits.MAX_NAME_CHARACTERS:
        raise FormatError(
            f"Row {row}: the intent's name has {len(name):,} characters; the limit is {limits.MAX_NAME_CHARACTERS}. "
            "Is this the right column?"
        )
    return name or None


def _keep_sound_spans(record: Record) -> bool:
    """Drop the spans that do not fit the text, and say whether all did."""
    given = record.spans
    record.spans = [
        Span(span.start, span.end, entity, _detail(span.value), _detail(span.role), _detail(span.group))
        for span in given
        if type(span.start) is type(span.end) is int
        and 0 <= span.start < span.end <= len(record.text)
        and (entity := _string(span.entity))
    ]
    return len(record.spans) == len(given)


def _note_rows(dataset: Dataset, what: str, rows: list[int]) -> None:
    if rows:
        more = f" and {len(rows) - 5:,} more" if len(rows) > 5 else ""
        dataset.notes.append(f"{what}: row {', '.join(map(str, rows[:5]))}{more}.")


def _chosen_language(dataset: Dataset, language: str | None) -> set[str] | None:
    """The codes to keep, or None for all."""
    if not language or not dataset.languages:
        return None
    codes = {code for code in dataset.languages if language in (code, platforms.base_language(code))}
    if not codes:
        raise FormatError(f"The file has no “{language}”. Its languages are: {', '.join(dataset.languages)}.")
    dataset.language = platforms.base_language(language)
    dataset.options = replace(dataset.options, language=language)
    return codes


def _keep(dataset: Dataset, languages: set[str] | None) -> None:
    """Keep the records that have a text in a wanted language, and the answers between them."""
    kept = [
        position
        for position, record in enumerate(dataset.records)
        if record.text and (languages is None or record.columns.get("language") in languages)
    ]
    if len(kept) < len(dataset.records):
        moved = {old: new for new, old in enumerate(kept)}
        dataset.records = [dataset.records[position] for position in kept]
        dataset.constraints = [
            replace(pair, left=moved[pair.left], right=moved[pair.right])
            for pair in dataset.constraints
            if pair.left in moved and pair.right in moved
        ]


def _tidy_the_rest(dataset: Dataset) -> None:
    dataset.name = _string(dataset.name)
    dataset.language = dataset.language and _string(dataset.language)
    dataset.languages = _distinct(dataset.languages)
    dataset.descriptions = {_string(name): _string(text) for name, text in dataset.descriptions.items()}
    dataset.values = [
        EntityValue(_string(one.entity), _string(one.value), _distinct(one.synonyms)) for one in dataset.values
    ]
    for constraint in dataset.constraints:
        constraint.comment = _string(constraint.comment)
    dataset.doubts = {option: tidy(doubt) for option, doubt in dataset.doubts.items()}
    dataset.notes = [tidy(note) for note in dataset.notes]
    if len(dataset.notes) > _MOST_NOTES:
        dataset.notes[_MOST_NOTES:] = [f"And {len(dataset.notes) - _MOST_NOTES:,} more notes."]
