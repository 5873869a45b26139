"""spaCy's DocBin, for training a text categoriser with one label per text."""

from typing import TYPE_CHECKING

from . import platforms
from .platforms import Rules
from .records import Change, Dataset, Written
from .texts import outermost

if TYPE_CHECKING:
    from spacy.language import Language

_RULES = Rules("spaCy", out_of_scope="out_of_scope", repeat_key=None)


def _pipeline(language: str | None) -> "Language":
    """Some languages need a tokenizer that is not installed, and some have none: they get the multilingual one."""
    import spacy

    try:
        return spacy.blank(language or "xx")
    except ImportError:
        return spacy.blank("xx")


def write(dataset: Dataset) -> Written:
    from spacy.tokens import DocBin

    records, changes = platforms.fit(dataset, _RULES)
    tokenize = _pipeline(dataset.language).make_doc
    zeros = dict.fromkeys(platforms.by_intent(records), 0.0)
    cats = {intent: zeros | {intent: 1.0} for intent in zeros}
    docs = DocBin(attrs=["ENT_IOB", "ENT_TYPE"])
    for record in records:
        doc = tokenize(record.text)
        doc.cats = cats[record.intent or ""]
        if record.spans:
            spans = [doc.char_span(span.start, span.end, span.entity) for span in outermost(record)]
            doc.set_ents([span for span in spans if span is not None])
            if len(doc.ents) < len(record.spans):
                changes.append(
                    Change("Entities that overlap, or cut a word, lose their marks", record.text, record.text)
                )
        docs.add(doc)
    return Written(docs.to_bytes(), changes)
