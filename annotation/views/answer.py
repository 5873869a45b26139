"""The Answer screen: one pair at a time."""

from django.core import signing
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from annotation import answering, decisions, turnstile
from annotation.access import Request, requires
from annotation.errors import Refused
from annotation.middleware import is_htmx
from annotation.models import Answer, Pair, Project, Role, Verdict


def _signer(request: Request, project: Project) -> signing.Signer:
    """Signs the pair on screen, so that an answer belongs to a pair that this expert was shown."""
    return signing.Signer(salt=f"pair {project.pk} {request.user.pk}")


@requires(Role.EXPERT)
def show(request: Request, project: Project) -> HttpResponse:
    return _screen(request, project, *answering.next_pairs_or_why(project, request.user))


def _screen(
    request: Request, project: Project, pairs: list[Pair], why: str, given: Answer | None = None
) -> HttpResponse:
    if not pairs and why == request.GET.get("waiting"):
        return HttpResponse(status=204)
    last = given or answering.last_act(project, request.user)
    context = {
        "project": project,
        "screen": "answer",
        "why": why,
        "last": last,
        "last_is_answer": isinstance(last, Answer),
        "standing": answering.standing(project, request.user),
    }
    if pairs:
        [pair] = pairs
        ticket = _signer(request, project).sign_object([pair.left_id, pair.right_id])
        context |= {"sides": [pair.left, pair.right], "ticket": ticket}
    return render(request, "answer/pair.html" if is_htmx(request) else "answer/page.html", context)


@require_POST
@requires(Role.EXPERT)
def give(request: Request, project: Project) -> HttpResponse:
    try:
        sides = _signer(request, project).unsign_object(request.POST.get("ticket", ""))
    except signing.BadSignature:
        raise Refused(_("This pair was not shown to you. Reload the page.")) from None
    with turnstile.one_turn():
        given = _act(request, project, *sides)
        if not is_htmx(request):
            return redirect("answer", project.pk)
        pairs, why = answering.next_pairs_or_why(project, request.user)
    return _screen(request, project, pairs, why, given)


def _act(request: Request, project: Project, left: int, right: int) -> Answer | None:
    """Do what the expert chose. The answer comes back if it is new."""
    choice = request.POST.get("choice", "")
    if choice in Verdict.values:
        stored, is_new = answering.answer(project, request.user, left, right, choice, request.POST.get("comment", ""))
        return stored if is_new else None
    if choice not in ("junk-1", "junk-2"):
        raise Refused(_("Choose Same, Different or Not sure."))
    if (
        junk := project.utterances.active()
        .filter(pk=left if choice == "junk-1" else right)
        .values_list("pk", flat=True)
    ):
        decisions.set_aside(project, request.user, junk)
    return None


@require_POST
@requires(Role.EXPERT)
def undo(request: Request, project: Project, pk: int, of_answer: bool) -> HttpResponse:
    """The page names what to undo, so that a request sent twice undoes one thing."""
    own = {"pk": pk, "author": request.user}
    act = get_object_or_404(project.answers, **own) if of_answer else get_object_or_404(project.decisions, **own)
    if not act.withdrawn:
        answering.take_back(project, request.user, act)
    if not is_htmx(request):
        return redirect("answer", project.pk)
    return _screen(request, project, *answering.next_pairs_or_why(project, request.user))


urlpatterns = [
    path("projects/<int:project>/answer/", show, name="answer"),
    path("projects/<int:project>/answer/give/", give, name="give_answer"),
    path("projects/<int:project>/answer/undo/<int:pk>/", undo, {"of_answer": True}, name="undo_answer"),
    path("projects/<int:project>/answer/undo-aside/<int:pk>/", undo, {"of_answer": False}, name="undo_aside"),
]
