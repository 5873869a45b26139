"""Helpers of the tests on exports, archives and the API."""

import json

from rest_framework.test import APIClient

from annotation import decisions, exporting, importing, past_answers, synonyms
from annotation.api.authentication import issue
from annotation.exporting import Options
from annotation.models import State
from tests.app.helpers import SHOP, find, load, say, work

RASA = """version: "3.1"
nlu:
- intent: book
  metadata:
    sentiment: neutral
  examples: |
    - fly to [Paris](city) tomorrow
    - book a flight to [NYC]{"entity": "city", "value": "New York"}
    - i need a plane ticket
    - cancel my flight please
- intent: cancel
  examples: |
    - call the whole trip off
    - scrap my booking
- synonym: New York
  examples: |
    - NYC
    - big apple
- regex: flight_number
  examples: |
    - [A-Z]{2}\\d{3}
responses:
  utter_book:
  - text: Where to?
"""


def export(project, **options):
    """The bytes and the report of an export, made by its job."""
    job = exporting.start(project, None, Options(**options))
    work(project)
    job.refresh_from_db()
    return exporting.download(job).read(), job.result


def rows(project, **options):
    return [json.loads(line) for line in export(project, format="jsonl", **options)[0].splitlines()]


def labels(project, **options):
    return [(row["text"], row["intent"]) for row in rows(project, **options)]


def reasons(report, kind="left_out"):
    return {one["reason"]: one["count"] for one in report[kind]}


def intent(project, name):
    return project.intents.get(name=name)


def ids(project, *texts):
    return [find(project, text).pk for text in texts]


def do_a_bit_of_everything(project, admin, expert):
    """Two imports and an undone one, answers that disagree, and most kinds of decision."""
    load(project, admin, RASA, "nlu.yml")
    load(project, admin, "text,channel\n" + "\n".join(f"{text},web" for text in SHOP), "log.csv", trusted=False)
    importing.undo(project, admin, load(project, admin, "text\nthis came by mistake\nso did this", "mistake.csv"))
    load(project, admin, "text,intent\nscrap my booking,book\ni need a plane ticket,cancel", "later.csv")
    say(project, admin, "i want a refund", "refund my money", "same")
    disputed = say(project, expert, "i want a refund", "refund my money", "different")
    past_answers.flag(project, past_answers.comment(project, expert, disputed, "Not the same to me ✋"), True)
    decisions.overrule(project, admin, say(project, expert, "reset my password", "where is my parcel", "same"))
    say(project, admin, "my parcel is late", "track my parcel please", "same")
    work(project)
    hours = find(project, "opening hours on sunday").intent
    decisions.name(project, expert, hours, "Opening hours", ids(project, "opening hours on sunday"))
    decisions.describe(project, expert, hours, "When the shop is open")
    decisions.move(project, admin, ids(project, "cancel my flight please"), intent(project, "cancel"))
    late = decisions.create(project, admin, "Late", ids(project, "my parcel is late")).intent
    lost = decisions.create(project, admin, "Lost", ids(project, "parcel has not arrived")).intent
    decisions.merge(project, admin, lost, late)
    decisions.set_aside(project, expert, ids(project, "late opening hours today"), State.OUT_OF_SCOPE)
    decisions.undo(project, admin, decisions.set_aside(project, expert, ids(project, "need a new password")))
    decisions.correct(project, expert, find(project, "fly to Paris tomorrow"), "I fly to Paris tomorrow")
    relabelled = project.findings.get(kind="relabelled", utterance=find(project, "scrap my booking"))
    decisions.reject(project, admin, [relabelled.key])
    synonyms.save(project, "", "parcel", ["package"])
    work(project)


def api(user, project=None):
    """A client with a new token of the user's. Its paths start at the project, or else at the API's root."""
    root = "/api/v1/" + (f"projects/{project.pk}/" if project else "")

    class Client(APIClient):
        def generic(self, method, path, *args, **kwargs):
            return super().generic(method, root + path, *args, **kwargs)

    return Client(headers={"Authorization": f"Bearer {issue(user, 'test')}"})
