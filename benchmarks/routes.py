"""Seeded walks: what each wish gains on the shortest route, what "flat" saves, and how long a route takes.

    python benchmarks/routes.py [--walks 60] [--seed 0] [--against PYTHON]

Restaurants and cafés are counted here, from the returned line, apart from the product's own count. `--against` names
the Python of another install of groundway, which then plans the same walks. Times are CPU times, with the map open.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import shapely

from groundway.api.route import route
from groundway.core.errors import InputError
from groundway.core.geo.frame import Box, Frame
from groundway.graph.network import Network
from groundway.maps.heights import open_heights
from groundway.maps.sources import open_map
from groundway.render.blocks import Table, to_markdown

DATA = Path(__file__).parents[2] / "shared/data"
MAP = DATA / "places/las-palmas/map.osm.pbf"
CENTRE = Box(south=28.097, west=-15.445, north=28.150, east=-15.410)  # Vegueta to the foot of La Isleta
FRAME = Frame(CENTRE.centre)
EATING = "past restaurants and cafés"
WISHES = (EATING, "by the water", "through green", "quiet streets")
LOOP_LENGTHS_M = (2000, 3000, 5000, 8000)
HILLY = {
    "Monaco": ("monaco", Box(south=43.727, west=7.410, north=43.750, east=7.437)),
    "Porto Alegre": ("porto-alegre", Box(south=-30.060, west=-51.225, north=-30.025, east=-51.180)),
}
# Only the public interface, so that any release runs it.
TIMER = """
import json, statistics, sys, time, groundway as gw
path, walks, wishes = json.load(sys.stdin)
city = gw.open_map(path)
def measured(wish):
    seconds, gained = [], 0
    for walk in walks:
        began = time.process_time()
        found = gw.route(city, *walk, prefer=wish)
        seconds.append(time.process_time() - began)
        gained += sum(gain.route for gain in found.gains)
    return 1000 * statistics.median(seconds), gained
print(json.dumps([measured(wish) for wish in wishes]))
"""


def seeded_walks(city, count, seed, box=CENTRE):
    """Pairs of junctions, drawn evenly, whose shortest walk is 1 to 3 km."""
    network = Network.around(city.store, box, "walking")
    lat, lon = network.frame.to_lat_lon(network.node_xy)
    junctions = np.column_stack([lat, lon])[box.contains(lat, lon)]
    random, walks = np.random.default_rng(seed), []
    while len(walks) < count:
        start, end = map(tuple, random.choice(junctions, 2))
        if np.hypot(*(network.frame.to_xy(*start) - network.frame.to_xy(*end))) > 3000:
            continue
        try:
            shortest, seconds = timed(city, start, end)
        except InputError:
            continue
        if 1000 <= shortest.length_m <= 3000:
            walks.append((start, end, shortest, seconds))
    return walks


def timed(*arguments, **options):
    began = time.process_time()
    return route(*arguments, **options), time.process_time() - began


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


def flat_row(name, count, seed):
    folder, box = HILLY[name]
    city, heights = open_map(DATA / "places" / folder / "map.osm.pbf"), open_heights(DATA / "elevation")
    walks = seeded_walks(city, count, seed, box)
    plain, flat = (
        [route(city, *walk[:2], prefer=wish, elevation=heights) for walk in walks] for wish in (None, "flat")
    )
    before, after = (np.array([found.ascent_m for found in routes]) for routes in (plain, flat))
    least = sum(max(found.ascent_m - found.descent_m, 0) for found in plain)
    return [
        name,
        *(f"{total:,.0f}" for total in (before.sum(), after.sum(), least)),
        f"{1 - after.sum() / before.sum():.0%} ({1 - (after.sum() - least) / (before.sum() - least):.0%})",
        f"{(after < before - 1).sum()}, {(after > before + 1).sum()} of {len(walks)}",
        f"{np.mean([found.length_m / found.shortest_length_m for found in flat]):.2f}",
    ]


def against(python, walks):
    task, wishes = [str(MAP), [walk[:2] for walk in walks], [None, *WISHES]], ["none", *WISHES]
    apart = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"}
    theirs, ours = (
        json.loads(subprocess.check_output([each, "-c", TIMER], input=json.dumps(task), text=True, env=env))
        for each, env in ((python, apart), (sys.executable, None))
    )
    rows = [
        [wish, round(their_ms), round(our_ms), f"{their_ms / our_ms:.2f}", round(their_gain), round(our_gain)]
        for wish, (their_ms, their_gain), (our_ms, our_gain) in zip(wishes, theirs, ours, strict=True)
    ]
    return Table(["Wish", "The other install, ms", "This one, ms", "Times faster", "Its total", "This total"], rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--walks", type=int, default=60)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--against", metavar="PYTHON")
    options = parser.parse_args()
    city = open_map(MAP)
    walks = seeded_walks(city, options.walks, options.seed)
    print(f"The shortest routes total {sum(walk[2].length_m for walk in walks):,.0f} m.\n")
    header = ["Wish", "Measure", "Shortest", "Route", "Ratio", "Per km", "Walks that gain", "Mean detour (largest)"]
    trips = Table([*header, "Median ms (× no wish)"], [wish_row(city, walks, wish) for wish in WISHES])
    header = ["Round trip's wish", "Within 10%", "Median error", "Largest error", "Median ms"]
    loops = Table(header, [loop_row(city, walks[:40], wish) for wish in ("", EATING)])
    print(to_markdown([trips, loops]), flush=True)
    header = ["Map", "Shortest, m up", "Flat, m up", "Forced by the ends", "Saved (of the avoidable)", "Less, more"]
    flat = Table([*header, "Mean detour"], [flat_row(name, options.walks // 2, options.seed) for name in HILLY])
    print(to_markdown([flat, *([against(options.against, walks)] if options.against else [])]))


if __name__ == "__main__":
    main()
