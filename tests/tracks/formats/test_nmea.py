from functools import reduce

import pytest

from helpers.formats import iso, saved


def log(*bodies, line="${}*{:02X}\r\n"):
    return "".join(line.format(body, reduce(lambda total, byte: total ^ byte, body.encode(), 0)) for body in bodies)


def rmc(clock, status="A", date="311224"):
    return f"GNRMC,{clock},{status},3330.000,S,07015.000,W,10.0,0,{date},,"


def gga(clock, quality=1):
    return f"GPGGA,{clock},3330.000,S,07015.000,W,{quality},05,1.6,209.8,M,-34.2,M,,"


@pytest.mark.parametrize(
    "line", ["${}*{:02X}\r\n", "${}\n", "NMEA,${}*{:02X},1735689598000\n", "12:00:01 ${}*{:02X}\n"]
)
def test_sentences_of_one_moment_merge_and_dates_carry_over_midnight(tmp_path, line):
    recording = saved(tmp_path, log(gga("235958"), gga("235959"), rmc("235959"), gga("000000.50"), line=line))
    [track] = recording.tracks
    assert list(map(iso, track.time_s)) == [
        "2024-12-31T23:59:58Z",
        "2024-12-31T23:59:59Z",
        "2025-01-01T00:00:00.500000Z",
    ]
    assert (track.lat[1], track.lon[1], track.elevation_m[1]) == (-33.5, -70.25, 209.8)
    assert b"<gpxtpx:speed>5.144<" in recording.to_bytes("gpx")


def test_void_and_damaged_sentences_give_no_position(tmp_path):
    content = log(rmc("100000"), rmc("100001", "V"), gga("100002", 0), rmc("100003"))
    recording = saved(tmp_path, content + log(rmc("100004")).replace("3330", "3930") + log(rmc("100005"))[:35])
    assert (recording.tracks[0].time_s % 60).tolist() == [0, 3]
    assert recording.notes[0].endswith("skipped: 2.")


def test_a_log_without_dates_says_so(tmp_path):
    recording = saved(tmp_path, log(gga("000001"), gga("000002")))
    assert (recording.tracks[0].time_s.tolist(), "no dates" in recording.notes[0]) == ([1, 2], True)
