"""Replace each variant of a project's entities by its canonical value."""

import unicodedata
from collections.abc import Mapping, Sequence

import regex

from clustering.language import UNSPACED

# A variant matches whole tokens. Where words are not spaced, every character is one.
TOKEN = regex.compile(rf"[\w--[{UNSPACED}]]+|\S", regex.V1)


def fold(texts: Sequence[str], synonyms: Mapping[str, str] | None) -> list[str]:
    """The texts with each variant replaced, whatever its case and spacing. The longest match wins, and only once."""
    if not synonyms:
        return list(texts)
    # A canonical value stands for itself, or "card" -> "bank card" would turn "bank card" into "bank bank card".
    values: dict[tuple[str, ...], str | None] = {_key(value): None for value in synonyms.values()}
    values |= {_key(variant): value for variant, value in synonyms.items() if _key(variant) != _key(value)}
    lengths: dict[str, set[int]] = {}
    for key in filter(None, values):
        lengths.setdefault(key[0], set()).add(len(key))

    def replaced(text: str) -> str:
        matches = list(TOKEN.finditer(text))
        tokens = [_plain(match[0]) for match in matches]
        pieces, copied, at = [], 0, 0
        while at < len(tokens):
            keys = (tuple(tokens[at : at + length]) for length in lengths.get(tokens[at], ()))
            key = max((key for key in keys if key in values), key=len, default=())
            if key and (value := values[key]):
                pieces += [text[copied : matches[at].start()], value]
                copied = matches[at + len(key) - 1].end()
            at += len(key) or 1
        return "".join([*pieces, text[copied:]])

    return [replaced(text) for text in texts]


def _key(phrase: str) -> tuple[str, ...]:
    return tuple(map(_plain, TOKEN.findall(phrase)))


def _plain(token: str) -> str:
    return unicodedata.normalize("NFKC", token).casefold().replace("’", "'")
