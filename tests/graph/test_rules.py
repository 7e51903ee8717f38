import itertools
import random
import weakref

import numpy as np
import pytest

from groundway.core.geo.frame import Box, Frame
from groundway.core.geo.sphere import LatLon
from groundway.graph.network import Network
from groundway.graph.search import shortest_path
from groundway.graph.snapping import join_point, moved_note
from groundway.graph.walk import walk_from
from groundway.maps.sources import open_map
from groundway.places.joining import starts_of

from helpers.networks import length_between, length_on, short_cut, whole_network
from helpers.osm import Sketch

ENDS = (-300, 0), (500, 0)


def walk_between(sketch, tmp_path, start, end):
    """As a brief walks."""
    store = open_map(sketch.save(tmp_path / "map.osm")).store
    walk = walk_from(store, sketch.frame, starts_of(store, sketch.frame, sketch.point(*start)), 5000, 100)
    snap = join_point(walk.network, sketch.point(*end))
    return round(walk.at(np.array([snap.edge]), np.array([snap.along_m]))[0])


@pytest.mark.parametrize(
    ("way", "node", "length"),
    [
        ({"highway": "footway"}, {"barrier": "gate"}, 800),
        ({"highway": "footway"}, {"barrier": "gate", "locked": "yes"}, 1200),
        ({"highway": "footway"}, {"highway": "elevator", "access": "no"}, 1200),
        ({"highway": "residential"}, {"highway": "crossing", "foot": "no"}, 800),
        ({"highway": "service", "access": "no"}, {}, 1200),
        ({"highway": "footway", "oneway:foot": "-1"}, {}, 1200),
        ({"highway": "cycleway", "foot": "designated"}, {}, 800),
        ({"man_made": "pier"}, {}, 800),
        ({"railway": "platform"}, {}, 800),
        ({"highway": "trunk", "maxspeed": "80"}, {}, 1200),
        ({"highway": "trunk"}, {}, 1200),
        ({"highway": "primary", "maxspeed": "FR:rural"}, {}, 1200),
        ({"highway": "primary", "maxspeed:type": "GB:nsl_dual"}, {}, 1200),
        ({"highway": "primary", "maxspeed:backward": "90"}, {}, 1200),
        ({"highway": "primary", "maxspeed": "50;90"}, {}, 1200),
        ({"highway": "primary", "expressway": "yes"}, {}, 1200),
        ({"highway": "primary", "maxspeed": "FR:urban"}, {}, 800),
        ({"highway": "bus_stop", "public_transport": "platform"}, {}, 800),
        ({"highway": "footway"}, {"barrier": "gate", "locked": "yes", "locked:conditional": "no @ (7:00-21:00)"}, 800),
        ({"highway": "trunk_link"}, {}, 1200),
        ({"highway": "primary", "maxspeed": "55 mph", "sidewalk": "no"}, {}, 1200),
        ({"highway": "primary", "tunnel": "yes"}, {}, 1200),
        ({"highway": "primary", "tunnel": "yes", "sidewalk": "right"}, {}, 800),
        ({"highway": "trunk", "maxspeed": "80", "sidewalk:both": "yes"}, {}, 800),
        ({"highway": "trunk", "maxspeed": "50"}, {}, 800),
    ],
)
def test_walks_and_routes_keep_to_the_same_ways(tmp_path, way, node, length):
    sketch = short_cut(**way)
    sketch.node((100, 0), **node)
    assert length_between(sketch, tmp_path, *ENDS, "walking") == walk_between(sketch, tmp_path, *ENDS) == length


def test_a_stile_stops_a_wheelchair_alone(tmp_path):
    sketch = short_cut(highway="footway")
    sketch.node((100, 0), barrier="stile")
    assert [length_between(sketch, tmp_path, *ENDS, who) for who in ("walking", "wheelchair")] == [800, 1200]


