"""Count and mask e-mail addresses, and phone, card and IBAN numbers.

Patterns only find candidates. python-stdnum checks cards and IBANs, and libphonenumber's plans check phone numbers.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache
from typing import Any

from .records import Dataset, EntityValue, Record
from .texts import edit

KINDS = ("email", "phone", "card", "iban")
Found = tuple[int, int, str]  # start, end and kind

# Countries whose numbers are known without a country code. Those dialled with a leading 0 are unlike other numbers,
# and so are looked for in any language. The others look like order numbers, and are tried in their language alone.
_EVERYWHERE = (
    *("US", "GB", "IE", "AU", "NZ", "ZA", "FR", "BE", "CH", "MA", "DE", "AT", "NL", "SE", "TR", "UA", "JP", "KR"),
    *("ID", "SA", "AE", "EG"),
)
_BY_LANGUAGE = {
    "en": ("CA", "IN"),
    "fr": ("CA",),
    "es": ("ES", "MX", "CO"),
    "pt": ("PT", "BR"),
    "it": ("IT",),
    "pl": ("PL",),
    "ru": ("RU",),
    "zh": ("CN",),
    "hi": ("IN",),
}

_HINT = re.compile(r"@|\d\d")
_LOCAL = r"[0-9A-Za-z_\u00c0-\u024f\u0370-\u052f]"  # not every letter: Chinese and Japanese put no space before it
_EMAIL = re.compile(
    rf"(?<!{_LOCAL}){_LOCAL}(?:{_LOCAL}|[.%+'-]){{0,63}}@(?:[^\W_][\w-]{{0,62}}\.){{1,8}}(?:[A-Za-z]{{2,24}}|[^\W\d_]{{2,24}})"
)
_IBAN = re.compile(r"(?<![A-Za-z0-9])[A-Za-z]{2}\d\d(?:[ \xa0-]?[A-Za-z0-9]){11,30}")
_DATE = r"(?:19|20)\d\d([-/.])[01]\d\1[0-3]\d(?![\d.-]\d)|[0-3]?\d([-/.])[0-3]?\d\2(?:19|20)\d\d(?!\d)"
_NUMBERS = re.compile(rf"{_DATE}|(?P<run>(?<![A-Za-z\d])\(?\+?\d(?:[ \xa0\u202f.()/–-]{{0,3}}\d){{7,}})")
_AMOUNT = re.compile(r"\d+\.\d+|[1-9]\d{0,2}(?:\D\d{3})*\D000")  # a decimal, or a round sum
_GROUP = re.compile(r"\(?\+?(\d+)")
_HEX_ID = re.compile(r"\b(?:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{24,})\b", re.IGNORECASE)


def count(dataset: Dataset, language: str | None = None) -> dict[str, int]:
    """How many of each kind the dataset holds, in its texts and elsewhere. Kinds it has none of are left out."""
    counts: Counter[str] = Counter()
    _masked(replace(dataset, doubts={}, column_names=[]), language, counts)  # which repeat the notes
    return {kind: counts[kind] for kind in KINDS if counts[kind]}


def mask(dataset: Dataset, language: str | None = None) -> Dataset:
    """A copy with `[email]`, `[phone]`, `[card]` and `[iban]` in their places. Spans still cover what they did."""
    return _masked(dataset, language, Counter())


def _masked(dataset: Dataset, language: str | None, counts: Counter[str]) -> Dataset:
    language = language or dataset.language

    def in_text(record: Record) -> Record:
        if not _HINT.search(record.text) or not (found := find(record.text, language)):
            return record
        counts.update(kind for _, _, kind in found)
        return edit(record, [(start, end, f"[{kind}]") for start, end, kind in found])

    def string(text: str) -> str:
        return in_text(Record(text)).text if _HINT.search(text) else text

    def whole(record: Record) -> Record:
        record = in_text(record)
        columns = {name: string(cell) for name, cell in record.columns.items()}
        spans = [replace(span, value=string(span.value)) if span.value else span for span in record.spans]
        return (
            record
            if (columns, spans) == (record.columns, record.spans)
            else replace(record, columns=columns, spans=spans)
        )

    return replace(
        dataset,
        records=list(map(whole, dataset.records)),
        values=[EntityValue(one.entity, string(one.value), list(map(string, one.synonyms))) for one in dataset.values],
        constraints=[replace(pair, comment=string(pair.comment)) for pair in dataset.constraints],
        descriptions=_strings(dataset.descriptions, string),
        kept=_kept(dataset.kept, string),
        notes=list(map(string, dataset.notes)),
        column_names=list(map(string, dataset.column_names)),
        doubts=_strings(dataset.doubts, string),
    )


def _strings(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {key: _strings(inner, change) for key, inner in value.items()}
    return change(value) if isinstance(value, str) else value


def _kept(kept: dict[str, Any], change: Callable[[str], str]) -> dict[str, Any]:
    """Kept parts are YAML, where a mask's bracket at the start of a value would open a list."""
    if not kept:
        return kept
    from . import yamlnodes

    return _strings(kept, lambda text: yamlnodes.with_strings_changed(text, change))


