import pytest

from groundway.maps.access import PROFILES, access_bits, barrier_bits, forward_bit, profile_for

ON_FOOT = "walking hiking wheelchair"
ALL = f"{ON_FOOT} cycling driving bus"


def holders(bits, shift=0):
    return {profile for profile in PROFILES if bits & forward_bit(profile) << shift}


@pytest.mark.parametrize(
    ("tags", "forward", "backward"),
    [
        ({"highway": "road"}, f"{ALL} published", None),
        ({"highway": "road", "oneway": "yes"}, f"{ALL} published", f"{ON_FOOT} published"),
        (
            {"highway": "road", "oneway": "-1", "oneway:bicycle": "no"},
            f"{ON_FOOT} cycling published",
            f"{ALL} published",
        ),
        ({"highway": "primary", "junction": "roundabout"}, f"{ALL} published", f"{ON_FOOT} published"),
        ({"highway": "primary", "oneway": "reversible"}, f"{ON_FOOT} published", None),
        ({"highway": "primary", "oneway": "alternating"}, f"{ALL} published", None),
        (
            {"highway": "tertiary", "vehicle:backward": "no", "bus:backward": "designated"},
            f"{ALL} published",
            f"{ON_FOOT} bus published",
        ),
        ({"highway": "road", "oneway": "yes", "psv:backward": "yes"}, f"{ALL} published", f"{ON_FOOT} bus published"),
        ({"highway": "road", "access:forward": "no"}, "published", f"{ALL} published"),
        ({"highway": "steps", "conveying": "forward"}, "walking hiking published", "published"),
        ({"highway": "steps", "conveying": "yes", "oneway": "yes"}, "walking hiking published", "published"),
        ({"highway": "road", "vehicle:conditional": "no @ (Mo-Sa 10:00-19:00)"}, f"{ON_FOOT} published", None),
        ({"highway": "road", "oneway:conditional": "-1 @ 07:00-19:00"}, f"{ON_FOOT} published", f"{ALL} published"),
        ({"highway": "motorway"}, "driving bus", ""),
        ({"highway": "trunk", "motorroad": "yes"}, "driving bus published", None),
        ({"highway": "footway", "access": "yes"}, f"{ON_FOOT} published", None),
        ({"highway": "footway", "foot": "private"}, "published", None),
        ({"highway": "footway", "bicycle": "designated"}, f"{ON_FOOT} cycling published", None),
        ({"highway": "footway", "incline": "12%"}, "walking hiking published", None),
        ({"highway": "cycleway", "foot": "designated"}, f"{ON_FOOT} cycling", None),
        ({"highway": "service", "access": "private"}, "", None),
        ({"highway": "service", "access": "no", "psv": "yes"}, "bus published", None),
        ({"highway": "primary", "sidewalk:both": "separate"}, ALL, None),
        ({"highway": "construction"}, "", None),
        ({"railway": "platform"}, ON_FOOT, None),
        ({"man_made": "pier"}, ON_FOOT, None),
        ({"railway": "tram"}, "train", None),
        ({"railway": "funicular"}, "train lift", None),
        ({"aerialway": "gondola"}, "lift skiing", None),
        ({"piste:type": "downhill"}, "skiing", None),
        ({"route": "ferry", "foot": "yes"}, "boat", None),
    ],
)
def test_who_may_go_which_way(tags, forward, backward):
    assert holders(access_bits(tags)) == set(forward.split())
    assert holders(access_bits(tags), 1) == set((forward if backward is None else backward).split())


@pytest.mark.parametrize(
    ("tags", "stopped"),
    [
        ({"barrier": "gate"}, ""),
        ({"barrier": "gate", "locked": "yes"}, ALL),
        ({"barrier": "gate", "locked": "yes", "foot": "yes"}, "cycling driving bus"),
        ({"barrier": "gate", "access": "private"}, ALL),
        ({"barrier": "wall"}, ALL),
        ({"barrier": "something_new"}, ALL),
        ({"barrier": "yes", "access": "yes"}, ""),
        ({"barrier": "bollard"}, "driving bus"),
        ({"barrier": "bus_trap"}, "driving"),
        ({"barrier": "stile"}, "wheelchair cycling driving bus"),
        ({"barrier": "turnstile", "wheelchair": "yes"}, "cycling driving bus"),
        ({"barrier": "kerb", "kerb": "raised"}, "wheelchair"),
        ({"highway": "elevator", "access": "no"}, ALL),
        ({"wheelchair": "no"}, "wheelchair"),
        ({"motor_vehicle": "no"}, "driving bus"),
        ({"highway": "bus_stop", "wheelchair": "no"}, ""),
    ],
)
def test_whom_a_node_stops(tags, stopped):
    assert holders(barrier_bits(tags)) == set(stopped.split())


@pytest.mark.parametrize(
    ("rule", "holds"),
    [
        ("yes @ (08:00-20:00)", True),
        ("yes@(Mo-Fr 7:30 - 9:00, 11:00-18:00; Sa 09:00-10:00)", True),
        ("yes @ sunrise-sunset", True),
        ("yes @ (Mo-Sa)", True),
        ("yes @ (06:00-02:00)", True),
        ("yes @ (22:00-06:00)", False),
        ("yes @ (06:00-11:00)", False),
        ("yes @ (Sa,Su 08:00-20:00)", False),
        ("yes @ (May-Sep)", False),
        ("yes @ (08:00-20:00 AND weight<3)", False),
        ("yes @ 24/7; no @ (10:00-14:00)", False),
        ("yes @ ()", False),
    ],
)
def test_a_timed_rule_is_read_as_at_noon_on_a_weekday(rule, holds):
    assert ("walking" in holders(access_bits({"highway": "path", "access": "no", "access:conditional": rule}))) == holds


def test_a_run_follows_the_walking_network_and_a_flight_none():
    assert [profile_for(name) for name in ("running", "skiing", "flying")] == ["walking", "skiing", None]
