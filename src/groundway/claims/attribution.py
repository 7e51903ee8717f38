"""Whether a size word is said of this place, and not of a café, a flat, a time of day or another kind of place."""

from groundway.claims.moods import ASIDE, STATED
from groundway.claims.phrases import SCARCE, tail_of
from groundway.claims.terms import Sentence

_MOST_ADJECTIVES = 7
# Phrases such as "lacks a residential community" hold their own tie to the place.
_OWN_DENIALS = ("lack", "rather than", "instead of", "not ", "no ", "absence")


def describes_the_place(sentence: Sentence, word: int) -> bool:
    """For a word that states a level by itself: "crowded", "fine-grained", "a ghost town"."""
    term, following = sentence[word], sentence[word + 1]
    if following.has("thing", "measure", "indoors") or following.role("noun") == "people":
        return False
    if term.compound and sentence[word - 1].unknown:
        return False  # "calorie-dense"
    if term.has("size") and (following.text in ("with", "mix", "in") or following.unknown):
        return False
    if any(sentence[at].has("when") for at in sentence.clause(word)) and "populat" not in term.text:
        return False  # "Deserted at night" is not what a count of residents measures.
    if not (sentence.question or term.text.startswith(_OWN_DENIALS) or _affirmed(sentence, word)):
        return False
    return (
        put_forward(sentence, word, word)
        and not of_another_kind(sentence, word, word)
        and _has_the_place_as_subject(sentence, word)
    )


def of_another_kind(sentence: Sentence, word: int, noun: int) -> bool:
    """ "Dense areas are loud", and in an answer, "it differs from a low-density district"."""
    among = any(sentence[at].text in ("one of", "among", "the", "these", "its") for at in range(word - 4, word))
    if sentence[noun + 1].has("place") and sentence[noun + 1].plural and not among:
        return True
    opener = _before_adjectives(sentence, word)
    contrasted = sentence[opener].has("contrast") and not sentence[opener - 1].has("affirms")
    return contrasted and word <= noun and not sentence.question


def _affirmed(sentence: Sentence, word: int) -> bool:
    """Answers are full of contrasts, so a word must tie the trait to the place: "is", "offers", "suggests"."""
    noun = word + 1 if sentence[word + 1].has("place") else word
    if tail_of(sentence, noun).amount in SCARCE:
        return False
    opener = _before_adjectives(sentence, word)
    if sentence[opener].text == "as":  # "I would describe this area as..."
        return any(sentence[at].has("affirms") for at in range(opener - 4, opener))
    if sentence[opener].text in ("of", "to"):
        return sentence[opener - 1].has("affirms") or sentence[opener - 1].role("cue") == "suits"
    ties = ("be", "exists", "definite", "stop", "negation", "amount", "mood", "affirms")
    return sentence[opener].has(*ties) or sentence[opener].text in ("one of", "a bit", "among")


def _before_adjectives(sentence: Sentence, word: int) -> int:
    place = word - 1
    while word - place < _MOST_ADJECTIVES and not sentence[place].has("definite", "negation", "contrast", "mood"):
        term = sentence[place]
        adjective = term.has("degree", "stronger", "trait", "hint", "size", "comparison") and term.text != "as"
        # An unknown word is an adjective if an article, or a list's comma or "and", stands by it.
        flanked = term.unknown and (sentence[place - 1].has("article") or sentence[place + 1].text in (",", "and"))
        if not (adjective or flanked or term.has("join") or term.text in (",", "a", "an")):
            break
        place -= 1
    return place


def _has_the_place_as_subject(sentence: Sentence, word: int) -> bool:
    """False for "the cafés are crowded", "my flat is spacious" and "traffic is dense"."""
    verb = sentence.skip(word - 1, -1, "degree", "stronger", "negation", "article")
    if sentence[verb].has("personal"):
        return False
    if not (sentence[verb].has("be") or sentence[verb].text == "am"):
        return not (sentence[word].text == "sparse" and not sentence[word + 1].has("place"))
    subject = sentence[sentence.skip(verb - 1, -1, "near")]
    if subject.has("thing") or subject.text in ("i", "we", "he", "she") or sentence[verb - 2].has("personal"):
        return False
    # "Dense" and "sparse" are said of many things.
    return not sentence[word].has("size") or not ((subject.unknown and not subject.capital) or subject.text == ",")


def put_forward(sentence: Sentence, word: int, noun: int) -> bool:
    """Stated, or in a question as part of a definite phrase: "in this low-density area"."""
    mood = sentence[word].mood
    if mood in (STATED, ASIDE):
        return mood == STATED
    opener = word - 1
    while sentence[opener].has("degree", "stronger", "hint", "trait") and not sentence[opener].has("definite"):
        opener -= 2 if sentence[opener - 1].text in (",", "and") else 1
    if sentence[opener].text in (",", "and") and sentence[opener - 1].has("hint", "trait"):
        return put_forward(sentence, opener - 1, noun)
    determiner = sentence[opener]
    if not determiner.has("definite") or word > noun or determiner.text == "which":
        return False
    # "Is this low density?" asks; "Is this low-density area safe?" takes it for granted.
    pronoun = determiner.text in ("this", "that") and not sentence[opener - 1].has("place") and word == noun
    pronoun = pronoun or (determiner.text in ("this", "that") and sentence[opener - 1].has("be"))
    return not pronoun or sentence[noun + 1].has("place")
