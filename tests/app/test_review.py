"""The Review inbox, through its pages."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotation import decisions, explaining, findings, reviewing
from annotation.models import Origin, Pair, State
from tests.app.helpers import SHOP, find, load, say, work
from tests.app.reviewed import doubt, named, table

PARCEL, LATE, TRACK = "where is my parcel", "my parcel is late", "track my parcel please"
REFUND = "i want a refund"


@pytest.fixture
def shop(labelled):
    """Labelled, with only the findings that a test adds."""
    labelled.findings.all().delete()
    return labelled


@pytest.fixture
def post(browser_of, expert, empty):
    def send(path="settle/", status=200, **fields):
        response = browser_of(expert).post(f"/projects/{empty.pk}/review/{path}", fields, HTTP_HX_REQUEST="true")
        assert response.status_code == status, response.text
        return response

    return send


def undo(post, response):
    return post("undo/", last=response.context["last"], last_finding=response.context["last_finding"])


def label(project, text):
    utterance = find(project, text)
    return utterance.intent.name if utterance.intent else utterance.state


def test_the_surest_finding_comes_first_with_examples_of_both_intents(shop, viewer, browser_of):
    doubt(shop, LATE, "hours", score=0.6)
    doubt(shop, PARCEL, "refund", score=0.9)
    response = browser_of(viewer).get(f"/projects/{shop.pk}/review/")
    assert [finding.utterance.text for finding, _ in response.context["rows"]] == [PARCEL, LATE]
    assert "is closer to the examples of “refund”" in response.text
    shown = [{SHOP[example.text] for example in side.utterances} for side in response.context["told"].examples]
    assert shown == [{"delivery"}, {"refund"}]
    assert 'value="accept"' not in response.text


@pytest.mark.parametrize(
    ("action", "outcome"),
    [("accept", "refund"), ("reject", "delivery"), ("out_of_scope", State.OUT_OF_SCOPE), ("junk", State.JUNK)],
)
def test_each_action_settles_the_finding_and_can_be_undone(shop, post, action, outcome):
    finding = doubt(shop, PARCEL, "refund")
    done = post(finding=finding.pk, action=action)
    assert (label(shop, PARCEL), done.context["total"]) == (outcome, 0)
    assert undo(post, done).context["finding"] == finding
    assert (label(shop, PARCEL), find(shop, PARCEL).origin) == ("delivery", Origin.IMPORT)


def test_another_intent_can_be_chosen_or_made(shop, post):
    post(finding=doubt(shop, PARCEL, "refund").pk, action="move", intent=named(shop, "hours").pk)
    done = post(finding=doubt(shop, LATE, "refund").pk, action="move", new_name="Delays")
    assert (label(shop, PARCEL), label(shop, LATE)) == ("hours", "Delays")
    undo(post, done)
    assert not shop.intents.filter(name="Delays")


def test_the_next_finding_takes_the_place_of_a_settled_one(shop, post):
    _, second, third = (doubt(shop, text, "refund") for text in (PARCEL, LATE, TRACK))
    assert post(finding=second.pk, position=1, action="reject").context["finding"] == third


def test_a_request_sent_twice_acts_once(shop, post):
    finding = doubt(shop, PARCEL, "refund")
    done = post(finding=finding.pk, action="accept")
    assert "just been settled" in post(finding=finding.pk, action="junk", status=400).text
    undo(post, done)
    post("undo/", last=done.context["last"], status=400)
    assert shop.decisions.count() == 1


def test_in_bulk_each_finding_gets_its_own_suggestion_and_one_undo_takes_all_back(shop, post):
    picked = [doubt(shop, PARCEL, "refund"), doubt(shop, LATE, "hours"), doubt(shop, REFUND, "hours", "out_of_scope")]
    in_hand = doubt(shop, TRACK, "refund")
    done = post(picked=[finding.pk for finding in picked], finding=in_hand.pk, action="accept")
    assert [label(shop, t) for t in (PARCEL, LATE, REFUND, TRACK)] == ["refund", "hours", "out_of_scope", "delivery"]
    assert "3 findings settled." in done.text
    undo(post, done)
    assert all(label(shop, text) == intent for text, intent in SHOP.items())


def test_every_page_can_be_settled_at_once_but_only_in_the_group_on_screen(shop, admin, post):
    say(shop, admin, PARCEL, LATE, "different")
    work(shop)
    first, *_ = [doubt(shop, text, "hours") for text in (PARCEL, LATE, TRACK)]
    post(picked=first.pk, everything="on", group="labels", action="reject")
    assert [finding.kind for finding in reviewing.inbox(shop)] == [findings.SPLITS_INTENT]


@pytest.mark.parametrize(
    "overtake",
    [
        lambda p, u: decisions.move(p, u, [find(p, PARCEL).pk], named(p, "hours")),
        lambda p, u: decisions.confirm(p, u, named(p, "delivery"), [find(p, PARCEL).pk]),
        lambda p, u: decisions.set_aside(p, u, [find(p, PARCEL).pk]),
        lambda p, u: decisions.merge(p, u, named(p, "delivery"), named(p, "refund")),
        lambda p, u: decisions.merge(p, u, named(p, "refund"), named(p, "delivery")),
        lambda p, u: decisions.delete(p, u, named(p, "refund")),
    ],
)
def test_a_finding_that_a_decision_overtook_is_not_shown_or_counted(shop, admin, browser_of, overtake):
    finding = doubt(shop, PARCEL, "refund")
    decision = overtake(shop, admin)
    assert not reviewing.inbox(shop)
    assert 'hx-swap-oob="true"></span>' in browser_of(admin).get(f"/projects/{shop.pk}/status/").text
    decisions.undo(shop, admin, decision)
    assert list(reviewing.inbox(shop)) == [finding]


def test_a_suggestion_follows_its_intent_into_a_merger(shop, admin, post):
    finding = doubt(shop, PARCEL, "refund")
    decisions.merge(shop, admin, named(shop, "refund"), named(shop, "hours"))
    post(finding=finding.pk, action="accept")
    assert label(shop, PARCEL) == "hours"


def test_a_later_files_labels_wait_to_be_accepted(shop, admin, post):
    load(shop, admin, table([(PARCEL, "refund"), (LATE, "None"), (TRACK, "hours")]), out_of_scope=["None"])
    assert label(shop, PARCEL) == "delivery"
    decisions.move(shop, admin, [find(shop, TRACK).pk], named(shop, "password"))
    waiting = reviewing.inbox(shop, "files")
    assert {finding.utterance.text for finding in waiting} == {PARCEL, LATE}
    post(picked=[finding.pk for finding in waiting], action="accept")
    assert [label(shop, text) for text in (PARCEL, LATE, TRACK)] == ["refund", "out_of_scope", "password"]


def test_one_text_under_two_intents_asks_for_a_choice(shop, admin, browser_of, post):
    load(shop, admin, table([("my money is late", "refund"), ("My money is late", "delivery")]))
    response = browser_of(admin).get(f"/projects/{shop.pk}/review/?group=files")
    assert {side.intent.name for side in response.context["told"].examples} == {"refund", "delivery"}
    finding = response.context["finding"]
    post(finding=finding.pk, action="accept", status=400)
    post(finding=finding.pk, action="move", intent=named(shop, "refund").pk)
    assert label(shop, "my money is late") == "refund"


@pytest.fixture
def contradiction(project, admin):
    for left, right, verdict in ((PARCEL, LATE, "same"), (LATE, TRACK, "same"), (PARCEL, TRACK, "different")):
        say(project, admin, left, right, verdict)
    work(project)
    return reviewing.inbox(project, "contradictions").get()


def test_a_contradiction_is_a_closed_chain_that_starts_with_the_likeliest_mistake(project, contradiction, admin):
    chain = explaining.explain(project, admin, contradiction).chain
    assert chain[0].answer == contradiction.answer
    assert {link.answer for link in chain} == {*project.answers.all()}
    assert [link.end for link in chain] == [link.start for link in chain[1:] + chain[:1]]


@pytest.mark.parametrize("link", [0, 1, 2])
def test_any_answer_of_the_chain_is_set_aside_in_one_click(project, contradiction, admin, post, link):
    wrong = explaining.explain(project, admin, contradiction).chain[link].answer
    done = post(finding=contradiction.pk, action="accept", **({"answer": wrong.pk} if link else {}))
    assert not done.context["total"]
    work(project)
    assert project.decisions.overruled_answers() == {wrong.pk}
    assert not reviewing.inbox(project)
    undo(post, done)
    work(project)
    assert reviewing.counts(project)["contradictions"] == 1


def test_an_answer_outside_the_chain_is_refused(project, contradiction, admin, post):
    other = say(project, admin, REFUND, "refund my money", "same")
    post(finding=contradiction.pk, action="accept", answer=other.pk, status=400)


def test_a_chain_hides_a_verdict_that_waits_for_a_second_opinion(project, contradiction, admin, expert, browser_of):
    Pair.objects.update_or_create(project=project, left=find(project, PARCEL), right=find(project, LATE), blind=True)
    page = f"/projects/{project.pk}/review/?group=contradictions"
    assert "data-verdict" not in browser_of(expert).get(page).text
    assert "data-verdict" in browser_of(admin).get(page).text


@pytest.mark.parametrize(("other", "verdict"), [(LATE, "different"), (REFUND, "same")])
def test_rejecting_an_answer_that_goes_against_labels_sets_it_aside(shop, admin, post, other, verdict):
    answer = say(shop, admin, PARCEL, other, verdict)
    work(shop)
    finding = reviewing.inbox(shop).get()
    assert [link.answer for link in explaining.explain(shop, admin, finding).chain] == [answer, None]
    post(finding=finding.pk, action="reject")
    work(shop)
    assert shop.decisions.overruled_answers() == {answer.pk}
    assert (label(shop, other), list(reviewing.inbox(shop))) == (SHOP[other], [])


def test_an_answer_that_joins_two_intents_merges_them_only_on_its_own(shop, admin, post):
    say(shop, admin, PARCEL, REFUND, "same")
    work(shop)
    finding = reviewing.inbox(shop).get()
    done = post(picked=[finding.pk, doubt(shop, LATE, "hours").pk], action="accept")
    assert "1 needs another action" in done.text
    post(finding=finding.pk, action="accept")
    assert label(shop, PARCEL) == label(shop, REFUND)


def test_the_answer_stands_once_the_label_against_it_is_given_up(shop, admin, post):
    say(shop, admin, PARCEL, REFUND, "same")
    work(shop)
    post(finding=reviewing.inbox(shop).get().pk, action="accept", member=find(shop, PARCEL).pk)
    work(shop)
    assert (label(shop, PARCEL), label(shop, LATE), list(reviewing.inbox(shop))) == ("refund", "delivery", [])


def test_a_viewer_settles_nothing(shop, viewer, browser_of):
    sent = {"finding": doubt(shop, PARCEL, "refund").pk, "action": "accept"}
    assert browser_of(viewer).post(f"/projects/{shop.pk}/review/settle/", sent).status_code == 403


def test_check_again_queues_the_job_and_the_page_follows_it(shop, post, browser_of, expert):
    digest = post("check/").context["digest"]
    poll = f"/projects/{shop.pk}/review/?digest={digest}"
    assert browser_of(expert).get(poll, HTTP_HX_REQUEST="true").status_code == 204
    work(shop)
    assert "24 labels checked" in browser_of(expert).get(poll, HTTP_HX_REQUEST="true").text


def test_markup_stays_text(shop, admin, post):
    decisions.correct(shop, admin, find(shop, PARCEL), "<b>parcel</b>")
    decisions.name(shop, admin, named(shop, "refund"), "<i>refund</i>")
    first, _ = doubt(shop, LATE, "<i>refund</i>"), doubt(shop, "<b>parcel</b>", "<i>refund</i>")
    page = post(finding=first.pk, action="accept").text
    assert "&lt;b&gt;parcel" in page and "<b>" not in page and "<i>" not in page


def test_the_number_of_queries_does_not_grow_with_the_findings(shop, admin, browser_of):
    client, counts = browser_of(admin), []
    for some in (list(SHOP)[:1], list(SHOP)[1:18]):
        for text in some:
            doubt(shop, text, "hours")
        with CaptureQueriesContext(connection) as queries:
            client.get(f"/projects/{shop.pk}/review/")
        counts.append(len(queries))
    assert counts[0] == counts[1]
