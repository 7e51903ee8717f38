import json
from dataclasses import replace
from urllib.parse import parse_qs, urlsplit

import numpy as np
import pytest

from groundway.core.errors import InputError, ServiceError
from groundway.maps.sources import open_map
from groundway.repair.methods.registry import get_method
from groundway.repair.methods.routers import decode_polyline

from helpers.osm import Sketch
from helpers.planning import fixes_along, gap_between, in_metres, write_trace

# The example in Google's description of the format.
ENCODED, DECODED = "_p~iF~ps|U_ulLnnqC_mqNvxq`@", np.array([[38.5, -120.2], [40.7, -120.95], [43.252, -126.453]])


@pytest.fixture(scope="module")
def town(tmp_path_factory):
    """Between two junctions: a road that is one-way westwards, a zigzag beside it, and a shorter bow farther off."""
    sketch = Sketch()
    sketch.street((-200, 0), (0, 0))
    sketch.street((600, 0), (800, 0))
    sketch.street((600, 0), (0, 0), oneway="yes")
    sketch.street((0, 0), *[(x, 40 if x % 100 else 10) for x in range(50, 600, 50)], (600, 0), name="Zigzag")
    sketch.street((0, 0), (300, -130), (600, 0), name="Bow")
    gap = gap_between(sketch, [(-200, 0), (-50, 0)], [(650, 0), (800, 0)])
    return sketch, gap, open_map(sketch.save(tmp_path_factory.mktemp("town") / "town.osm"))


def test_linear_samples_the_straight_line_evenly(town):
    line = in_metres(town[0], get_method("linear")(*town[1:]).candidates[0])
    assert np.diff(line[:, 0]) == pytest.approx(10, abs=0.2)
    assert np.abs(line[:, 1]).max() < 0.1


def test_shortest_keeps_to_one_way_rules_and_the_matcher_to_the_line(town):
    assert get_method("shortest")(*town[1:]).candidates[0].streets == ("Bow",)
    assert get_method("linear-hmm")(*town[1:]).candidates[0].streets == ("Zigzag",)


@pytest.mark.parametrize("method", ["shortest", "linear-hmm"])
def test_a_gap_that_the_map_cant_serve_stays_open_with_a_reason(town, method):
    sketch, gap, street_map = town
    gaps = {
        "off the map": gap_between(sketch, [(0, 5000), (50, 5000)], [(400, 5000), (450, 5000)]),
        "too long": gap_between(sketch, [(-50, 0), (0, 0)], [(40_000, 0), (40_050, 0)]),
        "no way": replace(gap, activity="flying"),
    }
    for reason, hopeless in gaps.items():
        recovery = get_method(method)(hopeless, street_map)
        assert (recovery.candidates, recovery.reason.partition(":")[0]) == ((), reason)


def test_the_matcher_carries_on_after_a_break_in_the_map(tmp_path):
    sketch = Sketch()
    sketch.street((-100, 15), (200, 15), name="West")
    sketch.street((400, 15), (700, 15), name="East")
    gap = gap_between(sketch, [(-100, 0), (0, 0)], [(600, 0), (700, 0)])
    recovery = get_method("linear-hmm")(gap, open_map(sketch.save(tmp_path / "broken.osm")))
    assert recovery.candidates[0].streets == ("West", "East")


@pytest.mark.parametrize("method", ["linear", "shortest", "linear-hmm"])
def test_a_baseline_works_as_a_method_of_fill(town, cli, tmp_path, method):
    sketch, _, street_map = town
    whole = fixes_along(sketch, (-200, 0), (800, 0))
    write_trace(tmp_path / "ride.csv", type(whole)(*(np.delete(a, range(16, 85)) for a in vars(whole).values())))
    options = ["--map", street_map.path, "--activity", "driving", "--method", method, "--json"]
    run = cli("fill", tmp_path / "ride.csv", *options, "-o", tmp_path / "filled.csv")
    assert [gap["status"] for gap in json.loads(run.out)["gaps"]] == ["filled"]


