import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from groundway.bench.recovery.cases import Selection, read_cases
from groundway.bench.recovery.metrics import score
from groundway.core.geo.activities import ACTIVITIES
from groundway.core.geo.lines import distances_along, distances_to_line, points_at
from groundway.maps.sources import open_map
from groundway.repair.method import Fixes, Gap
from groundway.repair.network.method import recover

from helpers.osm import Sketch


def fixes(sketch, corners, *, start_s=0.0, speed=5.0):
    line = np.array(corners, float)
    length_m = distances_along(line)[-1]
    xy = points_at(line, np.linspace(0, length_m, max(2, int(length_m / 10) + 1)))
    return Fixes(*sketch.frame.to_lat_lon(xy), start_s + distances_along(xy) / speed)


def gap_between(sketch, before, after, travelled_m, activity="cycling", speed=5.0):
    lead = fixes(sketch, before, speed=speed)
    return Gap(activity, lead, fixes(sketch, after, start_s=lead.time_s[-1] + travelled_m / speed, speed=speed))


def passes(sketch, candidate, xy, within_m=12):
    return distances_to_line(np.array([xy], float), sketch.frame.to_xy(candidate.lat, candidate.lon))[0] < within_m


@pytest.fixture(scope="module")
def grid(tmp_path_factory):
    sketch = Sketch().grid()
    return sketch, open_map(sketch.save(tmp_path_factory.mktemp("grid") / "map.osm"))


def two_ways_round(tmp_path, north_m=200, **north_tags):
    """From (0, 0) to (600, 0), round a block to the north or to the south."""
    sketch = Sketch()
    sketch.street((-900, 0), (0, 0))
    sketch.street((600, 0), (1500, 0))
    sketch.street((0, 0), (0, north_m), (600, north_m), (600, 0), name="North", **north_tags)
    sketch.street((0, 0), (0, -200), (600, -200), (600, 0), name="South")
    return sketch, open_map(sketch.save(tmp_path / "map.osm"))


def round_the_block(sketch, travelled_m, activity="cycling"):
    return gap_between(sketch, [(-900, 0), (-50, 0)], [(650, 0), (1500, 0)], travelled_m, activity)


@pytest.mark.parametrize(
    ("before", "after", "corner"),
    [
        ([(0, 200), (250, 200)], [(600, 650), (600, 900)], (600, 200)),
        ([(200, 0), (200, 250)], [(650, 600), (900, 600)], (200, 600)),
    ],
)
def test_headings_decide_which_corner_was_turned(grid, before, after, corner):
    sketch, city = grid
    best = recover(gap_between(sketch, before, after, 800), city).candidates[0]
    assert passes(sketch, best, corner)
    assert best.evidence["turns"] == 1


@pytest.mark.parametrize(("travelled_m", "street"), [(1100, "South"), (1600, "North")])
def test_elapsed_time_or_an_odometer_chooses_between_a_short_way_and_a_long_one(tmp_path, travelled_m, street):
    sketch, city = two_ways_round(tmp_path, north_m=450)
    assert recover(round_the_block(sketch, travelled_m, "walking"), city).candidates[0].streets == (street,)
    measured = replace(round_the_block(sketch, 1350), length_m=travelled_m)
    assert recover(measured, city).candidates[0].streets == (street,)


def test_an_even_choice_lowers_the_confidence_and_a_one_way_rule_settles_it(tmp_path):
    sketch, city = two_ways_round(tmp_path)
    first, second = recover(round_the_block(sketch, 1100, "driving"), city).candidates[:2]
    assert {first.streets, second.streets} == {("North",), ("South",)}
    sketch, city = two_ways_round(tmp_path, oneway="-1")
    settled = recover(round_the_block(sketch, 1100, "driving"), city).candidates[0]
    assert settled.streets == ("South",)
    assert first.confidence < 0.75 < settled.confidence


