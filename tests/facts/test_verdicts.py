import pytest

from groundway.facts.query import Assertion
from groundway.facts.source import Source
from groundway.facts.verdicts import verify
from groundway.places.briefs.brief import Brief

from helpers.chat import town_brief
from helpers.town import on_file, on_map

RIGHT, WRONG, OPEN = "supported", "contradicted", "unchecked"
SUNDAY = {"days": ["sunday"]}


def count(kind, **query):
    return {"ask": "count", "kinds": [kind], **query}


def nearest(kind):
    return {"ask": "nearest", "kinds": [kind]}


def of(name, attribute=None, **query):
    return {"ask": "attribute" if attribute else "nearest", "name": name, "attribute": attribute, **query}


@pytest.mark.parametrize(
    ("query", "stated", "outcome"),
    [
        (count("pharmacy"), {"number": {"value": 3}}, RIGHT),
        (count("pharmacy", within_m=90), {"number": {"value": 12}}, WRONG),
        (count("pharmacy"), {"number": {"value": 3, "relation": ">"}}, WRONG),
        (count("supermarket", within_m=490), {"amount": "none"}, RIGHT),
        (count("supermarket", within_m=490), {"amount": "some"}, WRONG),
        (count("supermarket", within_min=6), {"amount": "some"}, OPEN),
        (count("supermarket"), {"amount": "swarm"}, WRONG),
        (count("supermarket", within_m=1600), {"number": {"value": 3}}, OPEN),
        (count("supermarket", within_m=1600), {"amount": "none"}, WRONG),
        (count("pharmacy", open=SUNDAY), {"number": {"value": 2}}, OPEN),
        (count("pharmacy", open=SUNDAY), {"number": {"value": 3}}, WRONG),
        (count("cafe", other={"kinds": ["bar"]}), {"number": {"value": 1, "relation": ">"}}, RIGHT),
        (count("cafe", other={"kinds": ["pharmacy"]}), {"number": {"value": 2}}, WRONG),
        (nearest("supermarket"), {"subject": {"name": "Spar"}}, RIGHT),
        (nearest("supermarket"), {"subject": {"name": "Mercadona"}}, WRONG),
        (nearest("supermarket"), {"subject": {"name": "Mercadona"}, "negated": True}, RIGHT),
        (nearest("supermarket"), {"subject": {"name": "Spar"}, "number": {"value": 100}}, WRONG),
        (nearest("supermarket"), {"number": {"value": 6, "minutes": True}}, RIGHT),
        (nearest("supermarket"), {"number": {"value": 400}}, OPEN),
        (nearest("supermarket"), {"number": {"value": 1000, "relation": ">"}}, WRONG),
        (nearest("museum"), {"number": {"value": 300}}, WRONG),
        (nearest("museum"), {"number": {"value": 2600}}, OPEN),
        (of("Farmacia Inventada"), {"number": {"value": 200}}, WRONG),
        (of("Museo Lejano"), {"number": {"value": 2600}}, OPEN),
        ({"ask": "exists", "name": "Café Inventado"}, {}, WRONG),
        ({"ask": "exists", "name": "Tostado", "kinds": ["pharmacy"]}, {}, WRONG),
        ({"ask": "exists", "name": "Casa Pepe", "cuisine": "spanish"}, {}, OPEN),
        ({"ask": "nearer", "name": "Spar", "other": {"name": "Kioto"}}, {}, WRONG),
        ({"ask": "nearer", "name": "Spar", "other": {"name": "Botica Luna"}}, {}, OPEN),
        ({"ask": "open", "name": "Spar", "open": SUNDAY}, {}, WRONG),
        ({"ask": "open", "name": "Farmacia Oeste", "open": SUNDAY}, {"negated": True}, OPEN),
        (of("Spar", "opening_hours"), {"opens": "08:00", "closes": "21:00"}, RIGHT),
        (of("Farmacia Central", "opening_hours", open={"days": ["saturday"]}), {"closes": "20:00"}, WRONG),
        (of("Tostado", "kind"), {"text": "cafe"}, RIGHT),
        (of("Tostado", "kind"), {"text": "museum"}, WRONG),
        (of("Kioto", "cuisine"), {"text": "japanese"}, RIGHT),
        (of("Kioto", "cuisine"), {"text": "italian"}, WRONG),
        (of("Café Aurora", "wheelchair"), {"text": "yes"}, WRONG),
        (of("Tostado", "wheelchair"), {"text": "yes"}, OPEN),
        (of("Spar", "direction"), {"text": "south"}, WRONG),
        ({"ask": "commonest", "kinds": ["food"]}, {"subject": {"kinds": ["cafe"]}}, RIGHT),
        ({"ask": "summary", "topic": "family"}, {}, WRONG),
    ],
)
def test_verdicts_on_a_brief_file(query, stated, outcome):
    assert verify(Assertion(query=query, **stated), on_file()).outcome == outcome


def test_a_walk_may_be_that_to_any_branch_of_a_chain():
    assert verify(Assertion(query=of("Spar"), number={"value": 1500}), on_map()).outcome == RIGHT


def test_a_name_that_is_missing_is_flagged_and_on_a_whole_map_contradicted():
    claim = Assertion(query={"ask": "open", "name": "Café Inventado", "open": SUNDAY})
    assert [(each.outcome, each.absent) for each in (verify(claim, on_file()), verify(claim, on_map()))] == [
        (OPEN, True),
        (WRONG, True),
    ]


@pytest.mark.parametrize(
    ("query", "stated", "outcome"),
    [
        (count("cafe"), {"number": {"value": 12}}, RIGHT),
        (count("cafe", within_m=100), {"number": {"value": 12}}, OPEN),
        (count("cafe", within_m=100), {"number": {"value": 40}}, WRONG),
        (count("hotel"), {"amount": "none"}, OPEN),
        (nearest("supermarket"), {"number": {"value": 200}}, WRONG),
        (nearest("cafe"), {"number": {"value": 200}}, OPEN),
        (nearest("cafe"), {"number": {"value": 2000}}, WRONG),
        ({"ask": "exists", "name": "Tostado"}, {}, OPEN),
    ],
)
def test_totals_decide_only_what_they_bound(query, stated, outcome):
    assert verify(Assertion(query=query, **stated), Source(Brief.from_dict(town_brief()))).outcome == outcome
