"""Where a table starts, and which of its columns hold the texts and the intents."""

import re
from collections import Counter
from collections.abc import Callable
from itertools import takewhile
from statistics import fmean

from . import headers
from .records import Dataset, FormatError

Row = tuple[int, list[str]]  # its number in the file, and its cells; tables hold no blank rows

TOP = 20  # a header is looked for this far down
SAMPLE = 1_000  # rows that a guess looks at
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"  # scripts whose words are counted by pairs of signs
_WORD = re.compile(rf"[{_UNSPACED}]{{1,2}}|[^\s{_UNSPACED}]*[^\W\d_{_UNSPACED}][^\s{_UNSPACED}]*")
_CODE = re.compile(r"[A-Za-z]+_\w+", re.ASCII)
_NUMBERED = re.compile(r"\d$")
_NO_LABEL = re.compile(r" \S*[?!.]$|[？。@]")  # a sentence, or an address
_COMMENT = re.compile(r"# \w[\w ]{0,30}:")
_NUMBER_OR_DATE = re.compile(r"[-+]?\d[\d\s.,:/TZ+-]*")
_DATE_OR_DECIMAL = re.compile(r"\d+[.,:/-]\d[\d\s.,:/TZ+-]*")


def sample(rows: list[Row]) -> list[Row]:
    """Runs of neighbours from all over the table: a sorted file changes as it goes."""
    if len(rows) <= SAMPLE:
        return rows
    return [row for start in range(0, len(rows), len(rows) // 10) for row in rows[start : start + SAMPLE // 10]]


def column(rows: list[Row], position: int) -> list[str]:
    """The filled cells of a column."""
    return [cell for _, cells in rows if position < len(cells) and (cell := cells[position].strip())]


def filled(cells: list[str]) -> int:
    return sum(1 for cell in cells if cell.strip())


def usual_width(rows: list[Row]) -> int:
    return Counter(filled(cells) for _, cells in sample(rows)).most_common(1)[0][0]


def count_words(cell: str) -> int:
    return len(_WORD.findall(cell[:200]))


def wordiness(cells: list[str]) -> float:
    """Messages have many words and seldom repeat."""
    return fmean(map(count_words, cells)) * len(set(cells)) / len(cells) if cells else 0


def repeats(cells: list[str]) -> bool:
    return len(set(cells)) <= 0.7 * len(cells)


def looks_like_labels(cells: list[str]) -> bool:
    """Labels repeat. In a table too short for that, they are at least brief, and neither numbers nor sentences."""
    if not cells or all(map(_DATE_OR_DECIMAL.fullmatch, cells)):
        return False
    if repeats(cells):
        return fmean(map(count_words, cells)) <= 8
    if all(map(_NUMBERED.search, cells)) or any(map(_NO_LABEL.search, cells)):
        return False
    if len(cells) > 30 and len(set(cells)) == len(cells) and not all("_" in cell for cell in cells):
        return False
    return fmean(map(count_words, cells)) <= 4


def named_header(rows: list[Row]) -> int | None:
    """The position of a row that its words show to be the header."""
    top = rows[:TOP]
    found = [position for position in range(len(top)) if _reads_as_header(rows, position)]
    # Of a row of group names and the row of column names under it, the second says more.
    return min(found, key=lambda position: _header_rank(top[position][1]), default=None)


def _header_rank(cells: list[str]) -> tuple[int, tuple[int, ...]]:
    return -sum(map(headers.is_known, cells)), min(filter(None, map(headers.text_rank, cells)), default=(2,))


def _reads_as_header(rows: list[Row], position: int) -> bool:
    cells = [cell.strip() for cell in rows[position][1]]
    texts = [cell for cell in cells if headers.text_rank(cell)]
    intents = [cell for cell in cells if headers.intent_rank(cell)]
    if not texts and not intents:
        return False
    below = rows[position + 1 : position + SAMPLE]
    if filled(cells) == 1:
        alone = not below or position == 0 or rows[position][0] > rows[position - 1][0] + 1
        if below and usual_width(below) > 1 and len(cells) > 1 and not intents and position == 0:
            alone = named_header(below) is None and len(below[0][1]) == len(cells)
        return alone and position <= 6 and any(map(headers.is_known, cells))
    if texts and intents and all(map(headers.is_known, texts[:1] + intents[:1])):
        return position == 0 or not _is_data(rows[:position], rows[position:])
    # "message,send_sms" is an example like any other if send_sms is also the label of other rows.
    if any(cell and cell in column(below, index) for index, cell in enumerate(cells) if cell not in texts):
        return False
    if position and rows[position][0] == rows[position - 1][0] + 1 and filled(rows[position - 1][1]) >= filled(cells):
        return False
    if any(count_words(cell) >= 4 for cell in cells) and filled(cells) == 2 and not (texts and intents):
        return False  # an example whose intent is called "text" or "question"
    return bool(texts and intents) or any(map(headers.is_known, texts + intents))


def _is_data(above: list[Row], rest: list[Row]) -> bool:
    """Whether rows share a label with the rest of the table, as a title never does."""
    cells = {(index, cell) for _, row in rest[1:SAMPLE] for index, cell in enumerate(row) if cell.strip()}
    return any(filled(row) > 1 and (index, cell) in cells for _, row in above for index, cell in enumerate(row))


def _above_gap(rows: list[Row]) -> int:
    """How many rows stand above the first blank one, if that is near the top."""
    return next((at for at in range(1, min(len(rows), 8)) if rows[at][0] > rows[at - 1][0] + 1), 0)


def title_rows(rows: list[Row]) -> int:
    """How many rows are surely a title or export details: comments, or a block set off above several columns."""
    if comments := len(list(takewhile(lambda row: _COMMENT.match(row[1][0]), rows[: min(TOP, len(rows) - 1)]))):
        return comments
    gap = _above_gap(rows)
    if not gap or usual_width(rows[gap:]) < 2 or _is_data(rows[:gap], rows[gap - 1 :]):
        return 0
    details = any(re.search(r":\s*$|^\s*\d+[./-]\d+[./-]\d", cell) for _, cells in rows[:gap] for cell in cells)
    return gap if filled(rows[0][1]) == 1 or details else 0


def _possible_title(rows: list[Row]) -> int:
    """How many rows may be a title, though they could as well be messages."""
    if usual_width(rows) == 1:
        gap = _above_gap(rows)
        return gap if gap and headers.mentions(" ".join(rows[0][1]), headers.TITLE) else 0
    alone = len(list(takewhile(lambda row: filled(row[1]) == 1, rows[:TOP])))
    rest = sample(rows[alone:])
    return alone if alone <= 3 and len(rest) >= 10 and all(filled(cells) > 1 for _, cells in rest) else 0


def _doubt_title(rows: list[Row], dataset: Dataset) -> None:
    shown = " ".join(rows[0][1]).strip()[:60]
    dataset.doubt("header", f"Row {rows[0][0]} ({shown}) was taken for a heading, but may be a message.")


def find_header(rows: list[Row], given: bool | None, dataset: Dataset) -> tuple[int, bool]:
    """The position of the table's first row, and whether that row is a header."""
    if given is not False and (position := named_header(rows)) is not None:
        above = [" ".join(cells) for _, cells in rows[:position]]
        titled = any(headers.mentions(line, headers.TITLE) for line in above)
        if given is None and position > 1 and usual_width(rows) == 1 and filled(rows[position][1]) == 1 and not titled:
            _doubt_title(rows, dataset)  # or a log in which someone wrote only “question”
        return position, True
    start = title_rows(rows)
    if given is not False and not start and (title := _possible_title(rows)):
        if given is None:
            _doubt_title(rows, dataset)
        return title - 1, True
    if given is not None:
        return start, given
    number, first = rows[start]
    body = rows[start + 1 :]
    for index, cell in enumerate(first):
        cells = column(sample(body), index)
        if count_words(cell) and len(cells) > 2 and all(map(_NUMBER_OR_DATE.fullmatch, cells)) and not repeats(cells):
            return start, True
    if filled(first) > 1 and len(body) >= 10 and all(count_words(cell) <= 3 for cell in first):
        counts = {index: Counter(column(body, index)) for index in range(len(first))}
        labels = [index for index, count in counts.items() if count and min(count.values()) > 1]
        if labels and not any(first[index].strip() in counts[index] for index in labels):
            dataset.doubt("header", f"Row {number} ({', '.join(first)}) was taken for a header, but may be an example.")
            return start, True
    return start, False


def _best_named(names: list[str], rank: Callable[[str], tuple[int, ...] | None], among: list[int]) -> int | None:
    ranks = {position: found for position in among if (found := rank(names[position]))}
    return min(ranks, key=ranks.__getitem__, default=None)


def _names_intents(name: str) -> bool:
    return headers.is_known(name) and headers.intent_rank(name) is not None


def _all_codes(cells: list[str]) -> bool:
    return bool(cells) and all(map(_CODE.fullmatch, cells))


def find_text_column(dataset: Dataset, rows: list[Row], has_header: bool, taken: int | None) -> int:
    names, rows = dataset.column_names, sample(rows)
    free = [position for position in range(len(names)) if position != taken]
    scores = {position: wordiness(column(rows, position)) for position in free}
    if has_header:
        # A column of ticket numbers may well be called "Request".
        worded = [position for position in free if scores[position] or names[position].casefold() == "text"]
        named = _best_named(names, headers.text_rank, worded)
        if named is not None:
            twins = [position for position in worded if names[position].startswith(f"{names[named]} (")]
            if twins:
                dataset.doubt("text_column", f"Two columns are called “{names[named]}”; the first was read.")
            return named
        free = [position for position in free if not _names_intents(names[position])]
    # A name such as thumbs_up is no message, though it has more words than “👍”.
    free = [position for position in free if not _all_codes(column(rows, position))] or free
    if not free or (len(free) > 1 and not any(scores[position] for position in free)):
        raise FormatError(f"No column holds the messages. The columns are: {', '.join(names)}.")
    best, *others = sorted(free, key=lambda position: -scores[position])
    # A short table has too few rows to tell by; there, texts come first unless another column is clearly wordier.
    if scores[free[0]] >= 1 and scores[best] < 1.5 * scores[free[0]] and len(rows) <= 30:
        best, others = free[0], free[1:]
    rivals = [position for position in others if scores[position] > max(2, scores[best] / 2)]
    if rivals and not looks_like_labels(column(rows, rivals[0])):
        dataset.doubt("text_column", f"“{names[best]}” was read as the messages, but “{names[rivals[0]]}” may be.")
    return best


def find_intent_column(dataset: Dataset, rows: list[Row], has_header: bool, text: int) -> int:
    names, rows = dataset.column_names, sample(rows)
    cells = {position: column(rows, position) for position in range(len(names)) if position != text}
    if has_header:
        fitting = [at for at in cells if headers.is_known(names[at]) or looks_like_labels(cells[at])]
        worded = [at for at in fitting if not all(map(str.isdigit, cells[at]))]
        named = _best_named(names, headers.intent_rank, fitting)
        spelled = _best_named(names, headers.intent_rank, worded)
        if named is not None:  # of `label` in numbers and `label_text` in words, the second
            if spelled is not None and headers.intent_rank(names[spelled]) == headers.intent_rank(names[named]):
                return spelled
            return named
    likely = [at for at in cells if looks_like_labels(cells[at]) and not (has_header and headers.is_known(names[at]))]
    if not likely and not has_header and len(names) == 2 and text == 0 and cells[1] and len(rows) <= 30:
        likely = [1] if all(re.fullmatch(r"\D*\d{1,3}", cell) and count_words(cell) <= 2 for cell in cells[1]) else []
    if not likely or (has_header and headers.text_rank(names[text])):
        if unused := likely or ([] if has_header else [at for at in cells if cells[at]]):
            dataset.notes.append(f"No column was read as the intents. If “{names[unused[0]]}” holds them, choose it.")
        return -1
    # A column with one value below its first row tells no intents apart, and is more likely a remark.
    likely = [at for at in likely if len(set(cells[at][1:])) > 1] or likely
    best = max(likely, key=lambda at: len(set(cells[at])))
    remark = len(cells[best]) > 10 and len(set(cells[best][1:])) == 1 and cells[best][0] != cells[best][1]
    if len(likely) > 1 or remark or (has_header and len(names) > 2):
        dataset.doubt("intent_column", f"“{names[best]}” was read as the intents, but may hold something else.")
    return best
