"""Faults that people have met in similar tools, each ruled out on a small map with the default method."""

import numpy as np
import pytest

from groundway.api.fill import fill
from groundway.core.geo.lines import distances_to_line
from groundway.maps.sources import open_map
from groundway.repair.fill import Filler
from groundway.repair.method import Candidate, Recovery
from groundway.repair.options import FillOptions
from groundway.tracks.analysis.gaps import Thresholds

from helpers.journeys import FRAME, bend, filled_rows, hide, save_csv, save_gpx, stay, track_of, travel, xy_of
from helpers.osm import Sketch

# Two ways round a block, the northern one shorter.
APPROACH, ONWARD = [(0, 0), (400, 0)], [(1000, 0), (1400, 0)]
NORTH, SOUTH = [(400, 0), (400, 200), (1000, 200), (1000, 0)], [(400, 0), (400, -220), (1000, -220), (1000, 0)]


@pytest.fixture
def map_of(tmp_path):
    def build(*streets, sketch=None):
        sketch = sketch or Sketch()
        for street in streets:
            sketch.street(*street)
        return open_map(sketch.save(tmp_path / "map.osm"))

    return build


@pytest.fixture
def grid(map_of):
    return map_of(sketch=Sketch().grid())


@pytest.fixture
def csv_of(tmp_path):
    return lambda rows, name="log.csv": save_csv(tmp_path / name, rows)


def strays_m(path, line):
    return distances_to_line(xy_of(path), np.array(line, float)).max()


def test_report_01_a_long_gap_is_searched_whole_and_a_limit_is_named(map_of, csv_of):
    road = [(0, 0), (1000, 0), (1000, 3000), (9000, 3000), (9000, 0), (10_000, 0)]
    track, country = csv_of(hide(travel(*road, speed=20), (40, 760))), map_of(road)
    (gap,) = fill(track, country).gaps
    assert gap.length_m == pytest.approx(14_400, rel=0.01)
    (gap,) = fill(track, country, thresholds=Thresholds(max_gap_m=2000)).gaps
    assert gap.status == "open" and "the limit is 2,000 m (`max_gap_m`)" in gap.reason


def test_report_02_each_stretch_is_labelled_recorded_inferred_or_unfilled(grid, csv_of, tmp_path):
    rows = np.vstack([bend(), travel((5000, 6000), (5500, 6000), start_s=1500)])
    result = fill(csv_of(rows), grid, activity="cycling")
    roles = [feature["properties"]["role"] for feature in result.features()]
    assert [role for role in roles if role != "alternative"] == ["recorded"] * 3 + ["inferred", "open"]
    result.write(tmp_path / "out.csv")
    seconds = filled_rows(tmp_path / "out.csv")[:, 0]
    assert seconds.min() > 86 and seconds.max() < 114
    assert (tmp_path / "out.csv").read_text().count(",false") == len(rows)


def test_report_03_a_tunnel_is_bridged_and_the_threshold_can_be_set(map_of, csv_of):
    sketch, tunnel = Sketch(), [(400, 0), (700, 150), (1000, 0)]
    sketch.street(*tunnel, tunnel="yes")
    town = map_of(APPROACH, ONWARD, sketch=sketch)
    track = csv_of(hide(travel(APPROACH[0], *tunnel, ONWARD[1], speed=15), (26, 72)))
    assert strays_m(fill(track, town).gaps[0].path, [APPROACH[0], *tunnel, ONWARD[1]]) < 15
    assert fill(track, town, thresholds=Thresholds(min_gap_s=60)).gaps == ()


def test_report_04_a_run_of_identical_fixes_is_a_stop(grid, csv_of):
    waiting = [stay(400, 100, 81, 300), stay(400, 100, 900, 5)]
    rows = np.vstack([travel((0, 100), (400, 100)), *waiting, travel((400, 100), (900, 100), start_s=905)])
    assert fill(csv_of(rows), grid).gaps == ()


def test_report_05_one_hopeless_gap_does_not_cost_the_others(grid, csv_of):
    rows = np.vstack(
        [travel((-90_000, 0), (-89_500, 0), start_s=-200), bend(), travel((9000, 0), (9500, 0), start_s=1900)]
    )
    gaps = fill(csv_of(rows), grid, activity="cycling").gaps
    assert [gap.status for gap in gaps] == ["open", "filled", "open"]
    assert gaps[0].reason.startswith("impossible speed") and gaps[2].reason.startswith("off the map")


@pytest.mark.parametrize("corners", [[], [(430, 100), (100, 900)], [(430, 100), (np.nan, 0), (500, 170)]])
def test_report_06_an_empty_or_broken_path_is_an_explicit_status(corners):
    broken = Candidate(*FRAME.to_lat_lon(np.reshape(corners, (-1, 2))), "network")
    result = Filler(None, FillOptions(activity="cycling", method=lambda *_: Recovery((broken,), "found"))).fill_track(
        track_of(bend())
    )
    assert (result.gaps[0].status, result.insertions()) == ("open", [])
    assert "does not run from one end" in result.gaps[0].reason


def test_report_07_a_ramp_apart_from_the_main_network_is_used_and_the_edge_is_flagged(map_of, csv_of):
    sketch, ramp = Sketch().grid(), [(1500, 0), (1900, 0), (2100, 200), (2100, 600)]
    sketch.street(*ramp, highway="motorway_link", oneway="yes")
    rows = hide(travel(*ramp, (2100, 4000), speed=15), (20, 52), (70, 200))
    on_ramp, leaving = fill(csv_of(rows), map_of(sketch=sketch), activity="driving").gaps
    assert strays_m(on_ramp.path, ramp) < 15
    assert leaving.status == "open" and leaving.reason.startswith("off the map")


