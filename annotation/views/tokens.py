"""A person's API tokens."""

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from annotation.access import Request
from annotation.api.authentication import issue
from annotation.middleware import is_htmx


class TokenForm(forms.Form):
    name = forms.CharField(max_length=100)


def tokens(request: Request) -> HttpResponse:
    """The secret is in this one reply only: a redirect would have to keep it in a cookie or the session."""
    form = TokenForm(request.POST or None)
    secret = issue(request.user, form.cleaned_data["name"]) if form.is_valid() else None
    context = {"form": form, "secret": secret, "tokens": request.user.tokens.order_by("-pk")}
    return render(request, "api/token_list.html" if is_htmx(request) else "api/tokens.html", context)


@require_POST
def revoke(request: Request, token: int) -> HttpResponse:
    get_object_or_404(request.user.tokens, pk=token).delete()
    messages.success(request, _("The token is revoked."))
    return redirect("tokens")


urlpatterns = [
    path("account/tokens/", tokens, name="tokens"),
    path("account/tokens/<int:token>/revoke/", revoke, name="revoke_token"),
]
