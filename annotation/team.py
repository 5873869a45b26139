"""Who is in a project, and how they get in. Links stand in for mail: an admin copies one and sends it as they like."""

import hashlib
import secrets
from datetime import timedelta

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import F, QuerySet
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _

from annotation.access import open_project
from annotation.errors import Refused
from annotation.jobs import queue
from annotation.models import Invitation, Member, Project, Role

INVITATION_LIFE = timedelta(days=7)


def _take_turn(project: Project) -> None:
    """Lock the project's row, so that two admins cannot each remove the other."""
    Project.objects.filter(pk=project.pk).update(revision=F("revision"))


def _begin(project: Project, user: User, role: int = Role.VIEWER) -> None:
    _take_turn(project)
    open_project(user, project.pk, Role.ADMIN)
    if role not in Role.values:
        raise Refused(_("Choose a role: viewer, expert or admin."))


@transaction.atomic
def set_role(project: Project, user: User, member: Member, role: int) -> None:
    _begin(project, user, role)
    _lower(project, member, role)
    project.members.filter(pk=member.pk).update(role=role)
    member.role = role
    _make_room(project, role)


@transaction.atomic
def remove(project: Project, user: User, member: Member) -> None:
    """Their answers and decisions stay, under their name."""
    _begin(project, user)
    _lower(project, member, 0)
    project.members.filter(pk=member.pk).delete()


def _lower(project: Project, member: Member, role: int) -> None:
    """Take away what a member may not keep in a lower role."""
    if role < Role.ADMIN:
        if list(project.members.filter(role=Role.ADMIN).values_list("pk", flat=True)) == [member.pk]:
            raise Refused(_("A project needs an admin. Make someone else an admin first."))
        # They could come back through a link of their own making.
        project.invitations.filter(author=member.user_id).delete()
    if role < Role.EXPERT:
        project.pairs.filter(holder=member.user_id).update(holder=None, held_until=None)


def _digest(code: str) -> str:
    return hashlib.sha256(code.encode()).hexdigest()


def _valid() -> QuerySet[Invitation]:
    return Invitation.objects.filter(created__gt=timezone.now() - INVITATION_LIFE, project__deleted=False)


def invitations(project: Project) -> QuerySet[Invitation]:
    """Those that can still be used."""
    return _valid().filter(project=project).select_related("author").order_by("-pk")


@transaction.atomic
def invite(project: Project, user: User, role: int) -> tuple[Invitation, str]:
    """An invitation and the path of its link, which cannot be had again."""
    _begin(project, user, role)
    project.invitations.exclude(pk__in=_valid()).delete()
    code = secrets.token_urlsafe(24)
    return project.invitations.create(role=role, digest=_digest(code), author=user), reverse("join", args=[code])


@transaction.atomic
def revoke(project: Project, user: User, invitation: Invitation) -> None:
    _begin(project, user)
    project.invitations.filter(pk=invitation.pk).delete()


def find_invitation(code: str) -> Invitation | None:
    return _valid().select_related("project", "author").filter(digest=_digest(code)).first()


def gains_from(invitation: Invitation, user: User) -> bool:
    return not invitation.project.members.filter(user=user, role__gte=invitation.role).exists()


@transaction.atomic
def join(invitation: Invitation, user: User) -> None:
    """Use an invitation up, saving the user if they are new. It stays unused if it would give them nothing."""
    _take_turn(invitation.project)
    if user.pk is None:
        user.save()
    if not gains_from(invitation, user):
        return
    if not _valid().filter(pk=invitation.pk).delete()[0]:
        raise Refused(_("This link has just been used or withdrawn. Ask an admin for a new one."))
    invitation.project.members.update_or_create(user=user, defaults={"role": invitation.role})
    _make_room(invitation.project, invitation.role)


def _make_room(project: Project, role: int) -> None:
    """A refit sizes the queue of pairs by the number of people who may answer."""
    if role >= Role.EXPERT and project.fitted_job:
        queue.request(project, "refit")
