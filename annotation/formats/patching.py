"""Put a dataset's examples into the bot's own file, and leave the rest of it alone."""

import io
from collections.abc import Set

from . import clu, containers, dialogflow_es, lex, limits, reading, watson
from .records import Dataset, FormatError, Written

_UNKNOWN = (
    "This is not a bot's file that can be updated. Those are: Rasa NLU YAML, a Watson skill's JSON, "
    "a Dialogflow ES agent's zip, a CLU project's JSON and a Lex V2 bot's zip."
)


def patch(bot_file: bytes, dataset: Dataset, removed: Set[str] = frozenset()) -> Written:
    """The bot's file with its examples revised and new intents added.

    Examples that the dataset does not mention stay, unless their `text_key` is in `removed`.
    """
    limits.check_size(len(bot_file))
    with containers.expecting("The bot's file"), containers.collector_paused():
        if bot_file.startswith(reading.ZIP):
            archive = containers.Archive(io.BytesIO(bot_file))
            if dialogflow_es.is_agent(archive):
                return dialogflow_es.patch(archive, dataset, removed)
            if lex.is_bot(archive):
                return lex.patch(archive, dataset, removed)
            raise FormatError(_UNKNOWN)
        text, _ = containers.decode(bot_file)
        family = reading.text_format(text, "")
        if family == "rasa":
            from . import rasa_patch

            return rasa_patch.patch(text, dataset, removed)
        if family == "json" and isinstance(document := containers.load_json(text, "The bot's file"), dict):
            if clu.is_project(document):
                return clu.patch(document, dataset, removed)
            if watson.is_skill(document):
                return watson.patch(document, dataset, removed)
    raise FormatError(_UNKNOWN)
