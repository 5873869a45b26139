"""The list of projects."""

from django.db.models import OuterRef, Subquery
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_POST

from annotation import projects
from annotation.access import Request, may_create_projects, requires
from annotation.models import Progress, Project, Role


def list_projects(request: Request) -> HttpResponse:
    newest = Progress.objects.filter(project=OuterRef("pk")).order_by("-answers").values("pk")[:1]
    mine = Project.objects.open_to(request.user).order_by("archived", "-pk")
    latest = Progress.objects.filter(pk__in=mine.annotate(newest=Subquery(newest)).values("newest"))
    progress = {each.project_id: each for each in latest}
    rows = [(project, progress.get(project.pk)) for project in mine]
    return render(request, "projects/list.html", {"rows": rows, "may_create": may_create_projects(request.user)})


@require_POST
def start_demo(request: Request) -> HttpResponse:
    return redirect("answer", projects.create_demo(request.user).pk)


@requires(Role.VIEWER)
def enter(request: Request, project: Project) -> HttpResponse:
    if project.can_manage and not project.imports.exists():
        return redirect("imports", project.pk)
    return redirect("answer" if project.can_edit else "overview", project.pk)


urlpatterns = [
    path("", list_projects, name="projects"),
    path("projects/demo/", start_demo, name="demo"),
    path("projects/<int:project>/", enter, name="project"),
]