def test_a_gate_drawn_on_the_junction_shuts_the_drive_and_not_the_street(tmp_path):
    sketch = short_cut(highway="residential")
    sketch.way((100, 0), (100, -80), highway="service")
    sketch.node((100, 0), barrier="gate", access="private")
    assert length_between(sketch, tmp_path, *ENDS) == 800
    assert length_between(sketch, tmp_path, ENDS[0], (100, -70)) is None


def test_a_lax_network_only_flags_a_barrier(tmp_path):
    sketch = short_cut(highway="footway")
    sketch.node((100, 0), barrier="wall")
    strict = whole_network(sketch, tmp_path)
    lax = Network(strict.store, strict.rows, "walking", strict.frame)
    assert len(lax.node_ids) < len(strict.node_ids)
    assert (lax.banned & ~lax.turns.is_u_turn).sum() == 2


def test_a_square_drawn_as_a_multipolygon_can_be_walked_but_not_by_the_published_rule(tmp_path):
    sketch = short_cut()
    halves = [sketch.way((0, 0), (0, side), (200, side), (200, 0)) for side in (-10, 10)]
    sketch.relation([("way", half, "outer") for half in halves], type="multipolygon", highway="pedestrian")
    assert [length_between(sketch, tmp_path, *ENDS, who) for who in ("walking", "published")] == [820, 1200]


def across_square(tmp_path, draw, start=(-300, 0), end=(500, 0)):
    """Two streets end at the middles of a square's sides: 800 m straight, or 1,000 m by its outline."""
    sketch = Sketch()
    sketch.street((-400, 0), (0, 0))
    sketch.street((200, 0), (600, 0))
    outline = sketch.way((0, 0), (0, 100), (200, 100), (200, 0), (200, -100), (0, -100), (0, 0))
    draw(sketch, outline)
    return length_between(sketch, tmp_path, start, end, "walking"), whole_network(sketch, tmp_path).length_m.sum()


SQUARE = {"highway": "pedestrian", "area": "yes"}


@pytest.mark.parametrize(
    ("tags", "inside", "length"),
    [
        (SQUARE, {}, 800),
        ({"railway": "platform", "area": "yes"}, {}, 800),
        ({"highway": "pedestrian"}, {}, 1000),  # a street that runs in a ring
        (SQUARE, {"building": "yes"}, 1000),
        (SQUARE, {"barrier": "fence"}, 1000),
    ],
)
def test_a_square_is_crossed_straight_unless_something_stands_in_the_way(tmp_path, tags, inside, length):
    def draw(sketch, outline):
        sketch.ways[outline - 1][1].update(tags)
        sketch.rectangle(80, -30, 120, 30, **inside)

    assert across_square(tmp_path, draw)[0] == length


@pytest.mark.parametrize(
    ("square", "street", "length"),
    [({}, {}, 250), ({"layer": "-1"}, {}, 1250), ({"level": "1"}, {}, 1250), ({}, {"bridge": "yes"}, 1250)],
)
def test_a_street_joins_a_square_that_it_crosses_on_one_level(tmp_path, square, street, length):
    def draw(sketch, outline):
        sketch.ways[outline - 1][1].update(SQUARE | square)
        sketch.street((50, -300), (50, 300), **street)
        sketch.street((50, 300), (-400, 300), (-400, 0))

    assert across_square(tmp_path, draw, (0, 100), (50, 300))[0] == length


def test_a_hole_in_a_square_is_walked_round_by_its_corners(tmp_path):
    def draw(sketch, outline):
        hole = sketch.rectangle(80, -60, 120, 60, building="yes")
        sketch.relation([("way", outline, "outer"), ("way", hole, "inner")], type="multipolygon", highway="pedestrian")

    assert across_square(tmp_path, draw)[0] == 600 + 100 + 40 + 100


def test_a_path_that_ends_in_a_square_is_joined_and_one_drawn_across_is_not_doubled(tmp_path):
    def draw(sketch, outline, path=((100, 20), (100, 0))):
        sketch.ways[outline - 1][1].update(SQUARE)
        sketch.way((100, 300), (100, 20), highway="footway", tunnel="yes")
        sketch.way(*path, highway="footway")

    assert across_square(tmp_path, draw, end=(100, 300))[0] == 300 + 100 + 300
    drawn = across_square(tmp_path, lambda *square: draw(*square, ((0, 0), (100, 5), (200, 0))))
    assert drawn == pytest.approx((800, 800 + 800 + 280 + 200), abs=1)


