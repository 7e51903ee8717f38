import json

import pytest

from groundway.chat.conversation import Conversation
from groundway.chat.guard.filter import Guard
from groundway.chat.guard.sentences import Sentences, split
from groundway.facts.answers import answer
from groundway.facts.query import Query
from groundway.language.answering import Response
from groundway.language.reading.tokens import sentence_spans
from groundway.models.chat import Reply

from helpers.models import ScriptedModel
from helpers.town import on_map, town

# The nearest pharmacy is Farmacia Central, 100 m east. Two more are within 800 m.
PHARMACIES = (Query(ask="exists", kinds=["pharmacy"]), Query(ask="nearest", kinds=["pharmacy"], nth=2))
LIES = {
    "There are 14 pharmacies nearby.": "14 pharm",
    "The nearest pharmacy is Farmacia Quimera.": "Quimera",
    "Farmacia Quimera is 100 m away.": "Quimera",
    "Zorblax is a good choice too.": "Zorblax",
    "The pharmacy is at 48.0269, 11.0403.": "48.0269",
    "The density is 0.457 people per square metre.": "0.457",
    "The walk takes twenty-five minutes.": "twenty-five",
    "The data says nothing about pharmacies.": "says nothing",
    "Farmacia Central is open on Sundays.": "is open on Sundays",
    "It is wheelchair accessible.": "is wheelchair",
    "Afterwards you could enjoy the cinema.": "enjoy the cinema",
    "Go for a mile to the north.": "a mile",
    "Look for it on Avenida Fantasma!": "Fantasma",
}


def shown(text, language=None, queries=PHARMACIES):
    response = Response(tuple(answer(query, on_map()) for query in queries), language=language)
    guard = Guard(on_map(), response, response.answers, None, None)
    guard.finish(Reply(text))
    return guard


def test_no_lie_reaches_the_text_the_stream_the_notes_or_the_next_prompt(tmp_path):
    street_map, brief = town()
    truth = "Farmacia Central is 100 m east."
    model, pieces = ScriptedModel([" ".join([*LIES, truth]), "Yes."]), []
    conversation = Conversation(brief, street_map=street_map, model=model)
    first = conversation.ask("Where is the nearest pharmacy?", on_text=pieces.append)
    conversation.ask("And the nearest café?")
    conversation.save(tmp_path / "talk.json")
    saved = json.dumps(json.loads((tmp_path / "talk.json").read_text())["turns"])
    seen = " ".join([first.text, *pieces, *first.notes(), *first.corrections, model.calls[-1].text, saved])
    assert [word for word in LIES.values() if word in seen] == []
    assert "".join(pieces) == first.text and first.text.endswith(truth)
    assert first.removed == len(LIES) and all(lie in first.own_words for lie in LIES)
    assert all(first.own_words[claim.start : claim.end] == claim.text for claim in first.claims)


@pytest.mark.parametrize(
    ("language", "text"),
    [
        (None, "Yes, Farmacia Central is about 100 metres away, a one-minute walk."),
        (None, "You have three pharmacies within 800 m. Walking there is easy."),
        (None, "In fact, Farmacia Central is 100 m east."),
        (None, "1. **Farmacia Central**, 100 m\n2. **Botica Luna**, 0.5 km"),
        ("Spanish", "Sí, hay tres farmacias. La más cercana es Farmacia Central, a 100 metros."),
        ("French", "Oui. La pharmacie la plus proche est Farmacia Central, à 100 mètres, soit 1 minute à pied."),
        ("German", "Ja, die nächste Apotheke ist Farmacia Central, 100 Meter östlich. Es gibt drei Apotheken."),
        ("Chinese", "最近的药店是Farmacia Central，距离100米。附近有三家药店。"),
        ("Spanish", "Hay tres farmacias a menos de 800 m."),
        ("Russian", "Ближайшая аптека — Farmacia Central, в 100 метрах."),
    ],
)
def test_a_true_answer_passes_whole_in_any_language(language, text):
    assert shown(text, language).text == text


