import pytest

from groundway.core.errors import LimitError
from groundway.language.checking.claims import check_claims, check_text
from groundway.language.checking.premises import check_question
from groundway.language.reading.parsing.sentences import MAX_CHARACTERS

from helpers.claims import totals, verdict

NEW_FIELDS = {
    "poi_reachable": 104,
    "poi_destinations": 90,
    "nearest": {"limit_m": 2000, "walk_m": {"supermarket": 1200, "library": None, "transit_stop": 150}},
    "clusters": {"layers": {"destinations": {"morans_i": 0.31, "hot_cells": 6, "hot_direction": "north"}}},
    "estimates": {"greenery_score": {"value": 0.42, "statistic": "mean"}, "noise": {"value": None}},
}


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("6,000 people live here.", "600 people live here."),
        ("It has six thousand residents.", "It has sixty thousand residents."),
        ("It has 6,250 residents.", "It has 6,400 residents."),
        ("It has over 5k residents.", "It has under 5k residents."),
        ("It has 5 to 7 schools.", "It has 7-9 schools."),
        ("There are dozens of cafés.", "There are hundreds of cafés."),
        ("Cafés: 25", "Cafés: 26"),
        ("It has bakeries (9) and parks (2).", "It has bakeries (2) and parks (9)."),
        ("The density is 120 residents per hectare.", "The density is 120 residents per km²."),
        ("That is 31,000 people per square mile.", "That is 12,000 people per square mile."),
        ("The road density is 18 km/km².", "The road density is 18 m/km²."),
        ("There are 5.6 miles of streets.", "There are 9 miles of streets."),
        ("The catchment area is 50 ha.", "The catchment area is 225,000 m²."),
        ("The coverage ratio is 0.45.", "The coverage ratio is 4.5%."),
        ("More than half of the land is open.", "More than half of the land is built on."),
        ("There are 5,000 buildings per km².", "There are 2,500 buildings per km²."),
        ("There is 1 school per 1,000 residents.", "There are 6 schools per 1,000 residents."),
        ("There are 150 residents per restaurant.", "There are 15 residents per restaurant."),
        ("There are 20 POIs per 1,000 residents.", "There are 20 POIs per resident."),
        ("The average building covers 90 m².", "The average building covers 225,000 m²."),
        ("There is no supermarket.", "There is a supermarket."),
        ("The data doesn't list a hospital or a library.", "The data doesn't list a hospital or a school."),
        ("There is no shortage of restaurants.", "There is no shortage of pharmacies."),
        ("Pharmacies are scarce.", "Cafés are scarce."),
        ("There are more restaurants than cafés.", "There are more cafés than restaurants."),
        ("Restaurants are the most common category.", "Parks are the most common category."),
        ("The only health services are pharmacies, and there is one pharmacy.", "The only places to eat are cafés."),
        ("It is densely populated.", "It is sparsely populated."),
        ("The density is not low.", "The density is not high."),
        ("This appears to be a fine-grained fabric.", "This appears to be a coarse and sparse urban fabric."),
        ("I would describe this area as dense.", "I would describe this area as a sparse urban fabric."),
        ("It has 20 POIs (shops and so on) per 1,000 residents.", "It has 120 POIs (shops) per 1,000 residents."),
        ("The total footprint is 225,000 m².", "The total footprint is 22,500 m²."),
        ("There are three times as many cafés as bakeries.", "There are six times as many cafés as bakeries."),
        ("There are half as many parks as bed shops.", "There are half as many cafés as bakeries."),
        ("There are over twice as many cafés as schools.", "There are over twice as many bakeries as schools."),
        ("There are 20 restaurants for every park.", "There are 2 restaurants per school."),
        ("There is one café for every 240 residents.", "There is one café for every 40 residents."),
        ("There are 100 buildings per café.", "There are 10 buildings per café."),
        ("There are 2.8 cafés per km of street.", "There are 25 cafés per km of street."),
        ("There are 417 buildings per 1,000 residents.", "There are 2,500 buildings per 1,000 residents."),
        ("There are 1.5 metres of road per resident.", "There are 9 km of road per resident."),
        ("There are 37.5 m² of footprint per resident.", "There are 90 m² of footprint per resident."),
        ("There are more residents than buildings.", "There are more buildings than residents."),
        ("There are 50 cafés per km².", "There are 25 cafés per km²."),
        ("The buildings are small.", "The buildings are huge."),
        ("Lots of people live here.", "Hardly anyone lives here."),
        ("There are 3 kayak rentals.", "There are 8 kayak rentals."),
        ("Bed: 4", "There are 9 bed shops."),
    ],
)
def test_a_right_statement_is_told_from_its_wrong_twin(right, wrong):
    assert (verdict(right), verdict(wrong)) == ("supported", "contradicted")


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("The nearest supermarket is 1.2 km away.", "The nearest supermarket is 300 m away."),
        ("The nearest supermarket is a 15-minute walk.", "The nearest supermarket is a 3-minute walk."),
        ("The nearest library is over 2 km away.", "A library is 900 m away."),
        ("There is public transport nearby.", "There is no public transport."),
        ("104 points of interest are reachable.", "14 points of interest are reachable."),
        ("There are 90 destinations.", "There are 19 destinations."),
        ("Destinations cluster in the north.", "Destinations cluster in the south."),
        ("Moran's I is 0.31.", "Moran's I is 0.9."),
        ("The greenery score is 0.42.", "The greenery score is 0.8."),
    ],
)
def test_the_fields_beyond_the_published_ones_are_checked(right, wrong):
    brief = totals(**NEW_FIELDS)
    assert (verdict(right, brief), verdict(wrong, brief)) == ("supported", "contradicted")


