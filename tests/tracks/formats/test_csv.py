import numpy as np
import pytest

from groundway.core.errors import InputError
from groundway.tracks.tables.sheet import named_rows

from helpers.formats import START_S, bridge, iso, refilled, saved

CLEAN = "time,lat,lon\n2024-05-21T10:00:00Z,60.1,-24.5\n2024-05-21T10:00:20Z,60.102,-24.5\n"
HEADER, FIRST, SECOND = CLEAN.splitlines(keepends=True)


def table(header, row):
    """The clean file's two points in another layout."""
    fields = [{"s": second, "lat": lat, "unix": START_S + second} for second, lat in ((0, 60.1), (20, 60.102))]
    return "\n".join([header, *(row.format(t=iso(at["unix"]), **at) for at in fields)]) + "\n"


AS_SAVED = {
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "quoted decimal commas": table("time,lat,lon", '{t},"{lat}","-24.5"').replace(".", ","),
    "tabs in utf-16": CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "utf-16 with no mark": CLEAN.encode("utf-16-be"),
    "pipes": CLEAN.replace(",", " | "),
    "spaces": CLEAN.replace(",", "   "),
    "bom": "\ufeff" + CLEAN,
    "old mac": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.strip(),
    "titles": f'sep=,\nExport of latitude, longitude and time\n"Location",Helsinki\n\n{CLEAN}',
    "blank rows, comments and a total": f"{HEADER}\n{FIRST},,\n# lost fix\n{SECOND}\nTotal,2 points,\n",
    "units and a repeated header": f"{HEADER}UTC,deg,deg\n{FIRST}{HEADER}{SECOND}",
    "trailing separators": f"{HEADER}{FIRST.strip()},\n{SECOND.strip()},\n",
    "newest first": HEADER + SECOND + FIRST,
    "pandas index": table(",id,lon,lat,timestamp", "{s},{s},-24.5,{lat},{t}"),
    "long names": table("GPS Longitude (°),Latitude [deg],Date/Time (UTC)", "-24.5,{lat},{t}").encode("cp1252"),
    "german": table("Datum;Uhrzeit;Breitengrad;Längengrad", "21.05.2024;10:00:{s:02};{lat};-24.5"),
    "movebank": table("event-id,timestamp,location-long,location-lat", "{s},2024-05-21 10:00:{s:02}.000,-24.5,{lat}"),
    "phone": table("x,y,z,locationLatitude(WGS84),locationLongitude(WGS84),loggingTime(txt)", "1,2,3,{lat},-24.5,{t}"),
    "x and y": table("X,Y,when", "-24.5,{lat},{unix}"),
    "hemisphere letters": table("DATE,TIME,LATITUDE N/S,LONGITUDE E/W", "20240521,1000{s:02},{lat}N,024.5W"),
    "hemisphere columns": table(
        "UTC DATE,UTC TIME,LATITUDE,N/S,LONGITUDE,E/W", "2024/05/21,10:00:{s:02},{lat},N,24.5,W"
    ),
    "one cell": table("time,location", '{t},"{lat}, -24.5"'),
    "wkt": table("WKT,time", "POINT (-24.5 {lat}),{t}"),
    "0 to 360": CLEAN.replace("-24.5", "335.5"),
    "e7": f"timestampMs,latitudeE7,longitudeE7\n"
    f"{START_S}000,601000000,-245000000\n{START_S + 20}000,601020000,-245000000",
    "degrees and minutes": CLEAN.replace("60.102", "60°06'07.2\"N").replace("60.1", "60°06'00\"N"),
    "nmea angles": "time,lat,ns,lon,ew\n"
    + (FIRST + SECOND).replace("60.102", "6006.12,N").replace("60.1", "6006.00,N").replace("-24.5", "02430.00,W"),
    "a note over two lines": table("note,time,lat,lon", '"a, ""b""\nc",{t},{lat},-24.5'),
    "a stray quote": table("time,lat,lon,note", '{t},{lat},-24.5,"6 ft'),
    "elapsed beside a clock": table("seconds,lat,lon,stamp", "{s},{lat},-24.5,{t}"),
    "a column a field": table("Year,Month,Day,Hour,Min,Sec,lat,lon", "2024,5,21,10,0,{s},{lat},-24.5"),
    "a row of averages": f"{CLEAN}Average,60.101,-24.5\n",
    "accountants' negatives": CLEAN.replace("-24.5", "(24.5)"),
    "a date with a midnight": table("Date,Time,lat,lon", "2024-05-21 00:00:00,10:00:{s:02},{lat},-24.5"),
    "day numbers and fractions": "Date,Time,lat,lon\n45433,0.416666667,60.1,-24.5\n45433,0.416898148,60.102,-24.5\n",
    "each line one cell": table('"time,lat,lon"', '"{t},{lat},-24.5"'),
    "single quotes": table("'time','lat','lon'", "'{t}','{lat}','-24.5'"),
    "one cell with hemispheres": table("time,position", '{t},"{lat}° N, 24.5° W"'),
    "one cell in minutes": table("time,position", "{t},N{lat} W24 30.000")
    .replace("60.102", "60 06.120")
    .replace("60.1 ", "60 06.000 "),
    "one cell with decimal commas": table("time;Koordinaten", "{t};{lat}, -24.5").replace(".", ","),
    "wkt with a height": table("geom,time", "SRID=4326;POINT Z (-24.5 {lat} 3),{t}"),
    "hemisphere words": table("time,lat,lon", "{t},{lat} North,24.5 West"),
    "west in the header": table("time,Latitude (°N),Longitude (°W)", "{t},{lat},24.5"),
    "west in words": table("time,lat_north,lon_west", "{t},{lat},24.5"),
    "west in the header and the sign": table("time,Lat N,Lon W", "{t},{lat},-24.5"),
    "hemisphere columns at the end": table("time,lat,lon,N/S,E/W", "{t},{lat},24.5,N,W"),
    "spanish": table("Fecha;Latitud;Longitud", "21/05/2024 10:00:{s:02} a. m.;{lat};-24.5"),
    "italian": table("Data;Lat;Lon", "21-mag-2024 10:00:{s:02};{lat};-24.5"),
    "a server's time first": table("timestamp,gps_time,lat,lon", "2024-05-21T11:00:{s:02}Z,{t},{lat},-24.5"),
    "an unnamed time": table("lat,lon,aikaleima", "{lat},-24.5,{t}"),
}


