"""The Utterances screen: search, filter, and look at one utterance closely."""

from typing import Any

from django import forms
from django.core.paginator import Paginator
from django.db.models import BigIntegerField, prefetch_related_objects
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import path
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from annotation import curating, decisions, search
from annotation.access import Request, requires
from annotation.errors import Refused
from annotation.middleware import is_htmx
from annotation.models import Import, Origin, Project, Role, SourceRow, State
from annotation.models.utterances import UtteranceQuerySet
from annotation.views.history import announce

PER_PAGE = 50
SOURCES_SHOWN = 5
STATES = [(value, label) for value, label in State.choices if value != State.REMOVED]


class Filters(forms.Form):
    q = forms.CharField(required=False)
    by = forms.ChoiceField(choices=[("words", "words"), ("meaning", "meaning")], required=False)
    intent = forms.IntegerField(required=False, min_value=1, max_value=BigIntegerField.MAX_BIGINT)
    origin = forms.ChoiceField(choices=Origin.choices, required=False)
    state = forms.ChoiceField(choices=STATES, required=False)
    batch = forms.IntegerField(required=False, min_value=1, max_value=BigIntegerField.MAX_BIGINT)
    decision = forms.IntegerField(required=False, min_value=1, max_value=BigIntegerField.MAX_BIGINT)


def _filters(request: Request) -> dict[str, Any]:
    form = Filters(request.GET)
    if not form.is_valid():
        raise Refused(_("This search was not understood. Start a new one."))
    return form.cleaned_data


def _find(project: Project, q: str, by: str, **filters: Any) -> UtteranceQuerySet | list[int]:
    if q and by == "meaning":
        return list(search.by_meaning(project, q, search.narrow(project, **filters)))
    return search.narrow(project, words=q, **filters)


def _ids(found: UtteranceQuerySet | list[int]) -> Any:
    return found if isinstance(found, list) else found.values_list("pk", flat=True)


def rows_of(request: Request, project: Project, found: UtteranceQuerySet | list[int]) -> dict[str, Any]:
    """What `utterances/rows.html` needs: one page of utterances, each with its original if it was corrected."""
    page = Paginator(_ids(found), PER_PAGE).get_page(request.GET.get("page"))
    stored = project.utterances.in_bulk(list(page))
    shown = [stored[pk] for pk in page if pk in stored]
    prefetch_related_objects(shown, "intent")
    sources = SourceRow.objects.filter(utterance__in=list(stored), utterance__corrected=True)
    originals = dict(sources.order_by("-pk").values_list("utterance", "text"))
    return {"page": page, "rows": [(utterance, originals.get(utterance.pk)) for utterance in shown]}


@requires(Role.VIEWER)
def list_utterances(request: Request, project: Project) -> HttpResponse:
    filters = _filters(request)
    context = {
        "project": project,
        "screen": "utterances",
        "filters": filters,
        "narrowed": any(value for name, value in filters.items() if name != "by"),
    }
    try:
        context |= rows_of(request, project, _find(project, **filters))
    except Refused as error:
        context["problem"] = str(error)
    if is_htmx(request):
        return render(request, "utterances/list.html", context)
    context |= {
        "intents": curating.by_title(project),
        "origins": Origin.choices,
        "states": STATES,
        "batches": project.imports.filter(status=Import.Status.DONE).order_by("-pk").only("project", "name"),
    }
    return render(request, "utterances/page.html", context)


@requires(Role.VIEWER)
def list_ids(request: Request, project: Project) -> HttpResponse:
    """For "select all": the page holds these ids, so an action reaches the utterances that it counted."""
    return HttpResponse(",".join(map(str, _ids(_find(project, **_filters(request))))), content_type="text/plain")


@requires(Role.VIEWER)
def show(request: Request, project: Project, utterance: int) -> HttpResponse:
    shown = get_object_or_404(project.utterances.select_related("intent"), pk=utterance)
    sources = shown.sources.filter(batch__status=Import.Status.DONE).select_related("batch").defer("batch__kept")
    rows = [(source, (source.columns or {}).items()) for source in sources.order_by("pk")[:SOURCES_SHOWN]]
    context = {"project": project, "utterance": shown, "sources": rows, "imported": sources.count()}
    return render(request, "utterances/details.html", context)


@require_POST
@requires(Role.EXPERT)
def correct(request: Request, project: Project, utterance: int) -> HttpResponse:
    own = get_object_or_404(project.utterances, pk=utterance)
    text = request.POST.get("text", "").replace("\r\n", "\n")
    if text.strip() == own.text.strip():
        raise Refused(_("The text is unchanged."))
    return announce(request, decisions.correct(project, request.user, own, text))


urlpatterns = [
    path("projects/<int:project>/utterances/", list_utterances, name="utterances"),
    path("projects/<int:project>/utterances/ids/", list_ids, name="utterance_ids"),
    path("projects/<int:project>/utterances/<int:utterance>/", show, name="utterance"),
    path("projects/<int:project>/utterances/<int:utterance>/correct/", correct, name="correct_utterance"),
]
