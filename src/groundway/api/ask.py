"""Questions about a place."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from groundway.chat.answer import Answer
from groundway.chat.conversation import Conversation
from groundway.chat.saved import is_saved_conversation
from groundway.core.errors import InputError
from groundway.core.geo.sphere import parse_point
from groundway.places.briefs.brief import Brief, read_brief

__all__ = ["Answer", "Conversation", "brief_for", "check_save_target"]


def brief_for(
    place: str, map_path: Path | None = None, *, progress: Callable[[str], None], **options: Any
) -> Brief | None:
    """The brief in a file or at LAT,LON, or None if `place` is a saved conversation. `options` are those of `brief`."""
    if (point := parse_point(place)) is None:
        if map_path or options:
            raise InputError("--map, --distance, --block-depth and --population apply to LAT,LON only. Leave them out.")
        return None if is_saved_conversation(place) else read_brief(place)

    from groundway.api.brief import brief
    from groundway.maps.sources import open_map

    return brief(open_map(map_path, progress=progress), lat=point.lat, lon=point.lon, **options)


def check_save_target(path: Path, *, resumed: Path | None) -> None:
    """A conversation is saved to a new file, or added to the one that it was resumed from."""
    if path.exists() and not (resumed and path.samefile(resumed)):
        raise InputError(
            f"{path} exists. Choose another name, or to go on with a saved one: groundway ask {path} --save {path}"
        )