@pytest.mark.parametrize("style", AS_SAVED)
def test_a_file_as_people_save_it_fills_like_a_clean_one(tmp_path, style):
    recording = saved(tmp_path, AS_SAVED[style])
    [track] = refilled(recording, [[bridge(recording.tracks[0], 0, count=1)]]).tracks
    assert track.lat == pytest.approx([60.1, 60.101, 60.102], abs=1e-7)
    assert track.lon == pytest.approx([-24.5] * 3)
    assert ((track.time_s - START_S).tolist(), track.filled.tolist()) == ([0, 10, 20], [False, True, False])


def filled(folder, content, **options):
    recording = saved(folder, content, **options)
    return recording.to_bytes("csv", [[bridge(track, 0, count=1)] for track in recording.tracks])


def test_lines_come_back_as_they_were_and_new_ones_follow_their_style(tmp_path):
    head = "\ufeffFahrtenbuch\r\nFahrzeug;Zeit;Breite;Länge;Höhe;Puls"
    first, last = "007;21.05.2024 12:00;60,10;24,5;1.010,0;90", '007;21.05.2024 12:01;60,12;24,5;1.020,0;"91"'
    new = "007;21.05.2024 12:00:30;60,1100000;24,5000000;1015,0;"
    output = filled(tmp_path, f"{head}\r\n{first}\r\n{last}\r\n".encode("utf-16-le"))
    assert output.decode("utf-16-le") == f"{head};filled\r\n{first};false\r\n{new};true\r\n{last};false\r\n"


def test_other_clocks_run_on_in_new_rows_and_other_times_do_not(tmp_path):
    content = table("timestamp,lat,lon,local time,elapsed,idle time", "{unix},{lat},24,12:00:{s:02},1{s:02},7")
    assert filled(tmp_path, content).splitlines()[2].endswith(b",12:00:10,110,,true")


