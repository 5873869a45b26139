"""Every URL, by every method, as everyone. The rules are written out here, and never read from the views."""

import re
from enum import IntEnum

import pytest
from django.apps import apps
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db.models import F
from django.test import Client
from django.urls import reverse

from annotation import accounts, projects, team
from annotation.api.authentication import issue
from annotation.api.docs import schema
from annotation.models import Project, Role
from tests.app.conftest import member
from tests.app.everything import address, attempt, furnish, routes

# Each may do all that those before may. The stranger is in another project.
Who = IntEnum("Who", "NOBODY STRANGER VIEWER EXPERT ADMIN SUPERUSER")

# Who is the least to be let in. "name:method" is an exception to "name".
LEAST = {
    Who.NOBODY: "healthz readyz login join reset_password",
    Who.STRANGER: "logout account tokens projects api_docs api_schema projects-list",
    Who.VIEWER: """
        project status overview map_points map_texts intents intent intent_choices utterances utterance utterance_ids
        answers history review finding synonyms classifier try_sentence confused team
        projects-detail members-list utterances-list utterances-detail intents-list intents-detail answers-list
        answers-detail decisions-list decisions-detail findings-list findings-detail synonyms-list jobs-list jobs-detail
        classifier-predict
    """,
    Who.EXPERT: """
        answer give_answer undo_answer undo_aside revise_answer retry_job draw_map create_intent check_intent
        confirm_members name_intent describe_intent merge_intent split_intent delete_intent undo_decision
        move_utterances set_aside bring_back correct_utterance settle_findings undo_review check_labels add_synonym
        edit_synonym train validate move_confused
        pairs-next answers-list:post answers-detail:patch answers-detail:delete decisions-confirm decisions-correct
        decisions-create-intent decisions-delete-intent decisions-describe decisions-merge decisions-move
        decisions-name-intent decisions-overrule decisions-restore decisions-set-aside decisions-split decisions-undo
        findings-check findings-settle synonyms-list:post synonyms-detail jobs-retry classifier-train
    """,
    Who.ADMIN: """
        new_project demo restore_archive imports undo_import exports export update_bot download_export
        download_export_changes download_classifier erase_utterances erase_undone dismiss_job words_only settings
        advanced_settings archive_project reopen_project delete_project invite revoke_invitation set_role remove_member
        reset_link
        projects-list:post projects-restore projects-detail:patch projects-detail:delete members-detail invitations-list
        invitations-detail imports-list imports-preview imports-detail imports-undo utterances-erase jobs-cancel
        exports-list exports-bot exports-bot-report exports-detail exports-changes exports-download
    """,
    Who.SUPERUSER: "jobs rerun_job cancel_job",
}
RULES = {name: who for who, names in LEAST.items() for name in names.split()}
# What an archived project still takes, besides GET: reading, exporting, and saying who is in it.
WHEN_ARCHIVED = """
    try_sentence exports export update_bot archive_project reopen_project delete_project invite revoke_invitation
    set_role remove_member reset_link classifier-predict exports-list exports-bot exports-bot-report
    projects-detail:delete members-detail invitations-list invitations-detail
"""
# These depend on more than a role, and each has a test below.
APART = {"setup", "revoke_token", "api/v1/"}
# Only their author undoes these.
OWN_ONLY = {"undo_answer", "undo_aside"}

ROUTES = [route for route in routes() if route.name not in APART]
OURS, THEIRS = "ourmark", "theirmark"


def rule(route, method):
    return RULES.get(f"{route.name}:{method}", RULES.get(route.name))


def test_every_url_has_a_rule_and_every_rule_a_url():
    assert {route.name for route in routes()} == {name.partition(":")[0] for name in RULES} | APART
    assert len(RULES) == len(" ".join(LEAST.values()).split())


def fields(route, method, ids, name):
    """What a request could send. Pages ignore the fields that they do not know; the API is sent those of its schema."""
    some = [ids["utterance"], ids["spam"]]
    values = {
        **{"intent": ids["other"], "target": ids["intent"], "utterance": ids["utterance"], "answer": ids["answer"]},
        **{"left": ids["utterance"], "right": ids["another"], "since": ids["batch"], "findings": [ids["finding"]]},
        **dict.fromkeys(["ids", "utterances", "examples"], some),
        **{"name": name, "language": "en", "text": "parcel", "texts": ["parcel"], "description": "", "value": "box"},
        **{"synonyms": ["crate"], "verdict": "same", "state": "junk", "action": "reject", "role": "viewer"},
    }
    if not route.is_api:
        more = {"finding": ids["finding"], "last": ids["decision"], "decision": ids["decision"], "batch": ids["batch"]}
        return values | more | {"role": Role.VIEWER, "understood": "yes"}
    template = re.sub(r"/\d+/", "/{}/", address(route, ids | {"project": 1}))
    operations = {re.sub(r"{\w+}", "{}", path): found for path, found in schema()["paths"].items()}
    operation = operations.get(template, {}).get(method, {})
    body = operation.get("requestBody", {}).get("content", {}).get("application/json", {}).get("schema", {})
    known = schema()["components"]["schemas"][body["$ref"].rpartition("/")[2]]["properties"] if body else {}
    asked = [one["name"] for one in operation.get("parameters", []) if one["in"] == "query"]
    values |= {"decision": ids["decision"], "batch": ids["batch"]}
    return {field: values[field] for field in values if field in known or (field in asked and field != "state")}