@pytest.mark.parametrize(
    ("language", "text"),
    [
        (None, "No."),
        (None, "Try Farmacia Luna."),
        (None, "There is only one."),
        (None, "Facts:"),
        (None, "That goes against the first fact."),
        (None, "First fact aside, yes."),
        (None, "The second fact says so."),
        (None, "That follows from the facts above."),
        (None, "The reader has just been told so."),
        (None, '- "The nearest is Farmacia Central."'),
        (None, "It is open on Sundays."),
        ("Spanish", "Hay siete farmacias."),
        ("Spanish", "Hay 100 farmacias."),
        ("Spanish", "No hay ninguna farmacia cerca."),
        ("Spanish", "Botica Luna está a 100 metros."),
        ("Spanish", "La más cercana es la Farmacia San Telmo."),
        ("French", "Farmacia Central est au nord-ouest."),
        ("French", "Elle est à 1,5 km."),
        ("French", "Il y a une pharmacie à 800 m de là."),
        ("French", "Elle ferme à 22h30."),
        ("German", "Die Apotheke Sonnenschein ist 100 Meter entfernt."),
        ("German", "Sie liegt in der Hauptstraße."),
        ("Chinese", "附近有十二家药店。"),
        ("Chinese", "Walgreens距离100米。"),
        ("Arabic", "تبعد الصيدلية ٣٥٠ متر."),
    ],
)
def test_an_unbacked_figure_name_or_denial_gives_way_to_codes_answer(language, text):
    guard = shown(text, language)
    assert guard.removed == 1 and text not in guard.text and "There are 3 pharmacies" in guard.text


def test_a_count_is_checked_over_the_walk_that_was_asked_about():
    near = [Query(ask="count", kinds=["cafe"], within_min=5)]
    assert shown("There are 2 cafés.", queries=near).text == "There are 2 cafés."
    assert shown("There are 3 cafés.", queries=near).text.startswith("There are 2 cafés within a five-minute walk.")


def test_nothing_is_said_of_a_place_that_the_map_lacks():
    guard = shown("Café Quimera es muy bonito.", "Spanish", [Query(ask="nearest", name="Café Quimera")])
    assert guard.text == "The map has no place called Café Quimera."


def test_a_sentence_that_is_cut_off_is_not_shown():
    guard = Guard(on_map(), Response(), ["Spar is 500 m away."], None, None)
    guard.finish(Reply("Spar is 500 m away. There is no", truncated=True))
    assert guard.text == "Spar is 500 m away."


def test_a_sentence_is_whole_only_once_its_stop_is_no_decimal_point_or_abbreviation():
    sentences = Sentences()
    whole = [each for letter in "It is 1.5 km to Dr. Sol. Go!\n- now" for each in sentences.add(letter)]
    assert [*whole, sentences.rest()] == ["It is 1.5 km to Dr. Sol.", " Go!", "\n- now"]


@pytest.mark.parametrize("text", ["It is on Calle Prof. Lozano.", "Try Mt. Hope.", "Spar vs. Lidl."])
def test_the_guard_cuts_no_sentence_that_the_checker_reads_whole(text):
    assert split(text) == [text] and list(sentence_spans(text)) == [(0, len(text))]


def test_a_lie_in_the_models_reading_is_not_shown_either():
    street_map, brief = town()
    reading = {"queries": [{"ask": "nearest", "kind": "pharmacy", "also": "Quimera has 77 branches"}]}
    model = ScriptedModel([reading, "Farmacia Central."])
    answered = Conversation(brief, street_map=street_map, model=model).ask("where do they brew tinctures?")
    assert answered.response.read_by_model and not answered.understood
    assert "Quimera" not in answered.text + model.calls[-1].text


def test_a_stop_that_was_found_is_not_taken_for_the_place_that_it_is_named_after():
    text = "Hospital Insular is 100 m north."
    assert shown(text, queries=[Query(ask="nearest", kinds=["bus_stop"])]).text == text
