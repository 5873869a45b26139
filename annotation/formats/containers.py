"""Text, JSON and zip files, opened within the limits."""

import gc
import io
import json
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO, Any

from . import limits
from .records import FormatError

_UNSAFE_IN_A_LINE = re.compile("[\x7f-\x9f\u2028\u2029\ufffe\uffff]")
_encode = json.JSONEncoder(ensure_ascii=False, default=str).encode
_LIKE_ASCII = ("utf-7", "hz")  # nobody saves in these, and a plain “+AppleTV” passes for the first
_FENCED = re.compile(r"\s*```[\w-]*[ \t]*[\r\n]")


def decode(content: bytes, encoding: str | None = None) -> tuple[str, str]:
    """The text of a file, and its encoding."""
    import chardet

    encoding = encoding or chardet.detect(content, max_bytes=len(content), exclude_encodings=_LIKE_ASCII)["encoding"]
    if not encoding:
        raise unknown_kind()
    try:
        # Files joined end to end each bring their byte-order mark.
        return content.decode(encoding).removeprefix("\ufeff").replace("\n\ufeff", "\n"), encoding
    except LookupError:
        raise FormatError(f"There is no encoding called “{encoding}”.") from None
    except ValueError as error:
        line = content.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise FormatError(f"Line {line} is not valid {encoding}. Choose the file's encoding.") from None


def unknown_kind() -> FormatError:
    return FormatError("This is neither text nor a kind of file that Intentloom reads. Save it as CSV or XLSX.")


def unfenced(text: str) -> str:
    """Blank the Markdown code fence around pasted text. Lines keep their numbers."""
    fence = _FENCED.match(text)
    if not fence or not text.rstrip().endswith("```"):
        return text
    return re.sub(r"[^\r\n]", "", fence[0]) + text.rstrip()[fence.end() : -3]


def check_json_size(text: str) -> None:
    limits.check(text.count(",") + text.count("{") + text.count("["), limits.MAX_CELLS, "values")


def check_nesting(documents: list[Any]) -> None:
    level = [document for document in documents if isinstance(document, dict | list)]
    for _ in range(limits.MAX_NESTING):
        level = [
            child
            for parent in level
            for child in (parent.values() if type(parent) is dict else parent)
            if type(child) is dict or type(child) is list
        ]
    if level:
        raise too_deep()


def too_deep() -> FormatError:
    return FormatError(f"The file is nested more than {limits.MAX_NESTING} levels deep, which is the limit.")


def invalid_json(error: json.JSONDecodeError, where: str = "The file") -> FormatError:
    cause = error.msg.removesuffix(" at")
    return FormatError(f"{where} is not valid JSON at line {error.lineno}, column {error.colno}: {cause}.")


def load_json(text: str, where: str = "The file") -> Any:
    check_json_size(text)
    with expecting(where):
        document = json.loads(text, strict=False)
    check_nesting([document])
    return document


def dump_json(document: Any, indent: int | None = 2) -> bytes:
    # A lone surrogate can only stand in a string, where its backslash form is JSON's own escape.
    return json.dumps(document, ensure_ascii=False, indent=indent).encode(errors="backslashreplace")


def json_line(value: Any) -> str:
    """JSON that is also valid YAML, and that no reader of lines cuts in two."""
    return _UNSAFE_IN_A_LINE.sub(lambda match: f"\\u{ord(match[0]):04x}", _encode(value))


@contextmanager
def expecting(what: str) -> Iterator[None]:
    """Turn a part that is missing or of the wrong kind into a message that says where."""
    try:
        yield
    except FormatError:
        raise
    except json.JSONDecodeError as error:
        raise invalid_json(error, what) from None
    except RecursionError:
        raise too_deep() from None
    except KeyError as error:
        raise FormatError(f"{what} has no “{error.args[0]}”.") from error
    except (TypeError, AttributeError, IndexError, ValueError, OverflowError) as error:
        raise FormatError(f"{what} is not laid out as expected: {error}.") from error


@contextmanager
def collector_paused() -> Iterator[None]:
    """Rows hold no cycles, yet searching a growing heap of them for some takes as long as making them."""
    was_running = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_running:
            gc.enable()


class Archive:
    """A zip file, with the changes to make to a copy of it."""

    def __init__(self, file: IO[bytes], check_size: Callable[[int], None] = limits.check_unzipped) -> None:
        # The list of members is read whole, and costs far more memory than it takes on disk.
        file.seek(0)
        listed = sum(block.count(b"PK\x01\x02") for block in iter(lambda: file.read(limits.MEGABYTE), b""))
        limits.check(listed, limits.MAX_ZIP_MEMBERS, "files inside it")
        with self._errors():
            self._zip = zipfile.ZipFile(file)
        members = self._zip.infolist()
        check_size(sum(member.file_size for member in members))
        if any(member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for member in members):
            raise FormatError("The zip file uses an unusual compression. Zip it again with the standard one.")
        self.names = [member.filename for member in members if not re.search(r"__MACOSX/|/$", member.filename)]
        self._changed: dict[str, bytes] = {}

    @staticmethod
    @contextmanager
    def _errors() -> Iterator[None]:
        try:
            yield
        except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, OSError) as error:
            raise FormatError(f"The file is damaged or incomplete: {error}.") from None
        except RuntimeError:
            raise FormatError("The file is protected by a password. Save it without one.") from None

    def find(self, pattern: str) -> list[re.Match[str]]:
        """The members whose path ends with the pattern, in whichever folder they were zipped."""
        compiled = re.compile(rf"(?P<root>(?:.*/)?){pattern}", re.IGNORECASE)
        return [match for name in self.names if (match := compiled.fullmatch(name))]

    def own_folder(self, kind: str = "intentloom-") -> str | None:
        """Where the manifest stands, if this is one of our own zips and its kind starts so."""
        for match in self.find(r"manifest\.json")[:1]:
            if self.size(match[0]) <= limits.MEGABYTE and f'"{kind}'.encode() in self.read(match[0]):
                return match["root"]
        return None

    def read(self, name: str) -> bytes:
        with self._errors(), self._zip.open(name) as member:
            return member.read(self._zip.getinfo(name).file_size + 1)  # whatever the stream holds, no more than stated

    def size(self, name: str) -> int:
        return self._zip.getinfo(name).file_size

    def json(self, name: str) -> Any:
        return load_json(self.read(name).decode("utf-8-sig", errors="replace"), name)

    def put(self, name: str, document: Any) -> None:
        self._changed[name] = dump_json(document)

    def saved(self) -> bytes:
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as copy:
            for name in dict.fromkeys([*self._zip.namelist(), *self._changed]):
                copy.writestr(name, self._changed.get(name) or self.read(name))
        return buffer.getvalue()
