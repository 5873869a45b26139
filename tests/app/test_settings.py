import pytest
from django.apps import apps
from django.core.exceptions import PermissionDenied
from django.urls import reverse

from annotation import answering, decisions, projects
from annotation.errors import Refused
from annotation.jobs import queue
from annotation.jobs.runner import claim, run_pending
from annotation.models import Job, Project, Role
from annotation.views.settings_forms import Auditing, Clustering, General
from clustering.published import CLUSTERINGS, SAMPLINGS, method
from tests.app.conftest import member
from tests.app.helpers import SHOP, find, load, play, work
from tests.harness import pair_in


def as_shown(form, project, user):
    """What a browser sends for a form that nobody touched."""
    return {field.html_name: field.value() for field in form(project, user) if field.value() not in (None, False)}


def waiting(project):
    return set(project.jobs.filter(state=Job.State.QUEUED).values_list("kind", flat=True))


def test_the_general_settings_are_saved_and_reach_the_answer_screen(project, admin, browser_of):
    browser, page = browser_of(admin), reverse("settings", args=[project.pk])
    typed = {"name": " <b>Boutique</b> ", "language": "en", "guidelines": "Late <i>or</i> lost", "second_opinion": "7"}
    shown = browser.post(page, typed, follow=True).text
    project.refresh_from_db()
    assert (project.name, project.second_opinion) == ("<b>Boutique</b>", 0.07)
    assert 'value="7"' in shown and "<b>Boutique" not in shown
    assert "Late &lt;i&gt;or&lt;/i&gt; lost" in browser.get(reverse("answer", args=[project.pk])).text
    assert not waiting(project)


@pytest.mark.parametrize(
    "wrong", [{"name": " "}, {"language": "xx"}, {"second_opinion": "101"}, {"second_opinion": "nan"}]
)
def test_a_wrong_value_saves_nothing_and_loses_nothing(empty, admin, browser_of, wrong):
    typed = as_shown(General, empty, admin) | {"guidelines": "An hour's work"} | wrong
    page = browser_of(admin).post(reverse("settings", args=[empty.pk]), typed).text
    assert "errorlist" in page and "s work" in page
    assert Project.objects.get().guidelines == ""


@pytest.mark.parametrize(
    "wrong",
    [
        {"name": ""},
        {"language": "xx"},
        {"second_opinion": 2},
        {"guidelines": "x" * 50_001},
        {"method": {"clustering": "magic"}},
        {"method": {"colour": "red"}},
        {"method": {"vectors": "encoder"}},
        {"method": {"preprocessing": "lemmatised"}, "language": "hu"},
        {"audit_method": {"budget": "much"}},
        {"audit_method": {"word_forms": "lemmas"}, "language": "hu"},
    ],
    ids=lambda wrong: str(wrong)[:50],
)
def test_callers_without_a_form_are_checked_too(empty, admin, wrong):
    before = Project.objects.values().get()
    with pytest.raises(Refused):
        projects.update(empty, admin, **wrong)
    assert Project.objects.values().get() == before


@pytest.mark.parametrize(
    ("change", "jobs"),
    [
        ({"language": "fr"}, {"prepare"}),
        ({"words_only": False}, {"prepare"}),
        ({"encoder": "some/model"}, {"prepare"}),
        ({"method": {"clusters": 4}}, {"refit"}),
        ({"audit_method": {"scorer": "barycenter"}}, {"review"}),
        ({"language": "en", "words_only": True, "method": {}, "audit_method": {"scorer": "ridge"}}, set()),
    ],
)
def test_a_change_asks_for_the_jobs_that_it_needs(project, admin, change, jobs):
    projects.update(project, admin, **change)
    assert waiting(project) == jobs


def test_a_change_stops_the_job_that_works_to_the_old_settings(project, admin):
    queue.request(project, "prepare")
    old = claim(project.jobs.unfinished().get().pk)
    projects.update(project, admin, language="fr")
    assert not old.mine.exists() and waiting(project) == {"prepare"}


def test_only_a_superuser_chooses_the_sentence_model(empty, admin, browser_of):
    owner, page = member(empty, "owner", Role.ADMIN), reverse("advanced_settings", args=[empty.pk])
    typed = {"section": "comparing", "words_only": "False", "encoder": "models/ours"}
    assert 'name="encoder"' not in browser_of(owner).post(page, typed, follow=True).text
    assert Project.objects.values_list("words_only", "encoder").get() == (False, "")
    with pytest.raises(PermissionDenied):
        projects.update(empty, owner, encoder="models/ours")
    browser_of(admin).post(page, typed)
    browser_of(owner).post(page, typed | {"encoder": ""})
    assert Project.objects.get().encoder == "models/ours"


def test_a_folder_that_holds_no_model_is_explained_and_can_be_corrected(project, admin, tmp_path, monkeypatch):
    monkeypatch.setenv("INTENTLOOM_MODEL_DIR", str(tmp_path / "converted"))
    projects.update(project, admin, words_only=False, encoder=str(tmp_path))
    run_pending()
    assert str(tmp_path) in project.jobs.get(state=Job.State.FAILED).error
    projects.update(project, admin, words_only=True)
    work(project)