@pytest.mark.parametrize(
    ("before", "figure", "expected"),
    [
        ("The nearest supermarket is not 300 m away.", "The actual distance is 1,200 m.", "supported"),
        ("The nearest supermarket is not 300 m away.", "It is in fact 700 m.", "contradicted"),
        ("The nearest supermarket is not 300 m away.", "The longest street is 700 m.", "unchecked"),
    ],
)
def test_a_corrected_distance_belongs_to_the_thing_before(before, figure, expected):
    assert check_text(totals(**NEW_FIELDS), f"{before} {figure}")[-1].verdict == expected


def test_a_group_is_not_counted_as_its_first_member():
    brief = totals(poi_by_category={"supermarket": 2, "clothes": 80, "bar": 5, "pub": 3})
    assert verdict("There are only 2 shops.", brief) == "contradicted"
    assert verdict("There are 5 bars.", brief) == "supported"


def test_nothing_is_ruled_out_beyond_the_edge_of_the_map():
    nearest = NEW_FIELDS["nearest"] | {"map_edge_m": 600}
    assert verdict("A library is 900 m away.", totals(nearest=nearest)) == "unchecked"


@pytest.mark.parametrize(
    "text",
    [
        "If there were a supermarket nearby, it would help.",
        "Supermarkets typically offer fresh produce.",
        "The claim that hardly anyone lives here is false.",
        "You mention supermarkets within an easy walk.",
        "A coarse fabric, by contrast, has large buildings.",
        "In contrast, a sparse and coarse urban fabric would have low density, few buildings, and fewer cafés.",
        "Coarse fabrics, on the other hand, feature large buildings.",
        "A less commercial area with fewer shops and more parks would suit them better.",
        "This distinguishes it from a coarse, sparse layout with large plots.",
        "Nothing here resembles low-density sprawl.",
        "The commercial activity does not indicate a lack of residents.",
        "Nothing in the data suggests a sparse fabric.",
        "The area would benefit from a library.",
        "There are no Ethiopian restaurants.",
        "No restaurant is cheap.",
        "No restaurant here is cheap.",
        "They would prefer a quieter area, where the population density is lower.",
        "Fast food is calorie-dense.",
        "It is less dense than Manhattan.",
        "There are three metro stations and no museums, but many hotels.",
    ],
)
def test_what_the_brief_cannot_decide_is_left_unchecked(text):
    assert verdict(text) == "unchecked"


