"""From a wish in plain words to a preference: a preset, a model's reading, or the vocabulary's."""

from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from groundway.errors import InputError, LimitError
from groundway.routing.preference import PRESETS, Preference, Reading
from groundway.routing.vocabulary import read_wish

if TYPE_CHECKING:
    from groundway.models.chat import ChatModel

LONGEST_WISH = 1000


def understand(wish: "str | Preference | None", model: "ChatModel | None" = None) -> Reading:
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
    return read_wish(wish) if model is None else _checked_model_reading(wish, model)


def _checked_model_reading(wish: str, model: "ChatModel") -> Reading:
    from groundway.models.structured import UnusableReply
    from groundway.routing.model_reading import ask_for_preference

    plain = read_wish(wish)
    try:
        reading, english = ask_for_preference(wish, model)
    except UnusableReply as error:
        return replace(plain, notes=(f"{error} The vocabulary read the wish instead.",))
    reading = _with_exclusions(reading, plain.preference)
    with suppress(InputError):  # the model's own words are no fault of the user's
        reading = _with_exclusions(reading, replace(read_wish(english).preference, not_via=plain.preference.not_via))
    return reading


def _with_exclusions(reading: Reading, plain: Preference) -> Reading:
    """A model must not lose a "no stairs": what the words plainly forbid stays forbidden."""
    read = reading.preference
    missed = tuple(name for name in plain.exclude if name not in read.exclude)
    preference = replace(
        read,
        seek=tuple(name for name in read.seek if name not in missed),
        avoid=tuple(name for name in read.avoid if name not in missed),
        exclude=read.exclude + missed,
        via=tuple(name for name in read.via if name not in plain.not_via),
        not_via=plain.not_via,
    )
    notes = (f"The wish forbids {', '.join(missed)}, which the model left out.",) if missed else ()
    return replace(reading, preference=preference, notes=reading.notes + notes)
