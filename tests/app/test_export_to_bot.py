"""Corrections reach the bot: in its own file, or as a list of changes."""

import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection

from annotation import decisions, exporting, formats
from annotation.errors import Refused
from annotation.exporting import Options
from annotation.models import State
from tests.app.exchange import RASA, ids, intent, rows
from tests.app.helpers import find, load, work


@pytest.fixture
def bot(empty, admin):
    load(empty, admin, RASA, "nlu.yml")
    return empty


@pytest.fixture
def curated(bot, admin):
    load(bot, admin, "text\nis lunch served on board\nsomething else entirely")
    decisions.move(bot, admin, ids(bot, "cancel my flight please"), intent(bot, "cancel"))
    decisions.set_aside(bot, admin, ids(bot, "scrap my booking"))
    decisions.correct(bot, admin, find(bot, "i need a plane ticket"), "I need an air ticket")
    decisions.create(bot, admin, "meals", ids(bot, "is lunch served on board"))
    work(bot)
    return bot


def updated(project, **options):
    result = exporting.update_bot(project, "nlu.yml", RASA.encode(), Options(**options))
    return {record.text: record.intent for record in formats.read(result.content).records}, result


def changes(project, **options):
    listed = rows(project, content="changes", since=project.imports.earliest("pk").pk, **options)
    return [(row["change"], row["text"], row["previous_intent"], row["intent"]) for row in listed]


def test_an_unchanged_project_changes_nothing(bot):
    assert updated(bot)[1].content == RASA.encode()
    assert changes(bot) == []


def test_the_bot_s_file_gets_moves_removals_corrections_and_new_intents(curated):
    examples, result = updated(curated, confirmed_only=True)
    assert examples == {
        "fly to Paris tomorrow": "book",
        "book a flight to NYC": "book",
        "I need an air ticket": "book",
        "call the whole trip off": "cancel",
        "cancel my flight please": "cancel",
        "is lunch served on board": "meals",
    }
    assert [result.report[what] for what in ("rows", "added", "moved", "removed")] == [6, 2, 1, 2]
    assert b"utter_book:\n  - text: Where to?" in result.content


def test_the_change_list_says_the_same(curated):
    assert changes(curated, confirmed_only=True) == [
        ("removed", "i need a plane ticket", "book", None),
        ("removed", "scrap my booking", "cancel", None),
        ("moved", "cancel my flight please", "book", "cancel"),
        ("added", "I need an air ticket", None, "book"),
        ("added", "is lunch served on board", None, "meals"),
    ]


def test_an_example_that_people_took_out_of_its_intent_leaves_the_bot(bot, admin):
    decisions.confirm(bot, admin, intent(bot, "book"), [], strangers=ids(bot, "i need a plane ticket"))
    work(bot)
    assert "i need a plane ticket" not in updated(bot, confirmed_only=True)[0]
    assert changes(bot, confirmed_only=True) == [("removed", "i need a plane ticket", "book", None)]


def test_a_renaming_is_one_change_and_a_merger_moves_the_examples(bot, admin):
    decisions.name(bot, admin, intent(bot, "book"), "reserve")
    assert changes(bot) == [("renamed", None, "book", "reserve")]
    decisions.merge(bot, admin, intent(bot, "cancel"), intent(bot, "reserve"))
    assert changes(bot)[1:] == [
        ("moved", "call the whole trip off", "cancel", "reserve"),
        ("moved", "scrap my booking", "cancel", "reserve"),
    ]


def test_out_of_scope_is_a_move_and_is_no_change_where_the_file_said_so(empty, admin):
    load(empty, admin, "text,intent\nhello,greet\nhi there,greet\nnice weather,None", out_of_scope=["None"])
    decisions.set_aside(empty, admin, ids(empty, "hi there"), State.OUT_OF_SCOPE)
    assert changes(empty) == [("moved", "hi there", "greet", None)]


def test_a_file_that_is_no_bot_s_is_refused(bot):
    with pytest.raises(Refused, match="not a bot's file"):
        exporting.update_bot(bot, "set.csv", b"text,intent\nhello,greet", Options())


def test_neither_the_bot_s_file_nor_its_secrets_are_stored(curated, admin, browser_of):
    skill = {"intents": [{"intent": "book", "examples": [{"text": "cancel my flight please"}]}], "dialog_nodes": []}
    skill["webhooks"] = [{"headers": [{"name": "Authorization", "value": "sesame-1234"}]}]
    client, address, written = browser_of(admin), f"/projects/{curated.pk}/exports/bot/", []

    def send(**headers):
        file = SimpleUploadedFile("skill.json", json.dumps(skill).encode())
        return client.post(address, {"file": file, "predictions": "none"}, headers=headers)

    def note_writes(execute, sql, *rest):
        written.extend([sql] * (not sql.startswith("SELECT")))
        return execute(sql, *rest)

    with connection.execute_wrapper(note_writes):
        report, download = send(**{"HX-Request": "true"}), send()
    assert not written
    assert "skill-updated.json" in report.text
    assert "sesame" not in report.text
    assert json.loads(download.content)["webhooks"] == skill["webhooks"]
    assert "no-store" in download["Cache-Control"]
