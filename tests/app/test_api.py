"""What a script can do through the API."""

import io
import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotation import answering
from annotation.models import Project
from tests.app.exchange import RASA, api, do_a_bit_of_everything, ids, intent
from tests.app.helpers import SHOP, find, load, say, work


def send(client, path, content, name="file.csv", **fields):
    content = content.encode() if isinstance(content, str) else content
    return client.post(path, {"file": SimpleUploadedFile(name, content), **fields}, format="multipart")


def texts(reply):
    return [utterance["text"] for utterance in reply.json()["results"]]


def test_a_project_is_made_changed_and_deleted(admin):
    client = api(admin)
    made = client.post("projects/", {"name": "Bank", "language": "fr", "guidelines": "Be kind."}).json()
    assert (made["role"], made["guidelines"], made["utterances"], made["estimate"]) == ("admin", "Be kind.", 0, None)
    path = f"projects/{made['id']}/"
    assert client.patch(path, {"second_opinion": 0.5}).json()["second_opinion"] == 0.5
    assert client.delete(path + "?name=Wrong").status_code == 400
    assert client.delete(path + "?name=Bank").status_code == 204
    assert client.get("projects/").json()["results"] == []


def test_members_are_invited_promoted_and_removed(empty, admin, expert, client):
    team = api(admin, empty)
    assert client.get(team.post("invitations/", {"role": "viewer"}).json()["link"]).status_code == 200
    assert "link" not in team.get("invitations/").json()["results"][0]
    own, other = (member["id"] for member in team.get("members/").json()["results"])
    assert "needs an admin" in team.delete(f"members/{own}/").json()["detail"]
    assert team.put(f"members/{other}/", {"role": "admin"}).json()["role"] == "admin"
    assert team.delete(f"members/{own}/").status_code == 204
    assert [member.user for member in empty.members.all()] == [expert]


def test_an_import_is_previewed_stored_and_undone(empty, admin):
    client, content = api(admin, empty), "text;label\nwrite to jo@example.com;contact\nnice weather;None\n"
    seen = send(client, "imports/preview/", content).json()
    assert (seen["rows"], seen["out_of_scope"], seen["private"], seen["trusted"]) == (2, ["None"], {"email": 1}, True)
    assert not empty.imports.exists()
    started = send(client, "imports/", content, mask=True)
    assert (started.status_code, started.json()["job"]["state"]) == (202, "queued")
    work(empty)
    path = f"imports/{started.json()['id']}/"
    assert client.get(path).json()["report"]["out_of_scope"] == 1
    assert "jo@" not in texts(client.get("utterances/?state=active"))[0]
    assert client.post(path + "undo/").status_code == 202
    work(empty)
    assert texts(client.get("utterances/")) == []


def test_an_import_s_choices_overrule_the_guesses(empty, admin):
    content = "a,b\nwhere is it,None\nhello there,nlu_fallback\n"
    send(
        api(admin, empty),
        "imports/",
        content,
        trusted=True,
        out_of_scope="",
        header=True,
        text_column=0,
        intent_column=1,
    )
    work(empty)
    assert {one.name for one in empty.intents} == {"None", "nlu_fallback"}


def test_utterances_are_filtered_and_paged(labelled, admin):
    client = api(admin, labelled)
    first = client.get("utterances/?page_size=20")
    assert texts(first) + texts(client.get("utterances/?page_size=20&page=2")) == list(SHOP)
    assert (first.json()["count"], first.json()["next"].endswith("page=2&page_size=20")) == (24, True)
    assert texts(client.get("utterances/?search=LATE+parcel")) == ["my parcel is late"]
    assert len(texts(client.get(f"utterances/?intent={intent(labelled, 'hours').pk}&origin=import"))) == 6
    assert texts(client.get("utterances/?max_confidence=0.9")) == []
    shown = client.get(f"utterances/{find(labelled, 'refund my money').pk}/").json()
    assert (shown["intent_name"], shown["sources"][0]["label"]) == ("refund", "refund")


def test_no_list_makes_a_query_for_each_row(empty, admin, expert):
    do_a_bit_of_everything(empty, admin, expert)
    client = api(admin, empty)
    client.get("")  # notes the token's first use
    for name in ("utterances", "intents", "answers", "decisions", "findings", "imports", "members", "jobs", "synonyms"):
        counts = []
        for size in (1, 100):
            with CaptureQueriesContext(connection) as queries:
                shown = len(client.get(f"{name}/?page_size={size}").json()["results"])
            counts.append(len(queries))
        assert (shown > 1, counts[0]) == (True, counts[1]), name


