"""From a wish in plain words to a preference: a preset, a model's reading, or the vocabulary's."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from groundway.core.errors import InputError, LimitError
from groundway.language.wishes.features import feature
from groundway.language.wishes.preference import PRESETS, STANCES, Preference, Reading
from groundway.language.wishes.vocabulary import read_wish
from groundway.maps.store import MapStore

if TYPE_CHECKING:
    from groundway.models.chat import ChatModel

LONGEST_WISH = 1000


def understand(
    wish: "str | Preference | None", model: "ChatModel | None" = None, store: MapStore | None = None
) -> Reading:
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
    plain = read_wish(wish, partial(_is_name, store)) if store else read_wish(wish)
    return plain if model is None else _checked_model_reading(wish, plain, model)


def _is_name(store: MapStore, words: str) -> bool:
    """One word must name a street or a district: some shop is called "Kids" or "Shade"."""
    tables = (store.streets, store.places, *((store.pois, store.areas, store.buildings) if " " in words else ()))
    return any(len(table.named(words)) for table in tables)


def _checked_model_reading(wish: str, plain: Reading, model: "ChatModel") -> Reading:
    from groundway.language.wishes.model_reading import ask_for_preference
    from groundway.models.asking import UnusableReply

    try:
        reading, english = ask_for_preference(wish, model)
    except UnusableReply as error:
        return replace(plain, notes=(f"{error} The vocabulary read the wish instead.",))
    summary = Preference()
    with suppress(InputError):  # the model's own words are no fault of the user's
        summary = read_wish(english).preference
    return _held_to_words(reading, plain.preference, summary)


def _held_to_words(reading: Reading, wish: Preference, summary: Preference) -> Reading:
    """A small model translates well, but then picks stray features and loses a "no stairs".

    So the features that the wish or the model's English summary name stand. The model's other features stay if
    those name none, or if they only keep the route off a nuisance.
    """
    read = reading.preference
    chosen, named = _stances(read), _stances(wish) | _stances(summary) | dict.fromkeys(wish.exclude, "exclude")
    cautious = {
        name: stance for name, stance in chosen.items() if feature(name).measure == "nuisance" and stance != "seek"
    }
    stances = (cautious | named if named else chosen) | dict.fromkeys(read.exclude, "exclude")
    preference = replace(
        read,
        **{stance: tuple(name for name in stances if stances[name] == stance) for stance in STANCES},  # type: ignore[arg-type]
        via=tuple(name for name in read.via if name not in wish.not_via),
        not_via=wish.not_via,
    )
    notes = list(reading.notes)
    if missed := [f"{stance} {name}" for name, stance in stances.items() if chosen.get(name) != stance]:
        notes.append(f"The words ask for more than the model listed: {', '.join(missed)}.")
    if stray := [name for name in chosen if name not in stances]:
        notes.append(f"The model also listed {', '.join(stray)}, which the words don't ask for. Left out.")
    return replace(reading, preference=preference, notes=tuple(notes))


def _stances(preference: Preference) -> dict[str, str]:
    return {name: stance for stance in STANCES for name in getattr(preference, stance)}
