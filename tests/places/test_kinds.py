import pytest

from groundway.places.kinds import KINDS, kind, kinds_of, phrases, tags_of_kind


@pytest.mark.parametrize(
    "tags, first, also",
    [
        ({"shop": "convenience;bakery"}, "convenience", "bakery"),
        ({"shop": "wine"}, "drink_shop", "wine"),
        ({"shop": "shoe_repair"}, "shop=shoe_repair", "shoe repair"),
        ({"amenity": "yes", "shop": "yes"}, "shop", "shop"),
        ({"railway": "station"}, "train_station", "transit_stop"),
        ({"railway": "station", "station": "subway"}, "metro_station", "station"),
        ({"healthcare": "pharmacy"}, "pharmacy", "health"),
        ({"amenity": "school", "access": "private"}, "school", "education"),
    ],
)
def test_tags_make_kinds(tags, first, also):
    assert kinds_of(tags)[0] == first and kind(also).covers(kinds_of(tags))


@pytest.mark.parametrize(
    "tags",
    [
        {"amenity": "pharmacy", "disused": "yes"},
        {"amenity": "pharmacy", "abandoned": "yes"},
        {"amenity": "pharmacy", "opening_hours": "closed"},
        {"amenity": "pharmacy", "disused:amenity": "pharmacy"},
        {"shop": "vacant"},
        {"amenity": "yes"},
        {"leisure": "park", "access": "private"},
        {"highway": "street_lamp"},
    ],
)
def test_what_is_closed_private_or_unsaid_is_no_place(tags):
    assert kinds_of(tags) == ()


def test_every_kind_in_the_table_is_made_by_its_own_tags_and_found_by_its_names():
    for name, entry in KINDS.items():
        assert entry.covers(kinds_of(tags_of_kind(name))), name
        assert kind(entry.plural.upper()) is entry and phrases(entry.words), name


def test_a_heliport_is_no_airport():
    assert "airport" in kinds_of({"aeroway": "aerodrome"})
    for tags in (
        {"aeroway": "terminal"},
        {"aeroway": "heliport"},
        {"aeroway": "aerodrome", "aerodrome:type": "heliport"},
    ):
        assert "airport" not in kinds_of(tags)
