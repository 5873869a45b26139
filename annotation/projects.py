"""Starting a project."""

from importlib.resources import files

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.utils.translation import gettext as _

from annotation import formats, importing
from annotation.access import may_create_projects
from annotation.models import Project, Role


@transaction.atomic
def create(user: User, name: str, language: str, **fields: object) -> Project:
    if not may_create_projects(user):
        raise PermissionDenied(_("Only an admin can start a project."))
    project = Project.objects.create(name=name, language=language, **fields)
    project.members.create(user=user, role=Role.ADMIN)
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
