import json
from datetime import timedelta

import numpy as np
import pytest
from django.utils import timezone

from annotation import decisions, progress, projects
from annotation.models import Progress, Verdict
from tests.app.helpers import SHOP, find, load, say, work
from tests.app.pages import get, post


@pytest.fixture
def web(browser_of, admin):
    return browser_of(admin)


def estimate(project, answers, **fields):
    usual = {"intents": 4, "accuracy": 0.81, "low": 0.74, "high": 0.86, "gain": 0.07, "can_stop": False}
    return Progress(project=project, answers=answers, **usual | fields)


def dots(web, project):
    """Each text on the map, with its intent's title and its position."""
    content = get(web, "map_points", project).content
    start = 4 + int.from_bytes(content[:4], "little")
    legend, count = json.loads(content[4:start]), (len(content) - start) // 20
    ids, places, entries = (
        np.frombuffer(content, kind, count * many, start + count * offset)
        for kind, many, offset in [("<f8", 1, 0), ("<f4", 2, 8), ("<i4", 1, 16)]
    )
    texts = dict(project.all_utterances.values_list("pk", "text"))
    rows = zip(ids, entries, places.reshape(2, -1).T, strict=True)
    return {texts[pk]: (legend[entry]["title"], place) for pk, entry, place in rows}


def test_an_empty_project_says_what_to_do(web, empty):
    assert "Import a file" in get(web, "overview", empty).text


def test_the_estimate_says_whether_to_go_on(web, project):
    estimate(project, 50).save()
    page = get(web, "overview", project).text
    assert all(words in page for words in ("<strong>81%", "between 74% and 86%", "about 7 points", "worth going on"))
    assert "You can stop here" not in page
    estimate(project, 60, gain=0.002, can_stop=True).save()
    page = get(web, "overview", project).text
    assert "You can stop here" in page and "less than a point" in page and "worth going on" not in page


def test_a_long_curve_is_thinned_and_keeps_its_ends(empty):
    Progress.objects.bulk_create(estimate(empty, answers) for answers in range(1003))
    answers = progress.curve(empty)[0]
    assert (answers[0], answers[-1]) == (0, 1002) and 100 < len(answers) <= progress.CURVE_POINTS + 1


def test_work_is_counted_by_day_and_by_person(project, admin, expert):
    first, *others = SHOP
    for text, age in zip(others, [0, 0, 2, 40], strict=False):
        answer = say(project, expert, first, text, Verdict.SAME)
        project.answers.filter(pk=answer.pk).update(created=timezone.now() - timedelta(days=age))
    decisions.create(project, admin, "gifts")
    decisions.undo(project, admin, decisions.create(project, admin, "a slip"))
    assert [day[1:] for day in progress.days(project)] == [(0, 0)] * 11 + [(1, 0), (0, 0), (2, 1)]
    assert [person[:3] for person in progress.contributors(project)] == [("expert", 4, 0), ("admin", 0, 1)]


def test_the_map_puts_utterances_next_to_their_like(web, labelled):
    labelled.files.filter(kind="map").delete()
    assert get(web, "map_points", labelled)["X-Map"] == "missing"
    post(web, "draw_map", labelled)
    assert get(web, "map_points", labelled)["X-Map"] == "drawing"
    work(labelled)
    titles, places = map(np.array, zip(*dots(web, labelled).values(), strict=True))
    distances = np.linalg.norm(places[:, None] - places, axis=2) + 9 * np.eye(24)
    assert (titles[distances.argmin(axis=1)] == titles).mean() > 0.85
    assert abs(places - 0.5).max() <= 0.5001


def test_the_map_follows_decisions_without_being_drawn_again(web, labelled, admin):
    decisions.set_aside(labelled, admin, [find(labelled, "reset my password").pk])
    decisions.move(labelled, admin, [find(labelled, "refund my money").pk], labelled.intents.get(name="hours"))
    expected = {text: intent for text, intent in SHOP.items() if text != "reset my password"}
    assert {text: title for text, (title, _) in dots(web, labelled).items()} == expected | {"refund my money": "hours"}


def test_one_utterance_makes_a_map(web, empty, admin):
    load(empty, admin, "text,intent\nhello,greet")
    assert dots(web, empty)["hello"][1].tolist() == [0.5, 0.5]


def test_the_map_gives_no_text_of_another_project(web, project, admin):
    pk = find(project, "refund my money").pk
    assert get(web, "map_texts", project, ids=pk).json() == {str(pk): "refund my money"}
    assert get(web, "map_texts", projects.create(admin, "Other", "en"), ids=pk).json() == {}
