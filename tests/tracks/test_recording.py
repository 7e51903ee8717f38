import pickle

import numpy as np
import pytest
from lxml import etree

from groundway.core.errors import InputError
from groundway.tracks.track import Insertion

from helpers.formats import START_S, bridge, decoded_fit, fit, gpx, named, refilled, ride, saved, trkpts

SENSORS = (
    f"time,lat,lon,HR,cadence,power (W),note\n{START_S},60,24,140,80,250,=1+1\n{START_S + 20},60.002,24,141,81,251,\n"
)


def test_an_input_is_never_overwritten(tmp_path):
    recording = saved(tmp_path, gpx(trkpts(2)), "a.gpx")
    (tmp_path / "link.gpx").symlink_to("a.gpx")
    with pytest.raises(InputError, match="overwrite"):
        recording.write(tmp_path / "link.gpx")


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        (SENSORS, "out.kml", "End it in one of"),
        ("lat,lon\n1,2\n", "out.tcx", "needs a time"),
        ("time,lat,lon\n5,1,2\n", "out.fit", "before 1990"),
        ("id,time,lat,lon\n" + "".join(f"{at % 2},{START_S + at},1,2\n" for at in range(4)), "out.fit", "overlap"),
    ],
    ids=range(4),
)
def test_what_cannot_be_written_says_why_and_leaves_no_file(tmp_path, content, name, message):
    with pytest.raises(InputError, match=message):
        saved(tmp_path, content).write(tmp_path / name)
    assert [path.name for path in tmp_path.iterdir()] == ["track.dat"]


def test_insertions_must_fit_the_tracks(tmp_path):
    recording = saved(tmp_path, gpx(trkpts(4)))
    for insertions in ([[], []], [[bridge(recording.tracks[0], 0, 2), bridge(recording.tracks[0], 1, 3)]]):
        with pytest.raises(InputError):
            recording.to_bytes("gpx", insertions)


def test_sensors_pass_through_every_format_and_none_is_invented(tmp_path):
    recording = saved(tmp_path, SENSORS)
    recording = refilled(recording, [[bridge(recording.tracks[0], 0, count=1)]])
    for suffix in ("gpx", "tcx", "geojson", "parquet", "csv", "fit"):
        recording = refilled(recording, (), f"next.{suffix}")
    messages = decoded_fit(recording.path.read_bytes())
    names = ("heart_rate", "cadence", "power", "groundway_filled")
    values = [tuple(map(record.get, names)) for record in named(messages, "record")]
    assert values == [(140, 80, 250, None), (None, None, None, 1), (141, 81, 251, None)]
    assert named(messages, "session")[0]["total_distance"] == pytest.approx(222.4, abs=0.1)


def test_records_that_got_a_position_carry_their_heart_rate_into_gpx(tmp_path):
    recording = saved(tmp_path, fit(ride("stalled", logs_through_gap=True)))
    root = etree.fromstring(recording.to_bytes("gpx", [[bridge(recording.tracks[0], 30)]]))
    assert [int(point.findtext(".//{*}hr")) for point in root.iter("{*}trkpt")] == list(range(100, 211))


def test_sparse_records_in_a_gap_still_get_the_paths_corners(tmp_path):
    recording = saved(tmp_path, "time,lat,lon\n0,1,24\n20,,\n40,1.004,24\n")
    [track] = refilled(recording, [[bridge(recording.tracks[0], 0, east_m=99)]]).tracks
    assert track.time_s.tolist() == [0, 10, 20, 30, 40]


def test_a_record_is_placed_across_the_antimeridian(tmp_path):
    recording = saved(tmp_path, "time,lat,lon\n0,1,179.9\n30,,\n40,1,-179.9\n")
    [track] = refilled(recording, [[Insertion(0, 1, *[np.empty(0)] * 4)]]).tracks
    assert track.lon[1] == pytest.approx(-179.95)


def test_names_stay_text(tmp_path):
    recording = saved(tmp_path, gpx(trkpts(2), track="<name>=SUM(1) &lt;b&gt; &amp;</name>"))
    assert b",'=SUM(1) <b> &," in recording.to_bytes("csv")
    assert refilled(recording, (), "out.tcx").tracks[0].name == "=SUM(1) <b> &"


@pytest.mark.parametrize("format", ["gpx", "tcx", "fit", "csv", "geojson"])
def test_a_recording_can_be_sent_to_another_process(tmp_path, format):
    recording = refilled(saved(tmp_path, SENSORS), (), f"out.{format}")
    insertions = [[bridge(recording.tracks[0], 0)]]
    assert pickle.loads(pickle.dumps(recording)).to_bytes(format, insertions) == recording.to_bytes(format, insertions)


# As version 0.1 wrote them. Files with these marks must keep opening.
_MARK = '<groundway:filled xmlns:groundway="urn:groundway:track:1">true</groundway:filled>'
FROZEN = {
    "gpx": f'<gpx><trk><trkseg><trkpt lat="1" lon="2"/><trkpt lat="2" lon="2"><extensions>{_MARK}</extensions></trkpt>'
    "</trkseg></trk></gpx>",
    "csv": "lat,lon,filled\n1,2,false\n2,2,true\n",
    "geojson": '{"type": "Feature", "properties": {"coordinateProperties": {"filled": [false, true]}}, '
    '"geometry": {"type": "LineString", "coordinates": [[2, 1], [2, 2]]}}',
    "fit": bytes.fromhex(
        "0e2054085f0100002e464954ec6d4000000000040001000102840202840404860004ff000000a024af40400000cf000203010201100d"
        "000067726f756e647761792e66696c6c2e31400000ce00040001020101020201020311070000000267726f756e647761795f66696c6c"
        "656400400000150003fd048600010001010000a024af400000410000140004fd048600048501048505048601a024af40610bb600c116"
        "6c0100000000610000140004fd04860004850104850504860100010001a924af40fb39b600c1166c01702b00000100a924af40000440"
        "0000130008fd0486fe028402048607048608048609048600010001010000a924af400000a024af402823000028230000702b00000901"
        "40000012000bfd0486fe02840204860704860804860904860001000101000501001902841a028400a924af400000a024af4028230000"
        "28230000702b000008010000000100400000220003fd048600048601028400a924af40282300000100eefa"
    ),
}


@pytest.mark.parametrize("format", FROZEN)
def test_marks_written_by_the_first_version_are_read(tmp_path, format):
    assert saved(tmp_path, FROZEN[format]).tracks[0].filled.tolist() == [False, True]
