"""Utterances, intents and synonyms, as they stand. Labels and names change through `decisions`."""

from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers as s
from rest_framework.decorators import action
from rest_framework.response import Response

from annotation import curating, erasing, search, synonyms
from annotation.api.base import Endpoints, Filters, Id, Ids, Input, Request, Share, needs
from annotation.formats.limits import MAX_TEXT_CHARACTERS
from annotation.models import Import, Intent, Origin, Project, Role, SourceRow, State, Synonym, Utterance
from annotation.search import NEAREST

SOURCES_SHOWN = 100
STATES = [state for state in State.values if state != State.REMOVED]


class UtteranceSerializer(s.ModelSerializer):
    intent = s.IntegerField(source="intent_id", allow_null=True)
    intent_name = s.CharField(source="intent.title", allow_null=True, default=None)
    origin = s.ChoiceField(Origin.values, allow_blank=True, help_text="Where the label comes from; empty for none.")

    class Meta:
        model = Utterance
        fields = ["id", "text", "corrected", "state", "intent", "intent_name", "origin", "confidence"]


class SourceRowSerializer(s.ModelSerializer):
    import_id = s.IntegerField(source="batch_id")
    spans = s.ListField(child=s.DictField(), allow_null=True)
    columns = s.DictField(child=s.CharField(), allow_null=True)

    class Meta:
        model = SourceRow
        fields = ["import_id", "number", "text", "label", "spans", "columns"]


class UtteranceDetailSerializer(UtteranceSerializer):
    sources = s.SerializerMethodField(help_text=f"The first {SOURCES_SHOWN} rows that it was imported from.")

    class Meta(UtteranceSerializer.Meta):
        fields = [*UtteranceSerializer.Meta.fields, "sources"]

    @extend_schema_field(SourceRowSerializer(many=True))
    def get_sources(self, utterance: Utterance) -> Any:
        rows = utterance.sources.filter(batch__status=Import.Status.DONE).order_by("pk")[:SOURCES_SHOWN]
        return SourceRowSerializer(rows, many=True).data


class UtteranceFilters(Filters):
    search = s.CharField(source="words", required=False, max_length=1000, help_text="Words that the text all holds.")
    near = s.CharField(required=False, max_length=MAX_TEXT_CHARACTERS, help_text=f"The {NEAREST} nearest in meaning.")
    intent = Id(required=False)
    origin = s.ChoiceField(Origin.values, required=False)
    state = s.ChoiceField(STATES, required=False)
    import_id = Id(source="batch", required=False)
    decision = Id(required=False, help_text="Those that it placed.")
    max_confidence = Share(required=False)


class Erasure(Input):
    utterances = Ids(min_length=1)


class Utterances(Endpoints):
    def get_serializer_class(self) -> type[s.BaseSerializer]:
        return UtteranceSerializer if self.action == "list" else UtteranceDetailSerializer

    @extend_schema(parameters=[UtteranceFilters])
    @needs(Role.VIEWER)
    def list(self, request: Request, project: Project) -> Response:
        """Utterances with their labels, in the order of import; with `near`, nearest first."""
        filters = self.asked(UtteranceFilters)
        near, most = filters.pop("near", None), filters.pop("max_confidence", None)
        found = search.narrow(project, **filters).select_related("intent").defer("intent__examples")
        found = found if most is None else found.filter(confidence__lte=most)
        if near is None:
            return self.page(found)
        loaded = found.in_bulk(nearest := search.by_meaning(project, near, found))
        return self.page([loaded[pk] for pk in nearest if pk in loaded])

    @needs(Role.VIEWER)
    def retrieve(self, request: Request, project: Project, pk: int) -> Response:
        """One utterance, with its rows as they were imported."""
        return self.one(get_object_or_404(project.utterances, pk=pk))

    @extend_schema(request=Erasure, responses={204: None})
    @action(methods=["post"], detail=False)
    @needs(Role.ADMIN)
    def erase(self, request: Request, project: Project) -> Response:
        """Erase utterances for good, with all that quotes them. Past 2,000, a job of the kind `erase` does it."""
        erasing.erase(project, request.user, self.sent(Erasure)["utterances"])
        return Response(status=204)


class IntentSerializer(s.ModelSerializer):
    name = s.CharField(allow_blank=True, help_text="Empty until someone names it.")
    keywords = s.ListField(child=s.CharField())
    size = s.IntegerField()
    confirmed = s.IntegerField(help_text="How many of its utterances people placed.")
    typical = s.IntegerField(source="typical_id", allow_null=True, help_text="Its most typical utterance.")

    class Meta:
        model = Intent
        fields = ["id", "name", "suggested_name", "description", "keywords", "size", "confirmed", "typical"]


class IntentFilters(Filters):
    search = s.CharField(default="", max_length=1000, help_text="Words in the name, description or keywords.")
    named = s.BooleanField(required=False)


class Intents(Endpoints):
    serializer_class = IntentSerializer

    @extend_schema(parameters=[IntentFilters])
    @needs(Role.VIEWER)
    def list(self, request: Request, project: Project) -> Response:
        """Intents, largest first."""
        filters = self.asked(IntentFilters)
        found = [intent for intent in curating.by_size(project) if curating.mentions(intent, filters["search"])]
        return self.page([intent for intent in found if filters.get("named") in (None, bool(intent.name))])

    @needs(Role.VIEWER)
    def retrieve(self, request: Request, project: Project, pk: int) -> Response:
        """One intent."""
        intents: QuerySet[Intent] = project.intents.with_sizes()
        return self.one(get_object_or_404(intents, pk=pk))


class SynonymSerializer(s.ModelSerializer):
    synonyms = s.ListField(child=s.CharField())

    class Meta:
        model = Synonym
        fields = ["id", "entity", "value", "synonyms"]


class NewSynonym(Input):
    entity = s.CharField(default="", allow_blank=True)
    value = s.CharField()
    synonyms = s.ListField(child=s.CharField(), max_length=synonyms.MOST_SYNONYMS)


class Synonyms(Endpoints):
    serializer_class = SynonymSerializer

    @needs(Role.VIEWER)
    def list(self, request: Request, project: Project) -> Response:
        """Each value, with the other ways to say it."""
        return self.page(project.synonyms.order_by("pk"))

    @extend_schema(request=NewSynonym, responses={201: SynonymSerializer})
    @needs(Role.EXPERT)
    def create(self, request: Request, project: Project) -> Response:
        """Add a value."""
        return self.one(synonyms.save(project, **self.sent(NewSynonym)), 201)

    @extend_schema(request=NewSynonym)
    @needs(Role.EXPERT)
    def update(self, request: Request, project: Project, pk: int) -> Response:
        """Replace a value."""
        row = get_object_or_404(project.synonyms, pk=pk)
        return self.one(synonyms.save(project, row=row, **self.sent(NewSynonym)))

    @needs(Role.EXPERT)
    def destroy(self, request: Request, project: Project, pk: int) -> Response:
        """Remove a value."""
        synonyms.delete(project, get_object_or_404(project.synonyms, pk=pk))
        return Response(status=204)
