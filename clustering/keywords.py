"""Say what a cluster is about: five keywords, a suggested name and its most typical utterance."""

import unicodedata
from array import array
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain, count

import numpy as np
import regex
import scipy.sparse as sp

from clustering import arrays
from clustering.language import UNSPACED, stemmer, stop_words

KEYWORDS = 5
LONGEST_TEXT = 400
LONGEST_WORD = 30
LONGEST_NAME = 48
# A phrase is two words with at most this many stop words between them, as in "change my pin".
WIDEST_GAP = 2
# A phrase names a cluster if it marks it at least this well, against the cluster's best single word.
PHRASE_STRENGTH = 0.3
LEAST_COVERAGE = 0.15
# Japanese alternates scripts: words are runs of kanji or katakana, and the hiragana between them is mostly grammar.
WORD = rf"[\p{{Katakana}}ー]+|\p{{Hiragana}}+|[\p{{Han}}々]+|[{UNSPACED}]+|[\w--[{UNSPACED}]]+|\p{{So}}"
PATTERNS = {
    "en": r"(?!(?:it|is|me|am|be|was|are|them)\b)\w+[ -](?:up|off)\b|\w+(?:['-]\w+)+|" + WORD,
    "zh": r"\p{Han}{1,2}|" + WORD,
}
GRAMMAR = regex.compile(r"\p{Hiragana}+|[\d_]+|[a-z]|\w+'(?:t|m|ve|d|ll|re)|\W(?<!\p{So})")
PUNCTUATION = regex.compile(r"[.,;:!?()\n、。]")
# spaCy's lists suit prose. In a customer's message these words are the point, and those are filler.
TELLING = {
    "en": "amount back call empty full front move name part show side top due first last next",
    "fr": "ouvert ouverte nouveau nouvelle compte retour",
}
FILLER = {
    "en": "hi hello hey thanks thank pls plz kindly sir ok okay im u "
    "want need like know tell help let got able possible way",
    "fr": "bonjour bonsoir svp plait plaît "
    "veux voudrais souhaite souhaiterais aimerais puis faire faut pouvez besoin été",
}


@dataclass(frozen=True)
class Description:
    keywords: tuple[str, ...]  # five, most telling first; fewer if the cluster has fewer words
    name: str
    representative: int  # the row nearest to the cluster's centre, by cosine


def describe(
    texts: Sequence[str], labels: Sequence[int] | np.ndarray, vectors: np.ndarray, language: str
) -> dict[int, Description]:
    """A description of each cluster; rows labelled -1 are in none."""
    return Describer(texts, language).describe(labels, vectors)


