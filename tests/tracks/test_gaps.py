import json
from datetime import datetime

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from groundway.core.errors import InputError
from groundway.tracks.analysis.activity import infer_activity
from groundway.tracks.analysis.gaps import Thresholds, inspect_track, sensor_length_m, why_left_open
from groundway.tracks.reading import read_track
from groundway.tracks.track import Track

from helpers.journeys import hide, stay, track_of, travel

ROAD = travel((0, 0), (3000, 0))


def inspection(rows, activity="cycling", *, timed=True, **thresholds):
    return inspect_track(track_of(rows, timed=timed), activity, Thresholds(**thresholds))


def holes(rows, *args, **options):
    return [(hole.start, hole.end, hole.kind) for hole in inspection(rows, *args, **options).holes]


def verdict(rows, activity="cycling", **thresholds):
    (hole,) = inspection(rows, activity, **thresholds).holes
    return why_left_open(hole, activity, Thresholds(**thresholds), keep_breaks=False)


def moved(rows, indices, *, north_m):
    rows = rows.copy()
    rows[indices, 2] += north_m
    return rows


@pytest.mark.parametrize("timed", [True, False])
def test_dropouts_are_found_anywhere_in_a_track(timed):
    rows = hide(ROAD, (0, 40), (300, 330), (560, 600))
    assert holes(rows, timed=timed) == [(0, 1, "dropout"), (261, 262, "dropout"), (492, 493, "dropout")]


@pytest.mark.parametrize("count", [1, 2])
def test_a_track_too_short_to_show_its_sampling_has_no_gap(count):
    assert holes(travel((0, 0), (3000, 0), interval_s=600)[:count]) == []


def test_a_silence_without_travel_is_a_stop():
    assert holes(np.vstack([ROAD[:100], ROAD[103:] + np.array([900, 0, 0])])) == []


def test_a_receiver_that_wakes_up_a_little_off_after_a_night_has_not_travelled():
    assert holes(np.vstack([ROAD[:100], ROAD[125:] + np.array([9 * 3600, 0, 0])])) == []


def test_sparse_sampling_is_no_gap_even_where_it_begins_but_a_hole_in_it_is():
    sparse = travel((3000, 0), (12_000, 0), interval_s=60, start_s=600)[1:]
    assert holes(np.vstack([ROAD, sparse])) == []
    assert holes(hide(np.vstack([ROAD, sparse]), (1500, 1860))) == [(615, 616, "dropout")]


def test_a_logger_that_writes_by_distance_is_not_lost_at_a_red_light():
    rows = travel((0, 0), (8000, 0), speed=10, interval_s=20)
    rows[:, 0] += np.cumsum(np.where(np.arange(len(rows)) == 20, 120, np.arange(len(rows)) % 7))
    assert holes(rows, "driving") == []


def test_the_user_can_set_what_counts_as_a_gap():
    assert holes(hide(ROAD, (100, 110))) == []
    assert holes(hide(ROAD, (100, 110)), min_gap_m=30) == [(100, 101, "dropout")]
    assert holes(hide(ROAD, (100, 130)), min_gap_s=60) == []
    assert len(holes(travel((0, 0), (3000, 0), interval_s=60), min_gap_s=60)) == 10


@pytest.mark.parametrize("value", [0, -1, float("nan")])
def test_a_threshold_must_be_positive(value):
    with pytest.raises(InputError, match="max_gap_m"):
        Thresholds(max_gap_m=value)


def test_each_limit_is_named_when_it_is_hit():
    rows = hide(ROAD, (100, 300))
    assert verdict(rows) is None
    assert verdict(rows, max_gap_m=900) == "too long: 997 m, and the limit is 900 m (`max_gap_m`)"
    assert "too long: 200 s" in verdict(rows, max_gap_s=60)
    assert "impossible speed: 18 km/h" in verdict(rows, max_speed_m_s=4.5)


def test_a_leap_with_no_time_for_it_is_reported_and_left_open():
    rows = moved(ROAD, slice(300, None), north_m=2000)
    assert holes(rows) == [(299, 300, "jump")]
    assert verdict(rows).startswith("impossible speed")
    rows[300:, 0] -= 100
    assert "runs backwards" in verdict(rows)


def test_without_times_only_segments_that_end_near_each_other_are_joined():
    rows = hide(ROAD, (50, 150), (200, 500))
    track = track_of(rows, timed=False, segment=np.digitize(rows[:, 0], [100, 300]))
    near, far = inspect_track(track, "cycling", Thresholds()).holes
    assert why_left_open(near, "cycling", Thresholds(), keep_breaks=False) is None
    assert "the limit is 1,000 m" in why_left_open(far, "cycling", Thresholds(), keep_breaks=False)


def test_a_lift_in_the_middle_of_a_walk_raises_the_limit_but_a_train_does_not():
    assert verdict(hide(travel((0, 0), (3000, 0), speed=13), (100, 130)), "walking") is None
    assert "impossible speed" in verdict(hide(travel((0, 0), (9000, 0), speed=40), (100, 130)), "walking")


@pytest.mark.parametrize("timed", [True, False])
@pytest.mark.parametrize("bad", [[200], [200, 201, 202], [50, 52, 400]])
def test_outliers_are_no_gaps(bad, timed):
    found = inspection(moved(ROAD, bad, north_m=2500), timed=timed)
    assert (np.flatnonzero(found.spikes).tolist(), found.holes) == (bad, ())
    assert not set(bad) & set(found.trusted)


