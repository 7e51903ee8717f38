"""What `fill_track` does around a method, shown with methods that give set answers."""

from datetime import timedelta, timezone

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from groundway.core.errors import InputError, LimitError, ServiceError
from groundway.core.geo.frame import Frame
from groundway.core.geo.lines import distances_to_line
from groundway.core.geo.sphere import LatLon
from groundway.repair.cleaning import stretches_to_replace
from groundway.repair.fill import Filler
from groundway.repair.method import Candidate, Recovery
from groundway.repair.methods.linear import linear
from groundway.repair.options import FillOptions
from groundway.tracks.analysis.gaps import Thresholds

from helpers.journeys import FRAME, START_S, hide, track_of, travel, xy_of

ROAD = travel((0, 0), (3000, 0))
HOLED = hide(ROAD, (100, 200))


def path(*corners, confidence=None):
    return Candidate(*FRAME.to_lat_lon(np.array(corners, float)), "network", confidence)


def offering(*paths):
    return lambda gap, street_map: Recovery(paths, "as told")


def filled(track, method=linear, stretches=(), **rules):
    return Filler(None, FillOptions(method=method, **{"activity": "cycling", **rules})).fill_track(track, stretches)


def test_points_keep_the_corners_and_take_time_and_elevation_by_distance():
    corners = [(500, 0), (500, 250), (1000, 250), (1000, 0)]
    track = track_of(HOLED, elevation_m=np.where(HOLED[:, 0] <= 100, 10.0, 50.0))
    (points,) = filled(track, offering(path(*corners))).insertions()
    for corner, seconds, elevation_m in [(corners[1], 125, 20), (corners[2], 175, 40)]:
        (at,) = np.flatnonzero(np.hypot(*(xy_of(points) - corner).T) < 0.02)
        assert (points.time_s[at] - START_S, points.elevation_m[at]) == pytest.approx((seconds, elevation_m), abs=0.1)
    assert np.diff(points.time_s) == pytest.approx(1, abs=0.02)
    assert distances_to_line(xy_of(points), np.array(corners, float)).max() < 0.02


@given(st.lists(st.floats(0, 1), max_size=300), st.sampled_from([0.002, 0.05, 1, 8]))
def test_times_rise_strictly_however_short_the_gap_and_close_the_corners(shares, seconds):
    rows = np.vstack([ROAD[:101], ROAD[130:] - [30 - seconds, 0, 0]])
    corners = [(500, 0), *((500 + 150 * share, 0.5 * (n % 2)) for n, share in enumerate(sorted(shares))), (650, 0)]
    limits = Thresholds(max_speed_m_s=1e9)
    (points,) = filled(track_of(rows), offering(path(*corners)), [(100, 101)], thresholds=limits).insertions()
    milliseconds = np.rint(1000 * (np.r_[START_S + 100, points.time_s, START_S + 100 + seconds]))
    assert len(points.lat) and (np.diff(milliseconds) > 0).all()
    if seconds >= 1:
        assert distances_to_line(np.array(corners), np.vstack([corners[0], xy_of(points), corners[-1]])).max() < 0.15


def test_a_track_without_times_gets_points_without_times_as_dense_as_its_own():
    (points,) = filled(track_of(HOLED, timed=False)).insertions()
    assert np.isnan(points.time_s).all() and np.isnan(points.elevation_m).all()
    assert np.diff(xy_of(points)[:, 0]) == pytest.approx(5, abs=0.5)


def test_a_gap_across_the_antimeridian_takes_the_short_way():
    frame = Frame(LatLon(-16.8, 179.993))
    (points,) = filled(track_of(HOLED, frame=frame)).insertions()
    assert points.lon.min() < -179.99 and 179.99 < points.lon.max() <= 180
    assert (np.diff(frame.to_xy(points.lat, points.lon)[:, 0]) > 0).all()


def test_an_outlier_inside_a_gap_stays_and_is_hidden_from_the_method():
    rows, seen = np.insert(HOLED, 101, [150, 700, 9000], axis=0), []
    result = filled(track_of(rows), lambda gap, _: seen.append(gap) or linear(gap, None))
    before, after = result.insertions()
    assert [(before.start, before.end), (after.start, after.end)] == [(100, 101), (101, 102)]
    assert before.time_s[-1] < START_S + 150 < after.time_s[0]
    assert max(np.abs(xy_of(part)[:, 1]).max() for part in (before, after, seen[0].before, seen[0].after)) < 1


def test_what_an_earlier_run_inferred_is_no_evidence_but_can_be_replaced():
    track, seen = track_of(ROAD, filled=(ROAD[:, 0] > 100) & (ROAD[:, 0] < 200)), []
    filled(track, lambda gap, _: seen.append(gap) or linear(gap, None), [(150, 250)])
    assert (seen[0].before.time_s[-2:] - START_S).tolist() == [100, 150]
    assert seen[0].after.time_s[0] - START_S == 250


