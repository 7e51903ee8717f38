import csv
import gzip
import json
import os
import shutil
import socket
from pathlib import Path

import numpy as np
import pytest

from groundway.core.geo.lines import distances_to_line

from helpers.imports import imported_by
from helpers.journeys import bend, filled_rows, hide, save_csv, save_fleet, save_gpx, travel
from helpers.models import chat_completion
from helpers.osm import Sketch

CORNER = np.array([(0, 100), (500, 100), (500, 600)], float)


@pytest.fixture(scope="module")
def grid(tmp_path_factory):
    return Sketch().grid().save(tmp_path_factory.mktemp("map") / "grid.osm")


@pytest.fixture
def fill(cli, grid, tmp_path, monkeypatch):
    """Runs in a folder that holds ride.csv, with one gap."""
    monkeypatch.chdir(tmp_path)
    save_csv(Path("ride.csv"), bend())
    return lambda *arguments: cli("fill", *arguments, "--map", grid)


def lines_of(run):
    return [json.loads(line) for line in run.out.splitlines()]


def files_in(folder):
    return sorted(str(path.relative_to(folder)) for path in Path(folder).rglob("*") if path.is_file())


def test_a_track_is_filled_beside_its_input_and_each_gap_is_told(fill):
    given = Path("ride.csv").read_text()
    run = fill("ride.csv")
    assert run.code == 0
    assert "cycling (from the name). Filled 1 of 1 gap" in run.out
    assert "10:01:26 to 10:01:54 UTC: filled" in run.out and "Wrote ride.filled.csv" in run.out
    assert distances_to_line(filled_rows(Path("ride.filled.csv"))[:, 1:], CORNER).max() < 10
    kept = [line.rpartition(",")[0] for line in Path("ride.filled.csv").read_text().splitlines() if "true" not in line]
    assert kept == given.splitlines() == Path("ride.csv").read_text().splitlines()


def test_filling_a_filled_track_changes_nothing(fill):
    fill("ride.csv", "-o", "once.csv")
    assert "No gaps" in fill("once.csv", "-o", "twice.csv").out
    assert Path("twice.csv").read_bytes() == Path("once.csv").read_bytes()


def test_json_keeps_the_fields_of_version_1(fill):
    (track,) = lines_of(fill("ride.csv", "--json"))
    (gap,) = track["gaps"]
    assert track.items() >= {"file": "ride.csv", "track_id": None, "points_read": 174, "format_version": 1}.items()
    assert track.keys() >= {"activity", "activity_source", "added_m", "outlier_points", "output"}
    times = {"start_time": "2025-06-01T10:01:26Z", "end_time": "2025-06-01T10:01:54Z"}
    assert gap.items() >= (times | {"status": "filled", "kind": "dropout", "start_point": 87, "end_point": 88}).items()
    assert gap.keys() >= {"reason", "path_kind", "streets", "activity", "straight_m", "candidate", "alternatives"}
    assert gap["length_m"] == pytest.approx(140, abs=10) and 0 < gap["confidence"] <= 1


@pytest.mark.parametrize(
    ("option", "reason"),
    [
        (["--min-confidence", 1], "low confidence"),
        (["--max-gap", 90], "too long"),
        (["--max-gap-seconds", 20], "too long"),
        (["--max-speed", 12], "impossible speed"),
    ],
)
def test_a_gap_left_open_is_a_result(fill, option, reason):
    run = fill("ride.csv", "--json", *option)
    (gap,) = lines_of(run)[0]["gaps"]
    assert (run.code, gap["status"], gap["length_m"], gap["confidence"]) == (0, "open", None, None)
    assert gap["reason"].startswith(reason)
    assert "true" not in Path("ride.filled.csv").read_text()


def test_a_named_stretch_of_bad_fixes_is_redrawn(fill):
    rows = travel(*CORNER)
    rows[80:120, 1] += 60 * np.sin(np.linspace(0, np.pi, 40))
    save_csv(Path("drift.csv"), rows)
    assert lines_of(fill("drift.csv", "--json"))[0]["gaps"] == []
    assert lines_of(fill("drift.csv", "--replace", "81..120", "--json"))[0]["gaps"][0]["kind"] == "replaced"
    redrawn = filled_rows(Path("drift.filled.csv"))
    assert set(range(80, 120)) <= set(redrawn[:, 0]) and distances_to_line(redrawn[:, 1:], CORNER).max() < 10


