import json
import pickle

import numpy as np
import pytest

from groundway.api.match import MatchOptions, match
from groundway.core.errors import InputError, ServiceError
from groundway.core.geo.lines import distances_to_line
from groundway.maps.sources import Map, open_map
from groundway.tracks.reading import read_track

from helpers.journeys import FRAME, START_S, hide, save_csv, save_gpx, stay, travel
from helpers.osm import Sketch

CORNERS = (50, 100), (500, 100), (500, 600), (850, 600)


@pytest.fixture(scope="module")
def grid(tmp_path_factory):
    return open_map(Sketch().grid().save(tmp_path_factory.mktemp("map") / "grid.osm"))


@pytest.fixture
def matched(grid, tmp_path):
    def run(rows, street_map=grid, activity="cycling"):
        street_map = open_map(street_map.save(tmp_path / "map.osm")) if isinstance(street_map, Sketch) else street_map
        return match(save_csv(tmp_path / "ride.csv", rows), street_map, activity=activity).tracks[0]

    return run


def noisy(rows, metres=4.0, seed=0):
    return rows + np.random.default_rng(seed).normal(0, metres, rows.shape) * [0, 1, 1]


def names(track):
    return [street.name for street in track.streets]


def kinds(track):
    return [stretch.kind for stretch in track.stretches]


def line_of(track):
    lon, lat = np.array(track.geometry()["coordinates"]).T
    return FRAME.to_xy(lat, lon)


@pytest.mark.parametrize("interval_s", [1, 10, 25])
def test_a_noisy_ride_gets_its_streets_in_order_with_lengths_and_speeds(matched, interval_s):
    track = matched(noisy(travel(*CORNERS, speed=5.2, interval_s=interval_s)))
    assert (names(track), kinds(track)) == (["Row 1", "Column 5", "Row 6"], ["matched"])
    assert [street.osm_id for street in track.streets] == ["way/3", "way/12", "way/13"]
    assert [street.length_m for street in track.streets] == pytest.approx([450, 500, 350], abs=12)
    assert [street.speed_kmh for street in track.streets] == pytest.approx([18.7] * 3, abs=1)
    assert track.streets[1].start_time.timestamp() - START_S == pytest.approx(450 / 5.2, abs=3)
    assert distances_to_line(line_of(track), np.array(CORNERS, float))[1:-1].max() < 0.1
    assert sum(street.length_m for street in track.streets) == pytest.approx(track.matched_m, rel=0.005)


def test_each_fix_has_its_place_on_the_path_and_its_offset(matched):
    rows = travel((50, 106), (450, 106))
    record = matched(rows).to_dict()
    places = FRAME.to_xy(*np.array([[fix["lat"], fix["lon"]] for fix in record["fixes"]]).T)
    assert places == pytest.approx(rows[:, 1:] - [0, 6], abs=0.1)
    assert {(fix["offset_m"], fix["street"]) for fix in record["fixes"]} == {(6, 0)}


def test_where_the_track_leaves_the_map_it_is_kept_and_the_rest_is_matched(matched):
    rows = travel((100, 100), (100, -400), (700, -400), (700, 300))
    track = matched(rows)
    assert (kinds(track), names(track)) == (["matched", "off_map", "matched"], ["Column 1", "Column 7"])
    off = rows[:, 2] < -60
    assert np.isnan(track.offset_m[off]).all()
    assert distances_to_line(rows[off, 1:], line_of(track)).max() < 0.1
    assert track.length_m == pytest.approx(1800, abs=10)
    assert "no mapped way for cycling" in track.to_dict()["unmatched"][0]["reason"]


def test_a_link_that_the_map_lacks_is_not_replaced_by_a_detour(matched):
    sketch = Sketch()
    sketch.street((0, 0), (300, 0), (300, 900), (360, 900), (360, 0), (700, 0))
    track = matched(travel((0, 0), (700, 0)), sketch)
    assert (kinds(track), track.length_m) == (["matched", "off_map", "matched"], pytest.approx(700, abs=5))


@pytest.mark.parametrize("activity", ["cycling", "train", "flying"])
def test_a_track_far_from_any_way_is_whole_and_says_why(matched, activity):
    record = matched(travel((9000, 0), (9500, 0)), activity=activity).to_dict()
    assert (record["matched_m"], record["streets"], record["median_offset_m"]) == (0, [], None)
    assert (record["length_m"], activity in record["unmatched"][0]["reason"]) == (pytest.approx(500, abs=3), True)


def test_turning_round_in_the_middle_of_a_path_is_kept(matched):
    sketch = Sketch()
    sketch.street((0, 0), (2000, 0), highway="path")
    track = matched(noisy(travel((100, 0), (617, 0), (200, 0), speed=1.4), 1), sketch, "walking")
    assert [(street.forward, round(street.length_m, -1)) for street in track.streets] == [(True, 520), (False, 420)]


def test_a_stop_and_a_spike_add_no_distance(matched):
    rows = np.vstack(
        [travel((50, 100), (300, 100)), stay(300, 100, 51, 300), travel((300, 100), (650, 100), start_s=351)]
    )
    rows = noisy(rows)
    rows[20, 2] += 300
    track = matched(rows)
    assert (names(track), track.length_m) == (["Row 1"], pytest.approx(600, abs=12))
    assert track.offset_m[20] == pytest.approx(300, abs=15)


def test_a_car_keeps_to_its_own_carriageway_though_its_fixes_lean_to_the_other(matched):
    sketch = Sketch()
    sketch.street((0, 0), (3000, 0), highway="motorway", name="East")
    sketch.street((3000, 25), (0, 25), highway="motorway", name="West")
    assert names(matched(travel((50, 24), (2900, 24), speed=30), sketch, "driving")) == ["East"]


