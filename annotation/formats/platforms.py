"""Fit records to a platform's naming rules and limits, and list every change made for them."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

from .records import JUNK, OUT_OF_SCOPE, Change, Dataset, FormatError, Record
from .texts import substitute, text_key

UNLIMITED = 10**9


@dataclass(frozen=True, slots=True)
class Fix:
    """Something that a platform cannot take in a text, and what to put in its place."""

    reason: str
    pattern: re.Pattern[str]
    template: str = " "


ONE_LINE = Fix(
    "Tabs, line breaks and control characters become spaces", re.compile("[\0-\x1f\x7f-\x9f\u2028\u2029\ufffe\uffff]+")
)


@dataclass(frozen=True, slots=True)
class Rules:
    platform: str
    spell: Callable[[str], str] = str  # the nearest name that the platform allows
    fixes: tuple[Fix, ...] = ()
    out_of_scope: str | None = None  # the intent that takes such utterances
    repeat_key: Callable[[str], str] | None = text_key  # None where repeats are welcome
    one_intent_per_text: bool = False
    measure: Callable[[str], int] = len
    longest_name: int = UNLIMITED
    longest_text: int = UNLIMITED
    most_intents: int = UNLIMITED
    most_examples: int = UNLIMITED
    most_per_intent: int = UNLIMITED


def legal_names(names: Iterable[str], rules: Rules, changes: list[Change], what: str = "intent") -> dict[str, str]:
    """A distinct, allowed name for each name. Those that are allowed already stay as they are."""
    spelled = {name: rules.spell(name)[: rules.longest_name] or what for name in names}
    taken = {name.casefold() for name, new in spelled.items() if name == new}
    if rules.out_of_scope:
        taken.add(rules.out_of_scope.casefold())
    suffixes: Counter[str] = Counter()
    for name, stem in spelled.items():
        if stem == name:
            continue
        new = stem
        while new.casefold() in taken:
            suffixes[stem] += 1
            suffix = f"_{suffixes[stem] + 1}"
            new = stem[: rules.longest_name - len(suffix)].rstrip("_-") + suffix
        taken.add(new.casefold())
        spelled[name] = new
        changes.append(Change(f"{rules.platform} does not allow this {what} name", name, new))
    return spelled


def fix_text(record: Record, rules: Rules, changes: list[Change]) -> Record | None:
    """The record with a text that the platform takes, or None if it has to be left out."""
    for fix in rules.fixes:
        fixed = substitute(record, fix.pattern, fix.template)
        if fixed is not record:
            changes.append(Change(fix.reason, record.text, fixed.text))
            record = fixed
    if rules.measure(record.text) > rules.longest_text:
        changes.append(Change(f"Longer than {rules.longest_text:,} characters", record.text, None))
    elif not record.text.strip():
        changes.append(Change("Nothing is left of the text", record.text, None))
    else:
        return record
    return None


def labelled(records: Iterable[Record], rules: Rules, names: dict[str, str], changes: list[Change]) -> list[Record]:
    """The records that have a place on the platform, under the platform's names."""
    placed = []
    for record in records:
        if record.aside == JUNK:
            intent, reason = None, "Set aside as junk"
        elif record.aside == OUT_OF_SCOPE:
            intent, reason = rules.out_of_scope, f"Out of scope, which this {rules.platform} file has no place for"
        else:
            intent, reason = names.get(record.intent or ""), "Has no intent"
        if intent is None:
            changes.append(Change(reason, record.text, None))
        else:
            placed.append(record if intent == record.intent else replace(record, intent=intent))
    return placed


def intent_names(dataset: Dataset) -> list[str]:
    return list(dict.fromkeys(record.intent for record in dataset.records if record.intent and not record.aside))


def doubtfulness(record: Record) -> float:
    return 2 - (record.confidence or 0) if record.origin == "prediction" else 0


def without_repeats(records: list[Record], rules: Rules, changes: list[Change]) -> list[Record]:
    if rules.repeat_key is None:
        return records
    kept: dict[tuple[str | None, ...], Record] = {}
    for record in records:
        intent = None if rules.one_intent_per_text else record.intent
        key = (intent, record.columns.get("language"), rules.repeat_key(record.text))
        first = kept.setdefault(key, record)
        if first is not record:
            if (doubtfulness(record), not record.spans) < (doubtfulness(first), not first.spans):
                kept[key], first, record = record, record, first
            reason = "Repeats another example" if first.intent == record.intent else "Also under another intent"
            changes.append(Change(reason, record.text, None))
    return list(kept.values())


def within_limits(
    records: list[Record], rules: Rules, changes: list[Change], present: Counter[str | None] | None = None
) -> list[Record]:
    """As many records as fit beside those `present`: people's labels first, and from every intent in turn."""
    counts = Counter(present)
    totals = counts + Counter(record.intent for record in records)
    if len(totals.keys() - {rules.out_of_scope}) > max(rules.most_intents, len(counts)):
        raise FormatError(f"{rules.platform} takes {rules.most_intents:,} intents at most, not {len(totals):,}.")
    if totals.total() <= rules.most_examples and max(totals.values(), default=0) <= rules.most_per_intent:
        return records
    room = max(0, rules.most_examples - counts.total())
    turns = []
    for position in sorted(range(len(records)), key=lambda position: doubtfulness(records[position])):
        record = records[position]
        counts[record.intent] += 1
        if counts[record.intent] <= rules.most_per_intent:
            turns.append((record.origin == "prediction", counts[record.intent], position))
    chosen = {position for *_, position in sorted(turns)[:room]}
    reason = f"Past the number of examples that {rules.platform} takes"
    changes += [Change(reason, record.text, None) for position, record in enumerate(records) if position not in chosen]
    return [record for position, record in enumerate(records) if position in chosen]


def fit(dataset: Dataset, rules: Rules) -> tuple[list[Record], list[Change]]:
    """The records to write for a platform, in their order, and what had to change."""
    changes: list[Change] = []
    records = labelled(dataset.records, rules, legal_names(intent_names(dataset), rules, changes), changes)
    records = [fixed for record in records if (fixed := fix_text(record, rules, changes))]
    records = within_limits(without_repeats(records, rules, changes), rules, changes)
    if not records:
        raise FormatError(f"No utterance has an intent that {rules.platform} can take, so there is nothing to write.")
    return records, changes


def by_intent(records: Iterable[Record]) -> dict[str, list[Record]]:
    groups: dict[str, list[Record]] = {}
    for record in records:
        groups.setdefault(record.intent or "", []).append(record)
    return groups


def language_of(dataset: Dataset, changes: list[Change]) -> str:
    """The language to write, for a platform that needs one."""
    if not dataset.language:
        changes.append(Change("The language is not known, and is given as English", "", "en"))
    return dataset.language or "en"


def base_language(code: str) -> str:
    """`fr` for `fr-CA` or `fr_FR`."""
    return re.split(r"[-_]", code)[0].lower()


def one_line(text: str) -> str:
    return ONE_LINE.pattern.sub(" ", text)


def own_language(record: Record) -> str | None:
    """The language code in a record's own column, as records from an agent of several languages have."""
    code = record.columns.get("language", "")
    return code.lower().replace("_", "-") if re.fullmatch(r"[A-Za-z]{2}([-_]\w{2,4})?", code) else None


def unaccented(name: str) -> str:
    """Latin letters without their accents. Other scripts stay as they are."""
    bare = re.sub("(?<=[A-Za-z])[\u0300-\u036f]+", "", unicodedata.normalize("NFD", name))
    return unicodedata.normalize("NFC", bare)
