import pytest

from groundway.core.errors import InputError
from groundway.tracks.points import PointRow, read_points


def points(folder, content):
    (folder / "points.csv").write_bytes(content.encode("utf-16"))
    return read_points(folder / "points.csv")


def test_a_spreadsheet_export_is_read_with_its_other_columns(tmp_path):
    rows = points(
        tmp_path, "Sites\n\nName;Longitude;Latitude;Distance_m\nTöölö;24,9;60,1;1.200\n;;;\nNull Island;0;0;\n"
    )
    assert list(rows) == [
        PointRow(4, 60.1, 24.9, 1200, {"Name": "Töölö"}, decimal_mark=","),
        PointRow(6, 0, 0, None, {"Name": "Null Island"}, decimal_mark=","),
    ]


def test_a_retyped_header_and_a_row_of_dashes_for_units_change_nothing(tmp_path):
    rows = points(tmp_path, "Lat,Lon,Distance M\n-,-,-\n60.1,24.9,300\n")
    assert [(row.lat, row.lon, row.distance_m) for row in rows] == [(60.1, 24.9, 300)]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (",24,", "latitude is missing"),
        ("60,east,", "longitude 'east' is not a number"),
        ("95,24,", "not on Earth"),
        ("60,24,-5", "distance '-5'"),
        ("60,24,10 min", "distance '10 min'"),
    ],
)
def test_a_bad_row_has_its_reason_and_stops_no_other(tmp_path, row, message):
    bad, good = points(tmp_path, f"lat,lon,distance_m\n{row}\n60,24,1.5 km\n")
    assert message in bad.error
    assert (bad.lat, good.error, good.distance_m) == (None, None, 1500)


def test_rows_of_units_and_totals_are_no_points_but_a_place_called_total_is(tmp_path):
    rows = points(tmp_path, "name,lat,lon\n,(deg),(deg)\nEsso,10,20\nShell,11,21\nTotal,12,22\nTotal,33,63\n")
    assert [row.lat for row in rows] == [10, 11, 12]


def test_rows_keep_their_order_across_chunks(tmp_path):
    rows = points(tmp_path, "lat,lon,n\n" + "".join(f"60,24,{at}\n" for at in range(4500)))
    assert [int(row.columns["n"]) for row in rows] == list(range(4500))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a,b\n1,2\n", "`lat_column`"),
        ("lat,lon\n", "no rows"),
        ("lat,lon\n139,35\n139,36\n", "`swap_axes`"),
        ("<gpx/>", "GPX"),
    ],
)
def test_a_fault_of_the_whole_file_raises_at_once(tmp_path, content, message):
    with pytest.raises(InputError, match=rf"points\.csv: .*{message}"):
        points(tmp_path, content)
