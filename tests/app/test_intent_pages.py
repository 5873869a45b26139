import re

import pytest
from django.urls import reverse

from annotation import decisions
from annotation.models import Origin, State
from tests.app.helpers import find, load, play, work
from tests.app.pages import MARKUP, get, post


@pytest.fixture
def web(browser_of, expert):
    return browser_of(expert)


def ticked(page):
    return [int(pk) for pk in re.findall(r'name="ids" value="(\d+)" checked', page.text)]


def test_the_list_shows_each_intent_with_its_keywords_and_typical_utterance(web, project):
    page = get(web, "intents", project)
    sizes = [intent.size for intent, _ in page.context["rows"]]
    assert sizes == sorted(sizes, reverse=True) and sum(sizes) == 24
    for intent in project.intents:
        assert f'placeholder="{intent.suggested_name}"' in page.text
        assert f">{intent.typical.text}</p>" in page.text
        assert all(f">{word}</li>" in page.text for word in intent.keywords)


def test_the_list_narrows_to_a_keyword_or_to_those_without_a_name(web, labelled):
    assert [intent.name for intent, _ in get(web, "intents", labelled, q="PARCEL").context["rows"]] == ["delivery"]
    assert "Every intent has a name" in get(web, "intents", labelled, only="unnamed").text


def test_a_name_is_tied_to_the_examples_on_screen_and_survives_refits(web, project, expert):
    intent = find(project, "i want a refund").intent
    shown = re.search(rf'id="examples-{intent.pk}"[^>]*value="([\d,]+)"', get(web, "intents", project).text)[1]
    reply = post(web, "name_intent", project, intent, name="Money back", examples=shown, in_list="")
    assert "Money back" in reply.text and "Undo" in reply.text
    play(project, expert, 8)
    intent.refresh_from_db()
    assert sorted(intent.examples) == sorted(map(int, shown.strip(",").split(",")))
    assert project.utterances.get(pk=intent.examples[0]).intent.name == "Money back"


def test_a_name_that_is_taken_offers_a_merger(web, labelled):
    hours, refund = labelled.intents.get(name="hours"), labelled.intents.get(name="refund")
    reply = post(web, "name_intent", labelled, hours, name=" REFUND", in_list="")
    assert "Merge the two" in reply.text and f'name="intent" value="{refund.pk}"' in reply.text
    assert not labelled.decisions.exists()
    assert post(web, "name_intent", labelled, hours, name="refund").status_code == 400


def test_members_come_least_sure_first(web, project):
    intent = find(project, "i want a refund").intent
    confidences = [utterance.confidence for utterance, _ in get(web, "intent", project, intent).context["rows"]]
    assert len(set(confidences)) > 1 and confidences == sorted(confidences)


def test_a_screenful_confirms_the_ticked_and_turns_the_others_away(web, project):
    intent = find(project, "i want a refund").intent
    stranger, *kept = ticked(get(web, "check_intent", project, intent))
    post(web, "confirm_members", project, intent, shown=[stranger, *kept], ids=kept)
    assert project.utterances.get(pk=stranger).intent is None
    work(project)
    assert set(project.utterances.filter(intent=intent, origin=Origin.DECISION).values_list("pk", flat=True)) == {*kept}
    assert not {stranger, *kept} & {*ticked(get(web, "check_intent", project, intent))}


def test_a_screenful_of_strangers_is_not_shown_again(web, project):
    intent = find(project, "i want a refund").intent
    shown = ticked(get(web, "check_intent", project, intent))
    assert "Took" in post(web, "confirm_members", project, intent, shown=shown).text
    work(project)
    assert not {*shown} & {*ticked(get(web, "check_intent", project, intent))}


def test_the_link_to_a_merged_intent_leads_to_the_one_that_stays(web, labelled):
    hours, refund = labelled.intents.get(name="hours"), labelled.intents.get(name="refund")
    reply = post(web, "merge_intent", labelled, hours, intent=refund.pk)
    assert reply["HX-Redirect"] == refund.get_absolute_url()
    page = web.get(hours.get_absolute_url(), follow=True)
    assert page.context["intent"] == refund and page.context["intent"].size == 12
    assert reverse("undo_decision", args=[labelled.pk, labelled.decisions.get().pk]) in page.text


def test_split_describe_create_and_delete(web, labelled):
    refund, late = labelled.intents.get(name="refund"), find(labelled, "refund has not come through")
    post(web, "split_intent", labelled, refund, name="late refund", ids=late.pk)
    assert find(labelled, late.text).intent.name == "late refund"
    post(web, "describe_intent", labelled, refund, description="We pay within a week.")
    assert "We pay within a week." in get(web, "intent", labelled, refund).text
    assert "No utterances here yet" in web.get(post(web, "create_intent", labelled, name="gifts")["HX-Redirect"]).text
    post(web, "delete_intent", labelled, refund, state="out_of_scope")
    assert labelled.utterances.filter(state=State.OUT_OF_SCOPE).count() == 5
    assert get(web, "intent", labelled, refund).url == reverse("intents", args=[labelled.pk])


def test_the_picker_leaves_out_the_intent_at_hand(web, labelled):
    choices = get(web, "intent_choices", labelled, **{"except": labelled.intents.get(name="hours").pk})
    assert re.findall("<bdi>(.*?)</bdi>", choices.text) == ["delivery", "password", "refund"]


def test_a_viewer_reads_but_is_offered_nothing_to_change(browser_of, viewer, project):
    web, intent = browser_of(viewer), project.intents.first()
    for page in (get(web, "intents", project), get(web, "intent", project, intent), get(web, "utterances", project)):
        assert intent.title in page.text and "hx-post" not in page.text
    assert post(web, "name_intent", project, intent, name="mine").status_code == 403


def test_markup_stays_text(web, empty, admin):
    load(empty, admin, f"text,intent,note\n{MARKUP} a,{MARKUP},{MARKUP}\n{MARKUP} b,,", name=f"{MARKUP}.csv")
    intent, utterance = empty.intents.get(name=MARKUP), find(empty, f"{MARKUP} a")
    decisions.describe(empty, admin, intent, MARKUP)
    pages = [
        post(web, "correct_utterance", empty, utterance, text=f"{MARKUP} c"),
        post(web, "name_intent", empty, intent, name=f"{MARKUP}!", in_list=""),
        *(get(web, view, empty, q=MARKUP) for view in ("intents", "utterances", "history", "intent_choices")),
        *(get(web, view, empty, intent) for view in ("intent", "check_intent")),
        get(web, "utterance", empty, utterance),
        web.get(post(web, "create_intent", empty, name=f"{MARKUP}?")["HX-Redirect"]),
    ]
    for page in pages:
        assert "&lt;img src=x" in page.text and "<img src=x" not in page.text
