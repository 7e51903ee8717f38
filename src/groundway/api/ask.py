"""Questions about a place."""

from pathlib import Path
from typing import Any

from groundway.chat.answer import Answer
from groundway.chat.conversation import Conversation, usable_question
from groundway.chat.instructions import PERSONAS, load_glossary, load_persona
from groundway.chat.saved import Turn, is_saved_conversation
from groundway.core.errors import InputError
from groundway.core.geo.sphere import parse_point
from groundway.core.progress import Progress
from groundway.places.briefs.brief import Brief, read_brief

__all__ = [
    "PERSONAS", "Answer", "Conversation", "Turn", "brief_for", "check_save_target", "load_glossary", "load_persona",
    "usable_question",
]  # fmt: skip


def brief_for(place: str, map_path: Path | None = None, *, progress: Progress, **options: Any) -> Brief | None:
    """The brief in a file or at LAT,LON, or None if `place` is a saved conversation. `options` are those of `brief`."""
    if (point := parse_point(place)) is None:
        if map_path or options:
            raise InputError("`street_map`, `distance_m`, `block_depth_m` and `population` apply to LAT,LON only.")
        return None if is_saved_conversation(place) else read_brief(place)

    from groundway.api.brief import brief
    from groundway.maps.sources import open_map

    return brief(open_map(map_path, progress=progress), lat=point.lat, lon=point.lon, **options)


def check_save_target(path: Path, *, resumed: Path | None) -> None:
    """A conversation is saved to a new file, or added to the one that it was resumed from."""
    if path.exists() and not (resumed and path.samefile(resumed)):
        raise InputError(f"{path} exists. Choose another `save`, or give that conversation as the place, to go on.")
