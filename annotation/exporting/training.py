"""The training set, in a file of its own or inside the bot's."""

import io
import zipfile
from collections import Counter
from dataclasses import replace
from pathlib import PurePath

from django.utils.translation import gettext as _

from annotation import formats
from annotation.errors import Refused
from annotation.exporting import rows
from annotation.exporting.options import Options
from annotation.exporting.results import Result, file_stem, label_counts
from annotation.formats import WRITERS, Dataset, text_key
from annotation.formats.split import split
from annotation.models import Project, State


def training_set(project: Project, options: Options) -> Result:
    found, writer = rows.read(project), WRITERS[options.format]
    chosen, left_out = rows.choose(found, options.least_confidence)
    dataset = replace(found.dataset, records=[record for _, record in chosen])
    if not dataset.records:
        raise Refused(
            _("No row is sure enough to go out. Answer more pairs, or lower the least confidence.")
            if left_out
            else _("This project has no utterance to export yet.")
        )
    name = f"{file_stem(project)}.{writer.extension}"
    result = Result(name, writer.media_type, b"", {}, left_out, found.changes)
    if options.test_share:
        _write_split(result, dataset, options.format, options.test_share)
    else:
        result.content, result.counts["rows"] = _write(result, dataset, options.format)
    # A format lists what it leaves out by text, and of repeats it keeps the surest.
    dropped = Counter(change.before for change in result.left_out[len(found.utterances) - len(chosen) :])
    written = []
    for record in sorted(dataset.records, key=lambda record: record.origin != "prediction") if dropped else ():
        if dropped[record.text]:
            dropped[record.text] -= 1
        else:
            written.append(record)
    result.counts |= label_counts(written or dataset.records, found.suggested)
    return result


def _write(result: Result, dataset: Dataset, format: str) -> tuple[bytes, int]:
    """The file, and how many rows it holds."""
    written, before = formats.write(dataset, format), len(result.left_out)
    result.note(written.changes)
    return written.content, len(dataset.records) - (len(result.left_out) - before)


def _write_split(result: Result, dataset: Dataset, format: str, test_share: float) -> None:
    parts = dict(zip(("train", "test"), split(dataset, test_share), strict=True))
    if not parts["test"].records:
        raise Refused(_("There are too few labelled rows for a test set. Raise its share, or export without one."))
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as both:
        for side, part in parts.items():
            content, result.counts[f"{side}_rows"] = _write(result, part, format)
            both.writestr(f"{side}.{WRITERS[format].extension}", content)
    result.counts["rows"] = result.counts["train_rows"] + result.counts["test_rows"]
    result.changed = list(dict.fromkeys(result.changed))  # both sides list a changed name
    result.name = str(PurePath(result.name).with_suffix(".zip"))
    result.content, result.media_type = buffer.getvalue(), "application/zip"


def updated_bot(project: Project, name: str, bot_file: bytes, least_confidence: float | None) -> Result:
    """The bot's file with the project's examples. Either may hold secrets, so callers store neither."""
    found = rows.read(project)
    chosen, left_out = rows.choose(found, least_confidence)
    records = [record for _, record in chosen]
    pairs = zip(found.utterances, found.dataset.records, strict=True)
    junk = {pk: record.text for pk, record in pairs if record.aside == State.JUNK}
    # A correction is a word on the text alone: the old wording goes only if the new one takes its place.
    replaced = junk.keys() | {pk for pk, _ in chosen}
    removed = [*junk.values(), *found.disowned.values(), *(t for pk, t in found.originals.items() if pk in replaced)]
    written = formats.patch(bot_file, replace(found.dataset, records=records), set(map(text_key, removed)))
    path = PurePath(name or "bot")
    result = Result(f"{path.stem}-updated{path.suffix}", "application/octet-stream", written.content, {})
    before, after = _examples(bot_file, name), _examples(written.content, name)
    # An example that the bot keeps is not left out, however unsure the project is of it.
    result.left_out = [change for change in left_out if text_key(change.before) not in after]
    result.changed = found.changes
    result.note(written.changes)
    new_intents = {intent for intents in after.values() for intent in intents}.difference(*before.values())
    newly_used = {record.intent for record in records if after.get(text_key(record.text), set()) & new_intents}
    result.counts = {
        "rows": sum(map(len, after.values())),
        "added": len(after.keys() - before.keys()),
        "moved": sum(after[key] != before[key] for key in after.keys() & before.keys()),
        "removed": len(before.keys() - after.keys()),
        "suggested_names": len(newly_used & found.suggested),
    }
    return result


def _examples(bot_file: bytes, name: str) -> dict[str, set[str | None]]:
    """The intents of each text in a bot's file."""
    examples: dict[str, set[str | None]] = {}
    try:
        records = formats.read(bot_file, name).records
    except formats.FormatError:  # `patch` has accepted the file, so this is a bot with no example yet
        return examples
    for record in records:
        examples.setdefault(text_key(record.text), set()).add(record.intent)
    return examples
