"""Review, Past answers and Synonyms, by keyboard."""

import pytest
from playwright.sync_api import expect

from tests.app.reviewed import LOG, MISLABELLED, TRAINING, table, texts
from tests.browser.test_curating import assert_accessible
from tests.harness import demo_labels


@pytest.fixture
def bot(server):
    """A labelled project with a log, and a later file that labels three utterances otherwise."""
    project = server.admin.import_file("bot.csv", TRAINING, language="en")
    server.admin.import_file("log.csv", LOG, project)
    server.admin.import_file("later.csv", table((text, "refund") for text in texts("hours")[:3]), project)
    return project


def test_findings_are_settled_by_keyboard(page, bot):
    page.goto(f"{bot}review/?group=labels")
    expect(page.locator("#check")).to_be_enabled()
    subject, done = page.locator("#subject"), page.locator("#done")
    expect(subject).to_have_text(MISLABELLED)
    assert_accessible(page)
    page.keyboard.press("m")
    page.keyboard.type("passw\n")
    expect(done).to_contain_text("password")
    page.keyboard.press("u")
    expect(subject).to_have_text(MISLABELLED)
    page.keyboard.press("a")
    expect(done).to_contain_text("refund")

    page.goto(f"{bot}review/?group=files")
    rows = page.locator("#list .line")
    first, second, third = rows.all_inner_texts()
    page.keyboard.press("x")
    page.keyboard.press("ArrowDown")
    expect(subject).to_have_text(second)
    page.keyboard.press("x")
    expect(page.locator("#ticked")).to_have_text("2")
    page.keyboard.press("k")
    expect(rows).to_have_text([third])
    page.keyboard.press("u")
    expect(rows).to_have_text([first, second, third])

    page.goto(f"{bot}review/?group=proposals")
    members = page.locator(".members [type=checkbox]")
    kept = members.count() - 1
    members.last.uncheck()
    assert_accessible(page)
    page.keyboard.press("e")
    page.keyboard.type("Vouchers\n")
    expect(done).to_contain_text("Vouchers")
    expect(done).to_contain_text(str(kept))


def test_an_answer_is_changed_commented_and_flagged(page, server, demo):
    pair, truth = server.admin.pair(demo), demo_labels()
    server.admin.answer(demo, pair, truth[pair[1]] == truth[pair[2]])
    page.goto(f"{demo}answers/")
    unsure = page.get_by_role("button", name="Not sure")
    unsure.press("Enter")
    expect(unsure).to_have_attribute("aria-pressed", "true")
    expect(unsure).to_be_focused()
    page.get_by_role("button", name="Comment").click()
    page.keyboard.type("<b>Hard</b>\n")
    expect(page.locator(".comment")).to_have_text("<b>Hard</b>")
    page.get_by_role("button", name="Flag").click()
    expect(page.get_by_role("button", name="Flagged")).to_be_visible()
    assert_accessible(page)
    page.goto(f"{demo}review/")
    expect(page.locator(".chain")).to_contain_text("<b>Hard</b>")
    assert_accessible(page)
    page.keyboard.press("k")
    expect(page.get_by_text("Nothing to review")).to_be_visible()


def test_a_synonym_is_added_edited_deleted_and_brought_back(page, demo):
    page.goto(f"{demo}synonyms/")
    page.keyboard.press("n")
    page.keyboard.type("parcel")
    page.keyboard.press("Tab")
    page.keyboard.type("package, box\n")
    words = page.locator("#synonyms .badge")
    expect(words).to_have_text(["package", "box"])
    expect(page.locator("#add [name=value]")).to_have_value("")
    page.get_by_role("button", name="Edit").click()
    page.keyboard.press("End")
    page.keyboard.type(", shipment\n")
    expect(words).to_have_count(3)
    assert_accessible(page)
    page.get_by_role("button", name="Edit").click()
    page.get_by_role("button", name="Delete").click()
    page.get_by_role("button", name="Undo").click()
    expect(words).to_have_text(["package", "box", "shipment"])
