import pytest
from django.urls import reverse
from django.utils.html import strip_tags

from annotation import decisions, history
from annotation.models import Decision, State, Verdict
from tests.app.helpers import find, say
from tests.app.pages import get, post


def test_every_kind_of_decision_has_its_words(labelled, admin):
    project, intents = labelled, {intent.name: intent for intent in labelled.intents}
    a, b, c, d = (u.pk for u in project.utterances.filter(intent=intents["refund"]).order_by("pk")[:4])
    answer = say(project, admin, "my parcel is late", "reset my password", Verdict.SAME)
    decisions.name(project, admin, intents["hours"], "times")
    decisions.describe(project, admin, intents["hours"], "Nine to five.")
    decisions.create(project, admin, "gifts")
    decisions.confirm(project, admin, intents["refund"], [a, b], [c])
    decisions.split(project, admin, intents["refund"], "cash", [a, b])
    decisions.move(project, admin, [a], intents["hours"])
    decisions.set_aside(project, admin, [c, d], State.OUT_OF_SCOPE)
    decisions.restore(project, admin, [c, d])
    decisions.correct(project, admin, find(project, "refund my money"), "my money, please")
    decisions.overrule(project, admin, answer)
    decisions.reject(project, admin, ["one", "two"])
    decisions.merge(project, admin, intents["delivery"], intents["hours"])
    decisions.delete(project, admin, intents["password"], State.JUNK)
    entries = history.entries(project).reverse()
    assert {entry.kind for entry in entries} == set(Decision.Kind)
    assert [strip_tags(history.sentence(entry)) for entry in entries] == [
        "Named an intent times",
        "Described times as “Nine to five.”",
        "Created gifts",
        "Confirmed 2 utterances in refund, and took 1 out",
        "Split 2 utterances off refund into cash",
        "Moved “i want a refund” to times",
        "Set 2 utterances aside as out of scope",
        "Brought back 2 utterances",
        "Corrected a text to “my money, please”",
        "Set aside the answer “Same” on “my parcel is late” and “reset my password”",
        "Rejected 2 findings",
        "Merged delivery into times",
        "Deleted password and set 6 utterances aside",
    ]


@pytest.fixture
def moved(labelled, admin):
    return decisions.move(labelled, admin, [find(labelled, "refund my money").pk], labelled.intents.get(name="hours"))


def test_a_colleague_undoes_a_decision_once_and_the_history_says_who(browser_of, labelled, expert, moved):
    web = browser_of(expert)
    assert not get(web, "history", labelled, mine=1).context["rows"]
    assert "Undone: Moved" in post(web, "undo_decision", labelled, moved).text
    assert find(labelled, "refund my money").intent.name == "refund"
    page = get(web, "history", labelled).text
    assert "<bdi>admin</bdi> ·" in page and "undone by <bdi>expert</bdi>" in page
    assert "already been undone" in post(web, "undo_decision", labelled, moved).text


def test_a_viewer_reads_the_history_but_undoes_nothing(browser_of, labelled, viewer, moved):
    web = browser_of(viewer)
    page = get(web, "history", labelled).text
    assert "Moved" in page and reverse("undo_decision", args=[labelled.pk, moved.pk]) not in page
    assert post(web, "undo_decision", labelled, moved).status_code == 403
