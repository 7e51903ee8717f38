import inspect
import math

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from groundway.api.brief import brief
from groundway.core.errors import InputError, LimitError, OutsideMapError
from groundway.maps.sources import open_map
from groundway.places.briefs.brief import Brief
from groundway.places.briefs.options import BriefOptions
from groundway.places.catchments.filling import filled_area

from helpers.osm import Sketch
from helpers.places import audited, brief_at, warned, write_raster


def road_m(result):
    return result.to_dict()["road_length_m"]


def test_a_straight_street_gives_a_stadium(tmp_path):
    sketch = Sketch()
    sketch.street((-1000, 0), (1000, 0))
    fields = brief_at(sketch, tmp_path, 100, 10, distance_m=300).to_dict()
    assert fields["road_length_m"] == 600
    assert fields["indicators"]["catchment_area_m2"] == pytest.approx(600 * 60 + math.pi * 30**2, rel=0.005)
    assert fields["start"]["moved_m"] == 10


@pytest.mark.parametrize("bulge_m", [300, 2000])
def test_a_street_with_both_ends_in_reach_is_cut_unless_published(tmp_path, bulge_m):
    sketch = Sketch()
    sketch.street((-50, 0), (0, 0), (100, 0), (150, 0))
    # Three ways, which OSMnx merges into one street.
    sketch.street((0, 0), (0, bulge_m))
    sketch.street((100, bulge_m), (0, bulge_m), highway="footway")
    sketch.street((100, bulge_m), (100, 0))
    assert road_m(brief_at(sketch, tmp_path, 0, 0, distance_m=200)) == 200 + 200 + 100
    whole = brief_at(sketch, tmp_path, 0, 0, distance_m=200, published=True)
    assert road_m(whole) == pytest.approx(200 + 2 * bulge_m + 100, abs=1)


def test_the_published_start_is_a_junction_and_not_where_two_ways_meet(tmp_path):
    sketch = Sketch()
    sketch.street((0, 0), (300, 0))
    sketch.street((300, 0), (900, 0))
    result = brief_at(sketch, tmp_path, 290, 0, distance_m=100, published=True)
    assert road_m(result) == 100
    assert warned(result, "moved 290 m")


def test_minutes_become_metres_at_the_walkers_speed_and_a_wheelchair_takes_no_steps(tmp_path):
    sketch = Sketch()
    sketch.street((-3000, 0), (0, 0), (100, 0))
    sketch.street((100, 0), (110, 0), highway="steps")
    sketch.street((110, 0), (3000, 0))
    walkers = [{}, {"speed_m_min": 50}, {"walker": "older"}, {"walker": "wheelchair"}]
    assert [road_m(brief_at(sketch, tmp_path, 0, 0, minutes=5, **each)) for each in walkers] == [800, 500, 600, 400]
    with pytest.raises(InputError, match="twice"):
        brief_at(sketch, tmp_path, 0, 0, minutes=5, distance_m=400)


def test_a_climb_makes_the_walk_longer_than_the_same_way_down(tmp_path):
    sketch = Sketch()
    sketch.street((0, -2000), (0, -500), (0, 0), (0, 500), (0, 2000))
    sketch.node((0, 500), amenity="cafe")
    sketch.node((0, -500), amenity="bank")
    rising_northward = np.tile(np.arange(200, 0, -1, dtype="float32")[:, None] * 3.34, (1, 200))  # by one in ten
    hill = write_raster(tmp_path / "hill.tif", rising_northward, 10.97, 48.03, 0.0003)
    result = brief_at(sketch, tmp_path, 0, 0, elevation=hill)
    walks = result.to_dict()["nearest"]["walk_m"]
    assert (walks["cafe"], walks["bank"]) == pytest.approx((500 * np.exp(0.35), 500), rel=0.02)  # Tobler's function
    with pytest.raises(InputError, match=r"heights of hill\.tif"):  # the map alone would give 500 m to both
        Brief.from_dict(result.to_dict()).places_near(open_map(tmp_path / "sketch.osm"), 1000)


