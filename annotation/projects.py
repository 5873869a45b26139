"""Starting a project, changing its settings, and deleting it."""

from dataclasses import asdict
from importlib.resources import files
from typing import Any

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.utils.translation import gettext as _

from annotation import formats, importing
from annotation.access import open_project, require_creator
from annotation.errors import Refused
from annotation.jobs import queue
from annotation.languages import language_choices
from annotation.models import Job, Project, Role
from clustering import published
from clustering.language import MissingPipeline, load_pipeline
from reclassify import Method as AuditMethod

# Each setting, with the job that must run again when it changes. "prepare" asks for all the others.
SETTINGS = {
    "name": None,
    "guidelines": None,
    "second_opinion": None,
    "archived": None,
    "language": "prepare",
    "encoder": "prepare",
    "words_only": "prepare",
    "method": "refit",
    "audit_method": "review",
}
MAX_GUIDELINES_CHARACTERS = 50_000


def create(user: User, name: str, language: str, **fields: object) -> Project:
    require_creator(user)
    return start(user, name, language, **fields)


@transaction.atomic
def start(admin: User | None, name: str, language: str, **fields: object) -> Project:
    """For callers that have checked the right to, and for commands, which whoever runs the install gives."""
    project = Project.objects.create(name=name, language=language, **fields)
    if admin:
        project.members.create(user=admin, role=Role.ADMIN)
    project.role = Role.ADMIN
    return project


def create_demo(user: User) -> Project:
    guidelines = _(
        "These messages to an online shop were written by a language model, for trying Intentloom. "
        "Answer “Same” when one reply from the shop would do for both."
    )
    project = create(user, _("Demo: online shop"), "en", guidelines=guidelines)
    content = (files("annotation") / "demo" / "utterances.csv").read_bytes()
    dataset = formats.read(content, options=formats.ReadOptions(intent_column=-1))
    for record in dataset.records:
        record.columns.clear()  # the file's labels are for tests that play the expert
    importing.start(project, user, "demo.csv", dataset, trusted=False)
    return project


def update(project: Project, user: User, **values: Any) -> None:
    """Change some of `SETTINGS`, all or none, and ask for the jobs that this makes necessary."""
    current = open_project(user, project.pk, Role.ADMIN, changes=values.get("archived") is not False)
    if unknown := values.keys() - SETTINGS.keys():
        raise TypeError(f"Not a setting: {', '.join(sorted(unknown))}")
    changes = {name: value for name, value in _completed(values).items() if value != getattr(current, name)}
    if "encoder" in changes and not user.is_superuser:
        raise PermissionDenied(_("Only whoever runs this install can choose the sentence model."))
    for name, value in changes.items():
        setattr(current, name, value)
    _check_basics(current, changes)
    if changes.keys() & {"method", "language", "words_only"}:
        _check_method(current)
    if changes.keys() & {"audit_method", "language"}:
        _check_audit_method(current)
    with transaction.atomic():
        _store(project, changes)
    project.refresh_from_db()


def _store(project: Project, changes: dict[str, Any]) -> None:
    kinds = {kind for name in changes if (kind := SETTINGS[name])}
    # What is running works to the old settings, and what failed may now succeed.
    project.jobs.filter(kind__in=kinds, state__in=[Job.State.RUNNING, Job.State.FAILED]).delete()
    Project.objects.filter(pk=project.pk).update(**changes)
    if changes.get("second_opinion") == 0:
        project.pairs.filter(blind=True, holder=None).delete()
    if kinds and project.utterances.exists():
        if kinds != {"review"}:  # a refit that a new revision cuts short needs a successor
            project.revise()
        for kind in {"prepare"} & kinds or kinds:
            queue.request(project, kind, after=queue.pending_refit(project) if kind == "review" else None)


def _completed(values: dict[str, Any]) -> dict[str, Any]:
    """One spelling for each setting. A published method is spelled out, since no value at all means the engine."""
    values = {name: value.strip() if isinstance(value, str) else value for name, value in values.items()}
    try:
        if values.get("method"):
            values["method"] = asdict(published.Method(**values["method"]))
        if values.get("audit_method"):
            chosen, usual = asdict(AuditMethod(**values["audit_method"])), asdict(AuditMethod())
            values["audit_method"] = {name: value for name, value in chosen.items() if value != usual[name]}
    except ValueError as error:
        raise Refused(str(error)) from error
    except TypeError as error:
        raise Refused(_("This method has a setting that is unknown, or of the wrong type.")) from error
    return values


def _check_basics(project: Project, changes: dict[str, Any]) -> None:
    if "name" in changes and not 0 < len(project.name) <= 200:
        raise Refused(_("A name has between 1 and %(limit)s characters.") % {"limit": 200})
    if len(changes.get("guidelines", "")) > MAX_GUIDELINES_CHARACTERS:
        raise Refused(_("Guidelines have at most %(limit)s characters.") % {"limit": MAX_GUIDELINES_CHARACTERS})
    if "language" in changes and project.language not in dict(language_choices()):
        raise Refused(_("Choose a language from the list."))
    if not 0 <= project.second_opinion <= 1:
        raise Refused(_("The share of second opinions is between 0 and 100%."))


def _check_method(project: Project) -> None:
    if not project.method:
        return
    method = published.Method(**project.method)
    if method.vectors == "encoder" and project.words_only:
        raise Refused(_("This clustering method needs the sentence model, so it cannot go with words only."))
    try:
        method.check(project.utterances.count(), project.language)
    except ValueError as error:
        raise Refused(str(error)) from error


def _check_audit_method(project: Project) -> None:
    if project.audit_method.get("word_forms") == "lemmas":
        try:
            load_pipeline(project.language)
        except MissingPipeline as error:
            raise Refused(str(error)) from error


@transaction.atomic
def delete(project: Project, user: User, typed_name: str) -> None:
    """Hide a project from everyone at once. A job then removes its rows, a few at a time."""
    project = open_project(user, project.pk, Role.ADMIN)
    if typed_name.split() != project.name.split():
        raise Refused(_("That is not the project's name, so nothing was deleted."))
    project.jobs.filter(state=Job.State.RUNNING).delete()  # they lock their own row first, and then the project's
    Project.objects.filter(pk=project.pk).update(deleted=True)
    project.jobs.all().delete()
    project.invitations.all().delete()
    project.members.all().delete()
    queue.request(project, "delete")
