import pytest
from hypothesis import given
from hypothesis import strategies as st

from groundway.core.errors import InputError
from groundway.language.reading.kind_words import everyday_phrases
from groundway.language.wishes.figures import Extent, length_of
from groundway.language.wishes.lexicon import entries, kind_term, lexicon, term_of
from groundway.language.wishes.reading import understand
from groundway.language.wishes.vocabulary import read_wish
from groundway.places.along_ways.features import FEATURES, feature
from groundway.places.kinds import KINDS

from helpers.osm import Sketch
from helpers.routing import opened


def spelled(reading):
    """In the notation of the table's examples."""
    length_m, minutes, _ = reading.extent or Extent()
    parts = [*str(reading.preference).split("; ")[:-1], reading.activity]
    parts += [length_m and f"{length_m:.0f} m", minutes and f"{minutes:.0f} min"]
    parts.append(reading.unknown_words and f"not understood: {', '.join(reading.unknown_words)}")
    return "; ".join(filter(None, parts))


@pytest.mark.parametrize(
    ("wish", "expected"), [pair for entry in entries().values() for pair in entry["examples"].items()]
)
def test_every_example_in_the_table_is_read_as_it_says(wish, expected):
    assert spelled(read_wish(wish)) == expected


@pytest.mark.parametrize(
    ("role", "name", "more"),
    [
        ("grammar", "shout", {}),
        ("feature", "zebras", {}),
        ("feature", "green", {"kinds": ["lawn"]}),
        ("idiom", "a", {"examples": {}}),
    ],
)
def test_a_mistake_in_the_table_fails_when_it_loads(role, name, more):
    with pytest.raises(ValueError, match=name):
        term_of(role, name, {"words": "x", "examples": {"x": ""}} | more)


def test_every_kind_of_place_can_be_sought_and_avoided_by_its_own_words():
    as_scenery = {kind: name for (_, name), entry in entries().items() for kind in entry.get("kinds", ())}
    for kind in KINDS.values():
        (sought,) = read_wish(f"past {kind.id.replace('_', ' ')}").preference.seek
        assert sought == as_scenery.get(kind.id) or kind.id in feature(sought).kinds
    for words, kind_id in everyday_phrases().items():
        if words[0] != "to" and words not in lexicon() and all(map(str.isalpha, words)):
            assert read_wish(f"avoid {' '.join(words)}").preference.avoid == (kind_term(kind_id).value,), words


def test_a_kind_that_only_the_map_has_is_known_by_its_tags_words(tmp_path):
    sketch = Sketch().grid(2)
    sketch.node((10, 10), shop="shoe_repair")
    assert (
        spelled(understand("past shoe repair shops", store=opened(sketch, tmp_path).store)) == "seek: shop=shoe_repair"
    )


@pytest.mark.parametrize(
    ("wish", "expected"),
    [
        ("5k loop by the sea", "seek: water; 5000 m"),
        ("a 7,5 km bike ride", "cycling; 7500 m"),
        ("about 1,500 m, quiet", "seek: quiet; 1500 m"),
        ("a ten-kilometre jog", "running; 10000 m"),
        ("a forty-five minute walk", "45 min"),
        ("twenty five minutes by the sea", "seek: water; 25 min"),
        ("ninety minutes", "90 min"),
        ("eight hundred metres", "800 m"),
        ("one and a half hours", "90 min"),
        ("a quarter of an hour", "15 min"),
        ("three quarters of an hour", "45 min"),
        ("a half marathon", "21098 m"),
        ("an hour and a half through parks", "seek: green; 90 min"),
        ("45 minutes of cycling", "cycling; 45 min"),
        ("along Seven Mile Beach", "via: Seven Mile Beach"),
        ("benches every 500 m", "seek: benches; not understood: every, 500, m"),
        ("within 200 m of the sea", "seek: water; not understood: within, 200, m"),
        ("via Ocean Drive by bike", "via: Ocean Drive; cycling"),
        ("I went past the stadium and turned left onto Oak Street", "seek: stadium; via: Oak Street"),
        ("along the river and cafés are not my thing", "seek: water; avoid: cafes"),
        ("avoid: bars", "avoid: bars"),
        ("not my thing: cafés", "avoid: cafes"),
        ("zebras are not my thing, cafés", "seek: cafes; not understood: zebras"),
    ],
)
def test_lengths_times_activities_and_late_negations(wish, expected):
    assert spelled(read_wish(wish)) == expected


