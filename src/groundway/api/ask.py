"""Questions about a place."""

from pathlib import Path
from typing import Any

from groundway.api.brief import brief
from groundway.chat.answer import Answer
from groundway.chat.conversation import Conversation, usable_question
from groundway.chat.instructions import PERSONAS, load_glossary, load_persona
from groundway.chat.saved import Turn, is_saved_conversation
from groundway.core.errors import InputError
from groundway.core.files import check_writable, user_path
from groundway.core.geo.sphere import parse_point
from groundway.core.progress import Progress
from groundway.maps.sources import Map, open_map
from groundway.places.briefs.brief import Brief, read_brief

__all__ = [
    "PERSONAS", "Answer", "Conversation", "Turn", "check_save_target", "load_glossary", "load_persona", "open_place",
    "usable_question",
]  # fmt: skip


def open_place(
    place: str, map_path: Path | None, *, progress: Progress, **options: Any
) -> tuple[Brief | None, Map | None]:
    """The brief in a file, at LAT,LON or at a name on the map, and the map if one is open.

    The brief is None if `place` is a saved conversation. `options` are those of `brief`.
    """
    is_name = map_path and not user_path(place).exists() and not place.lower().endswith(".json")
    if is_name or parse_point(place):
        street_map = open_map(map_path, progress=progress)
        return brief(street_map, place=place, **options), street_map
    if options:
        raise InputError("`distance_m`, `block_depth_m` and `population` apply to LAT,LON or a name, not to a file.")
    stored = None if is_saved_conversation(place) else read_brief(place)
    return stored, open_map(map_path, progress=progress) if map_path else None


def check_save_target(path: Path, *, resumed: Path | None) -> None:
    """A conversation is saved to a new file, or added to the one that it was resumed from."""
    check_writable(path)
    if path.exists() and not (resumed and path.samefile(resumed)):
        raise InputError(f"{path} exists. Choose another `save`, or give that conversation as the place, to go on.")
