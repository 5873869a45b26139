"""The first admin of a new install, and links that set a new password."""

from collections.abc import Iterable

from axes.utils import reset as lift_lockout
from django.contrib.auth.models import User
from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.urls import reverse
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _

from annotation.errors import Refused
from annotation.models import Member, Role


def setup_code() -> str | None:
    """Known only to whoever can read the server's output or its secret key, and void once anybody has an account."""
    if User.objects.filter(is_active=True).exists():  # the others are the authors in restored archives
        return None
    return salted_hmac("first admin", "", algorithm="sha256").hexdigest()[:40]


def setup_path() -> str | None:
    code = setup_code()
    return reverse("setup", args=[code]) if code else None


def resettable(admin: User, users: Iterable[User]) -> set[int]:
    """The ids of those users whose password this admin may reset.

    Whoever holds the link holds the account, so it must open nothing that is closed to the admin: they have to be an
    admin of every project that the user is in. Their own password takes the old one to change.
    """
    others = [user for user in users if user != admin and user.is_active and admin.is_active]
    if admin.is_superuser:
        return {user.pk for user in others}
    places = Member.objects.filter(user__in=others, user__is_superuser=False, project__deleted=False)
    run = admin.memberships.filter(role=Role.ADMIN).values("project")
    inside, outside = places.filter(project__in=run), places.exclude(project__in=run)
    return set(inside.exclude(user__in=outside.values("user")).values_list("user", flat=True))


def _tokens(admin: User) -> PasswordResetTokenGenerator:
    """Django's tokens expire, and are void once the user logs in or has another password. Ours name their maker."""
    tokens = PasswordResetTokenGenerator()
    tokens.key_salt = f"reset by {admin.pk} {admin.password}"
    return tokens


def reset_path(admin: User, user: User) -> str:
    if not resettable(admin, [user]):
        raise PermissionDenied(_("This account has rights that you do not. Whoever runs this install can reset it."))
    return reverse("reset_password", args=[admin.pk, user.pk, _tokens(admin).make_token(user)])


def reset_target(admin_id: int, user_id: int, token: str) -> User | None:
    """Whose password a link sets. Rights count as they are now: either side's may have changed since it was made."""
    admin, user = (User.objects.filter(pk=pk).first() for pk in (admin_id, user_id))
    return user if admin and user and _tokens(admin).check_token(user, token) and resettable(admin, [user]) else None


def reset_password(user: User, password: str) -> None:
    """End every other way into the account: its sessions, which hang on the password, and its API tokens."""
    before = user.password
    user.set_password(password)
    with transaction.atomic():
        if not User.objects.filter(pk=user.pk, password=before).update(password=user.password):
            raise Refused(_("This link has just been used or withdrawn. Ask an admin for a new one."))
        user.tokens.all().delete()
        lift_lockout(username=user.username)
