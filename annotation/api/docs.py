"""The OpenAPI schema, and a page made from it that needs no script."""

from collections.abc import Iterator
from functools import cache
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import translation
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.utils import extend_schema
from rest_framework.authentication import SessionAuthentication
from rest_framework.response import Response
from rest_framework.views import APIView

from annotation.api.authentication import BearerAuthentication
from annotation.api.base import Request
from annotation.api.schema import ERRORS

Node = dict[str, Any]
MOST_CHOICES = 20  # on the page; the schema has them all


@cache
def schema() -> Node:
    with translation.override("en"):
        return SchemaGenerator().get_schema(public=True)


@extend_schema(exclude=True)
class Document(APIView):
    authentication_classes = [BearerAuthentication, SessionAuthentication]

    def get(self, request: Request) -> Response:
        return Response(schema())


def reference(request: HttpRequest) -> HttpResponse:
    groups: dict[str, list[Node]] = {}
    for path, operations in schema()["paths"].items():
        for method, operation in operations.items():
            groups.setdefault(operation["tags"][0], []).append(_operation(method, path, operation))
    return render(request, "api/docs.html", {"groups": groups, "errors": ERRORS})


def _operation(method: str, path: str, operation: Node) -> Node:
    query = [
        _field(one["name"], one["schema"] | {"description": one.get("description", "")}, one.get("required", False))
        for one in operation.get("parameters", [])
        if one["in"] == "query"
    ]
    tables = [("Query", query)]
    for media_type, body in operation.get("requestBody", {}).get("content", {}).items():
        tables.append((f"Body, as {media_type}", list(_fields(body["schema"]))))
    statuses = [status for status in operation["responses"] if status not in ERRORS]
    replies = list(operation["responses"][statuses[0]].get("content", {}).values())
    fields = [field | {"required": False} for reply in replies for field in _fields(reply["schema"])]
    return {
        "id": operation["operationId"],
        "method": method.upper(),
        "path": path.removeprefix("/api/v1"),
        "description": operation["description"],
        "role": operation.get("x-role"),
        "reply": " or ".join(statuses) + (", a file" if replies and not fields else ""),
        "tables": [(title, rows) for title, rows in (*tables, ("Reply", fields)) if rows],
    }


def _resolved(node: Node) -> Node:
    if "allOf" in node:
        return _resolved(node["allOf"][0]) | {key: value for key, value in node.items() if key != "allOf"}
    return schema()["components"]["schemas"][node["$ref"].rpartition("/")[2]] if "$ref" in node else node


def _fields(node: Node, prefix: str = "") -> Iterator[Node]:
    """An object's fields, each followed by those inside it."""
    node = _resolved(node)
    for name, inner in node.get("properties", {}).items():
        inner = _resolved(inner)
        yield _field(prefix + name, inner, name in node.get("required", ()))
        yield from _fields(inner.get("items", inner), f"{prefix}{name}{'[]' if 'items' in inner else ''}.")


def _field(name: str, node: Node, required: bool) -> Node:
    kind = {"binary": "file", "date-time": "time"}.get(node.get("format", "")) or str(node.get("type", "any"))
    if "items" in node:
        kind = f"list of {_resolved(node['items']).get('type', 'value')}s"
    choices = [choice for choice in node.get("enum", ()) if choice]
    return {
        "name": name,
        "type": kind + (" or null" if node.get("nullable") else ""),
        "required": required,
        "description": node.get("description", "") if node.get("type") != "object" or "properties" not in node else "",
        "choices": choices if len(choices) <= MOST_CHOICES else [],
        "default": "" if node.get("default") in (None, "") else str(node["default"]).lower(),
    }