def test_only_history_informs_another_track(fill):
    detour = [(0, 100), (300, 100), (300, 400), (400, 400), (400, 200), (600, 200), (600, 600)]
    save_csv(Path("today.csv"), hide(travel(*detour), (50, 220)))
    for name in ("old/a.csv", "old/b.csv"):
        save_csv(Path(name), travel(*detour, start_s=-86_400))
    alone = lines_of(fill("today.csv", "--json"))[0]["gaps"]
    assert lines_of(fill("today.csv", "old", "-o", "out", "--json"))[0]["gaps"] == alone
    for order in (["today.csv", "--history", "old/a.csv", "old/b.csv"], ["--history", "old", "today.csv"]):
        (guided,) = lines_of(fill(*order, "--json"))
        assert guided["gaps"] != alone and guided["added_m"] == pytest.approx(850, abs=30)


def test_a_folder_is_mirrored_with_a_summary_and_a_bad_file_stops_no_other(fill):
    save_gpx(Path("ride.gpx"), [bend()])
    save_csv(Path("in/may/=1+1.csv"), bend())
    save_fleet(Path("in/fleet.csv"), {"=van": bend(), "car": travel(*CORNER)})
    Path("in/ride.gpx.gz").write_bytes(gzip.compress(Path("ride.gpx").read_bytes()))
    Path("in/broken.gpx").write_text("<html></html>")
    Path("in/notes.md").write_text("not a track")
    run = fill("in", "-o", "in/out", "--summary", "summary.csv")
    assert run.code == 1 and "Error: in/broken.gpx" in run.err and "Wrote 3 of 4 files" in run.err
    assert files_in("in/out") == ["fleet.csv", "may/=1+1.csv", "ride.gpx.gz"]
    assert run.out.splitlines()[-1].split()[:3] == [str(3 * 174 + 201), "3", "3"]
    with Path("summary.csv").open(newline="") as file:
        broken, van, car, *_ = csv.DictReader(file)
    assert (broken["gaps"], bool(broken["error"]), van["track_id"], van["gaps"]) == ("", True, "'=van", "1")
    assert (float(van["km_added"]), car["gaps"], car["km_added"]) == (pytest.approx(0.04, abs=0.01), "0", "0.0")
    assert "Wrote 3 of 4 files" in fill("in", "-o", "in/out").err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["ride.csv", "b/ride.csv", "-o", "out"], "would both be written"),
        (["ride.csv", "ride.gpx", "--format", "fit", "-o", "out"], "would both be written"),
        (["ride.csv", "ride.csv"], "would both be written"),
        (["ride.csv", "-o", "x.csv", "--summary", "x.csv"], "would both be written"),
        (["ride.csv", "-o", "."], "overwrite an input"),
        (["ride.gpx", "-o", "link.csv", "--history", "ride.csv"], "overwrite an input"),
        (["ride.gpx", "--html", "ride.gpx"], "overwrite an input"),
        (["ride.csv", "ride.gpx", "-o", "one.gpx"], "Name a folder"),
        (["ride.csv", "-o", "x.kml"], "Can't tell a format"),
        (["ride.csv", "-o", "x.gpx", "--format", "csv"], "doesn't match"),
        (["ride.csv", "ride.gpx", "--replace", "5..9"], "one file"),
        (["ride.csv", "--activity", "skating"], "Unknown activity"),
        (["ride.csv", "ride.gpx", "--method", "guess"], "Unknown method"),
        (["ride.csv", "--method", "choose"], "needs a language model"),
        (["ride.csv", "--min-gap", "0"], "above 0"),
        (["missing.gpx"], "Can't read the track"),
        (["pipe"], "Save it as a file"),
        (["empty"], "holds no track files"),
    ],
)
def test_a_mistake_is_refused_in_one_line_before_anything_is_written(fill, arguments, message):
    save_csv(Path("b/ride.csv"), bend())
    save_gpx(Path("ride.gpx"), [bend()])
    Path("link.csv").symlink_to("ride.csv")
    Path("empty").mkdir()
    os.mkfifo("pipe")
    before = {name: Path(name).read_bytes() for name in files_in(".")}
    run = fill(*arguments)
    (error,) = [line for line in run.err.splitlines() if not line.startswith("Compiling")]
    assert (run.code, run.out) == (1, "") and message in error
    assert {name: Path(name).read_bytes() for name in files_in(".")} == before


