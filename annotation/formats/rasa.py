"""Rasa NLU YAML."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from yaml import MappingNode, Node, ScalarNode

from . import limits, platforms, rasa_markup, revision, yamlnodes
from .containers import json_line
from .platforms import Fix, Rules
from .records import Change, Dataset, EntityValue, FormatError, Record, Written
from .revision import Bot, Example
from .yamlnodes import fields, items, line_of, string

METADATA = "rasa metadata"  # the column that carries an example's metadata, as YAML
_KINDS = ("intent", "synonym", "regex", "lookup")
_KEPT_KEYS = ("responses", "stories", "rules")


def _spell(name: str) -> str:
    """One slash makes a retrieval intent, and a second is an error."""
    group, slash, rest = name.strip("/ ").partition("/")
    return group + slash + rest.replace("/", "_")


RULES = Rules(
    "Rasa",
    spell=_spell,
    fixes=(
        Fix("Control characters become spaces", re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ufffe\uffff]+")),
        Fix("Rasa would read these brackets as an entity, so a space parts them", re.compile(r"\](?=[(\[{])"), "] "),
    ),
    out_of_scope="out_of_scope",
    repeat_key=str,
)


@dataclass(slots=True)
class Source:
    """How and where an example is written."""

    markup: str
    block: Node  # the entry of `nlu` that it belongs to
    node: Node | None  # its own entry, where the examples are a list and not a block of lines


def unescaped(text: str) -> str:
    """Rasa reads `\\u00e9` as é, but only in a file that is all ASCII."""
    if text.isascii() and ("\\u" in text or "\\U" in text):
        with suppress(UnicodeError):
            return text.encode().decode("raw_unicode_escape").encode("utf-16", "surrogatepass").decode("utf-16")
    return text


def protected(text: str, newline: str = "\n") -> str:
    """Keep Rasa from taking a backslash in an example for an escape."""
    if text.isascii() and ("\\u" in text or "\\U" in text):
        return f"{text}# ✓ This sign makes Rasa read the backslashes above as they are.{newline}"
    return text


def load(text: str) -> tuple[Node, Node]:
    """The whole document, and its `nlu` list."""
    root = yamlnodes.compose(text)
    if not isinstance(root, MappingNode) or "nlu" not in fields(root, "the file"):
        raise FormatError("This YAML file has no “nlu” list. Rasa keeps its examples in data/nlu.yml.")
    return root, fields(root, "the file")["nlu"]


def blocks(nlu: Node) -> Iterator[tuple[str, str, Node]]:
    """The kind, the name and the node of each entry."""
    for block in items(nlu, "“nlu”"):
        found = fields(block, "an entry of “nlu”")
        kind = next((kind for kind in _KINDS if kind in found), None)
        if kind is None or not string(found[kind], "a name").strip():
            raise FormatError(f"Line {line_of(block)}: an entry needs one of {', '.join(_KINDS)}, with a name.")
        if "examples" not in found and (unknown := found.keys() - {kind, "metadata"}):
            raise FormatError(f"Line {line_of(block)}: the entry has “{min(unknown)}” where “examples” is expected.")
        yield kind, string(found[kind], "a name").strip(), block


def _entries(block: Node, notes: list[str]) -> Iterator[tuple[int, str, Node | None]]:
    """The line, the text and the node, if it has its own, of each example."""
    examples = fields(block, "an entry").get("examples")
    if isinstance(examples, ScalarNode):
        limits.check(examples.value.count("\n"), limits.MAX_LINES, "lines")
        if examples.style != "|" and examples.end_mark.line > line_of(examples) and " - " in examples.value:
            raise FormatError(f"Line {line_of(examples)}: the examples run together. Write “examples: |” above them.")
        for number, line in enumerate(examples.value.split("\n"), line_of(examples) + (examples.style == "|")):
            line = line.strip()
            if line.startswith("-"):
                yield number, line[1:].strip(), None
            elif line and not line.startswith("#"):
                notes.append(f"Passed over line {number}, as Rasa does: it does not start with a dash.")
    elif examples is not None:
        for node in items(examples, "“examples”"):
            text = node if isinstance(node, ScalarNode) else fields(node, "an example").get("text")
            if text is None:
                raise FormatError(f"Line {line_of(node)}: the example has no “text”.")
            yield line_of(node), string(text, "an example").strip(), node


def bot(nlu: Node, notes: list[str]) -> Bot:
    found = Bot([], [])
    for kind, name, block in blocks(nlu):
        if kind != "intent":
            continue
        found.intents.append(name)
        for line, markup, node in _entries(block, notes):
            limits.check_text(markup, line, most=5 * limits.MAX_TEXT_CHARACTERS)
            try:
                text, spans = rasa_markup.parse(markup)
            except (ValueError, RecursionError) as error:
                raise FormatError(f"Line {line}: the entity markup is not valid ({error}).") from None
            record = Record(text, name, spans, row=line)
            if isinstance(node, MappingNode) and (metadata := fields(node, "an example").get("metadata")):
                record.columns[METADATA] = yamlnodes.dump(metadata).strip()
            found.examples.append(Example(record, raw=Source(markup, block, node)))
            limits.check(len(found.examples), limits.MAX_ROWS, "rows")
    return found


def read(text: str, dataset: Dataset) -> None:
    root, nlu = load(unescaped(text))
    revision.to_records(bot(nlu, dataset.notes), dataset)
    others, metadata = [], {}
    for kind, name, block in blocks(nlu):
        if kind == "synonym":
            dataset.values.append(EntityValue("", name, [text for _, text, _ in _entries(block, dataset.notes)]))
        elif kind != "intent":
            others.append(block)
        elif node := fields(block, "an entry").get("metadata"):
            metadata[name] = yamlnodes.dump(node)
    beside = [(key, value) for key, value in root.value if key.value in _KEPT_KEYS]
    kept = {
        "blocks": others and yamlnodes.dump(yamlnodes.sequence(others)),
        "beside": beside and yamlnodes.dump(yamlnodes.mapping(beside)),
        "metadata": metadata,
    }
    if any(kept.values()):
        dataset.kept["rasa"] = {key: value for key, value in kept.items() if value}


def marked_up(record: Record, changes: list[Change]) -> str:
    markup, whole = rasa_markup.render(record)
    if not whole:
        changes.append(Change("Entities that overlap, or stand among brackets, lose their marks", record.text, markup))
    return markup.strip()


def _metadata(written: str | None) -> str:
    """The `metadata` key of an intent or an example. The text may have been edited, so it is parsed again."""
    with suppress(FormatError):
        if written and (node := yamlnodes.compose(written)):
            return "metadata:\n" + yamlnodes.indented(yamlnodes.dump(node), 2)
    return ""


def intent_block(name: str, examples: list[tuple[str, str | None]], metadata: str | None = None) -> str:
    """An entry of `nlu`, from each example's markup and metadata. Only the list form keeps a line break."""
    head = f"- intent: {json_line(name)}\n" + yamlnodes.indented(_metadata(metadata), 2)
    if not any(more or "\n" in markup for markup, more in examples):
        return head + _lines([markup for markup, _ in examples])
    listed = (f"  - text: {json_line(markup)}\n" + yamlnodes.indented(_metadata(more), 4) for markup, more in examples)
    return head + "  examples:\n" + "".join(listed)


def _lines(examples: list[str]) -> str:
    return "  examples: |\n" + "".join([f"    - {example}\n" for example in examples])


def write(dataset: Dataset) -> Written:
    records, changes = platforms.fit(dataset, RULES)
    kept: dict[str, Any] = dataset.kept.get("rasa", {})
    parts = []
    for name, members in platforms.by_intent(records).items():
        examples = [(marked_up(record, changes), record.columns.get(METADATA)) for record in members]
        parts.append(intent_block(name, examples, kept.get("metadata", {}).get(name)))
    for value in dataset.values:
        if synonyms := [platforms.one_line(synonym) for synonym in value.synonyms]:
            parts.append(f"- synonym: {json_line(value.value)}\n" + _lines(synonyms))
    text = 'version: "3.1"\n\nnlu:\n' + "\n".join(filter(None, [*parts, kept.get("blocks"), kept.get("beside")]))
    return Written(protected(text).encode(), changes)
