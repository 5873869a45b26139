"""Projects and their settings."""

from typing import Any

from django.db import transaction
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers as s
from rest_framework.decorators import action
from rest_framework.parsers import MultiPartParser
from rest_framework.response import Response

from annotation import archive, projects
from annotation.access import open_project, require_creator
from annotation.api.base import Endpoints, Filters, Input, Request, RoleName, Share, needs
from annotation.languages import language_choices
from annotation.models import Progress, Project, Role, Worker


class EstimateSerializer(s.ModelSerializer):
    accuracy = s.FloatField(help_text="The estimated share of right labels, between `low` and `high`.")

    class Meta:
        model = Progress
        fields = ["answers", "intents", "accuracy", "low", "high", "gain", "can_stop"]


class ProjectSerializer(s.ModelSerializer):
    role = RoleName(help_text="Yours.")
    method = s.DictField(help_text="A published clustering method; empty for the default engine.")
    audit_method = s.DictField()

    class Meta:
        model = Project
        fields = ["id", "role", "created", *projects.SETTINGS]


class ProjectDetailSerializer(ProjectSerializer):
    utterances = s.IntegerField(source="utterances.count")
    intents = s.IntegerField(source="intents.count")
    working = s.SerializerMethodField(help_text="The kinds of job that are waiting or running.")
    worker = s.SerializerMethodField(help_text="Whether a worker is there to run them.")
    estimate = s.SerializerMethodField()

    class Meta(ProjectSerializer.Meta):
        fields = [*ProjectSerializer.Meta.fields, "utterances", "intents", "working", "worker", "estimate"]

    def get_working(self, project: Project) -> list[str]:
        return sorted(set(project.jobs.unfinished().values_list("kind", flat=True)))

    def get_worker(self, project: Project) -> bool:
        return Worker.objects.alive().exists()

    @extend_schema_field(EstimateSerializer(allow_null=True))
    def get_estimate(self, project: Project) -> Any:
        newest = project.progress.order_by("answers").last()
        return newest and EstimateSerializer(newest).data


class NewProject(Input):
    name = s.CharField(max_length=200)
    language = s.ChoiceField(sorted(dict(language_choices())), help_text="Of the utterances, in ISO 639-1.")
    guidelines = s.CharField(required=False, allow_blank=True, help_text="Shown to experts while they answer.")
    second_opinion = Share(required=False, help_text="The share of pairs that a second expert answers too.")
    words_only = s.BooleanField(required=False, help_text="Compare by words, without the sentence model.")


class Settings(NewProject):
    archived = s.BooleanField(required=False)
    encoder = s.CharField(required=False, allow_blank=True, max_length=500, help_text="For superusers only.")
    method = s.DictField(required=False, help_text="A published clustering method; empty for the default engine.")
    audit_method = s.DictField(required=False)

    def get_fields(self) -> dict[str, s.Field]:
        fields = super().get_fields()
        fields["name"].required = fields["language"].required = False
        return fields


class ProjectFilters(Filters):
    archived = s.BooleanField(required=False)


class Deletion(Input):
    name = s.CharField(help_text="The project's name, to confirm.")


class Restoration(Input):
    file = s.FileField(help_text="A project archive.")
    own_work = s.BooleanField(default=False, help_text="The author of your name in the archive is you.")


class RestoredSerializer(s.Serializer):
    project = ProjectDetailSerializer()
    notes = s.ListField(child=s.CharField(), help_text="Settings that could not be kept.")


class Projects(Endpoints):
    lookup_url_kwarg = "project"

    def get_serializer_class(self) -> type[s.BaseSerializer]:
        return ProjectSerializer if self.action == "list" else ProjectDetailSerializer

    @extend_schema(parameters=[ProjectFilters])
    def list(self, request: Request) -> Response:
        """Your projects."""
        return self.page(Project.objects.open_to(request.user).filter(**self.asked(ProjectFilters)).order_by("pk"))

    @extend_schema(request=NewProject, responses={201: ProjectDetailSerializer})
    def create(self, request: Request) -> Response:
        """Start a project. You must be an admin of another one, or run the install."""
        values = self.sent(NewProject)
        with transaction.atomic():
            project = projects.create(request.user, values.pop("name"), values.pop("language"))
            projects.update(project, request.user, **values)
        return self.one(project, 201)

    @needs(Role.VIEWER)
    def retrieve(self, request: Request, project: Project) -> Response:
        """A project, with its size, its estimate and the work in hand."""
        return self.one(project)

    @extend_schema(request=Settings)
    @needs(Role.ADMIN, even_archived=True)
    def partial_update(self, request: Request, project: Project) -> Response:
        """Change settings, or archive or reopen the project."""
        projects.update(project, request.user, **self.sent(Settings))
        return self.one(open_project(request.user, project.pk, Role.ADMIN))

    @extend_schema(parameters=[Deletion])
    @needs(Role.ADMIN, even_archived=True)
    def destroy(self, request: Request, project: Project) -> Response:
        """Delete a project for good."""
        projects.delete(project, request.user, self.asked(Deletion)["name"])
        return Response(status=204)

    @extend_schema(request=Restoration, responses={201: RestoredSerializer})
    @action(methods=["post"], detail=False, parser_classes=[MultiPartParser])
    def restore(self, request: Request) -> Response:
        """Make a new project from an archive."""
        require_creator(request.user)  # before the file is unpacked
        project, notes = archive.restore(user=request.user, **self.sent(Restoration))
        return Response(RestoredSerializer({"project": project, "notes": notes}).data, 201)
