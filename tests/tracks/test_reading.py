import gzip
import io
import os
import subprocess
import sys
import zipfile

import pytest

from groundway.core.errors import InputError, LimitError
from groundway.tracks import content
from groundway.tracks.reading import planned_name, read_track

from helpers.formats import gpx, saved, trkpts

GPX = gpx(trkpts(3)).encode()
POINTS = {
    "EverySingleStreet-test.gpx": 427,
    "fitdecode-2013-02-06-12-11-14.fit": 583,
    "fitdecode-activity-small-fenix2-run.fit": 2809,
    "fitdecode-garmin-edge-820-bike.fit": 15,
    "fitdecode-garmin-fenix-5-walk.fit": 17,
    "gpsbabel-google_ext.kml": 451,
    "gpsbabel-gpx_garmin_extensions-kml_track.kml": 8,
    "gpsbabel-gpx_garmin_extensions.gpx": 8,
    "gpsbabel-gtrnctr-readcp.tcx": 18,
    "gpsbabel-nmea.nmea": 154,
    "gpsbabel-nmea_ms.nmea": 37,
    "gpxpy-Mojstrovka.gpx": 184,
    "gpxpy-around-visnjan-with-car.gpx": 104,
    "gpxpy-cerknicko-jezero.gpx": 296,
    "gpxpy-cerknicko-without-times.gpx": 296,
    "pgMapMatch-testtrace_36.gpx": 696,
    "tcxreader-sup_activity_1.tcx": 111,
}


def zipped(**members):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, member in members.items():
            archive.writestr(name, member)
    return data.getvalue()


@pytest.mark.parametrize("name", POINTS)
def test_each_real_file_is_known_by_its_content_and_comes_back_unchanged(shared_data, tmp_path, name):
    data = (shared_data / "formats" / name).read_bytes()
    recording = saved(tmp_path, gzip.compress(data, 1), "download")
    assert (recording.format, sum(map(len, recording.tracks))) == (name.rpartition(".")[2], POINTS[name])
    if recording.format in ("gpx", "tcx", "fit"):
        assert recording.to_bytes(recording.format) == data


@pytest.mark.parametrize(
    ("name", "data", "output"),
    [
        ("Ride.GPX", GPX, "Ride.GPX"),
        ("ride.gpx.gz", gzip.compress(GPX), "ride.gpx.gz"),
        ("ride.csv", GPX, "ride.gpx"),
        ("ride 21.5", GPX, "ride 21.5.gpx"),
        ("export.zip", zipped(**{"1.gpx": GPX, "__MACOSX/._1.gpx": ""}), "export.gpx"),
        ("log.txt", b"lat,lon\n1,2\n", "log.txt"),
    ],
    ids=range(6),
)
def test_the_output_keeps_the_inputs_name_where_that_tells_the_truth(tmp_path, name, data, output):
    recording = saved(tmp_path, data, name)
    assert recording.output_name() == planned_name(recording.path) == output
    recording.write(tmp_path / "out" / output)
    assert read_track(tmp_path / "out" / output).format == recording.format
    assert (tmp_path / "out" / output).read_bytes().startswith(b"\x1f\x8b") == output.endswith(".gz")


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b" \n", "empty"),
        (b"<!DOCTYPE html><html><body>Log in", "<html> document"),
        (bytes(range(256)) * 9, "no known track format"),
        (zipped(**{"xl/workbook.xml": ""}), "Save the sheet as CSV"),
        (zipped(**{"1.gpx": GPX, "2.gpx": GPX}), "2 track files"),
        (zipped(**{"1.gpx": GPX})[:-30], "archive is damaged"),
        (b"PAR1 and no more", "Parquet file is damaged"),
    ],
    ids=range(7),
)
def test_a_file_that_is_no_track_is_named_with_the_cause(tmp_path, data, message):
    with pytest.raises(InputError, match=rf"track\.dat: .*{message}"):
        saved(tmp_path, data)


def test_a_cut_off_archive_gives_what_it_holds(tmp_path):
    recording = saved(tmp_path, gzip.compress(gpx(trkpts(999)).encode())[:-500])
    assert 800 < len(recording.tracks[0]) < 999
    assert "cut off" in recording.notes[0]


def test_a_file_past_the_size_limit_is_refused_unread(tmp_path):
    path = tmp_path / "huge.gpx"
    path.touch()
    os.truncate(path, content.MAX_BYTES + 1)
    with pytest.raises(LimitError, match="limit is 1,000 MB"):
        read_track(path)


@pytest.mark.parametrize("pack", [gzip.compress, lambda data: zipped(**{"doc.kml": data})], ids=["gzip", "zip"])
def test_unpacking_stops_at_the_limits(tmp_path, monkeypatch, pack):
    monkeypatch.setattr(content, "_ALWAYS_UNPACKED_BYTES", 100_000)
    with pytest.raises(LimitError, match="200 times its size"):
        saved(tmp_path, pack(b" " * 1_000_000))
    monkeypatch.setattr(content, "MAX_BYTES", 50_000)
    with pytest.raises(LimitError, match="once unpacked"):
        saved(tmp_path, pack(b" " * 60_000))


def test_no_table_library_is_imported_to_read_and_write(tmp_path):
    (tmp_path / "a.csv").write_text("time,lat,lon\n2024-05-21 10:00,1,2\n")
    script = (
        "import sys; from groundway.tracks.reading import read_track; read_track('a.csv').write('b.gpx');"
        "read_track('b.gpx').write('c.fit'); sys.exit('pandas' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], cwd=tmp_path).returncode == 0
