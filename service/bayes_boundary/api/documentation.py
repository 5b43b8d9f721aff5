"""What the OpenAPI spec says beyond the types: formats, errors and examples."""

import json
from typing import Any

from pydantic import TypeAdapter
from starlette.responses import Response

from ..schemas.answers import Answer
from ..schemas.service import Problem
from . import forms
from .formats import FORMATS
from .negotiation import by_media_type
from .problems import MEDIA_TYPE
from .routes.route import Route

DESCRIPTION = """\
Describe classes as Gaussian mixtures, and get samples, posteriors, the Bayes decision boundary and regions,
the Bayes error, your own classifier's true error, or a picture. Nothing is stored between calls.
The [playground](./) lets you drag a model and watch its boundary.

Every POST takes a `model`: a preset such as `{"preset": "esl-book"}`, or a list of `classes`. A class has K
`means` of d numbers, and `covariances` in one of these layouts. The examples have K = 3 and d = 2.

| `covariance_type` | shape | holds | example |
| --- | --- | --- | --- |
| any | a number | one variance for all | `0.5` |
| `spherical` | [K] | a variance for each component | `[0.5, 1, 2]` |
| `diag` | [d] | a variance for each feature | `[1, 2]` |
| `diag` | [K][d] | variances for each component | `[[1, 2], [1, 3], [4, 1]]` |
| `diag` | [1][d][K] | the same, from MATLAB | `[[[1, 1, 4], [2, 3, 1]]]` |
| `tied` | [d][d] | one matrix for all | `[[2, 1], [1, 3]]` |
| `full` | [K][d][d] | a matrix for each | `[[[2, 1], [1, 3]], [[1, 0], [0, 5]], [[4, 2], [2, 6]]]` |
| `full` | [d][d][K] | the same, from MATLAB or mclust | `[[[2, 1, 4], [1, 0, 2]], [[1, 0, 2], [3, 5, 6]]]` |

`covariance_type` is needed only when K = d makes a shape ambiguous. To give standard deviations, send
`stddevs` in place of `covariances`, in one of the first four shapes.

Under each route, the tab **Schema** describes every field of the request and of the answer.
"""
SERVERS = [{"url": ".", "description": "Where this spec was served, under any path prefix."}]
TAGS = {  # A POST route's tag is the name of its module in `routes`.
    "model": "Presets, and a model spelled out.",
    "points": "Samples, and posteriors at your own points.",
    "geometry": "Grids, boundaries, regions, contours and thresholds.",
    "risk": "How often the Bayes rule, or your own, is wrong.",
    "plot": "Pictures.",
    "service": "Limits, health and metrics.",
}
FORMAT_NOTES = {
    "json": "The schema below.",
    "csv": "A table with a header, and a row for each point.",
    "npz": "The JSON answer's fields as arrays, for `numpy.load`.",
    "geojson": "A `FeatureCollection`, in the model's own coordinates.",
    "png": "A picture, as pixels.",
    "svg": "A picture, with a group for each layer.",
    "pdf": "A picture, with its fonts embedded.",
}
ERRORS = {
    400: "The body is not JSON, or not a valid form.",
    406: "The route does not have that format.",
    408: "The body arrived too slowly.",
    413: "The body is over a size limit.",
    415: "The body has a `Content-Encoding`.",
    422: "The request is invalid or over a limit. Each of `errors` points at a fault.",
    503: "Busy, or out of time. `Retry-After` says when to try again.",
}


def operation(route: Route, answer: type[Answer], takes_upload: bool) -> dict[str, Any]:
    """Return the arguments with which FastAPI documents the route."""
    problem = {MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}}
    responses: dict[int, Any] = {
        status: {"description": text, "content": problem} for status, text in ERRORS.items()
    }
    responses[200] = _success(answer)
    parameter = {
        "name": "format",
        "in": "query",
        "description": f"The answer's format. It overrides `Accept`. Without either, {answer.formats[0]}.",
        "schema": {"type": "string", "enum": list(answer.formats)},
    }
    bodies: dict[str, Any] = {"application/json": {"example": route.example}}
    if takes_upload:
        bodies[forms.MEDIA_TYPE] = {"schema": _form(route)}
    extra = {"parameters": [parameter], "requestBody": {"content": bodies}}
    as_image = {} if "json" in answer.formats else {"response_model": None, "response_class": Response}
    topic = route.function.__module__.rpartition(".")[2]
    return {
        "operation_id": route.function.__name__,
        "tags": [topic],
        "responses": responses,
        "openapi_extra": extra,
        **as_image,
    }


def _success(answer: type[Answer]) -> dict[str, Any]:
    """Return the response of status 200, whose description has a table of the formats.

    Generated clients type an answer as the union of its `content`, and one other format beside JSON makes its
    fields unreadable. So where there is JSON, which FastAPI lists, the table alone names the rest.
    """
    rows = [f"| `{name}` | `{FORMATS[name].media_type}` | {FORMAT_NOTES[name]} |" for name in answer.formats]
    table = "\n".join(["| `?format=` | or `Accept` | gives |", "| --- | --- | --- |", *rows])
    files = [] if "json" in answer.formats else by_media_type(answer.formats)
    return {
        "description": f"{answer.__doc__}\n\n{table}",
        "content": {media_type: {"schema": {"type": "string", "format": "binary"}} for media_type in files},
    }


def _form(route: Route) -> dict[str, Any]:
    request = {
        "type": "string",
        "description": "The JSON request, without `points`, as a file or as text.",
        "example": json.dumps({"model": route.example["model"]}),
    }
    points = {
        "type": "string",
        "format": "binary",
        "description": "A `.npy` array, or a table as pandas, R or a spreadsheet saves it. Columns are found "
        "by the model's feature names, or else taken in order. A plot also reads the column `label`.",
    }
    return {
        "type": "object",
        "description": f"An upload: `{forms.USAGE}`",
        "properties": {"request": request, "points": points},
        "required": list(forms.PARTS),
        "additionalProperties": False,
    }


def complete(spec: dict[str, Any]) -> dict[str, Any]:
    """Return FastAPI's spec with the errors' schemas, and with each route's first sentence as its summary."""
    for methods in spec["paths"].values():
        for route in methods.values():
            route["summary"] = route["description"].partition(". ")[0].removesuffix(".")
    problem = TypeAdapter(Problem).json_schema(ref_template="#/components/schemas/{model}")
    spec["components"]["schemas"] |= {**problem.pop("$defs"), "Problem": problem}
    return spec
