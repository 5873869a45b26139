"""YAML as a tree of nodes: every scalar stays the string that was written, and knows its line."""

import textwrap
from collections.abc import Callable

import yaml
from yaml import MappingNode, Node, ScalarNode, SequenceNode

from . import containers, limits
from .records import FormatError

_Loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


def compose(text: str) -> Node | None:
    try:
        _check_limits(text)
        return yaml.compose(text, Loader=_Loader)
    except yaml.MarkedYAMLError as error:
        if "nesting depth" in (error.problem or ""):  # the parser looks ahead, and has a limit of its own
            raise containers.too_deep() from None
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        cause = " ".join(filter(None, (error.context, error.problem)))
        raise FormatError(f"The file is not valid YAML at line {line}: {cause}.") from None
    except yaml.reader.ReaderError as error:
        line = text.encode().count(b"\n", 0, error.position) + 1
        raise FormatError(f"The file is not valid YAML at line {line}: {error.reason}.") from None


def _check_limits(text: str) -> None:
    """Measure the document as it would be with its aliases expanded, before building any of it."""
    nodes = characters = aliases = 0
    opened: list[tuple[str | None, int, int]] = []
    sizes: dict[str | None, tuple[int, int]] = {}
    for event in yaml.parse(text, Loader=_Loader):
        if isinstance(event, yaml.ScalarEvent):
            nodes, characters = nodes + 1, characters + len(event.value)
            sizes[event.anchor] = (1, len(event.value))
        elif isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, nodes, characters))
            nodes += 1
            if len(opened) > limits.MAX_NESTING:
                raise containers.too_deep()
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, nodes_before, characters_before = opened.pop()
            sizes[anchor] = (nodes - nodes_before, characters - characters_before)
        elif isinstance(event, yaml.AliasEvent):
            limits.check(aliases := aliases + 1, limits.MAX_YAML_ALIASES, "YAML aliases")
            if any(anchor == event.anchor for anchor, _, _ in opened):
                raise containers.too_deep()
            more_nodes, more_characters = sizes.get(event.anchor, (0, 0))
            nodes, characters = nodes + more_nodes, characters + more_characters
            limits.check(characters, limits.MAX_FILE_BYTES, "characters once its YAML aliases are expanded")
        if nodes > limits.MAX_YAML_NODES:
            limits.check(nodes, limits.MAX_YAML_NODES, "YAML values, counting what aliases repeat")


def line_of(node: Node) -> int:
    return node.start_mark.line + 1


def fields(node: Node | None, what: str) -> dict[str, Node]:
    """The values of a map, by their keys in lower case."""
    if not isinstance(node, MappingNode):
        raise FormatError(f"Line {line_of(node) if node else 1}: {what} must be a map of keys and values.")
    found = {}
    for key, value in node.value:
        name = string(key, "a key").strip().casefold()
        if name in found:
            raise FormatError(f"Line {line_of(key)}: “{name}” is there twice. Is a dash missing before it?")
        found[name] = value
    return found


def string(node: Node, what: str) -> str:
    if not isinstance(node, ScalarNode):
        raise FormatError(f"Line {line_of(node)}: {what} must be plain text. Put it in quotes.")
    return node.value


def items(node: Node, what: str) -> list[Node]:
    if isinstance(node, ScalarNode) and not node.value:
        return []
    if not isinstance(node, SequenceNode):
        raise FormatError(f"Line {line_of(node)}: {what} must be a list, each entry starting with a dash.")
    return node.value


def sequence(nodes: list[Node]) -> Node:
    return SequenceNode("tag:yaml.org,2002:seq", nodes)


def mapping(pairs: list[tuple[Node, Node]]) -> Node:
    return MappingNode("tag:yaml.org,2002:map", pairs)


def dump(node: Node) -> str:
    """A node as YAML, its scalars quoted as they were."""
    text = yaml.serialize(node, Dumper=yaml.BaseDumper, allow_unicode=True, width=limits.MAX_LINE_CHARACTERS)
    return text.removesuffix("...\n")


def indented(text: str, spaces: int) -> str:
    return textwrap.indent(text, " " * spaces)


def with_strings_changed(text: str, change: Callable[[str], str]) -> str:
    events = list(yaml.parse(text, Loader=_Loader))
    for event in events:
        if isinstance(event, yaml.ScalarEvent):
            event.value = change(event.value)
    return yaml.emit(events, allow_unicode=True, width=limits.MAX_LINE_CHARACTERS).removesuffix("...\n")
