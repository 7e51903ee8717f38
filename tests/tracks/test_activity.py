import pytest

from groundway.tracks.analysis.activity import activity_across, activity_named, infer_activity

from helpers.journeys import track_of, travel


def at(speed, interval_s=1, **fields):
    return track_of(travel((0, 0), (600 * speed, 0), speed=speed, interval_s=interval_s), **fields)


def test_the_files_own_field_comes_before_its_name_and_its_name_before_its_speeds():
    assert infer_activity(at(4, sport="Biking", name="Morning Run"), "bus.gpx") == ("cycling", "file")
    assert infer_activity(at(4, sport="generic", name="Afternoon Hike"), "bus.gpx") == ("hiking", "name")
    assert infer_activity(at(4, name="ACTIVE LOG"), "bus-12.gpx") == ("bus", "name")
    assert infer_activity(at(4), "0001.csv") == ("walking", "speed")
    assert infer_activity(at(4, timed=False)) == ("walking", "default")


@pytest.mark.parametrize(
    ("words", "activity"),
    [
        ("trail_running", "running"),
        ("alpine_skiing", "skiing"),
        ("water_skiing", "other"),
        ("Windsurf", "other"),
        ("EBikeRide", "cycling"),
        ("Bus ride home", "bus"),
        ("stand_up_paddleboarding", "boat"),
        ("training", None),
        ("Brunswick", None),
        ("walk to the train", None),
    ],
)
def test_whole_words_name_an_activity(words, activity):
    assert activity_named(words) == activity


def test_a_name_that_the_speeds_rule_out_is_ignored():
    assert infer_activity(at(25, name="Run to the coast")) == ("driving", "speed")


def test_only_in_gpx_is_a_number_a_strava_type():
    assert infer_activity(at(3, sport="1"), "export.gpx") == ("cycling", "file")
    assert infer_activity(at(3, sport="1"), "export.csv") == ("walking", "speed")


@pytest.mark.parametrize(
    ("speed", "interval_s", "activity"),
    [
        (1.4, 1, "walking"),
        (8, 1, "cycling"),
        (8, 15, "driving"),
        (30, 1, "driving"),
        (70, 1, "train"),
        (230, 5, "flying"),
    ],
)
def test_speeds_name_the_likeliest_activity(speed, interval_s, activity):
    assert infer_activity(at(speed, interval_s))[0] == activity


def test_outliers_do_not_turn_a_walk_into_a_drive():
    rows = travel((0, 0), (840, 0), speed=1.4, interval_s=30)
    rows[[5, 14], 2] += 4000
    assert infer_activity(track_of(rows))[0] == "walking"


@pytest.mark.parametrize(
    ("usual", "pace_beside", "jump_m", "seconds", "activity"),
    [
        ("walking", 1.4, 400, 300, "walking"),
        ("walking", 1.4, 6000, 400, "walking"),  # too fast, which is no evidence of a car
        ("walking", 20, 6000, 400, "driving"),
        ("driving", 1.4, 400, 300, "walking"),
        ("driving", 1.4, 6000, 400, "driving"),  # it crept out of one car park and into another
        ("walking", 1.4, 900_000, 5400, "flying"),
    ],
)
def test_a_gap_in_a_days_log_goes_by_the_fixes_beside_it(usual, pace_beside, jump_m, seconds, activity):
    assert activity_across(usual, pace_beside, jump_m, seconds) == activity


@pytest.mark.parametrize(
    "title",
    [
        "Ride to the train",
        "Rail trail",
        "Ferry Road loop",
        "Car-free Sunday",
        "Ronde van Vlaanderen",
        "Ride with coach",
    ],
)
def test_a_vehicle_in_a_place_name_is_not_the_activity(title):
    assert infer_activity(at(7, name=title))[0] == "cycling"


@pytest.mark.parametrize(("title", "activity"), [("Train to Leeds", "train"), ("van 7", "driving")])
def test_a_vehicle_that_goes_to_a_place_is(title, activity):
    assert infer_activity(at(7, name=title)) == (activity, "name")
