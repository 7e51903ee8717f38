"""A fill is plausible for this traveller, or it is a mapped ride, or the gap stays open."""

from dataclasses import replace

import numpy as np
import pytest

from groundway.maps.sources import open_map
from groundway.repair.fill import Filler
from groundway.repair.options import FillOptions
from groundway.tracks.analysis.gaps import Thresholds

from helpers.journeys import START_S, hide, track_of, travel, xy_of
from helpers.osm import Sketch

LINE = [(1000, 1030), (2500, 2200), (4000, 3030)]


@pytest.fixture
def town(tmp_path):
    """Streets every 500 m, and whatever else is asked for along `LINE`."""

    def build(*nodes, **tags):
        sketch = Sketch().grid(block_m=500)
        if tags:
            sketch.way(*LINE, name="Line 1", **tags)
        for xy in nodes:
            sketch.node(xy, railway="station", name=f"Station {xy}")
        return open_map(sketch.save(tmp_path / "town.osm"))

    return build


def transfer(seconds, speed=1.4, paused=False, **fields):
    """Own effort up to one end of `LINE`, a silence, and own effort from its other end."""
    first = travel((500, 1000), (1000, 1000), speed=speed, interval_s=5)
    rows = np.vstack(
        [first, travel((4000, 3000), (4500, 3000), speed=speed, interval_s=5, start_s=first[-1, 0] + seconds)]
    )
    return track_of(rows, segment=(np.arange(len(rows)) >= len(first)) * paused, **fields)


def filled(track, street_map, **options):
    return Filler(street_map, FillOptions(**options)).fill_track(track)


@pytest.mark.parametrize("activity", [None, "walking", "running"])
@pytest.mark.parametrize("seconds", [240, 600, 1200])
def test_a_silent_ride_is_never_drawn_as_a_walk_or_a_drive(town, activity, seconds):
    (gap,) = filled(transfer(seconds), town(), activity=activity).gaps
    assert gap.status == "open" and gap.reason.startswith(("too fast", "impossible speed"))


@pytest.mark.parametrize(
    ("tags", "activity"),
    [
        ({"railway": "subway", "tunnel": "yes"}, "train"),
        ({"route": "ferry"}, "boat"),
        ({"aerialway": "gondola"}, "lift"),
    ],
)
def test_the_line_that_explains_a_silence_is_used(town, tags, activity):
    (gap,) = filled(transfer(600), town(**tags)).gaps
    assert (gap.status, gap.activity, gap.path.streets) == ("filled", activity, ("Line 1",))
    assert gap.length_m == pytest.approx(3680, rel=0.02)


def test_a_train_needs_its_stations_where_the_map_shows_any(town):
    assert filled(transfer(600), town(LINE[0], LINE[2], railway="rail")).gaps[0].status == "filled"
    assert filled(transfer(600), town(LINE[0], LINE[1], railway="rail")).gaps[0].status == "open"


def test_the_same_ground_at_the_travellers_own_pace_is_walked(town):
    (gap,) = filled(transfer(3600), town(railway="subway")).gaps
    assert (gap.status, gap.activity, gap.length_m) == ("filled", "walking", pytest.approx(5000, rel=0.02))


@pytest.mark.parametrize(
    ("speed", "seconds", "activity"), [(1.4, 900, "walking"), (5, 420, "cycling"), (5, 3300, "cycling")]
)
def test_a_pause_for_a_bus_adds_nothing(town, speed, seconds, activity):
    result = filled(transfer(seconds, speed, paused=True), town(), activity=activity)
    assert result.gaps[0].status == "open" and "a deliberate pause" in result.gaps[0].reason
    assert result.after.distance_m == pytest.approx(1000, rel=0.02)


def test_a_pause_from_station_to_station_stays_open_even_at_a_cyclists_speed_but_offers_the_train(town):
    (gap,) = filled(transfer(1000, 5, paused=True), town(railway="rail"), activity="cycling").gaps
    assert (gap.status, gap.candidates[0].streets) == ("open", ("Line 1",))
    assert filled(transfer(1000, 5, paused=True), town(), activity="cycling").gaps[0].status == "filled"


