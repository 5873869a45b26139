"""Who gets in through the API: tokens, roles and throttling."""

import re

import pytest
from django.contrib.auth.models import User
from django.core.cache import cache
from rest_framework.throttling import UserRateThrottle

from annotation import projects
from annotation.api.docs import schema
from annotation.models import Project, Token
from tests.app.exchange import api, ids, intent
from tests.app.helpers import load, say

READ_BY_ADMINS = ("imports", "exports", "invitations")
CHANGED_BY_ADMINS = (*READ_BY_ADMINS, "members", "projects", "utterances", "jobs_cancel")


def operations(project):
    """(name, method, path) of everything that is done in a project, with an id that nothing has."""
    for path, methods in schema()["paths"].items():
        for method, operation in methods.items():
            if "{project}" in path:
                yield operation["operationId"], method.upper(), path.format(project=project.pk, id=10**9)[8:]


def least_role(name, method):
    """The pages' rule: viewers read, experts answer and curate, admins import, export and manage."""
    if name.startswith(READ_BY_ADMINS if method == "GET" else CHANGED_BY_ADMINS):
        return "admin"
    return "viewer" if method == "GET" or name == "classifier_predict" else "expert"


def test_each_endpoint_allows_its_role_and_denies_the_lower_ones(empty, admin, expert, viewer):
    stranger = api(User.objects.create_user("stranger"))
    clients = {"viewer": api(viewer), "expert": api(expert), "admin": api(admin)}
    for name, method, path in operations(empty):
        least = list(clients).index(least_role(name, method))
        for rank, client in enumerate(clients.values()):
            status = client.generic(method, path).status_code
            assert status == 403 if rank < least else status in (200, 202, 400, 404), (name, rank, status)
        assert stranger.generic(method, path).status_code == 404, name


def test_no_endpoint_takes_a_session_or_nothing_for_a_token(empty, admin, browser_of):
    client = browser_of(admin)
    for _, method, path in [*operations(empty), ("", "GET", "projects/"), ("", "POST", "projects/restore/")]:
        assert client.generic(method, f"/api/v1/{path}").status_code == 401, path


def test_an_archived_project_is_read_exported_and_reopened_but_not_changed(labelled, admin):
    client = api(admin, labelled)
    assert client.patch("", {"archived": True}).json()["archived"]
    assert client.post("decisions/create/", {"name": "new"}).status_code == 403
    assert client.patch("", {"name": "Other"}).status_code == 403
    assert (client.get("intents/").status_code, client.post("exports/").status_code) == (200, 202)
    assert client.patch("", {"archived": False}).status_code == 200


def test_ids_of_another_project_do_not_cross_over(labelled, admin, expert):
    other = projects.create(admin, "Other", "en", words_only=True)
    load(other, admin, "text,intent\nsecret one,hidden\nsecret two,hidden")
    one, two = ids(other, "secret one", "secret two")
    answer, hidden = say(other, admin, "secret one", "secret two", "same").pk, intent(other, "hidden").pk
    client, own = api(expert, labelled), intent(labelled, "refund").pk
    replies = [
        client.get(f"utterances/{one}/"),
        client.get(f"intents/{hidden}/"),
        client.get(f"answers/{answer}/"),
        client.post("answers/", {"left": one, "right": two, "verdict": "same"}),
        client.post("decisions/move/", {"intent": own, "utterances": [one]}),
        client.post("decisions/merge/", {"intent": own, "target": hidden}),
        client.post("decisions/correct/", {"utterance": one, "text": "mine"}),
        client.post("decisions/overrule/", {"answer": answer}),
    ]
    assert {reply.status_code for reply in replies} == {400, 404}
    assert client.get(f"utterances/?intent={hidden}").json()["count"] == 0


def test_only_the_superuser_chooses_the_sentence_model_and_only_admins_start_projects(empty, expert):
    assert api(expert).post("projects/", {"name": "Mine", "language": "en"}).status_code == 403
    assert api(expert).post("projects/restore/").status_code == 403
    empty.members.update(role=3)
    assert api(expert, empty).patch("", {"encoder": "/etc"}).status_code == 403
    assert list(Project.objects.values_list("encoder", flat=True)) == [""]


def test_a_token_is_shown_once_stored_hashed_and_revoked_by_its_owner_only(admin, expert, browser_of):
    page = browser_of(expert).post("/account/tokens/", {"name": "nightly"}).text
    secret, token = re.search(r'value="(ilm_[^"]+)"', page)[1], Token.objects.get()
    assert secret[4:] not in browser_of(expert).get("/account/tokens/").text + str(Token.objects.values())

    def status():
        return browser_of(admin).get("/api/v1/projects/", headers={"Authorization": f"Bearer {secret}"}).status_code

    assert browser_of(admin).post(f"/account/tokens/{token.pk}/revoke/").status_code == 404
    assert status() == 200
    assert Token.objects.get().last_used
    browser_of(expert).post(f"/account/tokens/{token.pk}/revoke/")
    assert status() == 401


def test_a_closed_account_s_token_opens_nothing(expert):
    client = api(expert)
    User.objects.update(is_active=False)
    assert client.get("projects/").status_code == 401


@pytest.fixture
def three_a_minute(monkeypatch):
    monkeypatch.setattr(UserRateThrottle, "THROTTLE_RATES", {"user": "3/min"})
    cache.clear()
    yield
    cache.clear()


def test_too_many_requests_slow_down_that_user_only(admin, expert, three_a_minute):
    *allowed, refused = [api(expert).get("projects/") for _ in range(4)]
    assert [reply.status_code for reply in (*allowed, refused)] == [200, 200, 200, 429]
    assert 0 < int(refused["Retry-After"]) <= 60
    assert api(admin).get("projects/").status_code == 200
