"""What a caller asks of a route, and the most that it may ask."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from groundway.core.errors import InputError
from groundway.language.wishes.preference import LARGEST_DETOUR, Preference
from groundway.routing.traveller import RouteActivity

Method = Literal["search", "two-stage"]


@dataclass(frozen=True, kw_only=True)
class RouteOptions:
    """The settings of `route`. Each one overrides what the wish says.

    Attributes:
        prefer: A wish in plain words, a preset's name or a `Preference`. With none, the route is the shortest.
        activity: By default, walking.
        max_detour: The longest route, as a multiple of the shortest. By default, 1.3.
        via: Places, streets or "LAT,LON" to go by, beside the wish's.
        length_m: In place of an end: the length of a round trip.
        walker: Who walks: "walking", "older" or "wheelchair".
        speed_m_min: Metres a minute on the level, for the travel time. By default, the walker's or the activity's.
        method: With "two-stage" the model plans the roads itself.

    Example:
        gw.route(city, start, options=gw.RouteOptions(prefer="by the water", activity="running", length_m=5000))
    """

    prefer: str | Preference | None = None
    activity: RouteActivity | None = None
    max_detour: float | None = None
    via: Sequence[str] = ()
    length_m: float | None = None
    walker: str | None = None
    speed_m_min: float | None = None
    method: Method = "search"

    def __post_init__(self) -> None:
        if self.method not in get_args(Method):
            raise InputError(f"Unknown method {self.method!r}. Choose one of: {', '.join(get_args(Method))}.")


@dataclass(frozen=True, kw_only=True)
class RouteLimits:
    """The most that a caller such as a server allows, whoever reads the wish. A wish's detour is cut down to fit."""

    max_detour: float = LARGEST_DETOUR
    apart_m: float = 200_000.0  # between the ends, as the crow flies
    round_trip_m: float = 100_000.0
