"""A random town whose rules are known apart from groundway, to check routes against."""

import heapq
import random
from itertools import pairwise

import numpy as np

from groundway.api.route import route
from groundway.maps.sources import open_map

from helpers.osm import Sketch

BLOCK_M = 100


def opened(sketch, folder):
    return open_map(sketch.save(folder / "town.osm"))


def corners(sketch, route):
    """The route's vertices in whole metres."""
    return [tuple(xy) for xy in np.round(sketch.frame.to_xy(*route.points.T)).astype(int).tolist()]


def gain(route, feature):
    return next(gain for gain in route.gains if gain.feature == feature)


def two_ways(direct=(), around=(), *, offset_m=100, **origin):
    """A direct street of 1,000 m, and a way round to the north, between two short stubs."""
    sketch = Sketch(**origin)
    sketch.street((-50, 0), (0, 0), name="West")
    sketch.street((1000, 0), (1050, 0), name="East")
    sketch.street((0, 0), (1000, 0), name="Direct", **dict(direct))
    sketch.street((0, 0), (0, offset_m), (1000, offset_m), (1000, 0), name="Round", **dict(around))
    return sketch


def across(sketch, folder, prefer=None, **options):
    return route(opened(sketch, folder), sketch.point(-50, 0), sketch.point(1050, 0), prefer=prefer, **options)


def streets(found):
    return [step.street for step in found.directions]


def write_heights(path, sketch, height_at):
    """A raster of 10 m cells around a sketch. `height_at` takes metres east and north."""
    import rasterio

    (south, west), (north, east) = sketch.point(-1000, -1000), sketch.point(2000, 2000)
    x, y = np.meshgrid(np.arange(-995, 2000, 10), np.arange(1995, -1000, -10))
    transform = rasterio.Affine((east - west) / 300, 0, west, 0, (south - north) / 300, north)
    with rasterio.open(path, "w", "GTiff", 300, 300, 1, "EPSG:4326", transform, "float32") as raster:
        raster.write(height_at(x, y).astype("float32"), 1)
    return path


class Town:
    """A grid with holes, one-ways, steps, tunnels, banned turns and cafés. Every block's side is a way of its own."""

    def __init__(self, seed, size=7):
        chance = random.Random(seed)
        self.sketch, self.tags, self.banned, way_ids = Sketch(), {}, set(), {}
        self.nodes = [(x * BLOCK_M, y * BLOCK_M) for x in range(size) for y in range(size)]
        sides = [
            (a, b) for a in self.nodes for b in ((a[0] + BLOCK_M, a[1]), (a[0], a[1] + BLOCK_M)) if b in self.nodes
        ]
        for side in sides:
            if chance.random() < 0.08:
                continue
            a, b = chance.sample(side, 2)
            tags = {"highway": chance.choices(["residential", "primary", "steps"], [8, 2, 1])[0]}
            tags |= {
                key: "yes" for key, share in (("oneway", 0.2), ("tunnel", 0.1), ("lit", 0.4)) if chance.random() < share
            }
            self.tags[a, b] = tags
            way_ids[a, b] = way_ids[b, a] = self.sketch.way(a, b, **tags)
        turns = [(a, b, d) for a, b in way_ids for c, d in way_ids if b == c and a != d]
        for a, b, c in chance.sample(turns, 40):
            self.banned.add((a, b, c))
            members = [
                ("way", way_ids[a, b], "from"),
                ("node", self.sketch.node(b), "via"),
                ("way", way_ids[b, c], "to"),
            ]
            self.sketch.relation(members, type="restriction", restriction="no_left_turn")
        for x, y in chance.sample(self.nodes, 15):
            self.sketch.node((x + 50, y + 10), amenity="cafe")
        self.nodes = sorted({a for a, _ in way_ids})

    def side(self, a, b):
        return self.tags.get((a, b)) or self.tags.get((b, a))

    def allows(self, activity, a, b):
        tags = self.side(a, b)
        if tags is None or activity == "walking":
            return tags is not None
        return tags["highway"] != "steps" and ("oneway" not in tags or (a, b) in self.tags)

    def is_legal(self, activity, line):
        turns = zip(line, line[1:], line[2:], strict=False)
        keeps_to_turns = activity == "walking" or self.banned.isdisjoint(turns)
        return keeps_to_turns and all(self.allows(activity, a, b) for a, b in pairwise(line))

    def shortest_m(self, activity, start, end):
        """By a plain Dijkstra over (last corner, corner), turning back only where nothing else is legal."""
        queue, seen = [(0, start, start)], set()
        while queue:
            so_far_m, last, here = heapq.heappop(queue)
            if here == end:
                return so_far_m
            if (last, here) not in seen:
                seen.add((last, here))
                before = [] if last == here else [last]
                onward = [
                    to for to in self.nodes if self.side(here, to) and self.is_legal(activity, [*before, here, to])
                ]
                for to in [to for to in onward if to != last] or onward:
                    heapq.heappush(queue, (so_far_m + BLOCK_M, here, to))
        return None