def test_parallel_ways_between_two_nodes_do_not_add_up(tmp_path):
    sketch = Sketch()
    sketch.street((-400, 0), (0, 0), (100, 0), (1000, 0))
    sketch.street((0, 0), (0, 50), (100, 50), (100, 0))
    assert road_m(brief_at(sketch, tmp_path, -400, 0, distance_m=700)) == 700 + 200


def test_the_published_rule_and_the_default_each_leave_out_the_ways_that_they_bar(tmp_path):
    sketch = Sketch()
    sketch.street((0, 0), (500, 0), oneway="-1")
    for y, tags in enumerate(
        [{"highway": "cycleway"}, {"foot": "no"}, {"access": "private"}, {"sidewalk": "separate"}]
    ):
        sketch.street((0, 0), (-100, 50 * y), **tags)
    assert road_m(brief_at(sketch, tmp_path, 0, 0, published=True)) == 500
    assert road_m(brief_at(sketch, tmp_path, 0, 0)) == 500 + 100 + 180


@pytest.mark.parametrize(
    "tunnel, y, street", [("yes", 45, "Row 0"), ("yes", 50, "Below"), ("building_passage", 45, "Below")]
)
def test_the_start_is_not_in_a_tunnel_that_passes_under_the_point(tmp_path, tunnel, y, street):
    sketch = Sketch().grid()
    sketch.street((150, 50), (950, 50), (1000, 0), name="Below", tunnel=tunnel)
    result = brief_at(sketch, tmp_path, 250, y)
    assert result.to_dict()["start"]["street"] == street


def test_the_start_leaves_a_tiny_island_of_path(tmp_path):
    sketch = Sketch().grid()
    sketch.street((540, 540), (560, 540), highway="footway")
    result = brief_at(sketch, tmp_path, 550, 540, distance_m=200)
    assert result.to_dict()["start"]["street"] == "Row 5"
    assert road_m(result) > 1000


def test_report_18_a_degenerate_origin_still_gives_a_valid_area(tmp_path):
    sketch = Sketch()
    sketch.street((0, 0), (2, 0), highway="footway")
    sketch.street((3000, 0), (3000, 900))  # a single edge, with no node in reach
    for x, y, options in [(0, 0, {}), (0, 0, {"published": True}), (3000, 450, {"distance_m": 1})]:
        result = brief_at(sketch, tmp_path, x, y, **options)
        area = shapely.geometry.shape(result.features()[0]["geometry"])
        assert area.geom_type == "Polygon" and area.is_valid
        assert result.to_dict()["indicators"]["catchment_area_m2"] == pytest.approx(math.pi * 900 + 120, rel=0.02)
    assert warned(brief_at(sketch, tmp_path, 0, 0), "connects to nothing else")


def test_report_20_a_lopsided_snap_is_shown_and_entrances_mend_it(tmp_path):
    sketch = Sketch().grid(count=5)
    sketch.street((0, 0), (-60, 0), (-60, 400), (-30, 400), (-30, 200), name="Aisle", highway="service")
    lopsided = brief_at(sketch, tmp_path, -18, 200, distance_m=300)
    assert lopsided.to_dict()["start"] | {"lat": 0, "lon": 0} == {"lat": 0, "lon": 0, "moved_m": 12, "street": "Aisle"}
    assert road_m(lopsided) == 300
    suggestion = next(warning for warning in lopsided.warnings if "`entrances`" in warning).split()[-3]

    both = brief_at(sketch, tmp_path, -18, 200, distance_m=300, entrances=[suggestion])
    assert road_m(both) == pytest.approx(300 + road_m(brief_at(sketch, tmp_path, 0, 200, distance_m=300)), abs=2)
    assert both.to_dict()["start"]["entrances"][0]["moved_m"] == 0
    assert not warned(both, "--entrance")


