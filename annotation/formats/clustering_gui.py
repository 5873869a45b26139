"""The project archive of interactive-clustering-gui, with its answers."""

from .containers import Archive, expecting
from .records import JUNK, Constraint, Dataset, Record

_SAME = {"MUST_LINK": True, "CANNOT_LINK": False, None: None}


def is_archive(archive: Archive) -> bool:
    return bool(archive.find(r"texts\.json") and archive.find(r"constraints\.json"))


def read(archive: Archive, dataset: Dataset) -> None:
    """A deleted text is junk. Answers about one, and pairs that were never asked, are left behind."""
    positions = {}
    with expecting("texts.json"):
        for row, (key, entry) in enumerate(archive.json(archive.find(r"texts\.json")[0][0]).items(), 1):
            record = Record(entry["text"], row=row, aside=JUNK if entry.get("is_deleted") else None)
            if entry.get("text_original", record.text) != record.text:
                record.columns["text_original"] = entry["text_original"]
            positions[key] = len(dataset.records)
            dataset.records.append(record)
    hidden = 0
    with expecting("constraints.json"):
        for entry in archive.json(archive.find(r"constraints\.json")[0][0]).values():
            same = _SAME[entry["constraint_type"]]
            if entry.get("is_hidden"):
                hidden += 1
            elif same is not None or not entry.get("to_annotate"):
                left, right = positions[entry["data"]["id_1"]], positions[entry["data"]["id_2"]]
                moment = float(entry["date_of_update"]) if entry.get("date_of_update") else None
                comment, flagged = entry.get("comment") or "", bool(entry.get("to_review"))
                dataset.constraints.append(Constraint(left, right, same, comment, flagged, moment))
    if hidden:
        dataset.notes.append(f"Passed over the pairs that have a deleted text: {hidden:,}.")
    for match in archive.find(r"metadata\.json"):
        dataset.name = archive.json(match[0]).get("project_name") or dataset.name
    for match in archive.find(r"settings\.json"):
        for settings in archive.json(match[0]).values():
            if model := (settings.get("preprocessing") or {}).get("spacy_language_model"):
                dataset.language = model[:2]
