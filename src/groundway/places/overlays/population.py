"""Residents of an area: each raster cell's people, times the share of the cell inside."""

import os
import re
from dataclasses import dataclass
from typing import Any

from groundway.core.errors import GroundwayError, InputError
from groundway.core.files import PathLike, user_path
from groundway.maps.rasters import Cells, is_url, open_raster, read_cells, short_name
from groundway.places.overlays import ghs

CAVEAT = (
    "A modelled count of the people whose home is here. Workers and visitors are not in it, "
    "so a busy commercial district can have few residents and odd per-resident ratios."
)
OPENLANDMAP_URL = (
    "https://s3.openlandmap.org/arco/pop.count_ghs.jrc_m_100m_s_20210101_20211231_go_epsg.4326_v20230620.tif"
)
NOT_ASKED = "Set `population` to a raster of your own, or to ghs-pop to download the free one for this region."
_DEFAULT_YEAR = 2020
_GHS_CREDIT = "Population: GHS-POP R2023A, European Commission JRC, CC BY 4.0"
# How JRC and WorldPop put the year in a file's name.
_YEAR_IN_NAME = re.compile(r"_(?:E|ppp_|pop_)((?:19|20)\d\d)[_.]")


@dataclass(frozen=True)
class Residents:
    count: float | None
    coverage_ratio: float | None = None
    reason: str | None = None  # why the count is unknown


@dataclass(frozen=True)
class PopulationSource:
    """Where residents come from. With a name but no raster, that is GHS-POP's tiles."""

    name: str | None
    year: int | None = None
    raster: str | None = None
    credit: str | None = None
    people_per_unit: float = 1.0
    required: bool = True  # the user chose it, so its failure is an error and not an unknown

    def check(self) -> None:
        """Raise now, before a long run, if a raster that the user chose can't be opened."""
        if self.raster:
            with open_raster(self.raster):
                pass

    def rasters(self, area: Any) -> list[str]:
        """The files or URLs that hold an area in degrees."""
        return [self.raster] if self.raster else [*map(str, ghs.tile_files(area, self.year or _DEFAULT_YEAR))]

    def residents(self, area: Any, *, private: bool = False) -> Residents:
        """Of an area in degrees. If it is `private`, no server learns of it unless the user named the source."""
        if self.name is None:
            return Residents(None, reason="No population source was asked for.")
        year = self.year or _DEFAULT_YEAR
        try:
            if private and not self.required and not ghs.has_tiles(area, year):
                return Residents(None, reason=NOT_ASKED)
            cells = read_cells(self.raster, area) if self.raster else ghs.ghs_cells(area, year)
        except GroundwayError as error:
            if self.required:
                raise
            return Residents(None, reason=str(error))
        return self._summed(cells)

    def _summed(self, cells: Cells) -> Residents:
        known = cells.values >= 0  # false for NaN, and for an undeclared nodata such as -200
        if not known.any():
            return Residents(None, 0.0, "The population raster has no data under the catchment.")
        people = float(cells.values[known] @ cells.inside[known]) * self.people_per_unit
        return Residents(people, min(float(cells.of_area[known].sum()), 1.0))


def population_source(choice: PathLike | None, year: int | None = None) -> PopulationSource:
    """The source that `population` names: ghs-pop (the default), openlandmap, none, a file or a URL."""
    if choice is None or choice == "ghs-pop":
        year = _DEFAULT_YEAR if year is None else year
        if year not in ghs.EPOCHS:
            raise InputError(f"GHS-POP has no year {year}. Choose 1975 to 2030, in fives.")
        name = "GHS-POP R2023A (modelled residents only)"
        return PopulationSource(name, year, credit=_GHS_CREDIT, required=choice is not None)
    if choice == "none":
        return PopulationSource(None)
    if choice == "openlandmap":
        name = "OpenLandMap's copy of GHS-POP, divided by 100 (modelled residents only; unit unconfirmed)"
        return PopulationSource(name, 2021, OPENLANDMAP_URL, f"{_GHS_CREDIT}, through OpenLandMap", 0.01)
    raster = os.fspath(choice)
    name = short_name(raster)
    named_year = _YEAR_IN_NAME.search(name)
    year = int(named_year[1]) if year is None and named_year else year
    location = raster if is_url(raster) else str(user_path(raster).absolute())
    return PopulationSource(name, year, location, f"Population: {name}")
