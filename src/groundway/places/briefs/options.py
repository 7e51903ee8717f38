"""The choices behind a brief, checked once."""

from collections.abc import Sequence
from dataclasses import dataclass

from groundway.core.errors import InputError, LimitError
from groundway.core.files import PathLike
from groundway.places.overlays.layers import Layer, check_layer
from groundway.places.overlays.population import PopulationSource, population_source

# Beyond these the local plane stops being true, and a walk stops being a walk.
MAX_DISTANCE_M, MAX_BLOCK_DEPTH_M, MAX_NEAREST_M = 5000, 500, 10_000


@dataclass(frozen=True)
class BriefOptions:
    distance_m: float
    block_depth_m: float
    population: PopulationSource
    published: bool
    nearest_limit_m: float
    layers: tuple[Layer, ...]
    seed: int
    nominatim_url: str | None  # None: don't ask

    def __post_init__(self) -> None:
        _check_length("The walking distance", self.distance_m, MAX_DISTANCE_M)
        _check_length("The block depth", self.block_depth_m, MAX_BLOCK_DEPTH_M)
        _check_length("The limit of the search for daily needs", self.nearest_limit_m, MAX_NEAREST_M)
        if not isinstance(self.seed, int) or self.seed < 0:
            raise InputError(f"The seed is {self.seed!r}. Give a whole number, 0 or more.")
        if self.published and self.layers:
            raise InputError("The published brief has no extra layers. Leave out --published or --layer.")
        if len({layer.name for layer in self.layers}) < len(self.layers):
            raise InputError("Two layers have the same name. Give each its own.")

    @property
    def detour_m(self) -> float:
        """The longest walk to something in the filled area that its depth alone explains."""
        return self.distance_m + 2 * self.block_depth_m

    @property
    def search_m(self) -> float:
        return self.distance_m if self.published else plain_number(max(self.nearest_limit_m, self.detour_m))

    @property
    def sources(self) -> list[str]:
        """The files and URLs that the figures come from, apart from the map."""
        return [source for source in (self.population.raster, *(str(layer.source) for layer in self.layers)) if source]

    def check_sources(self) -> None:
        """Raise now, before the map is searched, if a source that the user named can't be read."""
        self.population.check()
        for layer in self.layers:
            check_layer(layer)


def brief_options(
    *,
    distance_m: float = 800,
    block_depth_m: float = 40,
    population: PathLike | None = None,
    population_year: int | None = None,
    published: bool = False,
    nearest_limit_m: float = 2000,
    layers: Sequence[Layer] = (),
    seed: int = 0,
    nominatim_url: str | None = None,
) -> BriefOptions:
    source = population_source(population, population_year)
    return BriefOptions(
        distance_m, block_depth_m, source, published, nearest_limit_m, tuple(layers), seed, nominatim_url
    )


def plain_number(number: float) -> float:
    """800 for 800.0, so that the same distance gives the same bytes however it was typed."""
    return int(number) if number == int(number) else float(number)


def _check_length(what: str, metres: float, most_m: int) -> None:
    try:
        usable = metres >= 1
    except TypeError:
        usable = False
    if not usable:
        raise InputError(f"{what} is {metres!r}. Give metres, from 1 to {most_m}.")
    if metres > most_m:
        raise LimitError(f"{what} is {metres:g} m, and the most is {most_m} m. Give a shorter one.")
