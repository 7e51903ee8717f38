"""Mismatch and speed of `match`, beside Valhalla's matcher on the same drives, in one run.

    python benchmarks/match.py ../shared/data/tracks --peers .peers [--every 3]

Each drive that has a checked route is thinned to a fix every 1, 15 and 60 s, and scored by `matchcheck.py`, from the
tools beside the data. Both sides have their map open, and give the path, the ways and each fix's place, as JSON.
Times are CPU time. See benchmarks/peers/requirements.txt for `--peers`.
"""

import argparse
import json
import subprocess
import sys
import time
from importlib import import_module
from pathlib import Path

import numpy as np

from groundway.maps.sources import open_map
from groundway.repair.matching.matcher import Matcher, MatchOptions
from groundway.repair.methods.routers import decode_polyline
from groundway.tracks.log import make_log


def ours(region, tracks):
    """For each track: the seconds, its lines, and those of them that are on the network."""
    matcher = Matcher(open_map(region / "map.osm.pbf"), MatchOptions(activity="driving"))
    for time_s, lat, lon in (track.T for track in tracks):
        started = time.process_time()
        matched = matcher.match_track(make_log(lat, lon, time_s=time_s).track())
        json.dumps(matched.to_dict())
        seconds = time.process_time() - started
        lines = [(each.kind, np.column_stack([each.lat, each.lon])) for each in matched.stretches]
        yield (
            seconds,
            *([line for kind, line in lines if kind in kinds] for kinds in (("matched", "off_map"), ("matched",))),
        )


def theirs(peers, drives):
    script = Path(__file__).with_name("peers") / "match_valhalla.py"
    work = json.dumps(
        [(str(region / "map.osm.pbf"), [track.tolist() for track in tracks]) for region, tracks in drives]
    )
    done = subprocess.run([peers / "bin" / "python", script], input=work, stdout=subprocess.PIPE, text=True, check=True)
    return json.loads(done.stdout.splitlines()[-1])


def report(name, rows, fixes):
    """`rows` has seconds and mismatch, by drive and interval."""
    seconds, mismatch = np.moveaxis(np.array(rows), 2, 0)
    scores = "  ".join(
        f"{mean:4.2f} ({median:4.2f})" for mean, median in zip(mismatch.mean(0), np.median(mismatch, 0), strict=True)
    )
    rates = "  ".join(f"{rate:7,.0f}" for rate in [*(fixes / seconds.sum(0)), fixes.sum() / seconds.sum()])
    print(f"{name:24}{scores}   {rates}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path)
    parser.add_argument("--peers", type=Path, help="the environment with pyvalhalla")
    parser.add_argument("--every", type=int, default=1, help="take only every nth drive")
    args = parser.parse_args()
    sys.path.append(str(args.root.parents[1] / "tools"))
    check = import_module("matchcheck")
    regions = check.matched_regions(args.root)[:: args.every]
    drives = [(at, [check.thinned(check.track_of(at), seconds) for seconds in check.INTERVALS_S]) for at in regions]
    fixes = np.array([[len(track) for track in tracks] for _, tracks in drives]).sum(0)
    print(
        f"{len(drives)} drives. Mean (median) mismatch in % at 1, 15 and 60 s; then fixes a second at each, and in all."
    )
    results = [(region, list(ours(region, tracks))) for region, tracks in drives]
    for name, which in (("groundway", 1), ("  on the network alone", 2)):
        report(name, [[(run[0], check.mismatch(at, run[which])) for run in runs] for at, runs in results], fixes)
    if args.peers:
        rows = [
            [(seconds, check.mismatch(at, [decode_polyline(shape, 6)] if shape else [])) for seconds, shape in runs]
            for at, runs in zip(regions, theirs(args.peers, drives), strict=True)
        ]
        report("Valhalla", rows, fixes)


if __name__ == "__main__":
    main()
