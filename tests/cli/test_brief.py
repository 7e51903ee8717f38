import csv
import json
import os
import subprocess
import sys
from collections import Counter

import pytest

from groundway.api.brief import briefs
from groundway.core.geo.sphere import distance_m
from groundway.maps.sources import open_map
from groundway.places.briefs import batch as brief_batch

from helpers.osm import Sketch

CENTRE = "60.1712,24.9441"
TOWN = Sketch(-33.45, -70.66).grid()
TOWN.node((505, 505), amenity="=cmd()", name="</script><b>\x9b31m")
TOWN.node((400, 400), place="town", name="=Town<i>")


def at(x, y):
    return "{:.6f},{:.6f}".format(*TOWN.point(x, y))


@pytest.fixture(scope="module")
def town(tmp_path_factory):
    return TOWN.save(tmp_path_factory.mktemp("town") / "town.osm")


@pytest.fixture
def points(tmp_path):
    rows = ["id,lat,lon,distance_m", f"a,{at(500, 500)},100", "b,-33.0,-70.0,", "c,x,1,", f"d,{at(0, 0)},9000"]
    (tmp_path / "points.csv").write_text("\n".join([*rows, f"=e,{at(300, 300)},"]))
    return tmp_path / "points.csv"


def test_a_table_is_printed_for_negative_coordinates(cli, town):
    run = cli("brief", at(500, 500), "--map", town, "--distance", 100)
    assert run.code == 0 and "400 m" in run.out and "Residents are unknown" in run.out


def test_the_same_inputs_give_the_same_bytes_in_another_process(cli, helsinki_path, tmp_path):
    arguments = ["brief", CENTRE, "--map", str(helsinki_path), "--distance", "200", "-o"]
    assert cli(*arguments, tmp_path / "here.geojson").code == 0
    command = [sys.executable, "-m", "groundway", *arguments, tmp_path / "there.geojson"]
    subprocess.run(command, check=True, capture_output=True, env=os.environ | {"PYTHONHASHSEED": "7"})
    assert (tmp_path / "here.geojson").read_bytes() == (tmp_path / "there.geojson").read_bytes()


def test_the_geojson_adds_up_to_the_figures(cli, helsinki_path, tmp_path):
    run = cli("brief", CENTRE, "--map", helsinki_path, "--distance", 300, "--json", "-o", tmp_path / "a.geojson")
    fields, collection = json.loads(run.out), json.loads((tmp_path / "a.geojson").read_bytes())
    properties = [feature["properties"] for feature in collection["features"]]
    pois, buildings, streets = ([p for p in properties if p["role"] == role] for role in ("poi", "building", "reached"))
    assert collection["brief"] == fields and len({poi["osm_id"] for poi in pois}) == fields["poi_total"] > 100
    assert Counter(poi["category"] for poi in pois) == fields["poi_by_category"]
    assert sum(poi["reachable"] for poi in pois) == fields["poi_reachable"]
    assert sum(poi["destination"] for poi in pois) == fields["poi_destinations"]
    assert sum(street["length_m"] for street in streets) == pytest.approx(fields["road_length_m"], abs=1)
    indicators = fields["indicators"]
    assert sum(building["counted"] for building in buildings) == indicators["building_count"]
    coverage = sum(building["inside_m2"] for building in buildings) / indicators["catchment_area_m2"]
    assert coverage == pytest.approx(indicators["building_coverage_ratio"], abs=0.001)


def test_a_geopackage_has_a_layer_for_each_role_and_the_same_bytes_again(cli, town, tmp_path):
    import pyogrio

    for name in ("a.gpkg", "b.gpkg"):
        assert cli("brief", at(500, 500), "--map", town, "--distance", 100, "-o", tmp_path / name).code == 0
    assert {"catchment", "reached", "poi"} <= set(pyogrio.list_layers(tmp_path / "a.gpkg")[:, 0])
    assert pyogrio.read_dataframe(tmp_path / "a.gpkg", layer="poi")["osm_id"].str.startswith("node/").all()
    assert (tmp_path / "a.gpkg").read_bytes() == (tmp_path / "b.gpkg").read_bytes()


def test_the_page_shows_every_layer_and_map_text_stays_text(cli, town, tmp_path):
    cli("brief", at(500, 500), "--map", town, "-o", tmp_path / "a.html")
    page = (tmp_path / "a.html").read_text(encoding="utf-8")
    assert all(f'class="role-{role}' in page for role in ("catchment", "circle", "reached", "poi", "origin"))
    assert 'class="base-street' in page and "<b>" not in page and "<i>" not in page