@pytest.mark.parametrize(
    ("text", "metres"), [("5000", 5000), ("10km", 10_000), ("2.5 KM", 2500), ("1mi", 1609.344), ("10,000", 10_000)]
)
def test_a_length_may_have_a_unit(text, metres):
    assert length_of(text) == metres


@pytest.mark.parametrize("text", ["", "far", "-5", "10 min", "nan", "5 km or so"])
def test_what_is_no_length_is_refused(text):
    with pytest.raises(InputError, match="not a length"):
        length_of(text)


@pytest.mark.parametrize(
    ("wish", "expected"),
    [
        ("past cafés, no stairs, well lit", "seek: cafes, lit; exclude: steps"),
        ("past restaurants and cafés", "seek: restaurants, cafes"),
        ("PAST CAFES, NO STAIRS", "seek: cafes; exclude: steps"),
        ("Past Cafés And Parks", "seek: cafes, green"),
        ("past cafe\u0301s, away from traffic", "seek: cafes, quiet"),
        ("no stairs, tunnels or cobbles", "exclude: steps, tunnels, cobbles"),
        ("no stairs, cafés", "seek: cafes; exclude: steps"),
        ("no stairs and well-lit", "seek: lit; exclude: steps"),
        ("no stairs and lots of shops", "seek: shops; exclude: steps"),
        ("avoid main roads and bars but pass a bakery", "seek: bakeries; avoid: main_roads, bars"),
        ("I don’t want to go through parks", "avoid: green"),
        ("not past bars", "avoid: bars"),
        ("no bars", "avoid: bars"),
        ("no streets with stairs", "exclude: steps"),
        ("I do not want any stairs", "avoid: steps"),
        ("can't do stairs", "exclude: steps"),
        ("no, never stairs", "exclude: steps"),
        ("avoid streets without lighting", "seek: lit"),
        ("I don't mind stairs, by the river", "seek: water"),
        ("little or no traffic", "seek: quiet"),
        ("I have trouble with stairs", "avoid: steps"),
        ("lots of stairs and hills", "seek: steps, steep"),
        ("not too noisy", "seek: quiet"),
        ("only lit streets", "seek: lit; exclude: unlit"),
        ("paved roads only", "seek: paved; exclude: unpaved"),
        ("step-free", "exclude: steps"),
        ("avoid stairs. No steps!", "exclude: steps"),
        ("with a pram", "seek: paved; exclude: steps"),
        ("drinking water", "seek: drinking_water"),
        ("junto al mar y sin escaleras", "seek: water; exclude: steps"),
        ("ruhig, ohne Treppen", "seek: quiet; exclude: steps"),
        ("through Green Park and past shops", "seek: shops; via: Green Park"),
        ("along Calle Mayor de Triana", "via: Calle Mayor de Triana"),
        ("via Senate Square and Esplanadi, no steps", "exclude: steps; via: Senate Square, Esplanadi"),
        ("via parks", "seek: green"),
        ("via St. Peter's Square", "via: St. Peter's Square"),
        ("via the Market Square", "via: Market Square"),
        ('past "Bar No 5"', "via: Bar No 5"),
        ("avoid Mannerheimintie", "not via: Mannerheimintie"),
        ("avoid Mannerheimintie, Kaivokatu and Bulevardi", "not via: Mannerheimintie, Kaivokatu, Bulevardi"),
        ("along Avenue d'Ostende", "via: Avenue d'Ostende"),
        ("Avoid Steep Hills", "avoid: steep"),
        ("pas d'escaliers, près de l'eau", "seek: water; exclude: steps"),
        ("no stairs well lit", "seek: lit; exclude: steps"),
        ("no stairs - cafés / parks", "seek: cafes, green; exclude: steps"),
        ("no (steep) hills", "exclude: steep"),
        ("no stairs and cafés", "seek: cafes; exclude: steps"),
        ("no stairs or bars", "avoid: bars; exclude: steps"),
        ("avoid hills and find a café", "seek: cafes; avoid: steep"),
        ("avoid bars, restaurants and shops", "avoid: bars, restaurants, shops"),
        ("no bars, restaurants, or shops", "avoid: bars, restaurants, shops"),
        ("no bars, cafés, well lit", "seek: cafes, lit; avoid: bars"),
        ("don't go through parks or past bars", "avoid: green, bars"),
        ("a route that doesn't go through tunnels", "avoid: tunnels"),
        ("nothing steep, anything but parks", "avoid: steep, green"),
        ("past a few shops and at least one café", "seek: shops, cafes"),
        ("little cafés, little traffic", "seek: cafes, quiet"),
        ("stop off at a café, off the main roads", "seek: cafes; avoid: main_roads"),
        ("don't miss the cathedral", "seek: cathedral"),
        ("cobble-free, by the sea", "seek: water; exclude: cobbles"),
        ("parks: no, cafés: yes", "seek: cafes; avoid: green"),
        ("stairs are fine, wheelchair not needed, cafés", "seek: cafes"),
        ("avoid traffic on the way to the park", "seek: quiet, green"),
        ("I don't want to go next to bars", "avoid: bars"),
        ("I can't climb stairs", "exclude: steps"),
    ],
)
def test_a_wish_becomes_its_preference(wish, expected):
    reading = read_wish(wish)
    assert str(reading.preference) == f"{expected}; max detour: 1.3"
    assert reading.unknown_words == ()


