import json
import pickle

import fitdecode
import numpy as np
import pytest
from lxml import etree

from groundway.api.route import RouteLimits, route
from groundway.core.errors import InputError, LimitError
from groundway.maps.sources import open_map

from helpers.models import ScriptedModel
from helpers.osm import Sketch
from helpers.routing import across, gain, opened, streets, two_ways, write_heights


def ramp(x, y):
    """Rising 5% to the east."""
    return 100 + 0.05 * x


def hill(x, y):
    """60 m high, on the direct street alone."""
    return 60 * np.clip(1 - np.abs(x - 500) / 400, 0, 1) * np.clip(1.5 - np.abs(y) / 60, 0, 1)


@pytest.mark.parametrize(
    ("options", "kmh"),
    [
        ({}, 4.8),
        ({"walker": "older"}, 3.6),
        ({"speed_m_min": 100}, 6),
        ({"prefer": "a jog"}, 10),
        ({"prefer": "by bike"}, 16),
        ({"activity": "driving"}, 0.8 * 1100 / (100 / 30 + 1000 / 50)),
    ],
)
def test_without_heights_the_time_is_that_on_the_level_and_the_climb_is_unknown(tmp_path, options, kmh):
    found = across(two_ways({"maxspeed": "50"}), tmp_path, **options)
    assert found.duration_s == pytest.approx(1100 / kmh * 3.6, rel=0.01)
    assert (found.ascent_m, found.descent_m, found.profile) == (None, None, ())


def test_a_slope_is_climbed_one_way_and_descended_the_other(tmp_path):
    sketch = two_ways()
    city, heights = opened(sketch, tmp_path), write_heights(tmp_path / "ramp.tif", sketch, ramp)
    ends = sketch.point(0, 0), sketch.point(1000, 0)
    up, down = route(city, *ends, elevation=heights), route(city, *ends[::-1], elevation=heights)
    assert (up.ascent_m, up.descent_m, down.ascent_m, down.descent_m) == pytest.approx((50, 0, 0, 50), abs=1.5)
    assert (*up.profile[0], *up.profile[-1]) == pytest.approx((0, 100, 1000, 150), abs=2)
    assert (up.duration_s, down.duration_s) == pytest.approx(750 * np.exp([0.175, -0.175]), rel=0.01)  # by Tobler
    assert "<polyline" in up.to_html().partition("<figcaption>Height")[2]
    assert "<ele>150." in up.to_gpx() or "<ele>149." in up.to_gpx()


@pytest.mark.parametrize("wish", ["flat", "no hills"])
def test_a_flat_route_goes_round_the_hill(tmp_path, wish):
    sketch = two_ways()
    found = across(sketch, tmp_path, wish, elevation=write_heights(tmp_path / "hill.tif", sketch, hill))
    assert ("Round" in streets(found), found.status) == (True, "met")
    assert (gain(found, "ascent").route, gain(found, "ascent").shortest) == pytest.approx((0, 60), abs=4)


@pytest.mark.parametrize("wish", ["flat", "no hills"])
def test_a_climb_that_cannot_be_avoided_is_not_met(tmp_path, wish):
    sketch = two_ways()
    found = across(sketch, tmp_path, wish, elevation=write_heights(tmp_path / "ramp.tif", sketch, ramp))
    assert found.status == "partly met"
    assert found.notes[0].startswith("The route is not flat: it climbs 5")


@pytest.mark.parametrize(
    ("wish", "words"),
    [
        ("no hills", "`elevation`"),
        ("flat", "`elevation`"),
        ("wheelchair", "`elevation`"),
        ("no dark streets", "lighting of 100%"),
        ("no cobbles", "surface of 100%"),
    ],
)
def test_a_wish_that_cannot_be_measured_is_not_met(tmp_path, wish, words):
    found = across(two_ways(), tmp_path, wish)
    assert found.status == "partly met" and words in found.notes[0]


def test_a_wheelchair_goes_round_a_slope_and_is_told_where_none_can(tmp_path):
    sketch = two_ways(offset_m=400)
    found = across(sketch, tmp_path, "wheelchair", elevation=write_heights(tmp_path / "hill.tif", sketch, hill))
    assert ("Round" in streets(found), found.status) == (True, "met")
    cliff = write_heights(tmp_path / "cliff.tif", sketch, lambda x, y: 0.2 * np.clip(x - 400, 0, 200))
    found = across(sketch, tmp_path, "wheelchair", elevation=cliff)
    assert (found.status, gain(found, "steep").route) == ("partly met", pytest.approx(200, abs=30))
    assert "1 in 12" in found.notes[0]
    assert pickle.loads(pickle.dumps(found)).to_html() == found.to_html()


