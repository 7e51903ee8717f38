import json
import re
from itertools import pairwise

import pytest

from groundway.api.route import route
from groundway.core.errors import InputError, LimitError, OutsideMapError
from groundway.language.wishes.preference import Preference
from groundway.maps.sources import open_map
from groundway.routing.search.region import NoRouteError

from helpers.osm import Sketch
from helpers.routing import across, corners, gain, opened, streets, two_ways


def test_with_no_wish_the_route_is_the_shortest(tmp_path):
    found = across(two_ways(), tmp_path)
    assert found.length_m == found.shortest_length_m == pytest.approx(1100, rel=0.005)
    assert (found.status, found.gains, found.notes) == ("met", (), ())


def test_report_25_lit_unlit_and_untagged_metres_stand_beside_the_detour(tmp_path):
    found = across(two_ways({"lit": "no"}, {"lit": "yes"}), tmp_path, "avoid unlit streets")
    measured = {one.feature: (one.route, one.shortest) for one in found.gains}
    assert measured["lit"] == pytest.approx((1200, 0), abs=5)
    assert measured["unlit"] == pytest.approx((0, 1000), abs=5)
    assert measured["lit_untagged"] == pytest.approx((100, 100), abs=5)
    assert found.extra_m == pytest.approx(200, abs=2)


def test_report_25_untagged_ways_are_not_taken_for_lit_or_for_unlit(tmp_path):
    found = across(two_ways(), tmp_path, "well lit")
    assert [gain(found, name).route_share for name in ("lit", "unlit", "lit_untagged")] == [0, 0, 1]
    assert found.status == "partly met"
    assert "the lighting of 100%" in found.notes[0]


def test_report_26_quiet_streets_are_taken_as_far_as_the_budget_allows(tmp_path):
    sketch = two_ways({"highway": "primary"}, offset_m=250)
    tight, loose = across(sketch, tmp_path, "quiet"), across(sketch, tmp_path, "quiet, up to 50% longer")
    assert "Direct" in streets(tight)
    assert tight.notes == ("On quiet metres, the route is no better than the shortest route.",)
    assert "Round" in streets(loose)
    assert gain(loose, "quiet").route_share > 0.9 > 0.1 > gain(loose, "quiet").shortest_share


def test_report_26_an_exclusion_is_hard_and_names_the_detour_that_it_needs(tmp_path):
    sketch = two_ways({"highway": "primary"}, offset_m=250)
    with pytest.raises(NoRouteError, match=r"without main roads .* `max_detour` 1\.46"):
        across(sketch, tmp_path, "no main roads")
    assert gain(across(sketch, tmp_path, "no main roads", max_detour=1.46), "main_roads").route == 0


def test_an_exclusion_with_no_way_round_gets_its_reason(tmp_path):
    sketch = two_ways({"highway": "steps"}, {"highway": "steps"})
    with pytest.raises(NoRouteError, match=r"Every route .* uses steps"):
        across(sketch, tmp_path, "no stairs")
    assert gain(across(sketch, tmp_path, "avoid stairs"), "steps").route == pytest.approx(1000, abs=5)


def test_an_end_or_a_stop_is_not_met_in_a_tunnel_under_it(tmp_path):
    sketch = two_ways({"tunnel": "yes"})
    city, square = opened(sketch, tmp_path), sketch.point(500, 30)
    assert streets(route(city, sketch.point(-50, 0), square))[-1] == "Round"
    assert streets(route(city, sketch.point(-50, 0), sketch.point(500, 0)))[-1] == "Direct"
    assert "Round" in streets(across(sketch, tmp_path, via=["{},{}".format(*square)]))


def test_a_way_that_an_end_only_touches_gets_no_direction(tmp_path):
    sketch = two_ways()
    sketch.way((-50, 0), (-50, -20), highway="steps")
    sketch.way((1050, 0), (1050, -20), highway="steps")
    found = route(opened(sketch, tmp_path), sketch.point(-50, -0.3), sketch.point(1050, -0.3))
    assert streets(found) == ["West", "Direct", "East"]
    assert sum(step.length_m for step in found.directions) == pytest.approx(found.length_m, abs=0.2)


def test_a_name_that_is_nearly_right_is_dropped_with_a_suggestion(tmp_path):
    notes = across(two_ways(), tmp_path, "via Rounnd, avoid Direkt").notes
    assert "did you mean 'Direct'?" in notes[0] and "did you mean 'Round'?" in notes[1]


