"""The choices behind a brief, checked once."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from numbers import Real

from groundway.core.errors import InputError, LimitError
from groundway.core.files import PathLike
from groundway.places.overlays.layers import Layer, check_layer
from groundway.places.overlays.population import PopulationSource, population_source

# Beyond these the local plane stops being true, and a walk stops being a walk.
_MOST_M = {"distance_m": 5000, "block_depth_m": 500, "nearest_limit_m": 10_000}


@dataclass
class BriefOptions:
    """The keywords of `brief`, which explains them."""

    distance_m: float = 800
    block_depth_m: float = 40
    population: PathLike | None = None
    population_year: int | None = None
    published: bool = False
    nearest_limit_m: float = 2000
    layers: Sequence[Layer] = ()
    seed: int = 0
    nominatim_url: str | None = None
    residents_from: PopulationSource = field(init=False)

    def __post_init__(self) -> None:
        for setting, most_m in _MOST_M.items():
            setattr(self, setting, checked_length(setting, getattr(self, setting), most_m))
        if not isinstance(self.seed, int) or self.seed < 0:
            raise InputError(f"`seed` is {self.seed!r}. Give a whole number, 0 or more.")
        if self.published and self.layers:
            raise InputError("The published brief has no extra layers. Leave out `published` or `layers`.")
        if len({layer.name for layer in self.layers}) < len(self.layers):
            raise InputError("Two layers have the same name. Give each its own.")
        self.residents_from = population_source(self.population, self.population_year)

    @property
    def detour_m(self) -> float:
        """The longest walk to something in the filled area that its depth alone explains."""
        return self.distance_m + 2 * self.block_depth_m

    @property
    def search_m(self) -> float:
        return self.distance_m if self.published else max(self.nearest_limit_m, self.detour_m)

    @property
    def sources(self) -> list[str]:
        """The files and URLs that the figures come from, apart from the map."""
        return [str(each) for each in (self.residents_from.raster, *(layer.source for layer in self.layers)) if each]

    def check_sources(self) -> None:
        """Raise now, before the map is searched, if a source that the user named can't be read."""
        self.residents_from.check()
        for layer in self.layers:
            check_layer(layer)


def checked_length(setting: str, metres: float, most_m: int) -> float:
    """800 for 800.0, so that the same distance gives the same bytes however it was typed."""
    if not (isinstance(metres, Real) and metres >= 1):
        raise InputError(f"`{setting}` is {metres!r}. Give metres, from 1 to {most_m}.")
    if metres > most_m:
        raise LimitError(f"`{setting}` is {metres:g} m, and the most is {most_m} m. Give a shorter one.")
    return int(metres) if metres == int(metres) else float(metres)
