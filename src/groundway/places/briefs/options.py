"""The choices behind a brief, checked once."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from numbers import Real

from groundway.core.errors import InputError, LimitError
from groundway.core.files import PathLike
from groundway.graph.walkers import Walker, walker_named
from groundway.maps.heights import Elevation, open_heights
from groundway.places.overlays.layers import Layer, check_layer
from groundway.places.overlays.population import PopulationSource, population_source

# Beyond these the local plane stops being true, and a walk stops being a walk.
MAX_DISTANCE_M, MAX_BLOCK_DEPTH_M, MAX_NEAREST_M = 5000, 500, 10_000
_USUAL_M = 800


@dataclass
class BriefOptions:
    """The keywords of `brief`, which explains them."""

    distance_m: float | None = None
    block_depth_m: float = 40
    population: PathLike | None = None
    population_year: int | None = None
    published: bool = False
    nearest_limit_m: float = 2000
    layers: Sequence[Layer] = ()
    seed: int = 0
    nominatim_url: str | None = None
    minutes: float | None = None
    walker: str = "walking"
    speed_m_min: float | None = None
    elevation: Elevation | None = None
    reach_m: float = field(init=False)
    walking: Walker = field(init=False)
    residents_from: PopulationSource = field(init=False)

    def __post_init__(self) -> None:
        heights = None if self.elevation is None else open_heights(self.elevation)
        self.walking = walker_named(self.walker, self.speed_m_min, heights)
        self.reach_m = reach_m(self.distance_m, self.minutes, self.walking)
        self.block_depth_m = _checked_length("`block_depth_m`", self.block_depth_m, MAX_BLOCK_DEPTH_M)
        self.nearest_limit_m = _checked_length("`nearest_limit_m`", self.nearest_limit_m, MAX_NEAREST_M)
        if not isinstance(self.seed, int) or self.seed < 0:
            raise InputError(f"`seed` is {self.seed!r}. Give a whole number, 0 or more.")
        if self.published and self.layers:
            raise InputError("The published brief has no extra layers. Leave out `published` or `layers`.")
        if self.published and (self.walking.profile != "walking" or self.walking.heights):
            raise InputError(
                "The published brief is a walk on the flat. Leave out `published`, `walker` or `elevation`."
            )
        if len({layer.name for layer in self.layers}) < len(self.layers):
            raise InputError("Two layers have the same name. Give each its own.")
        self.residents_from = population_source(self.population, self.population_year)

    @property
    def detour_m(self) -> float:
        """The longest walk to something in the filled area that its depth alone explains."""
        return self.reach_m + 2 * self.block_depth_m

    @property
    def search_m(self) -> float:
        return self.reach_m if self.published else max(self.nearest_limit_m, self.detour_m)

    @property
    def sources(self) -> list[str]:
        """The files and URLs that the figures come from, apart from the map."""
        heights = self.walking.heights.sources if self.walking.heights else []
        layers = [layer.source for layer in self.layers]
        return [str(each) for each in (self.residents_from.raster, *layers, *heights) if each]

    def check_sources(self) -> None:
        """Raise now, before the map is searched, if a source that the user named can't be read."""
        self.residents_from.check()
        for layer in self.layers:
            check_layer(layer)


def reach_m(distance_m: float | None, minutes: float | None, walker: Walker) -> float:
    if minutes is None:
        return _checked_length("`distance_m`", _USUAL_M if distance_m is None else distance_m, MAX_DISTANCE_M)
    if distance_m is not None:
        raise InputError("The walk is set twice. Give either `distance_m` or `minutes`.")
    if not (isinstance(minutes, Real) and minutes > 0):
        raise InputError(f"`minutes` is {minutes!r}. Give a number above 0.")
    return _checked_length("The walk that `minutes` allows", round(minutes * walker.speed_m_min, 3), MAX_DISTANCE_M)


def _checked_length(what: str, metres: float, most_m: int) -> float:
    """800 for 800.0, so that the same distance gives the same bytes however it was typed."""
    if not (isinstance(metres, Real) and metres >= 1):
        raise InputError(f"{what} is {metres!r}. Give metres, from 1 to {most_m}.")
    if metres > most_m:
        raise LimitError(f"{what} is {metres:g} m, and the most is {most_m} m. Give a shorter one.")
    return int(metres) if metres == int(metres) else float(metres)
