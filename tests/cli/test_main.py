"""What shells, terminals and folders do to any command."""

import io
import json
import os
import sys
from pathlib import Path

import pytest

from groundway.cli.main import main

from helpers.journeys import bend, save_csv
from helpers.osm import Sketch


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Sketch().grid().save("grid.osm")
    save_csv(Path("ride.csv"), bend())


def test_a_name_that_standard_output_cannot_spell_is_no_error(monkeypatch):
    save_csv(Path("Łódź.csv"), bend())
    monkeypatch.setattr(sys, "stdout", stream := io.TextIOWrapper(io.BytesIO(), "cp1252"))
    with pytest.raises(SystemExit, match="0"):
        main(["fill", "Łódź.csv", "--map", "grid.osm"])
    assert "Wrote ?ód?.filled.csv".encode("cp1252") in stream.buffer.getvalue()


def test_a_point_may_be_pasted_with_its_space(cli):
    Sketch(-33.9, -70.6).grid().save("south.osm")
    run = cli("brief", "-33.899,", "-70.599", "--map", "south.osm", "--distance", 100, "--json")
    assert json.loads(run.out)["point"] == {"lat": -33.899, "lon": -70.599}
    assert "Give a name, or LAT,LON" in cli("brief", "-33.899", "-70.599", "--map", "south.osm").err


def test_a_tilde_is_home_only_before_a_slash(cli, tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    save_csv(Path("~ride.csv"), bend())
    assert cli("fill", "~ride.csv", "--map", "grid.osm", "--output=~/out.csv").code == 0
    assert (tmp_path / "home" / "out.csv").exists()


def test_patterns_work_where_the_shell_leaves_them(cli):
    for name in ("a", "b"):
        save_csv(Path("[2025]", f"{name}.csv"), bend())
    assert cli("fill", "[2025]/*.csv", "--map", "grid.osm", "-o", "out").code == 0
    assert sorted(path.name for path in Path("out").iterdir()) == ["a.csv", "b.csv"]
    assert "No such file" in cli("fill", "*.fit", "--map", "grid.osm").err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("fill", "ride.csv", "--summary", "."), "it is a folder"),
        (("fill", "ride.csv", "--html", "grid.osm/page.html"), "is a file, not a folder"),
        (("fill", "ride.csv", "-o", "locked"), "no permission"),
        (("brief", "48.001,11.001", "-o", "locked/new/brief.json"), "no permission"),
    ],
)
def test_an_output_that_cannot_be_written_is_refused_before_any_work(cli, monkeypatch, arguments, cause):
    Path("locked").mkdir()
    monkeypatch.setattr(os, "access", lambda path, _: Path(path).name != "locked")  # modes don't bind root
    run = cli(*arguments, "--map", "never-opened.osm")
    assert (run.code, run.out, run.err.count("\n")) == (1, "", 1)
    assert cause in run.err


def test_history_passes_over_an_indoor_workout_but_not_over_a_mistake(cli):
    save_csv(Path("old", "ride.csv"), bend())
    Path("old", "indoor.csv").write_text("time,heart_rate\n2025-06-01T10:00:00Z,120\n")
    Path("empty").mkdir()
    run = cli("fill", "ride.csv", "--map", "grid.osm", "--history", "old")
    assert run.code == 0
    assert "left out of the history" in run.err
    for mistake in (["empty"], ["old", "missing.gpx"], ["old/indoor.csv"]):
        assert cli("fill", "ride.csv", "--map", "grid.osm", "--history", *mistake).code == 1


def test_longitudes_from_0_to_360_stay_so(cli):
    sketch, rows = Sketch(-33.9, -70.6).grid(), bend()
    fixes = zip(rows[:, 0], *sketch.frame.to_lat_lon(rows[:, 1:]), strict=True)
    lines = [f"{1.7e9 + seconds:.0f},{lat:.6f},{lon + 360:.6f}" for seconds, lat, lon in fixes]
    Path("buoy.csv").write_text("\n".join(["time,lat,lon", *lines]))
    cli("fill", "buoy.csv", "--map", sketch.save("south.osm"))
    added = [line.split(",") for line in Path("buoy.filled.csv").read_text().splitlines() if line.endswith("true")]
    assert {round(float(cells[2])) for cells in added} == {289}
