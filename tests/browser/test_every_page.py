"""Every page that links lead to, in a project full of markup: accessible, and with the markup shown as text."""

import csv
import io
import re
from urllib.parse import parse_qsl, urlsplit

import pytest
from axe_playwright_python.sync_playwright import Axe

from tests.harness import demo_labels, wait_for

MARKUP = '<img src=x class=injected>"><b class=injected>'
NOT_PAGES = re.compile(r"download|/changes/|schema|\.json|/map/")


@pytest.fixture(scope="module")
def project(server):
    admin, labels, content = server.admin, demo_labels(), io.StringIO()
    intents = sorted(set(labels.values()))
    rows = [
        (f"{text} {MARKUP}", "" if n % 3 == 0 else f"{intents[0] if n % 40 == 1 else intent} {MARKUP}")
        for n, (text, intent) in enumerate(labels.items())
    ]
    csv.writer(content).writerows([("text", "intent"), *rows, ("أين طلبي؟ لم يصل بعد", "")])
    project = admin.import_file(f"{MARKUP}.csv", content.getvalue().encode(), name=MARKUP, trusted="yes")
    for turn in range(6):
        admin.post(
            f"{project}answer/give/",
            ticket=admin.pair(project)[0],
            choice=["same", "different"][turn % 2],
            comment=MARKUP,
        )
    admin.post(f"{project}answer/give/", ticket=admin.pair(project)[0], choice="junk-1")
    admin.export(project, format="rasa")
    wait_for(lambda: re.search(r'id="review-count"[^>]*>\d', admin.get(f"{project}status/").text), pause=0.5)
    return project


def kind_of(address):
    """Pages that differ only in which intent, row or page they show are one kind."""
    parts = urlsplit(address)
    query = [(key, value) for key, value in parse_qsl(parts.query) if key in ("tab", "group", "view")]
    return re.sub(r"\d+", "N", parts.path), *query


@pytest.mark.parametrize(
    "options",
    [
        {"viewport": {"width": 1280, "height": 800}},
        {"viewport": {"width": 375, "height": 740}, "color_scheme": "dark", "locale": "fr"},
    ],
    ids=["wide", "narrow, dark and French"],
)
def test_every_page(new_page, server, project, options):
    page, axe, faults = new_page(server, server.admin, **options), Axe(), []
    waiting, seen = [f"{project}answer/", "/", "/login/", "/api/v1/docs/"], set()
    while waiting:
        address = waiting.pop(0)
        if kind_of(address) in seen or NOT_PAGES.search(address):
            continue
        seen.add(kind_of(address))
        assert page.goto(address).ok, address
        faults += [
            (address, violation["id"], [node["target"] for node in violation["nodes"][:3]])
            for violation in axe.run(page).response["violations"]
            if violation["impact"] in ("serious", "critical")
        ]
        if page.locator(".injected").count():
            faults.append((address, "markup became elements"))
        if page.evaluate("document.documentElement.scrollWidth > innerWidth"):
            faults.append((address, "scrolls sideways"))
        links = page.eval_on_selector_all("a[href]", "links => links.map(link => link.href)")
        paths = [link.removeprefix(server.url).split("#")[0] for link in links if link.startswith(server.url)]
        waiting += [path for path in paths if path.startswith(project) or not re.match(r"/projects/\d", path)]
    assert faults == []
    assert len(seen) > 25
