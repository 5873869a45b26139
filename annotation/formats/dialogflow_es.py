"""The zip of a Dialogflow ES agent. Of agent.json, which may hold a webhook's password, only the languages are read."""

import re
import uuid
from collections.abc import Set
from dataclasses import replace
from typing import Any

from . import platforms, revision
from .containers import Archive, expecting
from .platforms import Rules
from .records import Change, Dataset, EntityValue, Record, Span, Written
from .revision import Bot, Example
from .texts import chunks

_RULES = Rules(
    "Dialogflow",
    spell=platforms.one_line,
    fixes=(platforms.ONE_LINE,),
    longest_name=100,
    longest_text=768,
    most_intents=2_000,
    most_examples=100_000,
    most_per_intent=2_000,
)
_DEFAULT_PRIORITY = 500_000


def is_agent(archive: Archive) -> bool:
    return bool(archive.find(r"agent\.json") and archive.find(r"intents/[^/]+\.json"))


def span(start: int, end: int, entity: str, parameter: str | None) -> Span:
    """A parameter that is not simply named after its entity says what part the entity plays."""
    entity = entity.removeprefix("@")
    return Span(start, end, entity, role=parameter if parameter not in (entity.removeprefix("sys."), "") else None)


def _files(archive: Archive, folder: str, listed: str) -> list[tuple[str, dict[str, Any], dict[str, str]]]:
    """Each intent or entity: its path without `.json`, its definition, and the path of its list in each language."""
    lists: dict[str, dict[str, str]] = {}
    for match in archive.find(rf"(?P<stem>{folder}/[^/]+)_{listed}_(?P<language>[a-z-]+)\.json"):
        lists.setdefault(match["root"] + match["stem"], {})[match["language"]] = match[0]
    paths = {path for languages in lists.values() for path in languages.values()}
    stems = [match[0][:-5] for match in archive.find(rf"{folder}/[^/]+\.json") if match[0] not in paths]
    if orphans := lists.keys() - set(stems):
        raise KeyError(f"{min(orphans)}.json")
    return [(stem, archive.json(f"{stem}.json"), lists.get(stem, {})) for stem in stems]


def _bot(archive: Archive) -> tuple[Bot, dict[str, tuple[str, dict[str, Any]]]]:
    agent = archive.json(archive.find(r"agent\.json")[0][0])
    bot = Bot([], [], [agent.get("language") or "en", *(agent.get("supportedLanguages") or [])])
    intents = {}
    for stem, intent, lists in _files(archive, "intents", "usersays"):
        with expecting(f"{stem}.json"):
            name = intent["name"]
            intents[name] = stem, intent
            # The oldest exports keep the phrases inside the intent.
            bot.examples += [_example(one, name, bot.languages[0]) for one in intent.get("userSays") or []]
        for language, path in lists.items():
            with expecting(path):
                bot.examples += [_example(phrase, name, language) for phrase in archive.json(path)]
    bot.intents = list(intents)
    return bot, intents


def _example(phrase: dict[str, Any], intent: str, language: str) -> Example:
    record = Record("", intent)
    for chunk in phrase["data"]:
        start, record.text = len(record.text), record.text + chunk.get("text", "")
        if chunk.get("meta") not in (None, "", "@sys.ignore"):
            record.spans.append(span(start, len(record.text), chunk["meta"], chunk.get("alias")))
    return Example(record, language, phrase)


def read(archive: Archive, dataset: Dataset, language: str | None) -> None:
    revision.to_records(_bot(archive)[0], dataset)
    for _, entity, lists in _files(archive, "entities", "entries"):
        dataset.entities.append(entity["name"])
        for code, path in lists.items():
            if not entity.get("isRegexp") and language in (None, code, platforms.base_language(code)):
                for entry in archive.json(path):
                    dataset.values.append(EntityValue(entity["name"], entry["value"], entry.get("synonyms") or []))


def patch(archive: Archive, dataset: Dataset, removed: Set[str]) -> Written:
    """Out-of-scope utterances become the negative examples of the fallback intent that needs no context."""
    bot, intents = _bot(archive)
    fallbacks = (
        name for name, (_, intent) in intents.items() if intent.get("fallbackIntent") and not intent.get("contexts")
    )
    revised = revision.revise(bot, dataset, removed, replace(_RULES, out_of_scope=next(fallbacks, None)))
    root = archive.find(r"agent\.json")[0]["root"]
    taken = {stem.casefold() for stem, _ in intents.values()}
    for name in revised.new_intents:
        stem = f"{root}intents/" + re.sub(r"[^\w -]|_(?=usersays_)", "-", name)[:60]
        while stem.casefold() in taken:
            stem += "_"
        taken.add(stem.casefold())
        intents[name] = stem, _new_intent(name)
        archive.put(f"{stem}.json", intents[name][1])
    for (name, language), examples in revised.groups().items():
        stem, intent = intents[name]
        phrases = [
            example.raw if example.raw and not example.moved else _phrase(example, intent, revised.changes)
            for example in examples
        ]
        if "userSays" in intent and language == bot.languages[0]:
            archive.put(f"{stem}.json", intent | {"userSays": phrases})
        else:
            archive.put(f"{stem}_usersays_{language}.json", phrases)
    return Written(archive.saved(), revised.changes)


def _identifier(*parts: str) -> str:
    return str(uuid.uuid5(uuid.NAMESPACE_OID, "\n".join(parts)))


def _new_intent(name: str) -> dict[str, Any]:
    response = {"resetContexts": False, "affectedContexts": [], "parameters": [], "messages": [], "speech": []}
    return {
        "id": _identifier(name),
        "name": name,
        "auto": True,
        "contexts": [],
        "responses": [response],
        "priority": _DEFAULT_PRIORITY,
        "webhookUsed": False,
        "webhookForSlotFilling": False,
        "fallbackIntent": False,
        "events": [],
    }


def _phrase(example: Example, intent: dict[str, Any], changes: list[Change]) -> dict[str, Any]:
    """A phrase can only mark entities that its intent has a parameter for."""
    record = example.record
    parameters = [one for response in intent.get("responses") or [] for one in response.get("parameters") or []]
    data = []
    for words, spans in chunks(record):
        data.append({"text": words, "userDefined": False})
        if names := [one["name"] for one in parameters if spans and one.get("dataType") == f"@{spans[0].entity}"]:
            alias = spans[0].role if spans[0].role in names else names[0]
            data[-1] |= {"alias": alias, "meta": f"@{spans[0].entity}", "userDefined": True}
    if sum("meta" in chunk for chunk in data) < len(record.spans):
        changes.append(
            Change("The intent has no parameter for an entity, which loses its mark", record.text, record.text)
        )
    return {
        "id": _identifier(example.intent, example.language, record.text),
        "data": data,
        "isTemplate": False,
        "count": 0,
    }
