import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.harness import demo_labels

MARKUP = "<img src=x onerror=alert(1)>"


def assert_accessible(page):
    violations = Axe().run(page).response["violations"]
    assert not [(v["id"], v["nodes"][0]["html"]) for v in violations if v["impact"] in ("serious", "critical")]


def test_naming_goes_from_one_intent_to_the_next_and_a_refit_leaves_the_typing_alone(page, server, demo):
    page.goto(f"{demo}intents/")
    rows = page.locator(".intent-row")
    expect(rows.first).to_be_visible()
    total, suggested = rows.count(), rows.nth(1).locator("[name=name]").get_attribute("placeholder")
    page.keyboard.press("n")
    page.keyboard.type("first\n\n")
    expect(rows.locator("h2")).to_have_text(["first", suggested])
    page.keyboard.type("FIR")
    page.evaluate("document.addEventListener('refitted', () => (document.title = 'refitted'))")
    pair, truth = server.admin.pair(demo), demo_labels()
    expect(page.locator("#status")).to_have_attribute("data-seen", re.compile(":"))
    server.admin.answer(demo, pair, truth[pair[1]] == truth[pair[2]])
    expect(page).to_have_title("refitted")
    page.keyboard.type("ST\n")
    expect(rows.nth(2).locator("[name=name]")).to_have_value("FIRST")
    expect(rows).to_have_count(total)
    assert_accessible(page)
    page.get_by_role("button", name="Merge the two").click()
    expect(page.locator(".toast")).to_contain_text(re.compile("Merged .* into first"))
    expect(page.locator("#unnamed")).not_to_have_text(f"To name {total}")


def test_checking_a_screenful_moving_and_undoing_by_keyboard(page, demo):
    page.goto(f"{demo}intents/")
    expect(page.locator(".size").first).to_be_visible()
    page.locator(".size").first.click()
    page.wait_for_url(re.compile(r"/intents/\d+/$"))
    page.keyboard.press("c")
    page.wait_for_url("**/check/")
    stranger = page.locator(".screenful .utterance").nth(1).inner_text()
    page.keyboard.press("2")
    assert_accessible(page)
    page.keyboard.press("Enter")
    page.keyboard.press("Enter")
    expect(page.locator(".toast")).to_contain_text(re.compile("Confirmed 9 utterances in .*, and took 1 out"))
    expect(page.locator("#listing")).not_to_contain_text(stranger)

    page.goto(f"{demo}utterances/")
    page.keyboard.press("/")
    page.keyboard.type("password")
    page.wait_for_url(re.compile("q=password"))
    page.locator("input.select").nth(0).click()
    page.locator("input.select").nth(2).click(modifiers=["Shift"])
    assert_accessible(page)
    page.keyboard.press("m")
    page.keyboard.type("locked out\n")
    moved = page.locator("#listing").get_by_role("link", name="locked out", exact=True)
    expect(moved.nth(2)).to_be_visible()
    expect(page.locator("#selection")).to_be_hidden()
    page.keyboard.press("u")
    expect(moved).to_have_count(0)
    page.goto(f"{demo}history/")
    expect(page.locator(".entry")).to_contain_text(["Created locked out with 3 utterances", "Confirmed 9"])
    expect(page.locator(".entry")).to_have_count(2)
    assert_accessible(page)


@pytest.fixture
def marked_up(server):
    rows = [f"{MARKUP} {text},{MARKUP}{intent}" for text, intent in demo_labels().items() if "," not in text][::10]
    return server.admin.import_file("bot.csv", "\n".join(["text,intent", *rows]).encode()), len(rows)


def test_the_map_shows_markup_as_text_and_its_lasso_selects(page, marked_up):
    project, count = marked_up
    page.goto(f"{project}overview/")
    canvas = page.locator("#map canvas")
    expect(canvas).to_be_visible()
    canvas.press("ArrowRight")
    expect(page.locator("#tip .utterance")).to_contain_text(MARKUP)
    expect(page.locator("#tip .intent")).to_contain_text(MARKUP)
    text = page.locator("#tip .utterance").inner_text()
    canvas.press("Space")
    expect(page.locator("#sample li")).to_have_text([text])
    assert_accessible(page)
    page.keyboard.press("j")
    expect(page.locator(".toast")).to_contain_text(MARKUP)
    expect(page.locator(".figures")).to_contain_text(f"Utterances in intents{count - 1}")

    page.reload()
    expect(canvas).to_be_visible()
    canvas.scroll_into_view_if_needed()
    box = canvas.bounding_box()
    page.keyboard.press("l")
    for corner, (x, y) in enumerate([(0.005, 0.01), (0.995, 0.01), (0.995, 0.99), (0.005, 0.99)]):
        page.mouse.move(box["x"] + x * box["width"], box["y"] + y * box["height"])
        if not corner:
            page.mouse.down()
    page.mouse.up()
    expect(page.locator("#selection strong")).to_have_text(f"Selected: {count - 1}")
    expect(page.locator("#sample li").first).to_contain_text(MARKUP)
    expect(page.locator("img[src=x]")).to_have_count(0)


def test_rearranging_an_intent_through_its_dialogs(page, marked_up):
    def submit(key, text, says):
        page.keyboard.press(key)
        page.keyboard.type(text)
        page.locator("dialog[open] .primary").click()
        expect(page.locator(".toast")).to_contain_text(says)

    page.goto(f"{marked_up[0]}intents/")
    expect(page.locator(".size").first).to_be_visible()
    page.locator(".size").first.click()
    page.wait_for_url(re.compile(r"/intents/\d+/$"))
    submit("r", "parcels", "Named an intent parcels")
    expect(page.locator("h1")).to_have_text("parcels")
    submit("e", "It is on its way.", "Described parcels")
    expect(page.locator(".about")).to_contain_text("It is on its way.")
    page.get_by_role("button", name="Details and correction").first.click()
    page.locator("#details textarea").fill("reworded")
    page.locator("#details .primary").click()
    corrected = page.locator("li.line", has_text="reworded")
    expect(corrected).to_contain_text(f"Original: {MARKUP}")
    corrected.get_by_role("checkbox").check()
    submit("s", "letters", "Split “reworded” off parcels into letters")
    expect(corrected).to_have_count(0)
    page.keyboard.press("g")
    page.keyboard.type("lett\n")
    expect(page.locator("h1")).to_have_text("letters")
    expect(page.locator(".toast")).to_contain_text("Merged parcels into letters")

    page.goto(f"{marked_up[0]}utterances/?q=reworded")
    page.keyboard.press("a")
    page.get_by_role("button", name="Erase…").click()
    page.get_by_label("I understand").check()
    page.get_by_role("button", name="Erase for good").click()
    expect(page.locator("#listing")).to_contain_text("No utterance matches")
