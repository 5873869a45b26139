"""Judge a labelled set of utterances, sort new ones into it, and train a classifier on it.

Importing the package, its settings or its result types loads no numeric library.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from reclassify.method import Method
from reclassify.results import (
    Confusion,
    Elbow,
    Finding,
    Guess,
    IntentFinding,
    IntentScore,
    Prediction,
    Proposal,
    Report,
    TooFewExamples,
    Triage,
    Validation,
)

if TYPE_CHECKING:
    from reclassify.auditing import audit, examine
    from reclassify.classifier import Classifier
    from reclassify.synonyms import fold
    from reclassify.thesis import purity
    from reclassify.triaging import triage
    from reclassify.validation import validate

__all__ = [
    "Classifier",
    "Confusion",
    "Elbow",
    "Finding",
    "Guess",
    "IntentFinding",
    "IntentScore",
    "Method",
    "Prediction",
    "Proposal",
    "Report",
    "TooFewExamples",
    "Triage",
    "Validation",
    "audit",
    "examine",
    "fold",
    "purity",
    "triage",
    "validate",
]

_HOMES = {
    "Classifier": "classifier",
    "audit": "auditing",
    "examine": "auditing",
    "fold": "synonyms",
    "purity": "thesis",
    "triage": "triaging",
    "validate": "validation",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
