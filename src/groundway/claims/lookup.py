"""Answer a question from the brief's fields alone, in plain sentences."""

from collections.abc import Iterator, Mapping
from math import inf
from typing import Any

from groundway.claims.facts import Facts, shown
from groundway.claims.terms import Term, read_sentences
from groundway.claims.vocabulary import Thing, topics

MAX_LISTED = 8
_BY_NOUN = {"residents": "residents", "people": "residents", "buildings": "buildings", "streets": "road_length"}
_COMPANIONS = {
    "residents": ["density"],
    "buildings": ["coverage", "footprint"],
    "road_length": ["road_density"],
    "any_footprint": ["footprint", "total_footprint"],
    "open_share": ["coverage"],
}


def facts_for(brief: Mapping[str, Any], question: str) -> list[str]:
    """What the brief holds on each subject that the question names, in its order. Empty if it names none."""
    return facts_about(Facts(brief), question)


def facts_about(facts: Facts, text: str, *, known_only: bool = False) -> list[str]:
    """With `known_only`, what the brief doesn't count is passed over in silence."""
    terms = [each for term in _terms(text, facts) for each in (term, *_topics_within(term, facts))]
    if known_only:
        terms = [term for term in terms if not term.has("thing") or facts.words.things[term.role("thing")].tags]
    return list(dict.fromkeys(sentence for term in terms for sentence in _on_term(term, facts)))


def overview(facts: Facts) -> list[str]:
    """The brief's main figures."""
    names = ("residents", "density", "buildings", "coverage", "footprint", "road_density", "pois", "poi_rate")
    return [facts.sentence(name) for name in names if facts.value(name) is not None]


def _terms(text: str, facts: Facts) -> list[Term]:
    return [term for sentence in read_sentences(text, facts.words) for term in sentence.terms]


def _topics_within(term: Term, facts: Facts) -> list[Term]:
    """The checker reads "for children" as one linking phrase, which hides its subject."""
    words = term.text.split() if term.has("link") else []
    return [inner for word in words[1:] for inner in _terms(word, facts) if inner.has("topic")]


def _on_term(term: Term, facts: Facts) -> Iterator[str]:
    if term.has("thing"):
        yield from _on_thing(facts.words.things[term.role("thing")], facts)
        return
    stated = (term.role("trait") or term.role("hint")).partition(" ")[0]
    subjects = [term.role("measure") or stated or _BY_NOUN.get(term.role("noun"), "")]
    for subject in [*subjects, *topics().get(term.role("topic"), [])]:
        if subject in facts.words.things:
            yield from _on_thing(facts.words.things[subject], facts)
        elif subject == "clusters":
            yield from (
                facts.cluster_sentence(name) for name, layer in facts.section("clusters.layers").items() if layer
            )
        elif subject == "location":
            yield from _on_location(facts)
        else:
            yield from _on_measure(subject, facts)


def _on_measure(name: str, facts: Facts) -> Iterator[str]:
    if facts.measure(name) and facts.value(name) is None and name in ("residents", "density"):
        yield "The number of residents is unknown here."
    yield from (facts.sentence(each) for each in [name, *_COMPANIONS.get(name, [])] if facts.value(each) is not None)


def _on_thing(thing: Thing, facts: Facts) -> Iterator[str]:
    key = facts.nearest_key(thing)
    if thing.tags or not key:
        yield facts.count_sentence(thing)
    tags = facts.categories if thing.tags == ("*",) else thing.tags
    present = sorted((tag for tag in tags if facts.count((tag,))), key=lambda tag: -(facts.count((tag,)) or 0))
    if present and len(tags) > 3:
        listed = ", ".join(f"{tag.replace('_', ' ')} {shown(facts.count((tag,)) or 0)}" for tag in present[:MAX_LISTED])
        yield f"{'The most common' if len(present) > MAX_LISTED else 'By category'}: {listed}."
    if key:
        yield facts.nearest_sentence(key)
        if present and (facts.number(f"nearest.walk_m.{key}") or 0) > (facts.value("walk") or inf):
            yield "Counts take in the blocks beside the streets reached, so a counted place can be a longer walk."


def _on_location(facts: Facts) -> Iterator[str]:
    names = [facts.get(f"location.{key}") for key in ("neighbourhood", "city", "region", "country")]
    if any(names):
        yield f"The place is in {', '.join(dict.fromkeys(str(name) for name in names if name))}."
