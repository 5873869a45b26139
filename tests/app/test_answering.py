"""The queue of pairs, and what becomes of an answer."""

from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from annotation import answering
from annotation.errors import Refused
from annotation.models import Job, Pair
from tests.app.helpers import SHOP, find, say, work
from tests.harness import pair_in

HTMX = {"headers": {"HX-Request": "true"}}


def ends(pair):
    return pair.left_id, pair.right_id


def queue_only(project, *pairs, **fields):
    project.pairs.all().delete()
    for rank, texts in enumerate(pairs):
        left, right = sorted(find(project, text).pk for text in texts)
        Pair.objects.create(project=project, left_id=left, right_id=right, rank=rank, **fields)


def test_two_experts_get_different_pairs_and_each_keeps_theirs(project, admin, expert):
    [mine], [theirs] = answering.next_pairs(project, admin), answering.next_pairs(project, expert)
    assert ends(mine) != ends(theirs)
    say(project, expert, "i want a refund", "late opening hours today", "different")
    work(project)
    assert [ends(pair) for pair in answering.next_pairs(project, admin)] == [ends(mine)]


def test_the_last_pair_is_held_until_its_lease_ends(project, admin, expert, browser_of):
    queue_only(project, ("i want a refund", "refund my money"))
    answering.next_pairs(project, admin)
    page = reverse("answer", args=[project.pk])
    assert "A colleague has the last pairs" in browser_of(expert).get(page).text
    project.pairs.update(held_until=timezone.now() - timedelta(seconds=1))
    assert "refund my money" in browser_of(expert).get(page).text


def test_nobody_sees_a_pair_twice(project, admin):
    seen = []
    while pairs := answering.next_pairs(project, admin):
        seen.append(ends(pairs[0]))
        same = SHOP[pairs[0].left.text] == SHOP[pairs[0].right.text]
        verdict = "skip" if len(seen) % 5 == 0 else "same" if same else "different"
        answering.answer(project, admin, *seen[-1], verdict)
        if len(seen) % 3 == 0:
            work(project)
    assert len(seen) == len(set(seen)) > 10


@pytest.mark.parametrize("second", ["same", "different"])
def test_a_pair_whose_answer_follows_is_dropped_unless_it_is_a_check(project, admin, second):
    a, b, c = "i want a refund", "refund my money", "please refund the order"
    say(project, admin, a, b, "same")
    say(project, admin, b, c, second)
    queue_only(project, (a, c))
    assert answering.next_pairs(project, admin) == []
    queue_only(project, (a, c), recheck=True)
    assert len(answering.next_pairs(project, admin)) == 1


def test_an_answer_sent_twice_is_stored_once(project, admin, browser_of):
    client = browser_of(admin)
    ticket = pair_in(client.get(reverse("answer", args=[project.pk])).text)[0]
    for choice in ("same", "same", "different"):
        response = client.post(reverse("give_answer", args=[project.pk]), {"ticket": ticket, "choice": choice}, **HTMX)
        assert pair_in(response.text)[0] != ticket
    assert project.answers.get().verdict == "same"


def test_an_answer_needs_a_pair_that_was_shown_to_this_expert(project, admin, expert, browser_of):
    ticket = pair_in(browser_of(admin).get(reverse("answer", args=[project.pk])).text)[0]
    response = browser_of(expert).post(reverse("give_answer", args=[project.pk]), {"ticket": ticket, "choice": "same"})
    assert response.status_code == 400
    assert not project.answers.exists()


def test_an_utterance_is_not_paired_with_itself(project, admin):
    with pytest.raises(Refused):
        say(project, admin, "i want a refund", "i want a refund", "same")


def test_undo_brings_the_pair_back_and_keeps_the_log(project, admin):
    [first] = answering.next_pairs(project, admin)
    answering.answer(project, admin, *ends(first), "same")
    answering.next_pairs(project, admin)
    work(project)
    answering.take_back(project, admin, answering.last_act(project, admin))
    work(project)
    assert ends(answering.next_pairs(project, admin)[0]) == ends(first)
    answering.answer(project, admin, *ends(first), "different")
    assert [(a.verdict, bool(a.withdrawn)) for a in project.answers.order_by("pk")] == [
        ("same", True),
        ("different", False),
    ]


def test_a_second_opinion_goes_to_another_expert(project, admin, expert):
    project.second_opinion = 1
    [first] = answering.next_pairs(project, admin)
    answering.answer(project, admin, *ends(first), "same")
    work(project)
    assert ends(answering.next_pairs(project, admin)[0]) != ends(first)
    assert ends(answering.next_pairs(project, expert)[0]) == ends(first)
    assert answering.answer(project, expert, *ends(first), "different")[0].blind
    assert not project.pairs.filter(blind=True)


def test_many_answers_ask_for_one_refit(project, admin):
    for pair in answering.next_pairs(project, admin, 4):
        answering.answer(project, admin, *ends(pair), "skip")
    assert project.jobs.filter(state=Job.State.QUEUED).count() == 1


def test_a_wrong_different_against_two_right_answers_is_a_finding_with_its_chain(project, admin):
    a, b, c = "i want a refund", "refund my money", "please refund the order"
    right = [say(project, admin, a, b, "same"), say(project, admin, b, c, "same")]
    wrong = say(project, admin, a, c, "different")
    work(project)
    finding = project.findings.get(kind="contradiction")
    assert sorted([finding.answer_id, *finding.details["chain"]]) == [answer.pk for answer in (*right, wrong)]
    answering.withdraw(project, wrong)
    work(project)
    assert not project.findings.filter(kind="contradiction")


def test_a_comment_with_a_nul_character_is_refused(project, admin, browser_of):
    stored = say(project, admin, "i want a refund", "refund my money", "same")
    reply = browser_of(admin).post(reverse("revise_answer", args=[project.pk, stored.pk]), {"comment": "a\0b"})
    assert (reply.status_code, project.answers.get().comment) == (400, "")
