"""The intent CSV of Dialogflow CX."""

import re

from . import delimited, dialogflow_es, limits, platforms
from .platforms import Fix, Rules
from .records import Change, Dataset, FormatError, Record, Span, Written
from .texts import chunks

_HEADER = ("Intent Display Name", "Language", "Phrase")
_MARKUP = re.compile(r"\(([^()]+)\)\[@([^\[\],]+)(?:,\s*([^\[\]]*))?\]")
_RULES = Rules(
    "Dialogflow CX",
    spell=platforms.one_line,
    fixes=(
        platforms.ONE_LINE,
        Fix("Dialogflow would read these brackets as an entity, so a space parts them", re.compile(r"\)(?=\[)"), ") "),
    ),
    out_of_scope="Default Negative Intent",
    longest_text=768,
    most_intents=10_000,
    most_per_intent=2_000,
)


def is_export(dataset: Dataset) -> bool:
    return {name.casefold() for name in _HEADER} <= {name.casefold() for name in dataset.column_names}


def complete(dataset: Dataset) -> None:
    """Finish what the table reader began: rows inherit the name and the language above them, and have markup."""
    column = next(name for name in dataset.column_names if name.casefold() == "language")
    intent, language = None, ""
    for record in dataset.records:
        limits.check_text(record.text, record.row, most=5 * limits.MAX_TEXT_CHARACTERS)
        intent = record.intent = (record.intent or "").strip() or intent
        language = record.columns["language"] = record.columns.pop(column, language)
        record.text, record.spans = _parse(record.text)
        if intent is None and dataset.options.intent_column != -1:
            raise FormatError(f"Row {record.row}: the first phrase has no intent.")
    languages = list(dict.fromkeys(record.columns["language"] for record in dataset.records))
    dataset.language = platforms.base_language(languages[0]) or None
    if len(languages) > 1:
        dataset.languages = languages
    else:
        for record in dataset.records:
            del record.columns["language"]


def _parse(phrase: str) -> tuple[str, list[Span]]:
    text, spans, done = "", [], 0
    for match in _MARKUP.finditer(phrase):
        text += phrase[done : match.start()]
        spans.append(dialogflow_es.span(len(text), len(text) + len(match[1]), match[2].strip(), match[3]))
        text, done = text + match[1], match.end()
    return text + phrase[done:], spans


def _phrase(record: Record, changes: list[Change]) -> str:
    if not record.spans:
        return record.text
    phrase, marked = "", 0
    for words, spans in chunks(record):
        if spans and not re.search(r"[()]", words):
            entity = re.sub(r"[^\w.-]", "_", spans[0].entity)
            parameter = re.sub(r"[^\w-]", "_", spans[0].role or entity.removeprefix("sys."))
            words, marked = f"({words})[@{entity}, {parameter}]", marked + 1
        phrase += words
    if marked < len(record.spans):
        changes.append(Change("Entities that overlap, or hold brackets, lose their marks", record.text, phrase))
    return phrase


def write(dataset: Dataset) -> Written:
    records, changes = platforms.fit(dataset, _RULES)
    default = platforms.language_of(dataset, changes)
    groups: dict[tuple[str, str], list[str]] = {}
    for intent, members in platforms.by_intent(records).items():
        for record in members:
            groups.setdefault((intent, platforms.own_language(record) or default), []).append(_phrase(record, changes))
    rows = [
        (*(("", "") if at else place), phrase) for place, phrases in groups.items() for at, phrase in enumerate(phrases)
    ]
    return Written(delimited.write_rows([_HEADER, *rows]).encode(), changes)
