import numpy as np
import pytest

from groundway.core.errors import InputError
from groundway.tracks.options import ReadOptions
from groundway.tracks.tables.times import read_times

from helpers.formats import START_S, iso, saved

# 10:00:00 UTC, and the same notation 14 hours and 5 seconds later.
NOTATIONS = [
    ("2024-05-21T10:00:00Z", "2024-05-22T00:00:05Z"),
    ("2024-05-21 12:00:00.000+02:00", "2024-05-22 02:00:05.000+02:00"),
    ("2024-05-21 04:30:00 -0530", "2024-05-21 18:30:05 -0530"),
    ("2024-05-21T12:00:00+02:00[Europe/Paris]", "2024-05-22T02:00:05+02:00[Europe/Paris]"),
    ("2024/05/21 12:00:00 CEST", "2024/05/22 02:00:05 CEST"),
    ("2024:05:21 10:00:00,0", "2024:05:22 00:00:05,0"),
    ("20240521T100000Z", "20240522T000005Z"),
    ("20240521100000", "20240522000005"),
    ("21.05.24 10:00", "22.05.24 00:00:05"),
    ("5/21/2024 10:00:00 AM", "5/22/2024 12:00:05 AM"),
    ("21-May-2024 10:00:00", "22-May-2024 00:00:05"),
    ("May 21, 2024 at 10:00:00\u202fam", "May 22, 2024 at 12:00:05\u202fam"),
    ("Tue, 21 May 2024 10:00:00 GMT", "Wed, 22 May 2024 00:00:05 GMT"),
    ("Tue May 21 13:00:00 GMT+03:00 2024", "Wed May 22 03:00:05 GMT+03:00 2024"),
    ("10:00:00 21/05/2024", "00:00:05 22/05/2024"),
    ("1716285600", "1716336005"),
    ("1716285600.00", "1716336005.00"),
    ("1716285600000", "1716336005000"),
    ("1716285600000000", "1716336005000000"),
]


def times(*cells, **options):
    return read_times(cells, ReadOptions(**options))


@pytest.mark.parametrize(("cell", "later"), NOTATIONS)
def test_each_notation_is_read_and_written_again(cell, later):
    column = times(cell, later)
    assert (column.seconds - START_S).tolist() == [0, 50_405]
    assert column.spelled(START_S + 50_405, 0, 0) == later
    assert times(cell, column.spelled(START_S + 0.125, 3, 0)).seconds[1] == pytest.approx(START_S + 0.125, abs=1e-4)


def test_spreadsheet_day_numbers_are_local_times():
    column = times("45433.5", "45433.5001157407", timezone="Europe/Paris")
    assert (column.seconds - START_S).tolist() == [0, 10]
    assert column.spelled(START_S + 5, 0, 0) == "45433.5000578704"


def test_times_of_day_run_on_past_midnight():
    assert np.diff(times("23:59:58", "23:59:59.5", "0:00:01").seconds).tolist() == [1.5, 1.5]


def test_packed_times_of_day_are_told_from_a_count_of_seconds():
    packed = [f"10{at // 60:02}{at % 60:02}" for at in range(0, 200, 5)]
    for cells in (packed, [str(at) for at in range(100_000, 100_200, 5)]):
        assert set(np.diff(times(*cells).seconds)) == {5}


def test_a_midnight_settles_day_and_month():
    assert iso(times("03/04/2024 23:59", "04/04/2024 00:00").seconds[0]) == "2024-04-03T23:59:00Z"
    assert iso(times("03/04/2024 23:59", "03/05/2024 00:00").seconds[0]) == "2024-03-04T23:59:00Z"


def test_the_hour_that_comes_twice_is_told_by_the_order_of_rows(tmp_path):
    rows = [f"2024-10-27 03:{minute % 60:02},{60 + minute / 1e3},24" for minute in range(0, 120, 5)]
    content = "\n".join(["time,lat,lon", *rows])
    for text in (content, "\n".join(["time,lat,lon", *rows[::-1]])):
        assert set(np.diff(saved(tmp_path, text, timezone="Europe/Helsinki").tracks[0].time_s)) == {300}
    unaided = saved(tmp_path, content)
    assert "taken as UTC" in unaided.notes[0]
    assert "`timezone` if summer time ended" in unaided.notes[1]
    assert (np.diff(unaided.tracks[0].lat) > 0).all()


@pytest.mark.parametrize("option", ["timezone", "date_order", "time_unit", "encoding"])
def test_an_unknown_setting_is_named(option):
    with pytest.raises(InputError, match=f"`{option}` 'mars'"):
        ReadOptions(**{option: "mars"})
