"""What `annotation.api.settings` plugs into Django REST framework: pages, deep JSON, the shape of an error."""

from collections.abc import Iterator, Mapping
from typing import IO, Any

from django.conf import settings
from django.core.exceptions import RequestDataTooBig, SuspiciousOperation
from django.http import Http404
from django.utils.translation import gettext as _
from rest_framework import exceptions, parsers
from rest_framework.pagination import PageNumberPagination
from rest_framework.response import Response

from annotation.errors import Refused
from annotation.formats import FormatError


class Pages(PageNumberPagination):
    page_size = 100
    page_size_query_param = "page_size"
    page_size_query_description = "Results on a page: 100 unless given, 1,000 at most."
    page_query_description = "The page's number, from 1."
    max_page_size = 1000


class JSONParser(parsers.JSONParser):
    def parse(self, stream: IO[Any], media_type: str | None = None, parser_context: Any = None) -> Any:
        try:
            return super().parse(stream, media_type, parser_context)
        except RecursionError:
            raise Refused(_("This JSON is nested too deeply.")) from None


def explain(error: Exception, context: Any) -> Response | None:
    """Every error has a sentence in `detail`. One about the request's fields also has `fields`."""
    from rest_framework.views import exception_handler  # which reads the settings that name this module

    if isinstance(error, RequestDataTooBig):
        limit = settings.DATA_UPLOAD_MAX_MEMORY_SIZE // 2**20
        error = exceptions.ParseError(_("Apart from a file, a body has at most %(limit)s MB.") % {"limit": limit})
    elif isinstance(error, Refused | FormatError | SuspiciousOperation):
        error = exceptions.ParseError(str(error))
    elif isinstance(error, Http404):
        error = exceptions.NotFound()
    response = exception_handler(error, context)
    if response is not None and isinstance(error, exceptions.ValidationError):
        fields = dict(_flattened(error.detail, ""))
        response.data = {"detail": " ".join(f"{name}: {words}" for name, words in fields.items()), "fields": fields}
    if response is not None:  # a message may quote half of a surrogate pair, which cannot be sent
        response.data = _encodable(response.data)
    return response


def _flattened(detail: Any, path: str) -> Iterator[tuple[str, str]]:
    if isinstance(detail, Mapping):
        for name, inner in list(detail.items())[:20]:
            yield from _flattened(inner, f"{path}.{name}".removeprefix("."))
    else:
        yield path.replace("non_field_errors", "body") or "body", " ".join(map(str, detail))


def _encodable(data: Any) -> Any:
    if isinstance(data, Mapping):
        return {name: _encodable(inner) for name, inner in data.items()}
    return str(data).encode(errors="replace").decode()
