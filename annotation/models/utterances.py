"""Utterances and intents, as they stand. Their labels and names are derived: see `annotation.labels`."""

from __future__ import annotations

import unicodedata

from django.db import models
from django.urls import reverse
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from annotation.models.projects import Project

COLOURS = 18  # the stylesheet has as many hues


class Origin(models.TextChoices):
    """Where a label comes from, strongest first."""

    DECISION = "decision", _("Confirmed")
    IMPORT = "import", _("Imported")
    ANSWERS = "answers", _("From answers")
    PREDICTION = "prediction", _("Predicted")


FIXED = (Origin.DECISION, Origin.IMPORT)  # no refit changes these


class State(models.TextChoices):
    ACTIVE = "active", _("In use")
    JUNK = "junk", _("Junk")
    OUT_OF_SCOPE = "out_of_scope", _("Out of scope")
    REMOVED = "removed", _("Import undone")


def fold(text: str) -> str:
    """The form in which words are searched: without case or accents, which SQLite cannot ignore by itself."""
    if text.isascii():
        return text.lower()
    return "".join(c for c in unicodedata.normalize("NFKD", text.casefold()) if not "\u0300" <= c <= "\u036f")


class IntentQuerySet(models.QuerySet["Intent"]):
    def with_sizes(self) -> IntentQuerySet:
        """Add `size`, and `confirmed`: how many of those a person placed."""
        shown = models.Q(utterances__pk__lte=models.F("project__last_utterance"))
        return self.annotate(  # type: ignore[no-redef]
            size=models.Count("utterances", filter=shown),
            confirmed=models.Count("utterances", filter=shown & ~models.Q(utterances__origin=Origin.PREDICTION)),
        )


class Intent(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="all_intents")
    colour = models.IntegerField(default=0)

    # Replayed from decisions and imports.
    name = models.TextField(blank=True)
    description = models.TextField(blank=True)
    examples = models.JSONField(default=list, help_text="The utterances that were on screen when it was named.")
    merged_into = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")
    deleted = models.BooleanField(default=False)

    # Written by refits.
    suggested_name = models.TextField(blank=True)
    keywords = models.JSONField(default=list)
    typical = models.ForeignKey("Utterance", models.SET_NULL, null=True, related_name="+")

    objects = IntentQuerySet.as_manager()
    size: int  # set by `with_sizes`
    confirmed: int

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("intent", args=[self.project_id, self.pk])

    @property
    def title(self) -> str:
        return self.name or self.suggested_name or gettext("Intent %(number)s") % {"number": self.pk}

    @classmethod
    def create_many(cls, project: Project, count: int) -> list[Intent]:
        """Nameless intents in the colours that come next."""
        first = cls.objects.filter(project=project).count() if count else 0
        return cls.objects.bulk_create(cls(project=project, colour=(first + n) % COLOURS) for n in range(count))


class UtteranceQuerySet(models.QuerySet["Utterance"]):
    def active(self) -> UtteranceQuerySet:
        return self.filter(state=State.ACTIVE)

    def containing(self, words: str) -> UtteranceQuerySet:
        return self.filter(*(models.Q(folded__contains=word) for word in fold(words).split()))


class Utterance(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="all_utterances")
    key = models.CharField(max_length=32, help_text="A digest of the imported text, less case, spacing and markup.")
    text = models.TextField()
    folded = models.TextField()
    corrected = models.BooleanField(default=False)

    state = models.CharField(max_length=12, choices=State, default=State.ACTIVE)
    intent = models.ForeignKey(Intent, models.SET_NULL, null=True, related_name="utterances", db_index=False)
    origin = models.CharField(max_length=10, choices=Origin, blank=True)
    confidence = models.FloatField(null=True)
    group = models.BigIntegerField(null=True, help_text="The first utterance that the last refit knew it was tied to.")

    objects = UtteranceQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "key"], name="one_utterance_per_text")]
        indexes = [models.Index(fields=["intent", "confidence", "origin"], name="least_sure_first")]

    def __str__(self) -> str:
        return f"utterance {self.pk}"
