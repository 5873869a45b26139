"""A project's entities and synonyms: words that the audit and the classifier read as one."""

from collections.abc import Iterable, Sequence

from django.db import transaction
from django.utils.translation import gettext as _

from annotation import reviewing
from annotation.errors import Refused
from annotation.formats.limits import MAX_NAME_CHARACTERS
from annotation.models import Project, Synonym
from annotation.models.utterances import fold

MOST_SYNONYMS = 1000  # of one value; the platforms allow a few hundred at most


def mapping(project: Project) -> dict[str, str]:
    """Each synonym's value, as `reclassify` takes them."""
    rows = project.synonyms.order_by("pk").values_list("value", "synonyms")
    return {variant: value for value, variants in rows for variant in variants}


def containing(project: Project, words: str) -> Sequence[int]:
    """The ids of the rows that hold every word, in the order of the page. Databases differ on searching in JSON."""
    rows = project.synonyms.order_by("entity", "value", "pk")
    if not (wanted := fold(words).split()):
        return list(rows.values_list("pk", flat=True))
    texts = (
        (pk, fold(" ".join([entity, value, *variants])))
        for pk, entity, value, variants in rows.values_list("pk", "entity", "value", "synonyms")
    )
    return [pk for pk, text in texts if all(word in text for word in wanted)]


@transaction.atomic
def save(project: Project, entity: str, value: str, synonyms: Iterable[str], row: Synonym | None = None) -> Synonym:
    """Add a value, or change `row`. A changed row is the team's own: undoing its import leaves it."""
    entity, value = " ".join(entity.split()), " ".join(value.split())
    distinct: dict[str, str] = {value.casefold(): value}
    for variant in filter(None, (" ".join(variant.split()) for variant in synonyms)):
        distinct.setdefault(variant.casefold(), variant)
    if not value:
        raise Refused(_("Write the word that the synonyms stand for."))
    if len(distinct) > MOST_SYNONYMS + 1 or max(map(len, [entity, *distinct.values()])) > MAX_NAME_CHARACTERS:
        limits = {"count": MOST_SYNONYMS, "length": MAX_NAME_CHARACTERS}
        raise Refused(_("A word has at most %(count)s synonyms, each of at most %(length)s characters.") % limits)
    row = row or Synonym(project=project)
    _refuse_clashes(project, row, entity, value, distinct)
    row.entity, row.value, row.synonyms, row.batch = entity, value, list(distinct.values())[1:], None
    row.save()
    reviewing.check(project)
    return row


def _refuse_clashes(project: Project, row: Synonym, entity: str, value: str, words: dict[str, str]) -> None:
    """A word can only be read as one other. Clashes that came with a file are left to stand."""
    added = words.keys() - {word.casefold() for word in (row.value, *row.synonyms)}
    for other_entity, other, variants in project.synonyms.exclude(pk=row.pk).values_list("entity", "value", "synonyms"):
        if other.casefold() == value.casefold():
            if other_entity.casefold() == entity.casefold() and (entity, value) != (row.entity, row.value):
                raise Refused(_("“%(word)s” is already in the list. Edit it there.") % {"word": other})
        elif taken := added.intersection(word.casefold() for word in (other, *variants)):
            names = {"word": words[min(taken)], "other": other}
            raise Refused(_("“%(word)s” is already listed under “%(other)s”. Take it out there first.") % names)


@transaction.atomic
def delete(project: Project, row: Synonym) -> None:
    row.delete()
    reviewing.check(project)
