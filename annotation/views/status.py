"""The strip at the top of a project's pages: what the worker is doing, and what has gone wrong."""

from collections.abc import Callable
from typing import Any, TypeVar
from zlib import crc32

from django.db.models import Count, Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.utils import timezone
from django.views.decorators.http import require_POST

from annotation import bulk, findings, projects
from annotation.access import Request, requires
from annotation.jobs import queue
from annotation.jobs.kinds import KINDS, QUEUES
from annotation.models import Job, Project, Role
from annotation.models.jobs import WORKER_SILENCE

T = TypeVar("T")
ANNOUNCED = [name for name, kind in KINDS.items() if kind.announced]


# Every open page polls, so one cheap query tells whether there is anything new to render.
PULSE = """
    SELECT
        (SELECT id FROM annotation_progress WHERE project_id = %(project)s ORDER BY answers DESC LIMIT 1),
        (SELECT MAX(finished) FROM annotation_job WHERE project_id = %(project)s AND kind <> 'refit'),
        (SELECT COUNT(DISTINCT queue) FROM annotation_worker WHERE seen > %(alive)s),
        COUNT(*), SUM(progress), MAX(id), SUM(CASE WHEN state = 'failed' THEN 1 ELSE 0 END)
    FROM annotation_job
    WHERE project_id = %(project)s AND (state = 'failed' OR kind <> 'refit' AND state IN ('queued', 'running'))
"""
_kept: dict[tuple[int, object], tuple[object, Any]] = {}


@requires(Role.VIEWER)
def status(request: Request, project: Project) -> HttpResponse:
    """It answers 204 while nothing changes, and fires `refitted` and `job-done` for pages that follow those."""
    [(refit, job, served, *jobs)] = bulk.query(PULSE, project=project.pk, alive=timezone.now() - WORKER_SILENCE)
    counts = _once(_open_findings, project, version=(project.revision, refit, job))
    shown = (served, jobs, counts)
    now = {
        name: str(crc32(repr(value).encode()))
        for name, value in (("shown", shown), ("refitted", refit), ("job-done", job))
    }
    before = dict(zip(now, request.GET.get("seen", "").split(":"), strict=False))
    changed = [name for name in now if now[name] != before.get(name)]
    response = HttpResponse(status=204)
    if "shown" in changed:
        context = {
            "project": project,
            "no_worker": served < len(QUEUES),
            **_once(_jobs, project, version=(job, jobs)),
            "findings": counts,
            "answering": request.GET.get("screen") == "answer",
        }
        response = render(request, "projects/status.html", context)
    response["X-Seen"] = ":".join(now.values())
    if request.GET.get("seen") and (events := [name for name in changed if name != "shown"]):
        response["HX-Trigger"] = ", ".join(events)
    return response


def _once(read: Callable[[Project], T], project: Project, version: object) -> T:
    """Read once per change, however many people are looking."""
    key, version = (project.pk, read), (project.created, version)
    if (kept := _kept.get(key)) is None or kept[0] != version:
        kept = _kept[key] = version, read(project)
    return kept[1]


def _open_findings(project: Project) -> dict[str, int]:
    conflicts = Count("pk", filter=Q(kind__in=findings.CONFLICTS))
    return project.findings.open().aggregate(all=Count("pk"), conflicts=conflicts)


def _jobs(project: Project) -> dict[str, list[Job]]:
    return {
        "running": list(project.jobs.unfinished().filter(kind__in=ANNOUNCED).order_by("pk")[:3]),
        "failed": list(project.jobs.filter(state=Job.State.FAILED).exclude(kind="export").order_by("-pk")[:3]),
    }


@require_POST
@requires(Role.EXPERT)
def retry_job(request: Request, project: Project, job: int) -> HttpResponse:
    queue.retry(get_object_or_404(project.jobs, pk=job), project.can_manage)
    return HttpResponse(status=204)


@require_POST
@requires(Role.ADMIN)
def dismiss_job(request: Request, project: Project, job: int) -> HttpResponse:
    project.jobs.filter(pk=job, state=Job.State.FAILED).update(state=Job.State.CANCELLED)
    return HttpResponse(status=204)


@require_POST
@requires(Role.ADMIN)
def use_words_only(request: Request, project: Project) -> HttpResponse:
    projects.update(project, request.user, words_only=True)
    return redirect(project)


urlpatterns = [
    path("projects/<int:project>/status/", status, name="status"),
    path("projects/<int:project>/jobs/<int:job>/retry/", retry_job, name="retry_job"),
    path("projects/<int:project>/jobs/<int:job>/dismiss/", dismiss_job, name="dismiss_job"),
    path("projects/<int:project>/words-only/", use_words_only, name="words_only"),
]
