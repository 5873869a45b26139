"""Files in."""

from dataclasses import asdict
from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers as s
from rest_framework.decorators import action
from rest_framework.parsers import MultiPartParser
from rest_framework.response import Response

from annotation import formats, importing
from annotation.api.base import Endpoints, Filters, Input, Request, author, needs
from annotation.api.jobs import JobSerializer
from annotation.errors import Refused
from annotation.formats import Dataset, ReadOptions, limits, private
from annotation.importing.preview import SAMPLE_ROWS, read_upload
from annotation.models import Import, Project, Role


class Reading(Input):
    file = s.FileField(help_text="In any format that the Import page reads. The other fields are worked out from it.")
    format = s.CharField(required=False, help_text="Such as csv, txt or watson-entities.")
    sheet = s.CharField(required=False)
    separator = s.CharField(required=False, allow_blank=True, trim_whitespace=False, help_text="Empty for whole lines.")
    encoding = s.CharField(required=False)
    header = s.BooleanField(allow_null=True, default=None, help_text="Whether a row names the columns.")
    text_column = s.IntegerField(required=False, min_value=0, max_value=limits.MAX_COLUMNS, help_text="From 0.")
    intent_column = s.IntegerField(required=False, min_value=-1, max_value=limits.MAX_COLUMNS, help_text="-1 for none.")
    language = s.CharField(required=False, help_text="Keep only this language of an agent that has several.")


class NewImport(Reading):
    trusted = s.BooleanField(allow_null=True, default=None, help_text="Whether people chose the labels, not a bot.")
    out_of_scope = s.ListField(
        child=s.CharField(allow_blank=True), required=False, help_text="The labels that mean so; one empty for none."
    )
    mask = s.BooleanField(default=False, help_text="Mask e-mail addresses and phone, card and IBAN numbers.")


class SampleSerializer(s.Serializer):
    row = s.IntegerField()
    text = s.CharField()
    intent = s.CharField(allow_null=True)


class PreviewSerializer(s.Serializer):
    format = s.CharField()
    rows = s.IntegerField()
    sample = SampleSerializer(many=True)
    options = s.DictField(help_text="How the file was read.")
    sheets = s.ListField(child=s.CharField())
    column_names = s.ListField(child=s.CharField())
    intents = s.ListField(child=s.CharField())
    trusted = s.BooleanField(help_text="What an import would assume.")
    out_of_scope = s.ListField(child=s.CharField(), help_text="What an import would assume.")
    private = s.DictField(child=s.IntegerField(), help_text="Counts of email, phone, card and iban.")
    notes = s.ListField(child=s.CharField())
    doubts = s.DictField(child=s.CharField(), help_text="The fields that an import must give, and why.")


class ImportSerializer(s.ModelSerializer):
    author = author()
    out_of_scope = s.ListField(child=s.CharField())
    report = s.DictField(child=s.IntegerField(), help_text="Counts such as rows, new and known, once it is done.")
    job = JobSerializer(allow_null=True)

    class Meta:
        model = Import
        fields = ["id", "name", "format", "status", "trusted", "out_of_scope", "report", "job", "author", "created"]


class ImportFilters(Filters):
    status = s.ChoiceField(Import.Status.values, required=False)


def _read(values: dict[str, Any]) -> tuple[str, Dataset]:
    file = values.pop("file")
    return file.name, read_upload(file, ReadOptions(**values))


class Imports(Endpoints):
    serializer_class = ImportSerializer
    parser_classes = [MultiPartParser]

    @extend_schema(parameters=[ImportFilters])
    @needs(Role.ADMIN)
    def list(self, request: Request, project: Project) -> Response:
        """Imports, newest first."""
        found = project.imports.filter(**self.asked(ImportFilters))
        return self.page(found.select_related("job", "author").defer("kept").order_by("-pk"))

    @extend_schema(request=NewImport, responses={202: ImportSerializer})
    @needs(Role.ADMIN)
    def create(self, request: Request, project: Project) -> Response:
        """Import a file. It is read at once, and stored by a job: ask for the import until that has finished."""
        values = self.sent(NewImport)
        trusted, out_of_scope, mask = values.pop("trusted"), values.pop("out_of_scope", None), values.pop("mask")
        name, dataset = _read(values)
        if dataset.doubts:
            raise Refused(" ".join(f"{doubt} Say which with “{field}”." for field, doubt in dataset.doubts.items()))
        trusted = not formats.likely_guesses(dataset) if trusted is None else trusted
        out_of_scope = formats.likely_out_of_scope(dataset) if out_of_scope is None else filter(None, out_of_scope)
        dataset = private.mask(dataset, project.language) if mask else dataset
        return self.one(importing.start(project, request.user, name, dataset, trusted, {*out_of_scope}), 202)

    @needs(Role.ADMIN)
    def retrieve(self, request: Request, project: Project, pk: int) -> Response:
        """One import, with its job and its report."""
        return self.one(get_object_or_404(project.imports, pk=pk))

    @extend_schema(request=Reading, responses=PreviewSerializer)
    @action(methods=["post"], detail=False)
    @needs(Role.ADMIN)
    def preview(self, request: Request, project: Project) -> Response:
        """What would be understood of a file. Nothing is stored."""
        _, dataset = _read(self.sent(Reading))
        seen = vars(dataset) | {
            "rows": len(dataset.records),
            "sample": dataset.records[:SAMPLE_ROWS],
            "options": asdict(dataset.options),
            "trusted": not formats.likely_guesses(dataset),
            "out_of_scope": formats.likely_out_of_scope(dataset),
            "private": private.count(dataset, project.language),
        }
        return Response(PreviewSerializer(seen).data)

    @extend_schema(request=None, responses={202: JobSerializer})
    @action(methods=["post"], detail=True)
    @needs(Role.ADMIN)
    def undo(self, request: Request, project: Project, pk: int) -> Response:
        """Take out the utterances that only this import brought. One that failed or was cancelled is discarded."""
        job = importing.undo(project, request.user, get_object_or_404(project.imports, pk=pk))
        return Response(JobSerializer(job).data, 202)
