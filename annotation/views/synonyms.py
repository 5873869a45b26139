"""The Synonyms page: a project's entities, with the other ways to say each value."""

import re

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import path
from django.views.decorators.http import require_POST

from annotation import synonyms
from annotation.access import Request, requires
from annotation.middleware import is_htmx
from annotation.models import Project, Role, Synonym

PER_PAGE = 50
SEPARATORS = re.compile(r"[,;\n，、،]")


def _listing(request: Request, project: Project, template: str, first: Synonym | None = None) -> HttpResponse:
    """`first` was just added, and goes on top, where its author can see it."""
    ids = synonyms.containing(project, request.GET.get("q", ""))
    if first:
        ids = [first.pk, *(pk for pk in ids if pk != first.pk)]
    page = Paginator(ids, PER_PAGE).get_page(request.GET.get("page"))
    loaded = project.synonyms.in_bulk(list(page))
    rows = [loaded[pk] for pk in page if pk in loaded]
    return render(request, template, {"project": project, "screen": "synonyms", "page": page, "rows": rows})


def _save(request: Request, project: Project, row: Synonym | None = None) -> Synonym:
    sent = request.POST
    typed = sent.get("synonyms", "")
    # One that came in a file may hold a comma. It stays whole unless it was edited.
    whole = [word for word in (row.synonyms if row else []) if SEPARATORS.search(word) and word in typed]
    for word in whole:
        typed = typed.replace(word, ",")
    words = [*SEPARATORS.split(typed), *whole, *sent.getlist("kept")]
    return synonyms.save(project, sent.get("entity", ""), sent.get("value", ""), words, row)


@requires(Role.VIEWER)
def show(request: Request, project: Project) -> HttpResponse:
    return _listing(request, project, "synonyms/list.html" if is_htmx(request) else "synonyms/page.html")


@require_POST
@requires(Role.EXPERT)
def add(request: Request, project: Project) -> HttpResponse:
    return _listing(request, project, "synonyms/list.html", _save(request, project))


@require_POST
@requires(Role.EXPERT)
def edit(request: Request, project: Project, synonym: int) -> HttpResponse:
    row = get_object_or_404(project.synonyms, pk=synonym)
    if "delete" in request.POST:
        synonyms.delete(project, row)
        return render(request, "synonyms/deleted.html", {"project": project, "row": row})
    return render(request, "synonyms/row.html", {"project": project, "row": _save(request, project, row)})


urlpatterns = [
    path("projects/<int:project>/synonyms/", show, name="synonyms"),
    path("projects/<int:project>/synonyms/add/", add, name="add_synonym"),
    path("projects/<int:project>/synonyms/<int:synonym>/", edit, name="edit_synonym"),
]
