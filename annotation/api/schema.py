"""The parts of the OpenAPI schema that drf-spectacular cannot work out."""

from typing import Any

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.openapi import AutoSchema

METHODS = ("get", "post", "put", "patch", "delete")
ERRORS = {
    "400": "The request cannot be met.",
    "401": "The token is missing, unknown or revoked.",
    "403": "Your role does not allow this, or the project is archived.",
    "404": "There is no such thing in a project of yours.",
    "415": "The body is not of a type that this endpoint reads.",
    "429": "Too many requests. Wait for the seconds in Retry-After.",
}


class Bearer(OpenApiAuthenticationExtension):
    target_class = "annotation.api.authentication.BearerAuthentication"
    name = "token"
    priority = 1

    def get_security_definition(self, auto_schema: AutoSchema) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer", "description": "A token from the account page."}


class Schema(AutoSchema):
    """Names each operation for its resource and its method, as in `utterances_list`."""

    view: Any

    def get_tags(self) -> list[str]:
        return [self.view.basename]

    def get_operation_id(self) -> str:
        return f"{self.view.basename}_{self.view.action}"

    def get_extensions(self) -> dict[str, Any]:
        role = getattr(getattr(self.view, self.view.action), "role", None)
        return {"x-role": role.name.lower()} if role else {}


def add_errors(result: dict[str, Any], **_: Any) -> dict[str, Any]:
    words = {"type": "string"}
    fields = {"type": "object", "additionalProperties": words, "description": "What is wrong with each field."}
    result["components"]["schemas"]["Error"] = {
        "type": "object",
        "properties": {"detail": words | {"description": "The cause, as a sentence."}, "fields": fields},
        "required": ["detail"],
    }
    content = {"application/json": {"schema": {"$ref": "#/components/schemas/Error"}}}
    result["components"]["responses"] = {
        code: {"description": text, "content": content} for code, text in ERRORS.items()
    }
    for path, operations in result["paths"].items():  # they come in the order of a set
        result["paths"][path] = {method: operations[method] for method in METHODS if method in operations}
    for operation in (operation for path in result["paths"].values() for operation in path.values()):
        operation["responses"] |= {code: {"$ref": f"#/components/responses/{code}"} for code in ERRORS}
    return result
