import datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from groundway.facts.query import Query, Selection, When
from groundway.language.answering import respond
from groundway.language.checking.claims import check_claims
from groundway.language.checking.premises import check_question
from groundway.language.reading.parsing.table import table
from groundway.language.reading.questions import read_question

from helpers.claims import totals
from helpers.town import on_file

SUNDAY = When(days=["sunday"])
SPAR = Selection(name="Spar")
CAFES = Query(ask="count", kinds=["cafe"], within_min=5)


def nearest(*kinds, **fields):
    return Query(ask="nearest", kinds=kinds, **fields)


@pytest.mark.parametrize(
    ("question", "query"),
    [
        ("Where is the nearest pharmacy?", nearest("pharmacy")),
        ("where is the nearest pharmcy", nearest("pharmacy")),
        ("where is the nearest farmacy", nearest("pharmacy")),
        ("My kid has a fever, where can I get paracetamol?", nearest("pharmacy")),
        ("I need a pharmacy. Which is the closest?", nearest("pharmacy")),
        ("How far is the train station?", nearest("train_station")),
        ("Where can I park my car?", nearest("parking")),
        ("Where is the nearest shoe repair shop?", nearest("shop=shoe_repair")),
        ("Show me the three closest hotels.", nearest("hotel", limit=3)),
        ("Which is the 2nd nearest bank?", nearest("bank", nth=2)),
        ("Where can I get sushi?", nearest("food", cuisine="sushi")),
        ("how far is spar", nearest(name="spar")),
        ("we fancy a film tonight, where's the nearest cinema", nearest("cinema")),
        ("How far is it from Spar to the beach?", nearest("beach", origin=SPAR)),
        ("I'm at Spar. Where's the nearest bar?", nearest("bar", origin=SPAR)),
        ("nearest bar to Calle Mayor 12", nearest("bar", origin=Selection(name="Calle Mayor 12"))),
        ("How many cafés within 5 minutes?", CAFES),
        ("How many bars and pubs are there in half a km?", Query(ask="count", kinds=["bar", "pub"], within_m=500)),
        ("How many bars per 1,000 residents?", Query(ask="count", kinds=["bar"], per="residents")),
        ("Which bars are open on Sunday?", Query(ask="list", kinds=["bar"], open=SUNDAY)),
        ("Which bars are on Calle Mayor?", Query(ask="list", kinds=["bar"], street="Calle Mayor")),
        ("What's near Spar?", Query(ask="list", origin=SPAR)),
        ("Any step-free cafés?", Query(ask="exists", kinds=["cafe"], wheelchair=True)),
        ("Is there a 24-hour pharmacy?", Query(ask="exists", kinds=["pharmacy"], open=When(always=True))),
        ("Is Spar open on Sundays?", Query(ask="open", name="Spar", open=SUNDAY)),
        ("Can I go to Spar at 9 in the evening?", Query(ask="open", name="Spar", open=When(time=datetime.time(21)))),
        ("We land on Sunday. Is Spar open that day?", Query(ask="open", name="Spar", open=SUNDAY)),
        ("spar open sunday?", Query(ask="open", name="spar", open=SUNDAY)),
        ("When does Spar close?", Query(ask="attribute", name="Spar", attribute="opening_hours")),
        ("Kioto - what kind of restaurant is that?", Query(ask="attribute", name="Kioto", attribute="cuisine")),
        ("Spar or Tostado, which is closer?", Query(ask="nearer", name="Spar", other=Selection(name="Tostado"))),
        (
            "Between Spar and Tostado, which is closer?",
            Query(ask="nearer", name="Spar", other=Selection(name="Tostado")),
        ),
        ("We're on a boat in the marina. Closest bar?", nearest("bar")),
        (
            "From the Ritz hotel, where's the nearest bar?",
            nearest("bar", origin=Selection(name="Ritz", kinds=["hotel"])),
        ),
        ("Can you tell me which bars lie within 400 m?", Query(ask="list", kinds=["bar"], within_m=400)),
        ("My dog is limping. Where do I go?", nearest("vet")),
        ("My limit is five minutes. How many cafés are there?", CAFES),
        ("I hate bars. Where's the nearest bakery?", nearest("bakery")),
        (
            "Post office or bank, which is closer?",
            Query(ask="nearer", kinds=["post_office"], other=Selection(kinds=["bank"])),
        ),
        ("What is the walking distance to Spar?", nearest(name="Spar")),
        ("Spar is open on Sundays, right?", Query(ask="open", name="Spar", open=SUNDAY)),
        ("Can you look up whether Spar opens on Sunday?", Query(ask="open", name="Spar", open=SUNDAY)),
        (
            "Work out which is nearer, a bank or a bar.",
            Query(ask="nearer", kinds=["bank"], other=Selection(kinds=["bar"])),
        ),
        ("Is there even one bank?", Query(ask="exists", kinds=["bank"])),
        ("Is there a pharmacy? It has to be within 200 m.", Query(ask="exists", kinds=["pharmacy"], within_m=200)),
        ("Is Spar open? I mean on Sunday.", Query(ask="open", name="Spar", open=SUNDAY)),
        ("Where is the nearest bar? It must be step-free.", nearest("bar", wheelchair=True)),
        ("Where is the nearest bar? We arrive on Sunday.", nearest("bar")),
        ("Our radius is five minutes. How many cafés are there?", CAFES),
        ("How many cafés (not bars) are within 5 minutes?", CAFES),
        ("What's the next nearest supermarket?", nearest("supermarket", nth=2)),
        (
            "We can't decide between Spar and Tostado. Which is closer?",
            Query(ask="nearer", name="Spar", other=Selection(name="Tostado")),
        ),
        ("Where is the nearest vet clinic?", nearest("vet")),
        ("Spar to the beach, how far?", nearest("beach", origin=SPAR)),
        ("Leaving Spar, how long to the nearest bar?", nearest("bar", origin=SPAR)),
        ("After visiting Spar, where's the closest bar to there?", nearest("bar", origin=SPAR)),
        (
            "We're at Hotel Lux. What's the closest bar to the hotel?",
            nearest("bar", origin=Selection(name="Hotel Lux")),
        ),
        ("The kids are melting down, nearest playground?", nearest("playground")),
        ("Which of the ten banks is closest?", nearest("bank")),
        ("Don't ask what the ferry cost, where is the closest vet?", nearest("vet")),
        ("dist to the nearst italian resturant", nearest("restaurant", cuisine="italian")),
        ("How many cafés can I reach if I walk 5 minutes?", CAFES),
        ("How many cafés, if any, are within 5 minutes?", CAFES),
        ("no. of cafes in 5 mins?", CAFES),
        ("How many bakery shops are there?", Query(ask="count", kinds=["bakery"])),
        ("Are there any banks within 300 m, yes or no?", Query(ask="exists", kinds=["bank"], within_m=300)),
        ("banks within 300 m?", Query(ask="exists", kinds=["bank"], within_m=300, limit=8)),
        ("Am I closer to a bank or a bar?", Query(ask="nearer", kinds=["bank"], other=Selection(kinds=["bar"]))),
        ("What's Suelas's address?", Query(ask="attribute", name="Suelas", attribute="street")),
        (
            "I finish work at half past seven on Sunday evening, will Spar still be open?",
            Query(ask="open", name="Spar", open=When(days=["sunday"], time=datetime.time(19, 30))),
        ),
        ("How much cafés there are in radius of 5 minutes?", CAFES),
        ("um how many uh cafés are there within like five minutes", CAFES),
        ("How many cafés are within half a k?", Query(ask="count", kinds=["cafe"], within_m=500)),
        ("Find the nearest bank to the user's current location.", nearest("bank")),
        ("Share the nearest bank.", nearest("bank")),
        ("Where is the next bank?", nearest("bank")),
        ("Which is the second most close bank?", nearest("bank", nth=2)),
        ("It exists some bank near to here?", Query(ask="exists", kinds=["bank"])),
        ("We fancy sushi tonight. Where is the nearest restaurant?", nearest("restaurant", cuisine="sushi")),
        ("We don't want sushi. Where is the nearest restaurant?", nearest("restaurant")),
        ("Which bank is handiest for Spar?", nearest("bank", origin=SPAR)),
        ("Once I've left Spar, how far is a bank?", nearest("bank", origin=SPAR)),
        ("We're meeting at Spar, is it far?", nearest(name="Spar")),
        ("I plan to go to Spar on Sunday. Will that work?", Query(ask="open", name="Spar", open=SUNDAY)),
        ("Spar on Sunday: open or closed?", Query(ask="open", name="Spar", open=SUNDAY)),
        ("Is Spar open at 1430 hours?", Query(ask="open", name="Spar", open=When(time=datetime.time(14, 30)))),
        (
            "Which would I reach first on foot, Spar or Tostado?",
            Query(ask="nearer", name="Spar", other=Selection(name="Tostado")),
        ),
        ("Where's the nearest bank, I'm skint?", nearest("bank")),
        ("Where's the nearest bank before my card expires?", nearest("bank")),
        ("I meant a bank, not a hospital. Where's the nearest?", nearest("bank")),
        ("I've only got five minutes. How many cafés are there?", CAFES),
        ("What's the second closest of the banks?", nearest("bank", nth=2)),
        ("Is there a bank nearby, or do I need a cab?", Query(ask="exists", kinds=["bank"])),
        ("Nearest bank by Spar?", nearest("bank", origin=SPAR)),
        ("Spar: nearest bank?", nearest("bank", origin=SPAR)),
        ("My mum is waiting at Spar. Where's the nearest bank?", nearest("bank", origin=SPAR)),
        ("Which bank is closest to the entrance of Spar?", nearest("bank", origin=SPAR)),
        ("How many cafés does Spar have within 5 minutes?", CAFES.but(origin=SPAR)),
        ("Does Spar have a bank within 300 m?", Query(ask="exists", kinds=["bank"], within_m=300, origin=SPAR)),
        ("How many metres separate Spar and Tostado?", nearest(name="Tostado", origin=SPAR)),
        ("Spar or Tostado?", Query(ask="nearer", name="Spar", other=Selection(name="Tostado"))),
        ("Is Spar open at 8.30?", Query(ask="open", name="Spar", open=When(time=datetime.time(8, 30)))),
        ("Is Spar open at nine thirty pm?", Query(ask="open", name="Spar", open=When(time=datetime.time(21, 30)))),
        ("Is Spar open at ten past nine?", Query(ask="open", name="Spar", open=When(time=datetime.time(9, 10)))),
        ("How many cafés within 1.500 m?", Query(ask="count", kinds=["cafe"], within_m=1500)),
        ("How many cafés within 1 000 m?", Query(ask="count", kinds=["cafe"], within_m=1000)),
        ("How many cafés are within 300 metros?", Query(ask="count", kinds=["cafe"], within_m=300)),
        ("What is the network distance from the site to the closest bank?", nearest("bank")),
        ("nearest B&B", nearest("guest_house")),
        ("How many people live here?", Query(ask="figure", figure="residents")),
        ("Can I do without a car?", Query(ask="summary", topic="no_car")),
        ("What's the nightlife like?", Query(ask="summary", topic="nightlife")),
    ],
)
def test_a_question_becomes_its_query(question, query):
    reading = read_question(question, on_file())
    assert (reading.queries, reading.checks, reading.unread) == ((query,), (), ())


