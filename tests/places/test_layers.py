import json

import numpy as np
import pytest

from groundway.core.errors import InputError
from groundway.places.overlays.layers import Layer, check_layer, parse_layer

from helpers.osm import Sketch
from helpers.places import brief_at, write_raster

SKETCH = Sketch().grid()
SCORES = [((500, 510), 0.2), ((510, 400), 0.4), ((400, 510), 0.9), ((600, 510), None), ((0, 0), 50), ((1000, 1000), 50)]


def estimate(folder, *arguments, at=(500, 500), **options):
    result = brief_at(SKETCH, folder, *at, distance_m=200, layers=[Layer("green", *arguments, **options)])
    assert "Estimates" in result.to_text()
    return result.to_dict()["estimates"]["green"]


@pytest.fixture
def table(tmp_path):
    rows = [";".join(map(str, [*SKETCH.point(*xy), "a.jpg", "" if score is None else score])) for xy, score in SCORES]
    (tmp_path / "scores.csv").write_text(
        "\r\n".join(["lat;lon;photo;Score", *rows]).replace("0.", "0,"), encoding="utf-16"
    )
    return tmp_path / "scores.csv"


@pytest.mark.parametrize("statistic, value", [("mean", 0.5), ("median", 0.4), ("sum", 1.5), ("min", 0.2), ("max", 0.9)])
def test_points_inside_the_catchment_are_summed_up(tmp_path, table, statistic, value):
    expected = {"value": value, "statistic": statistic, "count": 3, "source": "scores.csv"}
    assert estimate(tmp_path, table, statistic=statistic) == expected


def test_a_column_named_distance_is_a_value_like_any_other(tmp_path):
    rows = ["{},{},{}".format(*SKETCH.point(500, 510), value) for value in (0, 5)]
    (table := tmp_path / "trees.csv").write_text("\n".join(["lat,lon,distance", *rows]))
    assert estimate(tmp_path, table, "distance")["value"] == 2.5


def test_no_points_are_zero_to_count_and_unknown_to_average(tmp_path, table):
    assert estimate(tmp_path, table, statistic="count")["value"] == 4
    assert estimate(tmp_path, table, statistic="count", at=(900, 100))["value"] == 0
    assert estimate(tmp_path, table, "score", at=(900, 100))["value"] is None


def test_geojson_and_a_projected_geopackage_give_the_same(tmp_path):
    import geopandas

    features = [
        {
            "type": "Feature",
            "geometry": {"type": "Point", "coordinates": SKETCH.point(*xy)[::-1]},
            "properties": {"v": v},
        }
        for xy, v in SCORES
    ]
    (tmp_path / "a.geojson").write_text(json.dumps({"type": "FeatureCollection", "features": features}))
    geopandas.GeoDataFrame.from_features(features, crs=4326).to_crs(3857).to_file(tmp_path / "a.gpkg")
    assert (
        estimate(tmp_path, tmp_path / "a.geojson")["value"] == estimate(tmp_path, tmp_path / "a.gpkg")["value"] == 0.5
    )


def test_a_raster_is_weighted_by_area_and_keeps_negative_values(tmp_path):
    lat, lon = SKETCH.point(500, 500)
    path = write_raster(tmp_path / "heat.tif", np.array([[-4.0, 2.0], [np.nan, np.nan]]), lon - 0.1, lat + 0.1, 0.1)
    assert estimate(tmp_path, path)["value"] == pytest.approx(-1, abs=0.01)


def test_a_spec_names_its_column_and_statistic(table):
    assert parse_layer(f"green={table},statistic=max,column=Score") == Layer("green", table, "Score", "max")


@pytest.mark.parametrize(
    "spec, words",
    [
        ("{}", "not a layer"),
        ("a={},column=photo", "not a number"),
        ("a={},column=size", "no column 'size'"),
        ("a={},statistic=mode", "Unknown statistic"),
        ("<a>={}", "can't name a layer"),
        ("a={}.csv", "Can't read the layer"),
    ],
)
def test_a_bad_layer_is_refused_in_words(table, spec, words):
    with pytest.raises(InputError, match=words):
        check_layer(parse_layer(spec.format(table)))