def test_experts_get_different_pairs_and_an_answer_sent_twice_is_stored_once(project, admin, expert):
    client = api(expert, project)
    [pair], [other] = (api(user, project).post("pairs/next/").json()["pairs"] for user in (expert, admin))
    assert pair != other
    assert client.post("pairs/next/").json() == {"pairs": [pair], "why_none": None}
    left, right = pair["left"]["id"], pair["right"]["id"]
    first = client.post("answers/", {"left": left, "right": right, "verdict": "same"})
    again = client.post("answers/", {"left": right, "right": left, "verdict": "different"})
    assert (first.status_code, again.status_code, again.json()) == (201, 200, first.json())
    assert project.answers.count() == 1


def test_no_pair_comes_with_the_reason(empty, admin):
    assert api(admin, empty).post("pairs/next/").json() == {"pairs": [], "why_none": "empty"}


def test_an_expert_changes_and_withdraws_their_own_answers_only(project, admin, expert):
    theirs = say(project, admin, "i want a refund", "refund my money", "same").pk
    own = say(project, expert, "i want a refund", "reset my password", "same").pk
    client = api(expert, project)
    assert client.patch(f"answers/{theirs}/", {"verdict": "different"}).status_code == 403
    assert client.delete(f"answers/{theirs}/").status_code == 403
    assert client.patch(f"answers/{theirs}/", {"flagged": True}).json()["flagged"]
    changed = client.patch(f"answers/{own}/", {"verdict": "different", "comment": "oops"}).json()
    assert client.get("answers/?author=expert").json()["results"] == [changed]
    assert (changed["verdict"], changed["comment"]) == ("different", "oops")
    assert client.delete(f"answers/{changed['id']}/").status_code == 204
    assert [answer["id"] for answer in client.get("answers/").json()["results"]] == [theirs]


def test_an_answer_that_waits_for_a_second_opinion_is_hidden(project, admin, expert):
    project.second_opinion = 1
    first, _ = answering.answer(project, admin, *ids(project, "i want a refund", "refund my money"), "same")
    client = api(expert, project)
    assert (client.get("answers/").json()["count"], client.get(f"answers/{first.pk}/").status_code) == (0, 404)


def test_decisions_change_labels_and_are_undone(labelled, expert):
    client = api(expert, labelled)
    one, two, three = ids(labelled, "refund my money", "i want a refund", "please refund the order")
    refund, hours = intent(labelled, "refund").pk, intent(labelled, "hours").pk

    def decide(kind, **body):
        reply = client.post(f"decisions/{kind}/", body)
        assert reply.status_code == 201, reply.json()
        return reply.json()

    def label(pk):
        shown = client.get(f"utterances/{pk}/").json()
        return shown["intent_name"] or shown["state"], shown["origin"]

    decide("name", intent=refund, name="Refunds")
    decide("describe", intent=refund, description="Money back")
    assert [found["name"] for found in client.get("intents/?search=money+back").json()["results"]] == ["Refunds"]
    decide("confirm", intent=refund, utterances=[one], strangers=[two])
    assert (label(one), label(two)) == (("Refunds", "decision"), ("active", ""))
    urgent = decide("create", name="Urgent", utterances=[two])["intent"]
    decide("move", intent=urgent, utterances=[one])
    polite = decide("split", intent=refund, name="Polite", utterances=[three])["intent"]
    merger = decide("merge", intent=polite, target=urgent)
    assert {label(pk) for pk in (one, two, three)} == {("Urgent", "decision")}
    assert client.post(f"decisions/{merger['id']}/undo/").json()["withdrawn"]
    decide("set-aside", utterances=[one, two], state="out_of_scope")
    decide("restore", utterances=[two])
    assert [label(pk)[0] for pk in (one, two, three)] == ["out_of_scope", "Refunds", "Polite"]
    decide("correct", utterance=two, text="I want a refund.")
    decide("delete", intent=hours, aside="junk")
    assert (client.get("utterances/?state=junk").json()["count"], find(labelled, "I want a refund.").pk) == (6, two)
    assert client.get("decisions/?standing=false").json()["count"] == 1