@pytest.mark.parametrize(
    ("question", "query"),
    [
        ("And bars?", CAFES.but(kinds=("bar",))),
        ("Bars?", CAFES.but(kinds=("bar",))),
        ("And within ten?", CAFES.but(within_min=10)),
        ("Which is the closest?", nearest("cafe")),
        ("Where is the next café?", nearest("cafe", nth=2)),
        ("I'm staying at Spar. How far is it?", nearest(name="Spar")),
        ("Ditto for bars", CAFES.but(kinds=("bar",))),
        ("And a second option?", nearest("cafe", nth=2)),
        ("now bars", CAFES.but(kinds=("bar",))),
        ("Which of them are open on Sunday?", CAFES.but(ask="list", open=SUNDAY)),
        ("Is it open on Sunday?", Query(ask="open", name="Tostado", open=SUNDAY)),
        ("How far is the beach from there?", nearest("beach", origin=Selection(name="Tostado"))),
        ("Is it good for kids?", Query(ask="summary", topic="family")),
        ("Where is the nearest bank?", nearest("bank")),
    ],
)
def test_a_follow_up_keeps_its_subject(question, query):
    assert read_question(question, on_file(), previous=CAFES, subject=Selection(name="Tostado")).queries == (query,)


def test_a_bare_follow_up_is_about_the_place_just_found():
    reading = read_question("open sunday?", on_file(), previous=nearest("supermarket"), subject=SPAR)
    assert reading.queries == (Query(ask="open", name="Spar", open=SUNDAY),)