class Caller:
    """Someone with a browser and a token."""

    def __init__(self, user=None):
        self.browser = Client(raise_request_exception=False)
        self.script = Client(raise_request_exception=False)
        if user:
            self.browser.force_login(user, "django.contrib.auth.backends.ModelBackend")
            self.script.defaults["HTTP_AUTHORIZATION"] = f"Bearer {issue(user, 'test')}"
        self.session = self.browser.cookies.output(header="")

    def send(self, route, method, ids, sent=None, afterwards=lambda: None):
        url, values = address(route, ids), fields(route, method, sent or ids, "Shop")
        client = self.script if route.is_api else self.browser
        if method in ("get", "delete"):
            options = {"query_params": values if sent or method == "delete" else {}}
        elif route.name == "projects-restore":
            options = {"data": {"file": SimpleUploadedFile("archive.zip", b"PK")}}
        else:
            options = {"data": values} | ({"content_type": "application/json"} if route.is_api else {})
        response = attempt(lambda: getattr(client, method)(url, **options), afterwards)
        client.cookies.clear()  # a logout or a message must not reach the next request
        client.cookies.load(self.session if client is self.browser else "")
        return response


@pytest.fixture
def ours(empty, admin):
    ids = furnish(empty, admin, OURS)
    person = member(empty, "forgetful", Role.VIEWER)
    *_, token, _ = accounts.reset_path(admin, person).split("/")
    code = team.invite(empty, admin, Role.VIEWER)[1].split("/")[2]
    return ids | {"code": code, "admin": admin.pk, "user": person.pk, "token": token}


@pytest.fixture
def elsewhere(admin):
    return projects.create(admin, "Elsewhere", "en", words_only=True)


def outcome(response):
    if response.status_code == 401 or response.get("Location", "").startswith("/login/?next="):
        return "log in"
    if response.status_code >= 500:
        return "crash"
    return {403: "forbidden", 404: "not found", 405: "no such method"}.get(response.status_code, "let in")


def expected(route, method, who):
    if who >= rule(route, method):
        return "not found" if route.name in OWN_ONLY and who != Who.EXPERT else "let in"
    if who == Who.NOBODY:
        return "log in"
    return "not found" if who == Who.STRANGER and "project" in route.arguments else "forbidden"


def test_each_role_gets_in_where_it_may_and_nowhere_else(empty, ours, admin, viewer, elsewhere):
    callers = {
        Who.NOBODY: Caller(),
        Who.STRANGER: Caller(member(elsewhere, "stranger", Role.EXPERT)),
        Who.VIEWER: Caller(viewer),
        Who.EXPERT: Caller(empty.answers.get().author),
        Who.ADMIN: Caller(member(empty, "owner", Role.ADMIN)),
        Who.SUPERUSER: Caller(admin),
    }
    faults = []
    for route in ROUTES:
        answered = set()
        for method in route.methods:
            for who, caller in callers.items():
                response = caller.send(route, method, ours)
                got, wanted = outcome(response), expected(route, method, who)
                answered.add(got)
                if got not in (wanted, "no such method"):
                    faults.append(f"{method} {route.name} as {who.name}: {got}, not {wanted}")
                elif got != "let in" and (response.wrote or OURS in response.body):
                    faults.append(f"{method} {route.name} as {who.name}: refused, but wrote or showed something")
                elif who == Who.STRANGER and OURS in response.body:
                    faults.append(f"{method} {route.name} shows the project to a stranger")
        if "let in" not in answered:
            faults.append(f"{route.name} lets nobody in")
    assert not faults, "\n".join(faults)


def test_being_the_admin_of_one_project_opens_no_other(ours, elsewhere):
    caller = Caller(member(elsewhere, "stranger", Role.ADMIN))
    inside = [(route, method) for route in ROUTES if "project" in route.arguments for method in route.methods]
    got = {(route.name, method): outcome(caller.send(route, method, ours)) for route, method in inside}
    assert not {request: one for request, one in got.items() if one not in ("not found", "no such method")}


