"""The check that follows each import, and what people do with its findings."""

import pytest

from annotation import decisions, findings, importing, reviewing, synonyms
from annotation.errors import Refused
from annotation.fitting import snapshot
from annotation.formats.labels import CONFIDENT
from annotation.models import Origin, Project, State
from tests.app.helpers import find, load, work
from tests.app.reviewed import LOG, MISLABELLED, TRAINING, named, table, texts


@pytest.fixture
def trained(empty, admin):
    load(empty, admin, TRAINING)
    return empty


@pytest.fixture
def logged(trained, admin):
    load(trained, admin, LOG, trusted=False)
    return trained


def of_kind(project, kind):
    return reviewing.inbox(project).filter(kind=kind)


def check(project):
    reviewing.check(project)
    work(project)


def proposed(project):
    return {pk for finding in of_kind(project, findings.PROPOSAL) for pk in finding.details["members"]}


def test_an_import_is_audited_and_no_label_changes(trained):
    [finding] = of_kind(trained, findings.MISLABELLED)
    assert (finding.utterance.text, finding.intent.name, finding.suggestion.name) == (MISLABELLED, "hours", "refund")
    assert find(trained, MISLABELLED).intent.name == "hours"
    assert {u.intent.name for u in trained.utterances.filter(pk__in=finding.details["rival"])} == {"refund"}


def test_without_peoples_labels_there_is_nothing_to_check(project):
    assert project.jobs.get(kind="review").result == {"labelled": 0}
    assert not project.findings.exists()


def test_undoing_the_import_empties_the_inbox(trained, admin):
    importing.undo(trained, admin, trained.imports.get())
    work(trained)
    assert not reviewing.inbox(trained)


def test_a_kept_label_is_not_doubted_again_until_that_is_undone(trained, admin):
    made = reviewing.settle(trained, admin, of_kind(trained, findings.MISLABELLED), "reject")
    trained.findings.all().delete()
    check(trained)
    assert not reviewing.inbox(trained).filter(utterance__text=MISLABELLED)
    reviewing.undo(trained, admin, made)
    assert reviewing.inbox(trained).filter(utterance__text=MISLABELLED)


def test_a_log_yields_a_proposal_for_what_the_bot_lacks(logged):
    assert proposed(logged) == {find(logged, text).pk for text in texts("voucher")}
    assert "voucher" in " ".join(of_kind(logged, findings.PROPOSAL)[0].details["keywords"])
    result = logged.jobs.get(kind="review").result
    assert (result["new"], result["fit"], result["proposed"], result["unfit"]) == (18, 2, 16, 0)


def test_proposals_feed_the_pair_queue(logged):
    ids = list(logged.utterances.order_by("pk").values_list("pk", flat=True))
    doubted = snapshot.take(logged, ids, {pk: row for row, pk in enumerate(ids)}).doubted
    assert {ids[row] for row in doubted} >= proposed(logged) | {find(logged, MISLABELLED).pk}


def test_what_fits_no_intent_is_no_confident_prediction(logged):
    assert not logged.utterances.filter(text__in=texts("voucher"), confidence__gte=CONFIDENT)


def test_accepting_a_proposal_creates_its_intent_with_the_chosen_members(logged, admin):
    finding = of_kind(logged, findings.PROPOSAL)[0]
    *chosen, stranger = finding.details["members"]
    made = reviewing.settle(logged, admin, [finding], "accept", name="Vouchers", utterances=chosen)
    assert {*named(logged, "Vouchers").utterances.values_list("pk", flat=True)} == {*chosen}
    assert logged.utterances.get(pk=stranger).origin == Origin.PREDICTION
    reviewing.undo(logged, admin, made)
    assert not logged.intents.filter(name="Vouchers")
    assert finding in reviewing.inbox(logged)


def test_a_proposal_leaves_alone_what_was_placed_since(logged, admin):
    finding = of_kind(logged, findings.PROPOSAL)[0]
    placed = finding.details["members"][-1]
    decisions.move(logged, admin, [placed], named(logged, "hours"))
    reviewing.settle(logged, admin, [finding], "move", intent=named(logged, "refund"))
    assert logged.utterances.get(pk=placed).intent.name == "hours"
    assert logged.utterances.get(pk=finding.utterance_id).intent.name == "refund"


