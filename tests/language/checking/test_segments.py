import pytest

from groundway.language.checking.segments import split_claims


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
        ["There are between three and five banks."],
        ["If you'd like a coffee, Tostado is near."],
        ["Cafés, bars, and shops are common."],
    ],
)
def test_figures_are_cut_from_what_is_made_of_them(claims):
    assert split_claims(" ".join(claims)) == claims


def test_headings_bullets_questions_and_offers_are_not_claims():
    text = "## Summary\n**Food:**\n- Bakeries: 9\n2. Cafés: 25\n\nShall I go on? Let me know if you need more."
    assert split_claims(text) == ["Bakeries: 9", "Cafés: 25"]
