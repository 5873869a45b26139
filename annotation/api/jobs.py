"""A project's background work."""

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers as s
from rest_framework.decorators import action
from rest_framework.response import Response

from annotation.api.base import Endpoints, Filters, Request, needs
from annotation.jobs import queue
from annotation.jobs.kinds import KINDS
from annotation.models import Job, Project, Role


class JobSerializer(s.ModelSerializer):
    progress = s.FloatField(help_text="From 0 to 1.")

    class Meta:
        model = Job
        fields = ["id", "kind", "state", "progress", "error", "attempts", "created", "finished"]


class JobFilters(Filters):
    kind = s.ChoiceField(list(KINDS), required=False)
    state = s.ChoiceField(Job.State.values, required=False)


class Jobs(Endpoints):
    serializer_class = JobSerializer

    @extend_schema(parameters=[JobFilters])
    @needs(Role.VIEWER)
    def list(self, request: Request, project: Project) -> Response:
        """Background work, newest first. Of kinds that recur, such as refits, only the last finished job is kept."""
        return self.page(project.jobs.filter(**self.asked(JobFilters)).defer("arguments", "result").order_by("-pk"))

    @needs(Role.VIEWER)
    def retrieve(self, request: Request, project: Project, pk: int) -> Response:
        """One job."""
        return self.one(get_object_or_404(project.jobs, pk=pk))

    @extend_schema(request=None, responses={204: None})
    @action(methods=["post"], detail=True)
    @needs(Role.EXPERT)
    def retry(self, request: Request, project: Project, pk: int) -> Response:
        """Try a failed job again or, as an admin, a cancelled one."""
        queue.retry(get_object_or_404(project.jobs, pk=pk), project.can_manage)
        return Response(status=204)

    @extend_schema(request=None, responses={204: None})
    @action(methods=["post"], detail=True)
    @needs(Role.ADMIN)
    def cancel(self, request: Request, project: Project, pk: int) -> Response:
        """Stop an import or an export. Other jobs keep the project consistent, and must finish."""
        queue.cancel(get_object_or_404(project.jobs, pk=pk, kind__in=["import", "export"]))
        return Response(status=204)