class Describer:
    """Reads the texts once, so that describing them again after each refit is quick."""

    def __init__(self, texts: Sequence[str], language: str) -> None:
        self._texts = list(texts)
        self._joiner = "・" if language in ("ja", "zh") else ", "
        pattern = regex.compile(PATTERNS.get(language, WORD), regex.V1)
        ignored = {word.rstrip("'") for word in stop_words(language)} | set(FILLER.get(language, "").split())
        ignored -= set(TELLING.get(language, "").split())
        stem = stemmer(language)

        @cache
        def root(word: str) -> str | None:
            if word.removesuffix("'s") in ignored or len(word) > LONGEST_WORD or GRAMMAR.fullmatch(word):
                return None
            return " ".join(map(stem, word.replace("-", " ").split()))

        self._words, self._phrases = _Table(), _Table()
        for text in texts:
            text = unicodedata.normalize("NFKC", text[:LONGEST_TEXT]).lower().replace("’", "'")
            words: dict[tuple[str, ...], str] = {}
            phrases: dict[tuple[str, ...], str] = {}
            for clause in PUNCTUATION.split(text):
                previous, start, gap = None, 0, 0
                for match in pattern.finditer(clause):
                    if (current := root(match[0])) is None:
                        gap += 1
                        continue
                    words[(current,)] = match[0]
                    if previous and previous != current and gap <= WIDEST_GAP:
                        phrases[(previous, current)] = " ".join(clause[start : match.end()].split())
                    previous, start, gap = current, match.start(), 0
            self._words.add(words)
            self._phrases.add(phrases)

    def describe(self, labels: Sequence[int] | np.ndarray, vectors: np.ndarray) -> dict[int, Description]:
        """A description of each cluster, under names that all differ; rows labelled -1 are in none."""
        labels = np.asarray(labels)
        clusters, sizes = np.unique(labels[labels >= 0], return_counts=True)
        if not len(clusters):
            return {}
        members = arrays.members(np.where(labels >= 0, np.searchsorted(clusters, labels), -1), len(clusters))
        centres = members @ vectors
        words, phrases = self._words.best(members, KEYWORDS), self._phrases.best(members, KEYWORDS)

        described: dict[int, Description] = {}
        taken: set[str] = set()
        for code in np.argsort(-sizes, kind="stable"):  # the largest cluster has the first choice of name
            inside = members.indices[members.indptr[code] : members.indptr[code + 1]]
            representative = int(inside[np.argmax(arrays.unit(vectors[inside]) @ centres[code])])
            names = self._names(words[code], phrases[code], len(inside), self._texts[representative])
            name = next(name for name in names if name.casefold() not in taken)
            taken.add(name.casefold())
            described[int(clusters[code])] = Description(
                tuple(word.form for word in words[code]), name[:1].upper() + name[1:], representative
            )
        return dict(sorted(described.items()))

    def _names(self, words: list["_Term"], phrases: list["_Term"], size: int, typical: str) -> Iterator[str]:
        """Possible names, best first, without end."""
        names = []
        # What a single text says, or a few among many, does not name them all. The typical text then does better.
        words, phrases = ([term for term in terms if term.texts > (size > 2)] for terms in (words, phrases))
        if words and words[0].texts >= LEAST_COVERAGE * size:
            lead = words[0]
            names += [
                phrase.form
                for phrase in phrases
                if lead.roots[0] in phrase.roots and phrase.strength >= PHRASE_STRENGTH * lead.strength
            ]
            strong = sum(word.strength >= PHRASE_STRENGTH * lead.strength for word in words[:2])
            names += [self._joiner.join(word.form for word in words[:end]) for end in range(strong, 4)]
        names = [name for name in names if len(name) <= LONGEST_NAME]
        typical = " ".join(typical[:LONGEST_TEXT].split())
        if len(typical) > LONGEST_NAME:
            typical = typical[: LONGEST_NAME - 1].rsplit(" ", 1)[0] + "…"
        names.append(typical or "…")
        return chain(names, (f"{names[0]} {number}" for number in count(2)))


@dataclass(frozen=True)
class _Term:
    roots: tuple[str, ...]
    form: str  # as the cluster most often writes it
    texts: int  # of the cluster that use it
    strength: float


class _Table:
    """Which texts use which written forms, and which term each form is a spelling of."""

    def __init__(self) -> None:
        self._form_numbers: dict[str, int] = {}
        self._term_numbers: dict[tuple[str, ...], int] = {}
        self._term_of, self._columns, self._starts = array("i"), array("i"), array("i", [0])
        self._uses: sp.csr_matrix | None = None

    def add(self, forms: dict[tuple[str, ...], str]) -> None:
        for roots, form in forms.items():
            number = self._form_numbers.setdefault(form, len(self._form_numbers))
            if number == len(self._term_of):
                self._term_of.append(self._term_numbers.setdefault(roots, len(self._term_numbers)))
            self._columns.append(number)
        self._starts.append(len(self._columns))

    def best(self, members: sp.csr_matrix, most: int) -> list[list[_Term]]:
        """Each cluster's most telling terms: those that many of its texts use, and few other texts."""
        term_of = np.asarray(self._term_of)
        if self._uses is None:
            ones, shape = np.ones(len(self._columns), np.float32), (len(self._starts) - 1, len(term_of))
            self._uses = sp.csr_matrix((ones, self._columns, self._starts), shape=shape)
            self._forms, self._terms = list(self._form_numbers), list(self._term_numbers)
            self._totals = np.bincount(term_of[self._uses.indices], minlength=len(self._terms))
        counts = members @ self._uses
        best = []
        for cluster, size in enumerate(np.diff(members.indptr)):
            span = slice(counts.indptr[cluster], counts.indptr[cluster + 1])
            forms, uses = counts.indices[span], counts.data[span]
            terms, position = np.unique(term_of[forms], return_inverse=True)
            inside = np.bincount(position, uses)
            strength = inside / size * np.sqrt(inside / self._totals[terms])
            chosen = []
            for at in np.argsort(-strength, kind="stable")[:most]:
                form = forms[np.argmax(uses * (position == at))]
                chosen.append(_Term(self._terms[terms[at]], self._forms[form], int(inside[at]), float(strength[at])))
            best.append(chosen)
        return best
