import gzip
import io
import os
import subprocess
import sys
import tracemalloc
import zipfile

import numpy as np
import pytest

from groundway.core.errors import InputError, LimitError
from groundway.tracks.reading import planned_name, read_track
from groundway.tracks.tables.preview import preview_table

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
    os.truncate(path, 10**9 + 1)
    with pytest.raises(LimitError, match="limit is 1,000 MB"):
        read_track(path)


@pytest.mark.parametrize("pack", [gzip.compress, lambda data: zipped(**{"doc.kml": data})], ids=["gzip", "zip"])
def test_unpacking_stops_at_the_limits_with_little_in_memory(tmp_path, pack):
    digits = np.random.default_rng(0).integers(0, 10, 2000).astype(str)
    bombs = [
        (b"lat,lon\n" + b"1,1\n" * 4_900_000, {}, "200 times its size"),
        (b"lat,lon\n" + b"1,1\n" * 900_000, {"max_points": 100_000}, "limit of 100,000 points"),
        (b"lat,lon\n" + "".join(digits).encode() * 4000, {"max_bytes": 3_000_000}, "once unpacked.*3 MB"),
    ]
    for data, limits, message in bombs:
        packed = pack(data)
        tracemalloc.start()
        with pytest.raises(LimitError, match=message):
            saved(tmp_path, packed, **limits)
        assert tracemalloc.get_traced_memory()[1] < 2_000_000
        tracemalloc.stop()


@pytest.mark.parametrize("format", ["csv", "gpx", "tcx", "fit", "geojson", "parquet"])
def test_the_limit_on_points_holds_exactly_in_every_format(tmp_path, format):
    data = saved(tmp_path, gpx(trkpts(50))).to_bytes(format)
    assert len(saved(tmp_path, data, max_points=50).tracks[0]) == 50
    with pytest.raises(LimitError, match="limit of 49 points"):
        saved(tmp_path, data, max_points=49)


def test_one_wide_row_cannot_multiply_the_cells(tmp_path):
    with pytest.raises(LimitError, match="more cells"):
        saved(tmp_path, "lat,lon\n1,1" + ",1" * 900 + "\n1,1" * 900, max_points=1000)


@pytest.mark.parametrize(
    ("content", "header", "first"),
    [
        ("Title\n\nwhen;lat;lon\n3/4/24 9:00;60,1;24\n", ("when", "lat", "lon"), ("3/4/24 9:00", "60,1", "24")),
        ("Büro,Nr\n" + "Zürich,2\n" * 40_000, ("Büro", "Nr"), ("Zürich", "2")),
        ("60.1\t24.5\n60.2\t24.5\n", ("1", "2"), ("60.1", "24.5")),
    ],
    ids=["doubtful dates", "unknown names", "no header"],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_table_that_cannot_be_read_can_be_previewed(tmp_path, content, header, first, encoding):
    with pytest.raises(InputError) as refusal:
        saved(tmp_path, content.encode(encoding))
    preview = preview_table(tmp_path / "track.dat")
    assert (preview.header, preview.rows[0]) == (header, first)
    assert refusal.value.settings[0] in ("date_order", "lat_column")


def test_no_table_library_is_imported_to_read_and_write(tmp_path):
    (tmp_path / "a.csv").write_text("time,lat,lon\n2024-05-21 10:00,1,2\n")
    script = (
        "import sys; from groundway.tracks.reading import read_track; read_track('a.csv').write('b.gpx');"
        "read_track('b.gpx').write('c.fit'); sys.exit('pandas' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], cwd=tmp_path).returncode == 0
