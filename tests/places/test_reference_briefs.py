"""Against briefs that OSMnx, NetworkX and GeoPandas computed from the same extracts."""

import json

import jsonschema
import pytest

from groundway.api.brief import brief
from groundway.maps.sources import open_map
from groundway.places.briefs.schema import schema_text

COUNTS = ("poi_total", "building_count")


@pytest.fixture(scope="module", params=["las-palmas", "monaco"])
def city(request, shared_data):
    folder = shared_data / "places" / request.param
    street_map, raster = open_map(folder / "map.osm.pbf"), folder / "population.tif"
    rows = [json.loads(line) for line in (folder / "expected.jsonl").read_text().splitlines()]
    assert len(rows) == 12

    def compute(row, **options):
        options |= {"distance_m": row["network_distance_m"], "population": raster if raster.exists() else None}
        return brief(street_map, lat=row["lat"], lon=row["lon"], **options).to_dict()

    return rows, compute


def test_published_fields_are_within_three_percent(city):
    # The references cut each street at the distance, where the paper counts some whole.
    rows, compute = city
    validator, misses = jsonschema.Draft202012Validator(json.loads(schema_text())), []
    for row in rows:
        fields = compute(row, published=True)
        validator.validate(fields)
        flat = fields | fields["indicators"] | fields["population"] | fields["point"] | fields["retrieval_method"]
        for name in row.keys() - {"whole_edge_road_length_m", "road_length_m", "road_density_m_per_km2"}:
            if flat[name] != pytest.approx(row[name], rel=0.03, abs=2 if name in COUNTS else 0):
                misses.append((name, flat[name], row))
    assert len(misses) <= 1, misses


def test_published_road_length_counts_whole_streets(city):
    # The two rules often differ by less than 3%, so this has to be much closer to tell them apart.
    rows, compute = city
    for row in rows:
        assert compute(row, published=True)["road_length_m"] == pytest.approx(
            row["whole_edge_road_length_m"], rel=0.001
        )


def test_published_brief_has_exactly_the_published_fields(city, shared_data):
    def shape(fields):
        return [
            (key, list(value) if isinstance(value, dict) and key != "poi_by_category" else None)
            for key, value in fields.items()
        ]

    rows, compute = city
    paris = json.loads((shared_data / "faithfulness" / "paris.brief.json").read_bytes())
    assert shape(compute(rows[0], published=True)) == shape(paris)
