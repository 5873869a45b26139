"""The import form: a file, what was understood of it, and the person's corrections.

The browser keeps the file and sends it with each correction, so nothing is stored before Import is pressed.
"""

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePath

from django.core.files.uploadedfile import UploadedFile
from django.http import QueryDict
from django.utils.translation import gettext as _

from annotation import archive, formats, importing
from annotation.errors import Refused
from annotation.formats import Dataset, FormatError, ReadOptions, limits

# A correction voids the ones that depend on it: another sheet has other columns, another column other labels.
STAGES = [
    ["file", "pasted"],
    ["sheet", "only_language", "name"],
    ["separator", "encoding"],
    ["header"],
    ["text_column", "intent_column"],
    ["trusted", "language"],
]
SAMPLE_ROWS = 6


@dataclass
class Preview:
    name: str
    choices: QueryDict
    dataset: Dataset = field(default_factory=Dataset)
    error: str = ""

    @property
    def sample(self) -> list[formats.Record]:
        return self.dataset.records[:SAMPLE_ROWS]

    @property
    def project_name(self) -> str:
        return (self.choices.get("name") or self.dataset.name or PurePath(self.name).stem)[:200]

    @property
    def labels(self) -> list[tuple[str, int]]:
        """Each label with its number of rows, the likely out-of-scope ones first."""
        counts = Counter(record.intent for record in self.dataset.records if record.intent)
        likely = set(self.out_of_scope)
        return sorted(counts.items(), key=lambda item: (item[0] not in likely, item[0].casefold()))

    @property
    def trusted(self) -> bool:
        if "trusted" in self.choices:
            return self.choices["trusted"] == "yes"
        return not formats.likely_guesses(self.dataset)

    @property
    def out_of_scope(self) -> list[str]:
        if "trusted" in self.choices:
            return self.choices.getlist("out_of_scope")
        return formats.likely_out_of_scope(self.dataset)

    @cached_property
    def language(self) -> str:
        from clustering.language import guess_language

        texts = [record.text for record in self.dataset.records]
        return self.choices.get("language") or self.dataset.language or guess_language(texts) or "en"


def preview(posted: QueryDict, upload: UploadedFile | None) -> Preview:
    choices, changed = posted.copy(), posted.get("changed")
    if (stage := next((n for n, names in enumerate(STAGES) if changed in names), None)) is not None:
        for name in (name for names in STAGES[stage + 1 :] for name in names):
            choices.pop(name, None)
    result = Preview((upload.name if upload else None) or _("Pasted text"), choices)
    try:
        if upload:
            result.dataset = read_upload(upload, _options(choices))
        elif posted.get("pasted", "").strip():
            result.dataset = formats.read(posted.get("pasted", "").encode(), "", _options(choices))
        else:
            raise FormatError(_("Choose a file, or paste some messages."))
        importing.check(result.dataset)
    except FormatError as error:
        result.error, result.dataset = str(error), error.understood or Dataset()
    except Refused as error:
        result.error = str(error)
    return result


def read_upload(upload: UploadedFile, options: ReadOptions) -> Dataset:
    limits.check_size(upload.size or 0)
    if archive.is_archive(upload):
        raise FormatError(_("This is a project archive. Restore it as a new project, which keeps all the work in it."))
    upload.seek(0)
    return formats.read(upload.read(), upload.name or "", options)


def _options(choices: QueryDict) -> ReadOptions:
    def number(name: str) -> int | None:
        value = choices.get(name, "")
        return int(value) if value.removeprefix("-").isdecimal() else None

    return ReadOptions(
        sheet=choices.get("sheet"),
        separator=choices.get("separator"),
        encoding=choices.get("encoding") or None,
        header={"yes": True, "no": False}.get(choices.get("header", "")),
        text_column=number("text_column"),
        intent_column=number("intent_column"),
        language=choices.get("only_language") or None,
    )