@pytest.mark.parametrize(
    ("wish", "detour"),
    [
        ("no more than 20% longer, cafés", 1.2),
        ("cafés, detour of 1.5", 1.5),
        ("cafés even if twice as long", 2),
        ("cafés, up to a 50% detour", 1.5),
    ],
)
def test_a_detour_is_read(wish, detour):
    reading = read_wish(wish)
    assert (reading.preference.seek, reading.preference.max_detour, reading.unknown_words) == (("cafes",), detour, ())


def test_words_that_are_not_understood_are_named():
    reading = read_wish("past zebras and cafés, 静かな道")
    assert (reading.preference.seek, reading.unknown_words) == (("cafes",), ("zebras", "静かな道"))


def test_a_negation_of_an_unknown_word_stops_there():
    assert read_wish("no zebras but cafés").preference.seek == ("cafes",)
    assert read_wish("no zebras and lots of cafés").preference.seek == ("cafes",)
    assert read_wish("no zebras no stairs").preference.exclude == ("steps",)
    assert read_wish("avoid crowded shops").preference.avoid == ("shops",)


@pytest.mark.parametrize("wish", ["no traffic lights", "not at night", "free", "100%  of it", "walk 100%"])
def test_known_words_in_another_sense_ask_for_nothing(wish):
    reading = read_wish(wish)
    assert str(reading.preference) == "max detour: 1.3" and reading.unknown_words


def test_the_map_marks_the_names_that_spelling_does_not():
    on_map = {"león y castillo", "parque doramas"}
    reading = read_wish("avoid León y Castillo, through parque doramas and cafés", lambda name: name.lower() in on_map)
    assert str(reading.preference) == "seek: cafes; via: parque doramas; not via: León y Castillo; max detour: 1.3"


def test_a_nuisance_is_never_sought_by_default():
    reading = read_wish("past cafés, stairs hurt")
    assert (reading.preference.seek, reading.unknown_words) == (("cafes",), ("stairs", "hurt"))


@pytest.mark.parametrize("name", FEATURES)
def test_every_feature_is_understood_by_its_own_name(name):
    preference = read_wish(f"avoid {name}").preference
    assert name in preference.avoid + preference.exclude


@given(
    st.lists(
        st.sampled_from(
            ["no", "via", "only", "Park", "of", "lit", "stairs", ",", '"', "and", "Zed", "free", "off", ":"]
        )
        | st.text("é中%1 .“”\n_")
    )
)
def test_any_text_can_be_read(words):
    assert read_wish(" ".join(words[:8])).reader == "vocabulary"
