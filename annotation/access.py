"""Who may open a project. Pages and the API both ask here."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from annotation.models import Project, Role

View = Callable[..., HttpResponseBase]


class Request(HttpRequest):
    """A request from someone who is logged in."""

    user: User


def open_project(user: User, pk: int, role: Role, changes: bool = False) -> Project:
    """The project, if the user has at least this role. To a stranger it does not exist."""
    project = get_object_or_404(Project.objects.open_to(user), pk=pk)
    if project.role < role:
        raise PermissionDenied(_("Your role in this project does not allow this."))
    if changes and project.archived:
        raise PermissionDenied(_("This project is archived. An admin can reopen it in its settings."))
    return project


def requires(role: Role, even_archived: bool = False) -> Callable[[View], View]:
    """Turn a view's `project` id into the project. An archived one takes no POST."""

    def decorate(view: View) -> View:
        @wraps(view)
        def checked(request: Request, project: int, **kwargs: Any) -> HttpResponseBase:
            changes = request.method not in ("GET", "HEAD") and not even_archived
            return view(request, open_project(request.user, project, role, changes), **kwargs)

        return checked

    return decorate


def may_create_projects(user: User) -> bool:
    return user.is_superuser or user.memberships.filter(role=Role.ADMIN).exists()


def require_creator(user: User) -> None:
    if not may_create_projects(user):
        raise PermissionDenied(_("Only an admin can start a project."))
