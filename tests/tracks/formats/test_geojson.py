import json

import pytest

from groundway.core.errors import InputError

from helpers.formats import START_S, bridge, iso, saved

VERTICES = [[24.0, 60.0, 5], [24.0, 60.002, 7]]
TIMES = [iso(START_S), iso(START_S + 20)]


def feature(kind, coordinates, **properties):
    return {"type": "Feature", "properties": properties, "geometry": {"type": kind, "coordinates": coordinates}}


def collection(*features):
    return json.dumps({"type": "FeatureCollection", "features": features})


POINTS = [feature("Point", vertex, time=time, hr=99, trip=7) for vertex, time in zip(VERTICES, TIMES, strict=True)]
SHAPES = {
    "coordTimes": json.dumps(feature("LineString", VERTICES, coordTimes=TIMES)),
    "milliseconds": collection(feature("LineString", VERTICES, times=[START_S * 1000, START_S * 1000 + 20_000])),
    "parts": collection(feature("MultiLineString", [VERTICES], coordinateProperties={"times": [TIMES]})),
    "fourth value": json.dumps(
        {"type": "LineString", "coordinates": [[24, 60, 5, START_S], [24, 60.002, 7, START_S + 20]]}
    ),
    "points": collection(*POINTS),
    "points, newest first": collection(*POINTS[::-1]),
    "a feature a line": "\n".join(map(json.dumps, POINTS)),
    "utf-16": collection(*POINTS).encode("utf-16"),
}


def filled(folder, content):
    recording = saved(folder, content)
    return recording.to_bytes("geojson", [[bridge(recording.tracks[0], 0, count=1)]])


@pytest.mark.parametrize("shape", SHAPES)
def test_each_usual_shape_is_filled_and_read_again(tmp_path, shape):
    [track] = saved(tmp_path, filled(tmp_path, SHAPES[shape])).tracks
    assert (track.lat.tolist(), track.elevation_m.tolist()) == ([60, 60.001, 60.002], [5, 6, 7])
    assert ((track.time_s - START_S).tolist(), track.filled.tolist()) == ([0, 10, 20], [False, True, False])


def test_a_lines_arrays_stay_in_step_and_other_features_stay(tmp_path):
    cafe = feature("Point", [24, 60], name="Café")
    line = feature("LineString", VERTICES, heartRates=[90, 95], colour="red", bounds=[1, 2, 3])
    after, kept = json.loads(filled(tmp_path, collection(line, cafe)))["features"]
    assert kept == cafe
    marks = {"coordinateProperties": {"filled": [False, True, False]}}
    assert after["properties"] == {"heartRates": [90, None, 95], "colour": "red", "bounds": [1, 2, 3], **marks}


def test_a_new_point_feature_has_its_tracks_id_and_no_sensor_value(tmp_path):
    new = json.loads(filled(tmp_path, collection(*POINTS)))["features"][1]
    assert new["properties"] == {"time": iso(START_S + 10), "hr": None, "trip": 7, "filled": True}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"places": []}', "not GeoJSON"),
        (collection(*POINTS)[:-9], "not JSON from line 1"),
        (collection(feature("LineString", [1, 2])), "not laid out"),
        (collection(feature("LineString", [[385_000, 6_672_000]] * 2)), "WGS 84"),
        (collection(feature("Polygon", [VERTICES])), "no positions"),
        ("[" * 100_000, "too deep"),
        ("// my ride\n" + collection(*POINTS), "not JSON from line 1"),
    ],
    ids=range(7),
)
def test_what_is_no_track_is_refused_with_its_cause(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        saved(tmp_path, content)


def test_points_listed_newest_first_stay_so(tmp_path):
    features = [
        {"properties": {"time": START_S + 40 * at}, "geometry": {"type": "Point", "coordinates": [24, 60 + at / 1e3]}}
        for at in (2, 1, 0)
    ]
    recording = saved(tmp_path, json.dumps({"features": features}))
    written = json.loads(recording.to_bytes("geojson", [[bridge(recording.tracks[0], 0)]]))
    assert [feature["properties"]["time"] - START_S for feature in written["features"]] == [80, 40, 30, 20, 10, 0]


@pytest.mark.parametrize("timed", [True, False])
def test_timed_points_go_before_the_line_that_only_joins_them(tmp_path, timed):
    points = [
        {"properties": {"time": time} if timed else {}, "geometry": {"type": "Point", "coordinates": vertex}}
        for vertex, time in zip(VERTICES, TIMES, strict=True)
    ]
    joining = {"properties": {}, "geometry": {"type": "LineString", "coordinates": VERTICES}}
    recording = saved(tmp_path, json.dumps({"features": [joining, *points]}))
    written = json.loads(recording.to_bytes("geojson", [[bridge(recording.tracks[0], 0)]]))["features"]
    assert (written[0] == joining, len(written)) == ((True, 6) if timed else (False, 3))
