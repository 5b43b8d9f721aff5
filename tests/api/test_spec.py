import json
import re

import numpy as np
import pytest
import schemathesis
from hypothesis import HealthCheck, settings
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from tests.support import spec

CHECKS = [not_a_server_error, status_code_conformance, content_type_conformance, response_schema_conformance]
SCHEMA = schemathesis.openapi.from_path(spec.SPEC)
POSTS = {
    path: item["post"] for path, item in json.loads(spec.SPEC.read_bytes())["paths"].items() if "post" in item
}


def test_the_committed_spec_is_current():
    assert json.loads(spec.SPEC.read_bytes()) == json.loads(spec.generate()), "run: make openapi"


@pytest.mark.parametrize("path", POSTS)
def test_each_example_works_in_each_format(server, path):
    example = POSTS[path]["requestBody"]["content"]["application/json"]["example"]
    [parameter] = POSTS[path]["parameters"]
    success = POSTS[path]["responses"]["200"]
    named = dict(re.findall(r"^\| `(\w+)` \| `(.+?)` \|", success["description"], re.MULTILINE))
    assert list(named) == parameter["schema"]["enum"]
    listed = success["content"]
    for media_type in {*named.values(), *listed}:
        response = server.http.post(path, json=example, headers={"accept": media_type})
        assert response.status_code == 200
        assert response.headers["content-type"].partition(";")[0] == media_type
        if media_type in listed:
            SCHEMA[path]["POST"].validate_response(response)


def fields_in(node, owner=""):
    """Yield each field of every schema in a part of the spec, named after the key that holds the schema."""
    if isinstance(node, dict):
        for name, field in node.get("properties", {}).items():
            yield f"{owner}.{name}", field
    if isinstance(node, dict | list):
        for key, child in node.items() if isinstance(node, dict) else enumerate(node):
            yield from fields_in(child, key)


def test_every_field_has_a_description_beyond_its_default():
    fields = list(fields_in(json.loads(spec.SPEC.read_bytes())))
    assert {"BoundaryLine.left", "SamplesRequest.n", "schema.points"} <= dict(fields).keys()
    assert [name for name, field in fields if not field.get("description", "").partition("Default:")[0]] == []


def test_the_covariance_layouts_on_the_docs_page_are_read_as_named(server):
    description = json.loads(spec.SPEC.read_bytes())["info"]["description"]
    rows = re.findall(r"^\| `(\w+)` \| (\[\S+) \|.+\| `(.+)` \|$", description, re.MULTILINE)
    sizes = {"K": 3, "d": 2, "1": 1}
    read = {}
    for layout, shape, example in rows:
        plain = {"means": [[0, 0], [1, 0], [0, 1]], "covariances": json.loads(example)}
        assert np.shape(plain["covariances"]) == tuple(sizes[axis] for axis in re.findall(r"\w", shape))
        answer = server.post("model", model={"classes": [plain, plain | {"covariance_type": layout}]}).json()
        guessed, named = answer["classes"]
        assert guessed["covariances"] == named["covariances"]
        read[shape] = named["covariances"]
    assert {layout for layout, _, _ in rows} == {"spherical", "diag", "tied", "full"}
    assert read["[1][d][K]"] == read["[K][d]"]
    assert read["[d][d][K]"] == read["[K][d][d]"]


@SCHEMA.parametrize()
@settings(
    max_examples=10, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
def test_generated_requests_get_documented_answers(frugal, case):
    case.query = {}  # The spec has a schema for the default format alone.
    case.call_and_validate(base_url=frugal.url, checks=CHECKS)
