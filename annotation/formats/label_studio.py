"""Label Studio's JSON export of a text classification project."""

from typing import Any

from .containers import expecting


def is_export(document: list[Any]) -> bool:
    match document:
        case [{"data": dict(), "annotations": list()} | {"data": dict(), "completions": list()}, *_]:
            return True
    return False


def rows(tasks: list[Any]) -> list[tuple[int, Any]]:
    """Each task as a plain row, with every label that a person finished. Predictions and drafts are not labels."""
    found = []
    for number, task in enumerate(tasks, 1):
        with expecting(f"Task {number}"):
            labels = [
                choice
                for annotation in task.get("annotations") or task.get("completions") or []
                if not annotation.get("was_cancelled")
                for result in annotation.get("result") or []
                if result.get("type") == "choices"
                for choice in result["value"]["choices"]
            ]
            data = {f"data.{key}" if key == "intent" else key: value for key, value in task["data"].items()}
            found.append((number, {"intent": list(dict.fromkeys(labels)), **data}))
    return found
