"""The parts of imported Rasa files that hold no example, such as regexes and responses, put together again."""

from typing import Any

from annotation.models import Declaration, Import, Project


def kept_parts(project: Project, names: dict[int, str]) -> dict[str, Any]:
    """Every file's parts. Where two files define the same thing, the later one holds."""
    done = project.imports.filter(status=Import.Status.DONE).order_by("pk")
    files = [kept["rasa"] for kept in done.values_list("kept", flat=True) if "rasa" in kept]
    if not files:
        return {}
    declared = Declaration.objects.filter(batch__in=done, intent__merged_into=None).values_list("name", "intent")
    today = {name: names[intent] for name, intent in declared}
    metadata = {today.get(name, name): text for file in files for name, text in file.get("metadata", {}).items()}
    parts = {part: _joined([file[part] for file in files if file.get(part)]) for part in ("blocks", "beside")}
    return {"rasa": parts | {"metadata": metadata}}


def _joined(documents: list[str]) -> str:
    if len(set(documents)) < 2:
        return "".join(documents[:1])
    from annotation.formats import yamlnodes  # which loads the YAML library

    nodes: list[Any] = [yamlnodes.compose(document) for document in documents]
    if nodes[0].id == "sequence":
        return yamlnodes.dump(_overlaid(nodes))
    sections: dict[str, list[Any]] = {}
    for key, value in (pair for node in nodes for pair in node.value):
        sections.setdefault(key.value, [key]).append(value)
    return yamlnodes.dump(yamlnodes.mapping([(key, _overlaid(values)) for key, *values in sections.values()]))


def _overlaid(nodes: list[Any]) -> Any:
    """Lists of named entries, or mappings, as one."""
    filled = [node for node in nodes if node.id != "scalar"]
    if not filled:
        return nodes[-1]
    last = filled[-1]
    entries: dict[object, list[Any]] = {}
    for node in (node for node in filled if node.id == last.id):
        own: dict[object, list[Any]] = {}
        for entry in node.value:
            own.setdefault(_title(entry), []).append(entry)
        entries |= own
    last.value = [entry for group in entries.values() for entry in group]
    return last


def _title(entry: Any) -> object:
    """A mapping's key, or the kind and the name of a list's entry, such as ("regex", "zip code")."""
    if isinstance(entry, tuple):
        return str(entry[0].value)
    pairs = [(str(key.value), str(value.value)) for key, value in entry.value] if entry.id == "mapping" else []
    return next((pair for pair in pairs if pair[0] in ("regex", "lookup", "story", "rule")), id(entry))