def test_two_places_stand_side_by_side(cli, town, tmp_path):
    arguments = ["brief", at(500, 500), at(0, 0), "--map", town, "--distance", 100]
    line = next(line for line in cli(*arguments).out.splitlines() if line.startswith("Street length"))
    assert line.split()[2:] == ["400", "m", "200", "m"]
    assert len(cli(*arguments, "--json", "-o", tmp_path / "a.html").out.splitlines()) == 2
    assert (tmp_path / "a.html").read_text(encoding="utf-8").count("Within 100 m on foot") == 2


def test_a_warning_about_one_of_two_places_names_it(cli, town):
    inside, beyond = at(500, 500), at(-120, 500)
    warnings = cli("brief", inside, beyond, "--map", town, "--distance", 100, "--json").err.splitlines()
    assert [line.startswith(f"Warning for {beyond}: ") for line in warnings if "moved" in line] == [True]
    assert any(line.startswith("Warning: Residents are unknown") for line in warnings)


@pytest.mark.parametrize(
    "reply", [(200, '{"elements": [], "remark": "runtime error: Query timed out"}'), (504, "<html>")]
)
def test_report_24_an_overpass_timeout_is_a_failure_and_not_zeros(cli, http_server, monkeypatch, tmp_path, reply):
    monkeypatch.setenv("GROUNDWAY_OVERPASS_URL", http_server(lambda _: reply))
    monkeypatch.setattr("groundway.maps.services.overpass._BUSY_PAUSE_S", 0)
    run = cli("brief", CENTRE, "-o", tmp_path / "a.json")
    assert run.code == 1 and "Overpass" in run.err and not (tmp_path / "a.json").exists()
    (row,) = briefs(open_map(), points=[(60.17, 24.94)])
    assert "Overpass" in row["error"] and "poi_total" not in row


@pytest.mark.parametrize(
    "arguments, words",
    [
        ([], "Give a place"),
        (["1,1", "--grid", "map"], "only one"),
        (["1,1"], "outside the map"),
        (["Atlantis"], "no place named"),
        (["1,1", "-o", "a.xyz"], "can't be written as a.xyz"),
        (["--grid", "map", "-o", "a.html"], "can't be written as a.html"),
        (["1,1", "--population", "missing.tif"], "missing.tif"),
        (["--grid", "map", "--population", "missing.tif"], "missing.tif"),
        (["--grid", "2,2,1,1"], "not a box"),
        (["--grid", "0,0,50,50"], "Widen --spacing"),
        (["--grid", "map", "--spacing", "0"], "spacing"),
        (["--grid", "Atlantis"], "no whole boundary"),
        (["--points", "missing.csv"], "missing.csv"),
    ],
)
def test_a_bad_request_gets_one_line(cli, town, arguments, words):
    run = cli("brief", "--map", town, *arguments)
    (line,) = [line for line in run.err.splitlines() if not line.startswith("Compiling")]
    assert run.code == 1 and words in line and not run.out


def test_no_input_is_overwritten(cli, town, points):
    before = points.read_bytes()
    for arguments in (["--points", points], [at(0, 0), "--layer", f"a={points}"]):
        assert "overwrite" in cli("brief", "--map", town, *arguments, "-o", points).err
    assert points.read_bytes() == before


def test_points_give_a_row_each_in_order_with_reasons(cli, town, points, tmp_path):
    run = cli("brief", "--points", points, "--map", town, "--distance", 200, "-o", tmp_path / "out" / "a.jsonl")
    rows = [json.loads(line) for line in (tmp_path / "out" / "a.jsonl").read_text().splitlines()]
    assert run.code == 0 and "computed: 2. Points failed: 3." in run.err and "distance_m sets the walk" in run.err
    assert [row.pop("input")["id"] for row in rows] == ["a", "b", "c", "d", "=e"]
    assert [row.get("road_length_m") for row in rows] == [400, None, None, None, 1600]
    assert all(words in row["error"] for words, row in zip(["outside", "'x'", "5000"], rows[1:4], strict=True))
    assert rows[0] == json.loads(cli("brief", at(500, 500), "--map", town, "--distance", 100, "--json").out)
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["a.jsonl"]


