"""Findings about places as sentences: how many, which, how far, and what one is like."""

from collections.abc import Sequence
from dataclasses import replace

from groundway.core.text import plain_name
from groundway.facts.finding import Finding
from groundway.facts.query import Selection
from groundway.facts.selecting import kinds_in
from groundway.language.writing.hours import hours_words, when_words
from groundway.language.writing.queries import cuisine_words, label, noun, reach
from groundway.language.writing.words import (
    a,
    capital,
    figure,
    joined,
    length,
    listed,
    nth_nearest,
    timed_walk,
)
from groundway.places.place import Place

LISTED = 8  # names in one sentence, unless the query sets a limit
_NO_DIRECTION_M = 25
_TOTALS_ONLY = "This brief holds only totals, without names, hours or each place's walk. Make it again from the map."
_ACCESS = {"yes": "is wheelchair accessible", "designated": "is wheelchair accessible",
           "no": "is not wheelchair accessible", "limited": "has limited wheelchair access"}  # fmt: skip


def count_sentences(finding: Finding) -> str:
    query, count = finding.query, finding.value
    if finding.unknown in ("not_held", "totals_only") and not count:
        return joined(_not_held(finding), *map(nearest_sentences, finding.parts))
    if query.is_particular and query.ask == "exists" and (place := next(iter(finding.named), None)):
        return place_sentence(place, finding)
    if query.name and query.selection() == Selection(name=query.name) and finding.searched_map and not finding.named:
        return f"The map has no {noun(query)}."
    if finding.unknown and not count:
        searched = _none_within(finding.parts[0])
        return joined(f"It is not known whether there is {a(noun(query))} {reach(finding)}.", searched)
    if not count:
        lead = f"The map {'shows' if _doubts(finding) else 'has'} no {noun(query)} {reach(finding)}."
        beyond = f"The nearest is {located(finding.beyond, finding)}." if finding.beyond else ""
        return joined(lead, beyond, *map(nearest_sentences, finding.parts), _doubts(finding), _edge(finding))
    amount = f"{'at least ' if finding.unknown else ''}{'one' if count == 1 else figure(count)}"
    lead = f"There {'is' if count == 1 else 'are'} {amount} {noun(query, plural=count != 1)} {reach(finding)}"
    return joined(_with_places(lead, finding), _partly(finding), _doubts(finding), _edge(finding))


def _with_places(lead: str, finding: Finding) -> str:
    query, places = finding.query, finding.places
    if not places:
        no_names = _TOTALS_ONLY if query.ask == "list" and not finding.unknown else ""
        return joined(f"{lead}.", *map(nearest_sentences, finding.parts), no_names)
    if finding.value == 1:
        return f"{lead}: {located(places[0], finding)}."
    if query.ask != "list" and not (query.ask == "exists" and query.limit):
        return f"{lead}. The nearest is {located(places[0], finding)}."
    kept = places if len(kinds_in(query)) == 1 else sorted(places, key=lambda place: -place.importance)
    shown = sorted(kept[: query.limit or LISTED], key=places.index)
    if len(shown) == finding.value:
        return f"{lead}: {_listing(shown, finding)}."
    return f"{lead}. {'The nearest are' if len(kinds_in(query)) == 1 else 'Among them are'} {_listing(shown, finding)}."


def nearest_sentences(finding: Finding) -> str:
    query, places = finding.query, finding.places
    subject = f"The {nth_nearest(query.nth)} {noun(query)}" + (f" to {label(finding.origin)}" if finding.origin else "")
    if not places and finding.value is not None:
        return f"{subject} is {length(finding.value)} away, {timed_walk(finding.minutes(finding.value))}."
    if not places:
        return no_place_sentences(finding)
    if len(places) > 1:
        which = "nearest" if query.nth == 1 else "next"
        start = f" to {label(finding.origin)}" if finding.origin else ""
        return f"The {which} {noun(query, plural=True)}{start} are {_listing(places, finding)}."
    if query.is_particular and query.nth == 1:
        return place_sentence(places[0], finding)
    return joined(f"{subject} is {located(places[0], finding)}.", _doubts(finding), _edge(finding))


def place_sentence(place: Place, finding: Finding) -> str:
    """ "Europan, a bakery on Calle Mayor, is 260 m east, a three-minute walk.\""""
    street = _on_street(place)
    what = "" if not place.kinds or plain_name(place.what) in plain_name(label(place)) else a(place.what)
    aside = f", {joined(what, street)}," if what else f" {street}".rstrip()
    return f"{_name(place)}{aside} is {walk_to(place, finding, of_origin=True)}."


def no_place_sentences(finding: Finding) -> str:
    query = finding.query
    if finding.unknown in ("not_held", "totals_only"):
        bound = f"There is {a(noun(query))} within {length(finding.at_most)}." if finding.at_most else ""
        return joined(bound, _not_held(finding))
    if query.nth > 1 and finding.beyond:
        if not finding.searched_map:
            unknown = f"The brief doesn't reach the {nth_nearest(query.nth)} {noun(query)}."
            return joined(unknown, f"The last that it holds is {located(finding.beyond, finding)}.")
        few = f"The map has fewer than {query.nth} {noun(query, plural=True)} {reach(finding)}."
        return joined(few, f"The farthest is {located(finding.beyond, finding)}.")
    return joined(_none_within(finding), _doubts(finding))


