"""What the screens of intents show: each intent with its examples, and the members that most need a look."""

from collections.abc import Sequence

from django.db.models import OuterRef, Subquery

from annotation.models import Intent, Origin, Placement, Project, Utterance
from annotation.models.utterances import UtteranceQuerySet, fold

EXAMPLES = 3


def by_size(project: Project) -> list[Intent]:
    """Every intent with its `size` and `confirmed`, largest first."""
    return sorted(project.intents.defer("examples").with_sizes(), key=lambda intent: (-intent.size, intent.pk))


def by_title(project: Project) -> list[Intent]:
    """Every intent in alphabetical order, the named ones first."""
    intents = project.intents.only("project", "name", "suggested_name", "keywords", "colour")
    return sorted(intents, key=lambda intent: (not intent.name, fold(intent.title)))


def mentions(intent: Intent, words: str) -> bool:
    known = fold(" ".join([intent.title, intent.description, *intent.keywords]))
    return all(word in known for word in fold(words).split())


def namesake(project: Project, intent: Intent, text: str) -> Intent | None:
    """The other intent that has this name already."""
    wanted = " ".join(text.split()).casefold()
    return next((i for i in project.intents.exclude(name="") if i != intent and i.name.casefold() == wanted), None)


def examples(project: Project, intents: Sequence[Intent]) -> dict[int, list[Utterance]]:
    """A few members of each intent, by its id: the most typical one, then the surest."""
    members = Utterance.objects.filter(intent=OuterRef("pk"), pk__lte=project.last_utterance)
    surest = [Subquery(members.order_by("-confidence").values("pk")[n : n + 1]) for n in range(EXAMPLES)]
    rows = list(Intent.objects.filter(pk__in=[intent.pk for intent in intents]).values_list("pk", "typical", *surest))
    found = project.utterances.in_bulk({pk for _, *ids in rows for pk in ids if pk})
    # The typical one is the last refit's, and may have been moved since.
    return {
        intent: [found[pk] for pk in dict.fromkeys(ids) if pk in found and found[pk].intent_id == intent][:EXAMPLES]
        for intent, *ids in rows
    }


def members(project: Project, intent: Intent) -> UtteranceQuerySet:
    """Least sure first. Among the wholly sure, predictions come before people's labels."""
    return project.utterances.filter(intent=intent).order_by("confidence", "-origin", "pk")


def unconfirmed(project: Project, intent: Intent) -> UtteranceQuerySet:
    """The predicted members that nobody has yet confirmed or turned away, least sure first."""
    turned_away = Placement.objects.filter(intent=intent, excluded=True, decision__withdrawn=None)
    return members(project, intent).filter(origin=Origin.PREDICTION).exclude(pk__in=turned_away.values("utterance"))


def next_to_check(project: Project) -> Intent | None:
    """The intent with the most members that are only predicted."""
    doubtful = sorted((i for i in by_size(project) if i.confirmed < i.size), key=lambda i: i.confirmed - i.size)
    return next((intent for intent in doubtful if unconfirmed(project, intent).exists()), None)
