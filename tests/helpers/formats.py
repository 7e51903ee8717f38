"""Small track files written without the code under test, and insertions for them."""

import io
import struct
from datetime import UTC, datetime

import fitdecode
import numpy as np

from groundway.tracks.reading import read_track
from groundway.tracks.track import Insertion

START_S = 1_716_285_600  # 2024-05-21T10:00:00Z
METRE = 1 / 111_195.08  # in degrees of latitude, or of longitude on the equator
FIT_EPOCH_S = 631_065_600


def iso(time_s):
    return datetime.fromtimestamp(time_s, UTC).isoformat().replace("+00:00", "Z")


def saved(folder, content, name="track.dat", **options):
    """The recording of a file with this content."""
    path = folder / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return read_track(path, **options)


def bridge(track, start, end=None, count=3, east_m=0.0):
    """Evenly timed points from one point to another, by way of a corner `east_m` off the straight line."""
    end = start + 1 if end is None else end
    arrays = (track.lat, track.lon, track.time_s, track.elevation_m)
    lat, lon, time_s, elevation_m = (np.linspace(values[start], values[end], count + 2)[1:-1] for values in arrays)
    lon += east_m * METRE * (1 - np.abs(np.linspace(-1, 1, count + 2)[1:-1]))
    return Insertion(start, end, lat, lon, time_s, elevation_m)


def refilled(recording, insertions, name=None):
    """Write beside the input, and read the result."""
    path = recording.path.with_name(name or f"out-{recording.output_name()}")
    recording.write(path, insertions)
    return read_track(path)


def gpx(points, *, head='version="1.1" xmlns="http://www.topografix.com/GPX/1/1"', before="", track=""):
    body = f"{before}<trk>{track}<trkseg>{points}</trkseg></trk>"
    return f'<?xml version="1.0" encoding="UTF-8"?>\n<gpx {head}>{body}</gpx>\n'


def trkpts(count, inside="", start=0):
    return "".join(
        f'\n <trkpt lat="{60 + at / 1000:.3f}" lon="24.5">'
        f"<ele>{at}</ele><time>{iso(START_S + 10 * at)}</time>{inside}</trkpt>"
        for at in range(start, start + count)
    )


def ride(odometer, *, logs_through_gap):
    """Rows of (second, lat or None, distance, heart rate): 900 m north, with no fix from 300 m to 600 m.

    The true way across is 500 m: `bridge(track, 30, east_m=200)`. Fixes are 1 s apart, and the gap lasts 50 s.
    """
    counts = {
        "stalled": lambda second: 300 + 10 * max(second - 80, 0),
        "straight": lambda second: 300 if second < 80 else 600 + 10 * (second - 80),
        "late": lambda second: 300 + 10 * max(second - 80, 0) + 300 * (second >= 82),
        "sensor": lambda second: 300 + 10.4 * (min(second, 80) - 30) + 10 * max(second - 80, 0),
    }
    rows = []
    for second in range(111):
        lat = 0.001 + 10 * (second if second <= 30 else second - 20) * METRE
        if logs_through_gap or not 30 < second < 80:
            distance = 10 * second if second <= 30 else counts[odometer](second)
            rows.append((second, None if 30 < second < 80 else lat, distance, 100 + second))
    return rows


def laps_of(rows, starts):
    """Rows of (first second, last second, distance), as the device would total them."""

    def count(second):
        return [distance for at, _, distance, _ in rows if at <= second][-1]

    edges = [*starts, rows[-1][0]]
    return [(start, end, count(end) - count(start)) for start, end in zip(starts, edges[1:], strict=True)]


