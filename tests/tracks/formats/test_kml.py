import zipfile

import numpy as np
from lxml import etree

from groundway.tracks.reading import read_track

from helpers.formats import START_S, iso, saved

LINE = (
    "<Placemark><LineString><coordinates>24.1,60.1,0\n 24.2, 60.2, 0 24.3,60.3,0</coordinates></LineString></Placemark>"
)


def kml(content):
    return f'<kml xmlns="http://www.opengis.net/kml/2.2" xmlns:gx="urn:gx"><Document>{content}</Document></kml>'


def test_a_line_has_no_times_and_zero_heights_are_unknown(tmp_path):
    [track] = saved(tmp_path, kml(LINE)).tracks
    assert (track.lat.tolist(), track.lon.tolist()) == ([60.1, 60.2, 60.3], [24.1, 24.2, 24.3])
    assert np.isnan([track.time_s, track.elevation_m]).all()


def test_timed_points_are_the_track_and_their_line_is_not_read_again(tmp_path):
    points = "".join(
        f"<Placemark><TimeStamp><when>{iso(START_S + at)}</when></TimeStamp>"
        f"<Point><coordinates>24.{at},60.{at}</coordinates></Point></Placemark>"
        for at in (1, 2, 3)
    )
    tracks = saved(tmp_path, kml(f"<Folder>{points}</Folder>{LINE}{LINE.replace('60.', '61.')}")).tracks
    assert [track.lat[0] for track in tracks] == [60.1, 61.1]
    assert (tracks[0].time_s - START_S).tolist() == [1, 2, 3]


def test_the_parts_of_a_multitrack_are_segments(tmp_path):
    part = "<gx:Track><when>{}</when><gx:coord>24 60.{} 5</gx:coord></gx:Track>"
    parts = part.format(iso(START_S), 1) + part.format(iso(START_S + 9), 2)
    [track] = saved(tmp_path, kml(f"<Placemark><gx:MultiTrack>{parts}</gx:MultiTrack></Placemark>")).tracks
    assert (track.segment.tolist(), track.elevation_m.tolist()) == ([0, 1], [5, 5])


def test_a_line_cut_off_keeps_its_whole_vertices(tmp_path):
    assert saved(tmp_path, kml(LINE).partition("0.3")[0]).tracks[0].lat.tolist() == [60.1, 60.2]


def test_kmz_becomes_gpx_with_its_sensors_and_waypoints(shared_data, tmp_path):
    with zipfile.ZipFile(tmp_path / "run.kmz", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(shared_data / "formats" / "gpsbabel-gpx_garmin_extensions-kml_track.kml", "doc.kml")
        archive.writestr("files/icon.png", "")
    recording = read_track(tmp_path / "run.kmz")
    assert recording.output_name() == "run.gpx"
    ours = etree.fromstring(recording.to_bytes("gpx"))
    theirs = etree.parse(shared_data / "formats" / "gpsbabel-gpx_garmin_extensions.gpx")
    for path in (".//{*}hr", ".//{*}cad", ".//{*}wpt/{*}name", ".//{*}trkpt/{*}time"):
        assert [at.text for at in ours.findall(path)] == [at.text for at in theirs.findall(path)] != []


def test_the_sensors_of_timed_points_reach_the_gpx(tmp_path):
    fields = ('<Data name="heartrate"><value>121</value></Data>', '<SimpleData name="heartrate">122</SimpleData>', "")
    points = "".join(
        f"<Placemark><TimeStamp><when>{iso(START_S + at)}</when></TimeStamp><ExtendedData>{field}</ExtendedData>"
        f"<Point><coordinates>24.{at},60.{at}</coordinates></Point></Placemark>"
        for at, field in enumerate(fields)
    )
    written = etree.fromstring(saved(tmp_path, kml(points)).to_bytes("gpx"))
    assert [point.findtext(".//{*}hr") for point in written.iter("{*}trkpt")] == ["121", "122", None]
