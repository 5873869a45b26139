"""Asking for a job. This only writes a row, so a broker that is down delays work but never fails a request."""

from typing import Any

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db import IntegrityError, transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from annotation import bulk
from annotation.errors import Refused
from annotation.jobs.kinds import KINDS
from annotation.models import Job, Project

# It changes nothing but locks the row: no worker can claim the job and read the project before we commit.
HOLD_WAITING = """
    UPDATE annotation_job SET shared = TRUE
    WHERE project_id = %(project)s AND kind = %(kind)s AND state = 'queued' RETURNING id
"""


def enqueue(project: Project, kind: str, author: User | None = None, **fields: Any) -> Job:
    return Job.objects.create(project=project, kind=kind, author=author, **fields)


def request(project: Project, kind: str, after: Job | None = None) -> None:
    """See that a shared job of this kind starts after the current transaction commits."""
    while not bulk.query(HOLD_WAITING, project=project.pk, kind=kind):
        try:
            with transaction.atomic():
                enqueue(project, kind, shared=True, waits_for=after)
            return
        except IntegrityError:
            continue


def pending_refit(project: Project) -> Job | None:
    """The job after which the labels reflect everything that was said so far."""
    return project.jobs.unfinished().filter(kind="refit").order_by("pk").last()


@transaction.atomic
def retry(job: Job, as_admin: bool = True) -> None:
    if job.state == Job.State.CANCELLED and not as_admin:
        raise PermissionDenied(_("Your role in this project does not allow this."))
    stopped = Job.objects.filter(pk=job.pk, state__in=[Job.State.FAILED, Job.State.CANCELLED])
    if not stopped.exists():
        raise Refused(_("Only a job that failed or was cancelled can be tried again."))
    if KINDS[job.kind].shared:
        stopped.delete()
        request(job.project, job.kind)
    else:
        stopped.update(state=Job.State.QUEUED, attempts=0, progress=0, error="", sent=None, finished=None)


def cancel(job: Job) -> None:
    """A running job stops at its next write."""
    if not Job.objects.filter(pk=job.pk).unfinished().update(state=Job.State.CANCELLED, finished=timezone.now()):
        raise Refused(_("This job has already ended."))
