"""The first admin of a new install."""

from django.contrib.auth.models import User
from django.urls import reverse
from django.utils.crypto import salted_hmac


def setup_code() -> str | None:
    """Known only to whoever can read the server's output or its secret key, and void once anybody has an account."""
    return None if User.objects.exists() else salted_hmac("first admin", "", algorithm="sha256").hexdigest()[:40]


def setup_path() -> str | None:
    code = setup_code()
    return reverse("setup", args=[code]) if code else None
