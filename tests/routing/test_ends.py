import random

import pytest

from groundway.api.ask import Conversation
from groundway.api.brief import brief
from groundway.api.coverage import coverage
from groundway.api.route import NoRouteError, UnknownPlaceError, route
from groundway.core.errors import InputError
from groundway.maps.sources import open_map

from helpers.osm import Sketch
from helpers.routing import Town, across, corners, opened, two_ways


@pytest.fixture(scope="module")
def town(tmp_path_factory):
    """From (0, 0), the branch at (0, 110) is nearest as the crow flies, but 1,100 m away on foot."""
    sketch = two_ways()
    sketch.street((1000, 100), (1000, 200), (0, 200), name="Back Lane")
    sketch.ways[3][1]["foot"] = "no"
    sketch.street((1000, 0), (1000, 100))
    for xy in [(900, -10), (0, 210), (400, -10)]:
        sketch.node(xy, shop="supermarket", name="Spar")
    sketch.node((20, 190), amenity="pharmacy", name="Far Side")
    sketch.node((300, 10), amenity="pharmacy", name="Shut", disused="yes")
    sketch.node((700, 10), amenity="pharmacy", name="Open Door")
    sketch.node((200, 10), shop="tea")
    return sketch, opened(sketch, tmp_path_factory.mktemp("town"))


def test_an_ambiguous_name_is_the_match_with_the_shortest_route_and_the_result_says_so(town):
    sketch, city = town
    there, back = route(city, sketch.point(0, 0), "spar"), route(city, "the nearest Spar", sketch.point(1050, 0))
    assert (there.length_m, back.length_m) == pytest.approx((400, 150), abs=2)
    assert (there.end.asked, there.end.name, there.end.matches, back.start.matches) == ("spar", "Spar", 3, 3)
    assert "to Spar (supermarket, the nearest of 3)" in there.to_text()
    assert there.to_dict()["properties"]["end"]["osm_id"] == f"node/{sketch.node((400, -10))}"


@pytest.mark.parametrize("words", ["the nearest pharmacy", "Closest drugstore", "pharmacy", "a pharmacy", "farmacia"])
@pytest.mark.parametrize("activity", ["walking", "running"])
def test_a_kind_is_its_nearest_open_place_by_the_route(town, words, activity):
    found = route(town[1], town[0].point(0, 0), words, activity=activity)
    assert (found.end.name, found.end.matches, found.length_m) == ("Open Door", None, pytest.approx(700, abs=2))


def test_a_kind_that_only_the_map_has_and_one_that_it_lacks(town):
    sketch, city = town
    assert route(city, sketch.point(0, 0), "nearest tea shop", activity="cycling").length_m == pytest.approx(200, abs=2)
    with pytest.raises(NoRouteError, match="has no hospital"):
        route(city, sketch.point(0, 0), "the nearest hospital")


@pytest.mark.parametrize(("start", "words"), [("Spar", "3 places named"), ("a pharmacy", "any pharmacy")])
def test_a_round_trip_needs_one_start(town, start, words):
    with pytest.raises(InputError, match=words):
        route(town[1], start, length_m=1000)


def test_an_unknown_name_has_typed_suggestions_and_stays_on_this_machine(town, http_server, monkeypatch):
    asked = []
    url = http_server(lambda request: asked.append(request) or (200, "[]"))
    monkeypatch.setenv("GROUNDWAY_NOMINATIM_URL", url)
    with pytest.raises(UnknownPlaceError) as caught:
        route(town[1], town[0].point(0, 0), "Open Dor", via=["Atlantis"])
    assert ([place.name for place in caught.value.suggestions], asked) == (["Open Door"], [])
    assert route(town[1], town[0].point(0, 0), caught.value.suggestions[0]).end.name == "Open Door"
    with pytest.raises(UnknownPlaceError):
        route(town[1], town[0].point(0, 0), "Open Dor", nominatim_url=url)
    assert len(asked) == 1


def test_a_park_is_reached_at_its_edge(tmp_path):
    sketch = Sketch().grid()
    sketch.rectangle(405, 5, 995, 595, leisure="park", name="Great Park")
    assert route(opened(sketch, tmp_path), sketch.point(0, 300), "Great Park").length_m == pytest.approx(400, abs=10)


def test_a_start_that_steps_shut_in_moves_out_and_says_so(tmp_path):
    sketch = Sketch().grid()
    sketch.way((100, 100), (130, 130), highway="steps")
    sketch.way((130, 130), (170, 130), (170, 170), (130, 170), (130, 130), highway="footway")
    found = route(opened(sketch, tmp_path), sketch.point(150, 135), length_m=2000, prefer="no stairs")
    assert (found.status, found.length_m) == ("met", pytest.approx(2000, rel=0.1))
    assert found.notes[0].startswith("The start was moved 35 m")


