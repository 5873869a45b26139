import pytest
from django.urls import reverse

from annotation import decisions, predicting
from annotation.errors import Refused
from annotation.models import Origin, State
from reclassify import Classifier
from tests.app.helpers import find, load, say, work


def press(browser, project, button):
    assert browser.post(reverse(button, args=[project.pk])).status_code == 302
    work(project)
    return browser.get(reverse("classifier", args=[project.pk]))


def test_train_then_try_a_sentence(labelled, expert, viewer, browser_of):
    assert "on 24 utterances in 4 intents" in press(browser_of(expert), labelled, "train").text
    tried = browser_of(viewer).post(reverse("try_sentence", args=[labelled.pk]), {"text": "my parcel is lost"})
    guesses = tried.context["guesses"]
    assert tried.context["prediction"].intent == "delivery"
    assert guesses[0][1] == labelled.intents.get(name="delivery") and len(guesses) == 3
    assert guesses[0][0].confidence > 0.5 > guesses[1][0].confidence


def test_what_is_out_of_scope_gets_none_of_these(labelled, admin, browser_of):
    jokes = "text,intent\ntell me a joke,chat\nknow a good joke,chat\nanother joke please,chat\none more joke,chat"
    load(labelled, admin, jokes, out_of_scope=["chat"])
    press(browser_of(admin), labelled, "train")
    assert (
        "None of these" in browser_of(admin).post(reverse("try_sentence", args=[labelled.pk]), {"text": "a joke"}).text
    )


def test_the_downloaded_model_predicts_as_the_page_does(labelled, admin, browser_of):
    labelled.synonyms.create(value="parcel", synonyms=["colis"])
    press(browser_of(admin), labelled, "train")
    response = browser_of(admin).get(reverse("download_classifier", args=[labelled.pk]))
    assert response["Content-Disposition"] == 'attachment; filename="shop.safetensors"'
    texts = ["colis", "new password"]
    predictions = Classifier.from_bytes(response.getvalue()).predict(texts)
    assert predictions == predicting.predict(labelled, texts)
    assert [prediction.intent for prediction in predictions] == ["delivery", "password"]


def test_training_leaves_out_doubtful_predictions_and_junk(labelled, admin):
    decisions.set_aside(labelled, admin, [find(labelled, "i want a refund").pk], State.JUNK)
    work(labelled)
    for text, confidence in (("refund my money", 0.5), ("my parcel is late", 0.95)):
        labelled.utterances.filter(text=text).update(origin=Origin.PREDICTION, confidence=confidence)
    predicting.request(labelled, "train")
    work(labelled)
    report = predicting.training(labelled)
    assert (report["examples"], report["predicted"], report["left_out"]) == (22, 1, 1)


def test_two_intents_with_one_title_stay_two(labelled):
    labelled.intents.filter(name="delivery").update(name="", suggested_name="refund")
    predicting.request(labelled, "train")
    work(labelled)
    assert [p.intent for p in predicting.predict(labelled, ["i want a refund", "late parcel"])] == [
        "refund",
        "refund 2",
    ]


def test_training_again_takes_in_what_changed(labelled, admin, browser_of):
    browser, changed = browser_of(admin), "has changed since"
    assert changed not in press(browser, labelled, "train").text
    assert predicting.predict(labelled, ["late parcel"])[0].intent == "delivery"
    decisions.name(labelled, admin, labelled.intents.get(name="delivery"), "shipping")
    assert changed in browser.get(reverse("classifier", args=[labelled.pk])).text
    assert changed not in press(browser, labelled, "train").text
    assert predicting.predict(labelled, ["late parcel"])[0].intent == "shipping"
    say(labelled, admin, "where is my parcel", "my parcel is late", "same")
    assert changed in browser.get(reverse("classifier", args=[labelled.pk])).text


@pytest.mark.parametrize("button", ["train", "validate"])
def test_too_few_labels_are_explained_without_a_failed_job(empty, admin, browser_of, button):
    load(empty, admin, "text,intent\nhello,greet\nhi there,greet")
    response = browser_of(admin).post(reverse(button, args=[empty.pk]))
    assert response.status_code == 400 and "two intents" in response.text
    assert not empty.jobs.filter(kind=button).exists()


@pytest.mark.parametrize(
    ("texts", "words"), [(["a"], "Train one"), (["a"] * 1001, "at most"), (["a" * 10_001], "10000")]
)
def test_predict_refuses_in_words(empty, texts, words):
    with pytest.raises(Refused, match=words):
        predicting.predict(empty, texts)


def test_the_page_waits_quietly_for_its_job(labelled, admin, browser_of):
    browser, page = browser_of(admin), reverse("classifier", args=[labelled.pk])
    browser.post(reverse("validate", args=[labelled.pk]))
    assert "?waiting=validate" in browser.get(page).text
    assert browser.get(page, {"waiting": "validate"}, headers={"HX-Request": "true"}).status_code == 204
    work(labelled)
    assert 'id="accuracy"' in browser.get(page, {"waiting": "validate"}, headers={"HX-Request": "true"}).text


def test_validation_leads_from_a_confusion_to_its_utterances(labelled, admin, browser_of):
    stray = "<b>parcel</b> is late, where is the parcel"
    load(labelled, admin, f'text,intent\n"{stray}",refund\nthank you,thanks')
    browser = browser_of(admin)
    shown = press(browser, labelled, "validate")
    report, refund, delivery = (
        shown.context["validation"],
        *(labelled.intents.get(name=n) for n in ("refund", "delivery")),
    )
    assert "not business relevance" in shown.text and "1 intent has a single utterance" in shown.text
    assert report["examples"] == 25 and 0.8 < report["accuracy"] <= 24 / 25
    assert shown.context["page"][0]["intent"] in (refund, delivery)
    confused = reverse("confused", args=[labelled.pk, refund.pk, delivery.pk])
    assert confused in shown.text and refund.get_absolute_url() in shown.text
    assert "&lt;b&gt;parcel&lt;/b&gt; is late" in browser.get(confused).text

    after = browser.post(f"{confused}move/", {"ids": [find(labelled, stray).pk]}, follow=True)
    assert find(labelled, stray).intent == delivery and "is late" not in after.text
    decisions.merge(labelled, admin, refund, delivery)
    assert confused not in browser.get(reverse("classifier", args=[labelled.pk])).text
