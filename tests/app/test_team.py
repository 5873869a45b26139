import re
from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from annotation import answering, projects, team
from annotation.errors import Refused
from annotation.models import Role
from tests.app.conftest import member
from tests.app.helpers import say
from tests.harness import PASSWORD

NEWCOMER = {"username": "newcomer", "password1": PASSWORD, "password2": PASSWORD}


def role_of(project, name):
    return project.members.filter(user__username=name).values_list("role", flat=True).first()


def test_an_invitation_makes_one_account_with_its_role(empty, admin, browser_of):
    page = browser_of(admin).post(reverse("invite", args=[empty.pk]), {"role": Role.EXPERT}).text
    link = re.search(r'value="http://testserver(/join/[^"]+)"', page)[1]
    newcomer = Client()
    assert "Shop" in newcomer.get(link).text  # a chat program's preview spends nothing
    assert newcomer.post(link, NEWCOMER).url == empty.get_absolute_url()
    assert newcomer.get(reverse("answer", args=[empty.pk])).status_code == 200
    assert role_of(empty, "newcomer") == Role.EXPERT
    assert Client().post(link, NEWCOMER | {"username": "second"}).status_code == 410
    assert not User.objects.filter(username="second").exists()


def test_links_use_the_public_address(empty, admin, browser_of, settings):
    invite = reverse("invite", args=[empty.pk])
    assert "this computer only" in browser_of(admin).post(invite, {"role": Role.VIEWER}).text
    settings.PUBLIC_URL = "https://intents.example"
    settings.ALLOWED_HOSTS = ["intents.example"]
    browser = Client()  # a new one, which loads the middleware again
    browser.force_login(admin, "django.contrib.auth.backends.ModelBackend")
    page = browser.post(invite, {"role": Role.VIEWER}).text
    assert 'value="https://intents.example/join/' in page and "this computer only" not in page


def test_the_link_is_not_stored(empty, admin):
    _, link = team.invite(empty, admin, Role.EXPERT)
    assert link.split("/")[2] not in str(list(empty.invitations.values()))


@pytest.mark.parametrize(
    "mistake", [{"password2": "other"}, {"username": "ADMIN"}, {"password1": "a", "password2": "a"}]
)
def test_a_mistake_in_the_form_leaves_the_link_good(empty, admin, client, mistake):
    _, link = team.invite(empty, admin, Role.EXPERT)
    assert "errorlist" in client.post(link, NEWCOMER | mistake).text
    assert client.post(link, NEWCOMER).status_code == 302


def test_someone_with_an_account_logs_in_and_joins(empty, admin, expert, client):
    other = projects.create(admin, "Other", "en")
    _, link = team.invite(other, admin, Role.VIEWER)
    assert f'href="/login/?next={link}"' in client.get(link).text
    assert client.post("/login/", {"username": "expert", "password": PASSWORD, "next": link}).url == link
    client.get(link)
    assert role_of(other, "expert") is None
    client.post(link)
    assert role_of(other, "expert") == Role.VIEWER


def test_an_invitation_raises_a_role_and_never_lowers_one(empty, admin, viewer, browser_of):
    _, link = team.invite(empty, admin, Role.EXPERT)
    browser_of(admin).post(link)
    assert role_of(empty, "admin") == Role.ADMIN
    browser_of(viewer).post(link)
    assert role_of(empty, "viewer") == Role.EXPERT


def test_of_two_who_open_one_link_only_the_first_gets_in(empty, admin):
    invitation, _ = team.invite(empty, admin, Role.EXPERT)
    team.join(invitation, User(username="first"))
    with pytest.raises(Refused):
        team.join(invitation, User(username="second"))
    assert not User.objects.filter(username="second").exists()


@pytest.mark.parametrize("end", ["expired", "withdrawn", "author demoted", "author removed", "project deleted"])
def test_an_invitation_ends(empty, admin, client, end):
    owner = member(empty, "owner", Role.ADMIN)
    invitation, link = team.invite(empty, owner, Role.ADMIN)
    assert client.get(link).status_code == 200
    place = empty.members.get(user=owner)
    {
        "expired": lambda: empty.invitations.update(created=timezone.now() - timedelta(days=7, minutes=1)),
        "withdrawn": lambda: team.revoke(empty, admin, invitation),
        "author demoted": lambda: team.set_role(empty, admin, place, Role.EXPERT),
        "author removed": lambda: team.remove(empty, admin, place),
        "project deleted": lambda: projects.delete(empty, admin, "Shop"),
    }[end]()
    assert client.post(link, NEWCOMER).status_code == 410
    assert not team.invitations(empty).exists()


def test_the_last_admin_stays(empty, admin, expert, browser_of):
    place, browser = empty.members.get(user=admin), browser_of(admin)
    for name in ("set_role", "remove_member"):
        response = browser.post(reverse(name, args=[empty.pk, place.pk]), {"role": Role.EXPERT})
        assert response.status_code == 400 and "needs an admin" in response.text
    team.set_role(empty, admin, empty.members.get(user=expert), Role.ADMIN)
    assert browser.post(reverse("remove_member", args=[empty.pk, place.pk])).url == "/"
    assert [m.user for m in empty.members.all()] == [expert]


def test_an_admin_who_was_just_demoted_can_no_longer_demote(empty):
    first, second = (member(empty, name, Role.ADMIN) for name in ("first", "second"))
    team.set_role(empty, first, empty.members.get(user=second), Role.EXPERT)
    with pytest.raises(PermissionDenied):
        team.set_role(empty, second, empty.members.get(user=first), Role.EXPERT)


@pytest.mark.parametrize("role", ["", "4", "admin", "²"])
def test_an_unknown_role_is_refused(empty, admin, browser_of, role):
    assert browser_of(admin).post(reverse("invite", args=[empty.pk]), {"role": role}).status_code == 400


def test_a_removed_expert_leaves_their_answers_and_frees_their_pair(project, admin, expert, browser_of):
    say(project, expert, "where is my parcel", "my parcel is late", "same")
    [held] = answering.next_pairs(project, expert)
    team.remove(project, admin, project.members.get(user=expert))
    assert answering.next_pairs(project, admin) == [held]
    assert project.answers.get().author == expert
    assert browser_of(expert).get(reverse("team", args=[project.pk])).status_code == 404
    assert "Has left" in browser_of(admin).get(reverse("team", args=[project.pk])).text


def test_only_admins_see_the_controls(empty, admin, expert, browser_of):
    team.invite(empty, admin, Role.EXPERT)
    page = reverse("team", args=[empty.pk])
    for words in ("Invite someone", "Withdraw", "Remove from the project"):
        assert words in browser_of(admin).get(page).text
        assert words not in browser_of(expert).get(page).text
