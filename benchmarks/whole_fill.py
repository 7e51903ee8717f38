"""Time a whole `groundway fill` of a 7,200-point ride with three gaps, beside Python's start-up with four libraries.

    python benchmarks/whole_fill.py [--map FILE] [--runs 9]

The budget is three times that start-up plus half a second. The map is compiled beforehand. The ride is simulated.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from simulate import simulated_tracks, write_gpx

from groundway.maps.sources import open_map

LAS_PALMAS = Path(__file__).parents[2] / "shared/data/places/las-palmas/map.osm.pbf"
YARDSTICK = [sys.executable, "-c", "import numpy, shapely, pyproj, lxml.etree"]


def timed(command: list) -> tuple[float, float]:
    """Seconds on the clock, and seconds of CPU."""
    started, cpu_before = time.perf_counter(), sum(os.times()[2:4])
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - started, sum(os.times()[2:4]) - cpu_before


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--map", type=Path, default=LAS_PALMAS)
    parser.add_argument("--runs", type=int, default=9)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        # Both commands get compiled modules, as after a pip install, whatever this environment has.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        os.environ["PYTHONPYCACHEPREFIX"] = str(Path(folder, "bytecode"))
        timed(YARDSTICK)
        ride = Path(folder, "ride.gpx")
        write_gpx(ride, simulated_tracks(open_map(args.map), 1, points=7200, gaps=3, activity="cycling", interval_s=1))
        fill = [sys.executable, "-m", "groundway", "fill", ride, "--map", args.map, "--offline"]
        record = json.loads(subprocess.run([*fill, "--json"], check=True, capture_output=True).stdout)
        if (record["points_read"], [gap["status"] for gap in record["gaps"]]) != (7200, ["filled"] * 3):
            sys.exit(f"The ride was not filled as it should be: {record}")
        # In turn, so that a change in the machine's load falls on both.
        runs = [(*timed(YARDSTICK), *timed(fill)) for _ in range(args.runs)]
    yardstick_s, yardstick_cpu_s, fill_s, fill_cpu_s = map(statistics.median, zip(*runs, strict=True))
    print(f"{f'median of {args.runs}':20}{'clock s':>9}{'CPU s':>9}")
    print(f"{'start-up yardstick':20}{yardstick_s:9.2f}{yardstick_cpu_s:9.2f}")
    print(f"{'budget':20}{3 * yardstick_s + 0.5:9.2f}{3 * yardstick_cpu_s + 0.5:9.2f}")
    print(f"{'groundway fill':20}{fill_s:9.2f}{fill_cpu_s:9.2f}")


if __name__ == "__main__":
    main()
