"""What the endpoints share."""

import math
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from django.contrib.auth.models import User
from django.utils.decorators import method_decorator
from rest_framework import request, serializers
from rest_framework.fields import empty
from rest_framework.response import Response
from rest_framework.viewsets import GenericViewSet

from annotation.access import requires
from annotation.models import Role

Method = TypeVar("Method", bound=Callable[..., Any])
MOST_IDS = 500_000


class Request(request.Request):
    """A request with a valid token."""

    user: User


def needs(role: Role, even_archived: bool = False) -> Callable[[Method], Method]:
    """The pages' own check, which turns the project's id into the project. The schema tells the role."""

    def decorate(method: Method) -> Method:
        checked: Any = method_decorator(requires(role, even_archived))(method)
        checked.role = role
        return checked

    return decorate


class Id(serializers.IntegerField):
    def __init__(self, **options: Any) -> None:
        super().__init__(min_value=1, max_value=2**63 - 1, **options)


class Ids(serializers.ListField):
    def __init__(self, max_length: int = MOST_IDS, **options: Any) -> None:
        super().__init__(child=Id(), max_length=max_length, **options)


class Flag(serializers.BooleanField):
    """Left out of a multipart body, it has its default. A plain boolean would be false, as a checkbox is."""

    default_empty_html: Any = empty


class Share(serializers.FloatField):
    def __init__(self, **options: Any) -> None:
        super().__init__(min_value=0, max_value=1, **options)

    def to_internal_value(self, data: Any) -> float:
        if math.isnan(share := super().to_internal_value(data)):
            self.fail("invalid")
        return share


class RoleName(serializers.ChoiceField):
    def __init__(self, **options: Any) -> None:
        super().__init__([role.name.lower() for role in Role], **options)

    def to_internal_value(self, data: Any) -> Any:
        return Role[super().to_internal_value(data).upper()]

    def to_representation(self, value: Any) -> str:
        return Role(value).name.lower() if isinstance(value, int) else value


def author() -> serializers.Field:
    return serializers.CharField(source="author.username", allow_null=True, default=None, help_text="A username.")


class Input(serializers.Serializer):
    """A body or a query. A misspelt field is an error: ignored, `confirmed_onyl` would let guesses into a bot."""

    others: tuple[str, ...] = ()

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, Mapping) and (
            unknown := [name for name in data if name not in {*self.fields, *self.others}]
        ):
            known = ", ".join(self.fields) or "none"
            raise serializers.ValidationError({ascii(unknown[0][:50])[1:-1]: [f"Unknown. The fields are: {known}."]})
        return super().to_internal_value(data)


class Filters(Input):
    others = ("page", "page_size")


class Endpoints(GenericViewSet):
    lookup_value_converter = "int"

    def sent(self, shape: type[Input]) -> dict[str, Any]:
        return _valid(shape(data=self.request.data))

    def asked(self, shape: type[Input]) -> dict[str, Any]:
        # As a plain dict, since a form's missing checkbox means false, but a missing filter means nothing.
        return _valid(shape(data=self.request.query_params.dict()))

    def one(self, instance: object, status: int = 200) -> Response:
        return Response(self.get_serializer(instance).data, status)

    def page(self, rows: Any) -> Response:
        return self.get_paginated_response(self.get_serializer(self.paginate_queryset(rows), many=True).data)


def _valid(serializer: Input) -> dict[str, Any]:
    serializer.is_valid(raise_exception=True)
    return dict(serializer.validated_data)