def test_a_proposal_cannot_take_a_name_in_use(logged, admin):
    with pytest.raises(Refused, match="Another intent is called"):
        reviewing.settle(logged, admin, of_kind(logged, findings.PROPOSAL)[:1], "accept", name="Refund")


def test_in_bulk_one_refusal_does_not_hold_up_the_rest(logged, admin):
    proposal = of_kind(logged, findings.PROPOSAL)[0]
    decisions.create(logged, admin, proposal.details["name"])
    reviewing.settle(logged, admin, [proposal, *of_kind(logged, findings.MISLABELLED)], "accept")
    assert find(logged, MISLABELLED).intent.name == "refund"
    assert proposal in reviewing.inbox(logged)


def test_a_rejected_proposal_stays_rejected_when_its_members_shift(logged, admin):
    found = list(of_kind(logged, findings.PROPOSAL))
    made = reviewing.settle(logged, admin, found, "reject")
    decisions.set_aside(logged, admin, [found[0].utterance_id])
    load(logged, admin, table([("gift voucher code", ""), ("my gift voucher code", "")]), trusted=False)
    assert not proposed(logged)
    reviewing.undo(logged, admin, made)
    assert find(logged, "gift voucher code").pk in proposed(logged)


def test_a_proposal_set_aside_teaches_what_is_out_of_scope(logged, admin):
    reviewing.settle(logged, admin, of_kind(logged, findings.PROPOSAL), "out_of_scope")
    assert find(logged, texts("voucher")[0]).state == State.OUT_OF_SCOPE
    load(logged, admin, table((f"{text} again", "") for text in texts("voucher")), trusted=False)
    assert not proposed(logged)
    reviewing.settle(logged, admin, of_kind(logged, findings.STRAYS), "accept")
    assert logged.utterances.filter(state=State.OUT_OF_SCOPE).count() == 32


def test_a_small_intent_is_reported_until_it_has_enough_examples(trained, admin):
    load(trained, admin, table([("talk to a human", "agent"), ("human agent please", "agent")]))
    [finding] = of_kind(trained, findings.TOO_FEW)
    assert finding.intent.name == "agent"
    decisions.move(trained, admin, [find(trained, text).pk for text in texts("hours")[:2]], finding.intent)
    assert of_kind(trained, findings.TOO_FEW)
    decisions.move(trained, admin, [find(trained, texts("hours")[2]).pk], finding.intent)
    assert not of_kind(trained, findings.TOO_FEW)


def test_one_intent_under_two_names_can_be_merged(empty, admin):
    halves = [(text, "refund" if n % 3 else "repay") for n, text in enumerate(texts("refund"))]
    load(empty, admin, table([*halves, *((t, name) for name in ("hours", "password") for t in texts(name))]))
    reviewing.settle(empty, admin, of_kind(empty, findings.OVERLAP), "accept")
    assert {find(empty, text).intent.name for text in texts("refund")} == {"refund"}
    assert not reviewing.inbox(empty).filter(utterance__text__in=texts("refund"))


def test_an_intent_with_two_topics_can_be_split(empty, admin):
    rows = [(text, name) for name in ("delivery", "refund", "password") for text in texts(name)]
    load(empty, admin, table([*rows, *((text, "other") for text in texts("hours") + texts("voucher")[:10])]))
    found = of_kind(empty, findings.TWO_TOPICS).filter(intent__name="other")
    reviewing.settle(empty, admin, found, "accept", name="Vouchers")
    assert {utterance.text for utterance in named(empty, "Vouchers").utterances.all()} == {*texts("voucher")[:10]}


def test_the_audit_reads_synonyms(trained, admin):
    load(trained, admin, table([("xq zv", "hours")]))
    assert not of_kind(trained, findings.MISLABELLED).filter(utterance__text="xq zv")
    synonyms.save(trained, "", "please reset my login", ["xq"])
    synonyms.save(trained, "", "password", ["zv"])
    work(trained)
    assert of_kind(trained, findings.MISLABELLED).get(utterance__text="xq zv").suggestion.name == "password"


def test_the_thesis_methods_show_the_elbow(logged, admin, browser_of):
    page = f"/projects/{logged.pk}/review/"
    assert "k-means chose" not in browser_of(admin).get(page).text
    Project.objects.update(audit_method={"scorer": "barycenter", "grouping": "kmeans"})
    check(logged)
    chosen = logged.jobs.get(kind="review").result["elbow"]["chosen"]
    assert f"k-means chose {chosen} cluster" in browser_of(admin).get(page).text