def test_two_entrances_on_one_edge_count_its_overlap_once(tmp_path):
    sketch = Sketch()
    sketch.street((0, 0), (2000, 0))
    assert road_m(brief_at(sketch, tmp_path, 500, 0, distance_m=100, entrances=[sketch.point(650, 0)])) == 350


def test_a_point_in_the_sea_is_an_error_that_says_so(shared_data):
    monaco = open_map(shared_data / "places" / "monaco" / "map.osm.pbf")
    with pytest.raises(OutsideMapError, match="no way for walking within 500 m"):
        brief(monaco, lat=43.72, lon=7.46)
    with pytest.raises(OutsideMapError, match="outside the map"):
        brief(monaco, lat=7.42, lon=43.73)


def test_a_point_in_empty_country_has_zeros_and_nulls(tmp_path):
    sketch = Sketch()
    sketch.street((-3000, -3000), (0, 0), (3000, 3000), highway="track")
    nobody = write_raster(tmp_path / "nobody.tif", np.zeros((100, 100)), 10.95, 48.05, 0.001)
    result = brief_at(sketch, tmp_path, 200, -200, population=nobody)
    fields = result.to_dict()
    assert (fields["road_length_m"], fields["poi_total"], fields["poi_by_category"], result.residents) == (
        1600,
        0,
        {},
        0,
    )
    ratios = ("people_per_building", "avg_building_footprint_m2", "poi_per_1000_residents")
    assert [fields["indicators"][name] for name in ratios] == [None] * 3
    assert fields["indicators"]["population_density_per_km2"] == 0
    assert set(fields["nearest"]["walk_m"].values()) == set(fields["clusters"]["layers"].values()) == {None}
    assert warned(result, "moved 283 m") and warned(result, "No building is mapped")
    assert "<svg" in result.to_html()


def town(lat, lon):
    sketch = Sketch(lat, lon)
    stops = range(-550, 600, 100)
    for fixed in stops:
        sketch.street(*[(x, fixed) for x in stops])
        sketch.street(*[(fixed, y) for y in stops])
    for x in (-140, -40, 60):
        sketch.rectangle(x, 60, x + 20, 80, building="yes")
        sketch.node((x, 45), shop="bakery")
    return sketch


@pytest.mark.parametrize("lat, lon", [(-33.45, -70.66), (0.0, 0.0), (-16.8, 180.0), (-16.8, -179.9995), (69.6, 18.9)])
def test_a_town_has_the_same_brief_south_and_west_of_zero_and_on_the_antimeridian(tmp_path, lat, lon):
    def figures(result):
        fields = result.to_dict()
        counts = [fields["poi_total"], fields["poi_reachable"], fields["nearest"]["walk_m"]["bakery"]]
        return [fields["road_length_m"], *counts, *filter(None, fields["indicators"].values())]

    there = brief_at(town(lat, lon), tmp_path, 50, 50, distance_m=330)
    assert figures(there) == pytest.approx(figures(brief_at(town(48, 11), tmp_path, 50, 50, distance_m=330)), rel=0.003)
    assert len(audited(there, "building")) == 3 and not warned(there, "edge of the map")
    shapes = [shapely.geometry.shape(feature["geometry"]) for feature in there.to_geojson()["features"]]
    assert np.abs(shapely.get_coordinates(shapes)[:, 0]).max() <= 180
    assert shapes[0].is_valid and shapes[0].area < 1e-3


def test_the_edge_of_the_map_is_reported(tmp_path):
    sketch = Sketch().grid()
    sketch.node((510, 510), shop="bakery")
    inner, outer = (brief_at(sketch, tmp_path, 500, 500, distance_m=metres) for metres in (300, 600))
    assert not warned(inner, "edge of the map") and warned(outer, "edge of the map")
    assert inner.to_dict()["nearest"]["map_edge_m"] == 500 and warned(inner, "The map ends 500 m away")


