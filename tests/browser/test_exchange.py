import pytest
from playwright.sync_api import expect

from annotation import formats
from tests.app.exchange import RASA
from tests.browser.test_team import assert_accessible

MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture
def trips(server):
    project = server.admin.import_file("nlu.yml", RASA.encode())
    server.admin.import_file("more.csv", f"text,intent\n{MARKUP},pay bill\n".encode(), project)
    server.admin.export(project)  # returns once both imports are in
    return project


def download(page, control):
    with page.expect_download() as started:
        control.click()
    return started.value.path().read_bytes()


def test_an_admin_sees_what_changes_then_downloads(page, trips):
    page.goto(f"{trips}exports/")
    page.get_by_label("Watson CSV").check()
    expect(page.get_by_label("Only those with a confidence")).to_be_checked()
    page.get_by_role("button", name="Prepare the file").click()
    page.get_by_text("Watson does not allow this intent name").click()
    expect(page.get_by_text("pay bill → pay_bill")).to_be_visible()
    assert_accessible(page)
    assert f"{MARKUP},pay_bill".encode() in download(page, page.get_by_role("link", name="Download"))

    page.get_by_role("link", name="Update your bot").click()
    page.get_by_label("Your bot’s file").set_input_files({"name": "nlu.yml", "mimeType": "", "buffer": RASA.encode()})
    expect(page.get_by_role("heading", name="nlu-updated.yml")).to_be_visible()
    assert_accessible(page)
    assert formats.read(download(page, page.get_by_role("button", name="Download"))).records[-1].text == MARKUP


def test_the_tokens_page_and_the_api_reference_are_whole_and_accessible(page):
    page.goto("/account/tokens/")
    page.get_by_label("What will use it?").fill(MARKUP)
    page.keyboard.press("Enter")
    expect(page.get_by_role("rowheader", name=MARKUP)).to_be_visible()
    assert page.get_by_label("Token", exact=True).input_value().startswith("ilm_")
    assert_accessible(page)
    page.get_by_role("link", name="API reference").click()
    page.get_by_text("Start an export.").click()
    expect(page.locator("#exports_create").get_by_role("rowheader", name="min_confidence")).to_be_visible()
    assert_accessible(page)
