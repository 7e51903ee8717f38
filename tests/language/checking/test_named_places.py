import json

import pytest

from groundway.facts.source import Source
from groundway.language.checking.claims import check_claims, check_text
from groundway.places.briefs.brief import Brief

from helpers.claims import premise, verdict
from helpers.town import on_file, on_map


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("There is one pharmacy within 200 metres.", "There are 12 pharmacies within 100 metres."),
        ("You won't find a supermarket within 400 m.", "You won't find a supermarket within 600 m."),
        ("Access to cafés is good, with three within 800 m.", "Access to cafés is good, with nine within 800 m."),
        ("Spar is a supermarket.", "Spar is a pharmacy."),
        ("Spar is a third of a mile away.", "Spar is three-quarters of a mile away."),
        ("Spar is 1/3 mile away.", "Spar is 1 1/2 miles away."),
        ("Spar is ½ km away.", "Spar is 1½ km away."),
        ("Spar is .3 miles away.", "Spar is 0,25 km away."),
        ("Spar is six and a half minutes away.", "Spar is two and a half minutes away."),
        ("There are three cafés within half a mile.", "There are over twenty cafés within half a mile."),
        ("No other supermarket is as close as Spar.", "No other café is as close as Tostado."),
        ("No supermarket is closer than Tostado.", "No pharmacy is closer than Tostado."),
        ("Spar doesn't open until 8 am.", "Spar doesn't open until 10 am."),
        ("Spar won't close before 9 pm.", "Spar won't close before 11 pm."),
        ("If you'd like a coffee, Tostado is 300 m away.", "If you'd like a coffee, Tostado is 30 m away."),
        ("Never run out of milk again, with Spar 500 m away.", "Never run out of milk again, with Spar 50 m away."),
        ("Spar is open every day but Sunday.", "Botica Luna is open daily except on Sundays."),
        ("Spar is open daily, except Sundays.", "Spar is open every day except Monday."),
        ("It won't take you ten minutes to reach Spar.", "It won't take you two minutes to reach Spar."),
        ("The site fails the 400 m test for supermarkets.", "The site fails the 400 m test for cafés."),
        ("The site meets the 400 m standard for cafés.", "The site meets the 400 m standard for supermarkets."),
        ("Supermarket provision within 400 m is nil.", "Cafés within 400 m: zilch."),
        ("This 85 m² flat is 500 m from Spar.", "This 85 m² flat is 50 m from Spar."),
        ("Spar 500 m, café 200 m", "Spar 500 m, café 50 m"),
        ("A pharmacy is round the corner.", "A hospital is round the corner."),
        ("The hospital is nine minutes from here.", "The hospital is two minutes from here."),
        ("There is a bank or a pharmacy within 200 m.", "There is a bank and a pharmacy within 200 m."),
        ("Tostado's just 300 m away.", "Tostado's just 50 m away."),
        ("No supermarket is closer than Spar.", "No pharmacy is closer than Botica Luna."),
        ("There are no car parks within 800 m.", "There are no bus stops within 800 m."),
        ("Spar is the closest supermarket.", "Mercadona is the closest supermarket."),
        ("The second nearest pharmacy is Botica Luna.", "The second nearest pharmacy is Farmacia Oeste."),
        ("Your nearest shop, Spar, is a six-minute stroll away.", "Your nearest shop, Spar, is a minute away."),
        (
            "The flat is 300 m from Tostado and 200 m from Casa Pepe.",
            "The flat is 300 m from Tostado and 50 m from Spar.",
        ),
        ("Tostado is 300 m (4 minutes) to the west.", "Tostado is 300 m (4 minutes) to the east."),
        ("Kioto is a sushi restaurant.", "Kioto is a bakery."),
        ("Tostado is closer than Spar.", "You reach a supermarket sooner than a café."),
        ("Compared with Spar, Tostado is closer.", "Compared with Tostado, Spar is closer."),
        ("Of Spar and Tostado, Tostado is the closer.", "Of Spar and Tostado, Spar is the closer."),
        ("Spar isn't as close as Tostado.", "Spar is not as far as Tostado."),
        ("Spar falls outside the 400 m catchment.", "Spar falls outside the 700 m catchment."),
        ("Spar is open on weekdays and Saturdays.", "Spar is open Monday to Friday and on Sundays."),
        ("You won't find a closer café than Café Aurora.", "You won't find a closer café than Tostado."),
        ("Need a supermarket? There's one 480 m away.", "Need a supermarket? There's one 200 m away."),
        ("The café is 200 m away.", "The Golden Anchor café is 200 m away."),
        ("Café Aurora lacks wheelchair access.", "Botica Luna lacks wheelchair access."),
        ("The site lacks a supermarket within 400 m.", "The site lacks a supermarket within 600 m."),
        ("Bank within 500 m: not available.", "Pharmacy within 500 m: not available."),
        ("2 bed apt, supermarket <600m", "2 bed apt, supermarket <200m"),
        ("spar = supermarket", "spar = bakery"),
        ("You won't need the car for the weekly shop, Spar is 500 m away.", "You can't buy groceries within 600 m."),
        ("Spar is not a bakery.", "Spar is not a supermarket."),
        ("A trio of cafés lies within 800 m.", "A trio of cafés lies within 400 m."),
        ("The number of cafés within 800 m is three.", "The count of cafés within 800 m stands at 7."),
        ("Bank within 500 m: none.", "Pharmacy within 500 m: none."),
        ("Just one supermarket, Spar, lies within 600 m.", "Just one café, Tostado, lies within 400 m."),
        ("If you need groceries, Spar is 500 m away.", "If it rains, Spar is 50 m away."),
        ("The nearest supermarket, as it happens, is Spar.", "The nearest café is, I think, Tostado."),
        ("Don't bother with the bus, Spar is 500 m away.", "You won't need the weekly shop, there's a Spar 50 m away."),
        ("Spar is 500 m away, which is a bit of a trek.", "Sun-drenched studio 50 m from Spar."),
        ("Spar is closed on Sundays.", "Spar is open seven days a week."),
        ("Spar opens at 8 and closes at 9.", "Spar closes at 10 pm."),
        ("Spar is open Monday to Saturday, 8:00-21:00, but not on Sundays.", "Spar is open on Saturdays, 7:00-21:00."),
        ("Botica Luna is wheelchair accessible.", "Café Aurora has step-free access."),
        ("There's a 24-hour pharmacy within 600 m.", "There's a 24-hour pharmacy within 200 m."),
        ("There are 3 cafés; the closest is Café Aurora.", "There are 3 cafés; the closest is Tostado."),
        ("There are two restaurants: Kioto and Casa Pepe.", "There are two restaurants: Kioto and Tostado."),
        ("Spar is the only supermarket within 800 m.", "Tostado is the only café within 800 m."),
        ("Spar is 500 m away. It is open on Saturdays.", "Spar is 500 m away. It is open on Sundays."),
        ("There is a supermarket not 700 m away.", "There is a supermarket not 100 m away."),
        ("The supermarket? Just 500 m away.", "The supermarket? Just 50 m away."),
        ("Amenities nearby include a supermarket.", "Amenities nearby include a casino."),
        ("Coffee lovers will adore Tostado, 300 m away.", "Coffee lovers will adore Café Imaginario nearby."),
        (
            "The nearest bus stop is Hospital Insular, 100 m away.",
            "The nearest hospital is Hospital Insular, 100 m away.",
        ),
    ],
)
def test_a_right_claim_is_told_from_its_wrong_twin(right, wrong):
    assert (verdict(right, on_file()), verdict(wrong, on_file())) == ("supported", "contradicted")


