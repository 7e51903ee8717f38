import re

import numpy as np
import pytest
from lxml import etree

from groundway.core.errors import InputError

from helpers.formats import START_S, bridge, gpx, refilled, saved, trkpts

HEART = '<extensions><g:TrackPointExtension xmlns:g="urn:garmin"><g:hr>140</g:hr></g:TrackPointExtension></extensions>'
NEW_POINT = rb"\s*<trkpt (?:(?!</trkpt>).)*groundway:filled.*?</trkpt>"


def filled(folder, content, start=1, end=None):
    recording = saved(folder, content)
    return recording.to_bytes("gpx", [[bridge(recording.tracks[0], start, end)]])


def test_report_10_recorded_points_keep_their_exact_text(tmp_path):
    content = gpx(trkpts(4)).replace("60.001", "60.00100000012345").replace(":10Z", ":10.1234567Z")
    output = filled(tmp_path, content)
    assert output.count(b"<trkpt") == 7
    assert re.sub(NEW_POINT, b"", output) == content.encode()


def test_report_11_locally_declared_namespaces_round_trip(tmp_path):
    style = (
        '<extensions><line xmlns="http://www.topografix.com/GPX/gpx_style/0/2"><color>F00</color></line></extensions>'
    )
    root = etree.fromstring(filled(tmp_path, gpx(trkpts(3), track=style, before='<wpt lat="1" lon="2"/>')))
    assert root.findtext(".//{http://www.topografix.com/GPX/gpx_style/0/2}color") == "F00"
    assert len(root.findall(".//{http://www.topografix.com/GPX/1/1}trkpt")) == 6
    assert root.find("{*}wpt").attrib == {"lat": "1", "lon": "2"}


def test_report_12_new_points_get_elevation_and_no_heart_rate_is_lost_or_invented(tmp_path):
    points = list(etree.fromstring(filled(tmp_path, gpx(trkpts(3, HEART)))).iter("{*}trkpt"))
    assert [point.findtext(".//{urn:garmin}hr") for point in points] == ["140", "140", None, None, None, "140"]
    assert [float(point.findtext("{*}ele")) for point in points] == pytest.approx([0, 1, 1.25, 1.5, 1.75, 2], abs=0.06)


def test_a_replaced_point_moves_and_keeps_its_sensors(tmp_path):
    content = gpx(trkpts(3, HEART)).replace('lat="60.001"', "lat='61.5'")
    points = etree.fromstring(filled(tmp_path, content, 0, 2)).iter("{*}trkpt")
    [moved] = [point for point in points if point.findtext("{*}time").endswith(":10Z")]
    assert (moved.get("lat"), moved.findtext(".//{*}hr"), moved.findtext(".//{*}filled")) == (
        "60.0010000",
        "140",
        "true",
    )


def test_version_1_0_takes_the_mark_without_an_extensions_element(tmp_path):
    output = filled(tmp_path, gpx(trkpts(3), head='version="1.0" xmlns="http://www.topografix.com/GPX/1/0"'))
    assert b"extensions" not in output
    assert saved(tmp_path, output).tracks[0].filled.sum() == 3


def test_segments_are_breaks_and_stay_apart_when_bridged(tmp_path):
    recording = saved(
        tmp_path, gpx(trkpts(2) + "</trkseg><trkseg/><trkseg>" + trkpts(2, start=5), track="<type>run</type>")
    )
    assert (recording.tracks[0].segment.tolist(), recording.tracks[0].sport) == ([0, 0, 1, 1], "run")
    assert refilled(recording, [[bridge(recording.tracks[0], 1)]]).tracks[0].segment.tolist() == [0] * 5 + [1] * 2


def test_new_times_keep_the_files_offset(tmp_path):
    assert b"<time>2024-05-21T10:00:15+02:00</time>" in filled(tmp_path, gpx(trkpts(3)).replace("Z<", "+02:00<"))


def test_routes_are_read_where_there_is_no_track(tmp_path):
    recording = saved(tmp_path, '<gpx><rte><rtept lat="1" lon="2"/><rtept lat="1.1" lon="2"/></rte></gpx>')
    after = refilled(recording, [[bridge(recording.tracks[0], 0)]])
    assert after.path.read_text().count("<rtept") == 5
    assert np.isnan(after.tracks[0].time_s).all()


def test_waypoints_alone_are_no_track(tmp_path):
    with pytest.raises(InputError, match="waypoints, but no track"):
        saved(tmp_path, '<gpx><wpt lat="1" lon="2"/></gpx>')


def test_a_logger_that_saves_every_fix_as_a_waypoint_gives_a_track(tmp_path):
    output = filled(tmp_path, f"<gpx>{trkpts(10).replace('trkpt', 'wpt')}</gpx>")
    assert len(saved(tmp_path, output).tracks[0]) == output.count(b"<wpt") == 13


