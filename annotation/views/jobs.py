"""Every project's jobs, and the workers, for whoever runs the install."""

from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.db.models import Case, When
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from annotation.access import Request
from annotation.jobs import queue
from annotation.middleware import is_htmx
from annotation.models import Job, Worker

URGENCY = Case(When(state="running", then=0), When(state="queued", then=1), When(state="failed", then=2), default=3)


def _check(request: Request) -> None:
    if not request.user.is_superuser:
        raise PermissionDenied(_("This page is for whoever runs this install."))


def list_jobs(request: Request) -> HttpResponse:
    _check(request)
    jobs = Job.objects.select_related("project").defer("result").order_by(URGENCY, "-pk")
    context = {
        "page": Paginator(jobs, 30).get_page(request.GET.get("page")),
        "workers": Worker.objects.order_by("name"),
        "alive": set(Worker.objects.alive().values_list("name", flat=True)),
    }
    return render(request, "jobs/tables.html" if is_htmx(request) else "jobs/page.html", context)


@require_POST
def change_job(request: Request, job: int, again: bool) -> HttpResponse:
    _check(request)
    (queue.retry if again else queue.cancel)(get_object_or_404(Job, pk=job))
    return redirect("jobs")


urlpatterns = [
    path("jobs/", list_jobs, name="jobs"),
    path("jobs/<int:job>/retry/", change_job, {"again": True}, name="rerun_job"),
    path("jobs/<int:job>/cancel/", change_job, {"again": False}, name="cancel_job"),
]
