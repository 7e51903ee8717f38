"""Walks to points of interest and daily needs."""

import pytest

from helpers.osm import Sketch
from helpers.places import brief_at, poi_named, warned


def nearest(result, need):
    return result.to_dict()["nearest"]["walk_m"][need]


def high_street():
    sketch = Sketch()
    sketch.street((0, 0), (3000, 0))
    return sketch


@pytest.mark.parametrize("far_bank_has_a_path", [True, False])
def test_report_19_the_polygon_crosses_a_river_but_the_reachable_count_does_not(tmp_path, far_bank_has_a_path):
    sketch = high_street()
    sketch.rectangle(-100, 5, 3100, 20, natural="water")
    if far_bank_has_a_path:
        sketch.street((0, 25), (3000, 25), (3000, 0), highway="footway")
    sketch.node((100, -10), amenity="cafe", name="This bank")
    sketch.node((100, 27), amenity="pharmacy", name="Far bank")
    sketch.node((815, -10), amenity="bench")
    result = brief_at(sketch, tmp_path, 0, 0)
    assert (result.to_dict()["poi_total"], result.to_dict()["poi_reachable"]) == (3, 1)
    assert (nearest(result, "cafe"), nearest(result, "pharmacy")) == (110, None)
    assert warned(result, "Of the 3 points of interest in the area, 1 can't")


@pytest.mark.parametrize(
    "tags, reachable",
    [
        ({"highway": "motorway"}, 0),
        ({"highway": "trunk", "oneway": "yes", "maxspeed": "80", "foot": "no"}, 0),
        ({"highway": "trunk", "maxspeed": "80", "foot": "no"}, 1),
        ({"railway": "rail"}, 0),
        ({"waterway": "canal"}, 0),
        ({"highway": "motorway", "bridge": "yes"}, 1),
        ({"railway": "tram"}, 1),
        ({"waterway": "stream", "tunnel": "culvert"}, 1),
    ],
)
def test_a_step_off_the_street_crosses_no_obstacle_at_ground_level(tmp_path, tags, reachable):
    sketch = high_street()
    sketch.way((-100, 12), (3100, 12), **tags)
    sketch.node((100, 25), amenity="cafe")
    assert brief_at(sketch, tmp_path, 0, 0).to_dict()["poi_reachable"] == reachable


def test_report_21_the_step_off_the_network_is_counted_capped_and_exclusions_are_listed(tmp_path):
    sketch = high_street()
    sketch.way((3100, 10), (-100, 10), natural="coastline")
    sketch.node((100, 25), amenity="restaurant", name="Island")
    sketch.node((200, -25), shop="bakery", name="Shore")
    sketch.node((50, -150), shop="supermarket")
    result = brief_at(sketch, tmp_path, 0, 0)
    assert (nearest(result, "bakery"), nearest(result, "restaurant"), nearest(result, "supermarket")) == (
        225,
        None,
        None,
    )
    assert poi_named(result, "Shore")["step_m"] == 25
    island = poi_named(result, "Island")
    assert not island["reachable"] and island["walk_m"] is None and "water" in island["reason"]


def test_report_22_both_ends_snap_to_edges_and_not_to_nodes(tmp_path):
    sketch = high_street()
    sketch.node((1400, 20), leisure="park")
    # By nodes, both would snap to the street's west end and the walk would be nothing.
    assert nearest(brief_at(sketch, tmp_path, 1000, 0), "park") == 420


def test_report_23_a_bridge_is_no_entrance_and_a_lawn_needs_no_path(tmp_path):
    sketch = Sketch()
    sketch.street((0, 0), (100, 0))
    sketch.street((100, 0), (500, 0), bridge="yes", layer=1)
    sketch.street((500, 0), (500, 210), (250, 210))
    sketch.rectangle(200, -50, 300, 200, leisure="park")
    assert nearest(brief_at(sketch, tmp_path, 0, 0), "park") == 500 + 210 + 200 + 10


def test_a_park_is_reached_where_a_path_enters_it(tmp_path):
    sketch = high_street()
    sketch.rectangle(600, -100, 1500, 100, leisure="park")
    assert nearest(brief_at(sketch, tmp_path, 0, 0), "park") == 600
    assert nearest(brief_at(sketch, tmp_path, 2000, 0), "park") == 500
    assert nearest(brief_at(sketch, tmp_path, 1000, 0), "park") == 0


@pytest.mark.parametrize("tags, walk_m", [({}, 110), ({"barrier": "fence"}, 410), ({"access": "private"}, None)])
def test_a_fenced_park_is_entered_by_its_gate(tmp_path, tags, walk_m):
    sketch = Sketch()
    sketch.street((0, 0), (400, 0), (900, 0))
    sketch.street((400, 0), (400, 100), highway="footway")
    sketch.rectangle(100, 10, 500, 200, leisure="park", **tags)
    assert nearest(brief_at(sketch, tmp_path, 0, 0), "park") == walk_m


def test_an_area_is_not_entered_from_the_terrace_above_its_own_street(tmp_path):
    sketch = Sketch()
    sketch.street((-2000, 0), (400, 0), (400, 20), (0, 20))
    sketch.rectangle(100, 23, 200, 60, leisure="park")
    assert nearest(brief_at(sketch, tmp_path, 0, 0), "park") == 400 + 20 + 200 + 3


