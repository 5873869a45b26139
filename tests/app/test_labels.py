"""Where labels come from, and what decisions do to them."""

import pytest

from annotation import decisions
from annotation.errors import Refused
from annotation.models import Origin, State
from tests.app.helpers import SHOP, find, play, say, work


def partition(project):
    groups = {}
    for text, intent in project.utterances.values_list("text", "intent"):
        groups.setdefault(intent, set()).add(text)
    return sorted(map(sorted, groups.values()))


def named(project, name):
    return project.intents.get(name=name)


def test_answers_lead_to_the_true_intents(project, admin):
    play(project, admin, 60)
    assert partition(project) == sorted(sorted(t for t in SHOP if SHOP[t] == name) for name in set(SHOP.values()))
    assert set(project.utterances.values_list("origin", flat=True)) == {Origin.ANSWERS}


def test_every_utterance_has_a_predicted_intent_before_any_answer(project):
    assert set(project.utterances.values_list("origin", flat=True)) == {Origin.PREDICTION}
    assert all(intent.keywords and intent.typical.intent == intent for intent in project.intents)


def test_a_name_and_colour_survive_refits(project, admin):
    intent = find(project, "i want a refund").intent
    decisions.name(project, admin, intent, "Refunds", [find(project, t).pk for t in SHOP if SHOP[t] == "refund"])
    play(project, admin, 60)
    assert find(project, "i want a refund").intent == intent == named(project, "Refunds")
    assert named(project, "Refunds").colour == intent.colour


def test_a_name_confirms_no_member(project, admin):
    intent = find(project, "i want a refund").intent
    decisions.name(project, admin, intent, "Refunds")
    work(project)
    assert set(intent.utterances.values_list("origin", flat=True)) == {Origin.PREDICTION}


def test_after_a_split_the_name_stays_with_most_of_its_examples(project, admin):
    refunds = [text for text in SHOP if SHOP[text] == "refund"]
    most, rest = refunds[:4], refunds[4:]
    for loser, winner in ((rest, most), (most[:2], most[2:] + rest)):
        intent = find(project, loser[0]).intent
        naming = decisions.name(project, admin, intent, "Refunds", [find(project, text).pk for text in refunds])
        work(project)
        for side in (loser, winner):
            for text in side[1:]:
                say(project, admin, side[0], text, "same")
        say(project, admin, loser[0], winner[0], "different")
        work(project)
        assert find(project, winner[0]).intent.name == "Refunds"
        assert find(project, loser[0]).intent.name == ""
        project.answers.all().delete()
        decisions.undo(project, admin, naming)
        work(project)


def test_an_answer_that_would_join_two_named_intents_waits_as_a_finding(project, admin):
    play(project, admin, 60)
    for text, name in ("i want a refund", "Refunds"), ("my parcel is late", "Delivery"):
        decisions.name(project, admin, find(project, text).intent, name)
    project.answers.filter(verdict="different").delete()
    answer = say(project, admin, "i want a refund", "my parcel is late", "same")
    work(project)
    assert find(project, "i want a refund").intent.name == "Refunds"
    assert find(project, "my parcel is late").intent.name == "Delivery"
    [finding] = project.findings.filter(kind="joins_intents")
    assert finding.answer == answer
    decisions.overrule(project, admin, answer, [finding.key])
    work(project)
    assert not project.findings.open().filter(kind="joins_intents")


def test_a_decision_outranks_an_import_until_it_is_undone(labelled, admin):
    moved = decisions.move(labelled, admin, [find(labelled, "refund my money").pk], named(labelled, "hours"))
    work(labelled)
    utterance = find(labelled, "refund my money")
    assert (utterance.intent.name, utterance.origin) == ("hours", Origin.DECISION)
    decisions.undo(labelled, admin, moved)
    utterance.refresh_from_db()
    assert (utterance.intent.name, utterance.origin) == ("refund", Origin.IMPORT)


def test_an_answer_against_an_import_changes_nothing(labelled, admin):
    before = partition(labelled)
    say(labelled, admin, "refund my money", "i want a refund", "different")
    work(labelled)
    assert partition(labelled) == before
    assert labelled.findings.filter(kind="splits_intent").get().intent.name == "refund"