def test_an_end_steps_off_an_excluded_way_but_is_not_carried_past_it(tmp_path):
    sketch = two_ways({"highway": "steps"})
    city, end = opened(sketch, tmp_path), sketch.point(1050, 0)
    assert route(city, sketch.point(10, 0), end, prefer="no stairs").start_snap_m == pytest.approx(10, abs=0.2)
    with pytest.raises(NoRouteError, match="is excluded"):
        route(city, sketch.point(500, 0), end, prefer="no stairs")


def test_overpass_gives_the_route_that_the_extract_gives(tmp_path, http_server):
    sketch = two_ways()
    sketch.node((500, 110), amenity="cafe", name="Corner")
    elements = [{"type": "way", "id": at, "nodes": way[0], "tags": way[1]} for at, way in enumerate(sketch.ways, 1)]
    for xy, node in sketch.node_ids.items():
        elements.append({"type": "node", "id": node, "tags": sketch.node_tags[node]} | sketch.point(*xy)._asdict())
    fetched = open_map(overpass_url=http_server(lambda _: (200, json.dumps({"elements": elements}))))
    found = route(fetched, sketch.point(-50, 0), sketch.point(1050, 0), prefer="cafés, via Corner")
    assert (found.status, found.gains) == ("met", across(sketch, tmp_path, "cafés").gains)


@pytest.mark.parametrize(
    ("wish", "direct", "around", "activity"),
    [
        ("wheelchair", {"wheelchair": "no"}, {}, "walking"),
        ("wheelchair", {"incline": "-12%"}, {"incline": "5%"}, "walking"),
        ("no gravel", {"highway": "track"}, {}, "cycling"),
        ("smooth surface", {"surface": "sett"}, {}, "cycling"),
        ("avoid cobbles", {"surface": "cobblestone:flattened"}, {"surface": "asphalt"}, "cycling"),
        ("flat", {"incline": "10°"}, {}, "walking"),
        ("bike lanes", {}, {"cycleway:right": "track"}, "cycling"),
        ("pedestrian streets", {}, {"highway": "pedestrian"}, "walking"),
        ("no tolls", {"toll": "yes"}, {}, "driving"),
        ("no motorways", {"highway": "motorway"}, {}, "driving"),
        ("no tunnels", {"tunnel": "yes"}, {}, "driving"),
        ('keep off "Direct"', {}, {}, "walking"),
        ("avoid zed lane", {"alt_name": "Zed Lane"}, {}, "walking"),
        ("via round", {}, {}, "driving"),
    ],
)
def test_a_wish_about_the_ways_changes_the_route(tmp_path, wish, direct, around, activity):
    found = across(two_ways(direct, around), tmp_path, wish, activity=activity)
    assert "Round" in streets(found)
    assert found.status == ("partly met" if wish in ("flat", "wheelchair") else "met")  # they have no heights


@pytest.mark.parametrize(
    ("wish", "tags", "south_m", "expected_m"),
    [("water", {"natural": "water"}, 140, 1020), ("green", {"leisure": "park"}, 50, 1160)],
)
def test_metres_by_water_and_in_green_are_measured(tmp_path, wish, tags, south_m, expected_m):
    sketch = two_ways()
    sketch.rectangle(-200, south_m, 1200, 600, **tags)
    found = across(sketch, tmp_path, wish)
    assert (found.gains[0].route, found.gains[0].shortest) == pytest.approx((expected_m, 0), abs=15)


def test_some_of_each_wish_beats_all_of_one_and_the_note_is_true_where_none_can(tmp_path):
    sketch = two_ways()
    sketch.street((0, 0), (0, -100), (1000, -100), (1000, 0), name="Cafe Row")
    sketch.rectangle(400, 140, 600, 300, natural="water")
    for x in range(50, 1000, 50):
        sketch.node((x, -110), amenity="cafe")
    found = across(sketch, tmp_path, "by the water, past cafés")
    assert found.status == "partly met" and "though there are some nearby" in found.notes[0]
    sketch.node((200, 110), amenity="cafe")
    found = across(sketch, tmp_path, "by the water, past cafés")
    assert (found.status, "Round" in streets(found)) == ("met", True)


def test_a_place_counts_once_and_is_passed_at_its_grounds(tmp_path):
    sketch = two_ways()
    sketch.rectangle(300, 110, 600, 400, amenity="school", name="Hill School")
    sketch.node((450, 120), amenity="school", name="Hill School")
    sketch.rectangle(700, 110, 900, 400, amenity="school")
    assert gain(across(sketch, tmp_path, "past schools"), "school").route == 2


