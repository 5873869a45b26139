"""Logging in and out, and the first admin."""

from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import UserCreationForm
from django.contrib.auth.views import LoginView, LogoutView
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.crypto import constant_time_compare

from annotation.accounts import setup_code


@login_not_required
def setup(request: HttpRequest, code: str) -> HttpResponse:
    if not constant_time_compare(code, setup_code() or ""):
        raise Http404
    form: UserCreationForm = UserCreationForm(request.POST or None)
    if not form.is_valid():
        return render(request, "accounts/setup.html", {"form": form})
    user = form.save(commit=False)
    user.is_superuser = True
    with transaction.atomic():
        if not setup_code():
            raise Http404
        user.save()
    login(request, user, "django.contrib.auth.backends.ModelBackend")
    return redirect("projects")


urlpatterns = [
    path("setup/<str:code>/", setup, name="setup"),
    path("login/", LoginView.as_view(template_name="accounts/login.html"), name="login"),
    path("logout/", LogoutView.as_view(), name="logout"),
]
