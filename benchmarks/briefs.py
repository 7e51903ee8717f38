"""A hundred full briefs of 800 m, against an earlier release.

    python benchmarks/briefs.py MAP.osm.pbf --baseline RELEASE/src

Each side runs in a fresh process with an empty cache, and compiles the map before it is timed. The points are seeded
buildings. A first pass also pays for what is kept beside the map for later; the second is any run after that.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import groundway as gw


def passes_s(street_map, points, count):
    seconds = []
    for _ in range(count):
        started = time.process_time()
        for lat, lon in points:
            gw.brief(street_map, lat=lat, lon=lon, population="none", nominatim_url="off").to_dict()
        seconds.append(time.process_time() - started)
    return seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("map", type=Path)
    parser.add_argument("--baseline", type=Path, help="the src folder of an earlier release")
    parser.add_argument("--passes", type=int, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.passes:
        return print(json.dumps(passes_s(gw.open_map(arguments.map), json.load(sys.stdin), arguments.passes)))
    buildings = gw.open_map(arguments.map).store.buildings
    rows = np.random.default_rng(0).choice(len(buildings), 100, replace=False)
    points = json.dumps(np.column_stack([buildings.lat[rows], buildings.lon[rows]]).tolist())

    def timed(passes, **environment):
        with tempfile.TemporaryDirectory() as cache:
            environment = os.environ | environment | {"GROUNDWAY_CACHE": cache, "GROUNDWAY_OFFLINE": "1"}
            command = [sys.executable, __file__, arguments.map, "--passes", str(passes)]
            return json.loads(subprocess.check_output(command, input=points.encode(), env=environment))

    first, later = timed(2)
    print(f"CPU seconds: {first:.1f} the first time on a map, then {later:.1f}")
    if arguments.baseline:
        (old,) = timed(1, PYTHONPATH=str(arguments.baseline))
        print(f"The baseline: {old:.1f}, which is {old / first:.1f} and {old / later:.1f} times that (goal: 2.5)")
    return None


if __name__ == "__main__":
    main()
