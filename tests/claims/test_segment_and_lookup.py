import pytest

from groundway.claims.lookup import facts_for
from groundway.claims.segment import split_claims

from helpers.claims import town


@pytest.mark.parametrize(
    "claims",
    [
        ["The area is dense,", "with 8,440 residents,", "suggesting a lively street life."],
        ["It has 79 restaurants,", "47 cafés", "and 10 bakeries."],
        ["While it has 7,128 residents,", "it lacks a supermarket."],
        ["There are parks (4),", "schools (5)", "and bars (38)."],
        ["It offers a mix of food, health and leisure (e.g., 3 gyms, 2 pools)."],
        ["Coverage is 0.58.", "It covers approx. 3 ha."],
        ["The data suggests that it is dense."],
        ["There are no pharmacies,", "and hardly anyone lives here."],
        ["Cafés, bars, and shops are common."],
    ],
)
def test_figures_are_cut_from_what_is_made_of_them(claims):
    assert split_claims(" ".join(claims)) == claims


def test_headings_bullets_questions_and_offers_are_not_claims():
    text = "## Summary\n**Food:**\n- Bakeries: 9\n2. Cafés: 25\n\nShall I go on? Let me know if you need more."
    assert split_claims(text) == ["Bakeries: 9", "Cafés: 25"]


def test_a_question_is_answered_from_the_fields_in_its_own_order():
    assert facts_for(town(), "Is there a pharmacy or a hotel, and how many people live here?") == [
        "The data lists just one pharmacy within a walk of 500 m.",
        "The data does not count hotels.",
        "6,000 people live within a walk of 500 m.",
        "The population density is 12,000 residents per km², which is high.",
    ]


def test_a_broad_subject_brings_its_things_and_distances():
    brief = town(nearest={"limit_m": 2000, "walk_m": {"supermarket": 1200}})
    facts = facts_for(brief, "Is it good for cooking?")
    assert "The nearest supermarket is a walk of 1,200 m away." in facts
    assert "By category: restaurant 40, cafe 25." in facts


@pytest.mark.parametrize("question", ["Is it good for children?", "And for the kids?", "Is it right for families?"])
def test_a_subject_is_found_inside_a_linking_phrase(question):
    assert facts_for(town(), question) == facts_for(town(), "What about children?") != []


def test_what_is_unknown_is_said_to_be_and_what_is_not_covered_gives_nothing():
    brief = town(population={"residents": None}, indicators={})
    assert facts_for(brief, "What is the population?") == ["The number of residents is unknown here."]
    assert facts_for(town(), "Is it expensive?") == []


def test_a_counted_place_beyond_the_walk_is_explained():
    near, far = (facts_for(town(nearest={"walk_m": {"pharmacy": walk_m}}), "A pharmacy?") for walk_m in (490, 510))
    assert (len(near), len(far)) == (2, 3)
    assert "a counted place can be a longer walk" in far[-1]
