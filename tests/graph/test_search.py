import networkx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from groundway.core.errors import OutsideMapError
from groundway.core.geo.lines import distances_along
from groundway.graph.network import Network
from groundway.graph.search import Search, shortest_path, terminals
from groundway.graph.snapping import join_point
from groundway.maps.sources import open_map

from helpers.networks import length_between
from helpers.osm import Sketch


def crossroads():
    """Arms from the west and to the north, with a loop that leads from the east arm to the north one's end."""
    sketch = Sketch()
    west, north = sketch.street((-100, 0), (0, 0)), sketch.street((0, 0), (0, 100))
    east = sketch.street((0, 0), (100, 0), (100, 100), (0, 100))
    return sketch, west, north, east


@pytest.mark.parametrize(
    ("tags", "towards", "profile", "length"),
    [
        ({"restriction": "no_left_turn"}, "north", "driving", 400),
        ({"restriction": "only_straight_on"}, "east", "driving", 400),
        ({"restriction": "only_left_turn"}, "north", "driving", 100),
        ({"restriction": "no_left_turn"}, "north", "walking", 100),
        ({"restriction": "no_left_turn", "except": "psv;bicycle"}, "north", "cycling", 100),
        ({"restriction:hgv": "no_left_turn"}, "north", "driving", 100),
    ],
)
def test_turn_restrictions_bind_those_they_name(tmp_path, tags, towards, profile, length):
    sketch, west, north, east = crossroads()
    to = {"north": north, "east": east}[towards]
    members = [("way", west, "from"), ("node", sketch.node((0, 0)), "via"), ("way", to, "to")]
    sketch.relation(members, type="restriction", **tags)
    assert length_between(sketch, tmp_path, (-50, 0), (0, 50), profile) == length


def test_a_bollard_stops_cars_and_not_bicycles(tmp_path):
    sketch = Sketch()
    sketch.street((0, 0), (100, 0), (200, 0))
    sketch.node((100, 0), barrier="bollard")
    assert length_between(sketch, tmp_path, (10, 0), (190, 0)) is None
    assert length_between(sketch, tmp_path, (10, 0), (190, 0), "cycling") == 180


def test_going_back_on_a_one_way_street_means_going_round(tmp_path):
    sketch = Sketch()
    sketch.street((0, 0), (100, 0), (100, 100), (0, 100), (0, 0), oneway="yes")
    assert length_between(sketch, tmp_path, (30, 0), (70, 0)) == 40
    assert length_between(sketch, tmp_path, (70, 0), (30, 0)) == 360


def test_snapping_says_why_it_failed_and_can_pass_over_an_island(tmp_path):
    sketch = Sketch().grid(3)
    sketch.way((45, 30), (55, 30), highway="footway")
    store = open_map(sketch.save(tmp_path / "map.osm")).store
    network = Network.around(store, store.info.bounds, "walking")
    assert round(join_point(network, sketch.point(50, 25)).distance_m) == 25
    with pytest.raises(OutsideMapError, match="no way for walking within 10 m"):
        join_point(network, sketch.point(150, 150), max_m=10)
    with pytest.raises(OutsideMapError, match="outside the map"):
        join_point(network, sketch.point(9000, 0))


@pytest.fixture(scope="module")
def walks(helsinki_path):
    store = open_map(helsinki_path).store
    network = Network.around(store, store.info.bounds, "published")
    graph = networkx.MultiGraph()
    graph.add_weighted_edges_from(zip(network.arc_start[::2], network.arc_end[::2], network.length_m, strict=True))
    return network, graph


@given(st.integers(0, 2000), st.integers(0, 2000))
def test_searches_both_ways_agree_with_networkx(walks, first, second):
    network, graph = walks
    start, end = (network.snaps(network.node_xy[node], 1)[0] for node in (first, second))
    path = shortest_path(network, start, end)
    if not networkx.has_path(graph, first, second):
        assert path is None
        return
    expected = networkx.shortest_path_length(graph, first, second, weight="weight")
    assert path.length_m == pytest.approx(expected, abs=0.1)
    assert distances_along(path.xy)[-1] == pytest.approx(expected, rel=1e-3, abs=0.1)
    assert np.allclose(path.xy[[0, -1]], [start.xy, end.xy], atol=0.1)
    backward, arriving = Search(network).tree_to(terminals(network, end)), np.flatnonzero(network.arc_end == first)
    assert backward.cost[arriving ^ 1].min() == pytest.approx(expected, abs=0.1)