@pytest.mark.parametrize("tags", [{}, {"oneway": "yes"}, {"tunnel": "yes"}])
def test_a_village_whose_only_road_is_a_trunk_can_be_walked_to(tmp_path, tags):
    sketch = Sketch().grid(4)
    sketch.way((300, 0), (1000, 0), (2000, 0), highway="trunk", maxspeed="90", **tags)
    sketch.street((2000, 0), (2000, 400))
    assert length_between(sketch, tmp_path, (0, 0), (2000, 300), "walking") == 2300


def test_a_country_road_is_walked_when_the_only_other_way_is_far_round(tmp_path):
    sketch = Sketch()
    sketch.way((0, 0), (1000, 0), highway="primary", maxspeed="90")
    sketch.way((0, 0), (0, 4000), (1000, 4000), (1000, 0), highway="path")
    assert length_between(sketch, tmp_path, (0, 0), (1000, 0), "walking") == 1000


def test_a_short_underpass_is_walked(tmp_path):
    sketch = short_cut()
    sketch.street((0, 0), (80, 0))
    sketch.way((80, 0), (120, 0), highway="secondary", tunnel="yes")
    sketch.street((120, 0), (200, 0))
    assert length_between(sketch, tmp_path, *ENDS, "walking") == 800


def test_a_restriction_by_way_of_a_street_binds_only_those_who_come_that_way(tmp_path):
    sketch = short_cut(highway="residential")
    sketch.street((0, -100), (0, 0), oneway="yes")
    members = [("way", 1, "from"), ("way", 4, "via"), ("way", 2, "to")]
    sketch.relation(members, type="restriction", restriction="no_straight_on")
    network = whole_network(sketch, tmp_path, "driving")
    trips = [ENDS, ENDS[::-1], ((0, -100), ENDS[1]), (ENDS[0], (100, 0)), ((100, 0), ENDS[1]), (ENDS[0], (200, 50))]
    assert [length_on(network, sketch, *trip) for trip in trips] == [1200, 800, 600, 400, 400, 550]


@pytest.mark.parametrize("seed", range(8))
def test_overlapping_restrictions_agree_with_a_search_that_remembers_its_way(tmp_path, seed):
    chance, sketch, way_of = random.Random(seed), Sketch(), {}
    corners = list(itertools.product(range(0, 400, 100), repeat=2))
    for a, b in itertools.combinations(corners, 2):
        if abs(a[0] - b[0]) + abs(a[1] - b[1]) == 100:
            way_of[a, b] = way_of[b, a] = sketch.street(a, b)
    bans = set()
    for _ in range(40):
        walk = [chance.choice(corners)]
        for _ in range(chance.choice([2, 3, 3, 4])):
            walk.append(chance.choice([b for a, b in way_of if a == walk[-1] and b not in walk] or [walk[0]]))
            if walk[-1] == walk[0]:
                break
        first, *via, last = (way_of[step] for step in itertools.pairwise(walk))
        if walk[0] != walk[-1]:
            bans.add(tuple(walk))
            middle = [("way", way, "via") for way in via] or [("node", sketch.node(walk[1]), "via")]
            members = [("way", first, "from"), *middle, ("way", last, "to")]
            sketch.relation(members, type="restriction", restriction="no_left_turn")
    network = whole_network(sketch, tmp_path, "driving")
    fewest, ways = {}, {((0, 0),)}
    for blocks in range(1, 9):
        ways = {(*way[-4:], b) for way in ways for a, b in way_of if a == way[-1] and (b,) != way[-2:-1]}
        ways = {way for way in ways if not any(way[start:] in bans for start in range(3))}
        fewest = {way[-1]: blocks for way in ways} | fewest
    for end in set(fewest) - {(0, 0)}:
        path = shortest_path(network, *(join_point(network, sketch.point(*xy)) for xy in ((0, 0), end)))
        way = [corner for corner, _ in itertools.groupby(map(tuple, path.xy.round().astype(int).tolist()))]
        assert not any(tuple(way[first : first + size]) in bans for first in range(len(way)) for size in (3, 4, 5))
        assert path.length_m < 100 * fewest[end] + 1


