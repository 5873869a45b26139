"""The strip at the top of a project's pages: what the worker is doing, and what has gone wrong."""

from zlib import crc32

from django.db import transaction
from django.db.models import Count, Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.loader import render_to_string
from django.urls import path
from django.views.decorators.http import require_POST

from annotation import findings
from annotation.access import Request, requires
from annotation.jobs import queue
from annotation.jobs.kinds import KINDS
from annotation.models import Job, Project, Role, Worker

ANNOUNCED = [name for name, kind in KINDS.items() if kind.announced]


@requires(Role.VIEWER)
def status(request: Request, project: Project) -> HttpResponse:
    """Polled. It answers 204 while nothing changes, and fires `refitted` and `job-done` for pages that follow those."""
    open_findings = project.findings.open().aggregate(
        all=Count("pk"), conflicts=Count("pk", filter=Q(kind__in=findings.CONFLICTS))
    )
    context = {
        "project": project,
        "no_worker": not Worker.objects.alive().exists(),
        "running": project.jobs.unfinished().filter(kind__in=ANNOUNCED).order_by("pk")[:3],
        "failed": project.jobs.filter(state=Job.State.FAILED).exclude(kind="export").order_by("-pk")[:3],
        "findings": open_findings,
        "answering": request.GET.get("screen") == "answer",
    }
    content = render_to_string("projects/status.html", context)
    now = {
        "shown": crc32(content.encode()),
        "refitted": project.progress.order_by("answers").values_list("pk", flat=True).last(),
        "job-done": project.jobs.exclude(kind="refit")
        .exclude(finished=None)
        .order_by("finished")
        .values_list("pk", flat=True)
        .last(),
    }
    before = dict(zip(now, request.GET.get("seen", "").split(":"), strict=False))
    changed = [name for name, value in now.items() if str(value) != before.get(name)]
    response = HttpResponse(content) if "shown" in changed else HttpResponse(status=204)
    response["X-Seen"] = ":".join(map(str, now.values()))
    if request.GET.get("seen") and (events := [name for name in changed if name != "shown"]):
        response["HX-Trigger"] = ", ".join(events)
    return response


@require_POST
@requires(Role.EXPERT)
def retry_job(request: Request, project: Project, job: int) -> HttpResponse:
    queue.retry(get_object_or_404(project.jobs, pk=job))
    return HttpResponse(status=204)


@require_POST
@requires(Role.ADMIN)
def dismiss_job(request: Request, project: Project, job: int) -> HttpResponse:
    project.jobs.filter(pk=job, state=Job.State.FAILED).update(state=Job.State.CANCELLED)
    return HttpResponse(status=204)


@require_POST
@requires(Role.ADMIN)
@transaction.atomic
def use_words_only(request: Request, project: Project) -> HttpResponse:
    Project.objects.filter(pk=project.pk).update(words_only=True)
    project.jobs.filter(kind="prepare", state=Job.State.FAILED).delete()
    queue.request(project, "prepare")
    return redirect(project)


urlpatterns = [
    path("projects/<int:project>/status/", status, name="status"),
    path("projects/<int:project>/jobs/<int:job>/retry/", retry_job, name="retry_job"),
    path("projects/<int:project>/jobs/<int:job>/dismiss/", dismiss_job, name="dismiss_job"),
    path("projects/<int:project>/words-only/", use_words_only, name="words_only"),
]