def find(text: str, language: str | None = None) -> list[Found]:
    """The private details of one text, in order."""
    found: list[Found] = [(*match.span(), "email") for match in _EMAIL.finditer(text)] if "@" in text else []
    found += _ibans(_blanked(text, found))
    rest = _HEX_ID.sub(lambda match: "x" * len(match[0]), _blanked(text, found))
    for match in _NUMBERS.finditer(rest):
        if match["run"] and not _AMOUNT.fullmatch(match["run"]):
            found += _numbers(list(_GROUP.finditer(rest, *match.span())), language)
    return sorted(found)


def _blanked(text: str, found: list[Found]) -> str:
    return (
        edit(Record(text), [(start, end, "#" * (end - start)) for start, end, _ in sorted(found)]).text
        if found
        else text
    )


def _ibans(text: str) -> Iterator[Found]:
    position = 0
    while match := _IBAN.search(text, position):
        from stdnum import iban

        position = match.start() + 4
        # The candidate may have run on into the next words.
        for word in reversed(list(re.finditer(r"[A-Za-z0-9]+", match[0]))):
            if word.end() >= 15 and iban.is_valid(match[0][: word.end()].replace("\xa0", ""), check_country=False):
                position = match.start() + word.end()
                yield match.start(), position, "iban"
                break


def _numbers(groups: list[re.Match[str]], language: str | None) -> Iterator[Found]:
    """The numbers in a run of digit groups, which may hold several, or a card and then its expiry date."""
    first = 0
    while first < len(groups):
        windows, digits = [], ""
        for last in range(first, len(groups)):
            if len(digits := digits + groups[last][1]) > 19:
                break
            windows.append((last, digits))
        # The longest first, but a lone digit at the end is more likely the next word.
        for last, digits in sorted(windows, key=lambda window: (len(groups[window[0]][1]) == 1, -window[0])):
            start, end = groups[first].start(), groups[last].end()
            written = groups[first].string[start:end]
            if len(digits) >= 8 and (kind := _kind(written, digits, language)):
                yield start + (written[0] == "(" and ")" not in written), end, kind
                first = last
                break
        first += 1


def _kind(written: str, digits: str, language: str | None) -> str | None:
    if not digits.isascii():
        digits = "".join(str(int(digit)) for digit in digits)
    if "+" in written[:2] or (digits.startswith("00") and digits[2] != "0"):
        return "phone" if _is_international(digits.removeprefix("00")) else None
    if len(digits) >= 13 and digits[0] in "23456" and re.fullmatch(r"\d{4,}(?:\D+\d{3,})*", written):
        from stdnum import luhn

        if luhn.is_valid(digits):
            return "card"
    national = len(digits) >= 9 and _national(language).fullmatch(digits)
    return "phone" if national else None


def _is_international(digits: str) -> bool:
    import phonenumbers

    for size in (1, 2, 3):
        if (code := int(digits[:size])) in phonenumbers.COUNTRY_CODE_TO_REGION_CODE:
            return len(digits[size:].removeprefix("0")) in _lengths(code) or len(digits) - size in _lengths(code)
    return False


@cache
def _lengths(code: int) -> frozenset[int]:
    from phonenumbers import PhoneMetadata, region_code_for_country_code

    plan = PhoneMetadata.metadata_for_region_or_calling_code(code, region_code_for_country_code(code))
    return frozenset(plan.general_desc.possible_length if plan and plan.general_desc else ())


@cache
def _national(language: str | None) -> re.Pattern[str]:
    """One pattern for the numbers of a language's countries: far quicker than parsing for each country in turn."""
    from phonenumbers import PhoneMetadata

    own = _BY_LANGUAGE.get(language, ()) if language else [code for codes in _BY_LANGUAGE.values() for code in codes]
    patterns = []
    for region in dict.fromkeys([*_EVERYWHERE, *own]):
        plan: Any = PhoneMetadata.metadata_for_region(region)
        trunk = plan.national_prefix or ""
        mobile, fixed = plan.mobile.national_number_pattern, plan.fixed_line.national_number_pattern
        # WhatsApp and SMS gateways give the country code without a plus.
        patterns.append(f"(?:{trunk}|(?=.{{11}}){plan.country_code})(?:{mobile}|{fixed})")
        if trunk != "0" or region not in _EVERYWHERE:
            patterns.append(mobile)
    return re.compile("|".join(patterns))
