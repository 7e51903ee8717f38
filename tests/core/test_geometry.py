import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyproj import Geod

from groundway.core.errors import InputError
from groundway.core.geo.frame import Box, Frame
from groundway.core.geo.lines import cut, distances_along, distances_to_line
from groundway.core.geo.sphere import LatLon, bearing_deg, compass, distance_m, great_circle, parse_point, steps_m


@given(st.floats(-75, 75), st.floats(-180, 180), st.floats(0, 360))
def test_the_plane_agrees_with_the_ellipsoid_anywhere(lat, lon, azimuth):
    far_lon, far_lat, _ = Geod(ellps="WGS84").fwd(lon, lat, azimuth, 2000)
    frame = Frame(LatLon(lat, lon))
    xy = frame.to_xy(far_lat, far_lon)
    assert np.hypot(*xy) == pytest.approx(2000, rel=1e-3)
    assert distance_m(*frame.to_lat_lon(xy), far_lat, far_lon) < 1e-3


def test_a_box_across_the_antimeridian_stays_small():
    box = Box.around([-17, -17], [179.99, -179.99], 100)
    assert box.area_km2 < 1
    assert [half.east for half in box.halves()] == pytest.approx([180, -179.989], abs=1e-3)
    assert box.contains(-17, -179.995) and not box.contains(-17, 0)
    assert box.covers(Box.around(-17, -179.995, 10))


def test_a_great_circle_is_as_long_as_the_distance_and_bends_to_the_pole():
    london, tokyo = LatLon(51.5, -0.1), LatLon(35.7, 139.7)
    lat, lon = great_circle(london, tokyo, 200)
    assert steps_m(lat, lon).sum() == pytest.approx(distance_m(*london, *tokyo))
    assert lat.max() > 70
    assert compass(bearing_deg(*london, *tokyo)) == "northeast"


def test_points_are_read_as_people_type_them():
    assert parse_point(" -33.86, 151.21") == parse_point("(−33.86,151.21)") == (-33.86, 151.21)
    assert parse_point("Main Street, 5") is None
    with pytest.raises(InputError, match="latitude"):
        parse_point("151.21,-33.86")


def test_cutting_and_measuring_a_line():
    corner = np.array([[0.0, 0], [10, 0], [10, 10]])
    assert cut(corner, 4, 13).tolist() == [[4, 0], [10, 0], [10, 3]]
    assert distances_along(corner).tolist() == [0, 10, 20]
    assert distances_to_line(np.array([[5.0, 2], [13, 14]]), corner).tolist() == [2, 5]
