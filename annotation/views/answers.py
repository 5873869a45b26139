"""Past answers: find one, then change it, comment on it or flag it."""

from collections.abc import Iterable
from typing import Any

from django.contrib.auth.models import User
from django.core.paginator import Paginator
from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import path
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from annotation import findings, past_answers
from annotation.access import Request, requires
from annotation.errors import Refused
from annotation.middleware import is_htmx
from annotation.models import Answer, Project, Role, Verdict

PER_PAGE = 30


def _rows(request: Request, project: Project, answers: Iterable[Answer]) -> dict[str, Any]:
    answers = list(answers)
    disputed = project.findings.open().filter(kind__in=findings.CONFLICTS, answer__in=answers)
    return {
        "project": project,
        "verdicts": Verdict.choices,
        "rows": [(answer, past_answers.may_change(project, request.user, answer)) for answer in answers],
        "disputed": set(disputed.values_list("answer", flat=True)),
        "overruled": project.decisions.overruled_answers(),
    }


@requires(Role.VIEWER)
def answers(request: Request, project: Project) -> HttpResponse:
    asked = request.GET
    found = past_answers.containing(past_answers.visible(project, request.user), asked.get("q", "")[:200])
    if asked.get("verdict") in Verdict.values:
        found = found.filter(verdict=asked["verdict"])
    if asked.get("by"):
        found = found.filter(author__username=asked["by"])
    disputed = project.findings.open().filter(kind__in=findings.CONFLICTS).values("answer")
    if asked.get("show") == "aside":
        found = found.filter(Q(pk__in=disputed) | Q(pk__in=project.decisions.overruled_answers()))
    elif only := {"flagged": Q(flagged=True), "commented": ~Q(comment="")}.get(asked.get("show", "")):
        found = found.filter(only)
    page = Paginator(found.select_related("left", "right", "author"), PER_PAGE).get_page(asked.get("page"))
    context = _rows(request, project, page) | {
        "screen": "answers",
        "page": page,
        "filtered": any(asked.get(name) for name in ("q", "verdict", "by", "show")),
        "withheld": past_answers.withheld(project, request.user).count(),
    }
    if is_htmx(request):
        return render(request, "answers/list.html", context)
    authors = User.objects.filter(pk__in=project.answers.values("author")).order_by("username")
    return render(request, "answers/page.html", context | {"authors": authors.values_list("username", flat=True)})


@require_POST
@requires(Role.EXPERT)
def revise(request: Request, project: Project, answer: int) -> HttpResponse:
    """Do the one thing that the form names, and show the answer as it now stands."""
    stored, sent = past_answers.visible(project, request.user).filter(pk=answer).first(), request.POST
    if stored is None:
        raise Refused(_("This answer has just been changed. Reload the page."))
    if "verdict" in sent:
        stored = past_answers.change(project, request.user, stored, sent["verdict"])
    elif "flagged" in sent:
        stored = past_answers.flag(project, stored, sent["flagged"] == "yes")
    elif "comment" in sent:
        stored = past_answers.comment(project, request.user, stored, sent["comment"])
    return render(request, "answers/rows.html", _rows(request, project, [stored]))


urlpatterns = [
    path("projects/<int:project>/answers/", answers, name="answers"),
    path("projects/<int:project>/answers/<int:answer>/", revise, name="revise_answer"),
]
