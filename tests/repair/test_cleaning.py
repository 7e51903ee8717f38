"""Bad fixes are neither travel nor evidence, and `clean` puts them where the traveller was."""

import csv

import numpy as np
import pytest

from groundway.api.fill import fill
from groundway.maps.sources import open_map
from groundway.repair.fill import Filler
from groundway.repair.options import FillOptions
from groundway.tracks.analysis.totals import track_totals
from groundway.tracks.reading import read_track

from helpers.journeys import hide, save_csv, stay, track_of, travel
from helpers.osm import Sketch

WALK = travel((0, 100), (500, 100), (500, 600), speed=1.25, interval_s=4)


@pytest.fixture(scope="module")
def grid(tmp_path_factory):
    return open_map(Sketch().grid().save(tmp_path_factory.mktemp("map") / "grid.osm"))


def filled(rows, street_map, clean=False, **fields):
    return Filler(street_map, FillOptions(clean=clean)).fill_track(track_of(rows, **fields))


def kinds(result):
    return [run["kind"] for run in result.to_dict()["bad_fixes"]]


def with_a_stop(count, interval_s, scatter_m):
    inside = stay(300, 100, 240 + interval_s, count, interval_s)
    inside[:, 1:] += np.random.default_rng(1).normal(0, scatter_m, (count, 2))
    return np.vstack([WALK[:61], inside, WALK[60:] + np.array([(count + 1) * interval_s, 0, 0])])


@pytest.mark.parametrize("north_m", [25, 90, 3000])
@pytest.mark.parametrize("bad", [[30], [30, 31, 32, 150], [0, 200]])
def test_spikes_are_reported_and_only_clean_moves_them(grid, bad, north_m):
    if 0 in bad and north_m < 80:
        north_m = 200  # at an end nothing comes back, so only an impossible leap shows it
    rows = WALK.copy()
    rows[bad, 1:] += north_m
    kept, cleaned = filled(rows, grid), filled(rows, grid, clean=True)
    assert (kept.insertions(), kept.after, kept.to_dict()["outlier_points"]) == (
        [],
        cleaned.before,
        [n + 1 for n in bad],
    )
    assert cleaned.after.distance_m == pytest.approx(1000, abs=14)


@pytest.mark.parametrize(
    ("count", "interval_s", "scatter_m"), [(600, 4, 6), (300, 4, 30), (40, 60, 100), (3, 600, 150)]
)
def test_drift_at_a_stop_is_no_travel(grid, count, interval_s, scatter_m):
    rows = with_a_stop(count, interval_s, scatter_m)
    kept, cleaned = filled(rows, grid), filled(rows, grid, clean=True)
    assert (kept.activity, kept.gaps, kinds(kept)) == ("walking", (), ["drift"])
    assert cleaned.before.distance_m > 1300 and cleaned.after.distance_m == pytest.approx(1000, rel=0.03)


