"""Schemathesis writes requests from the OpenAPI description, valid and not."""

import pytest
import schemathesis
from hypothesis import HealthCheck, settings
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance, status_code_conformance

from helpers.web import track_csv

CHECKS = [not_a_server_error, status_code_conformance, response_schema_conformance]


@pytest.fixture(scope="module")
def description(client):
    return schemathesis.openapi.from_url(f"{client.base_url}openapi.json")


generated = schemathesis.pytest.from_fixture("description")


@generated.parametrize()
@settings(max_examples=15, suppress_health_check=list(HealthCheck))
def test_no_request_causes_a_server_error(case):
    case.call_and_validate(checks=CHECKS)


def test_real_results_fit_the_description(description, client, town_brief, town_sketch):
    """Random requests seldom land on the map, so they say little about successes."""
    point, other = town_sketch.point(300, 300)._asdict(), town_sketch.point(0, 0)._asdict()
    about = {"brief": town_brief["brief"]}
    requests = {
        "brief": {"json": point | {"features": True}},
        "route": {"json": {"start": point, "end": other, "prefer": "cafés"}},
        "check": {"json": about | {"text": "There are 4 cafés. Why are there no cafés?"}},
        "ask": {"json": about | {"question": "Why are there no cafés?"}},
        "fill": {"files": {"file": ("walk.csv", track_csv(town_sketch))}},
    }
    for name, request in requests.items():
        response = client.post(f"/api/v1/{name}", **request)
        response.request.read()
        assert response.status_code == 200
        assert description[f"/api/v1/{name}"]["POST"].is_valid_response(response)
