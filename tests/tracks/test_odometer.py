"""Distances after a dropout, in the two formats that count them, read back by other parsers."""

import re

import numpy as np
import pytest
from lxml import etree

from groundway.tracks.track import Insertion

from helpers.formats import METRE, bridge, decoded_fit, fit, named, refilled, ride, saved, tcx


def from_fit(data):
    messages = decoded_fit(data)
    laps = [(lap["total_distance"], lap["avg_speed"]) for lap in named(messages, "lap")]
    assert named(messages, "session")[0]["total_distance"] == pytest.approx(sum(lap[0] for lap in laps), abs=0.1)
    return [(at["distance"], at.get("heart_rate"), "position_lat" in at) for at in named(messages, "record")], laps


def from_tcx(data):
    def number(element, path):
        return float(text) if (text := element.findtext(path)) else None

    root = etree.fromstring(data)
    records = [
        (number(at, "{*}DistanceMeters"), number(at, ".//{*}Value"), at.find("{*}Position") is not None)
        for at in root.iter("{*}Trackpoint")
    ]
    return records, [(number(lap, "{*}DistanceMeters"), number(lap, ".//{*}AvgSpeed")) for lap in root.iter("{*}Lap")]


@pytest.fixture(params=[(fit, from_fit), (tcx, from_tcx)], ids=["fit", "tcx"])
def filled(request, tmp_path):
    def fill(rows, lap_starts=(0,)):
        write, parse = request.param
        recording = saved(tmp_path, write(rows, lap_starts))
        result = refilled(recording, [[bridge(recording.tracks[0], 30, count=49, east_m=200)]])
        assert result.tracks[0].filled.tolist() == [False] * 31 + [True] * 49 + [False] * 31
        return parse(result.path.read_bytes())

    return fill


@pytest.mark.parametrize("logs_through_gap", [True, False])
@pytest.mark.parametrize("odometer", ["stalled", "straight", "late"])
def test_a_count_left_short_is_corrected_on_records_and_totals(filled, odometer, logs_through_gap):
    records, laps = filled(ride(odometer, logs_through_gap=logs_through_gap))
    assert [distance for distance, _, _ in records] == pytest.approx(10 * np.arange(111), abs=0.1)
    assert laps == [pytest.approx((1100, 10), abs=0.1)]


@pytest.mark.parametrize("logs_through_gap", [True, False])
def test_a_sensor_that_kept_counting_is_left_alone(filled, logs_through_gap):
    rows = ride("sensor", logs_through_gap=True)
    records, laps = filled(ride("sensor", logs_through_gap=logs_through_gap))
    assert [distance for distance, _, _ in records] == pytest.approx([row[2] for row in rows], abs=0.1)
    assert laps[0][0] == 1120


def test_a_sensor_is_trusted_even_where_it_counted_less_than_the_path(filled):
    rows = [(at, lat, 6 * at, beats) for at, lat, _, beats in ride("sensor", logs_through_gap=True)]
    records, laps = filled(rows)
    assert [distance for distance, _, _ in records] == [row[2] for row in rows]
    assert laps[0][0] == 660


def test_records_without_a_position_get_one_and_keep_their_heart_rate(filled):
    records, _ = filled(ride("stalled", logs_through_gap=True))
    assert [record[1:] for record in records] == [(100 + second, True) for second in range(111)]


def test_new_records_have_no_heart_rate(filled):
    records, _ = filled(ride("stalled", logs_through_gap=False))
    assert [beats for _, beats, _ in records[30:81]] == [130, *[None] * 49, 180]


@pytest.mark.parametrize("logs_through_gap", [True, False])
@pytest.mark.parametrize("odometer", ["stalled", "straight"])
def test_laps_share_the_distance_of_a_gap_that_spans_them(filled, odometer, logs_through_gap):
    _, laps = filled(ride(odometer, logs_through_gap=logs_through_gap), lap_starts=(0, 20, 50, 100))
    assert [distance for distance, _ in laps] == pytest.approx([200, 300, 500, 100], abs=0.1)


def test_a_lap_total_that_is_already_whole_is_not_raised_again(tmp_path):
    content = tcx(ride("stalled", logs_through_gap=False)).replace(
        "600</DistanceMeters><Cal", "1090</DistanceMeters><Cal"
    )
    recording = saved(tmp_path, content)
    _, laps = from_tcx(recording.to_bytes("tcx", [[bridge(recording.tracks[0], 30, east_m=200)]]))
    assert laps[0][0] == 1090


@pytest.mark.parametrize(("odometer", "total_m"), [("stalled", 1100), ("straight", 1100), ("sensor", 1120)])
def test_without_a_running_count_a_total_is_judged_by_the_positions(tmp_path, odometer, total_m):
    content = tcx(ride(odometer, logs_through_gap=False))
    recording = saved(tmp_path, re.sub(r"<DistanceMeters>[^<]*</DistanceMeters>(?=<Heart)", "", content))
    _, laps = from_tcx(recording.to_bytes("tcx", [[bridge(recording.tracks[0], 30, east_m=200)]]))
    assert laps[0][0] == pytest.approx(total_m, abs=0.1)


def test_a_count_that_restarts_at_a_lap_is_corrected_up_to_there(tmp_path):
    rows = [(at, lat, count - 500 * (at >= 100), 99) for at, lat, count, _ in ride("stalled", logs_through_gap=False)]
    recording = saved(tmp_path, tcx(rows))
    after = refilled(recording, [[bridge(recording.tracks[0], 30, east_m=200)]]).tracks[0]
    assert after.odometer_m[-12:-9] == pytest.approx([990, 0, 10], abs=0.1)


def spiked(at, counted):
    """A ride of 600 m whose fix `at` lies 500 m ahead. The device may have counted the way there and back."""
    metres = np.arange(61) * 10.0 + 500 * (np.arange(61) == at)
    counts = np.cumsum(np.abs(np.diff(metres, prepend=metres[0]))) if counted else np.arange(61) * 10
    return [(second, 0.001 + metres[second] * METRE, counts[second], 99) for second in range(61)]


@pytest.mark.parametrize(("write", "parse"), [(fit, from_fit), (tcx, from_tcx)], ids=["fit", "tcx"])
@pytest.mark.parametrize("counted", [True, False])
def test_a_spike_that_is_redrawn_leaves_the_distances(tmp_path, write, parse, counted):
    recording = saved(tmp_path, write(spiked(30, counted), (0, 20, 40)))
    records, laps = parse(recording.to_bytes(recording.format, [[bridge(recording.tracks[0], 29, 31, count=0)]]))
    assert [distance for distance, _, _ in records] == pytest.approx(10 * np.arange(61), abs=0.1)
    assert laps == [pytest.approx((200, 10), abs=0.1)] * 3


@pytest.mark.parametrize(("at", "start", "end"), [(0, -1, 1), (60, 59, 61)])
def test_a_bad_first_or_last_fix_moves_to_its_neighbour(tmp_path, at, start, end):
    recording = saved(tmp_path, fit(spiked(at, True)))
    after = refilled(recording, [[Insertion(start, end, *np.empty((4, 0)), add_points=False)]])
    assert np.flatnonzero(after.tracks[0].filled).tolist() == [at]
    assert np.ptp(after.tracks[0].lat) / METRE == pytest.approx(590, abs=0.1)
    assert from_fit(after.path.read_bytes())[1][0][0] == pytest.approx(590, abs=0.1)
