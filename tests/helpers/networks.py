"""Networks and heights for sketched maps."""

import numpy as np
import rasterio

from groundway.graph.network import Network
from groundway.graph.search import shortest_path
from groundway.graph.snapping import join_point
from groundway.maps.sources import open_map

from helpers.osm import Sketch


def whole_network(sketch, tmp_path, profile="walking"):
    store = open_map(sketch.save(tmp_path / "map.osm")).store
    return Network.around(store, store.info.bounds, profile, sketch.frame)


def length_on(network, sketch, start, end):
    path = shortest_path(network, *(join_point(network, sketch.point(*xy), islands=False) for xy in (start, end)))
    return path and round(path.length_m)


def length_between(sketch, tmp_path, start, end, profile="driving"):
    return length_on(whole_network(sketch, tmp_path, profile), sketch, start, end)


def short_cut(**tags):
    """From (-300, 0) to (500, 0) is 800 m by a way with these tags, through (100, 0), or 1,200 m round."""
    sketch = Sketch()
    sketch.street((-400, 0), (0, 0))
    sketch.street((200, 0), (600, 0))
    sketch.street((0, 0), (0, 200), (200, 200), (200, 0))
    if tags:
        sketch.way((0, 0), (100, 0), (200, 0), **tags)
    return sketch


def save_ground(path, sketch, height_m, cell_m=10, reach_m=2000):
    """A raster in degrees around a sketch's origin. `height_m` is a function of x and y."""
    stops = np.arange(-reach_m, reach_m, cell_m) + cell_m / 2
    x, y = np.meshgrid(stops, stops[::-1])
    (south, west), (north, east) = sketch.point(-reach_m, -reach_m), sketch.point(reach_m, reach_m)
    size = len(stops)
    place = rasterio.Affine((east - west) / size, 0, west, 0, (south - north) / size, north)
    with rasterio.open(path, "w", "GTiff", size, size, 1, "EPSG:4326", place, "float32") as raster:
        raster.write(height_m(x, y).astype(np.float32), 1)
    return path