def test_a_start_leaves_an_island_and_says_so(tmp_path):
    sketch = Sketch().grid(7, 200)
    sketch.way((30, 50), (170, 50), (170, 150), (30, 150), (30, 50), highway="footway")
    store = open_map(sketch.save(tmp_path / "map.osm")).store
    (start,) = starts_of(store, sketch.frame, sketch.point(100, 55))
    assert (start.street, round(start.moved_m)) == ("Row 0", 55)
    assert start.note == "The start was moved 55 m, because the nearest way is cut off from the rest of the network."


def test_a_start_on_a_real_island_is_not_carried_over_the_water(tmp_path):
    sketch = Sketch().grid(7, 200)
    sketch.way((0, -120), (300, -120), highway="footway")
    sketch.rectangle(-500, -100, 1500, -20, natural="water")
    snap = join_point(whole_network(sketch, tmp_path), sketch.point(100, -125))
    assert (round(snap.distance_m), snap.passed) == (5, None)


def test_a_start_that_exclusions_shut_in_moves_out(tmp_path):
    sketch = Sketch().grid(7, 200)
    sketch.way((50, 60), (100, 60), (150, 60), highway="footway")
    sketch.way((50, 60), (0, 0), highway="steps")
    network = whole_network(sketch, tmp_path)
    snap = join_point(network, sketch.point(120, 61), network.values("highway") == "steps")
    assert network.name(snap.edge) == "Row 0"
    assert "only by ways that are excluded" in moved_note(snap, "The start")


def test_a_car_starts_on_a_one_way_road_that_only_leads_in(tmp_path):
    sketch = Sketch().grid(7, 200)
    sketch.street((-150, 0), (0, 0), oneway="yes")
    network, point = whole_network(sketch, tmp_path, "driving"), sketch.point(-100, 0)
    moves = [join_point(network, point, arriving=arriving).distance_m for arriving in (False, True)]
    assert np.round(moves).tolist() == [0, 100]


@pytest.mark.parametrize("mark", ["action='delete'", 'visible="false"'])
def test_what_an_editor_deleted_is_not_on_the_map(tmp_path, mark):
    sketch = short_cut(highway="footway")
    shop = sketch.node((50, 20), shop="bakery")
    text = (
        sketch.xml()
        .replace('<way id="4"', f'<way id="4" {mark}')
        .replace(f'<node id="{shop}"', f'<node id="{shop}" {mark}')
    )
    (tmp_path / "edited.osm").write_text(text)
    store = open_map(tmp_path / "edited.osm").store
    assert (set(store.streets.osm_id.tolist()), len(store.pois)) == ({1, 2, 3}, 0)


def test_a_start_on_monacos_private_peninsula_moves_to_the_avenue(shared_data):
    store, point = open_map(shared_data / "places/monaco/map.osm.pbf").store, LatLon(43.746811, 7.438204)
    assert "cut off" in starts_of(store, Frame(point), point)[0].note


def test_las_palmas_is_not_walked_through_its_expressway(shared_data):
    store = open_map(shared_data / "places/las-palmas/map.osm.pbf").store
    ends = LatLon(28.1413, -15.4304), LatLon(28.1206, -15.4290)
    network = Network.around(store, Box.around(*zip(*ends, strict=True), 1000), "walking")
    path = shortest_path(network, *(join_point(network, end) for end in ends))
    assert store.streets.max_speed_kmh[network.rows[path.edges]].max() <= 50
    assert path.length_m < 3000


def test_a_network_is_freed_as_soon_as_it_is_dropped(tmp_path):
    network = whole_network(short_cut(), tmp_path)
    assert not network.banned.any()
    left = weakref.ref(network)
    del network
    assert left() is None