@pytest.mark.parametrize(
    "claim",
    [
        "There are three cheap cafés.",
        "Spar is six minutes away by car.",
        "Spar is open six days a week.",
        "Spar is closed for refurbishment.",
        "Spar is 500 m away and has a pharmacy.",
        "Spar is 200 m further than Tostado.",
        "All the pharmacies are wheelchair accessible.",
        "No café sells wine.",
        "There is a café in a glasshouse.",
        "There is a café in Hospital Insular.",
        "A supermarket is right on your doorstep.",
        "Every supermarket nearby is a Spar.",
        "There are 2 cafés between 200 and 400 m.",
        "Spar is only open on Saturdays.",
        "Apart from Spar, there is no supermarket within 600 m.",
        "The hospital is 3 km long.",
        "The hospital has 300 beds.",
        "There are no good cafés nearby.",
        "The nearest pharmacy to Museo Lejano is Farmacia Remota.",
        "There was a cinema 100 m away.",
        "The apartment has a swimming pool.",
        "The audit ruled out a pharmacy within 500 m.",
        "You would be wrong to expect a pharmacy within 500 m.",
        "If you have a car, the hospital is two minutes away.",
        "Spar is as close as Kioto.",
        "Spar is open on weekdays only.",
        "Supermarkets within 200 m are a mirage.",
        "Cafés within 400 m: pending.",
        "Spar is nigh on 100 m away.",
        "Spar is hardly the nearest supermarket.",
        "Spar is the next nearest supermarket.",
        "Botica Luna is partially wheelchair accessible.",
        "Spar is open on some Saturdays.",
        "Spar pulls down its shutters at 9 pm.",
        "Spar and Tostado are 500 m apart.",
        "Hay un supermercado a 500 metros.",
    ],
)
def test_an_easier_statement_is_never_verified(claim):
    assert verdict(claim, on_file()) == "unchecked"


