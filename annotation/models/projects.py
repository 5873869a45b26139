"""Projects, and who may do what in them."""

from __future__ import annotations

from typing import TYPE_CHECKING

from django.contrib.auth.models import User
from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

if TYPE_CHECKING:
    from annotation.models.utterances import IntentQuerySet, UtteranceQuerySet


class Role(models.IntegerChoices):
    """Each role may do all that the lower ones may."""

    VIEWER = 1, _("Viewer")
    EXPERT = 2, _("Expert")
    ADMIN = 3, _("Admin")


class ProjectQuerySet(models.QuerySet["Project"]):
    def open_to(self, user: User) -> ProjectQuerySet:
        """The user's projects, each with their `role`. Whoever runs the install is an admin of all."""
        present = self.filter(deleted=False)
        if user.is_superuser:
            role: models.expressions.Combinable = models.Value(Role.ADMIN.value)
        else:
            present, role = present.filter(members__user=user), models.F("members__role")
        return present.annotate(role=role)  # type: ignore[no-redef]


class Project(models.Model):
    name = models.CharField(_("name"), max_length=200)
    language = models.CharField(_("language"), max_length=8, default="en")
    guidelines = models.TextField(_("guidelines"), blank=True)
    second_opinion = models.FloatField(default=0.05, help_text="The share of pairs that a second expert answers too.")
    encoder = models.CharField(max_length=500, blank=True, help_text="A model's name or folder; blank for the default.")
    words_only = models.BooleanField(default=False)
    method = models.JSONField(default=dict, blank=True, help_text="A published method; empty for the default engine.")
    audit_method = models.JSONField(default=dict, blank=True)
    archived = models.BooleanField(default=False)
    deleted = models.BooleanField(default=False, help_text="Hidden at once; a job then removes its rows.")
    created = models.DateTimeField(default=timezone.now)

    # An import writes its utterances in many short transactions, then shows them all at once by moving this id.
    last_utterance = models.BigIntegerField(default=0)
    # Counts decisions and imports, so that a refit can tell that its labels are out of date before it stores them.
    revision = models.BigIntegerField(default=0)
    # The last answer, and the job, behind the queue of pairs.
    fitted_answer = models.BigIntegerField(default=0)
    fitted_job = models.BigIntegerField(default=0)

    objects = ProjectQuerySet.as_manager()
    role: int  # set by `open_to`

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("project", args=[self.pk])

    @property
    def utterances(self) -> UtteranceQuerySet:
        """Those of finished imports, less those whose import was undone."""
        from annotation.models.utterances import State, Utterance

        return Utterance.objects.filter(project=self, pk__lte=self.last_utterance).exclude(state=State.REMOVED)

    @property
    def intents(self) -> IntentQuerySet:
        """Those that people see: named, or holding an utterance."""
        from annotation.models.utterances import Intent, Utterance

        members = Utterance.objects.filter(intent=models.OuterRef("pk"), pk__lte=self.last_utterance)
        standing = Intent.objects.filter(project=self, merged_into=None, deleted=False)
        return standing.filter(~models.Q(name="") | models.Exists(members))

    @property
    def can_edit(self) -> bool:
        return self.role >= Role.EXPERT and not self.archived

    @property
    def can_manage(self) -> bool:
        return self.role >= Role.ADMIN

    def revise(self) -> None:
        """Begin a change of labels. Call it first in the transaction: it also makes such changes take turns."""
        Project.objects.filter(pk=self.pk).update(revision=models.F("revision") + 1)
        self.refresh_from_db(fields=["revision", "last_utterance"])


class Member(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="members")
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")
    role = models.IntegerField(choices=Role)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "user"], name="one_role_per_project")]


class Invitation(models.Model):
    """A link that lets one person join a project. Only its digest is kept."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="invitations")
    role = models.IntegerField(choices=Role)
    digest = models.CharField(max_length=64, unique=True)
    author = models.ForeignKey(User, models.CASCADE, related_name="+")
    created = models.DateTimeField(default=timezone.now)


class Token(models.Model):
    """A key to the API, with its owner's permissions. Only its digest is kept."""

    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    name = models.CharField(_("name"), max_length=100)
    digest = models.CharField(max_length=64, unique=True)
    created = models.DateTimeField(default=timezone.now)
    last_used = models.DateTimeField(null=True)