CLEAN = gpx(trkpts(3), track="<name>Töölö</name>")
ODD = {
    "leading space": "\n   " + CLEAN,
    "bom": "\ufeff" + CLEAN,
    "utf-16": CLEAN.replace("UTF-8", "UTF-16").encode("utf-16"),
    "utf-16 declared as 8": CLEAN.encode("utf-16"),
    "utf-8 declared as 16": CLEAN.replace("UTF-8", "utf-16"),
    "latin-1": CLEAN.replace("UTF-8", "ISO-8859-1").encode("latin-1"),
    "latin-1 undeclared": CLEAN.encode("latin-1"),
    "no namespace": CLEAN.replace("xmlns=", "x="),
    "prefixed": re.sub("<(/?)(?=[a-z])", r"<\1g:", CLEAN).replace("xmlns=", "xmlns:g="),
    "undeclared prefix": CLEAN.replace("</trkpt>", "<extensions><gpxtpx:hr>9</gpxtpx:hr></extensions></trkpt>"),
    "bare ampersand": CLEAN.replace("<trkseg>", "<desc>fish & chips&nbsp;</desc><trkseg>"),
    "commented point": CLEAN.replace("<trkseg>", '<desc><![CDATA[<trkpt>]]></desc><trkseg><!-- <trkpt lat="1"/> -->'),
    "zero padding": CLEAN + "\0" * 99,
    "decimal commas": CLEAN.replace("60.", "60,").replace("24.5", "24,5"),
    "spaced times": CLEAN.replace("<time>", "<time>\n ").replace("T10", " 10").replace("Z<", " UTC<"),
    "no fix yet": CLEAN.replace("<trkseg>", '<trkseg><trkpt lat="0" lon="0"/>'),
    "never closed": CLEAN[: CLEAN.index("</trkseg>")],
    "cut in a point": CLEAN[: CLEAN.index("</trkseg>")] + '<trkpt lat="60.1" lon="24.5"><ele>1</ele><time>2024-05-',
    "cut in a tag": CLEAN[: CLEAN.index("</trkseg>")] + '<trkpt lat="6' + "\0" * 50,
}


@pytest.mark.parametrize("oddity", ODD)
def test_an_odd_file_fills_like_a_clean_one(tmp_path, oddity):
    output = filled(tmp_path, ODD[oddity])
    etree.fromstring(output)
    [track] = saved(tmp_path, output).tracks
    assert track.lat == pytest.approx([60, 60.001, 60.00125, 60.0015, 60.00175, 60.002])
    assert (track.name, track.time_s[-1], track.filled.sum()) == ("Töölö", START_S + 20, 3)


@pytest.mark.parametrize("content", [CLEAN.replace("</ele>", "</el>", 1), CLEAN + CLEAN])
def test_damage_that_could_lose_points_is_refused_with_its_line(tmp_path, content):
    with pytest.raises(InputError, match=r"XML is damaged.*line \d"):
        saved(tmp_path, content)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_entities_are_never_expanded(tmp_path, encoding):
    (tmp_path / "private.txt").write_text("private")
    doctype = f'<!DOCTYPE gpx [<!ENTITY a "aaaa"><!ENTITY b SYSTEM "{(tmp_path / "private.txt").as_uri()}">]>'
    content = CLEAN.replace("<gpx", doctype + "<gpx").replace("Töölö", "&a;&b;")
    with pytest.raises(InputError, match="declares XML entities"):
        saved(tmp_path, content.encode(encoding))


def test_osmands_activity_is_the_sport(tmp_path):
    about = '<metadata><extensions><o:activity xmlns:o="urn:o">hiking</o:activity></extensions></metadata>'
    assert saved(tmp_path, gpx(trkpts(2), before=about)).tracks[0].sport == "hiking"


def test_only_a_points_own_fields_are_read_however_they_are_written(tmp_path):
    odd = (
        "<!-- <trkpt lat='1' lon='1'/> --><trkpt lon = '24.5'\nlat='6&#48;.2'><ele><![CDATA[7]]></ele></trkpt>"
        '<trkpt lat="60.3" lon="24.5"/>'
    )
    content = gpx(trkpts(5000) + odd).replace("</gpx>", '<wpt lat="1" lon="1"><ele>9</ele></wpt></gpx>')
    [track] = saved(tmp_path, content).tracks
    assert (len(track), track.lat[-2:].tolist(), track.elevation_m[4998:-1].tolist()) == (
        5002,
        [60.2, 60.3],
        [4998, 4999, 7],
    )
    assert np.isnan([track.elevation_m[-1], *track.time_s[-2:]]).all()
