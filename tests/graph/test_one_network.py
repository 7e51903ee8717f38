import itertools
import random

import pytest

import groundway as gw

from helpers.osm import Sketch

WAYS = [
    *[{"highway": "residential"}] * 6,
    {"highway": "footway", "oneway:foot": "yes"},
    {"highway": "cycleway"},
    {"highway": "service", "access": "no"},
    {"highway": "trunk", "maxspeed": "80"},
    {"man_made": "pier"},
]


@pytest.mark.parametrize("seed", range(6))
def test_a_briefs_walk_to_a_place_is_the_route_to_it(tmp_path, seed):
    chance, sketch = random.Random(seed), Sketch()
    sketch.street((0, 0), *[(x, 0) for x in range(100, 700, 100)], *[(600, y) for y in range(100, 700, 100)])
    for x, y in itertools.product(range(0, 600, 100), range(100, 700, 100)):
        for end in ((x + 100, y), (x, y - 100)):
            middle = ((x + end[0]) / 2, (y + end[1]) / 2)
            sketch.way((x, y), middle, end, **chance.choice(WAYS))
            if chance.random() < 0.1:
                sketch.node(middle, barrier="gate", locked="yes")
    sketch.node((600, 550), amenity="pharmacy")
    town = gw.open_map(sketch.save(tmp_path / "map.osm"))
    for _ in range(4):
        start = sketch.point(chance.uniform(0, 500), chance.uniform(0, 600))
        brief = gw.brief(town, lat=start.lat, lon=start.lon, population="none", nearest_limit_m=4000)
        route = gw.route(town, start, sketch.point(600, 550))
        assert brief.to_dict()["nearest"]["walk_m"]["pharmacy"] == pytest.approx(route.length_m, abs=1.5)
