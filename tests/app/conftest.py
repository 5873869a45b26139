import pytest
from django.contrib.auth.models import User

from annotation import projects
from annotation.models import Role
from tests.app.helpers import SHOP, load
from tests.harness import PASSWORD


@pytest.fixture
def admin(db):
    return User.objects.create_superuser("admin", password=PASSWORD)


@pytest.fixture
def empty(admin):
    """A project with no utterance. It compares by words only, so that tests need no model."""
    return projects.create(admin, "Shop", "en", words_only=True, second_opinion=0)


@pytest.fixture
def project(empty, admin):
    """Twenty-four unlabelled utterances on four topics, with pairs in the queue."""
    load(empty, admin, "text\n" + "\n".join(SHOP))
    return empty


@pytest.fixture
def labelled(empty, admin):
    """The same utterances, imported with trusted labels."""
    load(empty, admin, "text,intent\n" + "\n".join(f"{text},{intent}" for text, intent in SHOP.items()))
    return empty


def member(project, name, role):
    user = User.objects.create_user(name, password=PASSWORD)
    project.members.create(user=user, role=role)
    return user


@pytest.fixture
def expert(empty):
    return member(empty, "expert", Role.EXPERT)


@pytest.fixture
def viewer(empty):
    return member(empty, "viewer", Role.VIEWER)


@pytest.fixture
def browser_of(client):
    """Django's test client, logged in as a user."""

    def log_in(user):
        client.force_login(user, "django.contrib.auth.backends.ModelBackend")
        return client

    return log_in