@pytest.mark.parametrize(
    "gate, walker, walk_m",
    [
        ({"barrier": "gate", "access": "private"}, "walking", None),
        ({"barrier": "gate", "locked": "yes", "foot": "yes"}, "walking", 190),
        ({"barrier": "stile"}, "walking", 190),
        ({"barrier": "stile"}, "wheelchair", None),
    ],
)
def test_a_gate_in_a_wall_lets_through_those_whom_it_would_on_a_path(tmp_path, gate, walker, walk_m):
    sketch = high_street()
    sketch.way((-200, 10), (130, 10), (400, 10), barrier="wall")
    sketch.node((130, 10), **gate)
    sketch.node((100, 50), amenity="pharmacy")
    assert nearest(brief_at(sketch, tmp_path, 0, 0, walker=walker), "pharmacy") == walk_m


@pytest.mark.parametrize(
    "tags, walk_m",
    [
        ({"opening_hours": "Mo-Su off"}, None),
        ({"opening_hours": "24/7 closed"}, None),
        ({"operational_status": "closed"}, None),
        ({"opening_hours": "Su off"}, 110),
    ],
)
def test_a_place_that_never_opens_is_not_walked_to(tmp_path, tags, walk_m):
    sketch = high_street()
    sketch.node((100, 10), amenity="pharmacy", **tags)
    assert nearest(brief_at(sketch, tmp_path, 0, 0), "pharmacy") == walk_m


def test_a_curved_fence_has_no_gaps(tmp_path):
    sketch = Sketch()
    sketch.street((0, 0), (400, 0), (900, 0))
    sketch.street((400, 0), (400, 100), highway="footway")
    wavy = [(x, 10 + 0.4 * (x % 8 == 4)) for x in range(104, 500, 4)]
    sketch.way(*wavy, (500, 200), (100, 200), wavy[0], leisure="park", barrier="fence")
    assert nearest(brief_at(sketch, tmp_path, 0, 0), "park") == 410


def test_a_stop_on_a_bridge_and_a_station_among_tracks_are_reached(tmp_path):
    sketch = Sketch()
    sketch.street((0, 0), (300, 0))
    sketch.street((300, 0), (900, 0), bridge="yes")
    sketch.node((600, 5), highway="bus_stop")
    assert nearest(brief_at(sketch, tmp_path, 0, 0), "transit_stop") == 605
    sketch.way((0, 20), (200, 20), railway="rail")
    sketch.node((100, 30), railway="station")
    assert nearest(brief_at(sketch, tmp_path, 0, 0), "transit_stop") == 130


def test_a_scrap_of_path_at_the_door_does_not_hide_the_street(tmp_path):
    sketch = high_street()
    sketch.street((95, 58), (105, 58), highway="footway")
    sketch.node((100, 60), amenity="school")
    assert nearest(brief_at(sketch, tmp_path, 0, 0), "school") == 160


@pytest.mark.parametrize("tags", [{"barrier": "wall"}, {"barrier": "fence"}, {"natural": "cliff"}])
def test_the_last_step_crosses_no_wall_fence_or_cliff(tmp_path, tags):
    sketch = high_street()
    sketch.way((-200, 10), (900, 10), **tags)
    sketch.node((100, 20), amenity="pharmacy")
    assert nearest(brief_at(sketch, tmp_path, 0, 0), "pharmacy") is None
    sketch.street((3000, 0), (3000, 80), (0, 80))
    assert nearest(brief_at(sketch, tmp_path, 0, 0, nearest_limit_m=7000), "pharmacy") == pytest.approx(6040, abs=25)


@pytest.mark.parametrize(
    ("depth_m", "gate", "walk_m"), [(6, False, 80 + 26), (6, True, 130 + 10 + 31), (30, False, None)]
)
def test_a_place_in_a_building_is_entered_through_its_front_yard(tmp_path, depth_m, gate, walk_m):
    sketch = high_street()
    sketch.way((-200, 10), (130, 10), (900, 10), barrier="wall")
    if gate:
        sketch.node((130, 10), barrier="gate")
    sketch.rectangle(95, 7 + depth_m, 105, 20 + depth_m, building="yes")
    sketch.node((100, 10 + depth_m), amenity="pharmacy")
    assert nearest(brief_at(sketch, tmp_path, 0, 0), "pharmacy") == walk_m


def test_a_wall_is_passed_by_its_gate_or_its_end(tmp_path):
    sketch = high_street()
    sketch.way((-200, 10), (130, 10), (400, 10), barrier="wall")
    sketch.node((130, 10), barrier="gate")
    sketch.node((100, 50), amenity="pharmacy")
    sketch.way((995, 10), (1005, 10), barrier="wall")
    sketch.node((1000, 20), amenity="cafe")
    result = brief_at(sketch, tmp_path, 0, 0)
    assert nearest(result, "pharmacy") == 130 + 10 + 50 and nearest(result, "cafe") == pytest.approx(1008, abs=2)


@pytest.mark.parametrize("goes_on, walk_m", [(False, 94 + 31), (True, None)])
def test_a_wall_that_hides_a_place_from_every_way_is_walked_round_where_it_ends(tmp_path, goes_on, walk_m):
    sketch = Sketch()
    sketch.street((-2500, 0), (0, 0), (60, 0))
    sketch.way((-300, 10), (80, 10), barrier="wall")
    if goes_on:
        sketch.way((80, 10), (500, 10), barrier="fence")
    sketch.node((50, 15), amenity="cafe")
    assert nearest(brief_at(sketch, tmp_path, -11, 0), "cafe") == walk_m


def test_needs_are_searched_past_the_catchment_up_to_the_limit(tmp_path):
    sketch = high_street()
    sketch.node((1500, 10), amenity="doctors")
    sketch.node((2500, 10), amenity="library")
    result = brief_at(sketch, tmp_path, 0, 0, distance_m=300)
    assert (nearest(result, "doctor"), nearest(result, "library"), result.to_dict()["poi_total"]) == (1510, None, 0)
    assert nearest(brief_at(sketch, tmp_path, 0, 0, nearest_limit_m=3000), "library") == 2510
