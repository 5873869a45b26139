"""The History screen, undoing a decision, and the message with Undo that follows every decision."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.loader import render_to_string
from django.urls import path
from django.utils.html import format_html
from django.views.decorators.http import require_POST

from annotation import decisions, history
from annotation.access import Request, requires
from annotation.middleware import is_htmx
from annotation.models import Decision, Project, Role

PER_PAGE = 50


def announce(request: Request, decision: Decision, content: str = "", to: str = "") -> HttpResponse:
    """Say what was decided, and offer to undo it. See `toast`."""
    entry = history.entries(decision.project).get(pk=decision.pk)
    message = render_to_string("history/toast.html", {"decision": entry, "sentence": history.sentence(entry)})
    return toast(request, decision.project, message, content, to)


def toast(request: Request, project: Project, message: str, content: str = "", to: str = "") -> HttpResponse:
    """Show a message on the page at `to`, or else on this one, along with `content` and the event `changed`."""
    if to or not is_htmx(request):
        messages.success(request, message)
        return redirect(to) if to else redirect("history", project.pk)
    # It takes the place of earlier messages, so that the key for Undo means the latest action.
    shown = format_html('<div hx-swap-oob="innerHTML:#toasts"><div class="toast">{}</div></div>', message)
    return HttpResponse(f"{content}{shown}", headers={"HX-Trigger-After-Swap": "changed"})


@requires(Role.VIEWER)
def show(request: Request, project: Project) -> HttpResponse:
    entries, mine = history.entries(project), "mine" in request.GET
    page = Paginator(entries.filter(author=request.user) if mine else entries, PER_PAGE).get_page(
        request.GET.get("page")
    )
    rows = [(entry, history.sentence(entry)) for entry in page]
    context = {"project": project, "screen": "history", "page": page, "rows": rows, "mine": mine}
    return render(request, "history/list.html" if is_htmx(request) else "history/page.html", context)


@require_POST
@requires(Role.EXPERT)
def undo(request: Request, project: Project, decision: int) -> HttpResponse:
    entry = get_object_or_404(history.entries(project), pk=decision)
    # Worded first: undoing may take away a name that the sentence needs.
    message = render_to_string("history/toast.html", {"sentence": history.sentence(entry)})
    decisions.undo(project, request.user, entry)
    return toast(request, project, message)


urlpatterns = [
    path("projects/<int:project>/history/", show, name="history"),
    path("projects/<int:project>/history/<int:decision>/undo/", undo, name="undo_decision"),
]