def test_a_finding_is_explained_and_settled(labelled, admin, expert):
    load(labelled, admin, "text,intent\nrefund my money,delivery")
    client = api(expert, labelled)
    [finding] = client.get("findings/?group=files").json()["results"]
    assert "“delivery”" in client.get(f"findings/{finding['id']}/").json()["reason"]
    [decision] = client.post("findings/settle/", {"findings": [finding["id"]], "action": "accept"}).json()["decisions"]
    assert (decision["kind"], find(labelled, "refund my money").intent.name) == ("move", "delivery")
    assert client.get("findings/?group=files").json()["count"] == 0


def test_synonyms_are_added_replaced_and_removed(empty, expert):
    client = api(expert, empty)
    path = f"synonyms/{client.post('synonyms/', {'value': 'parcel', 'synonyms': ['box']}).json()['id']}/"
    client.put(path, {"value": "parcel", "synonyms": ["package"]})
    assert client.get("synonyms/").json()["results"][0]["synonyms"] == ["package"]
    assert (client.delete(path).status_code, empty.synonyms.count()) == (204, 0)


def test_a_trained_classifier_predicts(labelled, admin, viewer):
    def predict():
        return api(viewer, labelled).post("predict/", {"texts": ["a refund please", "reset the password"]}).json()

    assert "Train one first" in predict()["detail"]
    assert api(admin, labelled).post("train/").status_code == 202
    work(labelled)
    assert [prediction["top"][0]["intent"] for prediction in predict()["predictions"]] == ["refund", "password"]


def test_an_export_is_cancelled_tried_again_and_downloaded(labelled, admin):
    client = api(admin, labelled)
    pk = client.post("exports/", {"format": "jsonl"}).json()["id"]
    assert client.post(f"jobs/{pk}/cancel/").status_code == 204
    assert "cancelled" in client.get(f"exports/{pk}/download/").json()["detail"]
    assert client.post(f"jobs/{pk}/retry/").status_code == 204
    work(labelled)
    assert client.get(f"exports/{pk}/").json()["report"]["rows"] == 24
    assert [json.loads(line)["text"] for line in io.BytesIO(client.get(f"exports/{pk}/download/").getvalue())] == [
        *SHOP
    ]


def test_the_bot_s_file_is_updated(labelled, admin):
    client = api(admin, labelled)
    assert send(client, "exports/bot/report/", RASA, "nlu.yml").json()["added"] == 24
    assert b"    - refund my money\n" in send(client, "exports/bot/", RASA, "nlu.yml").content


def test_an_archive_goes_out_and_comes_back_and_utterances_are_erased(labelled, admin):
    client = api(admin, labelled)
    assert client.post("utterances/erase/", {"utterances": ids(labelled, "refund my money")}).status_code == 204
    pk = client.post("exports/", {"content": "archive"}).json()["id"]
    work(labelled)
    restored = send(api(admin), "projects/restore/", client.get(f"exports/{pk}/download/").getvalue(), "a.zip").json()
    assert (restored["project"]["utterances"], restored["notes"], Project.objects.count()) == (23, [], 2)


@pytest.mark.parametrize(
    ("path", "body", "cause"),
    [
        ("exports/", '{"confirmed_onyl": true}', "confirmed_onyl: Unknown"),
        ("exports/", '{"min_confidence": "nan"}', "min_confidence: "),
        ("exports/", '{"format": "\\ud800"}', "format: "),
        ("exports/", "[]", "body: "),
        ("exports/", "{", "JSON parse error"),
        ("exports/", "[" * 100_000, "nested too deeply"),
        ("exports/", " " * 21_000_000, "at most 20 MB"),
        ("decisions/create/", '{"name": "a\\u0000b"}', "name: "),
        ("decisions/restore/", f'{{"utterances": [{10**30}]}}', "utterances.0: "),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_body_gets_its_cause(empty, admin, path, body, cause):
    reply = api(admin, empty).post(path, body, content_type="application/json")
    assert reply.status_code == 400
    assert cause in reply.json()["detail"]


def test_a_bad_path_filter_or_file_gets_its_cause(empty, admin):
    client = api(admin, empty)
    assert "ends with a slash" in client.post("answers").json()["detail"]
    assert "intnet: Unknown" in client.get("utterances/?intnet=3").json()["detail"]
    assert "Row 3" in send(client, "imports/", "text,intent\nhello,greet\n" + "x" * 20_000 + ",long").json()["detail"]
    assert not empty.imports.exists()