def test_a_culvert_is_no_water(tmp_path):
    sketch = two_ways()
    sketch.way((0, 110), (1000, 110), waterway="stream", tunnel="culvert")
    assert across(sketch, tmp_path, "by the water").extra_m == 0


@pytest.mark.parametrize("origin", [{}, {"lat": -16.8, "lon": 179.995}, {"lat": -0.0005, "lon": -0.005}])
def test_places_count_within_30_m_anywhere_on_earth(tmp_path, origin):
    sketch = two_ways(**origin)
    for xy in ((200, 128), (400, 72), (600, 133), (800, 10)):
        sketch.node(xy, amenity="cafe")
    cafes = gain(across(sketch, tmp_path, "cafés"), "cafes")
    assert (cafes.route, cafes.shortest) == (2, 1)


def test_places_can_be_avoided_or_excluded(tmp_path):
    sketch = two_ways()
    sketch.node((500, 10), amenity="pub")
    for wish in ("no bars", Preference(exclude=("bars",))):
        assert gain(across(sketch, tmp_path, wish), "bars").route == 0


def test_variety_counts_kinds_and_not_places(tmp_path):
    sketch = two_ways()
    for x in range(100, 900, 100):
        sketch.node((x, 5), shop="shoes")
    sketch.node((300, 105), shop="books")
    sketch.node((600, 105), amenity="cinema")
    variety = gain(across(sketch, tmp_path, "variety"), "variety")
    assert (variety.route, variety.shortest) == (2, 1)


def test_cafes_up_a_dead_end_make_no_spur(tmp_path):
    sketch = Sketch()
    sketch.street((-50, 0), (500, 0), (1050, 0))
    sketch.street((500, 0), (500, 50), (500, 80))
    sketch.street((500, 50), (520, 80), (500, 80))
    for y in (60, 70, 80):
        sketch.node((505, y), amenity="cafe")
    assert across(sketch, tmp_path, "cafés").extra_m == 0


