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
    mine = list(Project.objects.open_to(request.user).annotate(newest=Subquery(newest)).order_by("archived", "-pk"))
    progress = Progress.objects.in_bulk([project.newest for project in mine])
    rows = [(project, progress.get(project.newest)) for project in mine]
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
