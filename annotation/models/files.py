"""Large values in the database, the only thing that web processes and workers share."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext

from django.db import models
from django.utils import timezone

from annotation.models.projects import Project

Step = Callable[[], AbstractContextManager]
CHUNK_BYTES = 2**20  # one short write each, so that answers get their turn between two


class FileQuerySet(models.QuerySet["File"]):
    def store(
        self,
        project: Project,
        kind: str,
        content: bytes,
        name: str = "",
        media_type: str = "",
        step: Step = nullcontext,
    ) -> File:
        """A job passes its `run.step`, so that it starts no file once it has been stopped."""
        with step():
            file = self.create(project=project, kind=kind, name=name, media_type=media_type)
        for start in range(0, len(content), CHUNK_BYTES):
            Chunk.objects.create(file=file, data=content[start : start + CHUNK_BYTES])
        file.size = len(content)
        file.save(update_fields=["size"])
        return file

    def replace(self, project: Project, kind: str, content: bytes, step: Step = nullcontext) -> File:
        """Store a newer version. The one before it stays, for whoever is reading it just now."""
        before = self.newest(project, kind)
        file = self.store(project, kind, content, step=step)
        with step():
            self.filter(project=project, kind=kind, pk__lt=(before or file).pk).delete()
        return file

    def newest(self, project: Project, kind: str) -> File | None:
        return self.filter(project=project, kind=kind, size__isnull=False).order_by("pk").last()


class File(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="files")
    kind = models.CharField(max_length=20)
    name = models.TextField(blank=True)
    media_type = models.CharField(max_length=100, blank=True)
    size = models.BigIntegerField(null=True, help_text="Null until every chunk is stored.")
    created = models.DateTimeField(default=timezone.now)

    objects = FileQuerySet.as_manager()

    def stream(self) -> Iterator[bytes]:
        for pk in self.chunks.order_by("pk").values_list("pk", flat=True):
            yield bytes(Chunk.objects.get(pk=pk).data)

    def read(self) -> bytes:
        return b"".join(self.stream())


class Chunk(models.Model):
    file = models.ForeignKey(File, models.CASCADE, related_name="chunks")
    data = models.BinaryField()
