"""Schemathesis writes requests from the OpenAPI description, valid and not."""

import pytest
import schemathesis
from hypothesis import HealthCheck, given, settings
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance, status_code_conformance

from helpers.web import track_csv

CHECKS = [not_a_server_error, status_code_conformance, response_schema_conformance]


@pytest.fixture(scope="module")
def description(client):
    return schemathesis.openapi.from_url(f"{client.base_url}openapi.json")


@pytest.mark.parametrize("mode", list(GenerationMode))
def test_no_request_causes_a_server_error(description, mode):
    operations = [operation.ok() for operation in description.get_all_operations()]
    assert len(operations) == 18
    for operation in operations:
        if mode == GenerationMode.POSITIVE or not operation.path.endswith("/config"):

            @given(case=operation.as_strategy(generation_mode=mode))
            @settings(max_examples=10, suppress_health_check=list(HealthCheck))
            def call(case):
                case.call_and_validate(checks=CHECKS)

            call()


@pytest.mark.parametrize("junk", [None, "text", -1, [1], {"a": {"b": []}}])
def test_no_damaged_brief_causes_a_server_error(client, town_brief, junk):
    text = "Why is it so dense, with 4 cafés clustered 200 m north, 9 residents, and no pharmacy within a walk?"
    faults = []
    for path, damaged in damage(town_brief["brief"], junk):
        for name, key in (("check", "text"), ("ask", "question")):
            if client.post(f"/api/v1/{name}", json={"brief": damaged, key: text}).is_server_error:
                faults.append((name, path))
    assert not faults


def damage(fields, junk):
    """Copies of `fields`, each with one section, or the first field of one, replaced."""
    for key, value in fields.items():
        yield key, fields | {key: junk}
        if isinstance(value, dict) and value:
            inner = next(iter(value))
            yield f"{key}.{inner}", fields | {key: value | {inner: junk}}


def test_real_results_fit_the_description(description, client, town_brief, town_sketch):
    """Random requests seldom land on the map, so they say little about successes."""
    point, other = town_sketch.point(300, 300)._asdict(), town_sketch.point(0, 0)._asdict()
    about = {"brief": town_brief["brief"]}
    requests = {
        "brief": {"json": point | {"features": True}},
        "route": {"json": {"start": point, "end": other, "prefer": "cafés"}},
        "check": {"json": about | {"text": "There are 4 cafés. Why are there no cafés?"}},
        "ask": {"json": about | {"question": "Why are there no cafés?"}},
        "query": {"json": point | {"query": {"kinds": ["cafe"]}}},
        "coverage": {"json": {"need": "supermarket", "facilities": [other]}},
        "match": {"files": {"file": ("walk.csv", track_csv(town_sketch))}},
        "fill": {"files": {"file": ("walk.csv", track_csv(town_sketch))}},
    }
    for name, request in requests.items():
        response = client.post(f"/api/v1/{name}", **request)
        response.request.read()
        assert response.status_code == 200
        assert description[f"/api/v1/{name}"]["POST"].is_valid_response(response)
