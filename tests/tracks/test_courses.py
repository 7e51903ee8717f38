import numpy as np
import pytest
from lxml import etree

from groundway.tracks.export.courses import Cue, course_bytes

from helpers.formats import METRE, decoded_fit, named, saved

# 300 m north, 0.5 m on, and 400 m east.
LAT, LON = np.array([0, 300, 300.5, 300.5]) * METRE, 10 + np.array([0, 0, 0, 400]) * METRE
CUES = [Cue(500, "slight_left"), Cue(300.5, "right", "Rue <de> l'Église " + "é" * 40, "Turn right & go on")]


def test_a_fit_course_decodes_with_its_cues_in_order():
    heights = np.array([10.0, 40, 40, 80])
    messages = decoded_fit(course_bytes("fit", LAT, LON, CUES, name="Café run", sport="running", elevation_m=heights))
    assert named(messages, "file_id")[0]["type"] == "course"
    assert named(messages, "course") == [{"sport": "running", "name": "Café run"}]
    assert named(messages, "lap")[0]["total_distance"] == pytest.approx(700.5, abs=0.1)
    records, cues = named(messages, "record"), named(messages, "course_point")
    assert [record["altitude"] for record in records] == pytest.approx([10, 40, 40, 60, 80], abs=0.2)
    assert [(cue["type"], cue["name"][:8]) for cue in cues] == [("right", "Rue <de>"), ("slight_left", "Slight l")]
    assert [cue["distance"] for cue in cues] == pytest.approx([300.5, 500], abs=0.1)
    times = [record["timestamp"] for record in records]
    assert times == sorted(set(times))
    for cue in cues:
        assert records[times.index(cue["timestamp"])]["position_long"] == cue["position_long"]


def test_a_tcx_course_keeps_to_the_schemas_order_and_lengths():
    data = course_bytes("tcx", LAT, LON, CUES, name="A name that is too long", elapsed_s=np.array([0, 60, 60, 140]))
    course = etree.fromstring(data).find(".//{*}Course")
    assert [etree.QName(child).localname for child in course] == ["Name", "Lap", "Track", *["CoursePoint"] * 2]
    assert (course.findtext("{*}Name"), course.findtext(".//{*}TotalTimeSeconds")) == ("A name that is", "140")
    cues = [[cue.findtext(f"{{*}}{name}") for name in ("Name", "PointType", "Notes")] for cue in course[3:]]
    assert cues == [["Rue <de> l", "Right", "Turn right & go on"], ["Slight lef", "Left", "Slight left"]]


@pytest.mark.parametrize("format", ["fit", "tcx"])
def test_a_course_is_read_back_as_a_track(tmp_path, format):
    [track] = saved(tmp_path, course_bytes(format, LAT, LON, name="Loop")).tracks
    assert (track.name, track.lon) == ("Loop", pytest.approx(LON, abs=1e-6))
