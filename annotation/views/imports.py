"""The Import screen, for a new project or an existing one."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST

from annotation import importing, projects
from annotation.access import Request, require_creator, requires
from annotation.formats import private
from annotation.importing.preview import preview
from annotation.languages import language_choices
from annotation.middleware import is_htmx
from annotation.models import Origin, Project, Role

SEPARATORS = {
    ",": gettext_lazy("Comma"),
    ";": gettext_lazy("Semicolon"),
    "\t": gettext_lazy("Tab"),
    "|": gettext_lazy("Vertical bar"),
    "": gettext_lazy("None: one message per line"),
}
ENCODINGS = ["utf-8", "utf-16", "windows-1252", "windows-1250", "windows-1251", "shift_jis", "gb18030", "mac-roman"]


def new_project(request: Request) -> HttpResponse:
    require_creator(request.user)
    return _submit(request, None) if request.method == "POST" else render(request, "imports/new.html")


@requires(Role.ADMIN)
def imports(request: Request, project: Project) -> HttpResponse:
    if request.method == "POST":
        return _submit(request, project)
    batches = project.imports.select_related("job", "author").defer("kept").order_by("-pk")
    context = {
        "project": project,
        "screen": "imports",
        "labelled": project.utterances.filter(origin=Origin.IMPORT).exists(),
        "page": Paginator(batches, 10).get_page(request.GET.get("page")),
    }
    return render(request, "imports/list.html" if is_htmx(request) else "imports/page.html", context)


def _submit(request: Request, project: Project | None) -> HttpResponse:
    """Show what was understood or, once Import is pressed, start the import."""
    seen = preview(request.POST, request.FILES.get("file"))
    language = project.language if project else seen.language
    if seen.error or "confirm" not in request.POST:
        context = {
            "project": project,
            "preview": seen,
            "private": private.count(seen.dataset, language),
            "languages": language_choices(),
            "separators": SEPARATORS,
            "encodings": ENCODINGS,
        }
        return render(request, "imports/preview.html", context)
    dataset = private.mask(seen.dataset, language) if "mask" in request.POST else seen.dataset
    if project is None:
        language = language if language in dict(language_choices()) else "en"
        project = projects.create(request.user, seen.project_name, language)
    importing.start(project, request.user, seen.name, dataset, seen.trusted, seen.out_of_scope)
    return redirect("imports", project.pk)


@require_POST
@requires(Role.ADMIN)
def undo_import(request: Request, project: Project, batch: int) -> HttpResponse:
    if importing.undo(project, request.user, get_object_or_404(project.imports, pk=batch)).kind == "undo_import":
        messages.success(request, _("The import is undone. Import the file again to get it back, with the work on it."))
    return redirect("imports", project.pk)


urlpatterns = [
    path("projects/new/", new_project, name="new_project"),
    path("projects/<int:project>/imports/", imports, name="imports"),
    path("projects/<int:project>/imports/<int:batch>/undo/", undo_import, name="undo_import"),
]
