import json
from collections import Counter
from datetime import UTC, datetime
from urllib.parse import parse_qs, urlsplit

import numpy as np
import pytest

from groundway.bench.recovery.building import osm_traces
from groundway.bench.recovery.building.activities import label_activity
from groundway.bench.recovery.building.masks import GAP_LENGTHS_M
from groundway.bench.recovery.building.recordings import Found
from groundway.bench.recovery.building.splits import SPLIT_SHARES, assign_regions
from groundway.bench.recovery.cases import read_cases, read_trace
from groundway.core.geo.frame import Box
from groundway.core.geo.sphere import steps_m
from groundway.repair.method import Fixes

from helpers.models import ScriptedModel
from helpers.osm import Sketch
from helpers.planning import fixes_along, write_trace

SKETCH = Sketch()


@pytest.fixture
def build(cli):
    return lambda *arguments: cli("bench", "recovery", "build", *arguments)


def part(fixes, rows):
    return Fixes(fixes.lat[rows], fixes.lon[rows], fixes.time_s[rows])


def east(row_m, length_m=3000, **options):
    return fixes_along(SKETCH, (0, row_m), (length_m, row_m + 70), **options)


def test_a_folder_becomes_a_filtered_seeded_set(build, tmp_path):
    tracks = {
        "north/a ride": east(0),
        "north/copy, trimmed": part(east(0), slice(40, None)),
        "north/short": east(100, 400),
        "north/long": east(200, 31_000, spacing_m=50),
        "north/old": east(300, start_s=1.6e9),
        "south/hike with a dropout": part(east(400), np.r_[:50, 100:301]),
        "west/deep/bus": east(500, 600),
    }
    for name, fixes in tracks.items():
        write_trace(tmp_path / "tracks" / f"{name}.csv", fixes)
    (tmp_path / "tracks" / "notes.txt").write_text("Not a track.")
    run = build(tmp_path / "tracks", "-o", tmp_path / "set")
    assert all(f"1 {why}" in run.out for why in ("duplicated", "too short", "too long", "too old"))
    assert "notes.txt" in run.err
    cases = read_cases(tmp_path / "set")
    assert Counter((case.region, case.row.activity) for case in cases) == {
        ("north", "cycling"): 2,
        ("south", "hiking"): 2,
        ("west", "bus"): 1,  # no room for a large gap
    }
    assert len({(case.region, case.row.split) for case in cases}) == len({case.row.split for case in cases}) == 3
    for case in cases:
        truth = case.split_trace()[1]
        shortest_m, longest_m = GAP_LENGTHS_M[case.row.gap]
        assert shortest_m - 1 <= steps_m(truth.lat, truth.lon).sum() <= longest_m + 1
        trace = read_trace(case.trace_path)
        assert steps_m(trace.lat, trace.lon).max() < 11
    for name, seed in (("same", 0), ("other", 1)):
        build(tmp_path / "tracks", "-o", tmp_path / name, "--seed", seed)
    assert [c.row for c in read_cases(tmp_path / "same")] == [c.row for c in cases]
    assert [c.row.start for c in read_cases(tmp_path / "other")] != [c.row.start for c in cases]


def test_real_tracks_keep_their_map(build, cli, shared_data, tmp_path):
    assert "too old" in build(shared_data / "tracks" / "london", "-o", tmp_path / "set").err
    assert not list(tmp_path.iterdir())
    assert build(shared_data / "tracks" / "london", "--any-date", "-o", tmp_path / "set").code == 0
    assert all(case.map_path and case.region == "london" for case in read_cases(tmp_path / "set"))
    assert "already exists" in build(shared_data / "tracks" / "london", "-o", tmp_path / "set").err


def test_activity_comes_from_keywords_then_the_model_then_speed():
    def label(title, reply):
        fixes = east(0, speed_m_s=1.2)
        return label_activity(Found("r", "n", fixes, np.zeros(0, bool), title=title), fixes, ScriptedModel(reply))

    assert label("Morning bike ride", {"activity": "boat"}) == ("cycling", "keyword")
    assert label("登山", {"activity": "hiking"}) == ("hiking", "model")
    assert label("登山", {"activity": "levitating"}) == ("walking", "speed")


