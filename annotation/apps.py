from django.apps import AppConfig
from django.db.backends.signals import connection_created
from django.db.models.signals import post_migrate

from annotation import planner, turnstile


class AnnotationConfig(AppConfig):
    name = "annotation"
    verbose_name = "Intentloom"

    def ready(self) -> None:
        connection_created.connect(turnstile.install)
        connection_created.connect(planner.forbid_compiling)
        post_migrate.connect(planner.declare, sender=self)
