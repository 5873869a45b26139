"""The list of past answers."""

import pytest

from annotation import decisions, reviewing
from annotation.models import Project
from tests.app.helpers import say, work

PARCEL, LATE, REFUND, MONEY = "where is my parcel", "my parcel is late", "i want a refund", "refund my money"


@pytest.fixture
def listed(project, browser_of):
    return lambda user, **asked: [
        answer for answer, _ in browser_of(user).get(f"/projects/{project.pk}/answers/", asked).context["rows"]
    ]


@pytest.fixture
def revise(project, browser_of):
    return lambda user, answer, **sent: browser_of(user).post(
        f"/projects/{project.pk}/answers/{answer.pk}/", sent, HTTP_HX_REQUEST="true"
    )


def test_answers_are_searched_and_filtered(project, admin, expert, viewer, listed, revise):
    first, second = say(project, admin, PARCEL, LATE, "same"), say(project, expert, LATE, REFUND, "different")
    revise(expert, second, comment="Unsure about delays")
    revise(expert, first, flagged="yes")
    decisions.overrule(project, admin, first)
    assert listed(viewer) == [second, first]
    assert listed(viewer, q="LATE where") == listed(viewer, verdict="same") == [first]
    assert listed(viewer, show="flagged") == listed(viewer, show="aside") == [first]
    assert listed(viewer, q="delays") == listed(viewer, by="expert") == listed(viewer, show="commented") == [second]


def test_an_expert_changes_their_own_answer_and_the_log_keeps_both(project, expert, revise):
    revise(expert, say(project, expert, PARCEL, LATE, "different"), verdict="same")
    log = [(answer.verdict, bool(answer.withdrawn)) for answer in project.answers.order_by("pk")]
    assert log == [("different", True), ("same", False)]


def test_only_an_admin_changes_someone_elses(project, admin, expert, revise):
    assert revise(expert, say(project, admin, PARCEL, LATE, "same"), verdict="different").status_code == 403
    assert revise(admin, say(project, expert, REFUND, MONEY, "different"), verdict="same").status_code == 200
    assert {*project.answers.live().values_list("verdict", "author")} == {("same", admin.pk)}


def test_a_change_from_an_outdated_page_is_refused(project, admin, revise):
    answer = say(project, admin, PARCEL, LATE, "different")
    revise(admin, answer, verdict="same")
    assert "just been changed" in revise(admin, answer, verdict="skip").text
    assert project.answers.live().get().verdict == "same"


def test_changing_an_answer_ends_its_contradiction_at_once(labelled, admin, browser_of):
    answer = say(labelled, admin, PARCEL, LATE, "different")
    work(labelled)
    assert "Contradicted" in browser_of(admin).get(f"/projects/{labelled.pk}/answers/").text
    browser_of(admin).post(f"/projects/{labelled.pk}/answers/{answer.pk}/", {"verdict": "same"})
    assert not reviewing.inbox(labelled, "contradictions")


def test_a_colleague_adds_to_a_comment_and_cannot_erase_it(project, admin, expert, revise):
    answer = say(project, expert, PARCEL, LATE, "same")
    revise(expert, answer, comment="<b>Close</b>")
    revise(admin, answer, comment="")
    assert "&lt;b&gt;Close&lt;/b&gt;\nadmin: Agreed" in revise(admin, answer, comment="Agreed").text


def test_a_first_verdict_is_hidden_until_the_second_opinion_is_in(project, admin, expert, listed, revise):
    Project.objects.update(second_opinion=1)
    project.refresh_from_db()
    first = say(project, expert, PARCEL, LATE, "same")
    assert listed(expert) == [first]
    assert listed(admin) == listed(admin, verdict="same") == []
    assert revise(admin, first, flagged="yes").status_code == 400
    second = say(project, admin, PARCEL, LATE, "different")
    assert listed(admin) == [second, first]


def test_a_flag_waits_in_review_and_can_be_raised_again(project, admin, expert, listed, revise):
    answer = say(project, admin, PARCEL, LATE, "same")
    for _ in range(2):
        revise(expert, answer, flagged="yes")
        made = reviewing.settle(project, admin, reviewing.inbox(project, "flagged"), "reject")
        assert listed(admin, show="flagged") == [] == list(reviewing.inbox(project))
    reviewing.undo(project, admin, made)
    assert listed(admin, show="flagged") == [answer]
    revise(expert, answer, flagged="no")
    assert not reviewing.inbox(project)


def test_a_flag_is_counted_in_the_menu_at_once(project, admin, browser_of, revise):
    answer, status = say(project, admin, PARCEL, LATE, "same"), f"/projects/{project.pk}/status/"
    assert ">1</span>" not in browser_of(admin).get(status).text
    revise(admin, answer, flagged="yes")
    assert ">1</span>" in browser_of(admin).get(status).text


def test_accepting_a_flag_sets_the_answer_aside(project, admin, revise):
    answer = say(project, admin, PARCEL, REFUND, "same")
    revise(admin, answer, flagged="yes")
    project.findings.all().delete()  # as after an archive is restored
    reviewing.check(project)
    work(project)
    reviewing.settle(project, admin, reviewing.inbox(project, "flagged"), "accept")
    assert project.decisions.overruled_answers() == {answer.pk}


def test_a_viewer_changes_nothing(project, admin, viewer, revise):
    assert revise(viewer, say(project, admin, PARCEL, LATE, "same"), flagged="yes").status_code == 403
