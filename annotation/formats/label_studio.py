"""Label Studio's JSON export of a text classification project."""

from typing import Any

from . import limits
from .containers import expecting


def is_export(document: list[Any]) -> bool:
    match document:
        case [{"data": dict(), "annotations": list()} | {"data": dict(), "completions": list()}, *_]:
            return True
    return False


def rows(tasks: list[Any]) -> list[tuple[int, Any]]:
    """Each task as a plain row, with every label that a person finished. Predictions and drafts are not labels.

    Where the project asks several questions, such as intent and sentiment, each has a column under its own name.
    """
    found = []
    for number, task in enumerate(tasks, 1):
        with expecting(f"Task {number}"):
            found.append((number, _choices(task), dict(task["data"])))
    questions = list(dict.fromkeys(question for _, choices, _ in found for question in choices))
    limits.check_table(len(found), len(questions))
    names = {question: question if len(questions) > 1 else "intent" for question in questions or [""]}
    return [
        (
            number,
            {name: choices.get(question) for question, name in names.items()}
            | {f"data.{key}" if key in names.values() else key: value for key, value in data.items()},
        )
        for number, choices, data in found
    ]


def _choices(task: dict[str, Any]) -> dict[str, Any]:
    """The label, or the list of them, that was chosen for each question."""
    chosen: dict[str, dict[str, None]] = {}
    for annotation in task.get("annotations") or task.get("completions") or []:
        for result in [] if annotation.get("was_cancelled") else annotation.get("result") or []:
            if result.get("type") in ("choices", "taxonomy"):
                labels = [one if isinstance(one, str) else "/".join(one) for one in result["value"][result["type"]]]
                chosen.setdefault(result.get("from_name", ""), {}).update(dict.fromkeys(labels))
    return {question: list(labels) if len(labels) != 1 else next(iter(labels)) for question, labels in chosen.items()}