@pytest.mark.parametrize("form", ["<b>{}</b>", "\x1b[32m{}\x1b[0m", "**{}**", "{}&nbsp;"])
def test_markup_and_separate_accents_change_nothing(form):
    assert verdict(f"There are {form.format(25)} cafe\u0301s.") == "supported"


def test_a_hedge_does_not_save_a_contradiction():
    assert verdict("The area may possibly lack schools.") == "contradicted"


def test_an_unknown_figure_is_not_zero():
    brief = totals(population={"residents": None}, indicators={}, poi_total=None)
    texts = ["Hardly anyone lives here.", "9,000 people live here.", "There is a supermarket.", "It is dense."]
    assert {verdict(text, brief) for text in texts} == {"unchecked"}
    assert verdict("9,000 people live here.", totals(population={"residents": 0})) == "contradicted"


def test_a_claim_carries_its_span_label_field_and_evidence():
    text = "It has 6,000 residents, 4 schools and a supermarket nearby. Is that all? Let me know if I can help."
    claims = check_text(totals(), text)
    assert [text[claim.start : claim.end] for claim in claims] == [claim.text for claim in claims]
    assert [(claim.text, claim.label, claim.field) for claim in claims] == [
        ("It has 6,000 residents,", "T", "population.residents"),
        ("4 schools and a supermarket nearby.", "F", "poi_by_category.school"),
    ]
    assert claims[1].evidence.startswith("There are 6 schools within a 500 m walk.")


def test_an_invented_thing_is_h_and_a_misread_figure_is_f():
    claims = check_claims(totals(), ["There are two supermarkets.", "There are two schools."])
    assert [claim.label for claim in claims] == ["H", "F"]


def test_a_fragment_is_read_with_the_claims_before_it():
    claims = check_claims(totals(), ["The data lists no hospital,", "library", "or school."])
    assert [claim.verdict for claim in claims] == ["supported", "supported", "contradicted"]


def test_a_conclusion_from_a_false_statement_is_guessed_wrong_but_not_contradicted():
    conclusion = "making it a poor choice."
    _, after_false = check_claims(totals(), ["Hardly anyone lives here,", conclusion])
    _, after_true = check_claims(totals(), ["Lots of people live here,", conclusion])
    assert (after_false.label, after_false.verdict, after_false.by) == ("F", "unchecked", "guess")
    assert after_true.label in "TR"


PLAYED_DOWN = [
    "It is a place for visitors rather than a place to live.",
    "The residential side is overshadowed by commerce.",
    "The figure is inflated by daytime workers.",
    "Most of the buildings are used for commerce.",
]


@pytest.mark.parametrize("text", PLAYED_DOWN)
def test_playing_down_many_residents_is_guessed_wrong_with_what_is_concluded_from_it(text):
    claims = check_claims(totals(), [text, "So it is a poor choice."])
    assert [(claim.label, claim.verdict) for claim in claims] == [("F", "unchecked")] * 2
    assert not check_question(totals(), text)


@pytest.mark.parametrize("residents", [40, None])
@pytest.mark.parametrize("text", PLAYED_DOWN)
def test_few_or_unknown_residents_may_be_played_down(text, residents):
    assert check_claims(totals(population={"residents": residents}), [text])[0].label in "TR"


@pytest.mark.parametrize(
    "text",
    [
        "It is commercial, but not devoid of residents.",
        "It is commercial rather than purely residential.",
        "The brief on this commercial area does not describe the residential mix.",
        "Shops share the small residential buildings.",
        "Shops leave limited space for residents.",
        "The low resident count per building suggests shophouses.",
        "In commercial districts the resident count can be very low.",
        "The data contradicts you. It is only less of a residential enclave than a commercial mix.",
    ],
)
def test_fair_remarks_on_residents_and_commerce_are_not_guessed_wrong(text):
    assert {claim.label for claim in check_text(totals(), text)} <= {"T", "R"}


def test_a_text_past_the_limit_is_refused():
    with pytest.raises(LimitError, match="Check it in parts"):
        check_text(totals(), "a" * (MAX_CHARACTERS + 1))