def tcx(rows, lap_starts=(0,)):
    def point(second, lat, distance, heart_rate):
        place = f"<Position><LatitudeDegrees>{lat}</LatitudeDegrees><LongitudeDegrees>10</LongitudeDegrees></Position>"
        return (
            f"\n<Trackpoint><Time>{iso(START_S + second)}</Time>{place if lat else ''}"
            f"<DistanceMeters>{distance}</DistanceMeters><HeartRateBpm><Value>{heart_rate}</Value></HeartRateBpm>"
            "<Extensions><x:TPX><x:Watts>200</x:Watts></x:TPX></Extensions></Trackpoint>"
        )

    laps = "".join(
        f'<Lap StartTime="{iso(START_S + start)}"><TotalTimeSeconds>{end - start}</TotalTimeSeconds>'
        f"<DistanceMeters>{total}</DistanceMeters><Calories>9</Calories>"
        f"<Track>{''.join(point(*row) for row in rows if start <= row[0] < end + (end == rows[-1][0]))}</Track>"
        f"<Extensions><x:LX><x:AvgSpeed>{total / (end - start)}</x:AvgSpeed></x:LX></Extensions></Lap>"
        for start, end, total in laps_of(rows, lap_starts)
    )
    return (
        '<TrainingCenterDatabase xmlns="http://www.garmin.com/xmlschemas/TrainingCenterDatabase/v2" '
        'xmlns:x="http://www.garmin.com/xmlschemas/ActivityExtension/v2">'
        f'<Activities><Activity Sport="Biking"><Id>{iso(START_S)}</Id>{laps}</Activity></Activities>'
        "</TrainingCenterDatabase>"
    )


def fit(rows, lap_starts=(0,), *, order="<", compressed=False, stops=(), sessions=((0, 2),)):
    """`stops` are pairs of second and trigger (0 by hand, 1 automatic); `sessions` of first second and sport."""
    zero = START_S - FIT_EPOCH_S
    base_types = {"B": 0x02, "H": 0x84, "i": 0x85, "I": 0x86}

    def message(kind, fields, head=0):
        slots = b"".join(bytes([number, struct.calcsize(code), base_types[code]]) for number, code, _ in fields)
        definition = bytes([0x40, 0, order == ">"]) + struct.pack(f"{order}HB", kind, len(fields)) + slots
        return definition + bytes([head]) + b"".join(struct.pack(order + code, round(at)) for _, code, at in fields)

    body, last = message(0, [(0, "B", 4), (1, "H", 255)]), -99
    for second, lat, distance, heart_rate in rows:
        place = [(0, "i", lat * 2**31 / 180), (1, "i", 10 * 2**31 / 180)] if lat else []
        fields = [*place, (5, "I", distance * 100), (3, "B", heart_rate), (200, "H", 1234)]
        if compressed and second - last < 32:
            body += message(20, fields, 0x80 | (zero + second) % 32)
        else:
            body += message(20, [(253, "I", zero + second), *fields])
        for trigger in [trigger for at, trigger in stops if at == second]:
            body += message(21, [(253, "I", zero + second), (0, "B", 0), (1, "B", 4), (3, "I", trigger)])
        last = second
    for kind, speed, starts in ((19, 13, lap_starts), (18, 14, [start for start, _ in sessions])):
        for start, end, total in laps_of(rows, starts):
            fields = [(253, "I", zero + end), (2, "I", zero + start), (9, "I", total * 100)]
            fields += [(speed, "H", total / (end - start) * 1000)]
            body += message(kind, fields + ([(5, "B", dict(sessions)[start])] if kind == 18 else []))
    data = struct.pack("<BBHI4s", 12, 0x10, 100, len(body), b".FIT") + body
    return data + struct.pack("<H", fitdecode.utils.compute_crc(data))


def decoded_fit(data):
    """Each message as (name, values), by an independent decoder that insists on the checksum."""
    checks = {"check_crc": fitdecode.CrcCheck.RAISE, "error_handling": fitdecode.ErrorHandling.RAISE}
    with fitdecode.FitReader(io.BytesIO(data), **checks) as reader:
        return [
            (frame.name, {field.name: field.value for field in frame.fields if field.value is not None})
            for frame in reader
            if frame.frame_type == fitdecode.FIT_FRAME_DATA
        ]


def named(messages, name):
    return [values for kind, values in messages if kind == name]