def test_an_archived_project_can_be_read_and_takes_no_change(empty, ours, admin):
    projects.update(empty, admin, archived=True)
    caller, faults = Caller(member(empty, "owner", Role.ADMIN)), []
    for route in (route for route in ROUTES if "project" in route.arguments):
        for method in route.methods:
            response = caller.send(route, method, ours)
            is_open = method == "get" or {route.name, f"{route.name}:{method}"} & set(WHEN_ARCHIVED.split())
            if outcome(response) not in ("let in" if is_open else "forbidden", "no such method"):
                faults.append(f"{method} {route.name}: {outcome(response)}")
            elif response.wrote and not is_open:
                faults.append(f"{method} {route.name}: refused, but wrote")
    assert not faults, "\n".join(faults)


# How each table's rows reach their project, where they have no `project` of their own.
WAYS = {"Project": "pk", "Chunk": "file__project", "Vector": "utterance__project", "Placement": "decision__project"}
WAYS |= dict.fromkeys(["SourceRow", "Declaration"], "batch__project") | dict.fromkeys(["Token", "Worker"])


def tables():
    ways = {model: WAYS.get(model.__name__, "project") for model in apps.get_app_config("annotation").get_models()}
    return {model: way for model, way in ways.items() if way}


def contents(project):
    return [
        list(model.objects.filter(**{way: project}).order_by("pk").values_list()) for model, way in tables().items()
    ]


def crossings():
    """The foreign keys that lead from one project into another."""
    return [
        str(field)
        for model, way in tables().items()
        for field in model._meta.fields
        if field.related_model in tables() and field.related_model is not Project and not way.startswith(field.name)
        if model.objects.filter(**{f"{field.name}__isnull": False})
        .exclude(**{f"{field.name}__{tables()[field.related_model]}": F(way)})
        .exists()
    ]


def test_another_projects_objects_are_out_of_reach_through_ones_own(empty, ours, admin, elsewhere):
    theirs = furnish(elsewhere, admin, THEIRS) | {"project": empty.pk}
    caller, before, faults, worked = Caller(member(empty, "owner", Role.ADMIN)), contents(elsewhere.pk), [], set()
    utterances = {kind: theirs[kind] for kind in ("utterance", "another", "spam")}
    mixes = {
        "address": (theirs, ours),
        "utterances": (ours, ours | utterances),
        "other fields": (ours, theirs | {kind: ours[kind] for kind in utterances}),
    }

    def harm():
        return crossings() or contents(elsewhere.pk) != before

    for route in (route for route in ROUTES if "project" in route.arguments):
        for method in route.methods:
            if (own := caller.send(route, method, ours, ours)).status_code == 405:
                continue
            worked |= {route.name} if own.wrote and own.status_code < 400 else set()
            for where, (in_address, in_fields) in mixes.items():
                if where != "address" or len(route.arguments) > 1:
                    response = caller.send(route, method, in_address, in_fields, harm)
                    if response.afterwards or THEIRS in response.body or response.status_code >= 500:
                        faults.append(f"{method} {route.name}, with theirs in the {where}: {response.status_code}")
    assert not faults, "\n".join(faults)
    # The same requests do their work on one's own objects, so it is the ids that were refused.
    assert worked >= {"move_utterances", "erase_utterances", "settle_findings", "decisions-merge", "answers-list"}


def test_no_change_goes_through_without_its_csrf_token_or_on_a_cookie_alone(ours, admin):
    browser = Client(enforce_csrf_checks=True)
    browser.force_login(admin, "django.contrib.auth.backends.ModelBackend")
    statuses = {route.name: browser.post(address(route, ours)).status_code for route in ROUTES}
    assert not {name: status for name, status in statuses.items() if status not in (401, 403)}


def test_a_token_is_revoked_by_its_owner_alone(admin, expert, browser_of):
    issue(expert, "script")
    revoke = reverse("revoke_token", args=[expert.tokens.get().pk])
    assert outcome(Client().post(revoke)) == "log in"
    assert outcome(browser_of(admin).post(revoke)) == "not found"
    assert outcome(browser_of(expert).post(revoke)) == "let in" and not expert.tokens.exists()


def test_setup_takes_its_code_and_ends_with_the_first_account(db, client, django_user_model):
    link = accounts.setup_path()
    assert [client.get(url).status_code for url in (link, "/setup/guess/")] == [200, 404]
    django_user_model.objects.create_user("first")
    assert [client.get(link).status_code, client.post(link).status_code] == [404, 404]


def test_an_unknown_endpoint_tells_nothing(client):
    assert [send("/api/v1/unknown").status_code for send in (client.get, client.post)] == [404, 404]
