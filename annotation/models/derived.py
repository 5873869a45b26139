"""What the worker computes. All of it can be thrown away and rebuilt."""

from __future__ import annotations

from django.contrib.auth.models import User
from django.db import models
from django.db.models import Exists, F, OuterRef, Q
from django.db.models.fields.json import KT
from django.db.models.functions import Coalesce
from django.utils import timezone

from annotation.models.log import Answer, Decision
from annotation.models.projects import Project
from annotation.models.utterances import FIXED, Intent, Origin, State, Utterance

ENOUGH_EXAMPLES = 5  # for an intent; the fewest that chatbot platforms commonly ask for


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
        indexes = [models.Index(fields=["project", "rank", "id"], name="queue_order")]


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
        """Those that nobody has settled, less those that other work has overtaken, for as long as it stands."""
        active, decided = Q(utterance__state=State.ACTIVE), Q(utterance__origin=Origin.DECISION)
        unmoved = Q(now=F("own"))
        members = Utterance.objects.filter(intent=OuterRef("intent"))
        others = Utterance.objects.filter(intent=OuterRef("suggestion"))
        standing = Q(intent__merged_into=None, intent__deleted=False)
        heir = Q(suggestion__merged_into__merged_into=None) & ~Q(suggestion__merged_into__deleted=True)
        reachable = Q(suggestion=None) | Q(suggestion__deleted=False) & heir
        as_the_file_says = Q(now=F("other")) & Q(utterance__state=KT("details__state"), utterance__origin__in=FIXED)
        overruled = Decision.objects.live().filter(answer=OuterRef("answer"))
        holds = (
            Q(kind__in=["mislabelled", "ambiguous", "out_of_scope"])
            & (active & unmoved & reachable & ~Q(own=F("other")) & (~decided | Q(details__has_key="decided")))
            | Q(kind="relabelled")
            & (~Q(utterance__state=State.REMOVED) & (~decided | unmoved) & reachable & ~as_the_file_says)
            | Q(kind="two_labels") & (active & ~Q(utterance__origin__in=FIXED))
            | Q(kind="overlap") & (standing & Q(Exists(members), Exists(others), suggestion__merged_into=None))
            | Q(kind="two_topics") & (standing & active & unmoved)
            | Q(kind="too_few")
            & (standing & Q(Exists(members), ~Exists(members.filter(origin__in=FIXED)[ENOUGH_EXAMPLES - 1 :])))
            | Q(kind__in=["proposal", "strays"])
            & (active & ~decided & ~Q(utterance__origin=Origin.ANSWERS, utterance__intent__name__gt=""))
            | Q(answer__isnull=False, answer__withdrawn=None) & ~Exists(overruled)
        )
        # The intents as they stand after a merger, with 0 for none, since NULL equals nothing.
        intents = {
            "now": Coalesce("utterance__intent", 0, output_field=models.BigIntegerField()),
            "own": Coalesce("intent__merged_into", "intent", 0, output_field=models.BigIntegerField()),
            "other": Coalesce("suggestion__merged_into", "suggestion", 0, output_field=models.BigIntegerField()),
        }
        return self.alias(**intents).filter(holds, settled=False)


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
