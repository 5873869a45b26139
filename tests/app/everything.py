"""Every URL of the app, and a project that has one of everything for them to point at."""

from dataclasses import dataclass

from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext
from django.urls import get_resolver, reverse

from annotation import decisions, exporting, past_answers, predicting, team
from annotation.models import Job, Role
from tests.app.conftest import member
from tests.app.helpers import SHOP, load, say, work


@dataclass
class Route:
    name: str
    arguments: list[str]
    methods: list[str]
    is_api: bool


def routes(patterns=None, outer=""):
    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        address = outer + str(pattern.pattern)
        if hasattr(pattern, "url_patterns"):
            yield from routes(pattern.url_patterns, address)
        else:
            actions = getattr(pattern.callback, "actions", ())
            methods = sorted({"get", "post", *actions} - {"head"})
            name = pattern.name or address
            yield Route(name, list(pattern.pattern.converters), methods, bool(actions) or name == "api_schema")


def furnish(project, admin, mark):
    """Fill a project, with `mark` in all that people wrote. The id of one object of each kind."""
    rows = [f"{text} {mark},{intent} {mark}" for text, intent in SHOP.items()]
    batch = load(project, admin, "\n".join(["text,intent", *rows, f"unsorted {mark},", f"spam {mark},"]), f"{mark}.csv")
    first, second, third, *_, spam = project.utterances.order_by("pk")
    expert = member(project, f"expert-{project.pk}", Role.EXPERT)
    decision = decisions.set_aside(project, expert, [spam.pk])
    answer = say(project, expert, first.text, second.text, "same")
    past_answers.flag(project, answer, True)
    export = exporting.start(project, admin, exporting.Options(format="rasa"))
    for kind in ("train", "validate"):
        predicting.request(project, kind)
    work(project)
    return {
        "project": project.pk,
        "batch": batch.pk,
        "utterance": first.pk,
        "another": third.pk,
        "spam": spam.pk,
        "intent": first.intent_id,
        "other": project.intents.get(name=f"refund {mark}").pk,
        "answer": answer.pk,
        "decision": decision.pk,
        "finding": answer.findings.get().pk,
        "synonym": project.synonyms.create(value=mark, synonyms=[f"{mark}s"]).pk,
        "member": member(project, f"leaving-{mark}", Role.VIEWER).memberships.get().pk,
        "invitation": team.invite(project, admin, Role.VIEWER)[0].pk,
        "export": export.pk,
        "job": project.jobs.create(kind="import", state=Job.State.FAILED, error=mark).pk,
    }


# What an argument called `pk` or `job` stands for, by the start of the URL's name.
MEANINGS = {
    "undo_answer": "answer",
    "undo_aside": "decision",
    "imports-": "batch",
    "export": "export",
    "download_export": "export",
    **{f"{kind}s-": kind for kind in "member invitation utterance intent answer decision finding synonym job".split()},  # noqa: SIM905
}


def address(route, ids):
    meant = next((kind for start, kind in MEANINGS.items() if route.name.startswith(start)), "job")
    return reverse(route.name, kwargs={name: ids[meant if name in ("pk", "job") else name] for name in route.arguments})


def attempt(request, afterwards=lambda: None):
    """Make a request and roll back what it did. Its response has `body`, `queries`, `wrote` and `afterwards`."""
    with transaction.atomic():
        connection.queries_log.clear()
        with CaptureQueriesContext(connection) as captured:
            response = request()
            response.body = response.getvalue().decode(errors="replace")
        response.queries = [query["sql"] for query in captured]
        writes = [sql for sql in response.queries if sql.startswith(("INSERT", "UPDATE", "DELETE"))]
        response.wrote = [sql for sql in writes if not sql.startswith('UPDATE "annotation_token" SET "last_used"')]
        response.afterwards = afterwards() if response.wrote else None
        transaction.set_rollback(True)
    return response
