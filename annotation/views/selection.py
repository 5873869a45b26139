"""What can be done to a selection of utterances, whether it was ticked in a list or drawn on the map."""

from django.contrib.humanize.templatetags.humanize import intcomma
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import path
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_POST

from annotation import curating, decisions, erasing
from annotation.access import Request, requires
from annotation.errors import Refused
from annotation.models import Intent, Project, Role, State
from annotation.views.history import announce, toast

ID_DIGITS = 18  # more would overflow the database's integers


def ids_in(request: Request, field: str = "ids") -> list[int]:
    """A field's ids, repeated or joined by commas: a lasso holds more than a form may have fields."""
    values = (request.POST if request.method == "POST" else request.GET).getlist(field)
    parts = [part for value in values for part in value.split(",") if part]
    if not all(part.isdecimal() and len(part) <= ID_DIGITS for part in parts):
        raise Refused(_("The selection was not understood. Reload the page."))
    return list(dict.fromkeys(map(int, parts)))


def picked_intent(request: Request, project: Project) -> Intent:
    """The intent that was chosen in `parts/intent_picker.html`."""
    if not (chosen := ids_in(request, "intent")):
        raise Refused(_("Choose an intent."))
    if (intent := project.intents.filter(pk=chosen[0]).first()) is None:
        raise Refused(_("This intent has just been merged or deleted. Choose another."))
    return intent


def aside_state(value: str | None) -> State:
    if value not in (State.JUNK, State.OUT_OF_SCOPE):
        raise Refused(_("Choose junk or out of scope."))
    return State(value)


@requires(Role.VIEWER)
def choices(request: Request, project: Project) -> HttpResponse:
    left_out = ids_in(request, "except")
    intents = [intent for intent in curating.by_title(project) if intent.pk not in left_out]
    return render(request, "intents/choices.html", {"intents": intents})


@require_POST
@requires(Role.EXPERT)
def move(request: Request, project: Project) -> HttpResponse:
    if "new_name" in request.POST:
        return announce(request, decisions.create(project, request.user, request.POST["new_name"], ids_in(request)))
    return announce(request, decisions.move(project, request.user, ids_in(request), picked_intent(request, project)))


@require_POST
@requires(Role.EXPERT)
def set_aside(request: Request, project: Project) -> HttpResponse:
    state = aside_state(request.POST.get("state"))
    return announce(request, decisions.set_aside(project, request.user, ids_in(request), state))


@require_POST
@requires(Role.EXPERT)
def bring_back(request: Request, project: Project) -> HttpResponse:
    # Only those that are aside: for the others, it would quietly take back a move or a confirmation.
    aside = set(project.utterances.exclude(state=State.ACTIVE).values_list("pk", flat=True))
    if not (ids := aside.intersection(ids_in(request))):
        raise Refused(_("None of these utterances is set aside."))
    return announce(request, decisions.restore(project, request.user, ids))


@require_POST
@requires(Role.ADMIN)
def erase(request: Request, project: Project) -> HttpResponse:
    if request.POST.get("understood") != "yes":
        raise Refused(_("Tick the box to confirm that this cannot be undone."))
    count = erasing.erase(project, request.user, ids_in(request))
    if count > erasing.AT_ONCE:
        return toast(request, project, _("Erasing has begun. The top of the page shows its progress."))
    message = ngettext("Erased %(count)s utterance for good", "Erased %(count)s utterances for good", count)
    return toast(request, project, message % {"count": intcomma(count)})


urlpatterns = [
    path("projects/<int:project>/intents/choices/", choices, name="intent_choices"),
    path("projects/<int:project>/utterances/move/", move, name="move_utterances"),
    path("projects/<int:project>/utterances/set-aside/", set_aside, name="set_aside"),
    path("projects/<int:project>/utterances/bring-back/", bring_back, name="bring_back"),
    path("projects/<int:project>/utterances/erase/", erase, name="erase_utterances"),
]