def test_a_path_too_long_for_the_time_gives_way_to_the_next():
    far, direct = path((500, 0), (700, 9000), (1000, 0)), path((500, 0), (1000, 0))
    assert filled(track_of(HOLED), offering(far, direct)).gaps[0].candidates == (direct,)
    assert filled(track_of(HOLED), offering(far)).gaps[0].reason.startswith("impossible speed: the shortest way")


def test_a_doubtful_gap_stays_open_and_keeps_its_candidates():
    method = offering(path((500, 0), (1000, 0), confidence=0.55))
    assert filled(track_of(HOLED), method, min_confidence=0.55).gaps[0].status == "filled"
    doubtful = filled(track_of(HOLED), method, min_confidence=0.6)
    assert (doubtful.gaps[0].status, len(doubtful.gaps[0].alternatives), doubtful.insertions()) == ("open", 1, [])
    assert "measures none" in filled(track_of(HOLED), min_confidence=0.6).gaps[0].reason
    with pytest.raises(InputError, match="from 0 to 1"):
        FillOptions(min_confidence=60)


@pytest.mark.parametrize(
    ("error", "status"), [(ServiceError("down"), "failed"), (ValueError("bug"), "failed"), (LimitError("wide"), "open")]
)
def test_a_method_that_raises_costs_only_its_own_gap(error, status):
    def method(gap, street_map):
        if gap.straight_m > 400:
            raise error
        return linear(gap, street_map)

    first, second = filled(track_of(hide(HOLED, (400, 440))), method).gaps
    assert (first.status, first.length_m, second.status) == (status, None, "filled")
    assert str(error) in first.reason


@pytest.mark.parametrize(
    "text", ["61..121", "10:01..10:02", "2025-06-01T10:01:00Z..2025-06-01T12:02:00+02:00", "9:01-01:00 .. 10:02:00"]
)
def test_a_stretch_is_named_by_points_or_by_times(text):
    assert stretches_to_replace([track_of(ROAD)], [text]) == [[(59, 121)]]


def test_stretches_follow_the_zone_merge_when_they_touch_and_skip_other_tracks():
    tracks = [track_of(ROAD), track_of(ROAD + np.array([7200, 0, 0]))]
    texts = ["12:01..12:02", "12:02:01..12:03", "12:05..12:06"]
    assert stretches_to_replace(tracks, texts, timezone(timedelta(hours=2))) == [[(59, 181), (299, 361)], []]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1..5", "first or last"),
        ("500..601", "first or last"),
        ("90..80", "No point"),
        ("7-9", "Can't read"),
        ("a..b", "Can't read"),
    ],
)
def test_a_stretch_that_cannot_be_replaced_says_why(text, message):
    with pytest.raises(InputError, match=message):
        stretches_to_replace([track_of(ROAD)], [text])


@pytest.mark.parametrize("hidden_s", [(100, 200), (125, 170), (100, 400)])
def test_times_without_seconds_hide_no_gap(hidden_s):
    rows = hide(ROAD, hidden_s)
    rows[:, 0] -= rows[:, 0] % 60
    result = filled(track_of(rows), "linear", activity=None)
    assert (result.activity, [gap.status for gap in result.gaps]) == ("cycling", ["filled"])
    (points,) = result.insertions()
    assert len(points.lat) >= hidden_s[1] - hidden_s[0] - 2
    within_a_minute = hidden_s[0] // 60 == hidden_s[1] // 60
    assert np.isnan(points.time_s).all() if within_a_minute else (np.diff(points.time_s) > 0).all()


def test_a_frozen_position_names_the_stretch_that_redraws_it():
    rows = ROAD.copy()
    rows[101:200, 1:] = rows[100, 1:]
    track = track_of(rows)
    assert "`replace` 102..200)" in filled(track).gaps[0].reason
    (gap,) = filled(track, stretches=stretches_to_replace([track], ["102..200"])[0]).gaps
    assert (gap.status, gap.length_m) == ("filled", pytest.approx(500, abs=2))


def test_a_very_long_gap_gets_ten_thousand_steps_however_dense_the_track():
    rows = hide(travel((0, 0), (400_000, 0), speed=25), (100, 15_900))
    rules = {"activity": "train", "thresholds": Thresholds(max_gap_m=1e6, max_gap_s=1e5)}
    (new,) = filled(track_of(rows), offering(path((2500, 0), (397_500, 0))), **rules).insertions()
    assert len(new.lat) + 1 == 10_000
