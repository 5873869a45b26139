"""The Review inbox: a list of findings beside the one in hand."""

from typing import Any
from zlib import crc32

from django.core.paginator import Paginator
from django.http import HttpResponse, QueryDict
from django.shortcuts import render
from django.urls import path
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_POST

from annotation import explaining, history, reviewing
from annotation.access import Request, requires
from annotation.errors import Refused
from annotation.middleware import is_htmx
from annotation.models import Finding, Job, Project, Role
from annotation.views.selection import ids_in, picked_intent

PER_PAGE = 25


def _number(request: Request, field: str) -> int:
    return next(iter(ids_in(request, field)), 0)


def _sent(request: Request) -> QueryDict:
    return request.POST if request.method == "POST" else request.GET


def _group(request: Request) -> str:
    return group if (group := _sent(request).get("group", "")) in reviewing.GROUPS else ""


def _pane(request: Request, project: Project, finding: Finding) -> dict[str, Any]:
    told = explaining.explain(project, request.user, finding)
    return {"project": project, "finding": finding, "told": told, "actions": reviewing.actions(finding)}


def _plot(elbow: dict[str, Any] | None) -> dict[str, Any] | None:
    """The elbow's curve in a box of 600 by 200, from the top left corner."""
    if not elbow:
        return None
    counts, variances = elbow["clusters"], elbow["variances"]
    fewest, most, lowest, highest = min(counts), max(counts), min(variances), max(variances)
    points = {
        count: (600 * (count - fewest) // (most - fewest or 1), round(200 * (highest - v) / (highest - lowest or 1)))
        for count, v in zip(counts, variances, strict=True)
    }
    x, y = points[elbow["chosen"]]
    axes = {"fewest": fewest, "most": most, "lowest": lowest, "highest": highest}
    return {
        "points": " ".join(f"{x},{y}" for x, y in points.values()),
        "x": x,
        "y": y,
        "chosen": elbow["chosen"],
    } | axes


def _inbox(request: Request, project: Project, at: int = 0) -> dict[str, Any]:
    """The page that was asked for. In hand is finding `at` or, once that is gone, the one that took its place."""
    # Read first: a check that ends in between must not leave us saying that it found nothing.
    checking = project.jobs.unfinished().filter(kind__in=["import", "prepare", "review"]).exists()
    group, counts = _group(request), reviewing.counts(project)
    paginator = Paginator(reviewing.inbox(project, group).only("pk", "project"), PER_PAGE)
    paginator.count = counts[group] if group else sum(counts.values())
    page = paginator.get_page(_sent(request).get("page"))
    found = explaining.with_related(page)
    checked = project.jobs.filter(kind="review", state=Job.State.DONE).order_by("pk").last()
    context = {
        "project": project,
        "screen": "review",
        "group": group,
        "total": sum(counts.values()),
        "tabs": [(name, reviewing.GROUPS[name][0], n) for name, n in counts.items() if n or name == group],
        "page": page,
        "rows": [(finding, explaining.outline(finding)) for finding in found],
        "at_once": min(paginator.count, reviewing.MOST_AT_ONCE),
        "checking": checking,
        "checked": checked,
        "elbow": _plot(checked.result.get("elbow")) if checked and group in ("", "proposals") else None,
        "last": ids_in(request, "last"),
        "last_finding": _number(request, "last_finding"),
        "digest": crc32(repr([checking, checked and checked.pk, counts, [f.pk for f in found]]).encode()),
    }
    if found:
        in_its_place = found[min(_number(request, "position"), len(found) - 1)]
        context |= _pane(request, project, next((f for f in found if f.pk == at), in_its_place))
    return context


@requires(Role.VIEWER)
def review(request: Request, project: Project) -> HttpResponse:
    context = _inbox(request, project, _number(request, "finding"))
    if not is_htmx(request):
        return render(request, "review/page.html", context)
    if str(context["digest"]) == request.GET.get("digest"):
        return HttpResponse(status=204)
    return render(request, "review/inbox.html", context)


@requires(Role.VIEWER)
def show_finding(request: Request, project: Project, finding: int) -> HttpResponse:
    if found := reviewing.inbox(project).filter(pk=finding).first():
        return render(request, "review/finding.html", _pane(request, project, found))
    response = render(request, "review/inbox.html", _inbox(request, project))
    response["HX-Retarget"] = "#inbox"
    return response


@require_POST
@requires(Role.EXPERT)
def settle(request: Request, project: Project) -> HttpResponse:
    """The action goes to the ticked findings or, with none ticked, to the one in hand."""
    sent = request.POST
    options: dict[str, Any] = {"name": sent.get("new_name", "")}
    if sent.get("intent"):
        options["intent"] = picked_intent(request, project)
    if picked := ids_in(request, "picked"):
        ticked = reviewing.inbox(project, _group(request))
        found = list(ticked[: reviewing.MOST_AT_ONCE] if "everything" in sent else ticked.filter(pk__in=picked))
    else:
        found = list(project.findings.filter(pk=_number(request, "finding")))
        options["answer"] = _number(request, "answer")
        if "choosing" in sent or "member" in sent:
            options["utterances"] = ids_in(request, "member")
        if sent.get("action") == reviewing.ACCEPT and "name" in sent:
            options["name"] = sent["name"] or " "  # an emptied name is refused, not replaced by the suggested one
    made = reviewing.settle(project, request.user, found, sent.get("action", ""), **options)
    left = reviewing.inbox(project).filter(pk__in=[finding.pk for finding in found]).count() if picked else 0
    context = _inbox(request, project) | {"last": [decision.pk for decision in made]}
    context["done"] = (
        _many_done(len(found) - left, left)
        if picked
        else history.sentence(history.entries(project).get(pk=made[-1].pk))
    )
    context["last_finding"] = found[0].pk
    return render(request, "review/inbox.html", context)


def _many_done(count: int, left: int) -> str:
    done = ngettext("%(count)s finding settled.", "%(count)s findings settled.", count) % {"count": count}
    rest = ngettext("%(count)s needs another action.", "%(count)s need another action.", left) % {"count": left}
    return f"{done} {rest}" if left else done


@require_POST
@requires(Role.EXPERT)
def undo(request: Request, project: Project) -> HttpResponse:
    """The page names the decisions, so that a request sent twice undoes one thing."""
    named = ids_in(request, "last")
    if not (made := list(project.decisions.live().filter(author=request.user, pk__in=named))):
        raise Refused(_("This has already been undone."))
    reviewing.undo(project, request.user, made)
    context = _inbox(request, project, _number(request, "last_finding"))
    return render(request, "review/inbox.html", context | {"last": [], "done": _("Undone.")})


@require_POST
@requires(Role.EXPERT)
def check(request: Request, project: Project) -> HttpResponse:
    reviewing.check(project)
    return render(request, "review/inbox.html", _inbox(request, project, _number(request, "finding")))


urlpatterns = [
    path("projects/<int:project>/review/", review, name="review"),
    path("projects/<int:project>/review/<int:finding>/", show_finding, name="finding"),
    path("projects/<int:project>/review/settle/", settle, name="settle_findings"),
    path("projects/<int:project>/review/undo/", undo, name="undo_review"),
    path("projects/<int:project>/review/check/", check, name="check_labels"),
]
