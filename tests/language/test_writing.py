from itertools import product
from typing import get_args

import pytest

from groundway.facts.answers import answer
from groundway.facts.query import Ask, Assertion, Attribute, Figure, Query, Topic
from groundway.facts.source import Source
from groundway.facts.verdicts import verify
from groundway.language.writing.findings import sentence, verdict_sentence
from groundway.language.writing.queries import described
from groundway.language.writing.words import length, timed_walk
from groundway.places.briefs.brief import Brief

from helpers.chat import town_brief
from helpers.town import on_file, on_map


def totals():
    return Source(Brief.from_dict(town_brief(nearest={"limit_m": 2000, "walk_m": {"pharmacy": 233, "bank": None}})))


@pytest.mark.parametrize(
    ("fields", "opening"),
    [
        (
            {"ask": "count", "kinds": ["cafe"], "within_min": 5},
            "There are 2 cafés within a five-minute walk. The nearest is Café Aurora",
        ),
        (
            {"ask": "exists", "kinds": ["supermarket"], "within_m": 400},
            "No. The map has no supermarket within a 400 m walk. The nearest is Spar",
        ),
        (
            {"ask": "list", "kinds": ["restaurant"]},
            "There are 2 restaurants within an 800 m walk: Casa Pepe (200 m) and Kioto (400 m).",
        ),
        ({"ask": "nearer", "kinds": ["bar"], "other": {"kinds": ["cafe"]}}, "The café is nearer: Café Aurora"),
        (
            {"ask": "open", "name": "Spar", "open": {"days": ["sunday"]}},
            "No. Spar (500 m away) is not open on Sundays. "
            "It is open 08:00–21:00 from Monday to Saturday, and closed on Sundays.",
        ),
        (
            {"ask": "attribute", "name": "Nocturno", "attribute": "opening_hours"},
            "Nocturno (300 m away) is open 22:00–03:00 on Fridays and Saturdays",
        ),
        (
            {"ask": "attribute", "name": "Tostado", "attribute": "wheelchair"},
            "Tostado (300 m away) has no wheelchair information on the map.",
        ),
        (
            {"ask": "summary", "topic": "no_car"},
            "It looks good for life without a car: it meets 3 of 4 criteria. "
            "There is a public transport stop within 400 m",
        ),
        ({"ask": "nearest", "kinds": ["museum"]}, "The map has no museum within a 2 km walk. The brief tells no more."),
    ],
)
def test_an_answer_leads_with_the_answer(fields, opening):
    assert sentence(answer(Query(**fields), on_file())).startswith(opening)


def test_a_wrong_nearest_is_answered_with_both_places():
    asked = Assertion(query={"ask": "nearest", "kinds": ["supermarket"]}, subject={"name": "Mercadona"})
    text = verdict_sentence(verify(asked, on_map()))
    assert text.startswith("No. The nearest supermarket is Spar") and "Mercadona" in text and "1.2 km" in text


def test_walks_are_said_as_people_say_them():
    assert [length(metres) for metres in (433, 1000, 1020, 1449)] == ["433 m", "1 km", "1,020 m", "1.4 km"]
    assert [timed_walk(minutes)[:6] for minutes in (1, 8, 11, 110)] == ["a one-", "an eig", "an 11-", "a 110-"]


@pytest.mark.parametrize("source", [on_map, on_file, totals])
def test_every_query_gets_whole_sentences_without_field_names(source):
    selections = [{}, {"name": "Spar"}, {"name": "Quimera"}, {"kinds": ["pharmacy"]}, {"kinds": ["bank", "hotel"]}]
    changes = [{}, {"within_m": 3000}, {"nth": 4}, {"origin": {"name": "Kioto"}}, {"wheelchair": True}]
    asks = [{"ask": ask} for ask in get_args(Ask) if ask in ("count", "list", "nearest", "exists", "commonest")]
    asks += [{"ask": "open", "open": {"days": ["monday"]}}, {"ask": "count", "per": "area"}]
    asks += [{"ask": ask, "other": {"kinds": ["cafe"]}} for ask in ("nearer", "count")]
    asks += [{"ask": "attribute", "attribute": name} for name in get_args(Attribute)]
    queries = [Query(**one, **two, **three) for one, two, three in product(selections, changes, asks)]
    queries += [Query(ask="figure", figure=name) for name in get_args(Figure)] + [Query(ask="cluster")]
    queries += [Query(ask="summary", topic=name) for name in get_args(Topic)]
    facts = source()
    for query in queries:
        text = f"{sentence(answer(query, facts))} {described(query)}."
        faults = [fault for fault in ("None", "_", "  ", " .", "..", "within a 0 m", "{") if fault in text]
        assert not faults and not text[0].islower() and text[0] != " ", (query, text)
        assert verify(Assertion(query=query), facts).outcome in ("supported", "contradicted", "unchecked")


def test_unmapped_hours_are_no_reason_to_say_no():
    text = sentence(answer(Query(ask="exists", cuisine="japanese", open={"days": ["sunday"]}), on_file()))
    assert text.startswith("The map shows no") and "opening hours of one nearby Japanese place" in text


def test_a_layer_is_cited_as_an_estimate():
    source = Source(Brief.from_dict(town_brief(estimates={"street_greenery": {"value": 0.31, "count": 9}})))
    assert "estimates street greenery here at 0.31" in sentence(answer(Query(ask="summary", topic="overview"), source))
