"""Recognise a file by its content, and hand it to its reader."""

import io
import re
from dataclasses import replace
from pathlib import PurePath
from typing import Any

from . import (
    clu,
    clustering_gui,
    containers,
    delimited,
    dialogflow_cx,
    dialogflow_es,
    fasttext,
    finishing,
    jsonrows,
    label_studio,
    lex,
    limits,
    luis,
    parquet,
    spreadsheets,
    tables,
    watson,
)
from .containers import Archive
from .records import Dataset, FormatError, ReadOptions

ZIP = b"PK\x03\x04"
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
_NOT_TEXT = (b"{\\rtf", b"\x1f\x8b")  # rich text and gzip, which would decode as text
_WORKBOOK_PARTS = {"xl/workbook.xml": "xlsx", "xl/workbook.bin": "xlsb", "content.xml": "ods"}
_DATA_FILE = r"[^/.][^/]*\.(csv|tsv|txt|jsonl?|ya?ml|xlsx?|ods|parquet)"

_JSON = re.compile(r"""\s*(\{\s*["'}]|\[\s*(\{|"|\[\s*["\d]|\]\s*\Z))""")
_RASA = re.compile(
    r"""(?:\A|[\r\n])(?:["']?nlu["']?\s*:\s*(?:#|-|\[|\Z)|- intent: [^\r\n]*+\s+examples:)"""
    r"""|\A\s*version: *["']?\d\.\d""",
    re.IGNORECASE,
)
_MARKUP_PAGE = re.compile(r"\s*<(\?xml|!doctype|html|table)", re.IGNORECASE)
_FASTTEXT = re.compile(rf"\s*{fasttext.PREFIX}\S+[ \t]|[^\r\n]*[^,;|] {fasttext.PREFIX}\S+ *(?:[\r\n]|\Z)")

# A text file can be any of these. Other kinds of file leave no doubt about their format.
_JSON_FORMATS = ("json", "jsonl", "watson-json", "clu", "luis", "label-studio")
TEXT_FORMATS = ("csv", "txt", "dialogflow-cx", "watson-entities", "fasttext", "rasa", *_JSON_FORMATS)


def read(content: bytes, name: str = "", options: ReadOptions = ReadOptions()) -> Dataset:  # noqa: B008
    """Read any file that Intentloom knows. Its name is only a hint. Pasted text is read as its UTF-8 bytes."""
    dataset = Dataset(name=PurePath(name).stem)
    try:
        limits.check_size(len(content))
        with containers.expecting("The file"), containers.collector_paused():
            _read_bytes(content, name, options, dataset)
            if dialogflow_cx.is_export(dataset):
                dataset.format = "dialogflow-cx"
                dialogflow_cx.complete(dataset)
            finishing.finish(dataset, options.language)
    except FormatError as error:
        if dataset.format in ("csv", "txt") or dataset.sheets or dataset.column_names or dataset.languages:
            shown = ("format", "options", "sheets", "column_names", "languages")
            error.understood = Dataset(**{field: getattr(dataset, field) for field in shown})
        raise
    dataset.options = replace(dataset.options, format=dataset.format)
    return dataset


def _read_bytes(content: bytes, name: str, options: ReadOptions, dataset: Dataset, inside_zip: bool = False) -> None:
    if not content.strip():
        raise FormatError("The file is empty.")
    if content.startswith(_NOT_TEXT):
        raise containers.unknown_kind()
    if content.startswith(_OLD_OFFICE):
        dataset.format = "xls"
        spreadsheets.read(content, options, dataset)
    elif content.startswith(b"PAR1") and content.endswith(b"PAR1"):
        dataset.format = "parquet"
        parquet.read(content, options, dataset)
    elif content.startswith(ZIP):
        _read_zip(content, options, dataset, inside_zip)
    else:
        text, encoding = containers.decode(content, options.encoding)
        dataset.options = replace(dataset.options, encoding=encoding)
        _read_text(containers.unfenced(text), name, options, dataset)


def _read_zip(content: bytes, options: ReadOptions, dataset: Dataset, inside_zip: bool) -> None:
    archive = Archive(io.BytesIO(content))
    if workbook := next((kind for part, kind in _WORKBOOK_PARTS.items() if part in archive.names), None):
        dataset.format = workbook
        spreadsheets.read(content, options, dataset)
    elif dialogflow_es.is_agent(archive):
        dataset.format = "dialogflow-es"
        dialogflow_es.read(archive, dataset, options.language)
    elif lex.is_bot(archive):
        dataset.format = "lex"
        lex.read(archive, dataset, options.language)
    elif clustering_gui.is_archive(archive):
        dataset.format = "clustering-gui"
        clustering_gui.read(archive, dataset)
    elif archive.own_folder() is not None:
        raise FormatError("This is an Intentloom archive or backup, not a file of utterances. Restore it, then export.")
    elif not inside_zip and (members := [match[0] for match in archive.find(_DATA_FILE)]):
        _read_member(archive, members, options, dataset)
    else:
        raise FormatError("The zip file is not a workbook or a bot that Intentloom reads, and holds no table.")


