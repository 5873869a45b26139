"""A project's settings: the everyday ones, the advanced ones, and what cannot be undone."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from annotation import erasing, projects
from annotation.access import Request, requires
from annotation.errors import Refused
from annotation.models import Project, Role
from annotation.views.settings_forms import Auditing, Clustering, Comparing, General, Section

ADVANCED = {"comparing": Comparing, "clustering": Clustering, "auditing": Auditing}


@requires(Role.ADMIN)
def general(request: Request, project: Project) -> HttpResponse:
    form = General(project, request.user, request.POST or None)
    if _saved(request, form):
        return redirect("settings", project.pk)
    undone = erasing.undone_rows(project).count()
    context = {"project": project, "screen": "settings", "form": form, "undone": undone}
    return render(request, "settings/general.html", context)


@requires(Role.ADMIN)
def advanced(request: Request, project: Project) -> HttpResponse:
    sent = request.POST.get("section")
    forms = {
        name: form(project, request.user, request.POST if name == sent else None) for name, form in ADVANCED.items()
    }
    if any(_saved(request, form) for form in forms.values()):
        return redirect("advanced_settings", project.pk)
    return render(request, "settings/advanced.html", {"project": project, "screen": "settings"} | forms)


def _saved(request: Request, form: Section) -> bool:
    """A refusal goes into the form, so that nothing that was typed is lost."""
    if not form.is_valid():
        return False
    try:
        projects.update(form.project, request.user, **form.values())
    except Refused as error:
        form.add_error(None, str(error))
        return False
    messages.success(request, _("Saved."))
    return True


@require_POST
@requires(Role.ADMIN, even_archived=True)
def archive(request: Request, project: Project, archived: bool) -> HttpResponse:
    if archived != project.archived:
        projects.update(project, request.user, archived=archived)
    messages.success(request, _("The project is archived.") if archived else _("The project is open again."))
    return redirect("settings", project.pk)


@require_POST
@requires(Role.ADMIN)
def erase_undone(request: Request, project: Project) -> HttpResponse:
    erasing.erase_undone(project, request.user)
    messages.success(request, _("The utterances of undone imports are being erased for good."))
    return redirect("settings", project.pk)


@require_POST
@requires(Role.ADMIN, even_archived=True)
def delete(request: Request, project: Project) -> HttpResponse:
    projects.delete(project, request.user, request.POST.get("name", ""))
    messages.success(request, _("“%(name)s” is deleted.") % {"name": project.name})
    return redirect("projects")


urlpatterns = [
    path("projects/<int:project>/settings/", general, name="settings"),
    path("projects/<int:project>/settings/advanced/", advanced, name="advanced_settings"),
    path("projects/<int:project>/settings/archive/", archive, {"archived": True}, name="archive_project"),
    path("projects/<int:project>/settings/reopen/", archive, {"archived": False}, name="reopen_project"),
    path("projects/<int:project>/settings/erase-undone/", erase_undone, name="erase_undone"),
    path("projects/<int:project>/settings/delete/", delete, name="delete_project"),
]