def test_a_trip_that_stops_well_short_of_a_shut_in_end_is_not_met(tmp_path):
    sketch = two_ways()
    sketch.way((0, 0), (0, -100), highway="steps")
    sketch.way((0, -100), (0, -200), highway="footway")
    found = route(opened(sketch, tmp_path), sketch.point(1050, 0), sketch.point(0, -190), prefer="no stairs")
    assert (found.status, found.notes[0][:23]) == ("partly met", "The end was moved 190 m")


def test_two_ends_on_one_island_stay_on_it(tmp_path):
    sketch = two_ways()
    sketch.street((400, -60), (600, -60), highway="footway")
    found = route(opened(sketch, tmp_path), sketch.point(410, -62), sketch.point(590, -62))
    assert corners(sketch, found) == [(410, -60), (590, -60)]


@pytest.mark.parametrize("barrier", [{"barrier": "stile"}, {"barrier": "turnstile"}, {"wheelchair": "no"}])
@pytest.mark.parametrize("asking", [{"prefer": "wheelchair"}, {"walker": "wheelchair"}])
def test_a_wheelchair_goes_round_a_barrier_however_far(tmp_path, barrier, asking):
    sketch = two_ways(offset_m=400)
    sketch.ways[2][0].insert(1, sketch.node((500, 0), **barrier))
    assert across(sketch, tmp_path).length_m == pytest.approx(1100, abs=5)
    found = across(sketch, tmp_path, **asking)
    assert (found.walker, found.length_m) == ("wheelchair", pytest.approx(1900, abs=5))


def test_a_scenario_closes_a_street_and_adds_a_link_and_a_place(town):
    sketch, city = town

    def changed(end, shape, where, **properties):
        positions = [sketch.point(*xy)[::-1] for xy in where]
        geometry = {"type": shape, "coordinates": positions[0] if shape == "Point" else positions}
        features = [{"type": "Feature", "geometry": geometry, "properties": properties}]
        return route(city, sketch.point(0, 0), end, scenario={"type": "FeatureCollection", "features": features})

    assert changed("a pharmacy", "Point", [(100, 10)], kind="pharmacy", name="New").end.name == "New"
    assert changed("a pharmacy", "Point", [(100, 10)], kind="drugstore", name="New").end.name == "New"
    assert changed("a pharmacy", "Point", [(700, 10)], kind="drugstore", action="close").end.name == "Far Side"
    assert changed("Far Side", "LineString", [(0, 0), (0, 200)]).length_m == pytest.approx(200, abs=25)
    with pytest.raises(NoRouteError):
        changed("Open Door", "Point", [(600, 0)], action="close")


def assert_walks_agree(city, origin, chance, count):
    listed = brief(city, lat=origin[0], lon=origin[1], distance_m=600, population="none").places.places
    listed = [place for place in listed if place.walk_m]
    assert listed
    for place in chance.sample(listed, min(count, len(listed))):
        for end in (place, place.point):
            found = route(city, origin, end)
            if found.end.osm_id == place.osm_id:  # several places may share a point
                assert found.length_m + found.end_snap_m == pytest.approx(place.walk_m, abs=1.5), place


@pytest.mark.parametrize("seed", range(3))
def test_a_briefs_walk_to_a_place_is_the_route_to_it_in_random_towns(tmp_path, seed):
    town, chance = Town(seed), random.Random(seed)
    for x, y in chance.sample(town.nodes, 6):
        town.sketch.rectangle(x + 15, y + 30, x + 80, y + 85, leisure="park")
        town.sketch.way((x + 20, y + 5), (x + 80, y + 5), barrier="wall")
    x, y = chance.choice(town.nodes)
    assert_walks_agree(opened(town.sketch, tmp_path), town.sketch.point(x + 20, y - 3), chance, 8)


def test_a_briefs_walk_to_a_place_is_the_route_to_it_in_monaco(shared_data):
    city, chance = open_map(shared_data / "places/monaco/map.osm.pbf"), random.Random(0)
    for _ in range(4):
        assert_walks_agree(city, (chance.uniform(43.734, 43.740), chance.uniform(7.416, 7.421)), chance, 5)