def _read_member(archive: Archive, members: list[str], options: ReadOptions, dataset: Dataset) -> None:
    """A zipped file, as doccano exports. Where there are several, they are chosen as sheets are."""
    member = options.sheet if options.sheet in members else max(members, key=archive.size)
    if len(members) > 1:
        dataset.sheets = members
        if options.sheet is None:
            dataset.doubt("sheet", f"“{member}” was read, but the zip holds several files: {', '.join(members[:10])}.")
        elif options.sheet != member:
            raise FormatError(f"The zip holds no “{options.sheet}”.")
        options = replace(options, sheet=None)
    _read_bytes(archive.read(member), member, options, dataset, inside_zip=True)
    if len(members) > 1:
        dataset.sheets, dataset.options = members, replace(dataset.options, sheet=member)


def text_format(text: str, name: str) -> str:
    """The family that a text belongs to: "json", "rasa", "fasttext" or "csv"."""
    suffix = PurePath(name).suffix.lower()
    if _JSON.match(text) or (suffix in (".json", ".jsonl") and re.match(r"\s*[\[{/]", text)):
        return "json"
    if _MARKUP_PAGE.match(text):
        raise FormatError("This is a web page or an XML file. Save its table as CSV or XLSX.")
    if re.search(r"^## ?intent:", text[:10_000], re.MULTILINE):
        raise FormatError("This is Rasa's old Markdown format. Convert it with “rasa data convert nlu”.")
    if suffix in (".yml", ".yaml") or (_RASA.search(text[: limits.MEGABYTE]) and suffix not in (".csv", ".tsv")):
        return "rasa"
    return "fasttext" if _FASTTEXT.match(text) else "csv"


def _read_text(text: str, name: str, options: ReadOptions, dataset: Dataset) -> None:
    if options.format not in (None, *TEXT_FORMATS):
        raise FormatError(f"This is a text file: it can be read as {', '.join(TEXT_FORMATS)}, not as {options.format}.")
    dataset.format = options.format or text_format(text, name)
    if dataset.format in _JSON_FORMATS:
        _read_json(jsonrows.parse(text), options, dataset)
    elif dataset.format == "rasa":
        from . import rasa

        rasa.read(text, dataset)
    elif dataset.format == "fasttext":
        fasttext.read(delimited.split(text, name, ReadOptions(separator=""), dataset)[0], dataset)
    else:
        _read_table(*delimited.without_hint(text, options), name, dataset)


def _read_table(text: str, options: ReadOptions, name: str, dataset: Dataset) -> None:
    separator = options.separator or delimited.commonest_separator(text)
    guessing = options.format is None and options.separator != "" and options.text_column is None
    if options.format == "watson-entities" or (
        guessing and watson.is_entities(delimited.head(text, separator)[0], name)
    ):
        dataset.format = "watson-entities"
        watson.read_entities(delimited.split(text, name, replace(options, separator=separator), dataset)[0], dataset)
        return
    if options.format == "txt" and options.separator is None:
        options = replace(options, separator="")
    rows, separator = delimited.split(text, name, options, dataset)
    dataset.format = "csv" if separator else "txt"
    tables.read(dataset, rows, options, separator)


def _read_json(items: list[tuple[int, Any]], options: ReadOptions, dataset: Dataset) -> None:
    dataset.format = "json" if len(items) == 1 else "jsonl"
    document = items[0][1] if len(items) == 1 else None
    if isinstance(document, list) and clu.is_utterance_list(document):
        document = {"assets": {"utterances": document}}
    if isinstance(document, dict) and luis.is_app(document):
        dataset.format = "luis"
        luis.read(document, dataset)
    elif isinstance(document, dict) and clu.is_project(document):
        dataset.format = "clu"
        clu.read(document, dataset)
    elif isinstance(document, dict) and watson.is_skill(document):
        dataset.format = "watson-json"
        watson.read(document, dataset)
    elif isinstance(document, list) and label_studio.is_export(document):
        dataset.format = "label-studio"
        jsonrows.read(label_studio.rows(document), options, dataset)
    else:
        jsonrows.read(jsonrows.unwrap(document) if len(items) == 1 else items, options, dataset)
