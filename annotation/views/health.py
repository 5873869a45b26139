"""For load balancers and container health checks. Neither needs a login, and neither tells anything of a project."""

from django.contrib.auth.decorators import login_not_required
from django.db import DatabaseError, InterfaceError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.urls import path

from annotation.jobs.kinds import QUEUES
from annotation.models import Worker


@login_not_required
def healthz(request: HttpRequest) -> HttpResponse:
    return HttpResponse("ok", content_type="text/plain")


@login_not_required
def readyz(request: HttpRequest) -> HttpResponse:
    """Ready as soon as answers can be stored, which takes no worker."""
    try:
        served = set(Worker.objects.alive().values_list("queue", flat=True))
    except (DatabaseError, InterfaceError):
        return JsonResponse({"database": False}, status=503)
    return JsonResponse({"database": True, "workers": {queue: queue in served for queue in QUEUES}})


urlpatterns = [path("healthz", healthz, name="healthz"), path("readyz", readyz, name="readyz")]