@pytest.mark.parametrize("midnight", ["", " 00:00:00"])
def test_one_point_a_day_has_times(tmp_path, midnight):
    output = filled(tmp_path, f"date,lat,lon\n2024-05-21{midnight},60,24\n2024-05-22{midnight},61,24\n")
    assert np.diff(saved(tmp_path, output).tracks[0].time_s).tolist() == [43_200] * 2


def test_bytes_of_an_unknown_encoding_survive(tmp_path):
    note = "東京・港区".encode("cp932")
    assert filled(tmp_path, table("time,lat,lon,note", "{t},{lat},24,@").encode().replace(b"@", note)).count(note) == 2


def test_a_column_that_is_called_filled_for_another_reason_is_kept(tmp_path):
    output = filled(tmp_path, table("time,lat,lon,filled", "{t},{lat},24,40 litres"))
    assert output.startswith(b"time,lat,lon,filled,groundway_filled\n")
    assert saved(tmp_path, output).tracks[0].filled.tolist() == [False, True, False]


def test_filling_again_adds_no_second_column(tmp_path):
    lines = filled(tmp_path, filled(tmp_path, CLEAN)).decode().splitlines()
    assert [line.split(",", 3)[3] for line in lines] == ["filled", "false", "true", "true", "false"]


def fleet(id_name, step=1):
    rows = [f"{START_S + 20 * at + van},{60 + van + at / 1e3},24,van{van}" for at in range(4) for van in (1, 2)]
    return "\n".join([f"time,lat,lon,{id_name}", *rows[::step]])


@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize("id_name", ["Vehicle ID", "Driver name", "id", "kuljettaja"])
def test_interleaved_tracks_are_told_apart_and_the_file_stays_sorted(tmp_path, id_name, step):
    output = filled(tmp_path, fleet(id_name, step))
    assert {track.track_id: len(track) for track in saved(tmp_path, output).tracks} == {"van1": 5, "van2": 5}
    times = [int(line.split(b",")[0]) for line in output.splitlines()[1:]]
    assert times == sorted(times)[::step]


def test_trips_of_different_vehicles_are_never_joined(tmp_path):
    content = "vehicle,trip,lat,lon\n" + "".join(f"{van},{trip},60,24\n" * 2 for van in "ab" for trip in (1, 2))
    assert [track.track_id for track in saved(tmp_path, content).tracks] == ["a/1", "a/2", "b/1", "b/2"]
    assert len(saved(tmp_path, content, id_column="none").tracks) == 1


def test_blank_trip_ids_make_no_gaps_that_were_recorded(tmp_path):
    trips = ["", "", "a", "a", "", "a", "", "", "b", "b", "b", ""]
    rows = [f"{van},{trip},{60 + at / 1e3},24" for at, trip in enumerate(trips) for van in "vw"]
    tracks = saved(tmp_path, "\n".join(["vehicle,trip,lat,lon", *rows])).tracks
    found = [(track.track_id, len(track)) for track in tracks if track.track_id.startswith("v")]
    assert found == [("v/", 2), ("v/a", 4), ("v/", 2), ("v/b", 3), ("v/", 1)]


def test_new_rows_say_whose_they_are(tmp_path):
    content = table("vehicle,plate,driver,event_id,speed,time,lat,lon", "7,AB12,Bo,{s},30,{t},{lat},24")
    assert filled(tmp_path, content).splitlines()[2].startswith(b"7,AB12,Bo,,,2024")


def test_of_two_positions_the_one_that_moves_is_the_track(tmp_path):
    rows = [f"60,24,{60 + at / 1e3},{24 + at / 1e3}" for at in range(20)]
    [track] = saved(tmp_path, "\n".join(["home_lat,home_lon,drone_lat,drone_lon", *rows])).tracks
    assert (track.lat[-1], track.lon[-1]) == (60.019, 24.019)


