import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotation import decisions, projects, search
from annotation.errors import Refused
from annotation.models import Origin, State
from annotation.views import utterances
from tests.app.helpers import SHOP, find, load, work
from tests.app.pages import get, post


@pytest.fixture
def web(browser_of, admin):
    return browser_of(admin)


def found(web, project, **query):
    return [utterance.text for utterance, _ in get(web, "utterances", project, **query).context["rows"]]


def test_words_match_in_any_order_case_and_accent(web, empty, admin):
    load(empty, admin, "text\nMa carte est BLOQUÉE\nma carte est perdue\n100% de frais")
    assert found(web, empty, q="bloquee Carte") == ["Ma carte est BLOQUÉE"]
    assert found(web, empty, q="%") == ["100% de frais"]
    assert "No utterance matches" in get(web, "utterances", empty, q="prêt").text


def test_a_word_comes_before_the_words_that_only_hold_it(web, empty, admin):
    load(empty, admin, "text\nfree shipping\nmy PIN is blocked\npin forgotten")
    assert found(web, empty, q="pin") == ["my PIN is blocked", "pin forgotten", "free shipping"]


def test_filters_combine(web, labelled, admin):
    later = load(labelled, admin, "text\nrefund me now\nmy parcel is late")
    junk = decisions.set_aside(labelled, admin, [find(labelled, "reset my password").pk])
    assert found(web, labelled, batch=later.pk) == ["my parcel is late", "refund me now"]
    assert found(web, labelled, batch=later.pk, origin=Origin.IMPORT) == ["my parcel is late"]
    assert found(web, labelled, state=State.JUNK) == found(web, labelled, decision=junk.pk) == ["reset my password"]
    assert found(web, labelled, q="late", intent=labelled.intents.get(name="hours").pk) == ["late opening hours today"]


def test_bad_input_is_refused_and_changes_nothing(web, labelled):
    one, intent = labelled.utterances.first().pk, labelled.intents.first().pk
    for query in ({"intent": "x"}, {"state": "removed"}, {"q": "a\0b"}, {"batch": "9" * 30}):
        assert get(web, "utterances", labelled, **query).status_code == 400
    assert "at most" in get(web, "utterances", labelled, q="a " * 2000).text
    for ids in ("", "x", "²", "9" * 30, f"{one},999999"):
        assert post(web, "move_utterances", labelled, ids=ids, intent=intent).status_code == 400
    assert post(web, "move_utterances", labelled, ids=one, intent=999999).status_code == 400
    assert post(web, "set_aside", labelled, ids=one, state="removed").status_code == 400
    assert not labelled.decisions.exists()


def test_meaning_finds_what_shares_no_word_and_follows_the_project(web, admin):
    project = projects.create(admin, "Shop", "en")
    with pytest.raises(Refused, match="not been read"):
        search.by_meaning(project, "anything")
    load(project, admin, "text,intent\n" + "\n".join(f"{text},{intent}" for text, intent in SHOP.items()))
    assert {SHOP[text] for text in found(web, project, q="login credentials", by="meaning")[:4]} == {"password"}
    hours = search.narrow(project, intent=project.intents.get(name="hours").pk)
    nearest = search.by_meaning(project, "login credentials", hours, limit=2)
    assert [SHOP[project.utterances.get(pk=pk).text] for pk in nearest] == ["hours", "hours"]
    load(project, admin, "text\nmy dog ate the sofa")
    assert found(web, project, q="pet damaged furniture", by="meaning")[0] == "my dog ate the sofa"


def test_a_project_that_compares_by_words_says_why_it_has_no_search_by_meaning(web, project):
    assert "By meaning" not in get(web, "utterances", project).text
    assert "compares by words only" in get(web, "utterances", project, q="money", by="meaning").text


def test_select_all_reaches_beyond_the_page(web, labelled, monkeypatch):
    monkeypatch.setattr(utterances, "PER_PAGE", 2)
    assert "Select all 6" in get(web, "utterances", labelled, q="parcel").text
    post(web, "move_utterances", labelled, ids=get(web, "utterance_ids", labelled, q="parcel").text, new_name="parcels")
    assert labelled.intents.with_sizes().get(name="parcels").size == 6


def test_bringing_back_leaves_the_others_in_the_selection_alone(web, labelled):
    aside, moved = find(labelled, "reset my password"), find(labelled, "refund my money")
    post(web, "set_aside", labelled, ids=aside.pk, state="out_of_scope")
    post(web, "move_utterances", labelled, ids=moved.pk, intent=labelled.intents.get(name="hours").pk)
    assert find(labelled, aside.text).state == State.OUT_OF_SCOPE
    post(web, "bring_back", labelled, ids=[aside.pk, moved.pk])
    assert [find(labelled, u.text).intent.name for u in (aside, moved)] == ["password", "hours"]


def test_a_corrected_text_shows_its_original(web, project):
    utterance = find(project, "refund my money")
    post(web, "correct_utterance", project, utterance, text="return my cash")
    for page in (get(web, "utterances", project, q="cash"), get(web, "utterance", project, utterance)):
        assert "return my cash" in page.text and "refund my money" in page.text


def test_erasing_takes_an_admin_and_a_confirmation(browser_of, project, admin, expert):
    pk = find(project, "refund my money").pk
    assert "Erase" not in get(browser_of(expert), "utterances", project).text
    assert post(browser_of(expert), "erase_utterances", project, ids=pk, understood="yes").status_code == 403
    assert post(browser_of(admin), "erase_utterances", project, ids=pk).status_code == 400
    assert project.utterances.count() == 24
    assert "Erased 1 utterance" in post(browser_of(admin), "erase_utterances", project, ids=pk, understood="yes").text
    assert not project.all_utterances.filter(pk=pk).exists()


def test_no_page_makes_more_queries_for_more_data(web, labelled, admin):
    intent = labelled.intents.get(name="refund")

    def counts():
        decisions.correct(labelled, admin, labelled.utterances.last(), "reworded")
        for utterance in labelled.utterances.order_by("-pk")[:4]:
            decisions.move(labelled, admin, [utterance.pk], intent)
        work(labelled)
        pages = [(view, labelled) for view in ("intents", "utterances", "history", "overview", "intent_choices")]
        for page in [*pages, ("intent", labelled, intent), ("map_points", labelled)]:
            with CaptureQueriesContext(connection) as queries:
                assert get(web, *page).status_code == 200
            yield page[0], len(queries)

    before = dict(counts())
    load(labelled, admin, "text,intent\n" + "\n".join(f"question number {n},topic {n // 3}" for n in range(30)))
    assert dict(counts()) == before