def test_a_street_that_the_extract_cuts_is_an_edge_of_the_map_too(tmp_path):
    sketch = Sketch().grid()
    sketch.street((500, 500), (540, 530), (560, 560))
    street_map = open_map(sketch.save(tmp_path / "clipped.osm", without_nodes=[(560, 560)]))
    lat, lon = sketch.point(500, 500)
    short, long = (brief(street_map, lat=lat, lon=lon, distance_m=metres) for metres in (40, 60))
    assert not warned(short, "edge of the map") and warned(long, "edge of the map")
    assert long.to_dict()["nearest"]["map_edge_m"] == 50


def test_counting_rules_for_points_of_interest_and_buildings(tmp_path):
    sketch = Sketch()
    sketch.street((-1000, 0), (1000, 0))
    sketch.node((0, 10), amenity="cafe", shop="bakery")
    sketch.node((5, 10), amenity="bench")
    sketch.node((10, 10), shop="vacant")
    sketch.node((15, 10), leisure="outdoor_seating")
    sketch.node((20, 10), tourism="hotel")
    sketch.node((0, 35), shop="books")  # past the filled area, which is 30 m deep
    sketch.rectangle(30, 5, 50, 25, building="yes", shop="supermarket")
    sketch.rectangle(60, 5, 63, 8, building="shed")
    sketch.rectangle(70, 5, 80, 15, **{"building": "yes", "building:part": "yes"})
    sketch.rectangle(100, 20, 110, 60, building="yes")  # its centroid is outside, and 100 m² of it inside
    result = brief_at(sketch, tmp_path, 0, 0, distance_m=300)
    fields, indicators = result.to_dict(), result.to_dict()["indicators"]
    assert fields["poi_by_category"] == {"bench": 1, "cafe": 1, "supermarket": 1, "vacant": 1}
    assert (fields["poi_total"], fields["poi_destinations"]) == (4, 2)
    assert (indicators["building_count"], indicators["building_footprint_m2"]) == (1, pytest.approx(400, abs=1))
    assert indicators["building_coverage_ratio"] == round(500 / indicators["catchment_area_m2"], 3)
    assert warned(result, "Many may be unmapped")


corners = st.tuples(st.integers(0, 12), st.integers(0, 12))


@given(
    st.lists(st.lists(corners, min_size=2, max_size=6, unique=True), min_size=1, max_size=12),
    st.sampled_from([5, 40, 150]),
)
def test_filling_by_blocks_equals_buffering_every_street(paths, depth_m):
    streets = np.array([shapely.LineString(np.array(path) * 47.3) for path in paths])
    plain = shapely.union_all(shapely.buffer(streets, depth_m, quad_segs=16)).buffer(-depth_m / 4)
    area = filled_area(streets, depth_m)
    assert area.is_valid
    assert area.symmetric_difference(plain).area < 0.01 * plain.area


@pytest.mark.parametrize(
    "options, kind",
    [
        ({"distance_m": 0}, InputError),
        ({"distance_m": math.nan}, InputError),
        ({"distance_m": "far"}, InputError),
        ({"distance_m": math.inf}, LimitError),
        ({"block_depth_m": -1}, InputError),
        ({"nearest_limit_m": 1e6}, LimitError),
        ({"seed": -1}, InputError),
        ({"nominatim_url": "http://[oops"}, InputError),
        ({"population": None, "population_year": 2021}, InputError),
        ({"entrances": [(49.0, 11.0)]}, LimitError),
        ({"entrances": [(48.0, 11.0)], "published": True}, InputError),
        ({"place": "Row 1"}, InputError),
    ],
)
def test_bad_options_are_refused(tmp_path, options, kind):
    with pytest.raises(kind):
        brief_at(Sketch().grid(count=2), tmp_path, 0, 0, **options)


def test_single_briefs_and_batches_have_the_same_defaults():
    single = inspect.signature(brief).parameters
    assert all(
        single[name].default == each.default for name, each in inspect.signature(BriefOptions).parameters.items()
    )
