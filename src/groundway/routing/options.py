"""What a caller asks of a route, and the most that it may ask."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from groundway.core.errors import InputError
from groundway.core.geo.activities import Activity
from groundway.language.wishes.preference import Preference

Method = Literal["search", "two-stage"]


@dataclass(frozen=True, kw_only=True)
class RouteOptions:
    """The settings of `route`.

    Attributes:
        prefer: A wish in plain words, a preset's name or a `Preference`. With none, the route is the shortest.
        activity: Walking, unless the wish says otherwise.
        max_detour: The longest route, as a multiple of the shortest. It overrides the wish's.
        via: Places, streets or "LAT,LON" to go by, beside the wish's.
        length_m: In place of an end: the length of a round trip.
        method: With "two-stage" the model plans the roads itself.
    """

    prefer: str | Preference | None = None
    activity: Activity | None = None
    max_detour: float | None = None
    via: Sequence[str] = ()
    length_m: float | None = None
    method: Method = "search"

    def __post_init__(self) -> None:
        if self.method not in get_args(Method):
            raise InputError(f"Unknown method {self.method!r}. Choose one of: {', '.join(get_args(Method))}.")
