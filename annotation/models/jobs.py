"""Background work. The row is the truth; a Celery message only says that it is worth a look."""

from __future__ import annotations

from datetime import timedelta

from django.contrib.auth.models import User
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from annotation.jobs.kinds import KINDS
from annotation.models.files import File
from annotation.models.projects import Project

WORKER_SILENCE = timedelta(seconds=8)  # several missed heartbeats


class JobQuerySet(models.QuerySet["Job"]):
    def unfinished(self) -> JobQuerySet:
        return self.filter(state__in=[Job.State.QUEUED, Job.State.RUNNING])


class Job(models.Model):
    class State(models.TextChoices):
        QUEUED = "queued", _("Waiting")
        RUNNING = "running", _("Running")
        DONE = "done", _("Done")
        FAILED = "failed", _("Failed")
        CANCELLED = "cancelled", _("Cancelled")

    project = models.ForeignKey(Project, models.CASCADE, related_name="jobs")
    kind = models.CharField(max_length=20)
    shared = models.BooleanField(default=False, help_text="One waiting job serves everyone who asks for this kind.")
    arguments = models.JSONField(default=dict)
    waits_for = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")
    state = models.CharField(max_length=9, choices=State, default=State.QUEUED)
    progress = models.FloatField(default=0)
    result = models.JSONField(default=dict)
    file = models.ForeignKey(File, models.SET_NULL, null=True, related_name="+")
    error = models.TextField(blank=True)
    attempts = models.IntegerField(default=0)
    claim = models.UUIDField(null=True, help_text="Names the one run that may write.")
    lease = models.DateTimeField(null=True)
    sent = models.DateTimeField(null=True)
    author = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    created = models.DateTimeField(default=timezone.now)
    finished = models.DateTimeField(null=True)

    objects = JobQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["project", "kind"], condition=models.Q(state="running"), name="one_running_of_a_kind"
            ),
            models.UniqueConstraint(
                fields=["project", "kind"], condition=models.Q(state="queued", shared=True), name="one_shared_waiting"
            ),
        ]
        indexes = [models.Index(fields=["state"], name="jobs_by_state")]

    @property
    def title(self) -> str:
        return str(KINDS[self.kind].title)

    @property
    def is_unfinished(self) -> bool:
        return self.state in (Job.State.QUEUED, Job.State.RUNNING)


class WorkerQuerySet(models.QuerySet["Worker"]):
    def alive(self) -> WorkerQuerySet:
        return self.filter(seen__gt=timezone.now() - WORKER_SILENCE)


class Worker(models.Model):
    """The heartbeat of one process on one queue."""

    name = models.CharField(max_length=300, primary_key=True)
    queue = models.CharField(max_length=10, default="")
    seen = models.DateTimeField()

    objects = WorkerQuerySet.as_manager()
