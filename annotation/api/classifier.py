"""The project's classifier."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers as s
from rest_framework.decorators import action
from rest_framework.response import Response

from annotation import predicting
from annotation.api.base import Endpoints, Input, Request, needs
from annotation.api.jobs import JobSerializer
from annotation.formats.limits import MAX_TEXT_CHARACTERS
from annotation.models import Project, Role


class Texts(Input):
    texts = s.ListField(
        child=s.CharField(max_length=MAX_TEXT_CHARACTERS), min_length=1, max_length=predicting.MOST_TEXTS
    )
    top = s.IntegerField(min_value=1, max_value=100, default=3, help_text="How many of the likeliest intents to give.")


class GuessSerializer(s.Serializer):
    intent = s.CharField()
    confidence = s.FloatField()


class PredictionSerializer(s.Serializer):
    intent = s.CharField(allow_null=True, help_text="Null for none of the intents.")
    confidence = s.FloatField()
    top = GuessSerializer(many=True)


class PredictionsSerializer(s.Serializer):
    predictions = PredictionSerializer(many=True, help_text="One for each text, in order.")


class Classifier(Endpoints):
    @extend_schema(request=None, responses={202: JobSerializer})
    @action(methods=["post"], detail=False)
    @needs(Role.EXPERT)
    def train(self, request: Request, project: Project) -> Response:
        """Train a classifier on people's labels and the sure predictions."""
        return Response(JobSerializer(predicting.request(project, "train")).data, 202)

    @extend_schema(request=Texts, responses=PredictionsSerializer)
    @action(methods=["post"], detail=False)
    @needs(Role.VIEWER, even_archived=True)
    def predict(self, request: Request, project: Project) -> Response:
        """The intents of new texts, by the classifier that was trained last. The texts are not stored."""
        predictions = predicting.predict(project, **self.sent(Texts))
        return Response(PredictionsSerializer({"predictions": predictions}).data)
