"""From a wish in plain words to a preference: a preset, a model's reading, or the vocabulary's."""

from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, partial
from typing import TYPE_CHECKING

import numpy as np

from groundway.core.errors import InputError, LimitError
from groundway.core.text import plain_name
from groundway.language.wishes.preference import DEFAULT_MAX_DETOUR, PRESETS, Preference, Reading
from groundway.language.wishes.vocabulary import read_wish
from groundway.maps.store import MapStore
from groundway.maps.themes import place_tags
from groundway.places.along_ways.features import feature

if TYPE_CHECKING:
    from groundway.models.chat import ChatModel

LONGEST_WISH = 1000
_MOST_SCANNED = 300_000  # places: about a second


def understand(
    wish: "str | Preference | None", model: "ChatModel | None" = None, store: MapStore | None = None
) -> Reading:
    """What a wish asks for. With a `store`, the map's names and its rarer kinds of place are known too."""
    if isinstance(wish, Preference):
        return Reading(wish, "given")
    if not isinstance(wish, str | None):
        raise InputError(f"A wish can't be a {type(wish).__name__}. Give text or a Preference.")
    if wish is None or not wish.strip():
        return Reading(Preference(), "given")
    if len(wish) > LONGEST_WISH:
        raise LimitError(f"The wish has {len(wish):,} characters. Shorten it to {LONGEST_WISH:,}.")
    if preset := PRESETS.get("-".join(wish.lower().split())):
        return Reading(preset[0], "preset", activity=preset[1])
    plain = _by_vocabulary(wish, store)
    return plain if model is None else _checked_model_reading(wish, plain, model, store)


def _by_vocabulary(wish: str, store: MapStore | None) -> Reading:
    if store is None:
        return read_wish(wish)
    reading = read_wish(wish, partial(_is_name, store))
    return read_wish(wish, partial(_is_name, store), mapped_kinds(store)) if reading.unknown_words else reading


@lru_cache(maxsize=4)
def mapped_kinds(store: MapStore) -> set[str]:
    """The map's kinds of place as tags, such as "shop=tea"."""
    tag_sets = store.pois.distinct_tags(np.arange(len(store.pois)))[0] if len(store.pois) <= _MOST_SCANNED else []
    return {f"{key}={value}" for tags in tag_sets for key, value in place_tags(tags) if value != "yes"}


def _is_name(store: MapStore, words: str) -> bool:
    """One word must name a street or a district: some shop is called "Kids" or "Shade"."""
    tables = (store.streets, store.places, *((store.pois, store.areas, store.buildings) if " " in words else ()))
    return any(len(table.named(words)) for table in tables)


def _checked_model_reading(wish: str, plain: Reading, model: "ChatModel", store: MapStore | None) -> Reading:
    from groundway.language.wishes.model_reading import ask_for_preference
    from groundway.models.asking import UnusableReply

    try:
        reading, english = ask_for_preference(wish, model)
    except UnusableReply as error:
        return replace(plain, notes=(f"{error} The vocabulary read the wish instead.",))
    summary = Reading(Preference(), "vocabulary")
    with suppress(InputError):  # the model's own words are no fault of the user's
        summary = _by_vocabulary(english, store)
    mapped = [name for name in plain.preference.via if store and _is_name(store, name)]
    held = _held_to_words(reading, plain, summary, mapped)
    return replace(held, activity=plain.activity or summary.activity, extent=plain.extent)


def _held_to_words(reading: Reading, plain: Reading, summary: Reading, mapped: list[str]) -> Reading:
    """A small model translates well, but then picks stray features and loses a "no stairs".

    So the features that the wish or the model's English summary name stand, with the wish's own detour and those of
    its names that are `mapped`. The model's other features stay if those name none, or if they only keep the route
    off a nuisance.
    """
    read, wish = reading.preference, plain.preference
    chosen, named = read.stances, wish.stances | summary.preference.stances | dict.fromkeys(wish.exclude, "exclude")
    cautious = {name: its for name, its in chosen.items() if feature(name).measure == "nuisance" and its != "seek"}
    stances = (cautious | named if named else chosen) | dict.fromkeys(read.exclude, "exclude")
    spoken_for = [plain_name(name) for name in (*mapped, *wish.not_via)]
    via = [*mapped, *(name for name in read.via if plain_name(name) not in spoken_for)]
    detour = read.max_detour if wish.max_detour == DEFAULT_MAX_DETOUR else wish.max_detour
    notes = list(reading.notes)
    if missed := [f"{stance} {name}" for name, stance in stances.items() if chosen.get(name) != stance]:
        notes.append(f"The words ask for more than the model listed: {', '.join(missed)}.")
    if stray := [name for name in chosen if name not in stances]:
        notes.append(f"The model also listed {', '.join(stray)}, which the words don't ask for. Left out.")
    # A word that the vocabulary doesn't know had no effect, unless the model made something of its own out of it.
    unknown = plain.unknown_words if stances.keys() <= wish.stances.keys() and len(via) <= len(wish.via) else ()
    unknown = tuple(word for word in unknown if plain_name(word) not in plain_name(" ".join(via)))
    preference = Preference.of(stances, via, wish.not_via, detour)
    return replace(reading, preference=preference, notes=tuple(notes), unknown_words=unknown)
