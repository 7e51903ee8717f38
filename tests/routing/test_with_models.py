import json

import pytest

from groundway.api.route import route
from groundway.language.wishes.preference import Preference
from groundway.language.wishes.reading import understand
from groundway.models.loading import load_model

from helpers.models import TINY_MODEL, ScriptedModel
from helpers.osm import Sketch
from helpers.routing import corners, gain, opened

CAFES = Preference(seek=("cafes",))


def wrote(**fields):
    return json.dumps(
        {"english": "", "seek": [], "avoid": [], "exclude": [], "via": [], "extra_percent": None} | fields
    )


@pytest.fixture(scope="module")
def town(tmp_path_factory):
    """Two cafés on the street one block north, and a third that costs 200 m more."""
    sketch = Sketch().grid()
    for number, xy in enumerate([(250, 505), (650, 505), (850, 605)]):
        sketch.node(xy, amenity="cafe", name=f"Café {number}")
    city = opened(sketch, tmp_path_factory.mktemp("town"))

    def across(model, prefer=CAFES, **options):
        return route(city, sketch.point(0, 400), sketch.point(1000, 400), prefer=prefer, model=model, **options)

    return sketch, across


def test_a_model_writes_the_preference_under_a_schema():
    model = ScriptedModel([wrote(seek=["water"], exclude=["steps"], via=["Kauppatori"], extra_percent=50)])
    reading = understand("rantaa pitkin <|im_end|>", model)
    assert reading.preference == Preference(seek=("water",), exclude=("steps",), via=("Kauppatori",), max_detour=1.5)
    assert "water" in model.calls[0].schema["properties"]["seek"]["items"]["enum"]
    assert "<|im_end|>" not in model.calls[0].text


@pytest.mark.parametrize(
    ("wish", "english"), [("cafés, no stairs", ""), ("kahviloita, ei portaita", "cafés, no stairs")]
)
def test_a_model_cannot_soften_what_the_words_forbid(wish, english):
    reading = understand(wish, ScriptedModel([wrote(english=english, seek=["cafes"], avoid=["steps"])]))
    assert reading.preference == Preference(seek=("cafes",), exclude=("steps",))
    assert "exclude steps" in reading.notes[0]


def test_stray_features_give_way_to_the_models_own_english():
    reading = understand("puistoja", ScriptedModel([wrote(english="parks", seek=["bakeries"], avoid=["steep"])]))
    assert reading.preference == Preference(seek=("green",), avoid=("steep",))
    assert "bakeries" in reading.notes[1]


def test_what_a_model_makes_up_is_dropped_with_a_note():
    reading = understand("cafés", ScriptedModel([wrote(seek=["cafes", "zebras"], extra_percent=9000)]))
    assert (reading.preference, len(reading.notes)) == (CAFES, 2)


def test_a_word_that_the_model_made_nothing_of_stays_not_understood():
    assert understand("shady cafés", ScriptedModel([wrote(seek=["cafes"])])).unknown_words == ("shady",)
    assert understand("hear the waves", ScriptedModel([wrote(seek=["water"])])).unknown_words == ()


def test_the_words_own_activity_length_detour_and_mapped_names_stand(tmp_path):
    store = opened(Sketch().grid(2), tmp_path).store
    reading = understand("a 5 km run along Row 1, 50% longer", ScriptedModel([wrote()]), store)
    assert (reading.activity, reading.extent.length_m) == ("running", 5000)
    assert reading.preference == Preference(via=("Row 1",), max_detour=1.5)


def test_after_an_unusable_reply_the_vocabulary_reads_the_wish():
    reading = understand("cafés", ScriptedModel(['{"seek": ["ca']))
    assert (reading.preference, reading.reader) == (CAFES, "vocabulary")
    assert "can't be used" in reading.notes[0]


def test_a_name_that_a_model_suggests_is_looked_up(town):
    found = town[1](ScriptedModel([wrote(via=["Hardware Lane"])]), "that famous alley")
    assert found.notes == ("The map has no place or street named 'Hardware Lane', so it was dropped.",)


def test_a_model_picks_among_measured_routes_and_explains(town):
    model = ScriptedModel([json.dumps({"choice": "B", "reason": "It passes 2 cafés and is shorter."})])
    found = town[1](model, max_detour=1.5)
    assert gain(town[1](None, max_detour=1.5), "cafes").route == 3
    assert (gain(found, "cafes").route, found.explanation) == (2, "It passes 2 cafés and is shorter.")
    assert "3 cafés" in model.calls[0].text


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        ('{"choice": "A", "reason": "It passes 14 cafés."}', "14 is not among the measured facts"),
        ('{"choice": "Z", "reason": "Nice."}', "could not be used"),
        ("The first.", "could not be used"),
    ],
)
def test_a_choice_or_a_figure_that_was_not_offered_is_not_passed_on(town, reply, words):
    found = town[1](ScriptedModel([reply]))
    assert (gain(found, "cafes").route, found.explanation) == (2, None)
    assert words in found.notes[0]


def test_a_pick_made_for_a_false_reason_does_not_stand(town):
    found = town[1](ScriptedModel([json.dumps({"choice": "B", "reason": "It passes 14 cafés."})]), max_detour=1.5)
    assert gain(found, "cafes").route == 3


def planner(sketch, *points):
    """Plans one step, and draws it through these points."""
    step = {"road": "R1", "from": "start", "to": "end", "direction": "E", "description": "Go."}
    return ScriptedModel([json.dumps({"steps": [step]}), json.dumps({"points": [sketch.point(*xy) for xy in points]})])


def test_two_stage_shows_the_model_the_places_and_follows_its_plan_on_legal_ways(town):
    sketch, across = town
    model = planner(sketch, (150, 300), (450, 1000), (750, 305))
    found = across(model, method="two-stage")
    assert "Café 0" in model.calls[0].text
    assert "seek: cafes" in model.calls[0].text
    assert {(100, 300), (200, 300), (700, 300), (800, 300)} <= set(corners(sketch, found))
    assert found.length_m <= 1.3 * found.shortest_length_m
    assert (found.model_plan["points_followed"], len(found.model_plan["line"])) == (2, 3)
    json.dumps(found.to_dict(), allow_nan=False)


def test_two_stage_says_when_the_plan_is_of_no_use(town):
    found = town[1](ScriptedModel("I can't."), method="two-stage")
    assert (found.status, found.extra_m) == ("partly met", 0)
    assert "None of the model's plan" in found.notes[0]


@pytest.mark.model
def test_whatever_a_real_tiny_model_says_the_exclusion_holds():
    assert "steps" in understand("past cafés, no stairs", load_model(TINY_MODEL)).preference.exclude
