"""Logging in and out, the first admin, passwords, and joining by an invitation."""

from django.contrib import messages
from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import PasswordChangeForm, SetPasswordForm, UserCreationForm
from django.contrib.auth.models import User
from django.contrib.auth.views import LoginView, LogoutView
from django.db import IntegrityError, transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.crypto import constant_time_compare
from django.utils.translation import gettext as _

from annotation import accounts, team
from annotation.access import Request
from annotation.models import Invitation

BACKEND = "django.contrib.auth.backends.ModelBackend"


class Login(LoginView):
    template_name = "accounts/login.html"

    def get_form_kwargs(self) -> dict[str, object]:
        return super().get_form_kwargs() | {"label_suffix": ""}


def _brief(form: UserCreationForm | SetPasswordForm) -> None:
    """Django explains every rule beforehand. One line is enough until a rule is broken."""
    for name, field in form.fields.items():
        field.label_suffix = ""
        field.help_text = _("At least 8 characters, and not a common one.") if name.endswith("password1") else ""


def _new_user_form(request: HttpRequest) -> UserCreationForm:
    form: UserCreationForm = UserCreationForm(request.POST or None)
    _brief(form)
    return form


@login_not_required
def setup(request: HttpRequest, code: str) -> HttpResponse:
    if not constant_time_compare(code, accounts.setup_code() or ""):
        raise Http404
    form = _new_user_form(request)
    if not form.is_valid():
        return render(request, "accounts/setup.html", {"form": form})
    user = form.save(commit=False)
    user.is_superuser = True
    with transaction.atomic():
        if not accounts.setup_code():
            raise Http404
        user.save()
    login(request, user, BACKEND)
    return redirect("projects")


@login_not_required
def join(request: HttpRequest, code: str) -> HttpResponse:
    """Opening the link uses nothing up, so that a chat program's preview cannot spend it."""
    invitation = team.find_invitation(code)
    if invitation is None:
        return render(request, "accounts/void_link.html", status=410)
    if not isinstance(request.user, User):
        return _join_as_new(request, invitation)
    if request.method == "POST":
        team.join(invitation, request.user)
        return redirect(invitation.project)
    context = {"invitation": invitation, "gains": team.gains_from(invitation, request.user)}
    return render(request, "accounts/join.html", context)


def _join_as_new(request: HttpRequest, invitation: Invitation) -> HttpResponse:
    form = _new_user_form(request)
    if form.is_valid():
        user = form.save(commit=False)
        try:
            team.join(invitation, user)
        except IntegrityError:
            form.add_error("username", user.unique_error_message(User, ["username"]))
        else:
            login(request, user, BACKEND)
            return redirect(invitation.project)
    return render(request, "accounts/join.html", {"invitation": invitation, "form": form})


@login_not_required
def reset_password(request: HttpRequest, admin: int, user: int, token: str) -> HttpResponse:
    target = accounts.reset_target(admin, user, token)
    if target is None:
        return render(request, "accounts/void_link.html", status=410)
    form = SetPasswordForm(target, request.POST or None)
    _brief(form)
    if not form.is_valid():
        return render(request, "accounts/reset.html", {"form": form, "target": target})
    accounts.reset_password(target, form.cleaned_data["new_password1"])
    login(request, target, BACKEND)
    messages.success(request, _("Your new password is set."))
    return redirect("projects")


def account(request: Request) -> HttpResponse:
    form = PasswordChangeForm(request.user, request.POST or None)
    _brief(form)
    form.fields["old_password"].widget.attrs.pop("autofocus")
    if not form.is_valid():
        return render(request, "accounts/account.html", {"form": form})
    update_session_auth_hash(request, form.save())
    messages.success(request, _("Your password is changed. Your other browsers are logged out."))
    return redirect("account")


urlpatterns = [
    path("setup/<str:code>/", setup, name="setup"),
    path("login/", Login.as_view(), name="login"),
    path("logout/", LogoutView.as_view(), name="logout"),
    path("join/<str:code>/", join, name="join"),
    path("reset/<int:admin>/<int:user>/<str:token>/", reset_password, name="reset_password"),
    path("account/", account, name="account"),
]
