"""CPU time and peak memory to read a long ride, insert 100 points and write it, beside another release.

    python benchmarks/track_files.py [--points 1000000] [--formats csv gpx fit] [--baseline OLD/src]

Each figure is that of a process of its own, start-up included.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

READ_FILL_WRITE = """
import sys, numpy as np, groundway
from groundway.tracks.track import Insertion
recording = groundway.read_track(sys.argv[1])
track = recording.tracks[0]
start = len(track) // 2 - 1
arrays = (track.lat, track.lon, track.time_s, track.elevation_m)
points = (np.linspace(*values[start : start + 2], 102)[1:-1] for values in arrays)
recording.write(sys.argv[2], [[Insertion(start, start + 1, *points)]] if "filled" in sys.argv[2] else [])
"""


def write_ride(path: Path, points: int) -> None:
    """A ride at 1 Hz with heart rate and cadence, and a dropout of 100 s halfway."""
    with path.open("w") as file:
        file.write("time,lat,lon,ele,heart_rate,cadence\n")
        for counts in np.array_split(np.arange(points), points // 10_000 + 1):
            seconds = counts + 100 * (counts >= points // 2)
            stamps = np.datetime_as_string(np.datetime64("2024-05-21T10:00:00") + seconds, timezone="UTC")
            rows = zip(stamps, 10 + seconds * 5e-5, 24 + np.sin(seconds / 99) / 1e3, seconds.tolist(), strict=True)
            file.writelines(f"{at},{lat:.7f},{lon:.7f},{s % 99},{100 + s % 60},85\n" for at, lat, lon, s in rows)


def cost(source: Path, output: Path, release: str | None = None) -> tuple[float, float]:
    """CPU seconds and peak megabytes."""
    environment = os.environ | ({"PYTHONPATH": release} if release else {})
    child = subprocess.Popen([sys.executable, "-c", READ_FILL_WRITE, source, output], env=environment)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise SystemExit(f"Reading {source.name} failed.")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--points", type=int, default=1_000_000)
    parser.add_argument("--formats", nargs="+", default=["csv", "gpx", "fit"], help="also tcx and geojson")
    parser.add_argument("--baseline", help="the src folder of the release to compare with")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        write_ride(source := Path(scratch, "ride.csv"), args.points)
        for format in args.formats:
            path, filled = source.with_suffix(f".{format}"), Path(scratch, f"filled.{format}")
            if path != source:
                cost(source, path)
            seconds, megabytes = cost(path, filled)
            line = f"{format:8}{path.stat().st_size / 1e6:5.0f} MB file {seconds:6.1f} s {megabytes:6.0f} MB"
            if args.baseline:
                old_s, old_mb = cost(path, filled, args.baseline)
                line += f"   baseline {old_s:5.1f} s {old_mb:6.0f} MB:"
                line += f" {old_s / seconds:.1f} times faster, in {megabytes / old_mb:.0%} of the memory"
            print(line, flush=True)


if __name__ == "__main__":
    main()
