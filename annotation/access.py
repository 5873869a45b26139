"""Who may open a project. Pages and the API both ask here."""

from collections.abc import Callable
from functools import lru_cache, wraps
from typing import Any

from django.contrib.auth.models import User
from django.core.exceptions import EmptyResultSet, PermissionDenied
from django.http import Http404, HttpRequest
from django.http.response import HttpResponseBase
from django.utils.translation import gettext as _

from annotation.models import Project, Role

View = Callable[..., HttpResponseBase]


class Request(HttpRequest):
    """A request from someone who is logged in."""

    user: User


@lru_cache(4096)
def _lookup(user: int, is_superuser: bool, project: int) -> tuple[str, tuple[Any, ...]]:
    """Only the query is kept, for building it takes several times longer than running it."""
    return Project.objects.open_to(User(pk=user, is_superuser=is_superuser)).filter(pk=project).query.sql_with_params()


def open_project(user: User, pk: int, role: Role, changes: bool = False) -> Project:
    """The project, if the user has at least this role. To a stranger it does not exist."""
    try:
        project = Project.objects.raw(*_lookup(user.pk, user.is_superuser, pk))[0]
    except (IndexError, EmptyResultSet):  # the second, for a number that no id can have
        raise Http404 from None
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
