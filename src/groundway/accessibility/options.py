"""The choices behind a coverage study, checked once."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from groundway.accessibility.needs import Need, needs_named
from groundway.core.errors import InputError
from groundway.core.files import PathLike
from groundway.graph.walkers import Walker, walker_named
from groundway.maps.heights import Elevation, open_heights
from groundway.places.briefs.options import reach_m

MAX_SUGGESTED = 20


@dataclass
class CoverageOptions:
    """The keywords of `coverage`, which explains them."""

    needs: str | Sequence[PathLike] = ()
    minutes: float = 10
    population: PathLike | None = None
    scenario: PathLike | Mapping[str, Any] | None = None
    walker: str = "walking"
    speed_m_min: float | None = None
    elevation: Elevation | None = None
    districts: PathLike | int | None = None
    area: str | None = None
    sites: PathLike | None = None
    suggest: int = 0
    wanted: list[Need] = field(init=False)
    walking: Walker = field(init=False)
    reach_m: float = field(init=False)

    def __post_init__(self) -> None:
        heights = None if self.elevation is None else open_heights(self.elevation)
        self.walking = walker_named(self.walker, self.speed_m_min, heights)
        self.reach_m = reach_m(None, self.minutes, self.walking)
        self.wanted = needs_named([self.needs] if isinstance(self.needs, str | os.PathLike) else self.needs)
        if not (isinstance(self.suggest, int) and 0 <= self.suggest <= MAX_SUGGESTED):
            raise InputError(f"`suggest` is {self.suggest!r}. Give a whole number, up to {MAX_SUGGESTED}.")
        if (self.suggest or self.sites) and len(self.wanted) != 1:
            raise InputError("A site serves one need. Name just one in `needs`.")

    @property
    def inputs(self) -> list[PathLike]:
        """The user's files, which no output may overwrite."""
        named = (self.population, self.scenario, self.districts, self.sites, *(need.file for need in self.wanted))
        heights = self.walking.heights.sources if self.walking.heights else []
        return [each for each in (*named, *heights) if isinstance(each, str | Path)]