@pytest.mark.parametrize("column", ["distance", "Distance (m)", "radius", "distance_km"])
def test_an_exports_distance_column_is_carried_and_does_not_set_the_walk(cli, town, tmp_path, column):
    (tmp_path / "shops.csv").write_text(f"lat,lon,{column}\n{at(500, 500)},3\n")
    row = json.loads(cli("brief", "--points", tmp_path / "shops.csv", "--map", town, "--distance", 100).out)
    assert (row["retrieval_method"]["network_distance_m"], row["input"]) == (100, {column: "3"})


def test_csv_and_geoparquet_hold_the_same_rows(cli, town, points, tmp_path):
    import geopandas

    for name in ("a.csv", "a.parquet"):
        assert cli("brief", "--points", points, "--map", town, "--distance", 200, "-o", tmp_path / name).code == 0
    rows = list(csv.DictReader((tmp_path / "a.csv").read_text(encoding="utf-8").splitlines()))
    assert [row["road_length_m"] for row in rows] == ["400", "", "", "", "1600"]
    assert (rows[4]["id"], rows[4]["city"], rows[4]["residents"]) == ("'=e", "'=Town<i>", "")
    table = geopandas.read_parquet(tmp_path / "a.parquet")
    assert table["road_length_m"].fillna(-1).tolist() == [400, -1, -1, -1, 1600]
    assert table.geometry[0].y == float(rows[0]["lat"]) and table.geometry[2] is None and table.crs.is_geographic


def test_two_jobs_write_the_same_bytes_as_one(cli, town, tmp_path):
    for jobs in (1, 2):
        cli(
            "brief", "--grid", "map", "--map", town, "--distance", 100, "--jobs", jobs, "-o", tmp_path / f"{jobs}.jsonl"
        )
    assert (tmp_path / "1.jsonl").read_bytes() == (tmp_path / "2.jsonl").read_bytes()
    assert len((tmp_path / "1.jsonl").read_text().splitlines()) >= 4


def test_a_grid_is_evenly_spaced_and_keeps_inside_a_named_boundary(tmp_path):
    sketch = Sketch(-16.8, 179.99).grid(count=3)
    sketch.way((0, 0), (600, 0), (0, 590), (0, 0), boundary="administrative", admin_level=9, name="Wedge")
    street_map = open_map(sketch.save(tmp_path / "map.osm"))
    rows = list(briefs(street_map, grid="wedge", spacing_m=200, distance_m=50, published=True))
    assert len(rows) == 3 and distance_m(*rows[0]["point"].values(), *rows[1]["point"].values()) == pytest.approx(
        200, abs=1
    )
    assert briefs(street_map, grid="-16.81,179.99,-16.80,-179.99", spacing_m=500).count() == 2 * 4


def test_an_interrupted_batch_resumes_unless_its_options_changed(town, tmp_path, monkeypatch):
    surveyed, survey = [], brief_batch.Survey
    monkeypatch.setattr(brief_batch, "Survey", lambda *arguments: surveyed.append(arguments[1]) or survey(*arguments))

    def batch(metres):
        return briefs(open_map(town), points=[TOWN.point(100 * step, 0) for step in range(4)], distance_m=metres)

    def interrupt(_):
        if len(surveyed) >= 2:
            raise KeyboardInterrupt

    for resumed_m, total in ((100, 4), (150, 6)):
        surveyed.clear()
        path = tmp_path / f"{resumed_m}.jsonl"
        with pytest.raises(KeyboardInterrupt):
            batch(100).write(path, on_row=interrupt)
        assert not path.exists() and len(surveyed) == 2
        assert batch(resumed_m).write(path).done == 4 and len(surveyed) == total
        assert list(map(json.loads, path.read_text().splitlines())) == list(batch(resumed_m))


def test_overpass_gives_the_figures_that_the_extract_gives(cli, town, http_server, monkeypatch):
    elements = [
        {"type": "node", "id": number, **TOWN.point(*xy)._asdict(), "tags": TOWN.node_tags[number]}
        for xy, number in TOWN.node_ids.items()
    ]
    elements += [{"type": "way", "id": n, "nodes": nodes, "tags": tags} for n, (nodes, tags) in enumerate(TOWN.ways, 1)]
    monkeypatch.setenv("GROUNDWAY_OVERPASS_URL", http_server(lambda _: (200, json.dumps({"elements": elements}))))
    arguments = ["brief", at(500, 500), "--distance", 250, "--published", "--json"]
    fetched, extracted = (json.loads(cli(*arguments, *source).out) for source in ([], ["--map", town]))
    assert fetched == extracted and fetched["poi_total"] == 1
