"""Showing a finished English sentence in the reader's language.

The file formats and the libraries know nothing of Django, and a job stores its error or report before anyone knows who
will read it. So they write English, which the API and the commands pass on, and a page translates it when it shows it.
"""

import re
from functools import cache

from django.contrib.humanize.templatetags.humanize import intcomma
from django.utils.translation import get_language, gettext

from annotation.relaying.sentences import SENTENCES

PLACEHOLDER = re.compile(r"%\((\w+)\)s")
NUMBERS = ("number", "limit")
LONGEST = 1000  # a sentence may quote a file, and matching takes more than linear time


def translated(message: object) -> str:
    """The sentence in the active language, or as it came if it is not a known one."""
    english = str(message)
    if not english or get_language() == "en" or len(english) > LONGEST:
        return english
    if (whole := gettext(english)) != english:
        return whole
    for sentence, pattern in _patterns():
        if match := pattern.fullmatch(english):
            return gettext(sentence) % {name: _value(name, text) for name, text in match.groupdict().items()}
    return english


def _value(name: str, text: str) -> str:
    if name in NUMBERS:
        return intcomma(int(text.replace(",", "")))
    return translated(text) if name == "part" else text


@cache
def _patterns() -> list[tuple[str, re.Pattern[str]]]:
    def pattern(sentence: str) -> re.Pattern[str]:
        pieces = PLACEHOLDER.split(sentence)
        pieces[::2] = map(re.escape, pieces[::2])
        pieces[1::2] = [f"(?P<{name}>{'[0-9][0-9,]*' if name in NUMBERS else '.*?'})" for name in pieces[1::2]]
        return re.compile("".join(pieces), re.DOTALL)

    return [(sentence, pattern(sentence)) for sentence in SENTENCES if PLACEHOLDER.search(sentence)]