def test_sparse_fixes_are_joined_by_the_main_road_with_few_turns(matched):
    sketch = Sketch().grid(7)
    for number in (0, 13):  # Row 0 and Column 6
        sketch.ways[number][1]["highway"] = "primary"
    track = matched(np.array([[0, 50, 0], [100, 600, 550]], float), sketch, "driving")
    assert names(track) == ["Row 0", "Column 6"]


def test_a_dropout_is_bridged_but_a_ride_during_a_pause_is_not(matched, grid, tmp_path):
    assert names(matched(hide(travel(*CORNERS), (60, 120)))) == ["Row 1", "Column 5", "Row 6"]
    walks = travel((0, 0), (200, 0), speed=1.4), travel((800, 1000), (1000, 1000), speed=1.4, start_s=300)
    [track] = match(save_gpx(tmp_path / "walk.gpx", walks), grid, activity="walking").tracks
    assert (kinds(track), track.geometry()["type"]) == (["matched", "break", "matched"], "MultiLineString")
    assert [track.length_m, track.totals.distance_m] == pytest.approx([400, 400], abs=5)
    assert "`" not in track.stretches[1].reason


@pytest.mark.parametrize("content", ["lat,lon\n48.0009,11.002\n", "lat,lon\n" + "48.0009,11.002\n" * 9])
def test_a_track_that_stands_still_without_times_is_still_a_line(grid, tmp_path, content):
    (tmp_path / "still.csv").write_text(content)
    result = match(tmp_path / "still.csv", grid)
    [record] = json.loads(json.dumps(result.records(), allow_nan=False))
    assert (len(record["geometry"]["coordinates"]), record["streets"][0]["speed_kmh"]) == (2, None)
    assert "Row 1" in result.to_html()


@pytest.mark.parametrize("suffix", ["gpx", "csv", "fit", "tcx"])
def test_the_matched_track_is_written_with_its_times_sensors_and_corners(grid, tmp_path, suffix):
    source = save_csv(tmp_path / "ride.csv", noisy(travel(*CORNERS, interval_s=20)))
    head, *lines = source.read_text().splitlines()
    source.write_text("\n".join([f"{head},heart_rate", *(f"{line},{100 + at}" for at, line in enumerate(lines))]))
    result = match(source, grid, activity="cycling")
    pickle.loads(pickle.dumps(result)).write(tmp_path / f"out.{suffix}")
    written = read_track(tmp_path / f"out.{suffix}")
    [track], frame = written.tracks, written.to_geodataframe()
    assert frame["heart_rate"].dropna().tolist() == list(range(100, 114))
    assert (track.time_s[~track.filled] - START_S).tolist() == list(range(0, 261, 20))
    assert distances_to_line(np.array(CORNERS[1:3], float), FRAME.to_xy(track.lat, track.lon)).max() < 0.1
    with pytest.raises(InputError, match="overwrite an input"):
        result.write(source)


def test_a_server_that_fails_is_an_error_and_not_a_track_off_the_map(tmp_path):
    class Down(Map):
        def covering(self, box, **_):
            raise ServiceError("Overpass is down.")

    result = match(save_csv(tmp_path / "ride.csv", travel(*CORNERS)), Down(None, None, None))
    assert (result.errors, result.has_changes) == (["Overpass is down."], False)


@pytest.mark.parametrize("seed", range(8))
def test_any_wandering_gives_a_path_that_adds_up(matched, seed):
    random = np.random.default_rng(seed)
    rows = noisy(travel(*random.uniform(-300, 1200, (5, 2)), interval_s=random.choice([1, 7, 40])), 6, seed)
    track = matched(rows)
    assert all(one.end == other.start for one, other in zip(track.stretches, track.stretches[1:], strict=False))
    assert (track.stretches[0].start, track.stretches[-1].end) == (0, len(rows) - 1)
    assert sum(street.length_m for street in track.streets) == pytest.approx(track.matched_m, rel=0.005)
    assert (np.diff(track.as_track()[0].time_s) >= 0).all()


def test_a_loop_that_passes_over_its_own_way_is_followed_round(matched):
    loop = [(0, 0), (500, 0), (560, -40), (560, -100), (500, -140), (440, -100), (440, 300)]
    sketch = Sketch()
    sketch.street(*loop, oneway="yes")
    track = matched(travel(*loop, speed=12) + np.array([0, 9, 9]), sketch, "driving")
    assert (kinds(track), track.length_m) == (["matched"], pytest.approx(1176, abs=25))


def test_a_line_across_the_blocks_is_not_forced_onto_the_streets_that_it_crosses(matched):
    track = matched(noisy(travel((0, 0), (1500, 1500)), 2), Sketch().grid(6, 300))
    assert (track.matched_m, track.length_m) == (pytest.approx(0, abs=100), pytest.approx(2121, rel=0.2))


def test_a_stop_inside_a_dropout_slows_one_street_and_not_the_ride(matched):
    rows = hide(travel(*CORNERS), (60, 220))
    rows[rows[:, 0] >= 220, 0] += 3000
    track = matched(rows)
    assert track.totals.moving_s < 400
    assert [street.speed_kmh > 10 for street in track.streets] == [False, True, True]


def test_a_setting_of_none_leaves_the_option_as_it_is(grid, tmp_path):
    ride = save_csv(tmp_path / "ride.csv", travel(*CORNERS))
    assert match(ride, grid, MatchOptions(activity="bus"), activity=None).tracks[0].activity == "bus"
