"""Coverage's walks against those of briefs, at seeded buildings of a real map and for every daily need.

python benchmarks/coverage_vs_briefs.py MAP.osm.pbf
"""

import sys
import tempfile
from pathlib import Path

import numpy as np

import groundway as gw

POINTS = 200


def main():
    town = gw.open_map(sys.argv[1])
    buildings = town.store.buildings
    rows = np.random.default_rng(0).choice(len(buildings.lat), POINTS, replace=False)
    points = np.column_stack([buildings.lat[rows], buildings.lon[rows]]).round(5).tolist()
    with tempfile.TemporaryDirectory() as folder:
        people = Path(folder, "people.csv")
        people.write_text("lat,lon,population\n" + "".join(f"{lat},{lon},1\n" for lat, lon in points))
        walks_m = gw.coverage(town, population=people).homes.walk_m
    apart_m = []
    for number, (lat, lon) in enumerate(points):
        nearest = gw.brief(town, lat=lat, lon=lon, distance_m=50, population="none").nearest
        apart_m += [abs(walks_m[need][number] - place.walk_m) for need, place in nearest.items() if place]
    over = np.count_nonzero(np.array(apart_m) > 1)
    print(f"{len(apart_m):,} walks: {over} differ by over 1 m, and the most is {max(apart_m):.1f} m")


if __name__ == "__main__":
    main()
