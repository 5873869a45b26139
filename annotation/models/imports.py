"""What came in files, kept as it came."""

from django.contrib.auth.models import User
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from annotation.models.projects import Project
from annotation.models.utterances import Intent, State, Utterance


class Import(models.Model):
    class Status(models.TextChoices):
        PENDING = "pending", _("Not finished")
        DONE = "done", _("Imported")
        UNDONE = "undone", _("Undone")

    project = models.ForeignKey(Project, models.CASCADE, related_name="imports")
    name = models.TextField()
    format = models.CharField(max_length=40)
    trusted = models.BooleanField(help_text="Whether its labels are people's, and not a bot's guesses.")
    out_of_scope = models.JSONField(default=list, help_text="The labels that mean out of scope.")
    kept = models.JSONField(default=dict, help_text="Parts of the file that go back into exports to its platform.")
    status = models.CharField(max_length=8, choices=Status, default=Status.PENDING)
    report = models.JSONField(default=dict)
    job = models.ForeignKey("Job", models.SET_NULL, null=True, related_name="+")
    author = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created = models.DateTimeField(default=timezone.now)


class SourceRow(models.Model):
    """One row of a file. An utterance has one for each time it was imported."""

    batch = models.ForeignKey(Import, models.CASCADE, related_name="rows")
    utterance = models.ForeignKey(Utterance, models.CASCADE, related_name="sources")
    number = models.IntegerField()
    text = models.TextField()
    label = models.TextField(null=True, help_text="As written, trusted or not.")
    spans = models.JSONField(null=True)
    columns = models.JSONField(null=True)
    # What a trusted label says: an intent, or a state other than active.
    intent = models.ForeignKey(Intent, models.SET_NULL, null=True, related_name="+")
    state = models.CharField(max_length=12, choices=State, default=State.ACTIVE)


class Declaration(models.Model):
    """A file's name for an intent. It outlives a renaming, so that the same file still finds the intent."""

    batch = models.ForeignKey(Import, models.CASCADE, related_name="declarations")
    intent = models.ForeignKey(Intent, models.CASCADE, related_name="declarations")
    name = models.TextField()
    description = models.TextField(blank=True)


class Synonym(models.Model):
    """One value of an entity, with the other ways to say it."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="synonyms")
    batch = models.ForeignKey(Import, models.CASCADE, null=True, related_name="synonyms")
    entity = models.TextField(blank=True)
    value = models.TextField()
    synonyms = models.JSONField(default=list)
