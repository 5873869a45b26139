"""What an admin can ask of an export."""

from dataclasses import dataclass

from django.db import models
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from annotation.errors import Refused
from annotation.formats import WRITERS
from annotation.formats.labels import CONFIDENT
from annotation.models import Import, Project

TABLE_FORMATS = ("csv", "jsonl")


class Content(models.TextChoices):
    UTTERANCES = "utterances", gettext_lazy("Training set")
    CHANGES = "changes", gettext_lazy("Change list")
    ANSWERS = "answers", gettext_lazy("Answers")
    ARCHIVE = "archive", gettext_lazy("Project archive")


@dataclass(frozen=True)
class Options:
    content: str = Content.UTTERANCES.value
    format: str = "csv"
    confirmed_only: bool = False
    min_confidence: float | None = None
    test_share: float | None = None
    since: int | None = None  # the import that a change list starts from
    wait: bool = True  # for the jobs that are still working out labels

    @property
    def least_confidence(self) -> float | None:
        """How sure a prediction must be to go out; None if none does."""
        if self.confirmed_only:
            return None
        if self.min_confidence is not None:
            return self.min_confidence
        return 0 if self.content == Content.UTTERANCES and WRITERS[self.format].complete else CONFIDENT

    def check(self, project: Project) -> None:
        if self.content not in Content:
            raise Refused(_("Choose what to export: %(choices)s.") % {"choices": ", ".join(Content.values)})
        allowed = WRITERS if self.content == Content.UTTERANCES else TABLE_FORMATS
        if self.format not in allowed:
            raise Refused(_("Choose one of these formats: %(choices)s.") % {"choices": ", ".join(allowed)})
        if self.min_confidence is not None and not 0 <= self.min_confidence <= 1:
            raise Refused(_("The least confidence is a share from 0 to 1."))
        if self.test_share is not None and not 0 < self.test_share < 1:
            raise Refused(_("The test share lies between 0 and 1."))
        if self.test_share and self.content != Content.UTTERANCES:
            raise Refused(_("Only a training set can be split."))
        if self.content == Content.CHANGES:
            self.baseline(project)

    def baseline(self, project: Project) -> Import:
        if batch := project.imports.filter(pk=self.since or 0, status=Import.Status.DONE).first():
            return batch
        raise Refused(_("Choose a finished import of this project to compare with."))
