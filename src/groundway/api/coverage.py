"""Who can walk to what, across a whole town."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from groundway.accessibility.figures import Homes, NeedCoverage, Site, Street, Tally
from groundway.accessibility.options import CoverageOptions
from groundway.accessibility.result import SUFFIXES, Coverage
from groundway.accessibility.study import Study
from groundway.core.files import PathLike, check_output
from groundway.core.progress import Progress, silent
from groundway.maps.heights import Elevation
from groundway.maps.sources import Map
from groundway.places.kinds import DAILY_NEEDS, KINDS

__all__ = ["NEEDS", "Coverage", "Homes", "NeedCoverage", "Site", "Street", "Tally", "coverage"]

# The kinds worth offering in a list, in plain words: the daily needs, then the other important ones.
NEEDS = {name: KINDS[name].plural for name in (*DAILY_NEEDS, *(name for name in KINDS if KINDS[name].importance > 1))}


def coverage(
    street_map: Map,
    needs: str | Sequence[PathLike] = (),
    *,
    minutes: float = 10,
    population: PathLike | None = None,
    scenario: PathLike | Mapping[str, Any] | None = None,
    walker: str = "walking",
    speed_m_min: float | None = None,
    elevation: Elevation | None = None,
    districts: PathLike | int | None = None,
    area: str | None = None,
    sites: PathLike | None = None,
    suggest: int = 0,
    progress: Progress = silent,
) -> Coverage:
    """Count who is within a walk of each need, and who is not.

    Args:
        street_map: From `open_map`.
        needs: Kinds of place ("pharmacy", "shop=tea"), or files of your own points ("NAME=FILE"). By default, the
            daily needs.
        minutes: The walk.
        population: A raster's file or URL, "ghs-pop", or a file of points with a `population` column. With none,
            metres of street are counted.
        scenario: GeoJSON, as a file or in memory, that adds or closes facilities and links.
        walker: "walking", "older" or "wheelchair".
        speed_m_min: In place of the walker's own: 80, or 60 for the other two.
        elevation: Rasters of heights: a file, a folder or a URL, or several.
        districts: A file of polygons, or one of the map's administrative levels. By default its finest useful one.
        area: Only this part of the map: a boundary's name, or "SOUTH,WEST,NORTH,EAST".
        sites: A file of candidate points for one more provider, to be ranked. It takes a single need.
        suggest: How many sites to suggest. It takes a single need.
        progress: Gets a line of text now and then during a long run.

    Returns:
        The counts, by need, district and street, and the streets with their minutes.

    Example:
        >>> result = coverage(city, ["pharmacy"], minutes=10, population="population.tif")
        >>> result.needs["pharmacy"].tally.beyond
        >>> result.write("coverage.html")
    """
    options = CoverageOptions(
        needs, minutes, population, scenario, walker, speed_m_min, elevation, districts, area, sites, suggest
    )
    return Study(street_map, options, progress).coverage()


def check_request(outputs: Sequence[Path], map_file: Path | None, **choices: Any) -> None:
    """Raise for bad choices or an output that can't be written, before a large map is compiled for nothing."""
    options = CoverageOptions(**choices)
    for output in outputs:
        check_output(output, SUFFIXES, [map_file, *options.inputs])