def test_untouched_advanced_forms_change_nothing(project, admin, browser_of):
    page = reverse("advanced_settings", args=[project.pk])
    for section, form in (("clustering", Clustering), ("auditing", Auditing)):
        assert browser_of(admin).post(page, as_shown(form, project, admin) | {"section": section}).status_code == 302
    assert Project.objects.values_list("method", "audit_method").get() == ({}, {})
    assert not waiting(project)


def test_a_method_too_heavy_for_the_project_is_refused_beforehand(project, admin, browser_of, monkeypatch):
    monkeypatch.setattr(method, "MOST_PAIRWISE_ROWS", 10)
    typed = as_shown(Clustering, project, admin) | {"section": "clustering", "engine": "published"}
    page = browser_of(admin).post(reverse("advanced_settings", args=[project.pk]), typed).text
    assert "limited to 10 utterances; there are 24" in page
    assert Project.objects.get().method == {}


@pytest.mark.parametrize(("clustering", "sampling"), list(zip(CLUSTERINGS, SAMPLINGS * 2, strict=False)))
def test_a_published_method_runs_through_the_answer_screen(project, admin, browser_of, clustering, sampling):
    browser = browser_of(admin)
    chosen = {
        "section": "clustering",
        "engine": "published",
        "clusters": 3,
        "clustering": clustering,
        "sampling": sampling,
    }
    browser.post(reverse("advanced_settings", args=[project.pk]), as_shown(Clustering, project, admin) | chosen)
    work(project)
    assert project.intents.count() == 3  # the default engine would not have been told
    for _ in range(6):
        ticket, left, right = pair_in(browser.get(reverse("answer", args=[project.pk])).text)
        choice = "same" if SHOP[left] == SHOP[right] else "different"
        browser.post(reverse("give_answer", args=[project.pk]), {"ticket": ticket, "choice": choice})
        work(project)
    assert project.progress.latest("answers").answers == 6
    for answer in project.answers.all():
        assert (answer.left.intent == answer.right.intent) == (answer.verdict == "same")


def test_names_and_decisions_outlive_a_change_of_method(project, admin):
    intent = decisions.create(project, admin, "refund", [find(project, "i want a refund").pk]).intent
    for chosen in ({"clusters": 4}, {}):
        projects.update(project, admin, method=chosen)
        work(project)
        play(project, admin, 3)
        assert find(project, "i want a refund").intent == find(project, "refund my money").intent == intent


@pytest.mark.parametrize("scorer", ["barycenter", "manhattan", "network"])
def test_an_audit_method_runs_from_the_form(labelled, admin, browser_of, scorer):
    chosen = {"section": "auditing", "audit-scorer": scorer, "audit-budget": "10", "audit-epochs": 20}
    page = reverse("advanced_settings", args=[labelled.pk])
    browser_of(admin).post(page, as_shown(Auditing, labelled, admin) | chosen)
    work(labelled)
    assert labelled.audit_method == {"scorer": scorer, "budget": 0.1, "epochs": 20}


def test_an_archived_project_is_read_only_until_reopened(project, admin, browser_of):
    browser, page = browser_of(admin), reverse("settings", args=[project.pk])
    for _ in range(2):  # a double click
        browser.post(reverse("archive_project", args=[project.pk]))
    typed = as_shown(General, project, admin) | {"name": "Other"}
    assert browser.post(page, typed).status_code == 403
    assert "Reopen the project" in browser.get(page).text
    browser.post(reverse("reopen_project", args=[project.pk]))
    assert browser.post(page, typed).status_code == 302


def test_turning_second_opinions_off_empties_their_queue(project, admin, expert):
    projects.update(project, admin, second_opinion=1)
    [pair] = answering.next_pairs(project, admin)
    answering.answer(project, admin, pair.left_id, pair.right_id, "same")
    assert project.pairs.filter(blind=True).exists()
    projects.update(project, admin, second_opinion=0)
    assert not project.pairs.filter(blind=True).exists()


def rows():
    return {model.__name__: model.objects.count() for model in apps.get_app_config("annotation").get_models()}


def test_deleting_takes_the_typed_name_hides_at_once_and_leaves_only_other_projects(project, admin, browser_of):
    before, browser = rows(), browser_of(admin)
    doomed = projects.create(admin, "Old shop", "en", words_only=True)
    load(doomed, admin, "text\n" + "\n".join(SHOP))
    play(doomed, admin, 3)
    decisions.create(doomed, admin, "refund", [find(doomed, "i want a refund").pk])
    delete = reverse("delete_project", args=[doomed.pk])
    assert browser.post(delete, {"name": "Shop"}).status_code == 400
    assert browser.post(delete, {"name": " Old shop "}).url == "/"
    assert list(Project.objects.open_to(admin)) == [project]
    assert browser.get(doomed.get_absolute_url()).status_code == 404
    run_pending()
    assert rows() == before
