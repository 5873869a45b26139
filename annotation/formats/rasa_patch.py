"""Revise a Rasa file line by line, so that its comments and layout stay as they are."""

import re
from collections import Counter
from collections.abc import Set

from yaml import Node, ScalarNode, SequenceNode

from . import rasa, revision, yamlnodes
from .records import Dataset, FormatError, Written
from .revision import Example

_LINE = re.compile("[^\r\n\x85\u2028\u2029]*(?:\r\n|[\r\n\x85\u2028\u2029])")  # as YAML counts them


def patch(text: str, dataset: Dataset, removed: Set[str]) -> Written:
    newline = "\r\n" if "\r\n" in text else "\n"
    plain = rasa.unescaped(text)
    _, nlu = rasa.load(plain)
    bot = rasa.bot(nlu, [])
    revised = revision.revise(bot, dataset, removed, rasa.RULES)
    if not revised.touched:
        return Written(text.encode(), revised.changes)
    if not isinstance(nlu, SequenceNode) or nlu.flow_style:
        raise _unusual()
    lines = _LINE.findall(plain if plain.endswith("\n") else plain + newline)
    edited = list(lines)  # an entry may become empty, or grow to several lines; positions never shift

    staying = {id(example) for example in revised.examples}
    for example in bot.examples:
        if id(example) not in staying:
            node, first = example.raw.node, example.record.row - 1
            for position in range(first, _end(node, lines) if node else first + 1):
                edited[position] = ""

    last_lines = {example.intent: example.record.row - 1 for example in bot.examples if _is_in_block(example)}
    indent, added = _indent(lines[yamlnodes.line_of(nlu) - 1]), ""
    for (intent, _), examples in revised.groups().items():
        arriving = [
            (
                one.raw.markup if one.raw else rasa.marked_up(one.record, revised.changes),
                one.record.columns.get(rasa.METADATA),
            )
            for one in examples
            if one.moved or not one.raw
        ]
        if intent in last_lines:
            position = last_lines[intent]
            dash = " " * _indent(lines[position]) + "- "
            edited[position] += "".join(
                [dash + new + newline for new, more in arriving if not more and "\n" not in new]
            )
            arriving = [(new, more) for new, more in arriving if more or "\n" in new]
        if arriving:
            added += "\n" + yamlnodes.indented(rasa.intent_block(intent, arriving), indent)
    edited[_end(nlu.value[-1], lines) - 1] += added.replace("\n", newline)
    _close_emptied_lists(bot.examples, staying, lines, edited)

    result = rasa.protected("".join(edited), newline)
    _verify(result, revised.examples)
    return Written(result.encode(), revised.changes)


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" "))


def _is_in_block(example: Example) -> bool:
    return not example.raw.node and getattr(_examples(example.raw.block), "style", None) == "|"


def _examples(block: Node) -> Node:
    return next(value for key, value in block.value if key.value.strip().casefold() == "examples")


def _end(node: Node, lines: list[str]) -> int:
    """The position after a node's last line. A list or a map would also claim the comments that follow it."""
    while not isinstance(node, ScalarNode) and not node.flow_style:  # type: ignore[attr-defined]
        node = node.value[-1] if isinstance(node, SequenceNode) else node.value[-1][1]
    end = min(node.end_mark.line, len(lines) - 1)
    end += bool(lines[end][: node.end_mark.column].strip()) or end < node.end_mark.line
    while not lines[end - 1].strip():
        end -= 1
    return end


def _close_emptied_lists(examples: list[Example], staying: set[int], lines: list[str], edited: list[str]) -> None:
    """Rasa refuses `examples:` with nothing after it, but takes an empty block."""
    alive = {id(example.raw.block) for example in examples if id(example) in staying}
    for block in {
        id(e.raw.block): e.raw.block for e in examples if e.raw.node and id(e.raw.block) not in alive
    }.values():
        key = next(key for key, value in block.value if value is _examples(block))
        edited[key.start_mark.line] = lines[key.start_mark.line].replace(f"{key.value}:", f'{key.value}: ""', 1)


def _verify(result: str, expected: list[Example]) -> None:
    """Aliases and lists on one line defeat line edits. Better no file than a wrong one."""
    try:
        found = rasa.bot(rasa.load(result)[1], []).examples
    except FormatError:
        raise _unusual() from None
    if _tally(found) != _tally(expected):
        raise _unusual()


def _tally(examples: list[Example]) -> Counter[tuple[str, str]]:
    return Counter((example.intent, example.record.text.strip()) for example in examples)


def _unusual() -> FormatError:
    return FormatError(
        "This Rasa file cannot be edited in place: it needs its examples one to a line, without YAML aliases. "
        "Export a new Rasa file instead."
    )