def test_a_strange_word_does_not_bring_back_the_last_subject():
    reading = read_question("Where can I go zorbing?", on_file(), previous=CAFES)
    assert (reading.queries, reading.unread) == ((), ("zorbing",))
    assert CAFES.kinds not in [
        each.kinds for each in read_question("I've torn my kite. What's closest?", on_file(), previous=CAFES).queries
    ]


@pytest.mark.parametrize(
    "question",
    [
        "Which restaurants are not Spanish?",
        "Which bars are closed on Sunday?",
        "Nearest shop except Spar?",
        "Is there another supermarket besides Spar?",
        "Are two bars closed on Sunday?",
    ],
)
def test_an_unread_denial_gets_no_answer_rather_than_the_opposite(question):
    response = respond(question, on_file())
    assert not response.all_findings
    assert f'"{response.unread[0]}"' in response.text


@pytest.mark.parametrize("pair", ["Spar or Tostado", "Tostado or Spar"])
def test_a_comparison_leads_with_the_one_asked_for(pair):
    assert respond(f"Which is farther, {pair}?", on_file()).text.startswith("Spar is farther")
    assert respond(f"Which is closer, {pair}?", on_file()).text.startswith("Tostado is nearer")


@pytest.mark.parametrize(
    ("question", "lead"),
    [
        ("Is there a supermarket nearer than Spar?", "No. The nearest supermarket is Spar"),
        ("Is 10 pm on Monday too late for Spar?", "Yes. Spar (500 m away) is not open"),
        ("Is 7 pm on Monday too late for Spar?", "No. Spar (500 m away) is open"),
    ],
)
def test_the_yes_or_no_fits_the_way_it_was_asked(question, lead):
    assert respond(question, on_file()).text.startswith(lead)


