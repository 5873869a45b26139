"""No page or endpoint asks the database more often when there is more in it."""

from django.test import Client

from annotation import answering, decisions, exporting, formats, importing, past_answers, predicting, projects, team
from annotation.api.authentication import issue
from annotation.models import Job, Role
from tests.app.conftest import member
from tests.app.everything import address, attempt, furnish, routes
from tests.app.helpers import find, work

MORE = 6  # of everything: a query for each row of any list would add as many
LEEWAY = 3  # a page may show another kind of thing first, and look that up in another way


def grow(project, admin, ids):
    intent = project.intents.get(pk=ids["intent"])
    project.jobs.filter(pk=ids["job"]).update(state=Job.State.CANCELLED)  # dismissed, so that no job has failed
    for n in range(MORE):
        rows = [f"topic{n} word{n} {word},topic {n}" for word in ("one", "two", "three")]
        rows += [f"my parcel number {n} is late,refund mark", f"parcel {n} where,"]
        dataset = formats.read("\n".join(["text,intent", *rows]).encode(), f"{n}.csv")
        importing.start(project, admin, f"{n}.csv", dataset, trusted=True)
    work(project)
    for n in range(MORE):
        expert = member(project, f"expert{n}", Role.EXPERT)
        one, two, stray = (
            find(project, t) for t in (f"topic{n} word{n} one", f"topic{n} word{n} two", f"parcel {n} where")
        )
        for other, verdict in ((two, "different"), (stray, "skip")):
            past_answers.flag(project, answering.answer(project, expert, one.pk, other.pk, verdict, "why")[0], True)
        decisions.move(project, expert, [stray.pk], intent)
        decisions.correct(project, expert, stray, f"where is parcel {n}")
        decisions.name(project, expert, one.intent, f"name {n}")
        project.synonyms.create(value=f"value{n}", synonyms=["other"])
        project.jobs.create(kind="import", state=Job.State.FAILED, author=expert)
        team.invite(project, member(project, f"admin{n}", Role.ADMIN), Role.VIEWER)
        exporting.start(project, expert, exporting.Options())
        projects.create(admin, f"Project {n}", "en")
        issue(admin, f"token {n}")
    project.jobs.filter(state=Job.State.FAILED).update(state=Job.State.CANCELLED)
    predicting.request(project, "validate")
    work(project)


def test_query_counts_do_not_grow_with_the_data(empty, admin):
    ids = furnish(empty, admin, "mark")
    client = Client(headers={"Authorization": f"Bearer {issue(admin, 'test')}"})
    client.force_login(admin, "django.contrib.auth.backends.ModelBackend")
    pages = [route for route in routes() if not {"code", "token"} & {*route.arguments} and "/" not in route.name]

    def counts():
        found = {}
        for route in pages:
            for headers in ({}, {"HX-Request": "true"})[: 1 if route.is_api else 2]:
                response = attempt(lambda: client.get(address(route, ids), headers=headers))  # noqa: B023
                if response.status_code == 200:
                    found[route.name, *headers] = len(response.queries)
        return found

    few = counts()
    grow(empty, admin, ids)
    many = counts()
    assert len(few) > 60 and few.keys() <= many.keys()
    assert not {page: (few[page], many[page]) for page in few if many[page] > few[page] + LEEWAY}
