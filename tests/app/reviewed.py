"""Data whose findings are beyond doubt, even by words alone."""

from itertools import product

from annotation import findings
from annotation.models import Finding
from tests.app.helpers import find

OPENINGS = ["", "hello, ", "please, ", "quick question: "]
WORDINGS = {
    "delivery": "where is my parcel|track my parcel delivery|parcel delivery is late|when is the parcel delivery",
    "refund": "refund my money|i want a money refund|give the money back as a refund|money refund is missing",
    "password": "reset my login password|forgot the login password|login password fails|new login password needed",
    "hours": "shop opening hours|opening hours on sunday|holiday opening hours|what are the opening hours",
    "voucher": "gift voucher code rejected|redeem gift voucher code|gift voucher code expired|buy gift voucher code",
}


def texts(intent):
    return [opening + wording for opening, wording in product(OPENINGS, WORDINGS[intent].split("|"))]


def table(rows):
    return "text,intent\n" + "\n".join(f'"{text}",{intent}' for text, intent in rows)


MISLABELLED = "refund my money please"
TRAINING = table([*((t, name) for name in WORDINGS if name != "voucher" for t in texts(name)), (MISLABELLED, "hours")])
LOG = table((text, "") for text in [*texts("voucher"), "track my parcel now", "forgot the login password again"])


def named(project, name):
    return project.intents.get(name=name)


def doubt(project, text, suggestion, kind=findings.MISLABELLED, score=0.9):
    """A finding on an utterance's label, as the audit would store it."""
    utterance = find(project, text)
    return Finding.objects.create(
        project=project,
        kind=kind,
        key=findings.key(findings.DOUBT_KEY, utterance=utterance.pk),
        score=score,
        utterance=utterance,
        intent=utterance.intent,
        suggestion=named(project, suggestion),
    )