def test_a_comparison_from_elsewhere_is_declined_without_the_map():
    response = respond("Which is closer to Kioto, Spar or Tostado?", on_file())
    assert response.text.startswith("Walks from Kioto need the map.")
    assert response.subject.place is None


@pytest.mark.parametrize(
    "question", ["Is there a café, and which is closest?", "How many cafés are there, and what are they called?"]
)
def test_two_questions_with_one_answer_get_it_once(question):
    assert respond(question, on_file()).text.count("Café Aurora") == 1


def test_a_brief_says_where_its_knowledge_of_a_kind_ends():
    text = respond("Where is the third nearest hospital?", on_file()).text
    assert text.startswith("The brief doesn't reach the third nearest hospital. The last that it holds is Hospital")


def test_a_fragment_is_told_whether_and_which():
    assert respond("pharmacies within 600 m?", on_file()).text == (
        "Yes. There are 2 pharmacies within a 600 m walk: Farmacia Central (100 m) and Botica Luna (500 m)."
    )


def test_no_yes_is_given_with_a_condition_unread():
    assert respond("Is there a pharmacy?", on_file()).text.startswith("Yes.")
    assert "Yes." not in respond("Is there a pharmacy to the north?", on_file()).text


def test_a_yes_or_no_question_that_no_query_holds_is_an_assertion():
    (check,) = read_question("Is Spar the nearest supermarket?", on_file()).checks
    assert (check.query, check.subject) == (nearest("supermarket"), SPAR)