def test_a_merger_holds_through_refits_and_can_be_undone(labelled, admin):
    before = partition(labelled)
    merger = decisions.merge(labelled, admin, named(labelled, "hours"), named(labelled, "refund"))
    work(labelled)
    assert named(labelled, "refund").utterances.count() == 12
    assert not labelled.intents.filter(name="hours")
    decisions.undo(labelled, admin, merger)
    assert partition(labelled) == before


def test_a_merger_of_answered_intents_outranks_the_answer_that_parted_them(project, admin):
    play(project, admin, 60)
    refunds, parcels = (find(project, text).intent for text in ("i want a refund", "my parcel is late"))
    decisions.merge(project, admin, refunds, parcels)
    work(project)
    assert parcels.utterances.count() == 12
    assert project.intents.count() == 3


def test_undoing_a_merger_gives_predicted_members_back_to_their_intent(project, admin):
    play(project, admin, 12)
    refunds, parcels = (find(project, text).intent for text in ("i want a refund", "my parcel is late"))
    decisions.name(project, admin, refunds, "Refunds")
    decisions.name(project, admin, parcels, "Delivery")
    project.answers.all().delete()
    before = set(refunds.utterances.all())
    merger = decisions.merge(project, admin, refunds, parcels)
    work(project)
    decisions.undo(project, admin, merger)
    assert set(refunds.utterances.all()) == before
    work(project)
    assert find(project, "i want a refund").intent == refunds
    assert find(project, "my parcel is late").intent == parcels


def test_a_deleted_intent_frees_its_utterances(labelled, admin):
    deletion = decisions.delete(labelled, admin, named(labelled, "hours"))
    work(labelled)
    assert find(labelled, "holiday opening hours").origin == Origin.PREDICTION
    decisions.undo(labelled, admin, deletion)
    assert named(labelled, "hours").utterances.filter(origin=Origin.IMPORT).count() == 6


def test_a_stranger_leaves_the_intent_for_good(labelled, admin):
    stranger, refund = find(labelled, "refund my money"), named(labelled, "refund")
    decisions.confirm(labelled, admin, refund, [find(labelled, "i want a refund").pk], [stranger.pk])
    work(labelled)
    assert find(labelled, "refund my money").intent != refund


def test_junk_leaves_its_intent_and_the_queue_and_can_come_back(project, admin):
    junk = project.pairs.first().left
    decisions.set_aside(project, admin, [junk.pk])
    work(project)
    junk.refresh_from_db()
    assert (junk.state, junk.intent) == (State.JUNK, None)
    assert all(junk not in (pair.left, pair.right) for pair in project.pairs.all())
    decisions.restore(project, admin, [junk.pk])
    work(project)
    assert find(project, junk.text).intent


def test_a_correction_keeps_the_original(project, admin):
    utterance = find(project, "refund my money")
    correction = decisions.correct(project, admin, utterance, "Réfund, please")
    assert project.utterances.containing("REFUND,").get() == utterance
    assert utterance.sources.get().text == "refund my money"
    decisions.undo(project, admin, correction)
    assert find(project, "refund my money") == utterance


def test_two_intents_cannot_share_a_name(labelled, admin):
    with pytest.raises(Refused, match="Another intent"):
        decisions.name(labelled, admin, named(labelled, "hours"), " REFUND ")


def test_moving_an_answered_utterance_does_not_drag_its_group_along(project, admin):
    play(project, admin, 60)
    stray, parcels = find(project, "refund my money"), find(project, "my parcel is late").intent
    before = partition(project)
    moved = decisions.move(project, admin, [stray.pk], parcels)
    work(project)
    assert set(parcels.utterances.values_list("text", flat=True)) == {stray.text} | {
        text for text in SHOP if SHOP[text] == "delivery"
    }
    decisions.undo(project, admin, moved)
    work(project)
    assert partition(project) == before


def test_moving_an_answered_utterance_to_a_new_intent_takes_it_alone(project, admin):
    play(project, admin, 60)
    stray = find(project, "refund my money")
    decisions.name(project, admin, stray.intent, "Refunds")
    work(project)
    created = decisions.create(project, admin, "Money", [stray.pk])
    work(project)
    assert list(created.intent.utterances.all()) == [stray]
    assert not project.findings.open().exclude(answer=None)
