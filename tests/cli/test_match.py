import csv
import json
from pathlib import Path

import pytest

from helpers.journeys import save_csv, save_fleet, travel
from helpers.osm import Sketch


@pytest.fixture
def match(cli, tmp_path, monkeypatch):
    """Runs in a folder whose trips/ holds a van's file and a fleet's."""
    monkeypatch.chdir(tmp_path)
    sketch = Sketch().grid()
    sketch.ways[2][1]["name"] = "=Row <b>1"
    save_csv(Path("trips/van.csv"), travel((50, 100), (500, 100), (500, 550), speed=10))
    there, back = travel((50, 100), (450, 100), speed=5), travel((450, 100), (50, 100), speed=20)
    save_fleet(Path("trips/fleet.csv"), {"a": there, "b": back})
    grid = sketch.save(tmp_path / "grid.osm")
    return lambda *arguments: cli("match", *arguments, "--map", grid, "--activity", "driving")


def rows_of(path):
    return list(csv.DictReader(Path(path).read_text().splitlines()))


def test_json_is_one_feature_a_track_and_nothing_is_written(match):
    run = match("trips/van.csv", "trips/fleet.csv", "--json")
    features = [json.loads(line) for line in run.out.splitlines()]
    assert [(f["type"], f["geometry"]["type"], f["properties"]["track_id"]) for f in features] == [
        ("Feature", "LineString", name) for name in (None, "a", "b")
    ]
    assert sorted(path.name for path in Path("trips").iterdir()) == ["fleet.csv", "van.csv"]


def test_a_folder_gives_tracks_pages_a_summary_and_each_streets_traffic(match):
    run = match("trips", "-o", "out", "--html", "pages", "--summary", "all.csv", "--streets", "streets.csv")
    assert "Along =Row <b>1, Column 5." in run.out
    assert "Row &lt;b&gt;1" in Path("pages/van.csv.html").read_text()
    assert {row["street"] for row in rows_of("out/van.csv")} >= {"Column 5"}
    assert [round(float(row["km_matched"]), 1) for row in rows_of("all.csv")] == [0.4, 0.4, 0.9]
    busiest, other = rows_of("streets.csv")
    assert [busiest[name] for name in ("name", "trips", "passes_forward")] == ["'=Row <b>1", "3", "2"]
    assert (float(busiest["median_kmh"]), other["trips"]) == (pytest.approx(36, abs=0.3), "1")


def test_streets_can_be_drawn_and_a_bad_file_stops_no_other(match):
    Path("trips/bad.csv").write_text("nothing here")
    run = match("trips", "--json", "--streets", "streets.geojson", "--jobs", "2")
    bad, *good = map(json.loads, run.out.splitlines())
    assert (run.code, bad["geometry"], "latitude" in bad["properties"]["error"], len(good)) == (1, None, True, 3)
    busiest = json.loads(Path("streets.geojson").read_text())["features"][0]
    assert (busiest["properties"]["trips"], len(busiest["geometry"]["coordinates"])) == (3, 10)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["trips/van.csv"], "overwrite an input"),
        (["x.png"], ".csv or .geojson"),
        (["a.csv", "--summary", "a.csv"], "Two results"),
    ],
)
def test_the_streets_file_replaces_nothing_else(match, arguments, message):
    assert message in match("trips", "--streets", *arguments).err
