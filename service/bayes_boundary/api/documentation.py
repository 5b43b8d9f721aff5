"""What the OpenAPI spec says beyond the types: formats, errors and examples."""

from collections.abc import Callable
from typing import Any

from pydantic import TypeAdapter
from starlette.responses import Response

from ..schemas.answers import Answer, Problem
from .formats import FORMATS
from .problems import MEDIA_TYPE

DESCRIPTION = (
    "Describe classes as Gaussian mixtures, and get samples, posteriors, the Bayes decision boundary, "
    "decision regions, the Bayes error or a picture. Nothing is stored between calls."
)
ERRORS = {
    400: "The body is not JSON.",
    406: "The route does not have that format.",
    408: "The body arrived too slowly.",
    413: "The body is over a size limit.",
    422: "The request is invalid or over a limit. Each of `errors` points at a fault.",
    503: "Busy, or out of time. `Retry-After` says when to try again.",
}


def operation(
    function: Callable[..., Answer], answer: type[Answer], example: dict[str, Any]
) -> dict[str, Any]:
    """Arguments for FastAPI's route."""
    problem = {MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}}
    responses: dict[int, Any] = {
        status: {"description": text, "content": problem} for status, text in ERRORS.items()
    }
    others: dict[str, Any] = {FORMATS[name].media_type: {} for name in answer.formats if name != "json"}
    responses[200] = {"description": answer.__doc__, "content": others}
    parameter = {
        "name": "format",
        "in": "query",
        "description": f"Overrides the Accept header. Without either, {answer.formats[0]}.",
        "schema": {"type": "string", "enum": list(answer.formats)},
    }
    extra = {
        "parameters": [parameter],
        "requestBody": {"content": {"application/json": {"example": example}}},
    }
    as_image = {} if "json" in answer.formats else {"response_model": None, "response_class": Response}
    return {"operation_id": function.__name__, "responses": responses, "openapi_extra": extra, **as_image}


def add_problem_schemas(spec: dict[str, Any]) -> dict[str, Any]:
    problem = TypeAdapter(Problem).json_schema(ref_template="#/components/schemas/{model}")
    spec["components"]["schemas"] |= {**problem.pop("$defs"), "Problem": problem}
    return spec
