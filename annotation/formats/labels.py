"""What a file's labels probably mean. The readers keep every label as the string it is; a person decides."""

from dataclasses import replace

from . import headers
from .records import Dataset

CONFIDENT = 0.9  # a prediction this sure may go to a platform, whose file cannot say that it is one

OUT_OF_SCOPE_NAMES = frozenset(
    {
        *("none", "oos", "ood", "outofscope", "outofdomain", "offtopic", "irrelevant"),
        *("horssujet", "horsperimetre", "horsscope", "fueradealcance", "fueradetema"),
    }
)
# Only a bot says these, when it has understood nothing.
FALLBACK_NAMES = frozenset(
    {
        *("nlufallback", "fallback", "fallbackintent", "defaultfallbackintent", "amazonfallbackintent"),
        *("defaultfallback", "defaultnegativeintent", "nonodesdetected", "nomatch", "sysnomatchdefault"),
        *("nointent", "anythingelse", "inputunknown", "unknown", "unrecognized", "notunderstood", "incompris"),
    }
)


def _squeezed(name: str) -> str:
    return "".join(headers.words(name)) if not any(map(str.isdigit, name)) else name


def likely_out_of_scope(dataset: Dataset) -> list[str]:
    """The labels in use that probably mean "none of the intents"."""
    used = dict.fromkeys(record.intent for record in dataset.records)
    return [name for name in used if name and _squeezed(name) in OUT_OF_SCOPE_NAMES | FALLBACK_NAMES]


def likely_guesses(dataset: Dataset) -> bool:
    """Whether the intent column looks like a bot's guesses: by its name, a score beside it, or fallbacks in it.

    A platform's own file holds training examples, and our own exports say where each label came from.
    """
    column = dataset.options.intent_column
    if column is None or column < 0 or dataset.format == "dialogflow-cx":
        return False
    if any(record.origin for record in dataset.records):
        return False
    name = dataset.column_names[column]
    if headers.mentions(name, headers.TRUTH):
        return False
    if headers.mentions(name, headers.GUESS):
        return True
    columns = {name for record in dataset.records for name in record.columns}
    if any(headers.mentions(other, headers.GUESS) and headers.intent_rank(other) for other in columns):
        return False  # the guesses, and their score, are in another column
    if any(headers.mentions(other, headers.SCORE) for other in columns):
        return True
    return any(_squeezed(label) in FALLBACK_NAMES for label in likely_out_of_scope(dataset))


def without_doubtful(dataset: Dataset, least_confidence: float | None = CONFIDENT) -> Dataset:
    """Leave out the predictions that are less sure than `least_confidence`, or all of them if it is None."""
    records = [
        record
        for record in dataset.records
        if record.origin != "prediction"
        or (least_confidence is not None and (record.confidence or 0) >= least_confidence)
    ]
    return replace(dataset, records=records, constraints=[])