@pytest.mark.parametrize(
    ("question", "words"),
    [
        ("What is the cheapest supermarket?", "cheapest"),
        ("Where is a quiet café?", "quiet"),
        ("How many cafés are within 5 minutes by bike?", "by bike"),
        ("How many cafés are more than 500 m away?", "more than 500 m away"),
        ("Who owns the nearest bar?", "owns"),
        ("When is the next bus?", "next bus"),
        ("Which is tidier, Spar or Tostado?", "tidier"),
        ("Does Spar close for lunch?", "lunch"),
        ("nearest fitness thingy", "thingy"),
        ("Is there a bar with karaoke?", "karaoke"),
        ("Which cafés are closed on Sunday?", "closed"),
        ("Are there any parks to the north?", "to the north"),
        ("Are all the cafés step-free?", "all"),
        ("Are the schools good?", "good"),
        ("Is it safe for children?", "safe"),
        ("Is there a café near it?", "it"),
        ("Is there a hotel with a pool?", "pool"),
        ("how far is zorblax cafe?", "zorblax"),
        ("Where is the nearest beach bar?", "beach"),
        ("How many people live here? Within 300 m.", "300 m"),
        ("How many restaurants, cafés included, are within 300 m?", "cafés"),
        ("What is the closest hotel to the venue?", "venue"),
        ("I am through with Spar, where is the nearest bar?", "Spar"),
        ("How many cafés are there in Vegueta?", "Vegueta"),
    ],
)
def test_a_condition_that_no_query_holds_is_reported(question, words):
    assert any(words in each for each in read_question(question, on_file()).unread)


@pytest.mark.parametrize(
    ("question", "language"),
    [
        ("¿Hay una farmacia a menos de 200 metros?", "Spanish"),
        ("Où est la boulangerie ?", "French"),
        ("Wo ist die nächste Apotheke?", "German"),
        ("Где ближайшая аптека?", "another language"),
        ("How far is la casa de los pollos?", None),
        ("Is El Rincón de la Abuela open?", None),
    ],
)
def test_another_language_is_said_and_not_read(question, language):
    reading = read_question(question, on_file())
    assert reading.language == language
    assert not (language and reading.queries)


_WORDS = sorted(word for word in table().words if word.isalpha())
_PHRASES = [entry.example for entry in table().entries.values() if isinstance(entry.example, str)]
_GLUE = ["0", "7", "1,000", "0.5", "24:59", "(", ")", ",", ":", "?", "-", "/", "per", "not", "it", "than", "Spar", "or"]
_PIECES = (
    st.sampled_from(_WORDS) | st.sampled_from(_PHRASES).map(lambda each: each.rstrip(".?")) | st.sampled_from(_GLUE)
)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(_PIECES | st.text(max_size=3), max_size=8).map(" ".join))
def test_any_jumble_of_known_words_is_read_without_error(text):
    for source in (on_file(), totals()):
        assert [claim.text for claim in check_claims(source, [text])] == [text]
        assert all(premise.evidence for premise in check_question(source, text))
        read_question(text, source, previous=CAFES)
