"""Time reading, filling and writing track files, beside the usual Python readers where they are installed.

python benchmarks/track_files.py [--points 604800]
"""

import argparse
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib import import_module
from pathlib import Path

import numpy as np

from groundway.tracks.reading import read_track
from groundway.tracks.track import Insertion

PEERS = {
    "csv": ("pandas", lambda pandas, path: pandas.read_csv(path, parse_dates=["time"]).to_csv()),
    "gpx": ("gpxpy", lambda gpxpy, path: gpxpy.parse(path.read_text()).to_xml()),
    "fit": ("fitdecode", lambda fitdecode, path: sum(1 for _ in fitdecode.FitReader(path))),
}
MOST_POINTS_FOR_PEERS = 50_000


def write_ride(path: Path, points: int) -> None:
    """A ride at 1 Hz with heart rate and cadence, and a dropout of 100 s halfway."""
    seconds = np.arange(points) + 100 * (np.arange(points) >= points // 2)
    stamps = np.datetime_as_string(np.datetime64("2024-05-21T10:00:00") + seconds, timezone="UTC")
    rows = (
        f"{stamp},{40 + second * 5e-5:.7f},{24 + np.sin(second / 99) / 1e3:.7f},{second % 99},{100 + second % 60},85\n"
        for stamp, second in zip(stamps, seconds.tolist(), strict=True)
    )
    path.write_text("time,lat,lon,ele,heart_rate,cadence\n" + "".join(rows))


def read_fill_write(path: Path) -> None:
    recording = read_track(path)
    track = recording.tracks[0]
    start = len(track) // 2 - 1
    arrays = (track.lat, track.lon, track.time_s, track.elevation_m)
    insertion = Insertion(start, start + 1, *(np.linspace(*values[start : start + 2], 102)[1:-1] for values in arrays))
    recording.write(path.with_stem("filled"), [[insertion]])


def cpu_seconds(work: Callable[[], object], repeats: int) -> float:
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--points", type=int, default=7200)
    points = parser.parse_args().points
    repeats = 5 if points <= MOST_POINTS_FOR_PEERS else 1
    with tempfile.TemporaryDirectory() as scratch:
        write_ride(source := Path(scratch, "source.csv"), points)
        recording = read_track(source)
        for format in ("csv", "gpx", "tcx", "fit", "geojson"):
            recording.write(path := Path(scratch, f"ride.{format}"))
            ours = cpu_seconds(partial(read_fill_write, path), repeats)
            line = f"{format:8}{path.stat().st_size / 1e6:7.1f} MB {ours:8.3f} s"
            if format in PEERS and points <= MOST_POINTS_FOR_PEERS:
                name, work = PEERS[format]
                with suppress(ImportError):
                    theirs = cpu_seconds(partial(work, import_module(name), path), 2)
                    line += f"   {name}: {theirs:.3f} s, {theirs / ours:.1f} times ours"
            print(line, flush=True)


if __name__ == "__main__":
    main()
