"""Bytes to records and back, one module per format. Nothing here knows of Django."""

from .labels import OUT_OF_SCOPE_NAMES, likely_guesses, likely_out_of_scope
from .patching import patch
from .reading import read
from .records import Change, Constraint, Dataset, EntityValue, FormatError, ReadOptions, Record, Span, Written
from .texts import text_key
from .writing import WRITERS, Writer, write, write_table

__all__ = [
    "OUT_OF_SCOPE_NAMES",
    "WRITERS",
    "Change",
    "Constraint",
    "Dataset",
    "EntityValue",
    "FormatError",
    "ReadOptions",
    "Record",
    "Span",
    "Writer",
    "Written",
    "likely_guesses",
    "likely_out_of_scope",
    "patch",
    "read",
    "text_key",
    "write",
    "write_table",
]
