"""How far `--clean` restores the distance of recorded walks, after seeded faults are put into them.

    python benchmarks/cleaning.py ../shared/data/tracks [--seeds 5]

The measure is the distance against that of a plain `fill` of the untouched walk. spikes: five of 1 to 3 fixes, thrown
30 to 1,000 m. frozen: the position stands for 60 to 120 s. drift: a stop of 10 to 30 minutes, with fixes scattered or
wandering by 5 to 50 m.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np

import groundway as gw
from groundway.bench.recovery.cases import read_cases
from groundway.core.geo.frame import Frame
from groundway.repair.fill import Filler


def spikes(xy, time_s, chance):
    for first in chance.choice(np.arange(5, len(xy) - 8, 8), 5, replace=False):
        angle, metres = chance.uniform(0, 2 * np.pi), np.exp(chance.uniform(np.log(30), np.log(1000)))
        xy[first : first + chance.integers(1, 4)] += metres * np.array([np.cos(angle), np.sin(angle)])
    return xy, time_s


def frozen(xy, time_s, chance):
    first = chance.integers(10, len(xy) - 40)
    xy[first : np.searchsorted(time_s, time_s[first] + chance.uniform(60, 120))] = xy[first]
    return xy, time_s


def drift(xy, time_s, chance):
    at, step_s, stop_s = chance.integers(20, len(xy) - 20), np.median(np.diff(time_s)), chance.uniform(600, 1800)
    seconds, memory, scatter_m = np.arange(step_s, stop_s, step_s), chance.choice([0, 0.5, 0.9]), chance.uniform(5, 50)
    noise = chance.normal(0, scatter_m * np.sqrt(1 - memory**2), (len(seconds), 2))
    for row in range(1, len(noise)):
        noise[row] += memory * noise[row - 1]
    times = np.concatenate([time_s[:at], time_s[at - 1] + seconds, time_s[at:] + stop_s])
    return np.concatenate([xy[:at], xy[at - 1] + noise, xy[at:]]), times


def damaged(track, fault, chance):
    frame = Frame(gw.LatLon(track.lat[0], track.lon[0]))
    xy, time_s = fault(frame.to_xy(track.lat, track.lon), track.time_s, chance)
    blank = {
        name: np.resize(getattr(track, name), len(xy))
        for name in ("elevation_m", "odometer_m", "accuracy_m", "segment", "filled")
    }
    return replace(track, **dict(zip(("lat", "lon"), frame.to_lat_lon(xy), strict=True)), time_s=time_s, **blank)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("root", type=Path)
    parser.add_argument("--seeds", type=int, default=5)
    arguments = parser.parse_args()
    cases = [((case.map_path, case.row.trace), case.row.activity) for case in read_cases(arguments.root)]
    walks = {trace for trace, _ in cases} - {trace for trace, activity in cases if activity != "walking"}
    errors = {}
    for map_path, trace in sorted(walks):
        street_map, (track,) = gw.open_map(map_path), gw.read_track(map_path.parent / trace).tracks
        plain, cleaner = (Filler(street_map, gw.FillOptions(clean=clean)) for clean in (False, True))
        true_m = plain.fill_track(track).after.distance_m
        trials = [("untouched", track)] + [
            (fault.__name__, damaged(track, fault, np.random.default_rng([seed, len(track)])))
            for fault in (spikes, frozen, drift)
            for seed in range(arguments.seeds)
        ]
        for name, trial in trials:
            result = cleaner.fill_track(trial)
            errors.setdefault(name, []).append(
                [100 * abs(each.distance_m / true_m - 1) for each in (result.before, result.after)]
            )
    print(f"{len(walks)} walks; error in %  {'trials':>7}{'before':>8}{'after':>8}{'worst':>8}{'over 2%':>9}")
    for name, rows in errors.items():
        before, after = np.transpose(rows)
        print(f"{name:22}{len(rows):7}{before.mean():8.2f}{after.mean():8.2f}{after.max():8.2f}{(after > 2).sum():9}")


if __name__ == "__main__":
    main()
