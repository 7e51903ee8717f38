"""Paths in a few words, for prompts."""

from collections.abc import Sequence
from itertools import groupby

import shapely

from groundway.core.geo.arrays import Floats
from groundway.core.geo.lines import headings_deg
from groundway.core.geo.sphere import compass
from groundway.models.prompts import quoted

_LONGEST_NAME = 40
_MOST_NAME_BYTES = 120  # no token is under a byte, so this bounds the tokens in any script


def course(line: Floats, most_legs: int) -> str:
    """Such as "north, east, north": the line in metres, simplified until it has no more than `most_legs`."""
    tolerance_m = 8.0
    while True:
        corners = shapely.get_coordinates(
            shapely.simplify(shapely.LineString(line), tolerance_m, preserve_topology=False)
        )
        winds = [wind for wind, _ in groupby(map(compass, headings_deg(corners[1:] - corners[:-1]).tolist()))]
        if len(winds) <= most_legs:
            return ", ".join(winds)
        tolerance_m *= 1.5


def by_streets(names: Sequence[str], most: int) -> str:
    """Such as ' by "High Street", "Mill Lane"'; empty if no street has a name."""
    shown = [quoted(name, limit=_LONGEST_NAME) for name in list(dict.fromkeys(names))[:most]]
    while len(", ".join(shown).encode()) > _MOST_NAME_BYTES:
        shown.pop()
    return f" by {', '.join(shown)}" if shown else ""