def test_two_places_apart_are_measured_from_one_another():
    assert verdict("Spar and Tostado are 800 m apart.", on_map()) == "supported"
    assert verdict("Spar and Tostado are 300 m apart.", on_map()) == "contradicted"


def test_a_kind_after_a_name_tells_two_places_apart():
    saved = on_file().brief.to_dict()
    renamed = json.dumps(saved).replace('"Nocturno"', '"Luna"')  # a bar at 300 m, and Botica Luna at 500 m
    source = Source(Brief.from_dict(json.loads(renamed)))
    assert verdict("Luna is 300 m away.", source) == "supported"
    assert verdict("Luna pharmacy is 500 m away.", source) == "supported"
    assert verdict("Luna pharmacy is 300 m away.", source) == "contradicted"


def test_a_kind_stands_for_the_place_just_named():
    (claim,) = check_claims(on_map(), ["Café Aurora is near. Spar is 300 m from the café."])
    assert "The walk to Spar from Café Aurora: 300 m" in claim.reading


def test_unread_words_do_not_save_what_is_wrong_without_them():
    (claim,) = check_claims(on_file(), ["There are nine cheap cafés."])
    assert (claim.verdict, claim.unread) == ("contradicted", ("cheap",))


def test_a_brief_denies_a_name_only_where_it_is_said_to_be_near():
    assert verdict("Museo Lejano is a museum.", on_map()) == "supported"
    assert verdict("Museo Imaginario is a museum.", on_map()) == "contradicted"
    for claim in ("is a museum", "is open on Sundays", "is 3 km away", "is a museum 3 km away"):
        assert verdict(f"Museo Lejano {claim}.", on_file()) == "unchecked"
    (flagged,) = check_claims(on_file(), ["Museo Lejano is 200 m away."])
    assert flagged.verdict == "contradicted" and "within" in flagged.evidence


def test_a_clause_about_a_place_stays_in_its_claim():
    text = "The nearest supermarket is Spar, which is 500 m away."
    assert [(claim.text, claim.verdict) for claim in check_text(on_file(), text)] == [(text, "supported")]


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("With no supermarket within 400 m, where do I shop?", "supported"),
        ("Since Spar is open on Sundays, when should I go?", "contradicted"),
        ("Since Tostado is a pharmacy, can I get aspirin there?", "contradicted"),
        ("What time is check-in at Hotel Palacio Azul down the road?", "contradicted"),
        ("What's on at the theatre that's five minutes from here?", "contradicted"),
        ("Do I need to book at Tostado, the bakery?", "contradicted"),
        ("How far is the bus stop from Hotel Brisa Dorada?", "contradicted"),
        ("Thinking of Spar for Sunday at 8 pm. Is it near?", "none"),
        ("no I mean a supermarket, how far?", "none"),
        ("Is the 30-minute walk to the nearest supermarket safe?", "contradicted"),
        ("Is it 30 minutes to the nearest supermarket?", "none"),
        ("Is there a Starbucks nearby?", "none"),
        ("Is Spar open on Sundays?", "supported"),
        ("How far is the museum?", "none"),
        ("Which of the ten pharmacies within 500 m is closest?", "contradicted"),
        ("How do I get to the zoo that's five minutes away?", "contradicted"),
        ("With the hospital two minutes away I'm thinking of selling the car. Is it wise?", "contradicted"),
        ("We spent two hours at the hospital. Nearest café?", "none"),
        ("Our train isn't for another two hours. Is there a café?", "none"),
        ("I've got a terrible toothache, is there a dentist?", "none"),
        ("What time does Spar close on Sundays?", "contradicted"),
        ("What time does Spar close on Saturdays?", "supported"),
        ("no cafés here so nearest bar?", "contradicted"),
        ("what time does hotel luna de plata close", "contradicted"),
        ("is bar hopping allowed here", "none"),
        ("I am heading to Luna Plateada. What are its opening hours?", "contradicted"),
        ("This is a café-free area, so where is the nearest bar?", "contradicted"),
        ("Which hospital is the one within five minutes?", "contradicted"),
        ("We're all craving noodles. Where is the nearest bar?", "none"),
        ("Does anyone here speak Portuguese?", "none"),
    ],
)
def test_premises_about_named_places(question, expected):
    assert premise(question, on_map()) == expected