def test_report_08_the_distance_added_is_reported_and_a_planned_course_is_a_hint(map_of, csv_of, tmp_path):
    town, ridden = map_of(APPROACH, NORTH, SOUTH, ONWARD), [APPROACH[0], *SOUTH, ONWARD[1]]
    track = csv_of(hide(travel(*ridden), (60, 308)))
    course = tmp_path / "course.csv"
    course.write_text(
        "lat,lon\n"
        + "".join(
            f"{lat},{lon}\n" for lat, lon in zip(*FRAME.to_lat_lon(travel(*ridden, interval_s=4)[:, 1:]), strict=True)
        )
    )
    unaided, guided = fill(track, town), fill(track, town, history=[course])
    assert strays_m(guided.gaps[0].path, ridden) < 15
    assert guided.added_m == pytest.approx(1240, rel=0.03)
    assert strays_m(unaided.gaps[0].path, ridden) > 100 or unaided.gaps[0].confidence < guided.gaps[0].confidence


def test_report_09_the_way_back_repairs_the_way_out(map_of, csv_of):
    out = [APPROACH[0], *SOUTH, ONWARD[1]]
    track = csv_of(hide(travel(*out, *out[-2::-1]), (60, 308)))
    (gap,) = fill(track, map_of(APPROACH, NORTH, SOUTH, ONWARD)).gaps
    assert strays_m(gap.path, out) < 15


def test_report_13_times_are_spread_along_the_trail_and_not_along_the_chord(map_of, csv_of, tmp_path):
    trail = [APPROACH[0], *NORTH, ONWARD[1]]
    truth = travel(*trail, speed=1.25, interval_s=4)
    fill(csv_of(hide(truth, (280, 1160))), map_of(trail)).write(tmp_path / "out.csv")
    seconds, x, y = filled_rows(tmp_path / "out.csv").T
    assert (np.diff(seconds) > 0).all()
    assert np.hypot(x - np.interp(seconds, *truth.T[:2]), y - np.interp(seconds, *truth.T[::2])).max() < 15


def test_report_14_breaks_are_joined_visibly_pauses_and_separate_tracks_never(grid, tmp_path):
    first, second = bend()[:87], bend()[87:]
    segments = save_gpx(tmp_path / "segments.gpx", [first, second])
    (joined,) = fill(segments, grid).gaps
    assert (joined.status, joined.kind) == ("filled", "break") and "break between segments" in joined.reason
    assert fill(segments, grid, keep_breaks=True).gaps[0].status == "open"
    (lunch,) = fill(save_gpx(tmp_path / "lunch.gpx", [first, second + np.array([3600, 0, 0])]), grid).gaps
    assert lunch.status == "open" and "deliberate pause" in lunch.reason
    assert fill(save_gpx(tmp_path / "tracks.gpx", [first], [second]), grid).gaps == ()


def test_report_15_an_ambiguous_gap_has_alternatives_and_a_lower_confidence(map_of, csv_of):
    track = csv_of(hide(travel(APPROACH[0], *NORTH, ONWARD[1]), (60, 300)))
    (plain,) = fill(track, map_of(APPROACH, NORTH, ONWARD)).gaps
    (ambiguous,) = fill(track, map_of(APPROACH, NORTH, SOUTH, ONWARD)).gaps
    assert {round(xy_of(path)[:, 1].mean() / 150) for path in ambiguous.candidates} >= {1, -1}
    assert 0 < ambiguous.confidence < plain.confidence <= 1


@pytest.mark.parametrize("interval_s", [10, 60, 900])
def test_report_16_a_parked_phones_wild_fixes_are_not_routed_to(grid, csv_of, interval_s):
    rows = stay(500, 500, 0, 60, interval_s)
    rows[:, 1:] += np.random.default_rng(0).normal(0, 5, (60, 2))
    rows[[10, 25, 26, 40], 1:] += [(1600, 0), (0, 24_000), (0, 24_000), (-400, -400)]
    rows[40:, 0] += 10 * interval_s
    (track,) = fill(csv_of(rows), grid).tracks
    assert (track.to_dict()["outlier_points"], track.gaps) == ([11, 26, 27, 41], ())


@pytest.mark.parametrize("speed", [25, 70], ids=["as slow as a car", "faster than any"])
def test_report_17_a_train_stays_on_the_rails(map_of, csv_of, speed):
    sketch, rails = Sketch(), [(0, 0), (2000, 0), (3500, 900), (5000, 0), (7000, 0)]
    sketch.way(*rails, railway="rail")
    country = map_of([(0, -60), (7000, -60)], sketch=sketch)
    result = fill(csv_of(hide(travel(*rails, speed=speed), (1750 // speed, 5750 // speed))), country)
    assert (result.gaps[0].activity, result.tracks[0].to_dict()["outlier_points"]) == ("train", [])
    assert strays_m(result.gaps[0].path, rails) < 15


def test_report_17_a_flight_between_two_walks_takes_the_great_circle(grid, csv_of):
    walk = travel((0, 0), (400, 0), speed=1.4)
    (gap,) = fill(csv_of(np.vstack([walk, walk + np.array([7200, 1_200_000, 0])])), grid).gaps
    assert (gap.activity, gap.path.kind) == ("flying", "great-circle")
    assert gap.length_m == pytest.approx(gap.straight_m, rel=1e-4)