@pytest.mark.parametrize("side", [200, -200])
def test_the_return_leg_and_offered_history_are_evidence(tmp_path, side):
    sketch, city = two_ways_round(tmp_path)
    way_back = [(600, 0), (600, side), (0, side), (0, 0), (-900, 0)]
    out_and_back = gap_between(sketch, [(-900, 0), (-50, 0)], [(650, 0), (1500, 0), *way_back], 1100)
    with_history = replace(round_the_block(sketch, 1100), history=(fixes(sketch, [(1500, 0), *way_back]),))
    for gap in (out_and_back, with_history):
        assert passes(sketch, recover(gap, city).candidates[0], (300, side))


def test_a_steady_offset_from_the_centre_line_is_carried_through(grid):
    sketch, city = grid
    best = recover(gap_between(sketch, [(0, 509), (330, 509)], [(570, 509), (900, 509)], 240), city).candidates[0]
    assert sketch.frame.to_xy(best.lat, best.lon)[:, 1].min() > 505


def test_a_walker_may_cross_a_field_and_a_car_off_the_map_is_left_open(tmp_path):
    sketch = Sketch().grid(2, 3000)
    city = open_map(sketch.save(tmp_path / "map.osm"))
    ends = [(900, 1500), (1200, 1500)], [(1600, 1500), (1900, 1500)]
    assert [c.kind for c in recover(gap_between(sketch, *ends, 400, "walking"), city).candidates] == ["free"]
    by_car = recover(gap_between(sketch, *ends, 400, "driving"), city)
    assert not by_car.candidates and by_car.reason.startswith("off the map")


def test_a_detour_far_beyond_the_first_search_is_found(tmp_path):
    sketch = Sketch()
    sketch.street((-300, 0), (0, 0), (0, 400))
    sketch.street((0, 400), (0, 800))
    sketch.street((0, 800), (150, 800), name="Bridge")
    sketch.street((150, 800), (150, 400))
    sketch.street((150, 400), (150, 0), (450, 0))
    gap = gap_between(sketch, [(-300, 0), (-60, 0)], [(210, 0), (450, 0)], np.nan, "driving")
    candidates = recover(gap, open_map(sketch.save(tmp_path / "map.osm"))).candidates
    assert ("Bridge",) in [candidate.streets for candidate in candidates]


@given(st.sampled_from(ACTIVITIES), st.lists(st.integers(-100, 1100), min_size=4, max_size=4), st.floats(-5, 900))
def test_any_gap_gets_whole_candidates_or_a_reason(grid, activity, ends, seconds):
    sketch, city = grid
    before, after = (
        Fixes(*sketch.frame.to_lat_lon(np.array([xy], float)), np.array([time_s]))
        for xy, time_s in ((ends[:2], 0.0), (ends[2:], seconds))
    )
    gap = Gap(activity, before, after)
    recovery = recover(gap, city)
    assert recovery.reason
    for candidate in recovery.candidates:
        assert np.isfinite([candidate.lat, candidate.lon]).all() and 0 < candidate.confidence < 1
        assert ((candidate.lat[0], candidate.lon[0]), (candidate.lat[-1], candidate.lon[-1])) == (gap.start, gap.end)


def test_it_beats_valhalla_on_recorded_gaps(shared_data):
    cases = read_cases(shared_data / "tracks", Selection(only="^(portland|chicago)/"))
    valhalla = [
        json.loads(line)["reference"]["valhalla"]
        for region in ("portland", "chicago")
        for line in (shared_data / "tracks" / region / "cases.jsonl").read_text().splitlines()
    ]
    ours = []
    for case in cases:
        gap, truth = case.split_trace()
        best = recover(gap, open_map(case.map_path)).candidates[0]
        ours.append(score(np.column_stack([truth.lat, truth.lon]), np.column_stack([best.lat, best.lon]))["dense_pot"])
    assert len(ours) == len(valhalla)
    assert np.mean(ours) > np.mean(valhalla) + 8
