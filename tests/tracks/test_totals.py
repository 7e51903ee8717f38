import numpy as np
import pytest

from groundway.tracks.analysis.totals import Totals, track_totals

from helpers.journeys import stay, track_of, travel


def test_a_stop_counts_as_elapsed_but_not_as_moving():
    rows = np.vstack([travel((0, 0), (1000, 0)), stay(1000, 0, 201, 599), travel((1000, 0), (2000, 0), start_s=800)])
    totals = track_totals(track_of(rows))
    assert (totals.distance_m, totals.elapsed_s) == (pytest.approx(2000, rel=0.005), 1000)
    assert (totals.moving_s, totals.speed_kmh) == pytest.approx((400, 18), rel=0.01)


def test_the_way_between_segments_is_neither_distance_nor_climb():
    rows = np.vstack([travel((0, 0), (1000, 0)), travel((9000, 0), (10_000, 0), start_s=800)])
    later = rows[:, 0] >= 800
    totals = track_totals(track_of(rows, segment=later.astype(int), elevation_m=500.0 * later))
    assert (totals.distance_m, totals.moving_s, totals.ascent_m) == pytest.approx((2000, 400, 0), rel=0.005)


def test_climb_counts_hills_and_not_noise():
    rows = travel((0, 0), (2000, 0))
    heights = np.interp(rows[:, 1], [0, 500, 1000, 1500, 2000], [100, 200, 150, 180, 120]) + np.tile([1, -1], 201)[:401]
    heights[[0, 50, 51]] = np.nan
    totals = track_totals(track_of(rows, elevation_m=heights))
    assert (totals.ascent_m, totals.descent_m) == pytest.approx((130, 110), abs=4)


def test_what_a_track_does_not_record_is_unknown_and_not_zero():
    assert track_totals(track_of(travel((0, 0), (100, 0))[:1], timed=False)) == Totals(0, None, None, None, None, None)