@pytest.mark.parametrize("bad", [[0], [0, 1], [600]])
def test_a_stale_fix_at_either_end_is_an_outlier(bad):
    found = inspection(moved(ROAD, bad, north_m=2500))
    assert (np.flatnonzero(found.spikes).tolist(), found.holes) == (bad, ())


def test_a_bad_fix_at_the_edge_of_a_dropout_is_not_its_end():
    rows = hide(ROAD, (100, 200))
    assert holes(moved(rows, 101, north_m=400)) == [(100, 102, "dropout")]
    assert holes(moved(rows, 100, north_m=400)) == [(99, 101, "dropout")]


def test_a_long_run_of_outliers_is_left_with_the_option_that_redraws_it():
    assert "`replace` 101..140" in verdict(moved(ROAD, slice(100, 140), north_m=3000))


def test_a_real_visit_and_a_round_trip_by_car_are_no_outliers():
    visit = np.vstack([stay(0, 0, 0, 30, 10), stay(2000, 0, 700, 30, 10), stay(0, 0, 1400, 30, 10)])
    assert holes(visit) == [(29, 30, "dropout"), (59, 60, "dropout")]
    drive = travel((0, 0), (9000, 0), (0, 0), speed=15, interval_s=60, start_s=1200)
    assert not inspection(np.vstack([stay(0, 0, 0, 20, 60), drive, stay(0, 0, 2460, 20, 60)]), "walking").spikes.any()


@pytest.mark.parametrize(
    ("counted_m", "tick_m", "expected"),
    [(700, 0.1, 700), (0, 0.1, None), (500, 0.1, None), (2000, 1000, None)],
    ids=["a wheel sensor", "stood still", "added the straight line", "whole kilometres"],
)
def test_the_odometer_counts_only_where_a_sensor_kept_it_going(counted_m, tick_m, expected):
    rows = hide(ROAD, (200, 300))
    odometer_m = rows[:, 1] + (rows[:, 0] >= 300) * (counted_m - 500)
    track = track_of(rows, odometer_m=np.round(odometer_m / tick_m) * tick_m)
    assert sensor_length_m(track, inspect_track(track, "cycling", Thresholds()).holes[0]) == pytest.approx(expected)


@given(
    st.lists(st.tuples(st.sampled_from([-5, 0, 1, 1, 60, np.nan]), st.sampled_from([0, 3, 500, -500, 9e4])), min_size=1)
)
def test_any_track_is_inspected_into_ordered_gaps_between_good_fixes(steps):
    seconds, east_m = np.array(steps).T
    rows = np.column_stack([np.nancumsum(seconds) + 0 * seconds, east_m.cumsum(), np.zeros(len(steps))])
    found = inspection(rows, infer_activity(track_of(rows))[0])
    ends = [end for hole in found.holes for end in (hole.start, hole.end)]
    assert ends == sorted(ends)
    assert set(ends) <= set(found.trusted)


@pytest.fixture(scope="module")
def cases(shared_data):
    """Each shared case, with its whole trace as rows of (seconds, lat, lon)."""
    traces, found = {}, []
    for listing in sorted((shared_data / "tracks").rglob("cases.jsonl")):
        for case in map(json.loads, listing.read_text().splitlines()):
            path = listing.parent / case["trace"]
            if path not in traces:
                cells = (line.split(",") for line in path.read_text().splitlines()[1:])
                traces[path] = np.array(
                    [(datetime.fromisoformat(t).timestamp(), float(y), float(x)) for t, y, x in cells]
                )
            found.append((case, traces[path]))
    return found


def recorded(rows):
    unknown = np.full(len(rows), np.nan)
    return Track(
        rows[:, 1], rows[:, 2], rows[:, 0], unknown, unknown, np.zeros(len(rows), int), np.zeros(len(rows), bool)
    )


def test_every_hidden_gap_of_the_shared_cases_is_found_and_none_is_ruled_out(cases):
    missed = []
    for case, rows in cases:
        track = recorded(np.delete(rows, slice(case["start"] + 1, case["end"]), axis=0))
        verdicts = {
            (hole.start, hole.end): why_left_open(hole, case["activity"], Thresholds(), keep_breaks=False)
            for hole in inspect_track(track, case["activity"], Thresholds()).holes
        }
        if verdicts.get((case["start"], case["start"] + 1), "not found"):
            missed.append(case["id"])
    assert (len(cases), missed) == (773, [])


def test_the_whole_shared_traces_have_dropouts_only_where_fixes_are_missing(cases):
    with_dropouts = set()
    for case, rows in {id(rows): (case, rows) for case, rows in cases}.values():
        for hole in inspect_track(recorded(rows), case["activity"], Thresholds()).holes:
            if hole.kind == "dropout":
                assert hole.duration_s >= max(5, 4 * np.median(np.diff(rows[:, 0])))
                with_dropouts.add(case["set"])
    assert with_dropouts.isdisjoint({"porto", "chicago"})


def test_device_files_have_gaps_only_where_the_signal_was_lost(shared_data):
    with_gaps = set()
    for path in (shared_data / "formats").iterdir():
        if path.name != "SOURCES.json" and "indoor" not in path.name:
            for track in read_track(path).tracks:
                if inspect_track(track, infer_activity(track, path.name)[0], Thresholds()).holes:
                    with_gaps.add(path.name)
    # Both hold the same ride, which logs every 2 s and once falls silent for 44.
    assert with_gaps == {"gpxpy-cerknicko-jezero.gpx", "gpxpy-cerknicko-without-times.gpx"}
