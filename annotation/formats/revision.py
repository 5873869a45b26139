"""Work out which of a bot's examples stay, move, go or are new. Each platform then writes that in its own way."""

from collections import Counter
from collections.abc import Callable, Set
from dataclasses import dataclass, field, replace
from typing import Any

from . import platforms
from .platforms import Rules
from .records import JUNK, Change, Dataset, Record
from .texts import text_key, tidy


@dataclass(slots=True)
class Example:
    """An example in a bot's file."""

    record: Record
    language: str = ""
    raw: Any = None  # as it stands in the file; None for a new one
    moved: bool = False

    @property
    def intent(self) -> str:
        return self.record.intent or ""


@dataclass
class Bot:
    """What a bot's file holds, as far as a revision is concerned."""

    examples: list[Example]
    intents: list[str]
    languages: list[str] = field(default_factory=lambda: [""])  # the default one first
    titles: dict[str, str] = field(default_factory=dict)  # other names that intents go by
    refuses: Callable[[Example], str | None] = lambda example: None  # why an example cannot enter its intent


@dataclass
class Revision:
    examples: list[Example]  # those that stay, in their order, then those that arrive
    touched: set[tuple[str, str]]  # each intent and language whose examples differ
    new_intents: list[str]
    changes: list[Change]

    def groups(self) -> dict[tuple[str, str], list[Example]]:
        """The examples of each touched intent and language."""
        groups: dict[tuple[str, str], list[Example]] = {place: [] for place in sorted(self.touched)}
        for example in self.examples:
            if (place := (example.intent, example.language)) in groups:
                groups[place].append(example)
        return groups


def revise(bot: Bot, dataset: Dataset, removed: Set[str], rules: Rules) -> Revision:
    """People's labels move and remove examples. A prediction only ever adds a text that the bot does not have."""
    changes: list[Change] = []
    present: dict[str, list[Example]] = {}
    for example in bot.examples:
        present.setdefault(text_key(tidy(example.record.text)), []).append(example)
    gone = {*removed, *(text_key(r.text) for r in dataset.records if r.aside == JUNK or (r.aside and _is_sure(r)))}
    # An earlier revision may have altered a text to put it in the bot.
    gone |= {text_key(fixed.text) for key in gone if (fixed := platforms.fix_text(Record(key), rules, []))}
    wanted = _wanted(dataset, present, rules, _names(bot, dataset, present, rules, changes), changes)

    leaving: list[Example] = []
    arriving: list[Example] = []
    for key, examples in present.items():
        targets = {intent: record for intent, record in wanted.pop(key, {}).items() if _is_sure(record)}
        if not targets and key not in gone:
            continue
        misplaced = [example for example in examples if example.intent not in targets]
        leaving += misplaced
        held = {(example.intent, example.language) for example in examples}
        for language in dict.fromkeys(example.language for example in misplaced or examples[:1]):
            source = next(example for example in misplaced or examples if example.language == language)
            settled = any((intent, language) in held for intent in targets)
            for intent in targets:
                elsewhere = any(intent == place for place, _ in held)
                if (intent, language) not in held and not (settled and (elsewhere or rules.one_intent_per_text)):
                    arriving.append(Example(replace(source.record, intent=intent), language, source.raw, moved=True))
                    settled = True
    new = [record for targets in wanted.values() for record in targets.values()]
    arriving += [
        Example(record, _language(record, dataset, bot)) for record in platforms.without_repeats(new, rules, changes)
    ]

    left = {id(example) for example in leaving}
    staying = [example for example in bot.examples if id(example) not in left]
    arriving = _admitted(arriving, staying, bot, rules, changes)
    filled = {example.intent for example in staying + arriving}
    for intent in dict.fromkeys(example.intent for example in leaving if example.intent not in filled):
        changes.append(Change("This intent stays in the bot, but has no examples left", intent, intent))
    known = set(bot.intents)
    new_intents = list(dict.fromkeys(example.intent for example in arriving if example.intent not in known))
    changes += [Change("A new intent, which the bot has no answer for yet", name, name) for name in new_intents]
    touched = {(example.intent, example.language) for example in leaving + arriving}
    return Revision(staying + arriving, touched, new_intents, changes)


