"""Pairs to ask, and the answers to them."""

from django.db import transaction
from django.db.models import Q
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema
from rest_framework import serializers as s
from rest_framework.decorators import action
from rest_framework.exceptions import PermissionDenied
from rest_framework.response import Response

from annotation import answering, past_answers
from annotation.api.base import Endpoints, Filters, Id, Input, Request, author, needs
from annotation.models import Answer, Project, Role, Verdict
from annotation.past_answers import MAX_COMMENT_CHARACTERS

MOST_PAIRS = 20  # each is leased for two minutes, and chosen without the answers to those before it
REASONS = ["thinking", "preparing", "held", "settled", "empty", "failed"]


class SideSerializer(s.Serializer):
    id = s.IntegerField()
    text = s.CharField()


class PairSerializer(s.Serializer):
    left = SideSerializer()
    right = SideSerializer()


class NextPairsSerializer(s.Serializer):
    pairs = PairSerializer(many=True)
    why_none = s.ChoiceField(REASONS, allow_null=True, help_text="After the first three, ask again in a moment.")


class Wanted(Input):
    count = s.IntegerField(min_value=1, max_value=MOST_PAIRS, default=1)


class Pairs(Endpoints):
    @extend_schema(request=Wanted, responses=NextPairsSerializer)
    @action(methods=["post"], detail=False)
    @needs(Role.EXPERT)
    def next(self, request: Request, project: Project) -> Response:
        """The pairs that you should answer next. They are yours for two minutes, and come again until answered."""
        pairs, why = answering.next_pairs_or_why(project, request.user, self.sent(Wanted)["count"])
        return Response(NextPairsSerializer({"pairs": pairs, "why_none": why or None}).data)


class AnswerSerializer(s.ModelSerializer):
    left = SideSerializer()
    right = SideSerializer()
    author = author()

    class Meta:
        model = Answer
        fields = ["id", "left", "right", "verdict", "comment", "flagged", "blind", "author", "created"]


class NewAnswer(Input):
    left = Id(help_text="An utterance. The order of the two does not matter.")
    right = Id()
    verdict = s.ChoiceField(Verdict.values)
    comment = s.CharField(default="", allow_blank=True, max_length=MAX_COMMENT_CHARACTERS)


class Revision(Input):
    verdict = s.ChoiceField(Verdict.values, required=False, help_text="Withdraws the answer, and gives a new one.")
    comment = s.CharField(required=False, allow_blank=True, max_length=MAX_COMMENT_CHARACTERS)
    flagged = s.BooleanField(required=False, help_text="A flagged answer counts, and waits in the review.")


class AnswerFilters(Filters):
    verdict = s.ChoiceField(Verdict.values, required=False)
    author = s.CharField(source="author__username", required=False, help_text="A username.")
    flagged = s.BooleanField(required=False)
    utterance = Id(required=False)
    search = s.CharField(default="", max_length=200, help_text="Words in either text or in the comment.")


class Answers(Endpoints):
    serializer_class = AnswerSerializer

    @extend_schema(parameters=[AnswerFilters])
    @needs(Role.VIEWER)
    def list(self, request: Request, project: Project) -> Response:
        """The answers that stand, newest first, less others' answers that wait for a blind second opinion."""
        filters = self.asked(AnswerFilters)
        found = past_answers.containing(past_answers.visible(project, request.user), filters.pop("search"))
        if utterance := filters.pop("utterance", None):
            found = found.filter(Q(left=utterance) | Q(right=utterance))
        return self.page(found.filter(**filters).select_related("left", "right", "author"))

    @extend_schema(request=NewAnswer, responses={201: AnswerSerializer, 200: AnswerSerializer})
    @needs(Role.EXPERT)
    def create(self, request: Request, project: Project) -> Response:
        """Answer on two utterances. If you have already, your first answer stands and comes back with 200."""
        answer, is_new = answering.answer(project, request.user, **self.sent(NewAnswer))
        return self.one(answer, 201 if is_new else 200)

    @needs(Role.VIEWER)
    def retrieve(self, request: Request, project: Project, pk: int) -> Response:
        """One answer."""
        return self.one(get_object_or_404(past_answers.visible(project, request.user), pk=pk))

    @extend_schema(request=Revision)
    @needs(Role.EXPERT)
    def partial_update(self, request: Request, project: Project, pk: int) -> Response:
        """Change, comment on or flag an answer. Only an admin changes someone else's verdict."""
        answer, values = get_object_or_404(past_answers.visible(project, request.user), pk=pk), self.sent(Revision)
        with transaction.atomic():
            if "verdict" in values:
                answer = past_answers.change(project, request.user, answer, values["verdict"])
            if "comment" in values:
                answer = past_answers.comment(project, request.user, answer, values["comment"])
            if "flagged" in values:
                answer = past_answers.flag(project, answer, values["flagged"])
        return self.one(answer)

    @needs(Role.EXPERT)
    def destroy(self, request: Request, project: Project, pk: int) -> Response:
        """Withdraw an answer of yours, or as an admin anyone's. The log keeps it."""
        answer = get_object_or_404(past_answers.visible(project, request.user), pk=pk)
        if not past_answers.may_change(project, request.user, answer):
            raise PermissionDenied(_("Only an admin can change someone else's answer."))
        answering.withdraw(project, answer)
        return Response(status=204)