def test_the_search_finds_what_trying_every_path_finds(tmp_path):
    sketch = Sketch().grid(5)
    cafes = {(50, 400), (0, 250), (150, 100), (250, 0), (300, 50), (200, 150), (350, 300), (100, 350), (400, 150)}
    for x, y in cafes:
        sketch.node((x + 1, y + 1), amenity="cafe")

    def most(line):
        x, y = line[-1]
        if (x, y) == (400, 400):
            return len(cafes & {((a[0] + b[0]) // 2, (a[1] + b[1]) // 2) for a, b in pairwise(line)})
        onward = [(x + 100, y), (x - 100, y), (x, y + 100), (x, y - 100)]
        onward = [to for to in onward if to not in line and min(to) >= 0 and max(to) <= 400]
        return max([most([*line, to]) for to in onward if 100 * len(line) + 800 - sum(to) <= 1200], default=0)

    found = route(opened(sketch, tmp_path), sketch.point(0, 0), sketch.point(400, 400), prefer="cafés", max_detour=1.6)
    assert gain(found, "cafes").route == most([(0, 0)])


def test_a_long_route_is_improved_leg_by_leg(tmp_path):
    sketch = Sketch()
    for y in (0, 100):
        sketch.street(*[(x, y) for x in range(0, 12_001, 40)])
    for x in range(0, 12_001, 40):
        sketch.street((x, 0), (x, 100))
    for x in range(500, 12_000, 1000):
        sketch.node((x, 110 if x % 2000 == 500 else -10), amenity="cafe")
    found = route(opened(sketch, tmp_path), sketch.point(0, 0), sketch.point(12_000, 0), prefer="cafés")
    assert gain(found, "cafes").route == 12
    assert found.extra_m < 1300


def test_named_places_are_passed_or_dropped_with_the_reason(tmp_path):
    sketch = Sketch().grid()
    sketch.node((305, 150), tourism="museum", name="Musée Lumière")
    sketch.node((505, 550), tourism="museum", name="Far Hall")
    wish = "past Musee Lumiere, by Far Hall and via Atlantis"
    found = route(opened(sketch, tmp_path), sketch.point(0, 100), sketch.point(1000, 100), prefer=wish)
    assert {(300, 100), (300, 200)} <= set(corners(sketch, found))
    assert re.match(r"Going by 'Far Hall' takes .* dropped. Allow it with `max_detour` 2", found.notes[0])
    assert found.notes[1] == "The map has no place or street named 'Atlantis', so it was dropped."
    assert found.length_m <= 1.3 * found.shortest_length_m


def test_a_round_trip_goes_by_a_named_place(tmp_path):
    sketch = Sketch().grid()
    sketch.node((705, 850), leisure="park", name="Top Park")
    found = route(opened(sketch, tmp_path), sketch.point(550, 500), length_m=2400, via=["Top Park"])
    line = corners(sketch, found)
    assert {(700, 800), (700, 900)} <= set(line)
    assert len(set(line)) == len(line) - 1
    assert (found.status, found.shortest_length_m) == ("met", None)


def test_on_a_single_road_a_round_trip_turns_back_and_says_so(tmp_path):
    sketch = Sketch()
    sketch.street((0, 0), (300, 0))
    sketch.street((300, 0), (500, 0))
    found = route(opened(sketch, tmp_path), sketch.point(0, 0), length_m=1000)
    assert found.length_m == pytest.approx(1000, rel=0.01)
    assert "travelled twice" in found.notes[0]


def test_the_shortest_route_is_found_far_outside_the_first_search_box(tmp_path):
    sketch = Sketch()
    for x in (0, 200):
        for y in range(0, 4000, 200):
            sketch.street((x, y), (x, y + 200))
    sketch.street((0, 4000), (200, 4000))
    assert route(opened(sketch, tmp_path), sketch.point(0, 0), sketch.point(200, 0)).length_m == pytest.approx(
        8200, 0.005
    )


def test_a_scrap_of_path_that_leads_nowhere_is_passed_over(tmp_path):
    sketch = two_ways()
    sketch.street((480, -60), (520, -60), highway="footway")
    found = route(opened(sketch, tmp_path), sketch.point(500, -62), sketch.point(1050, 0))
    assert (found.start_snap_m, found.end_snap_m) == pytest.approx((62, 0), abs=0.5)
    assert "The start was moved 62 m" in found.notes[0]


def test_places_that_no_way_joins_get_the_reason(tmp_path):
    sketch = Sketch()
    sketch.street((-50, 0), (100, 0))
    sketch.street((900, 0), (1050, 0))
    with pytest.raises(NoRouteError, match="cut off"):
        across(sketch, tmp_path)


@pytest.mark.parametrize("end_x", [300, 700])
def test_two_points_on_one_street_or_the_same_point(tmp_path, end_x):
    sketch = two_ways()
    sketch.node((500, 110), amenity="cafe")
    found = route(opened(sketch, tmp_path), sketch.point(300, 0), sketch.point(end_x, 0), prefer="cafés, water, quiet")
    assert found.length_m == pytest.approx(end_x - 300, abs=2)
    assert len(found.to_dict()["geometry"]["coordinates"]) == 2


@pytest.mark.parametrize(
    ("end", "options", "error", "words"),
    [
        ((48.2, 11.0), {}, OutsideMapError, "outside the map"),
        ((11.0, 48.0), {}, LimitError, "km apart"),
        ((95, 11), {}, InputError, "not on Earth"),
        ((1, 2, 3), {}, InputError, "not a place"),
        (None, {}, InputError, "an end or a length"),
        ((48, 11), {"length_m": 2000}, InputError, "an end or a length"),
        (None, {"length_m": float("nan")}, LimitError, "round trip"),
        ((48, 11), {"max_detour": 0.9}, InputError, "detour"),
        ((48, 11), {"activity": "flying"}, InputError, "follow streets"),
        ((48, 11), {"method": "two-stage"}, InputError, "`model`"),
        ((48, 11), {"prefer": "cafés " * 200}, LimitError, "Shorten"),
    ],
)
def test_a_request_that_cannot_be_served_names_the_cause(tmp_path, end, options, error, words):
    with pytest.raises(error, match=words):
        route(opened(two_ways(), tmp_path), (48, 11), end, **options)


def test_directions_name_each_turn_and_add_up(tmp_path):
    found = across(two_ways(), tmp_path, via=["Round"])
    assert [step.instruction for step in found.directions] == [
        "Head east on West",
        "Turn left onto Round",
        "Turn left onto East",
    ]
    assert sum(step.length_m for step in found.directions) == pytest.approx(found.length_m, abs=0.3)


def test_a_preset_brings_its_activity(tmp_path):
    sketch = two_ways({"highway": "footway"})
    assert across(sketch, tmp_path, "Waterfront cyclist").activity == "cycling"
    assert across(sketch, tmp_path, "waterfront-cyclist", activity="walking").activity == "walking"