def _is_sure(record: Record) -> bool:
    return record.origin != "prediction"


def _names(
    bot: Bot, dataset: Dataset, present: dict[str, list[Example]], rules: Rules, changes: list[Change]
) -> dict[str, str]:
    """The bot's name for each of the dataset's intents."""
    ours = platforms.intent_names(dataset)
    theirs = {title: name for name, title in bot.titles.items()} | {name: name for name in bot.intents}
    names = {name: theirs[name] for name in ours if name in theirs}
    # An intent that was renamed keeps the name that the bot's dialog calls it by.
    claimed = {*names.values(), *dataset.intents, rules.out_of_scope}
    sizes = Counter(example.intent for example in bot.examples)
    shared = Counter(
        (name, example.intent)
        for name, key in {(r.intent, text_key(r.text)): None for r in dataset.records if not r.aside and _is_sure(r)}
        if name and name not in names
        for example in present.get(key, ())
    )
    for (name, old), count in shared.most_common():
        if name not in names and old not in claimed and count > max(1, sizes[old] / 2):
            names[name] = old
            claimed.add(old)
            changes.append(Change("The bot's dialog knows this intent by its old name", name, old))
    rest = [name for name in ours if name not in names]
    taken = [name for name in names.values() if rules.spell(name) == name and len(name) <= rules.longest_name]
    folded = {name.casefold(): name for name in bot.intents if name not in claimed}
    spelled = platforms.legal_names([*taken, *rest], rules, changes)
    return names | {name: folded.get(spelled[name].casefold(), spelled[name]) for name in rest}


def _wanted(
    dataset: Dataset, present: dict[str, list[Example]], rules: Rules, names: dict[str, str], changes: list[Change]
) -> dict[str, dict[str, Record]]:
    """The intents that each text should be under, by its key."""
    wanted: dict[str, dict[str, Record]] = {}
    for record in platforms.labelled(dataset.records, rules, names, changes):
        if (key := text_key(record.text)) not in present:
            if not (fixed := platforms.fix_text(record, rules, changes)):
                continue
            key, record = key if fixed is record else text_key(fixed.text), fixed
        targets = wanted.setdefault(key, {})
        first = targets.setdefault(record.intent or "", record)
        if first is not record and platforms.doubtfulness(record) < platforms.doubtfulness(first):
            targets[record.intent or ""] = record
    return wanted


def _language(record: Record, dataset: Dataset, bot: Bot) -> str:
    """The language of the bot that a new example belongs to."""
    for code in filter(None, (record.columns.get("language"), dataset.language)):
        if code in bot.languages:
            return code
        for language in bot.languages:
            if platforms.base_language(language) == platforms.base_language(code):
                return language
    return bot.languages[0]


def _admitted(
    arriving: list[Example], staying: list[Example], bot: Bot, rules: Rules, changes: list[Change]
) -> list[Example]:
    allowed = []
    for example in arriving:
        if reason := bot.refuses(example):
            changes.append(Change(reason, example.record.text, None))
        else:
            allowed.append(example)
    fitting: set[int] = set()
    for language in dict.fromkeys(example.language for example in allowed):
        counts = Counter(example.record.intent for example in staying if example.language == language)
        records = [example.record for example in allowed if example.language == language]
        fitting.update(map(id, platforms.within_limits(records, rules, changes, counts)))
    return [example for example in allowed if id(example.record) in fitting]


def to_records(bot: Bot, dataset: Dataset) -> None:
    """Put a bot's examples in a dataset. Where it has several languages, each record says its own."""
    used = list(dict.fromkeys(example.language for example in bot.examples))
    dataset.intents = list(bot.intents)
    dataset.languages = sorted(used, key=lambda code: code != bot.languages[0]) if len(used) > 1 else []
    if language := (used[0] if len(used) == 1 else bot.languages[0]):
        dataset.language = platforms.base_language(language)
    for row, example in enumerate(bot.examples, 1):
        example.record.row = example.record.row or row
        if dataset.languages:
            example.record.columns["language"] = example.language
        dataset.records.append(example.record)
