import re

import numpy as np
import pytest
from lxml import etree

from groundway.tracks.reading import read_track

from helpers.formats import bridge, ride, saved, tcx


def test_a_new_lap_is_no_break_but_a_second_track_in_a_lap_is(tmp_path):
    content = tcx(ride("stalled", logs_through_gap=False), (0, 10))
    paused = re.sub(r"(?=<Trackpoint><Time>[^<]*01:20Z)", "</Track><Track>", content)
    [track] = saved(tmp_path, paused).tracks
    assert (np.flatnonzero(np.diff(track.segment)).tolist(), track.sport) == ([30], "Biking")


def test_a_given_position_stands_where_the_schema_wants_it(tmp_path):
    recording = saved(tmp_path, tcx(ride("stalled", logs_through_gap=True)))
    root = etree.fromstring(recording.to_bytes("tcx", [[bridge(recording.tracks[0], 30)]]))
    names = [etree.QName(child).localname for child in root.findall(".//{*}Trackpoint")[40].iterdescendants()]
    assert " ".join(names) == (
        "Time Position LatitudeDegrees LongitudeDegrees DistanceMeters HeartRateBpm Value Extensions TPX Watts filled"
    )


def test_new_points_go_into_the_lap_of_their_time(tmp_path):
    recording = saved(tmp_path, tcx(ride("stalled", logs_through_gap=False), (0, 50)))
    root = etree.fromstring(recording.to_bytes("tcx", [[bridge(recording.tracks[0], 30)]]))
    assert [len(lap.findall(".//{*}filled")) for lap in root.iter("{*}Lap")] == [1, 2]


def test_a_course_has_its_lap_corrected(shared_data):
    recording = read_track(shared_data / "formats" / "gpsbabel-gtrnctr-readcp.tcx")
    root = etree.fromstring(recording.to_bytes("tcx", [[bridge(recording.tracks[0], 2, east_m=100)]]))
    last_m = float(root.findall(".//{*}Trackpoint/{*}DistanceMeters")[-1].text)
    assert last_m > 350
    assert float(root.findtext(".//{*}Lap/{*}DistanceMeters")) == pytest.approx(last_m, abs=0.1)


def test_a_cut_off_file_is_read_to_its_last_whole_point(tmp_path):
    content = tcx(ride("stalled", logs_through_gap=False))
    recording = saved(tmp_path, content[: content.rindex("<HeartRateBpm>")])
    assert (len(recording.tracks[0]), "cut off" in recording.notes[0]) == (61, True)