def test_fractions_of_a_second_take_the_files_decimal_mark(tmp_path):
    content = "Zeit;lat;lon\n21.05.2024 10:00:00;60,1;24\n21.05.2024 10:00:01;60,2;24\n"
    assert b"10:00:00,500;" in filled(tmp_path, content)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (f"{CLEAN}\nlon,lat,time\n-24.5,60.2,{iso(START_S + 40)}\n", "Line 5 begins another table"),
        (table("측정,lat,lon", "2024-05-21 오전 10:00:{s:02},{lat},24"), "can't be read.*`time_column`"),
        (table("Время;Широта;Долгота", "{t};{lat};24").encode("cp1251"), "`encoding`"),
        (table("time;lat;lon", "{t};{lat} N;24.5 O"), "Write E or W"),
    ],
)
def test_what_would_be_misread_is_refused(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        saved(tmp_path, content)


def test_an_id_on_the_first_row_only_holds_for_those_below(tmp_path):
    tracks = saved(tmp_path, "trip,lat,lon\nA,60,24\n,60.1,24\nB,61,24\n,61.1,24\n").tracks
    assert [(track.track_id, len(track)) for track in tracks] == [("A", 2), ("B", 2)]


@pytest.mark.parametrize(("name", "later_s"), [("kuljettaja", 1), ("courier_id", 9000)])
def test_an_unusual_id_column_is_found_in_a_file_listed_track_by_track(tmp_path, name, later_s):
    rows = [f"{START_S + 5 * at + van * later_s},{60 + van + at / 1e4},24,{van}" for van in (1, 2) for at in range(9)]
    assert [len(track) for track in saved(tmp_path, "\n".join([f"time,lat,lon,{name}", *rows])).tracks] == [9, 9]


def test_letters_that_mean_other_things_are_no_time_or_height(tmp_path):
    [track] = saved(tmp_path, "lat,lon,t,z\n60,24,21.5,9.8\n60.1,24,21.0,9.7\n60.2,24,21.2,9.8\n").tracks
    assert np.isnan([track.time_s, track.elevation_m]).all()
    [track] = saved(tmp_path, "y,x,t,z\n60,24,0,9\n60.1,24,5,8\n").tracks
    assert (track.time_s.tolist(), track.elevation_m.tolist()) == ([0, 5], [9, 8])


def test_a_last_line_that_is_only_short_is_a_point(tmp_path):
    content = "lat,time,lon\n60,1,24.499801\n60,2,24.499902\n60,3,24.5"
    assert len(saved(tmp_path, content).tracks[0]) == 3


def test_a_compass_track_is_no_id(tmp_path):
    rows = "".join(f"{60 + at / 1e4},24,{90 + at // 5}\n" for at in range(20))
    assert len(saved(tmp_path, f"lat,lon,track\n{rows}").tracks) == 1


def test_rows_that_lack_a_position_inside_a_gap_get_one(tmp_path):
    rows = [
        f"{START_S + at},{place},{90 + at}" for at, place in enumerate(["60,24", ",", "0,0", "NaN,NaN", "60.0004,24"])
    ]
    lines = filled(tmp_path, "\n".join(["time,lat,lon,hr", *rows])).decode().splitlines()
    assert lines[2:5] == [f"{START_S + at},60.000{at}000,24.0000000,9{at},true" for at in (1, 2, 3)]


def test_a_bad_row_is_noted_and_kept(tmp_path):
    recording = saved(tmp_path, f"{CLEAN}2024-05-21T10:00:30Z,ERR,-24.5\n")
    assert "line 4" in recording.notes[0]
    assert recording.to_bytes("csv").endswith(b"ERR,-24.5,false\n")


@pytest.mark.parametrize("last", ["2024-05-21T10:0", "2024-05-21T10:00:40Z,60.1", "2024-05-21T10:00:40Z,60.104,-2"])
def test_a_last_line_cut_short_is_no_point(tmp_path, last):
    recording = saved(tmp_path, CLEAN + last)
    assert (len(recording.tracks[0]), bool(recording.notes)) == (2, True)


def test_units_of_height_and_distance_become_metres(tmp_path):
    [track] = saved(tmp_path, "lat,lon,Altitude (ft),Distance\n60,24,1000,7.0\n60.009,24,1000,8.0\n").tracks
    assert (track.elevation_m[0], np.ptp(track.odometer_m)) == (304.8, 1000)


@pytest.mark.parametrize(
    ("content", "message", "options"),
    [
        ("lat,lon\n139.7,35.6\n139.8,35.6\n", "swapped.*`swap_axes`", {"swap_axes": True}),
        ("a,b\n35.6,139.7\n35.6,139.8\n", "'a', 'b'.*`lat_column`", {"lat_column": "A", "lon_column": "b"}),
        ("35.6,139.7\n35.6,139.8\n", "No row names.*`lat_column`", {"lat_column": "1", "lon_column": "2"}),
        (
            "time,lat,lon\nnoon,35.6,139.7\nlater,35.6,139.8\n",
            "'noon' at line 2.*`time_column`",
            {"time_column": "none"},
        ),
        (
            "time,lat,lon\n3/4/24 9:00,35.6,139.7\n3/4/24 9:01,35.6,139.8\n",
            "`date_order` to dmy",
            {"date_order": "mdy"},
        ),
    ],
)
def test_a_doubt_names_the_option_that_settles_it(tmp_path, content, message, options):
    with pytest.raises(InputError, match=message):
        saved(tmp_path, content)
    [track] = saved(tmp_path, filled(tmp_path, content, **options), **options).tracks
    assert (track.lat.tolist(), track.lon.tolist()) == ([35.6] * 3, [139.7, 139.75, 139.8])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (HEADER, "no rows"),
        ("date,time,lat,lon\n3/4/2024,9:00,60,24\n3/4/2024,9:01,61,24\n", "`date_order`"),
        ("time,lat,lon\n00:00.0,60,24\n00:20.0,61,24\n", "'00:00.0' at line 2 can't be read"),
        ("x,y\n385000,6672000\n", "WGS 84"),
        ("lat,lon\n60,17,24,94\n60,18,24,95\n", "both separator and decimal mark"),
        ("lat,lon\nnorth,east\n", "no positions that can be read.*line 2"),
        ("lat,lon\n1,2" + ",3" * 1000, "limit of 1,000"),
        ("Dear diary\n", "No latitude and longitude"),
    ],
)
def test_what_cannot_be_read_says_why(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        saved(tmp_path, content)


def test_a_row_from_an_unset_clock_keeps_its_place(tmp_path):
    [track] = saved(tmp_path, f"{HEADER}{FIRST}1970-01-01T00:00:00Z,60.101,-24.5\n{SECOND}").tracks
    assert (track.lat.tolist(), np.isnan(track.time_s).tolist()) == ([60.1, 60.101, 60.102], [False, True, False])


def test_rows_are_found_under_named_columns(tmp_path):
    (path := tmp_path / "sheet.csv").write_text('Labels\n\nLabel;Answer ID;note\nT;"a;1"\n;;\nF\n', "utf-16")
    rows = [(4, {"answer_id": "a;1", "label": "T"}), (6, {"answer_id": "", "label": "F"})]
    assert named_rows(path, ["answer_id", "label"], "sheet") == rows
    with pytest.raises(InputError, match="no header with the columns score"):
        named_rows(path, ["score"], "sheet")


@pytest.mark.parametrize("row", ["{t},{lat},24,é\r\n", '"{t}","{lat}","24","a,b"\n', " {t} ,{lat},24\n"])
def test_a_file_of_many_blocks_is_read_and_filled_like_a_short_one(tmp_path, row):
    lines = [row.format(t=iso(START_S + at), lat=f"{60 + at / 1e5:.5f}") for at in range(9000)]
    lines[5000:5000] = ["# battery changed\n", "time,lat,lon,note\n"]
    recording = saved(tmp_path, "".join(["time,lat,lon,note\n", *lines]))
    [track] = recording.tracks
    assert (track.time_s - START_S).tolist() == list(range(9000))
    output = recording.to_bytes("csv", [[bridge(track, at, count=1) for at in (4095, 8998)]]).decode().splitlines()
    assert [number for number, line in enumerate(output) if "true" in line] == [4097, 9003]
    kept = [line.removesuffix(",false").rstrip(",") for line in output[1:] if "true" not in line]
    assert kept == [line.rstrip("\r\n") for line in lines]
