"""Seeded properties that hold for every format."""

import gzip

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from groundway.core.errors import InputError

from helpers.formats import START_S, bridge, fit, gpx, iso, refilled, ride, saved, tcx, trkpts

FORMATS = ["gpx", "tcx", "fit", "geojson", "csv", "parquet"]
POINT = st.tuples(st.integers(2, 900), st.floats(0.001, 85), st.floats(-180, 179.99), st.integers(-400, 8000))
POINTS = st.lists(POINT, min_size=2, max_size=8)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("trips")


def rows_of(points, south):
    rows = np.array(points).round(7)
    rows[:, 0], rows[:, 1] = START_S + rows[:, 0].cumsum(), rows[:, 1] * (-1 if south else 1)
    return rows


def as_rows(track):
    return np.column_stack([track.time_s, track.lat, track.lon, track.elevation_m])


@pytest.mark.parametrize("source", FORMATS)
@given(points=POINTS, south=st.booleans(), target=st.sampled_from(FORMATS), count=st.integers(1, 40), at=st.integers(0))
@settings(max_examples=10)
def test_filling_between_any_two_formats_keeps_the_recorded_points(folder, source, points, south, target, count, at):
    rows = rows_of(points, south)
    text = "time,lat,lon,ele\n" + "".join(f"{iso(row[0])},{row[1]},{row[2]},{row[3]}\n" for row in rows)
    recording = refilled(saved(folder, text), (), f"source.{source}")
    insertion = bridge(recording.tracks[0], at % (len(rows) - 1), count=count)
    [track] = refilled(recording, [[insertion]], f"target.{target}").tracks
    np.testing.assert_allclose(as_rows(track)[~track.filled], rows, rtol=0, atol=1e-7)
    assert (np.diff(track.time_s) > 0).all()
    if target != "fit":
        np.testing.assert_allclose(track.lat[track.filled], insertion.lat, rtol=0, atol=1e-7)
    assert track.filled.any()


@given(
    points=POINTS,
    separator=st.sampled_from(";\t|"),
    decimal_mark=st.sampled_from(".,"),
    end=st.sampled_from(["\n", "\r\n", "\r", "\n\n"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    order=st.permutations(range(4)),
    spell=st.sampled_from([iso, "{:.0f}".format, lambda time_s: f"{time_s * 1000:.0f}"]),
    step=st.sampled_from([1, -1]),
    pack=st.sampled_from([bytes, gzip.compress]),
)
def test_any_mix_of_csv_habits_gives_the_same_track(
    folder, points, separator, decimal_mark, end, encoding, order, spell, step, pack
):
    rows = rows_of(points, south=True)
    cells = [[spell(row[0]), *(str(value).replace(".", decimal_mark) for value in row[1:])] for row in rows[::step]]
    lines = [separator.join(row[at] for at in order) for row in [["Time", "Latitude", "LNG", "Höhe (m)"], *cells]]
    [track] = saved(folder, pack((end.join(["My ride", *lines]) + end).encode(encoding))).tracks
    np.testing.assert_allclose(as_rows(track), rows, rtol=0, atol=1e-6)


ROWS = ride("stalled", logs_through_gap=True)[28:34] + ride("stalled", logs_through_gap=False)[31:34]
SAMPLES = {
    "gpx": gpx(trkpts(4)).encode(),
    "tcx": tcx(ROWS, (28,)).encode(),
    "fit": fit(ROWS, (28,), sessions=((28, 1),)),
    "csv": b"id,time,lat,lon\na,21.05.2024 10:00,60.1,24.1\na,21.05.2024 10:01,,\na,21.05.2024 10:02,60.2,24.2\n",
    "geojson": b'{"type": "LineString", "coordinates": [[24, 60, 5, 1716285600], [24, 60.1, 5, 1716285660]]}',
    "kml": b"<kml><Placemark><LineString><coordinates>24,60 24,61 24,62</coordinates></LineString></Placemark></kml>",
    "nmea": b"$GPRMC,100000,A,3330.0,S,07015.0,W,1,0,311224,,\n$GPGGA,100009,3331.0,S,07015.0,W,1,5,1,9,M,,M,,\n",
}


@pytest.mark.parametrize("format", SAMPLES)
def test_a_damaged_file_is_filled_or_refused_in_one_line(tmp_path, format):
    random, outcomes = np.random.default_rng(0), set()
    for _ in range(100):
        data, at = SAMPLES[format], random.integers(len(SAMPLES[format]))
        noise = bytes(random.choice(list(b'\0\xff\n"<&,.-9e'), random.integers(3)).tolist())
        try:
            recording = saved(tmp_path, data[:at] + noise + data[at + random.choice([0, 1, 9, 9999]) :])
        except InputError as error:
            outcomes.add("refused")
            assert "\n" not in str(error)
            continue
        after = refilled(recording, [[bridge(track, 0)] if len(track) > 1 else [] for track in recording.tracks])
        outcomes.add("filled")
        assert sum(map(len, after.tracks)) >= sum(map(len, recording.tracks))
    assert outcomes == {"filled", "refused"}
