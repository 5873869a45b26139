"""Curation: one endpoint for each function of `annotation.decisions`."""

from collections.abc import Callable
from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers as s
from rest_framework.decorators import action
from rest_framework.response import Response

from annotation import decisions, past_answers
from annotation.api.base import Endpoints, Filters, Id, Ids, Input, Request, author, needs
from annotation.formats.limits import MAX_NAME_CHARACTERS, MAX_TEXT_CHARACTERS
from annotation.models import Decision, Project, Role, State

ASIDE = [State.JUNK.value, State.OUT_OF_SCOPE.value]


class DecisionSerializer(s.ModelSerializer):
    author = author()
    text = s.CharField(allow_blank=True, help_text="The name, description or wording that it gave.")
    withdrawn = s.DateTimeField(allow_null=True, help_text="When it was undone.")

    class Meta:
        model = Decision
        fields = ["id", "kind", "intent", "target", "utterance", "answer", "text", "author", "created", "withdrawn"]


class DecisionFilters(Filters):
    kind = s.ChoiceField(Decision.Kind.values, required=False)
    intent = Id(required=False)
    author = s.CharField(source="author__username", required=False, help_text="A username.")
    standing = s.BooleanField(source="withdrawn__isnull", required=False, help_text="Not undone.")


# Each field's `source` is the function's parameter.
class Naming(Input):
    intent = Id()
    name = s.CharField(source="text", max_length=MAX_NAME_CHARACTERS)
    examples = Ids(1000, required=False, help_text="The members that the name is about; the surest unless given.")


class Describing(Input):
    intent = Id()
    description = s.CharField(source="text", allow_blank=True, max_length=MAX_TEXT_CHARACTERS)


class Creating(Input):
    name = s.CharField(source="text", max_length=MAX_NAME_CHARACTERS)
    utterances = Ids(source="ids", required=False)


class Splitting(Input):
    intent = Id(source="old")
    name = s.CharField(source="text", max_length=MAX_NAME_CHARACTERS)
    utterances = Ids(source="ids", min_length=1)


class Merging(Input):
    intent = Id()
    target = Id(help_text="The intent that stays.")


class Deleting(Input):
    intent = Id()
    aside = s.ChoiceField(ASIDE, required=False, help_text="Unless given, its utterances are sorted again.")


class Selection(Input):
    utterances = Ids(source="ids", min_length=1)


class Moving(Selection):
    intent = Id()


class Confirming(Input):
    intent = Id()
    utterances = Ids(source="ids", default=list)
    strangers = Ids(required=False, help_text="Utterances that do not belong in it.")


class SettingAside(Selection):
    state = s.ChoiceField(ASIDE, default=State.JUNK.value)


class Correcting(Input):
    utterance = Id()
    text = s.CharField(max_length=MAX_TEXT_CHARACTERS)


class Overruling(Input):
    answer = Id()


def _endpoint(kind: str, function: Callable[..., Decision], shape: type[Input], summary: str) -> Any:
    def decide(self: Endpoints, request: Request, project: Project) -> Response:
        values = self.sent(shape)
        tables: dict[str, QuerySet[Any]] = dict.fromkeys(("intent", "old", "target"), project.all_intents.all())
        tables |= {"utterance": project.utterances, "answer": past_answers.visible(project, request.user)}
        values |= {name: get_object_or_404(rows, pk=values[name]) for name, rows in tables.items() if name in values}
        return self.one(function(project, request.user, **values), 201)

    decide.__name__, decide.__doc__ = kind, summary
    routed = action(methods=["post"], detail=False, url_path=function.__name__.replace("_", "-"))
    return extend_schema(request=shape, responses={201: DecisionSerializer})(routed(needs(Role.EXPERT)(decide)))


class Decisions(Endpoints):
    serializer_class = DecisionSerializer

    name_intent = _endpoint("name_intent", decisions.name, Naming, "Name an intent. This confirms none of its members.")
    describe = _endpoint("describe", decisions.describe, Describing, "Describe an intent.")
    create_intent = _endpoint("create_intent", decisions.create, Creating, "Make an intent, with these utterances.")
    split = _endpoint("split", decisions.split, Splitting, "Take utterances out into a new intent. Their like follow.")
    merge = _endpoint("merge", decisions.merge, Merging, "Merge an intent into another.")
    delete_intent = _endpoint("delete_intent", decisions.delete, Deleting, "Delete an intent.")
    move = _endpoint("move", decisions.move, Moving, "Move utterances to an intent.")
    confirm = _endpoint("confirm", decisions.confirm, Confirming, "Say which utterances belong in an intent.")
    set_aside = _endpoint("set_aside", decisions.set_aside, SettingAside, "Set utterances aside.")
    restore = _endpoint("restore", decisions.restore, Selection, "Put utterances back, free of earlier decisions.")
    correct = _endpoint("correct", decisions.correct, Correcting, "Reword an utterance. Its rows keep the original.")
    overrule = _endpoint("overrule", decisions.overrule, Overruling, "Have an answer count as a skip.")

    @extend_schema(parameters=[DecisionFilters])
    @needs(Role.VIEWER)
    def list(self, request: Request, project: Project) -> Response:
        """The history, newest first."""
        found = project.decisions.filter(**self.asked(DecisionFilters))
        return self.page(found.select_related("author").order_by("-pk"))

    @needs(Role.VIEWER)
    def retrieve(self, request: Request, project: Project, pk: int) -> Response:
        """One decision. The list of utterances takes its id as a filter."""
        return self.one(get_object_or_404(project.decisions, pk=pk))

    @extend_schema(request=None)
    @action(methods=["post"], detail=True)
    @needs(Role.EXPERT)
    def undo(self, request: Request, project: Project, pk: int) -> Response:
        """Withdraw a decision. The findings that it settled open again."""
        decisions.undo(project, request.user, get_object_or_404(project.decisions, pk=pk))
        return self.one(project.decisions.get(pk=pk))
