"""Makes the pictures in docs/images from the demo project: python -m docs.screenshots"""

import csv
import io
import shutil
import tempfile

from playwright.sync_api import sync_playwright

from tests.harness import ROOT, Person, Server, demo_labels, wait_for

IMAGES = ROOT / "docs" / "images"
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


def idle(server: Server) -> None:
    wait_for(lambda: not server.rows("SELECT 1 FROM annotation_job WHERE state IN ('queued', 'running')"), 300)


def labelled_file(truth: dict[str, str]) -> bytes:
    """The demo with its model-written labels, every fortieth spoilt so that Review has something to show."""
    names, content = sorted(set(truth.values())), io.StringIO()
    rows = [(t, names[names.index(i) - 1] if n % 40 == 7 else i) for n, (t, i) in enumerate(truth.items())]
    csv.writer(content).writerows([("text", "intent"), *rows])
    return content.getvalue().encode()


def main() -> None:
    truth = demo_labels()
    with tempfile.TemporaryDirectory() as folder, Server(folder) as server, sync_playwright() as playwright:
        admin = Person.first_admin(server)
        demo = admin.demo()
        team = [admin, admin.invite(demo, "expert")]
        for turn in range(90):
            pair = team[turn % 2].pair(demo)
            team[turn % 2].answer(demo, pair, truth[pair[1]] == truth[pair[2]])
            idle(server)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        context = browser.new_context(base_url=server.url, viewport={"width": 1200, "height": 760})
        context.add_cookies([{"name": n, "value": v, "url": server.url} for n, v in admin.http.cookies.items()])
        page = context.new_page()

        def shoot(name: str, address: str = "", full_page: bool = False) -> None:
            if address:
                page.goto(address)
            page.wait_for_timeout(1200)
            page.screenshot(path=IMAGES / f"{name}.png", full_page=full_page)

        shoot("answer", f"{demo}answer/")
        page.goto(f"{demo}intents/")
        for row in page.locator(".intent-row").all()[:3]:
            typical = next(text for text in truth if text in row.inner_text() and len(text) > 12)
            row.get_by_role("textbox").fill(truth[typical].replace("_", " ").capitalize())
            page.keyboard.press("Enter")
            page.wait_for_timeout(500)
        idle(server)
        shoot("intents", f"{demo}intents/")
        shoot("overview", f"{demo}overview/", full_page=True)
        shoot("team", f"{demo}team/")
        page.goto(f"{demo}exports/")
        page.get_by_role("button", name="Prepare the file").click()
        page.get_by_role("link", name="Download").wait_for()
        shoot("export")
        page.goto("/projects/new/")
        page.set_input_files(
            "[name=file]", {"name": "shop.csv", "mimeType": "text/csv", "buffer": labelled_file(truth)}
        )
        page.wait_for_selector("#preview table")
        shoot("import", full_page=True)
        page.get_by_role("button", name="Import", exact=True).click()
        page.get_by_role("link", name="See what to review").click()
        idle(server)
        shoot("review", page.url)


if __name__ == "__main__":
    main()