def test_laps_of_a_small_circuit_and_a_slow_climb_are_travel(grid):
    laps = travel(*[(0, 0), (40, 0), (40, 40), (0, 40)] * 30, speed=3)
    velodrome = travel(*[(0, 0), (80, 0), (80, 40), (0, 40)] * 40, speed=12)
    shuttles = travel(*[(0, 0), (50, 0)] * 15, speed=3)
    sparse_laps = travel(*[(0, 0), (100, 0), (100, 70), (0, 70)] * 12, speed=3.3, interval_s=30)
    queue = np.array([(5.0 * step, 20 * (step // 20), 0) for step in range(560)])
    for rows in (laps, velodrome, shuttles, sparse_laps, queue, travel((0, 0), (400, 0), speed=0.3, interval_s=5)):
        rows[:, 1:] += np.random.default_rng(2).normal(0, 1.5, (len(rows), 2))
        assert kinds(filled(rows, grid)) == []


def test_bursts_of_fixes_indoors_are_not_walked_to(grid):
    spots = np.random.default_rng(3).normal((300, 100), 90, (12, 2))
    bursts = [stay(*spot, 240 + 420 * (number + 1), 10, 4) for number, spot in enumerate(spots)]
    result = filled(np.vstack([WALK[:61], *bursts, WALK[60:] + np.array([420 * 13, 0, 0])]), grid)
    assert (result.gaps, kinds(result)) == ((), ["drift"])


def test_a_fix_that_the_file_rates_as_poor_is_not_walked_to(grid):
    rows = np.vstack([WALK[:61], [(400, 300, 300)], WALK[60:] + np.array([320, 0, 0])])
    accuracy_m = np.where(np.arange(len(rows)) == 61, 900.0, 5.0)
    assert len(filled(rows, grid).gaps) == 2
    rated = filled(rows, grid, accuracy_m=accuracy_m)
    assert (rated.gaps, kinds(rated)) == ((), ["poor"])
    assert rated.before.distance_m == pytest.approx(1000, rel=0.01)
    assert len(filled(rows, grid, accuracy_m=np.full(len(rows), 900.0)).gaps) == 2  # it has no better ones


@pytest.mark.parametrize("flagged", [True, False])
def test_a_repeated_position_hides_no_gap(grid, flagged):
    rows = travel((0, 100), (500, 100), (500, 1000), speed=5, interval_s=10)
    rows[7:14, 1:] = rows[6, 1:]
    accuracy_m = np.where((np.arange(len(rows)) // 7 == 1) & flagged, np.inf, np.nan)
    (gap,) = filled(rows, grid, accuracy_m=accuracy_m).gaps
    assert (gap.status, gap.hole.start, gap.hole.end) == ("open", 6, 14) and "`clean`" in gap.reason
    assert filled(rows, grid, clean=True, accuracy_m=accuracy_m).after.distance_m == pytest.approx(1400, rel=0.02)


def test_a_cleaned_file_keeps_every_time_and_reading_and_has_the_totals_that_were_told(grid, tmp_path):
    rows = hide(with_a_stop(100, 4, 10), (740, 860))
    rows[[0, 20, 21], 2] += 400
    lines = save_csv(tmp_path / "walk.csv", rows).read_text().splitlines()
    (tmp_path / "walk.csv").write_text("".join(f"{line},{n or 'hr'}\n" for n, line in enumerate(lines)))
    result = fill(tmp_path / "walk.csv", grid, clean=True)
    result.write(tmp_path / "out.csv")
    with (tmp_path / "out.csv").open() as file:
        kept = [(row["time"], row["hr"]) for row in csv.DictReader(file) if row["hr"]]
    assert kept == [(line.split(",")[0], str(n)) for n, line in enumerate(lines) if n]
    written = track_totals(read_track(tmp_path / "out.csv").tracks[0])
    assert written.distance_m == pytest.approx(result.tracks[0].after.distance_m, abs=1)
    assert written.distance_m == pytest.approx(1000, rel=0.03)
    assert "Redrew 3 points in spikes (1, 21..22)" in result.to_text() and "redrawn" in result.to_html()
    assert fill(tmp_path / "out.csv", grid, clean=True).increase_m == 0


def test_a_car_that_winds_about_a_few_blocks_is_not_drifting(grid):
    for seed in range(60):
        chance, corners, heading = np.random.default_rng(seed), [np.array([300.0, 300.0])], np.array([60.0, 0.0])
        while len(corners) < 40:
            turned = [heading, heading[::-1], -heading[::-1]][chance.integers(3)]
            if np.abs(corners[-1] + turned - 300).max() <= 120:
                corners, heading = [*corners, corners[-1] + turned], turned
        rows = travel(*corners, speed=9)
        seconds = np.cumsum(chance.integers(2, 8, 50))  # its speed varies
        rows = rows[seconds[seconds < len(rows)]]
        rows[:, 0] = 5 * np.arange(len(rows))
        assert "drift" not in kinds(filled(hide(rows, (100, 160)), grid)), seed