def test_polylines_decode_and_damaged_ones_dont():
    assert decode_polyline(ENCODED, 5) == pytest.approx(DECODED)
    with pytest.raises(ValueError):
        decode_polyline(ENCODED[:-1], 5)


@pytest.fixture
def ask(town, http_server, monkeypatch):
    """Run a method against a server with one answer; gives the recovery and the requests."""
    monkeypatch.setenv("GOOGLE_MAPS_API_KEY", "s3cret")

    def run(method, status, body):
        requests = []

        def answer(request):
            requests.append(request)
            return status, body if isinstance(body, str) else json.dumps(body)

        return get_method(method, url=http_server(answer))(*town[1:]), requests

    return run


def inner_points(recovery):
    return np.column_stack([recovery.candidates[0].lat, recovery.candidates[0].lon])[1:-1]


def test_valhalla_is_given_the_headings(ask):
    recovery, requests = ask("valhalla", 200, {"trip": {"legs": [{"shape": ENCODED}]}})
    sent = json.loads(requests[0].body)
    assert (sent["costing"], [place["heading"] for place in sent["locations"]]) == ("auto", [90, 90])
    assert inner_points(recovery) == pytest.approx(DECODED / 10)


def test_osrm_is_asked_again_without_bearings(ask):
    recovery, requests = ask("osrm", 400, {"code": "NoSegment"})
    assert ["bearings" in request.path for request in requests] == [True, False]
    assert requests[0].path.startswith("/route/v1/car/10.99")
    assert recovery.candidates == ()


def test_the_pieces_of_osrms_match_are_joined(ask):
    recovery, requests = ask("linear-hmm", 200, {"code": "Ok", "matchings": [{"geometry": ENCODED}] * 2})
    address = urlsplit(requests[0].path)
    assert parse_qs(address.query)["radiuses"][0].count(";") == address.path.count(";") < 100
    assert len(inner_points(recovery)) == 6


def test_googles_key_travels_in_a_header_and_shows_in_no_error(ask):
    recovery, requests = ask("google", 200, {"routes": [{"polyline": {"encodedPolyline": ENCODED}}]})
    assert requests[0].headers["X-Goog-Api-Key"] == "s3cret"
    assert requests[0].headers["X-Goog-FieldMask"] == "routes.polyline.encodedPolyline"
    assert inner_points(recovery) == pytest.approx(DECODED)
    with pytest.raises(ServiceError, match=r"403: The key \[key\] is bad"):
        ask("google", 403, {"error": {"message": "The key s3cret is bad"}})


@pytest.mark.parametrize(("method", "status", "body"), [("valhalla", 400, {"error_code": 442}), ("google", 200, {})])
def test_no_route_is_a_result(ask, method, status, body):
    assert ask(method, status, body)[0].reason.endswith("found no route")


@pytest.mark.parametrize("method", ["valhalla", "osrm", "google"])
@pytest.mark.parametrize(("status", "body"), [(502, "<html>"), (200, []), (400, {"code": "TooBig", "error_code": 153})])
def test_any_other_answer_is_a_failure(ask, method, status, body):
    with pytest.raises(ServiceError, match=f"HTTP {status}"):
        ask(method, status, body)


@pytest.mark.parametrize(
    ("method", "variable"),
    [
        ("valhalla", "GROUNDWAY_VALHALLA_URL"),
        ("osrm", "GROUNDWAY_OSRM_URL"),
        ("google", "GOOGLE_MAPS_API_KEY"),
        ("transformer", "GROUNDWAY_TRANSFORMER"),
    ],
)
def test_a_missing_setting_is_named(monkeypatch, method, variable):
    monkeypatch.delenv(variable, raising=False)
    with pytest.raises(InputError, match=variable):
        get_method(method)
