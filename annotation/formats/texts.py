"""When two texts are the same, and how to edit a text without losing its spans."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import replace

from .records import Record, Span

Edit = tuple[int, int, str]  # start, end, and what goes there

# No database stores NUL, no encoder takes half of a surrogate pair, and a byte-order mark belongs to no text.
_DROPPED = re.compile("[\0\ud800-\udfff\ufeff]")
_PIECES = re.compile(r"\s+|\S+")


def text_key(text: str) -> str:
    """What texts of one utterance share: they may differ in case, spacing and the shape of the apostrophe.

    Readers have already moved any markup into spans.
    """
    return " ".join(unicodedata.normalize("NFC", text.casefold()).replace("’", "'").split())


def tidy(text: str) -> str:
    """Drop what nobody can see: outer spaces, NUL, and the difference between two encodings of an accent."""
    if text.isprintable():
        return unicodedata.normalize("NFC", text).strip()
    return unicodedata.normalize("NFC", _DROPPED.sub("", text)).strip()


def tidy_record(record: Record) -> Record:
    """Tidy the text of a record whose spans count the characters of the untidy text."""
    text = tidy(record.text)
    if not record.spans or text == record.text:
        record.text = text
        return record
    pieces = [(*piece.span(), piece[0]) for piece in _PIECES.finditer(record.text)]
    record = edit(record, [(start, end, tidy(old)) for start, end, old in pieces if old.strip() and tidy(old) != old])
    return substitute(record, re.compile(r"\A\s+|(?<!\s)\s+\Z"), "")


def edit(record: Record, edits: Iterable[Edit]) -> Record:
    """Apply edits, which are in order and do not overlap. A span that an edit cuts into covers all its new text."""
    edits = list(edits)
    if not edits:
        return record
    parts, starts, shifts, done = [], [], [0], 0
    for start, end, new in edits:
        parts += [record.text[done:start], new]
        starts.append(start)
        shifts.append(shifts[-1] + len(new) - (end - start))
        done = end

    def moved(position: int, is_end: bool) -> int:
        passed = bisect_right(starts, position - 1)
        if passed and position < edits[passed - 1][1]:
            start, _, new = edits[passed - 1]
            return start + shifts[passed - 1] + (len(new) if is_end else 0)
        return position + shifts[passed]

    spans = [replace(span, start=moved(span.start, False), end=moved(span.end, True)) for span in record.spans]
    text = "".join(parts) + record.text[done:]
    return replace(record, text=text, spans=[span for span in spans if span.start < span.end])


def substitute(record: Record, pattern: re.Pattern[str], template: str) -> Record:
    if not pattern.search(record.text):
        return record
    found = ((match, match.expand(template)) for match in pattern.finditer(record.text))
    return edit(record, [(*match.span(), new) for match, new in found if new != match[0]])


def chunks(record: Record) -> Iterator[tuple[str, list[Span]]]:
    """Cut a text at its spans, for inline markup. Of spans that overlap in part, the first and longest is kept."""
    stretches: dict[tuple[int, int], list[Span]] = {}
    for span in sorted(record.spans, key=lambda span: (span.start, -span.end)):
        stretches.setdefault((span.start, span.end), []).append(span)
    done = 0
    for (start, end), spans in stretches.items():
        if start < done:
            continue
        if start > done:
            yield record.text[done:start], []
        yield record.text[start:end], spans
        done = end
    if done < len(record.text):
        yield record.text[done:], []


def outermost(record: Record) -> list[Span]:
    """The spans that can stand together on a platform that allows no overlap."""
    return [spans[0] for _, spans in chunks(record) if spans] if record.spans else []
