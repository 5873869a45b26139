"""Logs that hold no utterance."""

import logging
import traceback
from typing import Any


class Formatter(logging.Formatter):
    """Shows an exception's type and frames but not its message, which may quote a customer."""

    def formatException(self, ei: Any) -> str:
        parts, error, seen = [], ei[1], set()
        while error is not None and id(error) not in seen:
            seen.add(id(error))
            parts.append("".join(traceback.format_tb(error.__traceback__)) + type(error).__name__)
            error = error.__cause__ or error.__context__
        return "\nwhich led to\n".join(reversed(parts))