def test_splits_share_out_each_label():
    random = np.random.default_rng(0)
    strata = {f"r{n}": Counter({["hiking", "driving", "bus"][n % 3]: int(random.integers(5, 60))}) for n in range(60)}
    split_of = assign_regions(strata, SPLIT_SHARES, seed=0)
    totals = sum(strata.values(), Counter())
    for split, share in SPLIT_SHARES.items():
        held = sum((labels for region, labels in strata.items() if split_of[region] == split), Counter())
        assert [held[label] / totals[label] for label in totals] == pytest.approx([share] * 3, abs=0.04)


def trackpoints(points, page_size, asked):
    """OSM's API over (url, lat, lon, time) rows: the points in the box, a page at a time."""

    def answer(request):
        query = parse_qs(urlsplit(request.path).query)
        west, south, east_, north = map(float, query["bbox"][0].split(","))
        page = int(query["page"][0])
        asked.append(page)
        inside = [point for point in points if Box(south, west, north, east_).contains(*point[1:3])]
        tracks = {}
        for url, lat, lon, time in inside[page * page_size : (page + 1) * page_size]:
            stamp = f"<time>{datetime.fromtimestamp(time, UTC).isoformat()}</time>" if time else ""
            tracks.setdefault(url, []).append(f'<trkpt lat="{lat}" lon="{lon}">{stamp}</trkpt>')
        heads = {url: f"<name>x.gpx</name><desc>A walk</desc><url>{url}</url>" * url.startswith("/") for url in tracks}
        body = "".join(f"<trk>{heads[url]}<trkseg>{''.join(rows)}</trkseg></trk>" for url, rows in tracks.items())
        return 200, f'<gpx version="1.0" xmlns="http://www.topografix.com/GPX/1/0">{body}</gpx>'

    return answer


def test_osm_traces_are_joined_across_pages_and_cut_where_they_left_the_box(build, http_server, monkeypatch, tmp_path):
    monkeypatch.setattr(osm_traces, "PAGE_POINTS", 100)
    # This one crosses the box's northern edge, and comes back in 30 m farther east.
    excursion = fixes_along(SKETCH, (0, 100), (600, 100), (600, 1300), (630, 1300), (630, 700))
    traces = {"/user/ada/traces/7": excursion, "trackable": east(300, 1500)}
    points = [(url, *row) for url, fixes in traces.items() for row in zip(*vars(fixes).values(), strict=True)]
    points += [("heap", *SKETCH.point(x, 50), None) for x in range(0, 2000, 4)]
    asked = []
    box = ",".join(map(str, [*SKETCH.point(-50, 0), *SKETCH.point(2500, 1005)]))
    options = ["--osm", f"town={box}", "--osm-url", http_server(trackpoints(points, 100, asked))]
    assert build(*options, "-o", tmp_path / "set").code == 0
    kept = {path.stem: read_trace(path) for path in (tmp_path / "set").rglob("*.csv")}
    assert {name: len(trace.lat) for name, trace in kept.items()} == {"7": 151, "anonymous-2": 151}
    listing = (tmp_path / "set" / "town" / "cases.jsonl").read_text()
    assert json.loads(listing.splitlines()[0])["activity"] == "walking"
    assert "ada" not in listing
    build(*options, "-o", tmp_path / "again")
    assert asked == [0, 1, 2, 3], "paging stops at the untimed points, and pages are cached"


@pytest.mark.parametrize(
    ("region", "reply", "message"),
    [
        ("48,11,48.1,11.1", None, "NAME=SOUTH"),
        ("a=48.1,11,48,11.1", None, "NAME=SOUTH"),
        ("a=48,11,49,12", None, "square degrees"),
        ("a=48,11,48.1,11.1", (400, "", {"Error": "Bad box"}), "400: Bad box"),
        ("a=48,11,48.1,11.1", (200, "<html/>"), "not GPX"),
    ],
)
def test_a_bad_box_or_reply_is_named_and_leaves_nothing(build, http_server, tmp_path, region, reply, message):
    run = build("--osm", region, "--osm-url", http_server(lambda request: reply), "-o", tmp_path / "set")
    assert (run.code, list(tmp_path.iterdir())) == (1, [])
    assert message in run.err
