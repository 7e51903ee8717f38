import importlib.util
import math

import numpy as np
import pytest

from groundway.bench.recovery.cases import Selection, read_cases
from groundway.bench.recovery.metrics import score
from groundway.bench.recovery.running import Solver
from groundway.bench.recovery.statistics import Sample, bootstrap_mean, cutoff_test
from groundway.bench.recovery.world_regions import world_region
from groundway.core.geo.sphere import EARTH_RADIUS_M, wrap_deg


def line(*points, lon=0.0):
    """From metres east and north on the equator."""
    east, north = np.array(points, float).T / math.radians(EARTH_RADIUS_M)
    return np.column_stack([north, wrap_deg(lon + east)])


TRUTH = [(0, 0), (100, 0), (200, 0), (300, 0), (400, 0), (500, 0)]


@pytest.mark.parametrize("lon", [0.0, 179.998])
def test_every_score_matches_a_case_worked_by_hand(lon):
    # The guess follows the truth for 200 m, then runs 41 m north of it to the end: 582 m in all.
    scores = score(line(*TRUTH, lon=lon), line((0, 0), (200, 0), (200, 41), (500, 41), (500, 0), lon=lon))
    # Of its 117 dense points, 5.017 m apart, 42 lie in the first 210 m and 2 in the last 10 m.
    dense = 100 * 44 / 117
    to_guess = (100 + 0 + 100 + math.hypot(100, 41)) / 4 / 500 * 100
    to_truth = (0 + 41 + math.hypot(100, 41)) / 3 / 582 * 100
    assert scores == pytest.approx(
        {
            "pot_recall": 50,
            "pot_precision": 100 / 3,
            "pot_f1": 40,
            "dense_precision": dense,
            "dense_pot": 2 * 50 * dense / (50 + dense),
            "mae_recall": to_guess,
            "mae_precision": to_truth,
            "mae_f1": 2 * to_guess * to_truth / (to_guess + to_truth),
        },
        abs=1e-3,
    )


def test_a_perfect_guess_and_a_hopeless_one():
    perfect, hopeless = (score(line(*TRUTH), guess) for guess in (line(*TRUTH), line((0, 0), (0, 9e6), (500, 0))))
    assert (perfect["dense_pot"], perfect["pot_f1"], perfect["mae_f1"]) == (100, 100, 0)
    assert (hopeless["dense_pot"], hopeless["pot_f1"]) == (0, 0)


def test_returning_few_points_helps_the_published_score_only():
    truth = line((0, 0), (0, 100), (0, 200), (200, 200), (400, 200), (400, 0))
    scores = score(truth, line((0, 0), (0, 200), (400, 0)))
    assert scores["pot_precision"] == 100
    assert scores["dense_precision"] < 40


def test_a_closed_loop_left_open_has_finite_scores():
    assert np.isfinite(list(score(line((0, 0), (100, 0), (100, 100), (0, 0)), None).values())).all()


def test_dense_pot_agrees_with_the_outside_scorer(shared_data):
    spec = importlib.util.spec_from_file_location("gapcheck", shared_data.parent / "tools" / "gapcheck.py")
    gapcheck = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(gapcheck)
    cases = read_cases(shared_data / "tracks", Selection(only="^(maribor|chicago|world-00)/", sample=30))
    for case in cases:
        record = Solver("shortest")(case)
        theirs = gapcheck.pot_f1(gapcheck.read_track(case.trace_path), vars(case.row), np.array(record["path"][1:-1]))
        assert record["scores"]["dense_pot"] == pytest.approx(theirs, abs=0.1), case.row.id


def test_intervals_redraw_whole_traces():
    values = [0.0] * 50 + [100.0] * 50
    assert bootstrap_mean(values, ["a"] * 50 + ["b"] * 50) == (50, 0, 100)
    assert bootstrap_mean(values, list(map(str, range(100)))) == pytest.approx((50, 40, 60), abs=1.5)
    assert bootstrap_mean(values, ["a"] * 100) == (50, None, None)


def test_the_cutoff_test_is_students():
    samples = [Sample("all", is_after, value + 3 * is_after) for is_after in (False, True) for value in range(10)]
    # Each side's variance is 55/6, so t = 3 / sqrt(2 * 55/6 / 10) = 2.216, with 18 degrees of freedom.
    assert cutoff_test(samples) == pytest.approx((10, 4.5, 7.5, 0.0398), abs=1e-4)
    assert cutoff_test(samples[1:]) == (9, None, None, None)


def test_a_change_in_the_mix_of_cases_is_not_taken_for_a_change_in_the_model():
    counts = {("easy", False): 40, ("hard", False): 6, ("easy", True): 6, ("hard", True): 40}
    samples = [Sample(*key, 90 if key[0] == "easy" else 30) for key, count in counts.items() for _ in range(count)]
    assert cutoff_test(samples) == pytest.approx((12, 60, 60, 1))


CITIES = {
    "East Asia": [(22.3, 114.2), (47.9, 106.9), (37.6, 127), (35.7, 139.7), (43.1, 141.3), (29.7, 91.1)],
    "Southeast Asia": [(13.8, 100.5), (1.35, 103.8), (21, 105.8), (14.6, 121), (-6.2, 106.8)],
    "South Asia": [(27.5, 89.6), (28.6, 77.2), (27.7, 85.3), (6.9, 79.9), (24.9, 67)],
    "Central Asia": [(39.7, 67), (43.2, 76.9), (51.2, 71.4)],
    "Middle East": [(29.9, 52.9), (30.3, 35.4), (39.9, 32.9), (25.2, 55.3)],
    "Europe": [(41, 29), (38, 23.7), (38.7, -9.1), (60.2, 24.9), (56.8, 60.6), (64.1, -21.9), (35.9, 14.5)],
    "North America": [(45.5, -73.6), (37.8, -122.4), (19.4, -99.1), (9, -79.5), (61.2, -149.9)],
    "South America": [(-34.6, -58.4), (-13.3, -72.1), (4.7, -74.1), (10.5, -66.9)],
    "Oceania": [(-27.1, -109.4), (-18.1, 178.4), (-37.8, 145), (-13.8, -171.8), (-12.5, 130.8)],
    "Africa": [(-1.3, 36.8), (30, 31.2), (36.8, 10.2), (-33.9, 18.4), (34, -6.8)],
    "Elsewhere": [(-78, 166)],
}


@pytest.mark.parametrize("name", CITIES)
def test_cities_fall_in_their_world_regions(name):
    assert [world_region(*city) for city in CITIES[name]] == [name] * len(CITIES[name])