def test_a_silence_from_stop_to_stop_is_a_ride_even_with_time_to_walk_it(town):
    for street_map in (lambda: town(LINE[0], LINE[2], railway="subway"), lambda: town(aerialway="gondola")):
        (gap,) = filled(transfer(3600), street_map()).gaps
        assert gap.path.streets == ("Line 1",) and gap.alternatives[0].length_m == pytest.approx(5000, rel=0.02)


def test_kilometres_with_hours_to_spare_are_not_taken_for_a_walk(town):
    (gap,) = filled(transfer(5 * 3600), town()).gaps
    assert gap.status == "open" and gap.reason.startswith("too slow")


def test_a_ride_counts_towards_a_walkers_distance_but_not_their_pace(town):
    totals = filled(transfer(600), town(railway="subway")).after
    assert (totals.distance_m, totals.speed_kmh) == pytest.approx((4680, 5.04), rel=0.02)


def test_a_long_pause_at_more_than_the_runners_own_pace_stays_open(town):
    assert filled(transfer(1400, 3, paused=True), town(), activity="running").gaps[0].status == "open"
    assert filled(transfer(1400, 3), town(), activity="running").gaps[0].status == "filled"


def test_speed_alone_makes_neither_a_town_car_nor_a_windsurfer_a_cyclist(town):
    assert filled(transfer(170, 9), town()).gaps[0].activity == "driving"
    surfer = hide(travel((100, 250), (900, 700), (1700, 1350), (2400, 1800), speed=8, interval_s=2), (114, 244))
    assert filled(track_of(surfer), town()).gaps[0].status == "open"


def test_a_descent_may_be_fast_and_a_climb_may_not(town):
    def gap(seconds, speed, rise_m, activity):
        track = transfer(seconds, speed)
        heights = 1500 + rise_m * (xy_of(track)[:, 0] > 2000)
        return filled(replace(track, elevation_m=heights.astype(float)), town(), activity=activity).gaps[0]

    assert (gap(400, 4, -300, "cycling").status, gap(400, 4, 0, "cycling").status) == ("filled", "open")
    assert "climbs 1,500 m" in gap(3000, 1.6, 1500, "hiking").reason


def test_a_speed_that_the_user_allows_is_believed(town):
    assert filled(transfer(900), town(), thresholds=Thresholds(max_speed_m_s=8)).gaps[0].status == "filled"


@pytest.mark.parametrize(
    ("sport", "length_m"), [("alpine_skiing", 3615), ("windsurfing", None), ("open_water_swimming", None)]
)
def test_a_named_sport_keeps_off_the_roads(town, sport, length_m):
    track = track_of(hide(travel((700, 796), *LINE, (4300, 3196), speed=10, interval_s=2), (40, 400)), sport=sport)
    (gap,) = filled(track, town(**{"piste:type": "downhill"})).gaps
    assert gap.length_m == (length_m and pytest.approx(length_m, rel=0.02))
    assert not gap.path or gap.path.streets == ("Line 1",)


def test_a_car_stands_through_a_long_stop_and_then_drives_at_its_own_pace(town):
    rows = hide(travel((0, 500), (1000, 500), (1000, 1500), speed=10, interval_s=2), (70, 130))
    rows[rows[:, 0] >= 130, 0] += 5 * 3600
    result = filled(track_of(rows), town(), activity="driving")
    (points,) = result.insertions()
    assert xy_of(points)[0] == pytest.approx((700, 500), abs=0.1)
    assert points.time_s[0] - START_S == pytest.approx(5 * 3600 + 130 - 600 / 7, abs=5)
    assert (np.diff(points.time_s) > 0).all() and result.after.moving_s == pytest.approx(226, abs=10)


def test_a_taxi_in_traffic_is_told_from_a_cyclist_by_its_bursts_and_its_roads(town):
    def activity(speeds, y, interval_s):
        metres = np.cumsum(np.repeat(np.tile(speeds, 8), 15 // interval_s)) * interval_s
        rows = np.column_stack([interval_s * np.arange(len(metres)), metres, np.full(len(metres), y)])
        return filled(track_of(rows), town()).activity

    traffic = [1, 2, 3, 5, 5, 3, 2, 11]
    assert activity(traffic, 500, 15) == "driving"
    assert [activity(traffic, 250, 15), activity([5] * 8, 500, 15), activity(traffic, 500, 1)] == ["cycling"] * 3
