"""What the worker computes. All of it can be thrown away and rebuilt."""

from __future__ import annotations

from django.contrib.auth.models import User
from django.db import models
from django.utils import timezone

from annotation.models.log import Answer
from annotation.models.projects import Project
from annotation.models.utterances import Intent, Utterance


class Vector(models.Model):
    """An utterance's sentence embedding, in half precision, so that no text is encoded twice."""

    utterance = models.OneToOneField(Utterance, models.CASCADE, primary_key=True, related_name="vector")
    encoder = models.CharField(max_length=500)
    data = models.BinaryField()


class Pair(models.Model):
    """A question in the queue."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="pairs")
    left = models.ForeignKey(Utterance, models.CASCADE, related_name="+", db_index=False)
    right = models.ForeignKey(Utterance, models.CASCADE, related_name="+")
    rank = models.IntegerField(default=0)
    recheck = models.BooleanField(default=False, help_text="Asked although its answer follows from others.")
    blind = models.BooleanField(default=False, help_text="Answered once already, and waiting for a second expert.")
    apart = models.JSONField(default=list, help_text="Groups in the queue known to differ from this pair's groups.")
    holder = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    held_until = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["left", "right"], name="one_place_in_the_queue")]


class Progress(models.Model):
    """The engine's estimate after a number of answers."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="progress")
    answers = models.IntegerField()
    intents = models.IntegerField()
    accuracy = models.FloatField()
    low = models.FloatField()
    high = models.FloatField()
    gain = models.FloatField()
    can_stop = models.BooleanField()
    error_rates = models.JSONField(default=dict, help_text="By user id.")
    created = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "answers"], name="one_estimate_per_count")]


class FindingQuerySet(models.QuerySet["Finding"]):
    def open(self) -> FindingQuerySet:
        return self.filter(settled=False)


class Finding(models.Model):
    """Something that a person should look at. `annotation.findings` lists the kinds."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="findings")
    kind = models.CharField(max_length=20)
    key = models.CharField(max_length=100, help_text="The same whenever the same thing is found again.")
    settled = models.BooleanField(default=False, help_text="Whether a standing decision names its key.")
    score = models.FloatField(default=1)
    utterance = models.ForeignKey(Utterance, models.CASCADE, null=True, related_name="findings")
    intent = models.ForeignKey(Intent, models.CASCADE, null=True, related_name="+")
    suggestion = models.ForeignKey(Intent, models.CASCADE, null=True, related_name="+")
    answer = models.ForeignKey(Answer, models.CASCADE, null=True, related_name="findings")
    details = models.JSONField(default=dict)

    objects = FindingQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "key"], name="one_finding_per_key")]
        indexes = [models.Index(fields=["project", "settled", "kind"], name="inbox")]
