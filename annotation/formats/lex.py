"""The zip of an Amazon Lex V2 bot. A slot has no words of its own, so `{Slot}` stays in the text, under a span."""

import hashlib
import re
from collections.abc import Set
from dataclasses import replace
from typing import Any

from . import platforms, revision
from .containers import Archive, expecting
from .platforms import Fix, Rules
from .records import Dataset, EntityValue, Record, Span, Written
from .revision import Bot, Example

_LOCALE = r"BotLocales/(?P<locale>[^/]+)/"
_INTENT = _LOCALE + r"Intents/[^/]+/Intent\.json"
_SLOT = re.compile(r"\{([\w.-]+)\}")
_LARGE_LOCALES = {"en_US", "en_GB", "en_AU"}  # these take 1,000 intents, the others 250


def _spell(name: str) -> str:
    if re.fullmatch(r"(?:[A-Za-z0-9][_-]?)+", name):
        return name
    return re.sub(r"[^A-Za-z0-9]+", "_", platforms.unaccented(name)).strip("_")


_RULES = Rules(
    "Lex",
    spell=_spell,
    fixes=(
        platforms.ONE_LINE,
        Fix("Lex keeps braces for slots", re.compile(r"(\{[\w.-]+\})|[{}]"), r"\1"),
    ),
    one_intent_per_text=True,
    longest_name=100,
    longest_text=500,
    most_intents=250,
    most_per_intent=1_500,
)


def is_bot(archive: Archive) -> bool:
    return bool(archive.find(_INTENT))


def _bot(archive: Archive) -> tuple[Bot, dict[tuple[str, str], tuple[str, dict[str, Any]]]]:
    """The bot, and the path and definition of each intent in each locale."""
    intents, examples = {}, []
    for match in archive.find(_INTENT):
        with expecting(match[0]):
            intent = archive.json(match[0])
            intents[intent["name"], match["locale"]] = match[0], intent
            for sample in intent.get("sampleUtterances") or []:
                spans = [Span(*slot.span(), slot[1]) for slot in _SLOT.finditer(sample["utterance"])]
                examples.append(Example(Record(sample["utterance"], intent["name"], spans), match["locale"], sample))
    names, locales = (list(dict.fromkeys(column)) for column in zip(*intents, strict=True))
    return Bot(examples, names, locales), intents


def read(archive: Archive, dataset: Dataset, language: str | None) -> None:
    bot, intents = _bot(archive)
    revision.to_records(bot, dataset)
    dataset.descriptions = {
        name: one["description"] for (name, _), (_, one) in intents.items() if one.get("description")
    }
    for match in archive.find(r"Bot\.json"):
        dataset.name = archive.json(match[0]).get("name") or dataset.name
    for match in archive.find(_LOCALE + r"SlotTypes/[^/]+/SlotType\.json"):
        if language in (None, match["locale"], platforms.base_language(match["locale"])):
            kind = archive.json(match[0])
            dataset.entities.append(kind["name"])
            for entry in kind.get("slotTypeValues") or []:
                synonyms = [synonym["value"] for synonym in entry.get("synonyms") or []]
                dataset.values.append(EntityValue(kind["name"], entry["sampleValue"]["value"], synonyms))


def patch(archive: Archive, dataset: Dataset, removed: Set[str]) -> Written:
    bot, intents = _bot(archive)
    slots = {
        (match[0].rpartition("/Slots/")[0], archive.json(match[0])["name"])
        for match in archive.find(r"Slots/[^/]+/Slot\.json")
    }

    def refuses(example: Example) -> str | None:
        path, intent = intents.get((example.intent, example.language), ("", {}))
        if intent.get("parentIntentSignature") == "AMAZON.FallbackIntent":
            return "Lex allows no examples in its fallback intent"
        if any((path.rpartition("/")[0], slot) not in slots for slot in _SLOT.findall(example.record.text)):
            return "Names a slot that its intent does not have"
        return None

    bot.refuses = refuses
    rules = replace(_RULES, most_intents=1_000) if set(bot.languages) <= _LARGE_LOCALES else _RULES
    revised = revision.revise(bot, dataset, removed, rules)
    folders = {locale: path.rsplit("/", 2)[0] for (_, locale), (path, _) in intents.items()}
    for (name, locale), examples in revised.groups().items():
        path, intent = intents.get((name, locale)) or (f"{folders[locale]}/{name}/Intent.json", _new_intent(name))
        samples = [example.raw or {"utterance": example.record.text} for example in examples]
        archive.put(path, intent | {"sampleUtterances": samples or None})
    return Written(archive.saved(), revised.changes)


def _new_intent(name: str) -> dict[str, Any]:
    unset = ("description", "parentIntentSignature", "intentConfirmationSetting", "intentClosingSetting")
    return {
        "name": name,
        "identifier": hashlib.sha256(name.encode()).hexdigest()[:10].upper(),
        **dict.fromkeys((*unset, "inputContexts", "outputContexts", "kendraConfiguration")),
        "slotPriorities": [],
    }
