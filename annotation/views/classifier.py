"""The Test screen: try a sentence on a classifier, and see how consistent the labels are."""

from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.utils.text import slugify
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from annotation import decisions, predicting
from annotation.access import Request, requires
from annotation.middleware import is_htmx
from annotation.models import Intent, Project, Role
from annotation.views.exports import attachment
from annotation.views.selection import ids_in

INTENTS_PER_PAGE, CONFUSIONS_SHOWN, UTTERANCES_PER_PAGE = 20, 8, 50


@requires(Role.VIEWER)
def show(request: Request, project: Project) -> HttpResponse:
    # The jobs first: one that ends meanwhile must not leave the page with neither a result nor a reason to ask again.
    working = set(project.jobs.unfinished().filter(kind__in=["train", "validate"]).values_list("kind", flat=True))
    if is_htmx(request) and ",".join(sorted(working)) == request.GET.get("waiting"):
        return HttpResponse(status=204)
    training, validation = predicting.training(project), predicting.validation(project)
    context = {
        "project": project,
        "screen": "classifier",
        "working": sorted(working),
        "stamp": predicting.stamp(project),
        "training": training,
        "validation": validation,
    }
    if validation:
        context |= _scores(request, project, validation)
    return render(request, "classifier/page.html", context)


def _scores(request: Request, project: Project, report: dict[str, Any]) -> dict[str, Any]:
    """Intents that were merged or deleted since are left out: the page says that it is out of date."""
    intents = project.intents.in_bulk()
    scores = [score | {"intent": intents[score["intent"]]} for score in report["intents"] if score["intent"] in intents]
    confusions = [c for c in report["confusions"] if c["intent"] in intents and c["taken_for"] in intents]
    return {
        "page": Paginator(scores, INTENTS_PER_PAGE).get_page(request.GET.get("page")),
        "confusions": [
            (intents[c["intent"]], intents[c["taken_for"]], len(c["utterances"])) for c in confusions[:CONFUSIONS_SHOWN]
        ],
    }


@require_POST
@requires(Role.EXPERT)
def start(request: Request, project: Project, kind: str) -> HttpResponse:
    predicting.request(project, kind)
    return redirect("classifier", project.pk)


@require_POST  # a sentence in an address would end up in the logs of proxies
@requires(Role.VIEWER, even_archived=True)
def try_sentence(request: Request, project: Project) -> HttpResponse:
    text = request.POST.get("text", "").strip()
    if not text:
        return HttpResponse()
    [prediction] = predicting.predict(project, [text])
    ids = (predicting.training(project) or {}).get("intents", {})
    intents = project.intents.in_bulk([ids.get(guess.intent, 0) for guess in prediction.top])
    guesses = [(guess, intents.get(ids.get(guess.intent))) for guess in prediction.top]
    return render(request, "classifier/prediction.html", {"prediction": prediction, "guesses": guesses})


@requires(Role.ADMIN)
def download(request: Request, project: Project) -> HttpResponseBase:
    file, name = predicting.model_file(project), slugify(project.name, allow_unicode=True) or "classifier"
    return attachment(f"{name}.safetensors", "application/octet-stream", file)


def _pair(project: Project, intent: int, other: int) -> tuple[Intent, Intent]:
    return get_object_or_404(project.intents, pk=intent), get_object_or_404(project.intents, pk=other)


@requires(Role.VIEWER)
def confused(request: Request, project: Project, intent: int, other: int) -> HttpResponse:
    """The utterances of one intent that the validation took for another, less those that have moved since."""
    own, rival = _pair(project, intent, other)
    confusions = (predicting.validation(project) or {}).get("confusions", [])
    ids = {pk for c in confusions if (c["intent"], c["taken_for"]) == (intent, other) for pk in c["utterances"]}
    still = sorted(ids.intersection(project.utterances.filter(intent=own).values_list("pk", flat=True)))
    page = Paginator(still, UTTERANCES_PER_PAGE).get_page(request.GET.get("page"))
    context = {"project": project, "screen": "classifier", "own": own, "rival": rival, "page": page}
    context["utterances"] = project.utterances.filter(pk__in=list(page)).order_by("pk")
    return render(request, "classifier/confused.html", context)


@require_POST
@requires(Role.EXPERT)
def move_confused(request: Request, project: Project, intent: int, other: int) -> HttpResponse:
    rival = _pair(project, intent, other)[1]
    decisions.move(project, request.user, ids_in(request), rival)
    messages.success(request, _("Moved to “%(name)s”. History can undo it.") % {"name": rival.title})
    return redirect("confused", project.pk, intent, other)


urlpatterns = [
    path("projects/<int:project>/test/", show, name="classifier"),
    path("projects/<int:project>/test/train/", start, {"kind": "train"}, name="train"),
    path("projects/<int:project>/test/validate/", start, {"kind": "validate"}, name="validate"),
    path("projects/<int:project>/test/try/", try_sentence, name="try_sentence"),
    path("projects/<int:project>/test/model/", download, name="download_classifier"),
    path("projects/<int:project>/test/confused/<int:intent>/<int:other>/", confused, name="confused"),
    path("projects/<int:project>/test/confused/<int:intent>/<int:other>/move/", move_confused, name="move_confused"),
]
