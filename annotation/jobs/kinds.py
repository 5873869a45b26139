"""The kinds of job. Each names a function that takes a `Run`, and is imported only by the worker that needs it."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from django.utils.translation import gettext_lazy as _

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise

QUEUES = QUICK, LONG = "quick", "long"
LARGE = 4000  # up to here, no computation stops the other threads for more than half a second


@dataclass(frozen=True)
class Kind:
    function: str
    title: "StrOrPromise"
    queue: str = LONG
    # The job reads the project as it stands, so one run serves all who asked before it began.
    shared: bool = False
    # Every page shows its progress.
    announced: bool = False
    # In a project of more utterances than this, a worker gives it a process of its own, which takes seconds to start.
    aside_over: int | None = None


KINDS = {
    "import": Kind("annotation.importing.run_import", _("Importing"), announced=True),
    "undo_import": Kind("annotation.importing.run_undo", _("Undoing an import"), announced=True),
    "prepare": Kind(
        "annotation.fitting.prepare.run", _("Reading the utterances"), shared=True, announced=True, aside_over=LARGE
    ),
    "refit": Kind("annotation.fitting.refit.run", _("Updating the intents"), QUICK, shared=True),
    "map": Kind("annotation.fitting.map.run", _("Drawing the map"), shared=True, aside_over=400),
    "review": Kind("annotation.fitting.review.run", _("Checking the labels"), shared=True, aside_over=LARGE),
    "validate": Kind("annotation.fitting.validate.run", _("Measuring consistency"), shared=True, aside_over=LARGE),
    "train": Kind("annotation.fitting.train.run", _("Training the classifier"), shared=True, aside_over=LARGE),
    "restore": Kind("annotation.archive.run", _("Restoring the project"), announced=True),
    "erase": Kind("annotation.erasing.run", _("Erasing utterances"), announced=True),
    "delete": Kind("annotation.deleting.run", _("Deleting a project"), shared=True),
    "export": Kind("annotation.exporting.run", _("Exporting")),
}
