"""The app JSON of LUIS, which is retired and therefore only read."""

from collections.abc import Iterator
from typing import Any

from . import platforms
from .containers import expecting
from .records import Dataset, EntityValue, Record, Span

_ENTITY_LISTS = (
    *("entities", "hierarchicals", "composites", "closedLists", "prebuiltEntities", "patternAnyEntities"),
    "regex_entities",
)


def is_app(document: dict[str, Any]) -> bool:
    return "luis_schema_version" in document


def read(document: dict[str, Any], dataset: Dataset) -> None:
    dataset.name = document.get("name") or dataset.name
    dataset.language = platforms.base_language(document.get("culture") or "") or None
    dataset.intents = [intent["name"] for intent in document["intents"]]
    dataset.entities = [entity["name"] for key in _ENTITY_LISTS for entity in document.get(key) or []]
    for row, utterance in enumerate(document["utterances"], 1):
        with expecting(f"Utterance {row}"):
            spans = list(_spans(utterance.get("entities") or []))
            dataset.records.append(Record(utterance["text"], utterance["intent"], spans, row=row))
    for entity in document.get("closedLists") or []:
        for entry in entity["subLists"]:
            dataset.values.append(EntityValue(entity["name"], entry["canonicalForm"], entry.get("list") or []))


def _spans(marks: list[dict[str, Any]]) -> Iterator[Span]:
    for mark in marks:
        yield Span(mark["startPos"], mark["endPos"] + 1, mark["entity"], role=mark.get("role") or None)
        yield from _spans(mark.get("children") or [])