def test_las_palmas_keeps_walkers_out_of_the_fast_tunnel_and_starts_a_loop_outside_the_steps(shared_data):
    city = open_map(shared_data / "places/las-palmas/map.osm.pbf")
    found = route(city, "Parque Santa Catalina", "Parque Doramas", prefer="avoid tunnels", max_detour=1)
    assert found.gains[0].shortest < 50 and found.length_m < 2200
    loop = route(city, "Parque Doramas", length_m=10_000, prefer="no stairs")
    assert (loop.length_m, loop.gains[0].route) == (pytest.approx(10_000, rel=0.1), 0)


def walled_off(**obstacle):
    """(100, 20) is 20 m from Front Street, beyond an obstacle, and 40 m from Back Lane, which is a long way round."""
    sketch = Sketch()
    sketch.street((-2000, 0), (0, 0), (400, 0), name="Front Street")
    sketch.street((400, 0), (400, 60), (0, 60), name="Back Lane")
    sketch.way((-300, 10), (390, 10), **obstacle)
    sketch.node((0, -5), amenity="pharmacy")
    return sketch


@pytest.mark.parametrize("obstacle", [{"barrier": "wall"}, {"railway": "rail"}, {"waterway": "canal"}], ids=str)
def test_a_bare_point_is_not_reached_or_left_across_an_obstacle(tmp_path, obstacle):
    sketch = walled_off(**obstacle)
    city, point = opened(sketch, tmp_path), sketch.point(100, 20)
    there, back = route(city, sketch.point(0, 0), point), route(city, point, sketch.point(0, 0))
    assert (there.length_m, there.end_snap_m, back.length_m) == pytest.approx((760, 40, 760), abs=1)
    assert any("The end was moved 40 m, because a wall" in note for note in there.notes)
    assert brief(city, lat=point.lat, lon=point.lon).nearest["pharmacy"].walk_m == pytest.approx(765, abs=1)
    (tmp_path / "homes.csv").write_text(f"lat,lon,population\n{point.lat},{point.lon},1\n")
    homes = coverage(city, ["pharmacy"], population=tmp_path / "homes.csv").homes
    assert homes.walk_m["pharmacy"] == pytest.approx([765], abs=1)


def test_a_bare_point_is_reached_through_a_gate(tmp_path):
    sketch = walled_off(name="no obstacle")
    sketch.way((-300, 10), (115, 10), (390, 10), barrier="fence")
    sketch.node((115, 10), barrier="gate")
    found = route(opened(sketch, tmp_path), sketch.point(0, 0), sketch.point(100, 14))
    assert (found.length_m, found.end_snap_m) == pytest.approx((115, 10 + 15.5), abs=1)


def test_a_point_that_may_be_on_either_side_or_has_no_way_in_keeps_its_nearest_way(tmp_path):
    sketch = walled_off(barrier="wall")
    sketch.rectangle(190, -40, 230, -10, barrier="wall")
    city = opened(sketch, tmp_path)
    lengths_m = [route(city, sketch.point(0, 0), sketch.point(*xy)).length_m for xy in [(100, 12), (210, -25)]]
    assert lengths_m == pytest.approx([100, 210], abs=1)


@pytest.mark.parametrize(
    ("tags", "expected_m"),
    [({"amenity": "hospital", "building": "yes"}, 355), ({"leisure": "park"}, 110)],
    ids=["a building, from its middle", "a park, from its corner"],
)
def test_a_brief_an_answer_and_a_route_leave_a_place_alike(tmp_path, tags, expected_m):
    sketch = Sketch().grid(count=5, block_m=300)
    sketch.rectangle(305, 305, 595, 400, name="Saint Anne", **tags)
    sketch.node((605, 500), amenity="pharmacy", name="Adler")
    city = opened(sketch, tmp_path)
    found = route(city, "Saint Anne", "Adler")
    walk_m = found.length_m + found.end_snap_m
    assert walk_m == pytest.approx(expected_m, abs=5)  # doors are 10 m apart
    own = brief(city, place="Saint Anne")
    assert own.nearest["pharmacy"].walk_m == pytest.approx(walk_m, abs=1)
    assert any("moved" in warning for warning in own.warnings) == ("building" in tags)  # its middle is 52 m in
    assert (
        type(own).from_dict(own.to_dict()).places_near(city, 400).of("pharmacy")[0].walk_m
        == own.nearest["pharmacy"].walk_m
    )
    elsewhere = brief(city, lat=sketch.point(0, 0).lat, lon=sketch.point(0, 0).lon)
    assert f"{own.nearest['pharmacy'].walk_m} m" in str(
        Conversation(elsewhere, street_map=city).ask("How far is Adler from Saint Anne?").text
    )
