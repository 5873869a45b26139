"""The languages that a project's utterances can be declared in."""

from django.conf.locale import LANG_INFO


def language_choices() -> list[tuple[str, str]]:
    """ISO 639-1 codes, each with the language's own name."""
    names = {code: str(info["name_local"]) for code, info in LANG_INFO.items() if len(code) == 2 and "name" in info}
    return sorted(((code, name.capitalize()) for code, name in (names | {"zh": "中文"}).items()), key=lambda c: c[1])
