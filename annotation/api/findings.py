"""The review inbox."""

from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers as s
from rest_framework.decorators import action
from rest_framework.response import Response

from annotation import explaining, reviewing
from annotation.api.answers import AnswerSerializer, SideSerializer
from annotation.api.base import Endpoints, Filters, Id, Ids, Input, Request, needs
from annotation.api.decisions import DecisionSerializer
from annotation.formats.limits import MAX_NAME_CHARACTERS
from annotation.models import Finding, Project, Role


class FindingSerializer(s.ModelSerializer):
    kind = s.ChoiceField(list(explaining.TITLES))
    utterance = SideSerializer(allow_null=True)
    actions = s.SerializerMethodField(help_text="Those that can settle it.")

    class Meta:
        model = Finding
        fields = ["id", "kind", "score", "utterance", "intent", "suggestion", "answer", "actions"]

    def get_actions(self, finding: Finding) -> list[str]:
        return list(reviewing.actions(finding))


class ExplainedSerializer(s.Serializer):
    finding = FindingSerializer()
    title = s.CharField()
    reason = s.CharField()
    members = s.ListField(child=s.IntegerField(), help_text="The utterances that an action on a group would place.")
    chain = AnswerSerializer(many=True, help_text="Answers that disagree, the likeliest mistake first.")


class FindingFilters(Filters):
    group = s.ChoiceField(list(reviewing.GROUPS), required=False)
    kind = s.ChoiceField(list(explaining.TITLES), required=False)
    intent = Id(required=False)
    utterance = Id(required=False)


class Settlement(Input):
    findings = Ids(reviewing.MOST_AT_ONCE, min_length=1)
    action = s.ChoiceField(reviewing.ACTIONS)
    intent = Id(required=False, help_text="Where to move to.")
    name = s.CharField(required=False, max_length=MAX_NAME_CHARACTERS, help_text="Of the new intent, if one is made.")
    utterances = Ids(required=False, help_text="Only these of a group's members.")
    answer = Id(required=False, help_text="The answer of a chain to set aside, in place of the first.")


class SettledSerializer(s.Serializer):
    decisions = DecisionSerializer(many=True, help_text="Undo these to open the findings again.")


class Findings(Endpoints):
    serializer_class = FindingSerializer

    @extend_schema(parameters=[FindingFilters])
    @needs(Role.VIEWER)
    def list(self, request: Request, project: Project) -> Response:
        """The open findings, surest first."""
        filters = self.asked(FindingFilters)
        found = reviewing.inbox(project, filters.pop("group", ""))
        return self.page(found.filter(**filters).select_related("utterance"))

    @extend_schema(responses=ExplainedSerializer)
    @needs(Role.VIEWER)
    def retrieve(self, request: Request, project: Project, pk: int) -> Response:
        """An open finding, with its reason."""
        finding = get_object_or_404(reviewing.inbox(project), pk=pk)
        told = explaining.explain(project, request.user, finding)
        explained: dict[str, Any] = {"finding": finding, "title": told.title, "reason": told.reason}
        explained["members"] = [member.pk for member in told.members] + told.more_members
        explained["chain"] = [link.answer for link in told.chain if link.answer]
        return Response(ExplainedSerializer(explained).data)

    @extend_schema(request=Settlement, responses=SettledSerializer)
    @action(methods=["post"], detail=False)
    @needs(Role.EXPERT)
    def settle(self, request: Request, project: Project) -> Response:
        """Apply one action to those of the findings that are open and allow it."""
        values = self.sent(Settlement)
        values["findings"] = project.findings.filter(pk__in=values["findings"])
        if "intent" in values:
            values["intent"] = get_object_or_404(project.intents, pk=values["intent"])
        return Response(SettledSerializer({"decisions": reviewing.settle(project, request.user, **values)}).data)

    @extend_schema(request=None, responses={202: None})
    @action(methods=["post"], detail=False)
    @needs(Role.EXPERT)
    def check(self, request: Request, project: Project) -> Response:
        """Have the labels checked again, by a job of the kind `review`."""
        reviewing.check(project)
        return Response(status=202)
