"""What a hint that names one street does to the large gaps of `porto` and `city-active`, when true and when wrong.

    python benchmarks/hints.py ../shared/data/tracks [--seed 0]

A true street is one that the hidden points follow for at least 100 m. A wrong one lies within 300 m of them, and
they never come within 30 m of it. Each is drawn at random, and given in words: "along NAME". The row "news"
has the gaps whose unhinted path missed the true street. The yardstick is a map match of the hidden points themselves.
"""

import argparse
import json
import random
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np

import groundway as gw
from groundway.bench.recovery.cases import read_cases
from groundway.bench.recovery.metrics import score
from groundway.core.geo.frame import Box
from groundway.core.geo.lines import distances_along, points_at
from groundway.core.kernels import compile_kernels
from groundway.graph.network import Network

STEP_M, FOLLOWED_M, ON_STREET_M, CLEAR_M, NEAR_M = 10, 100, 20, 30, 300


def streets_of(case, street_map, truth):
    """The names that the hidden points follow, and the nearby ones that they don't touch."""
    network = Network.around(street_map.store, Box.around(truth.lat, truth.lon, NEAR_M), case.row.activity)
    followed, touched = Counter(), set()
    line = network.frame.to_xy(truth.lat, truth.lon)
    for point in points_at(line, np.arange(0, distances_along(line)[-1], STEP_M)):
        named = [(snap.distance_m, name) for snap in network.snaps(point, CLEAR_M) if (name := network.name(snap.edge))]
        followed.update(name for distance_m, name in named[:1] if distance_m <= ON_STREET_M)
        touched.update(name for _, name in named)
    true = sorted(name for name, count in followed.items() if count * STEP_M >= FOLLOWED_M)
    return true, sorted({network.name(edge) for edge in range(len(network))} - touched - {""})


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("root", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    compile_kernels()
    cases = [c for c in read_cases(arguments.root) if c.row.set in ("porto", "city-active") and c.row.gap == "large"]
    maps = {path: gw.open_map(path) for path in {case.map_path for case in cases}}
    listed = (json.loads(line) for path in maps for line in path.with_name("cases.jsonl").read_text().splitlines())
    yardsticks = {row["id"]: row["reference"]["ceiling"] for row in listed}
    rows, chance = [], random.Random(arguments.seed)
    with tempfile.TemporaryDirectory() as folder:
        for case in cases:
            (gap, truth), file = case.split_trace(), Path(folder, "track.csv")
            true, wrong = streets_of(case, maps[case.map_path], truth)
            if not (true and wrong):
                continue
            fixes = np.hstack([(side.time_s, side.lat, side.lon) for side in (gap.before, gap.after)]).T
            np.savetxt(file, fixes, "%.7f", ",", header="time,lat,lon", comments="")
            plain = gw.fill(gw.read_track(file, time_unit="s"), maps[case.map_path], activity=case.row.activity)
            names = chance.choice(true), chance.choice(wrong)
            hinted = [plain.hint(f"along {name}") for name in names]
            is_news = not any(gap.path and names[0] in gap.path.streets for gap in plain.gaps)
            pots = [pot(result, len(gap.before.lat) - 1, truth) for result in (plain, *hinted)]
            groups = (case.row.set, "all", "news" * is_news)
            used = [100 * result.tracks[0].hints[0]["used"] for result in hinted]
            rows.append((groups, yardsticks[case.row.id], *pots, *used))
    print(
        f"{'':12}{'gaps':>6}",
        *(f"{name:>11}" for name in ("yardstick", "no hint", "true", "wrong", "true used", "wrong used")),
    )
    for name in ("porto", "city-active", "all", "news"):
        figures = [row[1:] for row in rows if name in row[0]]
        print(f"{name:12}{len(figures):6}", *(f"{mean:11.1f}" for mean in np.mean(figures, axis=0)))


def pot(result, start, truth):
    path = next((gap.path for gap in result.gaps if gap.hole.start <= start < gap.hole.end), None)
    return score(np.column_stack([truth.lat, truth.lon]), path and np.column_stack([path.lat, path.lon]))["dense_pot"]


if __name__ == "__main__":
    main()
