"""Tokens: a script's key to the API, with its owner's permissions."""

import hashlib
import secrets
from datetime import timedelta

from django.contrib.auth.models import User
from django.utils import timezone
from django.utils.translation import gettext as _
from rest_framework.authentication import TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed

from annotation.errors import Refused
from annotation.models import Token

PREFIX = "ilm_"  # lets a person, or a scanner, recognise one that has leaked
MOST_TOKENS = 100
LAST_USE_PRECISION = timedelta(minutes=1)  # so that reading is not also a write


def _digest(secret: str) -> str:
    """A secret of 256 random bits cannot be guessed, so a slow hash would add nothing."""
    return hashlib.sha256(secret.encode()).hexdigest()


def issue(user: User, name: str) -> str:
    """A new token's secret, which cannot be had again."""
    if user.tokens.count() >= MOST_TOKENS:
        raise Refused(_("You have %(limit)s tokens. Revoke one first.") % {"limit": MOST_TOKENS})
    secret = PREFIX + secrets.token_urlsafe(32)
    user.tokens.create(name=name, digest=_digest(secret))
    return secret


class BearerAuthentication(TokenAuthentication):
    keyword = "Bearer"

    def authenticate_credentials(self, key: str) -> tuple[User, Token]:
        token = Token.objects.select_related("user").filter(digest=_digest(key), user__is_active=True).first()
        if token is None:
            raise AuthenticationFailed(_("This token is unknown, or has been revoked."))
        now = timezone.now()
        if token.last_used is None or now - token.last_used > LAST_USE_PRECISION:
            Token.objects.filter(pk=token.pk).update(last_used=now)
        return token.user, token
