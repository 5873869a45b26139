"""People's work: a log that only grows. Undo marks an entry as withdrawn."""

from __future__ import annotations

from django.contrib.auth.models import User
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from annotation.models.imports import Import
from annotation.models.projects import Project
from annotation.models.utterances import Intent, State, Utterance


class Verdict(models.TextChoices):
    SAME = "same", _("Same")
    DIFFERENT = "different", _("Different")
    SKIP = "skip", _("Not sure")

    @classmethod
    def of(cls, same: bool | None) -> Verdict:
        return cls.SKIP if same is None else cls.SAME if same else cls.DIFFERENT


class AnswerQuerySet(models.QuerySet["Answer"]):
    def live(self) -> AnswerQuerySet:
        return self.filter(withdrawn=None)

    def shown(self) -> AnswerQuerySet:
        """Those that stand, less those on an utterance whose import was undone."""
        return self.live().exclude(left__state=State.REMOVED).exclude(right__state=State.REMOVED)


class Answer(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="answers")
    # The lower id is on the left, so that a pair has one spelling.
    left = models.ForeignKey(Utterance, models.CASCADE, related_name="+", db_index=False)
    right = models.ForeignKey(Utterance, models.CASCADE, related_name="+")
    verdict = models.CharField(max_length=9, choices=Verdict)
    comment = models.TextField(blank=True)
    flagged = models.BooleanField(default=False)
    blind = models.BooleanField(default=False, help_text="A second opinion, given without seeing the first.")
    author = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    batch = models.ForeignKey(Import, models.CASCADE, null=True, related_name="answers")
    created = models.DateTimeField(default=timezone.now)
    withdrawn = models.DateTimeField(null=True)

    objects = AnswerQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["left", "right", "author"], condition=models.Q(withdrawn=None), name="one_answer_per_expert"
            )
        ]
        indexes = [
            models.Index(fields=["left", "right"], name="answers_of_pair"),
            models.Index(fields=["project", "author", "withdrawn"], name="answers_of_expert"),
        ]


class DecisionQuerySet(models.QuerySet["Decision"]):
    def live(self) -> DecisionQuerySet:
        return self.filter(withdrawn=None)

    def overruled_answers(self) -> set[int]:
        """The answers that a standing decision sets aside."""
        rows = self.live().exclude(answer=None, superseded=[]).values_list("answer", "superseded")
        return {pk for one, many in rows for pk in (one, *many) if pk}


class Decision(models.Model):
    """One act of curation. What it does to utterances is in its placements."""

    class Kind(models.TextChoices):
        NAME = "name", _("Named")  # intent, text, examples
        DESCRIBE = "describe", _("Described")  # intent, text
        CREATE = "create", _("Created")  # intent, text; placements, if it starts with members
        SPLIT = "split", _("Split")  # intent (the new one), text, target (the old one), placements
        MERGE = "merge", _("Merged")  # intent, target (the one that stays), examples, target_examples
        DELETE = "delete", _("Deleted")  # intent
        MOVE = "move", _("Moved")  # intent, placements
        CONFIRM = "confirm", _("Confirmed")  # intent, placements
        SET_ASIDE = "set_aside", _("Set aside")  # placements
        RESTORE = "restore", _("Brought back")  # placements
        CORRECT = "correct", _("Corrected")  # utterance, text
        OVERRULE = "overrule", _("Set an answer aside")  # answer
        REJECT = "reject", _("Rejected a finding")  # findings

    project = models.ForeignKey(Project, models.CASCADE, related_name="decisions")
    kind = models.CharField(max_length=10, choices=Kind)
    intent = models.ForeignKey(Intent, models.CASCADE, null=True, related_name="decisions")
    target = models.ForeignKey(Intent, models.CASCADE, null=True, related_name="+")
    utterance = models.ForeignKey(Utterance, models.CASCADE, null=True, related_name="corrections")
    answer = models.ForeignKey(Answer, models.CASCADE, null=True, related_name="overrulings")
    text = models.TextField(blank=True)
    examples = models.JSONField(default=list)
    target_examples = models.JSONField(default=list)
    superseded = models.JSONField(
        default=list, help_text="The earlier answers that it goes against; they count as skips."
    )
    findings = models.JSONField(default=list, help_text="The keys of the findings that it settles.")
    author = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created = models.DateTimeField(default=timezone.now)
    withdrawn = models.DateTimeField(null=True)
    withdrawn_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")

    objects = DecisionQuerySet.as_manager()


class Placement(models.Model):
    """Where a decision puts one utterance: in an intent, out of one, aside, or (with none of these) back in play."""

    decision = models.ForeignKey(Decision, models.CASCADE, related_name="placements")
    utterance = models.ForeignKey(Utterance, models.CASCADE, related_name="placements")
    intent = models.ForeignKey(Intent, models.CASCADE, null=True, related_name="+")
    excluded = models.BooleanField(default=False, help_text="It does not belong in the intent.")
    state = models.CharField(max_length=12, choices=State, default=State.ACTIVE)

    class Meta:
        indexes = [models.Index(fields=["decision"], condition=models.Q(excluded=True), name="exclusions")]
