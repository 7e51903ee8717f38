from itertools import pairwise

import networkx
import numpy as np
import pytest

from groundway.core.errors import InputError
from groundway.graph.network import Network
from groundway.graph.relief import Relief
from groundway.graph.search import shortest_path
from groundway.graph.snapping import join, join_point
from groundway.graph.walk import Sources, Spread
from groundway.graph.walkers import walker_named
from groundway.maps.heights import open_heights
from groundway.maps.sources import open_map

from helpers.networks import save_ground, short_cut, whole_network
from helpers.osm import Sketch


@pytest.mark.parametrize("towards", [True, False])
def test_walks_with_many_sources_agree_with_networkx(helsinki_path, towards):
    store, chance = open_map(helsinki_path).store, np.random.default_rng(1)
    network = Network.around(store, store.info.bounds, "walking")
    network.pace = chance.uniform(0.9, 2, len(network.legal))
    edges = chance.choice(chance.integers(len(network), size=60), 200)  # so that points share edges
    along_m, extra_m = chance.random(200) * network.length_m[edges], chance.uniform(0, 50, 20)
    graph = networkx.MultiDiGraph()
    for edge, length_m in enumerate(network.length_m):
        inner = sorted((along_m[point], f"point {point}") for point in np.flatnonzero(edges == edge))
        stops = [(0, network.arc_start[2 * edge]), *inner, (length_m, network.arc_end[2 * edge])]
        for arc, row in ((2 * edge, stops), (2 * edge + 1, stops[::-1])):
            if network.legal[arc]:
                for (from_m, tail), (to_m, head) in pairwise(row):
                    graph.add_edge(tail, head, weight=abs(to_m - from_m) * network.pace[arc])
    graph = graph.reverse() if towards else graph
    graph.add_weighted_edges_from(("all", f"point {source}", extra_m[source]) for source in range(20))
    expected, ways = networkx.single_source_dijkstra(graph, "all")
    walks = Spread(network, Sources(edges[:20], along_m[:20], extra_m), towards=towards)
    points = [f"point {point}" for point in range(200)]
    assert walks.at(edges, along_m) == pytest.approx([expected.get(point, np.inf) for point in points], abs=1e-3)
    assert walks.nearest(edges, along_m).tolist() == [int(ways[p][1][6:]) if p in ways else -1 for p in points]


def test_with_no_source_or_no_way_nothing_is_reached(tmp_path):
    network = whole_network(Sketch().grid(3), tmp_path)
    nothing = Sources(np.zeros(0, int), np.zeros(0), np.zeros(0))
    assert np.isinf(Spread(network, nothing).at(np.array([0]), np.array([5.0]))).all()
    assert join(network, np.array([[50.0, 5], [9000, 0]])).moved_m.round().tolist() == [5, np.inf]
    assert join(network.subset(np.zeros(0, int)), np.zeros((1, 2))).edge.tolist() == [-1]


def climb(sketch, tmp_path, ground, start, end, cell_m=10):
    network = whole_network(sketch, tmp_path)
    relief = Relief(network, open_heights(save_ground(tmp_path / "ground.tif", sketch, ground, cell_m)))
    path = shortest_path(network, *(join_point(network, sketch.point(*xy)) for xy in (start, end)))
    at_m, height_m = relief.along(path)
    assert (at_m[0], at_m[-1]) == (0, path.length_m)
    return np.diff(height_m).clip(0).sum(), -np.diff(height_m).clip(max=0).sum()


def test_a_steady_slope_is_climbed_one_way_and_descended_the_other(tmp_path):
    sketch = short_cut(highway="footway")
    assert climb(sketch, tmp_path, lambda x, y: 500 + x / 10, (-300, 0), (500, 0)) == pytest.approx((80, 0), abs=1)
    assert climb(sketch, tmp_path, lambda x, y: 500 + x / 10, (500, 0), (-300, 0)) == pytest.approx((0, 80), abs=1)


@pytest.mark.parametrize(("tag", "bump_m", "climb_m"), [("bridge", -40, 0), ("tunnel", 40, 0), ("lit", 40, 38)])
def test_bridges_and_tunnels_do_not_follow_the_ground(tmp_path, tag, bump_m, climb_m):
    def ground(x, y):
        return 100 + bump_m * (1 - np.abs(x - 100) / 90).clip(0)

    sketch = short_cut(highway="footway", **{tag: "yes"})
    assert climb(sketch, tmp_path, ground, (-300, 0), (500, 0))[0] == pytest.approx(climb_m, abs=1 + climb_m / 6)


def test_a_noisy_raster_puts_few_climbs_on_a_level_road(tmp_path):
    sketch = Sketch()
    sketch.way((-1500, 0), (1500, 0), highway="secondary")

    def roofs(x, y):
        return 50 + np.random.default_rng(0).normal(0, 3, x.shape)

    assert climb(sketch, tmp_path, roofs, (-1500, 0), (1500, 0), cell_m=40)[0] < 25  # read as it is, about 85


def test_slope_slows_the_way_up_and_stops_a_wheelchair(tmp_path):
    sketch = Sketch()
    sketch.street((-1000, 0), (0, 0), (1000, 0))
    sketch.street((0, 0), (0, 1000))
    heights = open_heights(save_ground(tmp_path / "ground.tif", sketch, lambda x, y: 500 + y * 0.15))
    store = open_map(sketch.save(tmp_path / "map.osm")).store
    on_foot, on_wheels = (
        walker_named(name, heights=heights).network(store, store.info.bounds) for name in ("walking", "wheelchair")
    )
    hill = int(np.flatnonzero(on_foot.way_id == 2)[0])
    assert on_foot.pace[[2 * hill, 2 * hill + 1]] == pytest.approx([1.69, 1.19], abs=0.02)
    assert set(on_wheels.way_id.tolist()) == {1}


def test_heights_of_another_place_and_odd_walkers_are_refused(tmp_path):
    heights = open_heights(save_ground(tmp_path / "far.tif", Sketch(10, 10), lambda x, y: 0 * x, cell_m=100))
    store = whole_network(Sketch().grid(3), tmp_path).store
    with pytest.raises(InputError, match=r"far\.tif don't cover"):
        walker_named(heights=heights).network(store, store.info.bounds)
    with pytest.raises(InputError, match="no walking speed"):
        walker_named("older", 4.8)
    with pytest.raises(InputError, match="walking, older, wheelchair"):
        walker_named("pram")
