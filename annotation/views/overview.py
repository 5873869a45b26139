"""The Overview screen: how good the labels are, whether to go on, the map and the team."""

from django.http import HttpResponse, JsonResponse
from django.shortcuts import render
from django.urls import path
from django.utils.text import Truncator
from django.views.decorators.http import require_POST

from annotation import curating, maps, progress
from annotation.access import Request, requires
from annotation.jobs import queue
from annotation.middleware import is_htmx
from annotation.models import File, Project, Role
from annotation.views.selection import ids_in

LARGEST, BUSIEST = 10, 5
TEXTS_AT_ONCE, TEXT_CHARACTERS = 20, 300


@requires(Role.VIEWER)
def show(request: Request, project: Project) -> HttpResponse:
    intents, days = curating.by_size(project), progress.days(project)
    labelled = sum(intent.size for intent in intents)
    latest = project.progress.order_by("answers").last()
    context = {
        "project": project,
        "screen": "overview",
        "latest": latest if labelled else None,
        "gain": round(100 * latest.gain) if latest else 0,
        "curve": progress.curve(project),
        "labelled": labelled,
        "confirmed": sum(intent.confirmed for intent in intents) / (labelled or 1),
        "intents": len(intents),
        "named": sum(bool(intent.name) for intent in intents),
        "largest": intents[:LARGEST],
        "days": days,
        "busiest_day": max(day.answers + day.decisions for day in days),
        "people": progress.contributors(project)[:BUSIEST],
    }
    return render(request, "overview/update.html" if is_htmx(request) else "overview/page.html", context)


@requires(Role.VIEWER)
def points(request: Request, project: Project) -> HttpResponse:
    # Read first: a job that ends between the two must not leave us saying that no map is coming.
    coming = project.jobs.unfinished().filter(kind__in=["import", "prepare", "map"]).exists()
    if (file := File.objects.newest(project, "map")) is None:
        return HttpResponse(status=204, headers={"X-Map": "drawing" if coming else "missing"})
    return HttpResponse(maps.payload(project, file), content_type="application/octet-stream")


@require_POST
@requires(Role.EXPERT)
def draw(request: Request, project: Project) -> HttpResponse:
    queue.request(project, "map")
    return HttpResponse(status=204, headers={"HX-Trigger": "changed"})


@requires(Role.VIEWER)
def texts(request: Request, project: Project) -> HttpResponse:
    found = project.utterances.filter(pk__in=ids_in(request)[:TEXTS_AT_ONCE]).values_list("pk", "text")
    return JsonResponse({pk: Truncator(text).chars(TEXT_CHARACTERS) for pk, text in found})


urlpatterns = [
    path("projects/<int:project>/overview/", show, name="overview"),
    path("projects/<int:project>/map/points/", points, name="map_points"),
    path("projects/<int:project>/map/draw/", draw, name="draw_map"),
    path("projects/<int:project>/map/texts/", texts, name="map_texts"),
]
