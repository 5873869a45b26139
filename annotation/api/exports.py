"""Files out."""

from django.http import Http404
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers as s
from rest_framework.decorators import action
from rest_framework.parsers import MultiPartParser
from rest_framework.response import Response

from annotation import exporting
from annotation.api.base import Endpoints, Flag, Id, Input, Request, Share, author, needs
from annotation.errors import Refused
from annotation.exporting import Content, Options
from annotation.formats import WRITERS, limits
from annotation.formats.labels import CONFIDENT
from annotation.models import Job, Project, Role
from annotation.views.exports import attachment

A_FILE = {(200, "*/*"): {"description": "The file, in the media type of its format."}}


class Sureness(Input):
    confirmed_only = s.BooleanField(default=False, help_text="Leave out every prediction.")
    min_confidence = Share(
        required=False, help_text=f"Leave out less sure predictions. {CONFIDENT} for a platform, and otherwise 0."
    )
    wait = Flag(default=True, help_text="For the jobs that are still working out labels.")


class NewExport(Sureness):
    content = s.ChoiceField(Content.values, default=Content.UTTERANCES.value)
    format = s.ChoiceField(list(WRITERS), default="csv", help_text="Answers and changes come as csv or jsonl.")
    test_share = Share(required=False, help_text="Makes a zip of a train and a test file.")
    since = Id(required=False, help_text="The import that changes are counted from.")


class Bot(Sureness):
    file = s.FileField(help_text="Rasa YAML, Watson JSON, a Dialogflow ES zip, CLU JSON or a Lex V2 zip.")


class ChangeSerializer(s.Serializer):
    before = s.CharField()
    after = s.CharField(allow_null=True)


class ReasonSerializer(s.Serializer):
    reason = s.CharField()
    count = s.IntegerField()
    examples = ChangeSerializer(many=True)


class ReportSerializer(s.Serializer):
    rows = s.IntegerField(help_text="In the file.")
    rows_left_out = s.IntegerField()
    left_out = ReasonSerializer(many=True)
    changed = ReasonSerializer(many=True)
    intents = s.IntegerField(required=False)
    predictions = s.IntegerField(required=False)
    unlabelled = s.IntegerField(required=False)
    suggested_names = s.IntegerField(required=False, help_text="Intents that go under a name that no person chose.")
    test_rows = s.IntegerField(required=False)
    added = s.IntegerField(required=False)
    moved = s.IntegerField(required=False)
    removed = s.IntegerField(required=False)
    renamed = s.IntegerField(required=False)
    skips = s.IntegerField(required=False)
    outdated = s.BooleanField(required=False, help_text="Work on the labels failed, or was not waited for.")


class ExportSerializer(s.ModelSerializer):
    options = s.DictField(source="arguments")
    name = s.CharField(source="file.name", allow_null=True, default=None, help_text="Of the file.")
    report = ReportSerializer(allow_null=True, default=None)
    author = author()

    class Meta:
        model = Job
        fields = ["id", "state", "error", "options", "name", "report", "author", "created", "finished"]

    def to_representation(self, instance: Job) -> dict:
        report = ReportSerializer(instance.result).data if instance.state == Job.State.DONE else None
        return super().to_representation(instance) | {"report": report}


class Exports(Endpoints):
    serializer_class = ExportSerializer

    @needs(Role.ADMIN)
    def list(self, request: Request, project: Project) -> Response:
        """The exports that are still kept, newest first."""
        return self.page(exporting.exports(project))

    @extend_schema(request=NewExport, responses={202: ExportSerializer})
    @needs(Role.ADMIN, even_archived=True)
    def create(self, request: Request, project: Project) -> Response:
        """Start an export. It waits until every answer given so far counts."""
        return self.one(exporting.start(project, request.user, Options(**self.sent(NewExport))), 202)

    @needs(Role.ADMIN)
    def retrieve(self, request: Request, project: Project, pk: int) -> Response:
        """One export. Once it is done, its report says what is left out and what was changed."""
        return self.one(get_object_or_404(exporting.exports(project), pk=pk))

    @extend_schema(responses=A_FILE)
    @action(detail=True)
    @needs(Role.ADMIN)
    def download(self, request: Request, project: Project, pk: int) -> HttpResponseBase:
        """The file."""
        return _file(project, pk, list_of_changes=False)

    @extend_schema(responses=A_FILE)
    @action(detail=True)
    @needs(Role.ADMIN)
    def changes(self, request: Request, project: Project, pk: int) -> HttpResponseBase:
        """Every row that was left out or changed, as CSV; 404 if there is none."""
        return _file(project, pk, list_of_changes=True)

    @extend_schema(request=Bot, responses=A_FILE)
    @action(methods=["post"], detail=False, parser_classes=[MultiPartParser])
    @needs(Role.ADMIN, even_archived=True)
    def bot(self, request: Request, project: Project) -> HttpResponseBase:
        """Your bot's file, with only its examples and new intents changed. Neither file is stored."""
        result = self._updated(project)
        return attachment(result.name, result.media_type, result.content)

    @extend_schema(request=Bot, responses=ReportSerializer)
    @action(methods=["post"], detail=False, parser_classes=[MultiPartParser], url_path="bot/report")
    @needs(Role.ADMIN, even_archived=True)
    def bot_report(self, request: Request, project: Project) -> Response:
        """What updating your bot's file would change."""
        return Response(ReportSerializer(self._updated(project).report).data)

    def _updated(self, project: Project) -> exporting.Result:
        values = self.sent(Bot)
        file = values.pop("file")
        return exporting.update_bot(project, file.name, file.read(limits.MAX_FILE_BYTES + 1), Options(**values))


def _file(project: Project, pk: int, list_of_changes: bool) -> HttpResponseBase:
    job = get_object_or_404(exporting.exports(project), pk=pk)
    if job.state != Job.State.DONE:
        raise Refused(job.error or f"This export is {job.state}, and has no file.")
    if (file := exporting.download(job, list_of_changes)) is None:
        raise Http404
    return attachment(file.name, file.media_type, file)
