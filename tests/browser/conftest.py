"""Chromium on a real `intentloom serve`. A test fails if a page logs an error or calls another host."""

import pytest
from django.conf import settings
from playwright.sync_api import expect, sync_playwright

from tests.harness import Person, Server, program

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
# htmx logs these when a newer request or leaving the page cancels one. A request that fails logs another line too.
CANCELLED = ("htmx:afterRequest", "htmx:sendAbort")
expect.set_options(timeout=60_000)


# Playwright's event loop must be gone before other tests use Django's database, hence not the session's scope.
@pytest.fixture(scope="package")
def chromium():
    path = program("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture(scope="package")
def server(tmp_path_factory):
    """One install for all these tests, with an admin; each test makes its own project."""
    database = {"DATABASE_URL": settings.POSTGRES.new_database()} if settings.POSTGRES else {}
    with Server(tmp_path_factory.mktemp("serve"), **database) as server:
        server.admin = Person.first_admin(server)
        yield server


@pytest.fixture
def new_page(chromium):
    """Opens a browser of its own on a server, logged in as a `Person` if one is given."""
    problems, contexts = [], []

    def open_page(server, person=None, **options):
        context = chromium.new_context(base_url=server.url, **options)
        contexts.append(context)
        if person:
            context.add_cookies([{"name": n, "value": v, "url": server.url} for n, v in person.http.cookies.items()])
        page = context.new_page()
        page.problems = problems
        page.on("console", lambda message: message.type == "error" and problems.append(message.text))
        page.on("pageerror", lambda error: problems.append(str(error)))
        page.on(
            "request", lambda request: request.url.startswith((server.url, "data:")) or problems.append(request.url)
        )
        return page

    yield open_page
    found = [problem for problem in problems if not problem.startswith(CANCELLED)]
    for context in contexts:
        context.close()
    assert not found


@pytest.fixture
def page(new_page, server):
    return new_page(server, server.admin)


@pytest.fixture
def demo(server):
    """The path of a new demo project whose first pairs are ready."""
    project = server.admin.demo()
    server.admin.pair(project)
    return project