@pytest.mark.parametrize("arguments", [["many"], ["fleet.csv"], ["ride.csv", "many/0.csv", "--jobs", 2]])
def test_a_large_or_parallel_batch_is_kept_from_overpass(cli, fill, http_server, monkeypatch, arguments):
    requests = []
    monkeypatch.setenv("GROUNDWAY_OVERPASS_URL", http_server(lambda request: requests.append(request) or (500, "")))
    save_fleet(Path("fleet.csv"), {f"van{number}": bend() for number in range(26)})
    for number in range(26):
        save_csv(Path(f"many/{number}.csv"), bend())
    run = cli("fill", *arguments, "-o", "out/")
    assert (run.code, requests, Path("out").exists()) == (1, [], False) and "--map" in run.err
    assert cli("fill", arguments[0], "-o", "out/", "--method", "linear").code == 0


def test_an_unreachable_map_server_is_a_failure_and_not_an_open_gap(cli, fill, monkeypatch):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        monkeypatch.setenv("GROUNDWAY_OVERPASS_URL", f"http://127.0.0.1:{silent.getsockname()[1]}")
        run = cli("fill", "ride.csv", "--json")
    assert (run.code, lines_of(run)[0]["gaps"][0]["status"], files_in(".")) == (1, "failed", ["ride.csv"])
    assert run.err.count("\n") == 1 and "--map" in run.err


def test_a_model_changes_no_path_unless_it_is_asked_to_choose(fill, http_server):
    save_csv(Path("wide.csv"), hide(travel(*CORNER), (30, 170)))
    url = http_server(lambda _: chat_completion('{"choice": "B", "reason": "It is quieter."}'))
    model = ["--model", "openai:test", "--base-url", f"{url}/v1"]
    (plain,), (alone,), (chosen,) = (
        lines_of(fill("wide.csv", "--json", *options))[0]["gaps"]
        for options in ([], model, [*model, "--method", "choose"])
    )
    assert alone == plain
    assert "It is quieter." in chosen["reason"] and chosen["streets"] == plain["alternatives"][0]["streets"]


def test_the_page_shows_before_and_after_and_keeps_names_as_text(fill):
    shutil.copy("ride.csv", "<b>.csv")
    assert fill("<b>.csv", "--html", "map.html").code == 0
    page = Path("map.html").read_text()
    assert ">Before<" in page and ">After<" in page and "Row 1" in page and "<b>" not in page
    fill("ride.csv", "<b>.csv", "--html", "pages")
    assert files_in("pages") == ["<b>.csv.html", "ride.csv.html"]


def test_a_plain_fill_imports_nothing_that_it_does_not_need(fill, grid):
    fill("ride.csv")
    imported = imported_by("fill", "ride.csv", "--map", grid)
    assert "numpy" in imported
    assert imported.isdisjoint({"pandas", "httpx", "jinja2", "rich", "osmium", "distributed", "scipy.spatial"})


def test_swapped_axes_are_named_when_they_would_put_the_track_on_the_map(fill):
    Path("swapped.csv").write_text(Path("ride.csv").read_text().replace("lat,lon", "lon,lat"))
    assert "--swap-axes" in fill("swapped.csv").out
    assert "Filled 1 of 1" in fill("swapped.csv", "--swap-axes").out


def test_a_folder_that_holds_its_own_results_can_be_filled_again(fill):
    first = fill(".", "--summary", "summary.csv")
    again = fill(".", "--summary", "summary.csv")
    assert (again.code, again.out) == (0, first.out)
    assert "Leave earlier results out" in fill("*.csv").err
