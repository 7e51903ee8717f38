"""What holds for every route, on random towns and on a real map."""

from functools import cache
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from groundway.api.route import route
from groundway.core.geo.sphere import steps_m
from groundway.language.wishes.preference import Preference
from groundway.maps.sources import open_map
from groundway.routing.search.region import NoRouteError

from helpers.routing import Town, corners, gain, opened

ACTIVITIES = st.sampled_from(["walking", "cycling", "driving"])
PREFERENCES = st.builds(
    Preference,
    seek=st.lists(st.sampled_from(["cafes", "lit", "quiet"]), max_size=2),
    avoid=st.lists(st.just("main_roads"), max_size=1),
    exclude=st.lists(st.sampled_from(["steps", "tunnels"]), max_size=2),
    max_detour=st.sampled_from([1.0, 1.3, 1.7, 3.0]),
)


@pytest.fixture(scope="module")
def towns(tmp_path_factory):
    @cache
    def town(seed):
        made = Town(seed)
        return made, opened(made.sketch, tmp_path_factory.mktemp("town"))

    return town


def assert_free_of_exclusions(town, line, preference):
    sides = [town.side(a, b) for a, b in pairwise(line)]
    assert "steps" not in preference.exclude or all(tags["highway"] != "steps" for tags in sides)
    assert "tunnels" not in preference.exclude or all("tunnel" not in tags for tags in sides)


@settings(max_examples=100)
@given(st.integers(0, 4), ACTIVITIES, PREFERENCES, st.data())
def test_a_route_is_connected_legal_within_budget_and_free_of_exclusions(towns, seed, activity, preference, data):
    town, city = towns(seed)
    start, end = data.draw(st.lists(st.sampled_from(town.nodes), min_size=2, max_size=2, unique=True))
    shortest_m = town.shortest_m(activity, start, end)
    assume(shortest_m)
    try:
        found = route(city, town.sketch.point(*start), town.sketch.point(*end), prefer=preference, activity=activity)
    except NoRouteError:
        assert preference.exclude
        return
    line = corners(town.sketch, found)
    assert town.is_legal(activity, line)
    assert_free_of_exclusions(town, line, preference)
    if (line[0], line[-1]) != (start, end):
        assert preference.exclude and any("was moved" in note for note in found.notes)
        return
    assert found.shortest_length_m == pytest.approx(shortest_m, rel=0.005)
    assert found.length_m == pytest.approx(100 * (len(line) - 1), rel=0.005)
    assert found.length_m <= preference.max_detour * found.shortest_length_m + 0.1
    assert activity != "walking" or len(set(line)) == len(line)


@settings(max_examples=40)
@given(st.integers(0, 4), ACTIVITIES, PREFERENCES, st.sampled_from([150, 800, 1500, 2400, 20_000]), st.data())
def test_report_27_a_round_trip_is_within_a_tenth_or_says_that_it_missed(towns, seed, activity, wish, asked_m, data):
    town, city = towns(seed)
    start = town.sketch.point(*data.draw(st.sampled_from(town.nodes)))
    try:
        found = route(city, start, length_m=asked_m, prefer=wish, activity=activity)
    except NoRouteError:
        assume(False)
    line = corners(town.sketch, found)
    assert line[0] == line[-1]
    assert town.is_legal(activity, line)
    assert_free_of_exclusions(town, line, wish)
    missed = abs(steps_m(*found.points.T).sum() / asked_m - 1) > 0.1
    assert missed == any(note.startswith("Missed the length") for note in found.notes)
    assert not missed or found.status == "partly met"


def test_real_walks_pass_twice_the_restaurants_and_cafes_without_spurs(shared_data):
    city = open_map(shared_data / "places/monaco/map.osm.pbf")
    spots = [(43.7312, 7.4202), (43.7395, 7.4275), (43.7285, 7.4150), (43.7445, 7.4310), (43.7370, 7.4180)]
    routes = [route(city, start, end, prefer="past restaurants and cafés") for start, end in pairwise(spots)]
    gains = [gain(found, name) for found in routes for name in ("restaurants", "cafes")]
    assert sum(one.route for one in gains) >= 2 * sum(one.shortest for one in gains) > 0
    for found in routes:
        assert len(np.unique(found.points, axis=0)) == len(found.points)
        assert steps_m(*found.points.T).sum() == pytest.approx(found.length_m, rel=0.005)
        assert found.length_m <= 1.3 * found.shortest_length_m


@pytest.mark.parametrize("asked_m", [1000, 2000, 4000])
def test_report_27_short_real_round_trips_do_not_overshoot(helsinki_path, asked_m):
    found = route(open_map(helsinki_path), (60.1699, 24.9452), length_m=asked_m, prefer="cafés")
    assert found.length_m == pytest.approx(asked_m, rel=0.1)
    assert gain(found, "cafes").route > gain(found, "cafes").shortest
    assert not (found.points[2:] == found.points[:-2]).all(axis=1).any()
