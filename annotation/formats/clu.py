"""The project JSON of Azure's conversational language understanding (CLU). Its offsets count UTF-16 units."""

import re
from collections.abc import Set
from dataclasses import replace
from typing import Any

from . import containers, platforms, revision
from .platforms import Rules
from .records import Change, Dataset, EntityValue, FormatError, Record, Span, Written
from .revision import Bot, Example
from .texts import outermost

_MOST_ENTITIES = 350
# CLU wants a region with these languages, and takes the others bare.
_LOCALES = {"en": "en-us", "pt": "pt-br", "zh": "zh-hans"}


def _units(text: str) -> int:
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def _characters(text: str, units: int) -> int:
    return len(text.encode("utf-16-le", "surrogatepass")[: 2 * units].decode("utf-16-le", "replace"))


def _spell(name: str) -> str:
    spelled = re.sub(r"[\s:$&%*()+~#/?]+", "_", platforms.unaccented(name))
    return spelled if spelled == name else spelled.strip("_")


_RULES = Rules(
    "CLU",
    spell=_spell,
    fixes=(platforms.ONE_LINE,),
    out_of_scope="None",
    one_intent_per_text=True,
    measure=_units,
    longest_name=50,
    longest_text=500,
    most_intents=499,  # and None
    most_examples=50_000,
)


def is_project(document: dict[str, Any]) -> bool:
    return "projectFileVersion" in document or isinstance(document.get("assets"), dict)


def is_utterance_list(document: list[Any]) -> bool:
    """A bare list of utterances is a plain table, unless it marks entities in CLU's way."""
    match next((row["entities"] for row in document if isinstance(row, dict) and row.get("entities")), None):
        case [{"category": _, "offset": _}, *_]:
            return True
    return False


def _bot(document: dict[str, Any]) -> Bot:
    assets = document["assets"]
    language = (document.get("metadata") or {}).get("language") or ""
    bot = Bot([], [intent["category"] for intent in assets.get("intents") or []], [language])
    for row, utterance in enumerate(assets["utterances"], 1):
        with containers.expecting(f"Utterance {row}"):
            record = Record(utterance["text"], utterance["intent"])
            for entity in utterance.get("entities") or []:
                start, end = entity["offset"], entity["offset"] + entity["length"]
                record.spans.append(
                    Span(_characters(record.text, start), _characters(record.text, end), entity["category"])
                )
            if utterance.get("dataset"):
                record.columns["dataset"] = utterance["dataset"]
            bot.examples.append(Example(record, utterance.get("language") or language, utterance))
    bot.languages = list(dict.fromkeys([language, *(example.language for example in bot.examples)]))
    return bot


def read(document: dict[str, Any], dataset: Dataset) -> None:
    revision.to_records(_bot(document), dataset)
    dataset.name = (document.get("metadata") or {}).get("projectName") or dataset.name
    for entity in document["assets"].get("entities") or []:
        dataset.entities.append(entity["category"])
        for entry in (entity.get("list") or {}).get("sublists") or []:
            synonyms = [word for group in entry.get("synonyms") or [] for word in group["values"]]
            dataset.values.append(EntityValue(entity["category"], entry["listKey"], synonyms))


def _utterance(record: Record, language: str, entities: dict[str, str], changes: list[Change]) -> dict[str, Any]:
    spans = [span for span in outermost(record) if span.entity in entities]
    if len(spans) < len(record.spans):
        changes.append(
            Change("Entities that overlap, or that the project lacks, lose their marks", record.text, record.text)
        )
    marks = [
        {
            "category": entities[span.entity],
            "offset": _units(record.text[: span.start]),
            "length": _units(record.text[span.start : span.end]),
        }
        for span in spans
    ]
    part = "Test" if record.columns.get("dataset", "").casefold() == "test" else "Train"
    return {"text": record.text, "language": language, "intent": record.intent, "entities": marks, "dataset": part}


def write(dataset: Dataset) -> Written:
    records, changes = platforms.fit(dataset, _RULES)
    language = platforms.language_of(dataset, changes)
    language = _LOCALES.get(language, language)
    used = [span.entity for record in records for span in record.spans] + [value.entity for value in dataset.values]
    names = filter(None, dict.fromkeys(dataset.entities + used))
    entities = platforms.legal_names(names, replace(_RULES, out_of_scope=None), changes, "entity")
    if len(entities) > _MOST_ENTITIES:
        raise FormatError(f"CLU takes {_MOST_ENTITIES} entities at most, not {len(entities):,}.")
    declared: dict[str, dict[str, Any]] = {
        name: {"category": category, "compositionSetting": "combineComponents"} for name, category in entities.items()
    }
    for value in dataset.values:
        if value.entity:
            entry = {
                "listKey": value.value,
                "synonyms": [{"language": language, "values": value.synonyms or [value.value]}],
            }
            declared[value.entity].setdefault("list", {"sublists": []})["sublists"].append(entry)
        else:
            changes.append(Change("These synonyms name no entity", ", ".join([value.value, *value.synonyms]), None))
    own = [platforms.own_language(record) or language for record in records]
    utterances = [
        _utterance(one, _LOCALES.get(code, code), entities, changes) for one, code in zip(records, own, strict=True)
    ]
    document = {
        "projectFileVersion": "2022-10-01-preview",
        "stringIndexType": "Utf16CodeUnit",
        "metadata": {
            "projectKind": "Conversation",
            "projectName": re.sub(r"[^A-Za-z0-9_.-]+", "_", platforms.unaccented(dataset.name)).strip("_.-")[:50]
            or "intents",
            "multilingual": any(utterance["language"] != language for utterance in utterances),
            "language": language,
        },
        "assets": {
            "projectKind": "Conversation",
            "intents": [{"category": name} for name in dict.fromkeys([*platforms.by_intent(records), "None"])],
            "entities": list(declared.values()),
            "utterances": utterances,
        },
    }
    return Written(containers.dump_json(document, indent=None), changes)


def patch(document: dict[str, Any], dataset: Dataset, removed: Set[str]) -> Written:
    assets, bot = document["assets"], _bot(document)
    entities = {entity["category"]: entity["category"] for entity in assets.get("entities") or []}
    revised = revision.revise(bot, dataset, removed, _RULES)
    assets["intents"] = (assets.get("intents") or []) + [{"category": name} for name in revised.new_intents]
    assets["utterances"] = [
        example.raw | {"intent": example.intent}
        if example.raw
        else _utterance(example.record, example.language, entities, revised.changes)
        for example in revised.examples
    ]
    return Written(containers.dump_json(document), revised.changes)
