"""The OpenAPI schema is valid, and true of the API. FUZZ_EXAMPLES makes a longer run; FUZZ_JOBS runs jobs too."""

import os
from itertools import cycle

import pytest
import schemathesis
from django.core.handlers.wsgi import WSGIHandler
from django.core.signals import request_finished, request_started
from django.db import close_old_connections, transaction
from drf_spectacular.drainage import GENERATOR_STATS
from drf_spectacular.validation import validate_schema
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance, status_code_conformance

from annotation import predicting, team
from annotation.api import docs
from annotation.api.authentication import issue
from annotation.jobs.runner import run_pending
from annotation.models import Job, Project
from tests.app.exchange import api, do_a_bit_of_everything, export
from tests.app.helpers import work

EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", 3))  # of each operation
RUN_JOBS = "FUZZ_JOBS" in os.environ
CHECKS = [not_a_server_error, status_code_conformance, response_schema_conformance]


def test_the_schema_is_valid_and_needs_a_login(admin, client, browser_of):
    assert (client.get("/api/v1/schema/").status_code, client.get("/api/v1/docs/").status_code) == (401, 302)
    document = api(admin).get("schema/").json()
    validate_schema(document)
    assert not GENERATOR_STATS, "drf-spectacular could not work something out"
    page = browser_of(admin).get("/api/v1/docs/").text
    names = [operation["operationId"] for path in document["paths"].values() for operation in path.values()]
    assert [name for name in names if f'id="{name}"' not in page] == []


@pytest.fixture
def kept_connection():
    """As in Django's test client: a request must not close the connection that holds the test's transaction."""
    for signal in (request_started, request_finished):
        signal.disconnect(close_old_connections)
    yield
    for signal in (request_started, request_finished):
        signal.connect(close_old_connections)


def real_ids(project):
    """By the name of a resource or a field. Random ids would stop every request at the first look-up."""
    tables = {
        "utterances utterance left right examples strangers": project.utterances,
        "intents intent target": project.all_intents,
        "answers answer": project.answers,
        "decisions decision": project.decisions,
        "imports import_id since": project.imports,
        "exports": project.jobs.filter(kind="export"),
        **{name: getattr(project, name) for name in ("findings", "members", "invitations", "synonyms", "jobs")},
    }
    return {
        name: cycle(list(rows.order_by("pk").values_list("pk", flat=True)))
        for names, rows in tables.items()
        for name in names.split()
    }


def with_real_ids(value, ids, name=None):
    if isinstance(value, dict):
        return {key: with_real_ids(inner, ids, key) for key, inner in value.items()}
    if isinstance(value, list):
        return [with_real_ids(inner, ids, name) for inner in value]
    return next(ids[name]) if name in ids and type(value) is int and 0 < value < 2**63 else value


def test_schemathesis_finds_no_server_error(empty, admin, expert, kept_connection):
    do_a_bit_of_everything(empty, admin, expert)
    team.invite(empty, admin, 1)
    predicting.request(empty, "train")
    work(empty)
    export(empty, format="rasa")
    ids, token, statuses = real_ids(empty), issue(admin, "fuzzer"), set()
    schema = schemathesis.openapi.from_dict(docs.schema())
    schema.app = WSGIHandler()

    for operation in (result.ok() for result in schema.get_all_operations()):

        @settings(
            max_examples=EXAMPLES,
            derandomize=True,
            database=None,
            deadline=None,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        )
        @given(st.one_of(operation.as_strategy(mode) for mode in schemathesis.GenerationMode))
        def send(case):
            case.query, case.body = with_real_ids(case.query, ids), with_real_ids(case.body, ids)
            if case.path_parameters:
                case.path_parameters["project"] = empty.pk
                if "id" in case.path_parameters:
                    case.path_parameters["id"] = next(ids[case.operation.tags[0]])
            with transaction.atomic():
                reply = case.call_and_validate(headers={"Authorization": f"Bearer {token}"}, checks=CHECKS)
                statuses.add(reply.status_code)
                if RUN_JOBS:  # nor may what was accepted crash a job
                    Project.objects.update(words_only=True)  # or a random name would be looked up as a model
                    run_pending()
                    assert not Job.objects.filter(error__regex=r"^\w+Error: ").values_list("error")
                transaction.set_rollback(True)

        send()
    assert statuses >= {200, 201, 202, 204, 400}