def test_heights_that_cover_half_of_the_route_give_no_total(tmp_path):
    sketch = two_ways()
    heights = write_heights(tmp_path / "half.tif", sketch, lambda x, y: np.where(x < -700, 100, np.nan))
    found = across(sketch, tmp_path, elevation=heights)
    assert found.ascent_m is None and "don't cover" in found.notes[0]
    json.dumps(found.to_dict(), allow_nan=False)


def test_the_ride_up_from_monaco_climbs_what_its_ends_differ_by_and_a_little_more(shared_data):
    city, heights = open_map(shared_data / "places/monaco/map.osm.pbf"), shared_data / "elevation"
    found = route(city, (43.7350, 7.4210), (43.7450, 7.4010), prefer="by bike, no hills", elevation=heights)
    assert found.ascent_m - found.descent_m == pytest.approx(487 - 14, abs=25)
    assert found.ascent_m < 580 and found.status == "partly met"


def test_a_wish_gives_a_round_trip_its_length_or_its_time(tmp_path):
    sketch = Sketch().grid()
    city, start = opened(sketch, tmp_path), sketch.point(550, 500)
    run, stroll = route(city, start, prefer="a 3 km run"), route(city, start, prefer="half an hour on foot")
    assert (run.activity, run.asked_length_m, stroll.asked_length_m) == ("running", 3000, 2400)
    assert route(city, start, prefer="at most 2.5 km").length_m <= 2500


def test_with_an_end_the_wishs_length_is_the_budget(tmp_path):
    sketch = two_ways({"highway": "primary"}, offset_m=250)
    assert "Round" in streets(across(sketch, tmp_path, "quiet, up to 1.7 km"))
    assert "over the 900 m allowed" in across(sketch, tmp_path, "at most 900 m").notes[0]
    assert "Missed the length" in across(sketch, tmp_path, "a 10 km run").notes[0]


def test_every_reading_is_held_to_the_callers_limits(tmp_path):
    sketch, limits = two_ways({"highway": "primary"}, offset_m=250), RouteLimits(max_detour=1.4, round_trip_m=5000)
    reply = {"english": "", "seek": ["quiet"], "extra_percent": 300}
    for model in (None, ScriptedModel([reply, "{}"])):
        found = across(sketch, tmp_path, "rauhallinen" if model else "quiet, 300% longer", model=model, limits=limits)
        assert (found.preference.max_detour, found.extra_m) == (1.4, 0)
        assert "the limit here is 1.4" in found.notes[0]
    with pytest.raises(LimitError, match="`max_detour`"):
        across(sketch, tmp_path, max_detour=2, limits=limits)
    with pytest.raises(LimitError, match="5,000"):
        route(opened(sketch, tmp_path), sketch.point(0, 0), prefer="a 10 km run", limits=limits)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"walker": "older", "activity": "cycling"}, "`walker`"),
        ({"speed_m_min": 0, "activity": "running"}, "`speed_m_min`"),
    ],
)
def test_a_traveller_that_makes_no_sense_is_refused(tmp_path, options, words):
    with pytest.raises(InputError, match=words):
        across(two_ways(), tmp_path, **options)


def test_courses_have_each_turn_in_order_at_its_place(tmp_path):
    sketch = two_ways()
    found = across(sketch, tmp_path, "a run", via=["Round"], elevation=write_heights(tmp_path / "up.tif", sketch, ramp))
    found.write(tmp_path / "run.fit")
    with fitdecode.FitReader(tmp_path / "run.fit", check_crc=fitdecode.CrcCheck.RAISE) as reader:
        frames = [frame for frame in reader if isinstance(frame, fitdecode.FitDataMessage)]
    cues = [frame for frame in frames if frame.name == "course_point"]
    assert [(cue.get_value("type"), cue.get_value("name")) for cue in cues] == [("left", "Round"), ("left", "East")]
    assert [cue.get_value("distance") for cue in cues] == pytest.approx([50, 1250], abs=4)
    lap = next(frame for frame in frames if frame.name == "lap")
    assert lap.get_value("total_timer_time") == pytest.approx(found.duration_s, abs=2)
    found.write(tmp_path / "run.tcx")
    kinds = etree.parse(tmp_path / "run.tcx").findall(".//{*}CoursePoint/{*}PointType")
    assert [kind.text for kind in kinds] == ["Left", "Left"]
