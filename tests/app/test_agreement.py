from datetime import timedelta
from itertools import combinations

import pytest
from django.urls import reverse
from django.utils import timezone

from annotation import agreement, answering, projects


def test_alpha_matches_the_worked_examples():
    """From Krippendorff 2011, "Computing Krippendorff's Alpha-Reliability": binary data, then missing values."""
    assert agreement.alpha(zip("0100000010", "1110010000", strict=True)) == pytest.approx(0.095, abs=5e-4)
    units = ["111", "2232", "3333", "3333", "2222", "1234", "4444", "1121", "2222", "555", "11", "3"]
    assert agreement.alpha(units) == pytest.approx(0.743, abs=5e-4)


def test_alpha_at_its_edges():
    assert agreement.alpha(["aa", "bb"]) == 1
    assert agreement.alpha(["ab", "ba"]) < 0
    assert agreement.alpha(["aa", "aa"]) is None
    assert agreement.alpha([]) is None


@pytest.fixture
def both(project, admin, expert):
    """Lets the admin answer a new pair, and the expert give the blind second opinion."""
    projects.update(project, admin, second_opinion=1)
    pairs = combinations(project.utterances.values_list("pk", flat=True), 2)

    def answer(first, second):
        pair = next(pairs)
        return [answering.answer(project, user, *pair, v)[0] for user, v in ((admin, first), (expert, second))]

    return answer


def test_not_sure_and_answers_that_were_not_blind_do_not_count(project, admin, expert, both):
    both("same", "same"), both("different", "different"), both("same", "different"), both("same", "skip")
    projects.update(project, admin, second_opinion=0)
    both("same", "different")
    measured = agreement.measure(project)
    assert (measured.pairs, measured.agreed, measured.level) == (3, 2, "unknown")
    assert measured.alpha == pytest.approx(1 - 5 * 2 / 18)
    assert measured.by_expert == {admin.pk: (2, 3), expert.pk: (2, 3)}


@pytest.mark.parametrize("who", [0, 1])
def test_settling_a_dispute_does_not_rewrite_the_agreement(project, both, who):
    given = both("same", "different")
    answering.change(project, given[who].author, given[who], given[1 - who].verdict)
    measured = agreement.measure(project)
    assert (measured.pairs, measured.agreed) == (1, 0)


def test_a_slip_that_is_undone_on_the_spot_does_not_count(project, expert, both):
    _, slip = both("same", "different")
    answering.take_back(project, expert, slip)
    answering.answer(project, expert, slip.left_id, slip.right_id, "same")
    measured = agreement.measure(project)
    assert (measured.pairs, measured.agreed) == (1, 1)


@pytest.mark.parametrize(
    ("differing", "words"), [(0, "draw the same lines"), (3, "differ on some"), (8, "do not mean")]
)
def test_the_page_says_it_in_plain_words(project, viewer, browser_of, both, differing, words):
    for verdict in ["same", "different"] * 10:
        both(verdict, verdict)
    for _ in range(differing):
        both("same", "different")
    assert words in browser_of(viewer).get(reverse("team", args=[project.pk])).text


def test_pace_leaves_out_breaks_and_withdrawn_answers(project, admin, expert, browser_of):
    first, *others = project.utterances.values_list("pk", flat=True)
    start = timezone.now() - timedelta(days=1)
    for other, seconds in zip(others, [0, 4, 10, 18, 19, 4000, 9000], strict=False):
        given = project.answers.create(
            author=expert, left_id=first, right_id=other, verdict="same", created=start + timedelta(seconds=seconds)
        )
        if seconds == 19:
            answering.withdraw(project, given)
    assert agreement.workloads(project) == {expert.pk: agreement.Workload(6, 6, start + timedelta(seconds=9000))}
    assert "6.0 s" in browser_of(admin).get(reverse("team", args=[project.pk])).text
