"""The places of a brief, and those around any other origin."""

import pytest

from groundway.api.brief import brief, read_brief
from groundway.core.errors import InputError
from groundway.maps.sources import open_map
from groundway.places.names.on_map import find_named

from helpers.osm import Sketch
from helpers.places import brief_at, collection


@pytest.fixture
def sketch():
    sketch = Sketch()
    sketch.street((0, 0), (1200, 0), (3000, 0), name="High Street")
    return sketch


def listed(places):
    return [(place.name, place.walk_m) for place in places]


def test_a_brief_lists_all_in_reach_and_the_nearest_of_each_kind_beyond(sketch, tmp_path):
    hours = {"opening_hours": "Mo-Fr 08:00-18:00", "cuisine": "Thai; pizza", "diet:vegan": "yes", "wheelchair": "yes"}
    sketch.node((100, 10), amenity="cafe", name="Near", **hours)
    for x, name in ((300, "Next"), (900, "Past")):
        sketch.node((x, 10), amenity="cafe", name=name)
    for x, name in ((1000, "First"), (1500, "Second")):
        sketch.node((x, 10), tourism="museum", name=name)
    result = brief_at(sketch, tmp_path, 0, 0, distance_m=400)
    near = result.places.places[0]
    assert listed(result.places.places) == [("Near", 110), ("Next", 310), ("First", 1010)]
    assert (near.street, near.cuisine, near.wheelchair) == ("High Street", ("thai", "pizza", "vegan"), "yes")
    assert [result.places.known_m(name) for name in ("food", "museum", "hospital")] == [400, 1010, 2000]
    result.write(tmp_path / "brief.json")
    assert read_brief(tmp_path / "brief.json") == result
    assert "Near on High Street" in result.to_text()


def test_closed_places_are_none_and_two_values_are_both(sketch, tmp_path):
    sketch.node((50, 10), amenity="pharmacy", disused="yes")
    sketch.node((650, 10), amenity="pharmacy")
    sketch.node((100, 10), shop="convenience;bakery")
    sketch.node((200, 10), shop="yes")
    fields = brief_at(sketch, tmp_path, 0, 0).to_dict()
    assert [fields["nearest"]["walk_m"][need] for need in ("pharmacy", "bakery", "convenience")] == [660, 110, 110]
    assert fields["poi_by_category"] == dict.fromkeys(("bakery", "convenience", "disused", "other", "pharmacy"), 1)
    assert fields["poi_destinations"] == 3


@pytest.mark.parametrize(
    "grounds, point, count", [("Oak", "Oak", 1), ("Oak", None, 1), (None, "Oak", 1), ("Oak", "Elm", 2)]
)
def test_grounds_and_their_point_are_one_place(sketch, tmp_path, grounds, point, count):
    sketch.rectangle(100, 5, 160, 35, amenity="school", **{"name": grounds} if grounds else {})
    sketch.node((150, 20), amenity="school", wheelchair="no", **{"name": point} if point else {})
    result = brief_at(sketch, tmp_path, 0, 0)
    schools = result.places.of("school")
    assert len(schools) == result.to_dict()["poi_destinations"] == count
    assert listed(schools)[0] == ("Oak", 105) and schools[-1].wheelchair == "no"


def test_a_station_is_reached_by_its_entrances_and_keeps_its_own_kind(sketch, tmp_path):
    sketch.node((400, 150), railway="station", name="Central")
    for x in (300, 500):
        sketch.node((x, 5), railway="subway_entrance")
    places = brief_at(sketch, tmp_path, 0, 0).places
    assert listed(places.places) == listed(places.of("train_station")) == [("Central", 305)]


def test_a_scenario_changes_the_brief_and_the_walks_asked_of_it(sketch, tmp_path):
    sketch.node((100, 10), amenity="pharmacy", name="Old")
    changes = [((100, 10), {"action": "close"}), ((300, 10), {"name": "New"})]
    scenario = collection(sketch, *((xy, {"kind": "pharmacy", **cells}) for xy, cells in changes))
    result = brief_at(sketch, tmp_path, 0, 0, scenario=scenario)
    asked = result.places_near(open_map(tmp_path / "sketch.osm"), 1000)
    assert listed(result.places.places) == listed(asked.places) == [("New", 310)]
    result.write(tmp_path / "saved.json")
    with pytest.raises(InputError, match="changes it"):  # the unchanged map would bring the closed one back
        read_brief(tmp_path / "saved.json").places_near(open_map(tmp_path / "sketch.osm"), 1000)


def test_an_area_is_left_by_its_edge_and_a_street_is_reached_at_its_nearest_part(sketch, tmp_path):
    sketch.rectangle(200, -50, 600, 50, leisure="park", name="Green")
    sketch.node((700, 10), amenity="cafe", name="Cup")
    sketch.node((650, 10), amenity="bench")
    sketch.street((1200, 0), (1200, 800), name="Side Street")
    street_map = open_map(sketch.save(tmp_path / "map.osm"))
    park, side, cafe = (find_named(street_map, name)[0] for name in ("Green", "Side Street", "Cup"))
    here = brief(street_map, lat=48, lon=11)
    cafes = here.places_near(street_map, 500, park, ["cafe"])
    assert listed(cafes.places) == [("Cup", 110)] and (cafes.known_m("cafe"), cafes.known_m("bench")) == (500, 0)
    assert [place.walk_m for place in here.walks_to(street_map, [park, side, cafe])] == [200, 1200, 710]
    assert here.walks_to(street_map, [side], within_m=1000)[0].walk_m is None


def test_a_place_is_not_said_to_be_on_the_tunnel_under_it(sketch, tmp_path):
    sketch.street((0, 0), (0, 30), (400, 30), name="Rock Tunnel", tunnel="yes", layer=-1)
    sketch.node((200, 25), amenity="cafe")
    assert brief_at(sketch, tmp_path, 100, 0).places.places[0].street == "High Street"
