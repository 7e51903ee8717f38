import pytest

import groundway.facts.hours
from groundway.api.brief import brief as make_brief
from groundway.api.query import query
from groundway.core.errors import InputError
from groundway.facts.answers import answer
from groundway.facts.query import Query, Topic, When
from groundway.facts.source import Source
from groundway.facts.topics import TOPICS
from groundway.places.briefs.brief import Brief
from groundway.places.kinds import KINDS
from groundway.places.place import Place

from helpers.chat import town_brief
from helpers.town import TUESDAY_NOON, on_file, on_map, town


@pytest.fixture(autouse=True)
def _tuesday_noon(monkeypatch):
    monkeypatch.setattr(groundway.facts.hours, "now", lambda: TUESDAY_NOON)


def found(source, **fields):
    return answer(Query(**fields), source())


def names(finding):
    return [place.name for place in finding.places]


def totals(**changes):
    return lambda: Source(Brief.from_dict(town_brief(**changes)))


@pytest.mark.parametrize("source", [on_map, on_file])
@pytest.mark.parametrize(("limit", "count"), [({}, 3), ({"within_min": 5}, 2), ({"within_m": 150}, 0)])
def test_places_are_counted_by_the_walk(source, limit, count):
    finding = found(source, ask="count", kinds=["cafe"], **limit)
    assert (finding.value, finding.unknown) == (count, None)


def test_where_there_is_none_the_nearest_beyond_is_named():
    finding = found(on_file, ask="exists", kinds=["supermarket"], within_m=400)
    assert (finding.holds, finding.beyond.name, finding.beyond.walk_m) == (False, "Spar", pytest.approx(500, abs=2))


def test_the_nth_nearest_comes_with_its_walk_and_direction():
    finding = found(on_file, ask="nearest", kinds=["pharmacy"], nth=2)
    assert (names(finding), finding.value) == (["Botica Luna"], pytest.approx(500, abs=2))
    assert finding.direction_of(finding.places[0]) == "south"


@pytest.mark.parametrize(
    ("fields", "value"),
    [
        ({"ask": "nearest", "kinds": ["supermarket"], "nth": 3}, 1500),
        ({"ask": "nearest", "kinds": ["museum"]}, 2600),
        ({"ask": "nearest", "name": "museo lejano"}, 2600),
        ({"ask": "count", "kinds": ["museum"], "within_m": 3000}, 1),
        ({"ask": "nearest", "kinds": ["pharmacy"], "origin": {"name": "Mercadona"}}, 500),
        ({"ask": "nearest", "kinds": ["cafe"], "origin": {"name": "Tostado"}}, 500),
        ({"ask": "nearest", "name": "Kioto", "origin": {"kinds": ["hospital"]}}, 300),
    ],
)
def test_what_lies_past_a_brief_is_unknown_there_and_found_on_the_map(fields, value):
    assert found(on_map, **fields).value == pytest.approx(value, rel=0.01)
    unknown = found(on_file, **fields)
    assert unknown.value is None and unknown.unknown


def test_a_count_past_the_briefs_reach_is_only_a_lower_bound():
    finding = found(on_file, ask="count", kinds=["supermarket"], within_m=1600)
    assert (finding.value, finding.unknown) == (1, "beyond_reach")
    assert found(on_map, ask="count", kinds=["supermarket"], within_m=1600).value == 3
    chain = {"ask": "count", "name": "Spar", "within_m": 1600}
    assert (found(on_file, **chain).unknown, found(on_map, **chain).value) == ("beyond_reach", 2)


def test_a_name_means_the_place_before_the_bus_stop_named_after_it():
    assert found(on_file, ask="nearest", name="Hospital Insular").value == pytest.approx(700, abs=3)


@pytest.mark.parametrize("name", ["cafe aurora", "Aurora", "the Café Aurora", "Caffé Aurora"])
def test_a_name_is_found_however_it_is_typed(name):
    assert names(found(on_file, ask="nearest", name=name)) == ["Café Aurora"]


def test_a_kind_outside_the_table_is_found_by_its_tag():
    assert names(found(on_file, ask="nearest", kinds=["shop=shoe_repair"])) == ["Suelas"]


def test_a_condition_that_is_not_mapped_leaves_a_place_undecided():
    finding = found(on_file, ask="list", kinds=["pharmacy"], open={"days": ["sunday"]})
    assert (names(finding), [place.name for place in finding.undecided]) == (["Botica Luna"], ["Farmacia Oeste"])
    assert found(on_file, ask="exists", kinds=["cafe"], wheelchair=True).holds is None
    assert names(found(on_file, ask="nearest", cuisine="japanese")) == ["Kioto"]


