"""A new user's whole path, from the one-time link to the exported set."""

import csv
from collections import Counter

from playwright.sync_api import expect

from tests.harness import PASSWORD, Server, demo_labels


def download(page):
    page.get_by_role("button", name="Prepare the file").click()
    with page.expect_download() as started:
        page.get_by_role("link", name="Download").click()
    with started.value.path().open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_from_the_first_start_to_an_export(new_page, tmp_path):
    truth = demo_labels()
    with Server(tmp_path) as server:
        page = new_page(server)
        page.goto(server.setup_link)
        page.get_by_label("Username").fill("admin")
        for field in ("password1", "password2"):
            page.locator(f"[name={field}]").fill(PASSWORD)
        page.get_by_role("button", name="Create the account").click()
        page.get_by_role("button", name="Try the demo").click()

        def shown():
            expect(page.locator("#question")).to_be_visible()
            return page.locator(".side .utterance").all_text_contents()

        def press(key, count):
            ticket = page.locator("[name=ticket]").input_value()
            page.keyboard.press(key)
            expect(page.locator(f"[name=ticket][value='{ticket}']")).to_have_count(0)
            expect(page.locator("#answered")).to_contain_text(f"{count} answer")

        def answer(counts):
            for count in counts:
                left, right = shown()
                press("s" if truth[left] == truth[right] else "d", count)

        first = shown()
        press("n", 1)
        press("u", 0)
        assert shown() == first
        press("2", 0)
        answer(range(1, 21))

        page.get_by_role("link", name="Intents", exact=True).click()
        largest = page.locator(".intent-row").first
        largest.get_by_role("textbox").fill("My first intent")
        page.keyboard.press("Enter")
        expect(page.get_by_role("link", name="My first intent", exact=True)).to_be_visible()
        page.get_by_role("link", name="Answer", exact=True).click()
        answer(range(21, 61))

        page.get_by_role("link", name="Export", exact=True).click()
        rows = download(page)
        assert {row["text"] for row in rows} == set(truth)
        assert {row["origin"] for row in rows} == {"answers", "prediction", "decision"}
        assert [row["intent"] for row in rows if row["text"] == first[1]] == [""]
        assert all(0 <= float(row["confidence"]) <= 1 for row in rows if row["intent"])
        members = Counter(truth[row["text"]] for row in rows if row["intent"] == "My first intent")
        assert members.most_common(1)[0][1] > members.total() / 2

        page.get_by_role("navigation", name="What to export").get_by_role("link", name="Answers").click()
        constraints = download(page)
        assert len(constraints) == 60
        assert {"MUST-LINK", "CANNOT-LINK"} <= {cell for row in constraints for cell in row.values()}
        page.close()  # before the server goes, or its polls would log errors
