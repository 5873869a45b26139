"""The Team screen: who is in the project, what each has done, and how well they agree."""

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.models import User
from django.core.paginator import Paginator
from django.db.models.functions import Lower
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from annotation import accounts, agreement, team
from annotation.access import Request, requires
from annotation.models import Project, Role

PEOPLE_PER_PAGE = 50


@requires(Role.VIEWER)
def show(request: Request, project: Project) -> HttpResponse:
    work, agreed = agreement.workloads(project), agreement.measure(project)
    members = {member.user_id: member for member in project.members.all()}
    # Those who have left, and whoever runs the install, appear if they have answered.
    people = User.objects.filter(pk__in={*members, *work}).order_by(Lower("username"))
    page = Paginator(people, PEOPLE_PER_PAGE).get_page(request.GET.get("page"))
    context = {
        "project": project,
        "screen": "team",
        "page": page,
        "rows": [(user, members.get(user.pk), work.get(user.pk), agreed.by_expert.get(user.pk)) for user in page],
        "resettable": accounts.resettable(request.user, page) if project.can_manage else (),
        "agreement": agreed,
        "fewest_pairs": agreement.FEWEST_PAIRS,
        "alone": sum(member.role >= Role.EXPERT for member in members.values()) < 2,
        "roles": Role.choices,
    }
    return render(request, "team/page.html", context | _invitations(project))


def _invitations(project: Project) -> dict[str, object]:
    waiting = team.invitations(project)[:PEOPLE_PER_PAGE] if project.can_manage else []
    return {"invitations": [(one, one.created + team.INVITATION_LIFE) for one in waiting]}


def _role(request: Request) -> int:
    return {str(role): role for role in Role.values}.get(request.POST.get("role", ""), 0)


@require_POST
@requires(Role.ADMIN, even_archived=True)
def invite(request: Request, project: Project) -> HttpResponse:
    invitation, link = team.invite(project, request.user, _role(request))
    context = {"project": project, "invitation": invitation, "link": request.build_absolute_uri(link)}
    return render(request, "team/link.html", context | {"local": not settings.PUBLIC_URL} | _invitations(project))


@require_POST
@requires(Role.ADMIN, even_archived=True)
def revoke(request: Request, project: Project, invitation: int) -> HttpResponse:
    team.revoke(project, request.user, get_object_or_404(project.invitations, pk=invitation))
    messages.success(request, _("That link no longer works."))
    return redirect("team", project.pk)


@require_POST
@requires(Role.ADMIN, even_archived=True)
def set_role(request: Request, project: Project, member: int) -> HttpResponse:
    changed = get_object_or_404(project.members, pk=member)
    team.set_role(project, request.user, changed, _role(request))
    words = {"name": changed.user.username, "role": changed.get_role_display()}
    messages.success(request, _("The role of %(name)s is now: %(role)s.") % words)
    return redirect("team", project.pk)


@require_POST
@requires(Role.ADMIN, even_archived=True)
def remove(request: Request, project: Project, member: int) -> HttpResponse:
    leaving = get_object_or_404(project.members, pk=member)
    team.remove(project, request.user, leaving)
    messages.success(request, _("%(name)s has left the project. Their answers stay.") % {"name": leaving.user.username})
    return redirect("projects") if leaving.user == request.user else redirect("team", project.pk)


@require_POST
@requires(Role.ADMIN, even_archived=True)
def reset_link(request: Request, project: Project, member: int) -> HttpResponse:
    person = get_object_or_404(project.members, pk=member).user
    link = request.build_absolute_uri(accounts.reset_path(request.user, person))
    return render(request, "team/link.html", {"person": person, "link": link, "local": not settings.PUBLIC_URL})


urlpatterns = [
    path("projects/<int:project>/team/", show, name="team"),
    path("projects/<int:project>/team/invitations/", invite, name="invite"),
    path("projects/<int:project>/team/invitations/<int:invitation>/revoke/", revoke, name="revoke_invitation"),
    path("projects/<int:project>/team/<int:member>/role/", set_role, name="set_role"),
    path("projects/<int:project>/team/<int:member>/remove/", remove, name="remove_member"),
    path("projects/<int:project>/team/<int:member>/reset/", reset_link, name="reset_link"),
]