@pytest.mark.parametrize(
    ("name", "when", "is_open"),
    [
        ("Farmacia Central", {"days": ["saturday"]}, True),
        ("Farmacia Central", {"days": ["saturday", "sunday"]}, False),
        ("Farmacia Central", {"days": ["saturday", "sunday"], "any_day": True}, True),
        ("Farmacia Central", {"days": ["saturday"], "time": "14:00"}, False),
        ("Farmacia Central", {"days": ["monday"], "time": "10:00", "until": "20:00"}, True),
        ("Farmacia Central", {"after": "20:00"}, False),
        ("Farmacia Central", {"before": "09:30"}, True),
        ("Farmacia Central", {"now": True}, True),
        ("Farmacia Central", {"in_days": 5}, False),
        ("Farmacia Central", {"always": True}, False),
        ("Botica Luna", {"always": True}, True),
        ("Botica Luna", {"days": ["sunday"], "time": "00:00"}, True),
        ("Nocturno", {"days": ["sunday"]}, False),
        ("Nocturno", {"days": ["sunday"], "time": "02:00"}, True),
        ("Nocturno", {"days": ["friday"], "until": "03:00"}, True),
        ("Farmacia Oeste", {"days": ["monday"]}, None),
    ],
)
def test_opening_hours(name, when, is_open):
    assert found(on_file, ask="open", name=name, open=when).holds is is_open


@pytest.mark.parametrize(
    "hours",
    [
        "Mo-Th 06:30-14:00,Fr-Sa 06:30-15:00",
        "Mo-Th 06:30-14:00 | Fr-Sa 06:30-15:00",
        "Mo-Th 06:30-14:00; Fr-Sa 06:30-10:00 11:00-15:00",
    ],
)
def test_a_slip_in_the_separators_of_hours_is_read(hours):
    market = Place("node/1", "Market", ("market",), 48.0, 11.0, opening_hours=hours)
    whens = [When(days=[day], time="14:30") for day in ("thursday", "friday", "sunday")]
    assert [groundway.facts.hours.is_open(market, when) for when in whens] == [False, True, False]


def test_which_is_nearer_is_known_even_where_one_lies_past_the_search():
    assert found(on_file, ask="nearer", kinds=["museum"], other={"kinds": ["cafe"]}).holds is False
    assert found(on_file, ask="nearer", name="Spar", other={"name": "Hospital Insular"}).holds is True


def test_where_a_list_is_cut_benches_go_before_the_hospital():
    kept = found(on_file, ask="list", kinds=["bench", "hospital"], limit=2)
    assert (kept.value, [place.what for place in kept.places]) == (5, ["bench", "hospital"])
    assert {place.importance for place in found(on_file, ask="list", limit=3).places} == {3}


def test_a_summary_counts_the_criteria_that_are_met():
    finding = found(on_file, ask="summary", topic="no_car")
    assert (finding.value, finding.at_most, finding.holds) == (3, 4, True)
    assert found(on_file, ask="summary", topic="family").holds is False


def test_every_topic_has_criteria_of_known_kinds():
    assert set(TOPICS) == set(Topic.__args__)
    queries = [q for each in TOPICS.values() for q in (*each.needs, *each.facts, *(pair[0] for pair in each.avoids))]
    assert {name for each in queries for name in each.kinds} <= set(KINDS)


@pytest.mark.parametrize(
    ("fields", "value", "unknown"),
    [
        ({"kinds": ["cafe"]}, 12, None),
        ({"kinds": ["supermarket"]}, 0, None),
        ({"kinds": ["supermarket"], "within_m": 200}, 0, None),
        ({"kinds": ["supermarket"], "within_m": 900}, None, "totals_only"),
        ({"kinds": ["cafe"], "within_m": 200}, None, "totals_only"),
        ({"kinds": ["cafe"], "within_m": 900}, 12, "totals_only"),
        ({"kinds": ["cafe"], "wheelchair": True}, None, "totals_only"),
        ({"kinds": ["hotel"]}, None, "not_held"),
    ],
)
def test_a_brief_of_totals_counts_only_what_it_can(fields, value, unknown):
    finding = found(totals(), ask="count", **fields)
    assert (finding.value, finding.unknown) == (value, unknown)


def test_a_brief_of_totals_knows_the_walk_to_its_daily_needs():
    source = totals(nearest={"limit_m": 2000, "walk_m": {"pharmacy": 433}})
    assert found(source, ask="nearest", kinds=["pharmacy"]).value == 433
    assert found(source, ask="count", kinds=["pharmacy"]).value == 0  # inside the polygon, but not the walk


def test_the_public_function_gives_named_places_as_json_and_as_a_map():
    street_map, brief = town()
    result = query(brief, {"ask": "nearest", "kinds": ["museum"]}, street_map=street_map)
    assert [(place["name"], place["walk_min"]) for place in result.to_dict()["places"]] == [("Museo Lejano", 32)]
    assert [feature["properties"]["role"] for feature in result.features()] == ["poi", "origin"]
    assert "Museo Lejano" in result.to_html()
    with pytest.raises(InputError, match="other"):
        query(brief, ask="nearer", kinds=["cafe"])


def test_minutes_are_at_the_briefs_own_pace():
    street_map, centre = town()
    slow = make_brief(street_map, lat=centre.point.lat, lon=centre.point.lon, population="none", speed_m_min=50)
    text = query(slow, ask="count", kinds=["cafe"], within_min=5).to_text()
    assert text.startswith("There is one café within a five-minute walk") and text.endswith("a four-minute walk.")
