import geopandas as gpd
import movingpandas as mpd
import pandas as pd
import pytest
from shapely import LineString

from groundway.core.errors import InputError
from groundway.tracks.reading import read_track

from helpers.formats import START_S, bridge


@pytest.fixture
def frame():
    times = pd.to_datetime([START_S + at for at in (0, 20, 0, 20)], unit="s", utc=True).tz_convert("Europe/Helsinki")
    points = gpd.points_from_xy([24, 24, 25, 25], [60, 60.002, 61, 61.002])
    return gpd.GeoDataFrame({"t": times, "bird": [*"aabb"], "hr": [90, 91, 92, 93]}, geometry=points, crs=4326)


def test_a_projected_frame_comes_back_with_its_columns_and_zone_and_is_not_changed(frame):
    projected = frame.to_crs(3067)
    recording = read_track(projected, id_column="bird")
    result = recording.to_geodataframe([[bridge(recording.tracks[0], 0, count=1)], []])
    assert projected.equals(frame.to_crs(3067))
    assert result.geometry.y.tolist() == pytest.approx([60, 60.001, 60.002, 61, 61.002])
    assert (result["bird"].tolist(), result["filled"].sum()) == ([*"aaabb"], 1)
    assert result["hr"].fillna(0).tolist() == [90, 0, 91, 92, 93]
    assert result["time"][1].isoformat() == "2024-05-21T13:00:10+03:00"


@pytest.mark.filterwarnings("ignore:Time zone information dropped")
def test_trajectories_keep_their_ids_and_true_times(frame):
    collection = mpd.TrajectoryCollection(frame, "bird", t="t")
    tracks = read_track(collection).tracks
    assert [(track.track_id, track.time_s[0]) for track in tracks] == [("a", START_S), ("b", START_S)]
    assert read_track(collection.trajectories[1]).tracks[0].lat.tolist() == [61, 61.002]


def test_lines_and_plain_frames_are_read():
    lines = gpd.GeoDataFrame({"name": ["walk"]}, geometry=[LineString([(24, 60), (24, 61)])], crs=4326)
    for source in (lines, pd.DataFrame({"name": "walk", "Longitude": 24, "Latitude": [60, 61]})):
        [track] = read_track(source).tracks
        assert (track.name, track.lat.tolist()) == ("walk", [60, 61])


def test_geoparquet_opens_in_geopandas(frame, tmp_path):
    read_track(frame, id_column="bird").write(tmp_path / "birds.parquet")
    assert gpd.read_parquet(tmp_path / "birds.parquet").geometry.equals(frame.geometry)


def test_other_objects_and_empty_frames_are_refused(frame):
    with pytest.raises(InputError, match="from a list"):
        read_track([(60, 24)])
    with pytest.raises(InputError, match="no positions"):
        read_track(frame.iloc[:0])
