import re
from datetime import datetime, timedelta

import pytest
from axes.models import AccessAttempt
from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.core.exceptions import PermissionDenied
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from annotation import accounts, projects, team
from annotation.errors import Refused
from annotation.models import Role
from tests.app.conftest import member
from tests.harness import PASSWORD

NEW = {"new_password1": "another long password", "new_password2": "another long password"}


@pytest.fixture
def owner(empty):
    """An admin of the project who does not run the install."""
    return member(empty, "owner", Role.ADMIN)


def log_in(name, password=PASSWORD, **request):
    return Client().post("/login/", {"username": name, "password": password}, **request).status_code


def test_a_reset_link_works_once_and_closes_every_other_way_in(empty, owner, expert, browser_of):
    expert.tokens.create(name="script", digest="0" * 64)
    elsewhere = Client()
    elsewhere.post("/login/", {"username": "expert", "password": PASSWORD})
    page = browser_of(owner).post(reverse("reset_link", args=[empty.pk, empty.members.get(user=expert).pk])).text
    link, theirs = re.search(r'value="http://testserver([^"]+)"', page)[1], Client()
    assert elsewhere.get("/").status_code == 200  # making the link changes nothing
    assert "errorlist" in theirs.post(link, {"new_password1": "123", "new_password2": "123"}).text
    assert theirs.post(link, NEW, follow=True).context["user"] == expert
    assert Client().post(link, NEW).status_code == 410
    assert elsewhere.get("/").status_code == 302
    assert not expert.tokens.exists()
    assert (log_in("expert"), log_in("expert", NEW["new_password1"])) == (200, 302)


def test_of_two_who_open_one_reset_link_only_the_first_sets_a_password(owner, expert):
    _, _, admin_id, user_id, token, _ = accounts.reset_path(owner, expert).split("/")
    first, second = (accounts.reset_target(int(admin_id), int(user_id), token) for _ in range(2))
    accounts.reset_password(first, "the first password")
    with pytest.raises(Refused):
        accounts.reset_password(second, "the second password")


def test_a_reset_link_expires(owner, expert, client, monkeypatch):
    link = accounts.reset_path(owner, expert)
    for hours, status in ((71, 200), (73, 410)):
        moment = datetime.now() + timedelta(hours=hours)  # noqa: DTZ005, as Django's own clock for these tokens
        monkeypatch.setattr(PasswordResetTokenGenerator, "_now", lambda self, moment=moment: moment)
        assert client.get(link).status_code == status


def test_an_admin_resets_no_account_with_rights_beyond_their_own(empty, admin, owner, expert, viewer):
    other = projects.create(admin, "Other", "en")
    other.members.create(user=expert, role=Role.VIEWER)
    stranger = member(other, "stranger", Role.VIEWER)
    everyone = [admin, owner, expert, viewer, stranger]
    assert accounts.resettable(owner, everyone) == {viewer.pk}
    assert accounts.resettable(viewer, everyone) == set()
    assert accounts.resettable(admin, everyone) == {owner.pk, expert.pk, viewer.pk, stranger.pk}
    for user in (admin, owner, expert):
        with pytest.raises(PermissionDenied):
            accounts.reset_path(owner, user)
    other.members.create(user=owner, role=Role.EXPERT)
    assert not accounts.resettable(owner, [expert])
    other.members.filter(user=owner).update(role=Role.ADMIN)
    assert accounts.resettable(owner, [expert])


@pytest.mark.parametrize("since", ["joined elsewhere", "made superuser", "maker demoted", "maker reset", "logged in"])
def test_a_reset_link_is_void_once_things_have_changed(empty, admin, owner, expert, client, since):
    link = accounts.reset_path(owner, expert)
    assert client.get(link).status_code == 200
    {
        "joined elsewhere": lambda: projects.create(admin, "Other", "en").members.create(user=expert, role=Role.VIEWER),
        "made superuser": lambda: type(expert).objects.filter(pk=expert.pk).update(is_superuser=True),
        "maker demoted": lambda: team.set_role(empty, admin, empty.members.get(user=owner), Role.EXPERT),
        "maker reset": lambda: accounts.reset_password(owner, "a password of the owner's"),
        "logged in": lambda: log_in("expert"),
    }[since]()
    assert client.post(link, NEW).status_code == 410
    assert log_in("expert") == 302


def test_a_reset_link_names_its_maker_and_its_account(admin, owner, expert, viewer, client):
    token = accounts.reset_path(owner, expert).split("/")[-2]
    for maker, user in ((admin.pk, expert.pk), (owner.pk, viewer.pk), (owner.pk, 10**30)):
        assert client.get(reverse("reset_password", args=[maker, user, token])).status_code == 410


def test_changing_ones_password_takes_the_old_one(expert, browser_of):
    browser = browser_of(expert)
    assert "errorlist" in browser.post("/account/", NEW | {"old_password": "a guess"}).text
    assert browser.post("/account/", NEW | {"old_password": PASSWORD}, follow=True).context["user"] == expert
    assert (log_in("expert"), log_in("expert", NEW["new_password1"])) == (200, 302)


def lock_out(name):
    assert [log_in(name, "wrong") for _ in range(10)] == [200] * 9 + [429]


def test_ten_wrong_passwords_lock_one_name_from_one_address_for_a_while(expert, viewer):
    lock_out("expert")
    assert log_in("expert") == 429
    assert log_in("viewer") == 302
    assert log_in("expert", REMOTE_ADDR="192.0.2.7") == 302
    AccessAttempt.objects.update(attempt_time=timezone.now() - timedelta(minutes=16))
    assert log_in("expert") == 302


def test_a_new_password_lifts_the_lock(owner, expert, client):
    lock_out("expert")
    client.post(accounts.reset_path(owner, expert), NEW)
    assert log_in("expert", NEW["new_password1"]) == 302


def test_a_wrong_password_is_not_kept(expert):
    log_in("expert", "nearly the right password")
    assert "nearly" not in str(list(AccessAttempt.objects.values()))
