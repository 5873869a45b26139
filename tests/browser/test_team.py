import re

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.harness import PASSWORD, ROOT

MARKUP = "<img src=x onerror=alert(1)>"


def assert_accessible(page):
    violations = Axe().run(page).response["violations"]
    serious = [v for v in violations if v["impact"] in ("serious", "critical")]
    assert not [(v["id"], v["nodes"][0]["html"]) for v in serious]


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def texts(page):
    expect(page.locator(".side .utterance")).to_have_count(2)
    return page.locator(".side .utterance").all_inner_texts()


def test_a_newcomer_joins_by_a_link_and_answers_beside_the_admin(server, page, new_page, demo):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.goto(f"{demo}team/")
    page.keyboard.press("i")
    assert_accessible(page)
    press(page, "Make a link")
    press(page, "Copy the link")
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    expect(page.locator("#invitations tr")).to_have_count(1)

    other = new_page(server)
    other.goto(page.evaluate("navigator.clipboard.readText()"))
    assert_accessible(other)
    other.get_by_label("Username").fill("newcomer")
    for field in other.locator("[type=password]").all():
        field.fill(PASSWORD)
    press(other, "Create an account and join")
    page.goto(f"{demo}answer/")
    for count in (1, 2, 3):
        assert texts(page) != texts(other)
        for person in (page, other):
            person.keyboard.press("n")  # "Not sure" never goes to a second expert
        for person in (page, other):
            expect(person.locator("#answered")).to_contain_text(f"{count} answer")

    page.goto(f"{demo}team/")
    expect(page.get_by_role("row", name="newcomer").get_by_role("cell").first).to_have_text("3")
    expect(page.locator("#invitations")).to_be_hidden()
    assert_accessible(page)
    press(page, "Manage newcomer")
    press(page, "Make a link for a new password")
    other.goto(page.locator("#link input").input_value())
    for field in other.locator("[type=password]").all():
        field.fill("another long password")
    press(other, "Set the password and log in")
    expect(other.locator(".toast")).to_contain_text("Your new password is set")


def test_settings_from_renaming_to_deleting(page, demo):
    page.goto(f"{demo}settings/advanced/")
    expect(page.get_by_label("Sampling of pairs")).to_be_hidden()
    page.get_by_label("A published method").check()
    page.locator("#clustering").get_by_label("Number of clusters").fill("1")
    page.locator("#clustering").get_by_role("button", name="Save").click()
    expect(page.get_by_role("alert")).to_contain_text("from 2 to 500")
    assert_accessible(page)

    page.get_by_role("link", name="General").click()
    page.get_by_label("Project name").fill(MARKUP)
    press(page, "Save")
    expect(page.locator(".toast")).to_have_text("Saved.")
    assert_accessible(page)
    press(page, "Archive the project")
    expect(page.get_by_label("Project name")).to_be_disabled()
    press(page, "Delete the project")
    page.get_by_label(f"type its name: {MARKUP}").fill(MARKUP)
    page.keyboard.press("Enter")
    expect(page.locator(".toast")).to_have_text(f"“{MARKUP}” is deleted.")
    expect(page.locator(f'a[href="{demo}"]')).to_have_count(0)


def test_train_try_and_validate(server, page):
    content = (ROOT / "annotation" / "demo" / "utterances.csv").read_text(encoding="utf-8")
    content += "".join(f"where can i park my {vehicle},{MARKUP}\n" for vehicle in ("car", "van", "bike", "truck"))
    project = server.admin.import_file("shop.csv", content.encode(), trusted="yes")
    server.admin.pair(project)
    page.goto(f"{project}test/")
    press(page, "Train a classifier")
    page.get_by_role("textbox", name="Try a sentence").fill("where can i park")
    expect(page.locator(".guesses li").first).to_contain_text(MARKUP)
    press(page, "Measure consistency")
    expect(page.locator("#accuracy")).to_have_text(re.compile(r"\d\d\.\d%"))
    assert_accessible(page)
    page.locator(".confusions").get_by_role("link").first.click()
    expect(page.locator(".confused .utterance").first).to_be_visible()
    assert_accessible(page)
