"""Seeded walks in central Las Palmas: what each wish gains on the shortest route, and how long a route takes.

    python benchmarks/routes.py [--walks 60] [--seed 0]

Restaurants and cafés are counted here, from the returned line, apart from the product's own count.
"""

import argparse
import time
from pathlib import Path

import numpy as np
import shapely

from groundway.api.route import route
from groundway.core.errors import InputError
from groundway.core.geo.frame import Box, Frame
from groundway.graph.network import Network
from groundway.maps.sources import open_map
from groundway.render.blocks import Table, to_markdown

MAP = Path(__file__).parents[2] / "shared/data/places/las-palmas/map.osm.pbf"
CENTRE = Box(south=28.097, west=-15.445, north=28.150, east=-15.410)  # Vegueta to the foot of La Isleta
FRAME = Frame(CENTRE.centre)
EATING = "past restaurants and cafés"
WISHES = (EATING, "by the water", "through green", "quiet streets")
LOOP_LENGTHS_M = (2000, 3000, 5000, 8000)


def seeded_walks(city, count, seed):
    """Pairs of junctions, drawn evenly, whose shortest walk is 1 to 3 km."""
    network = Network.around(city.store, CENTRE, "walking", FRAME)
    lat, lon = FRAME.to_lat_lon(network.node_xy)
    junctions = np.column_stack([lat, lon])[CENTRE.contains(lat, lon)]
    random, walks = np.random.default_rng(seed), []
    while len(walks) < count:
        start, end = map(tuple, random.choice(junctions, 2))
        if np.hypot(*(FRAME.to_xy(*start) - FRAME.to_xy(*end))) > 3000:
            continue
        try:
            shortest, seconds = timed(city, start, end)
        except InputError:
            continue
        if 1000 <= shortest.length_m <= 3000:
            walks.append((start, end, shortest, seconds))
    return walks


def timed(*arguments, **options):
    began = time.perf_counter()
    return route(*arguments, **options), time.perf_counter() - began


def eating_counter(city):
    pois = city.store.pois
    rows = np.arange(len(pois))
    rows = rows[np.isin(pois.values(rows, "amenity"), ["restaurant", "cafe"])]
    points = shapely.points(FRAME.to_xy(pois.lat[rows], pois.lon[rows]))
    return lambda found: int(shapely.dwithin(shapely.LineString(FRAME.to_xy(*found.points.T)), points, 30).sum())


def wish_row(city, walks, wish):
    routes, seconds = zip(*(timed(city, start, end, prefer=wish) for start, end, *_ in walks), strict=True)
    if wish == EATING:
        count = eating_counter(city)
        measure, pairs = (
            "places within 30 m",
            [(count(walk[2]), count(r)) for walk, r in zip(walks, routes, strict=True)],
        )
    else:
        measure, pairs = routes[0].gains[0].label, [(r.gains[0].shortest, r.gains[0].route) for r in routes]
    before, after = np.array(pairs, float).T
    detours = np.array([r.length_m / r.shortest_length_m for r in routes])
    lengths_m = np.array([(r.shortest_length_m, r.length_m) for r in routes]).sum(axis=0)
    median_s, plain_s = np.median(seconds), np.median([walk[3] for walk in walks])
    return [
        wish,
        measure,
        f"{before.sum():,.0f}",
        f"{after.sum():,.0f}",
        f"{after.sum() / before.sum():.2f}",
        f"{1000 * before.sum() / lengths_m[0]:.3g} → {1000 * after.sum() / lengths_m[1]:.3g}",
        f"{(after > before + 0.5).sum()} of {len(walks)}",
        f"{detours.mean():.2f} ({detours.max():.3f})",
        f"{median_s * 1000:.0f} ({median_s / plain_s:.1f}×)",
    ]


def loop_row(city, walks, wish):
    asked = [(walk[0], LOOP_LENGTHS_M[number % len(LOOP_LENGTHS_M)]) for number, walk in enumerate(walks)]
    loops, seconds = zip(*(timed(city, start, length_m=length, prefer=wish) for start, length in asked), strict=True)
    errors = np.array([abs(loop.length_m / loop.asked_length_m - 1) for loop in loops])
    within = f"{(errors <= 0.1).sum()} of {len(loops)}"
    return [wish or "none", within, f"{np.median(errors):.1%}", f"{errors.max():.1%}", round(np.median(seconds) * 1000)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--walks", type=int, default=60)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    city = open_map(MAP)
    walks = seeded_walks(city, options.walks, options.seed)
    print(f"The shortest routes total {sum(walk[2].length_m for walk in walks):,.0f} m.\n")
    header = ["Wish", "Measure", "Shortest", "Route", "Ratio", "Per km", "Walks that gain", "Mean detour (largest)"]
    trips = Table([*header, "Median ms (× no wish)"], [wish_row(city, walks, wish) for wish in WISHES])
    header = ["Round trip's wish", "Within 10%", "Median error", "Largest error", "Median ms"]
    loops = Table(header, [loop_row(city, walks[:40], wish) for wish in ("", EATING)])
    print(to_markdown([trips, loops]))


if __name__ == "__main__":
    main()
