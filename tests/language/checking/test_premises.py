import pytest

from groundway.language.checking.premises import check_question
from groundway.language.checking.results import premise_verdict

from helpers.claims import premise, totals

FRAMES = [
    "Since there are {}, is it good for us?",
    "Why are there {} here?",
    "There are {}, aren't there?",
    "With {} nearby, do I need a car?",
    "Isn't it odd that there are {}?",
    "What is striking about it is that there are {}. Would you agree?",
    "I heard it has {}. Is it worth a visit?",
    "Is it a problem that there are {}?",
    "It's a shame there are {}. Should we move?",
]
NO_PREMISE = [
    "Are there {} here?",
    "If there were {}, would it be better?",
    "Imagine a change. It has {}. What then?",
    "We are looking for a place with {}. Does this fit?",
    "My old neighbourhood had {}. How does this compare?",
    "Is it true that there are {}?",
]
FALSE = ["no schools", "lots of supermarkets", "only 300 residents", "hardly any cafés", "twelve pharmacies"]
TRUE = ["no supermarkets", "plenty of restaurants", "about 6,000 residents", "two parks"]


@pytest.mark.parametrize("frame", FRAMES)
def test_what_a_question_takes_for_granted_is_tested(frame):
    assert [premise(frame.format(each)) for each in FALSE] == ["contradicted"] * len(FALSE)
    assert [premise(frame.format(each)) for each in TRUE] == ["supported"] * len(TRUE)


@pytest.mark.parametrize("frame", NO_PREMISE)
def test_plain_questions_wishes_and_hypotheticals_have_no_premise(frame):
    assert {premise(frame.format(each)) for each in FALSE + TRUE} == {"none"}


@pytest.mark.parametrize("thing", ["bus stops", "metro stations", "hotels", "museums"])
def test_what_a_brief_does_not_count_is_never_contradicted(thing):
    assert {premise(frame.format(f"{amount} {thing}")) for frame in FRAMES for amount in ("no", "many", "3")} == {
        "none"
    }


def test_a_food_desert_is_a_premise_only_when_this_place_is_called_one():
    fed = totals(poi_by_category={"supermarket": 2, "greengrocer": 3})
    assert premise("As a food desert, what help can it get?", fed) == "contradicted"
    for question in ("Is it a food desert?", "I study food deserts. Is it safe?"):
        assert premise(question, fed) == "none"


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("Is the area's only school full?", "contradicted"),
        ("Is the only café that I like still open?", "none"),
        ("I'd be the first bakery here. Would it pay?", "contradicted"),
        ("Camden Town is full of supermarkets. How does this compare?", "none"),
        ("The Loop has no parks. Is this area anything like that?", "none"),
        ("We're leaving Leeds because there are no parks. Would we be happier?", "none"),
        ("Should the council open a school, since the area has none?", "contradicted"),
        ("Does it have a school, or are there none?", "none"),
        ("How do families manage in an area with no schools?", "contradicted"),
        ("She needs fresh air and there are no parks. What can we do?", "contradicted"),
        ("Back in Leeds we had ten parks. Will we miss them?", "none"),
        ("How do we reach all 60,000 residents?", "contradicted"),
        ("How does a density of only 900 per km² support trade?", "contradicted"),
        ("What would a density of 900 per km² look like?", "none"),
        ("Where do children go when the area has no parks?", "contradicted"),
        ("Can I study at the library just around the corner?", "contradicted"),
        ("Can I study at the library inside this area?", "contradicted"),
        ("I need to explain why the area has only 300 residents. Any ideas?", "contradicted"),
        ("My sister owns two bakeries. Should she open one here?", "none"),
        ("We never go to restaurants. What else is there?", "none"),
    ],
)
def test_premises_are_told_from_the_speakers_own_affairs(question, expected):
    assert premise(question) == expected


def test_a_definite_phrase_is_a_premise_even_in_a_plain_question():
    assert premise("Is the library here any good?") == "contradicted"
    assert premise("Where is the nearest library?") == "none"
    assert premise("Why isn't there a school?") == "contradicted"
    assert premise("Why isn't there a library?") == "supported"


def test_a_premise_gives_its_own_words_and_a_plain_sentence_of_evidence():
    (found,) = check_question(totals(), "Given that it is a sleepy, low-density pocket, would it suit us?")[-1:]
    assert found.text == "low-density"
    assert found.field == "indicators.population_density_per_km2"
    assert "12,000 residents per km², which is high" in found.evidence


def test_one_false_premise_outweighs_true_ones():
    premises = check_question(totals(), "With two parks and a big supermarket nearby, is it good?")
    assert [each.verdict for each in premises] == ["supported", "contradicted"]
    assert premise_verdict(premises) == "contradicted"
