"""Files that once were read with confidence, and wrongly."""

import struct

import fitdecode
import numpy as np
import pytest
from lxml import etree

from helpers.formats import FIT_EPOCH_S, METRE, START_S, bridge, decoded_fit, gpx, iso, named, refilled, saved, trkpts

DAY_S = 86_400
FORMATS = ["csv", "gpx", "tcx", "fit", "geojson", "kml"]


def north(at):
    return f"{60 + 10 * at * METRE:.7f}"


def table(header, row, count=40):
    """A ride north, with a fix every 10 m and 2 s. `row` makes the other cells of each."""
    return "\n".join([f"lat,lon,{header}", *(f"{north(at)},24,{row(at)}" for at in range(count))])


def moment(at, hours=0):
    return iso(START_S + 2 * at + hours * 3600)[:-1]


@pytest.mark.parametrize(
    ("name", "cell"),
    [
        ("Track (deg)", lambda at: 89 + at % 3),
        ("Track [°]", lambda at: 1 + at // 20),
        ("Trip (kilometres)", lambda at: at // 10),
        ("Trip (km)", lambda at: at // 10),
        ("Trip", lambda at: at // 10 / 10),
        ("device", lambda at: ["gps", "WiFi"][at % 2]),
        ("device", lambda at: ["gps", "network"][at // 20]),
        ("tracker", lambda at: ["internal", "external"][at // 5 % 2]),
    ],
)
def test_a_reading_does_not_split_a_ride(tmp_path, name, cell):
    assert len(saved(tmp_path, table(f"time,{name}", lambda at: f"{moment(at)},{cell(at)}")).tracks) == 1


@pytest.mark.parametrize(
    ("name", "cell"),
    [("Trip", lambda at: at // 20), ("device_id", lambda at: at % 2), ("vehicle", lambda at: "ab"[at % 2])],
)
def test_an_id_still_does(tmp_path, name, cell):
    assert len(saved(tmp_path, table(f"time,{name}", lambda at: f"{moment(at)},{cell(at)}")).tracks) == 2


@pytest.mark.parametrize(
    "count",
    [
        lambda at: at // 100,
        lambda at: 4711 + (at + 37) // 100,
        lambda at: at // 161,
        lambda at: at // 10,
        lambda at: at // 100 % 3,
        lambda at: at // 30,
    ],
    ids=["km", "km, never reset", "miles", "tenths", "reset on the way", "minutes"],
)
@pytest.mark.parametrize("vehicles", ["a", "ab"])
def test_nor_does_a_trip_meter_in_whole_numbers(tmp_path, count, vehicles):
    kept = [*range(190), *range(215, 500)]  # it ticks in a dropout too
    rows = (f"{north(at)},{24 + ord(van)},{moment(at)},{van},{count(at)}" for at in kept for van in vehicles)
    recording = saved(tmp_path, "\n".join(["lat,lon,time,vehicle,Trip", *rows]))
    assert [(track.track_id, len(track)) for track in recording.tracks] == [(van, len(kept)) for van in vehicles]


def test_trips_of_a_kilometre_with_stops_between_stay_trips(tmp_path):
    content = table("time,Trip", lambda at: f"{moment(at, at // 100)},{at // 100}", count=400)
    assert [track.track_id for track in saved(tmp_path, content).tracks] == ["0", "1", "2", "3"]


def in_two(text):
    return text.replace("T", ",")


ZONED = {
    "LOCAL DATE,LOCAL TIME,UTC DATE,UTC TIME": lambda at: in_two(f"{moment(at, -11)},{moment(at)}"),
    "Local time,Time (UTC)": lambda at: f"{moment(at, 2)},{moment(at)}",
    "timestamp,utc": lambda at: f"{moment(at, 2)},{moment(at)}",
    "time_z": moment,
    "Date (Z),Time (Z)": lambda at: in_two(moment(at)),
    "time,time_z": lambda at: f"{moment(at, 2)},{moment(at)}",
    "time_local,timeZ,acc_z": lambda at: f"{moment(at, 2)},{moment(at)},9.81",
    "time,utctime": lambda at: f"{moment(at, 2)},{moment(at)}",
    "TIMESTAMPUTC": moment,
    "time,zone": lambda at: f"{moment(at)},Z",
    "time,unix": lambda at: f"{moment(at, 2)},{START_S + 2 * at}",
    "Date,Time,UTC Time": lambda at: f"{in_two(moment(at, -10.5))},{moment(at)[11:]}",
    "gps_time,server_time_utc": lambda at: f"{moment(at, 2)},{moment(at + 3)}",
    "Time (UTC+2)": lambda at: moment(at, 2),
    '"Date Time, GMT-05:00"': lambda at: moment(at, -5),
    "gps_time_local,epoch": lambda at: f"{moment(at, 2)},{START_S + 2 * at}",
    "Zeit (MESZ)": lambda at: moment(at, 2),
    "Time (Eastern Time)": lambda at: moment(at, -4),
    "Time (CEST)": lambda at: moment(at, 2),
    "Date,Time (Europe/Helsinki)": lambda at: in_two(moment(at, 3)),
    "time,timezone": lambda at: f"{moment(at, 2)},Europe/Paris",
    "time,UTC offset": lambda at: f"{moment(at, 5.5)},+05:30" if at < 20 else f"{moment(at, -1)},-60",
    "Date,Time,AM/PM,tz": lambda at: f"{in_two(moment(at, -8))},PM,+04:00",
}


@pytest.mark.parametrize("header", ZONED)
def test_a_zone_is_found_wherever_the_table_gives_it(tmp_path, header):
    recording = saved(tmp_path, table(header, ZONED[header]))
    assert (recording.tracks[0].time_s - START_S).tolist() == list(range(0, 80, 2))
    assert not recording.notes
    [track] = refilled(recording, [[bridge(recording.tracks[0], 3, count=1)]]).tracks
    assert (track.time_s[3:6] - START_S).tolist() == [6, 7, 8]


@pytest.mark.parametrize("name", ["timestamptz", "time_outcome", "mgmt_time", "time_zoned"])
def test_letters_inside_a_word_name_no_zone(tmp_path, name):
    recording = saved(tmp_path, table(name, lambda at: moment(at, 2)), timezone="+02:00")
    assert recording.tracks[0].time_s[0] == START_S


@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize("start_h", [1.5, 2.5, 13.5, 13.9])
def test_a_twelve_hour_clock_runs_on(tmp_path, start_h, step):
    times = [START_S + start_h * 3600 + 180 * at for at in range(40)]
    texts = [f"{iso(at)[:10]} {int(iso(at)[11:13]) % 12 or 12:02}{iso(at)[13:19]}" for at in times]
    head, *rows = table("time", texts.__getitem__).splitlines()
    recording = saved(tmp_path, "\n".join([head, *rows[::step]]))
    assert recording.tracks[0].time_s.tolist() == times
    [track] = refilled(recording, [[bridge(recording.tracks[0], 38, count=1)]]).tracks
    assert track.time_s[-2] == times[-1] - 90


def test_mornings_on_two_days_stay_mornings(tmp_path):
    times = [START_S + 60 * at + DAY_S * (at >= 20) for at in range(40)]
    assert saved(tmp_path, table("time", lambda at: iso(times[at]))).tracks[0].time_s.tolist() == times


def listed(folder, format, order, time_of=lambda at: START_S + 2 * at):
    """The ride's fixes in this order, with a heart rate that numbers them."""
    if format == "kml":
        body = "".join(f"<when>{iso(time_of(at))}</when><coord>24 {north(at)} 0</coord>" for at in order)
        return saved(folder, f"<kml><Placemark><Track>{body}</Track></Placemark></kml>")
    # Written under times that rise, which are then replaced.
    rows = (f"{iso(START_S - DAY_S + row)},{north(at)},24,{100 + at}" for row, at in enumerate(order))
    data = saved(folder, "\n".join(["time,lat,lon,hr", *rows])).to_bytes(format)
    spell = (lambda s: struct.pack("<I", s - FIT_EPOCH_S)) if format == "fit" else (lambda s: iso(s).encode())
    for row, at in enumerate(order):
        data = data.replace(spell(START_S - DAY_S + row), spell(time_of(at)))
    return saved(
        folder, data[:-2] + struct.pack("<H", fitdecode.utils.compute_crc(data[:-2])) if format == "fit" else data
    )


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize(
    "order", [[*range(10), *range(20, 40), *range(10, 20)], range(39, -1, -1)], ids=["late", "back"]
)
def test_points_are_taken_in_the_order_of_their_times(tmp_path, format, order):
    recording = listed(tmp_path, format, order)
    [track] = recording.tracks
    assert (track.time_s - START_S).tolist() == list(range(0, 80, 2))
    filled = refilled(recording, [[bridge(track, 9, count=1), bridge(track, 19, count=1)]])
    assert (np.diff(filled.tracks[0].lat) > 0).all()
    assert np.flatnonzero(filled.tracks[0].filled).tolist() == [10, 21]
    if format != "kml":
        frame = filled.to_geodataframe()
        assert frame["hr" if "hr" in frame else "heart_rate"].dropna().tolist() == list(range(100, 140))


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("days", [1, -31, 7168])
def test_a_few_wrong_dates_are_set_right(tmp_path, format, days):
    recording = listed(tmp_path, format, range(40), lambda at: START_S + 2 * at + days * DAY_S * (at in (5, 6, 8, 30)))
    assert (recording.tracks[0].time_s - START_S).tolist() == list(range(0, 80, 2))
    assert "wrong date" in recording.notes[0]


@pytest.mark.parametrize(
    ("order", "wrong", "days"),
    [
        (range(40), (0, 1), -7168),
        (range(40), (37, 38, 39), 1),
        ([5, 30, *range(5), *range(6, 30), *range(31, 40)], (5, 30), -31),
        ([*range(5), *range(6, 30), *range(31, 40), 5, 30], (5, 30), 2920),
    ],
    ids=["at the start", "at the end", "sorted to the start", "sorted to the end"],
)
def test_so_are_those_at_either_end(tmp_path, order, wrong, days):
    recording = listed(tmp_path, "csv", order, lambda at: START_S + 2 * at + days * DAY_S * (at in wrong))
    assert (recording.tracks[0].time_s - START_S).tolist() == list(range(0, 80, 2))


def test_a_time_that_is_wholly_wrong_is_dropped_and_its_point_stays(tmp_path):
    [track] = listed(tmp_path, "gpx", range(40), lambda at: START_S + 2 * at + 12_345_678 * (at == 7)).tracks
    assert (np.flatnonzero(np.isnan(track.time_s)).tolist(), (np.diff(track.lat) > 0).all()) == ([7], True)


def test_a_parked_trackers_report_on_the_next_day_keeps_its_date(tmp_path):
    content = table("time", lambda at: START_S + 2 * at) + f"\n{north(39)},24,{START_S + DAY_S + 400}"
    assert saved(tmp_path, content).tracks[0].time_s[-1] == START_S + DAY_S + 400


def test_days_of_one_commute_listed_out_of_order_keep_their_dates(tmp_path):
    times = [START_S + day * DAY_S + 2 * at for day in (0, 4, 1, 2, 3, 5) for at in range(10)]
    rows = [f"{time},{north(at % 10)},24" for at, time in enumerate(times)]
    assert saved(tmp_path, "\n".join(["time,lat,lon", *rows])).tracks[0].time_s.tolist() == sorted(times)


@pytest.mark.parametrize(
    ("dated_by", "fields"),
    [
        (162, {"f253": START_S - FIT_EPOCH_S, "f1": 70}),
        (160, {"f253": 75, "f6": START_S - FIT_EPOCH_S + 5}),
        (0, {"f4": START_S - FIT_EPOCH_S}),
    ],
    ids=["timestamp_correlation", "gps_metadata", "time_created"],
)
def test_a_cameras_count_since_power_on_gets_its_date(tmp_path, dated_by, fields):
    def message(kind, **fields):
        slots = b"".join(bytes([int(name[1:]), 4, 0x86]) for name in fields)
        return (
            struct.pack("<BBBHB", 0x40, 0, 0, kind, len(fields))
            + slots
            + struct.pack(f"<x{len(fields)}I", *fields.values())
        )

    body = b"".join(message(20, f253=70 + 10 * at, f0=7 * 10**8 + 9000 * at, f1=10**8) for at in range(3))
    body += message(dated_by, **fields)
    data = struct.pack("<BBHI4s", 12, 0x10, 100, len(body), b".FIT") + body
    recording = saved(tmp_path, data + struct.pack("<H", fitdecode.utils.compute_crc(data)))
    assert (recording.tracks[0].time_s - START_S).tolist() == [0, 10, 20]
    assert ["file's creation" in note for note in recording.notes] == [True] * (dated_by == 0)
    records = named(decoded_fit(recording.to_bytes("fit", [[bridge(recording.tracks[0], 0, count=1)]])), "record")
    assert [record["timestamp"] for record in records] == [70, 75, 80, 90]


@pytest.mark.parametrize(
    ("sport", "tag", "other"), [("trail_running", "RunCadence", "Cadence"), ("ride", "Cadence", "RunCadence")]
)
def test_power_and_cadence_are_written_where_importers_look(tmp_path, sport, tag, other):
    sensors = "<extensions><cad>88</cad><watts>250</watts></extensions>"
    as_tcx = saved(tmp_path, gpx(trkpts(2, sensors), track=f"<type>{sport}</type>")).to_bytes("tcx")
    tree = etree.fromstring(as_tcx)
    assert (tree.findtext(f".//{{*}}{tag}"), tree.findtext(f".//{{*}}{other}")) == ("88", None)
    assert etree.fromstring(saved(tmp_path, as_tcx).to_bytes("gpx")).findtext(".//{*}extensions/{*}power") == "250"
