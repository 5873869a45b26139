"""IBM Watson (watsonx Assistant): the intents CSV, the entities CSV, and the JSON of dialog and action skills."""

import re
from collections.abc import Set
from dataclasses import replace
from statistics import fmean
from typing import Any

from . import containers, delimited, headers, layout, limits, platforms, revision
from .layout import Row
from .platforms import Fix, Rules
from .records import OUT_OF_SCOPE, Dataset, EntityValue, FormatError, Record, Span, Written
from .revision import Bot, Example

_IRRELEVANT = "(counterexamples)"  # stands for that list among the intents; Watson allows no such name
_LARGEST_UPLOAD = 10 * limits.MEGABYTE


def _spell(name: str) -> str:
    spelled = re.sub(r"[^\w.-]+", "_", name.removeprefix("#"))
    spelled = spelled if spelled == name else spelled.strip("_")
    return re.sub(r"^(sys)-", r"\1_", spelled, flags=re.IGNORECASE) if spelled.strip(".") else ""


def _rules(entities: list[str]) -> Rules:
    """`@name` in an example refers to an entity, and one such use changes how every intent is trained."""
    declared = "".join(rf"(?!{re.escape(entity)}(?![\w-]))" for entity in entities)
    mention = Fix("Watson would read this @ as an entity", re.compile(rf"(?<![\w@])@+(?=\w){declared}"), "")
    return Rules(
        "Watson",
        spell=_spell,
        fixes=(platforms.ONE_LINE, mention),
        longest_name=128,
        longest_text=1_024,
        most_intents=2_000,
        most_examples=25_000,
    )


def write(dataset: Dataset) -> Written:
    """The intents CSV. An upload of it adds examples and leaves the dialog alone."""
    records, changes = platforms.fit(dataset, _rules(dataset.entities))
    content = delimited.write_rows((record.text, record.intent) for record in records).encode()
    if len(content) > _LARGEST_UPLOAD:
        raise FormatError("Watson takes files of 10 MB at most, and these examples need more.")
    return Written(content, changes)


def is_entities(rows: list[Row], name: str) -> bool:
    """Rows of an entity's name, a value and any number of synonyms: all short, and of uneven length."""
    rows = layout.sample(rows[layout.title_rows(rows) :])
    names, values = layout.column(rows, 0), layout.column(rows, 1)
    if not rows or len(values) < len(rows) or not all(re.fullmatch(r"@?[^\W\d][\w-]*", name) for name in names):
        return False
    if layout.named_header(rows) is not None or fmean(map(layout.count_words, values)) > 2.5:
        return False
    if len({(cells[0], cells[1]) for _, cells in rows}) < 0.9 * len(rows):
        return False
    widths = {layout.filled(cells) for _, cells in rows}
    named = not {"entity", "entities", "entite", "entites"}.isdisjoint(headers.words(name))
    return named or (len(widths) > 1 and max(widths) > 3 and len(set(names)) < len(names))


def read_entities(rows: list[Row], dataset: Dataset) -> None:
    for number, cells in rows[layout.title_rows(rows) :]:
        words = [cell.strip() for cell in cells if cell.strip()]
        if len(words) < 2:
            raise FormatError(f"Row {number}: a row of entities needs an entity and a value.")
        synonyms = [word for word in words[2:] if not re.fullmatch(r"/.+/", word)]  # the others are patterns
        dataset.values.append(EntityValue(words[0].removeprefix("@"), words[1], synonyms))
    dataset.entities = list(dict.fromkeys(value.entity for value in dataset.values))
    dataset.notes.append("This is Watson's file of entities: it holds values and synonyms, and no utterances.")


def is_skill(document: dict[str, Any]) -> bool:
    workspace = _workspace(document)
    intents = workspace.get("intents")
    if not isinstance(intents, list):
        return False
    marks = {"dialog_nodes", "counterexamples", "actions"} & workspace.keys()
    return bool(marks) or any(
        isinstance(intent, dict)
        and "intent" in intent
        and isinstance(examples := intent.get("examples"), list)
        and any(isinstance(example, dict) for example in examples)
        for intent in intents
    )


def _workspace(document: dict[str, Any]) -> dict[str, Any]:
    return document["workspace"] if isinstance(document.get("workspace"), dict) else document


def _bot(document: dict[str, Any]) -> Bot:
    workspace = _workspace(document)
    bot = Bot([], [intent["intent"] for intent in workspace["intents"]], [document.get("language") or ""])
    for intent in workspace["intents"]:
        if unknown := ("examples" not in intent and intent.keys() - {"intent", "description", "created", "updated"}):
            raise FormatError(f"The intent “{intent['intent']}” has “{min(unknown)}” where “examples” is expected.")
        for example in intent.get("examples") or []:
            spans = [
                Span(one["location"][0], one["location"][1], one["entity"]) for one in example.get("mentions") or []
            ]
            bot.examples.append(Example(Record(example["text"], intent["intent"], spans), bot.languages[0], example))
    for example in workspace.get("counterexamples") or []:
        bot.examples.append(Example(Record(example["text"], _IRRELEVANT), bot.languages[0], example))
    for action in workspace.get("actions") or []:
        if (name := (action.get("condition") or {}).get("intent")) and action.get("title"):
            bot.titles[name] = action["title"]
    return bot


def read(document: dict[str, Any], dataset: Dataset) -> None:
    workspace, bot = _workspace(document), _bot(document)
    revision.to_records(bot, dataset)
    for record in dataset.records:
        if record.intent == _IRRELEVANT:
            record.intent, record.aside = None, OUT_OF_SCOPE
    dataset.name = document.get("name") or dataset.name
    described = {
        intent["intent"]: intent["description"] for intent in workspace["intents"] if intent.get("description")
    }
    dataset.descriptions = described | bot.titles
    for entity in workspace.get("entities") or []:
        dataset.entities.append(entity["entity"])
        for value in entity.get("values") or []:
            dataset.values.append(EntityValue(entity["entity"], value["value"], value.get("synonyms") or []))


def patch(document: dict[str, Any], dataset: Dataset, removed: Set[str]) -> Written:
    workspace, bot = _workspace(document), _bot(document)
    entities = [entity["entity"] for entity in workspace.get("entities") or []]
    bot.intents.append(_IRRELEVANT)
    revised = revision.revise(bot, dataset, removed, replace(_rules(entities), out_of_scope=_IRRELEVANT))
    workspace["intents"] += [{"intent": name, "examples": []} for name in revised.new_intents]
    intents = {intent["intent"]: intent for intent in workspace["intents"]}
    for (name, _), examples in revised.groups().items():
        if name == _IRRELEVANT:
            workspace["counterexamples"] = [
                {"text": example.record.text} if example.moved or not example.raw else example.raw
                for example in examples
            ]
        else:
            intents[name]["examples"] = [example.raw or _example(example.record, entities) for example in examples]
    return Written(containers.dump_json(document, indent=None), revised.changes)


def _example(record: Record, entities: list[str]) -> dict[str, Any]:
    mentions = [{"entity": s.entity, "location": [s.start, s.end]} for s in record.spans if s.entity in entities]
    return {"text": record.text, "mentions": mentions} if mentions else {"text": record.text}