def attribute_sentences(finding: Finding) -> str:
    if not finding.places:
        return no_place_sentences(_without_hours(finding))
    query, place = finding.query, finding.places[0]
    if query.attribute in ("kind", "street", "direction") and finding.text:
        has_number = query.attribute == "street" and place.house_number
        return joined(nearest_sentences(finding), f"Its house number is {place.house_number}." if has_number else "")
    subject = _subject(place, _without_hours(finding))
    if query.ask == "open" and query.open and finding.holds is not None:
        state = f"{subject} is {'open' if finding.holds else 'not open'} {when_words(query.open)}."
        hours = hours_words(place, query.open)
        return state if hours == "open 24 hours every day" and query.open.always else f"{state} It is {hours}."
    if finding.unknown:
        what = {"kind": "kind", "cuisine": "cuisine", "street": "street", "wheelchair": "wheelchair information"}
        return f"{subject} has no {what.get(query.attribute or '', 'opening hours')} on the map."
    if query.attribute == "cuisine":
        return f"{subject} serves {listed(map(cuisine_words, place.cuisine))} food."
    if query.attribute == "wheelchair":
        return f"{subject} {_ACCESS.get(place.wheelchair or '', 'has unclear wheelchair access')}."
    return f"{subject} is {hours_words(place, query.open)}."


def _without_hours(finding: Finding) -> Finding:
    return replace(finding, query=finding.query.without_asked_hours())


def _subject(place: Place, finding: Finding) -> str:
    """ "Europan (260 m away)", so that a branch of a chain is told from the others."""
    away = f" ({length(place.walk_m)} away)" if place.walk_m is not None else ""
    if finding.query.is_particular:
        return f"{_name(place)}{away}"
    named = f", {label(place)}{away}," if place.names else away
    return f"The {nth_nearest(finding.query.nth)} {noun(finding.query)}{named}"


def _name(place: Place) -> str:
    return label(place) if place.names else capital(label(place))


def located(place: Place, finding: Finding) -> str:
    """ "Farmacia Central on Calle Mayor, 150 m east, a two-minute walk"."""
    what, street = _what(place, finding), _on_street(place)
    name = f"{label(place)}{f' ({what})' if what else ''}" if place.names else what and a(what)
    return ", ".join(filter(None, (joined(name, street), walk_to(place, finding))))


def _on_street(place: Place) -> str:
    """Nothing for an address, or a stop that is named after its street."""
    is_told = not place.street or place.street == place.name or (not place.kinds and place.street in label(place))
    return "" if is_told else f"on {place.street}"


def _what(place: Place, finding: Finding) -> str:
    """The place's kind, where neither the question nor its name tells it."""
    is_told = [each.singular for each in kinds_in(finding.query)] == [place.what]
    return "" if is_told or plain_name(place.what) in plain_name(place.name or "") else place.what


def walk_to(place: Place, finding: Finding, *, of_origin: bool = False) -> str:
    direction = finding.direction_of(place)
    origin = label(finding.origin) if finding.origin and of_origin else ""
    if place.walk_m is None:
        return f"to the {direction}{f' of {origin}' if origin else ''}, and no walk to it was found on the map"
    if place.walk_m == 0:
        return f"right {f'at {label(finding.origin)}' if finding.origin else 'here'} (0 m)"
    if place.walk_m < _NO_DIRECTION_M or not direction:
        return f"{length(place.walk_m)} {f'from {origin}' if origin else 'away'}"
    way = f"{direction} of {origin}" if origin else direction
    return f"{length(place.walk_m)} {way}, {timed_walk(finding.minutes(place.walk_m))}"


def _listing(places: Sequence[Place], finding: Finding) -> str:
    def entry(place: Place) -> str:
        what, walk = _what(place, finding), length(place.walk_m or 0)
        street = f" {_on_street(place)}".rstrip()
        if not place.names:
            return f"{a(what) if what else 'one'}{street} ({walk})"
        is_twin = sum(label(other) == label(place) for other in places) > 1
        return f"{label(place)}{street * is_twin} ({f'{what}, ' if what else ''}{walk})"

    return listed(map(entry, places))


def _none_within(finding: Finding) -> str:
    if finding.searched_map and finding.unknown == "no_place":
        return f"The map has no {noun(finding.query)}."
    farther = "" if finding.searched_map else "The brief tells no more."
    return joined(f"The map has no {noun(finding.query)} {reach(finding)}.", _edge(finding) or farther)


def _not_held(finding: Finding) -> str:
    if finding.unknown == "not_held":
        return f"This brief doesn't count {noun(finding.query, plural=True)}. Make it again from the map."
    return _TOTALS_ONLY


def _partly(finding: Finding) -> str:
    if finding.unknown == "beyond_reach":
        return f"Only those within {length(finding.parts[0].within_m or 0)} are all known."
    return "This brief holds only totals, so the exact number is not known." if finding.unknown else ""


def _doubts(finding: Finding) -> str:
    """How many others might fit, for all that the map says."""
    query, places = finding.query, finding.places
    unsure = finding.doubtful or (() if places else finding.undecided)
    if not unsure:
        return ""
    lacking = {"opening hours": query.open, "wheelchair access": query.wheelchair is not None}
    gaps = listed((name for name, is_asked in lacking.items() if is_asked), "or") if finding.doubtful else ""
    which = "nearer" if query.ask == "nearest" and places else "other" if places else "nearby"
    sort = Selection(kinds=query.kinds, cuisine=query.cuisine if finding.doubtful else None)
    others = f"{'one' if len(unsure) == 1 else figure(len(unsure))} {which} {noun(sort, plural=len(unsure) > 1)}"
    if finding.doubtful and query.kinds and (not places or (unsure[0].walk_m or 0) < (places[0].walk_m or 0)):
        others += f", {'' if len(unsure) == 1 else 'such as '}{_listing(unsure[:1], finding)}"
    return f"The map doesn't give the {gaps or 'cuisine'} of {others}."


def _edge(finding: Finding) -> str:
    edge_m = finding.map_edge_m
    more = "more" if finding.places else "one beyond it"
    return f"The map's edge is {length(edge_m)} away, so there may be {more}." if edge_m is not None else ""
