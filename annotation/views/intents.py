"""The Intents screen: the list, where intents get their names, and the page of each."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.loader import render_to_string
from django.urls import path, reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from annotation import curating, decisions, labels
from annotation.access import Request, requires
from annotation.middleware import is_htmx
from annotation.models import Intent, Project, Role
from annotation.views.history import announce
from annotation.views.selection import aside_state, ids_in, picked_intent
from annotation.views.utterances import rows_of

PER_PAGE = 50
SCREENFUL = 10  # one for each digit key


@requires(Role.VIEWER)
def list_intents(request: Request, project: Project) -> HttpResponse:
    everything = curating.by_size(project)
    unnamed = [intent for intent in everything if not intent.name]
    words, only = request.GET.get("q", ""), request.GET.get("only", "")
    found = unnamed if only == "unnamed" else everything
    if words:
        found = [intent for intent in found if curating.mentions(intent, words)]
    page = Paginator(found, PER_PAGE).get_page(request.GET.get("page"))
    examples = curating.examples(project, list(page))
    context = {
        "project": project,
        "screen": "intents",
        "page": page,
        "rows": [(intent, examples.get(intent.pk)) for intent in page],
        "total": len(everything),
        "unnamed": len(unnamed),
        "words": words,
        "only": only,
    }
    return render(request, "intents/list.html" if is_htmx(request) else "intents/page.html", context)


def _standing(project: Project, pk: int) -> Intent | None:
    return project.intents.filter(pk=pk).with_sizes().first()


def _successor(request: Request, project: Project, pk: int) -> HttpResponse:
    """Links outlive intents: one leads to the intent that it was merged into, or to the list."""
    get_object_or_404(project.all_intents, pk=pk)
    root = labels.intent_roots(project)[pk]
    if root and root != pk:
        return redirect("intent", project.pk, root)
    messages.info(request, _("That intent is no longer there: it was deleted, or its utterances went to others."))
    return redirect("intents", project.pk)


@requires(Role.VIEWER)
def show(request: Request, project: Project, intent: int) -> HttpResponse:
    if (shown := _standing(project, intent)) is None:
        return _successor(request, project, intent)
    context = {"project": project, "screen": "intents", "intent": shown}
    context |= rows_of(request, project, curating.members(project, shown))
    context["examples"] = curating.examples(project, [shown]).get(shown.pk)
    return render(request, "intents/inside.html" if is_htmx(request) else "intents/intent.html", context)


@requires(Role.EXPERT)
def check(request: Request, project: Project, intent: int) -> HttpResponse:
    if (shown := _standing(project, intent)) is None:
        return _successor(request, project, intent)
    waiting = curating.unconfirmed(project, shown)
    context = {
        "project": project,
        "screen": "intents",
        "intent": shown,
        "examples": curating.examples(project, [shown]).get(shown.pk),
        "screenful": list(waiting[:SCREENFUL]),
        "waiting": waiting.count(),
    }
    if not context["screenful"]:
        context["next"] = curating.next_to_check(project)
    return render(request, "intents/screenful.html" if is_htmx(request) else "intents/check.html", context)


@require_POST
@requires(Role.EXPERT)
def confirm(request: Request, project: Project, intent: int) -> HttpResponse:
    """Those of `shown` that are not among `ids` are strangers."""
    ids, own = ids_in(request), get_object_or_404(project.all_intents, pk=intent)
    strangers = set(ids_in(request, "shown")) - set(ids)
    return announce(request, decisions.confirm(project, request.user, own, ids, strangers))


@require_POST
@requires(Role.EXPERT)
def name(request: Request, project: Project, intent: int) -> HttpResponse:
    """From the list, the reply is the row's new heading, or an offer to merge when the name is taken."""
    own, text = get_object_or_404(project.all_intents, pk=intent), request.POST.get("name", "")
    in_list = "in_list" in request.POST
    if in_list and (twin := curating.namesake(project, own, text)):
        return render(request, "intents/name.html", {"project": project, "intent": own, "twin": twin, "typed": text})
    decision = decisions.name(project, request.user, own, text, ids_in(request, "examples"))
    own.refresh_from_db()
    heading = render_to_string("intents/name.html", {"project": project, "intent": own}) if in_list else ""
    return announce(request, decision, heading)


@require_POST
@requires(Role.EXPERT)
def describe(request: Request, project: Project, intent: int) -> HttpResponse:
    own = get_object_or_404(project.all_intents, pk=intent)
    return announce(request, decisions.describe(project, request.user, own, request.POST.get("description", "")))


@require_POST
@requires(Role.EXPERT)
def create(request: Request, project: Project) -> HttpResponse:
    decision = decisions.create(project, request.user, request.POST.get("name", ""))
    return announce(request, decision, to=reverse("intent", args=[project.pk, decision.intent_id]))


@require_POST
@requires(Role.EXPERT)
def merge(request: Request, project: Project, intent: int) -> HttpResponse:
    own, target = get_object_or_404(project.all_intents, pk=intent), picked_intent(request, project)
    decision = decisions.merge(project, request.user, own, target)
    return announce(request, decision, to="" if "in_list" in request.POST else target.get_absolute_url())


@require_POST
@requires(Role.EXPERT)
def split(request: Request, project: Project, intent: int) -> HttpResponse:
    own = get_object_or_404(project.all_intents, pk=intent)
    return announce(request, decisions.split(project, request.user, own, request.POST.get("name", ""), ids_in(request)))


@require_POST
@requires(Role.EXPERT)
def delete(request: Request, project: Project, intent: int) -> HttpResponse:
    own, state = get_object_or_404(project.all_intents, pk=intent), request.POST.get("state")
    decision = decisions.delete(project, request.user, own, aside_state(state) if state else None)
    return announce(request, decision, to=reverse("intents", args=[project.pk]))


urlpatterns = [
    path("projects/<int:project>/intents/", list_intents, name="intents"),
    path("projects/<int:project>/intents/new/", create, name="create_intent"),
    path("projects/<int:project>/intents/<int:intent>/", show, name="intent"),
    path("projects/<int:project>/intents/<int:intent>/check/", check, name="check_intent"),
    path("projects/<int:project>/intents/<int:intent>/confirm/", confirm, name="confirm_members"),
    path("projects/<int:project>/intents/<int:intent>/name/", name, name="name_intent"),
    path("projects/<int:project>/intents/<int:intent>/describe/", describe, name="describe_intent"),
    path("projects/<int:project>/intents/<int:intent>/merge/", merge, name="merge_intent"),
    path("projects/<int:project>/intents/<int:intent>/split/", split, name="split_intent"),
    path("projects/<int:project>/intents/<int:intent>/delete/", delete, name="delete_intent"),
]
