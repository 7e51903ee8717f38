"""The spatial brief of one place."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from groundway.core.errors import InputError
from groundway.core.files import PathLike, check_output, readable_file
from groundway.core.geo.sphere import LatLon, checked_point, parse_point
from groundway.graph.walkers import WALKERS
from groundway.maps.heights import Elevation
from groundway.maps.sources import Map
from groundway.places.briefs.brief import Brief, read_brief
from groundway.places.briefs.comparison import Comparison
from groundway.places.briefs.grid import PointGrid, area_named
from groundway.places.briefs.options import BriefOptions
from groundway.places.briefs.outputs import REPORT_SUFFIXES
from groundway.places.briefs.survey import Survey
from groundway.places.briefs.tables import TABLE_SUFFIXES
from groundway.places.kinds import open_scenario
from groundway.places.names.search import find_place
from groundway.places.overlays.layers import Layer, parse_layer

if TYPE_CHECKING:
    from groundway.places.briefs.batch import BriefBatch
    from groundway.tracks.options import ReadOptions

__all__ = ["WALKERS", "Brief", "Comparison", "Layer", "brief", "briefs", "compare_briefs", "parse_layer", "read_brief"]


def brief(
    street_map: Map,
    *,
    lat: float | None = None,
    lon: float | None = None,
    place: str | None = None,
    distance_m: float | None = None,
    block_depth_m: float = 40,
    population: PathLike | None = None,
    population_year: int | None = None,
    published: bool = False,
    nearest_limit_m: float = 2000,
    layers: Sequence[Layer] = (),
    entrances: Sequence[tuple[float, float] | str] = (),
    seed: int = 0,
    nominatim_url: str | None = None,
    minutes: float | None = None,
    walker: str = "walking",
    speed_m_min: float | None = None,
    elevation: Elevation | None = None,
    scenario: PathLike | Mapping[str, Any] | None = None,
) -> Brief:
    """Find all that is within a walk of one place.

    Args:
        street_map: From `open_map`.
        lat: The point's latitude.
        lon: Its longitude.
        place: Instead, a name, an address or "LAT,LON".
        distance_m: The walk. It is 800 unless this or `minutes` is set.
        block_depth_m: How far the filled area reaches off the streets.
        population: A raster's file or URL, "ghs-pop", "openlandmap" or "none". By default GHS-POP serves, but with
            a map of your own only where its tile was fetched before.
        population_year: GHS-POP's epoch, or the year of your raster.
        published: Exactly the paper's fields, by its rules.
        nearest_limit_m: How far to look for the nearest place of each kind.
        layers: Your own points or rasters, to sum up over the area.
        entrances: Further (lat, lon) starts of the same place.
        seed: Of the permutations behind the clusters.
        nominatim_url: Who names what the map can't: a server, "on" or "off". With a map of your own it is off.
        minutes: The walk as a time.
        walker: "walking", "older" or "wheelchair".
        speed_m_min: In place of the walker's own: 80, or 60 for the other two.
        elevation: Rasters of heights: a file, a folder or a URL, or several. Walks are then in level metres.
        scenario: GeoJSON, as a file or in memory, that adds or closes facilities and links.

    Returns:
        The figures, and the places with the walk to each.

    Example:
        >>> brief(city, place="Fontvieille", minutes=10).nearest["pharmacy"].walk_m
    """
    options = BriefOptions(
        distance_m=distance_m,
        block_depth_m=block_depth_m,
        population=population,
        population_year=population_year,
        published=published,
        nearest_limit_m=nearest_limit_m,
        layers=layers,
        seed=seed,
        nominatim_url=nominatim_url,
        minutes=minutes,
        walker=walker,
        speed_m_min=speed_m_min,
        elevation=elevation,
    )
    street_map = street_map.changed(open_scenario(scenario))
    if place is None and lat is not None and lon is not None:
        point = checked_point(lat, lon)
    elif place is not None and lat is None and lon is None:
        point = find_place(street_map, place, nominatim_url=nominatim_url)
    else:
        raise InputError("A brief needs to know where. Give either lat and lon, or place.")
    return Brief.from_survey(Survey(street_map, point, options, [*map(_entrance, entrances)]))


def briefs(
    street_map: Map,
    *,
    points: PathLike | Iterable[tuple[float, float]] | None = None,
    grid: str | None = None,
    spacing_m: float = 400,
    jobs: int = 1,
    scheduler: str | None = None,
    read_options: "ReadOptions | None" = None,
    scenario: PathLike | Mapping[str, Any] | None = None,
    **choices: Any,
) -> "BriefBatch":
    """Make a brief for each of many points. Names come from the map alone, since Nominatim forbids bulk use.

    Args:
        street_map: From `open_map`.
        points: A table's file, or (lat, lon) pairs.
        grid: Instead, an area to cover: "SOUTH,WEST,NORTH,EAST", a boundary's name, or "map".
        spacing_m: Between the grid's points.
        jobs: How many to work on at once.
        scheduler: The address of a Dask scheduler to run on.
        read_options: How to read the table, where that can't be told from it.
        scenario: As in `brief`.
        **choices: The other keywords of `brief`, such as `distance_m`.

    Returns:
        A batch that runs when it is written or iterated over, with a row for each point.

    Example:
        >>> briefs(city, grid="Monaco", spacing_m=500).write("grid.csv")
    """
    from groundway.batch.runner import Workers
    from groundway.places.briefs.batch import BriefBatch

    options = replace(BriefOptions(**choices), nominatim_url="off")
    if (grid is None) == (points is None):
        raise InputError("A batch needs to know where. Give either `points` or `grid`.")
    table = readable_file(points, "table of points") if isinstance(points, str | os.PathLike) else points
    source = PointGrid(*area_named(street_map, str(grid).strip()), spacing_m) if table is None else table
    options.check_sources()
    street_map = street_map.changed(open_scenario(scenario))
    return BriefBatch(street_map, source, options, Workers(jobs, scheduler), read_options).within_limits()


def compare_briefs(*briefs: Brief) -> Comparison:
    """Set places side by side.

    Args:
        *briefs: Two or more.

    Returns:
        A table with a column for each.

    Example:
        >>> compare_briefs(brief(city, place="Fontvieille"), brief(city, place="Larvotto")).write("two.html")
    """
    return Comparison(briefs)


def schema_text() -> str:
    """The JSON Schema that every brief meets, the published ones included."""
    from groundway.places.briefs import schema

    return schema.schema_text()


def check_request(
    output: Path | None = None, *, place_count: int = 1, inputs: Iterable[Path | None] = (), **choices: Any
) -> None:
    """Raise for bad choices or an output that can't be written, before a large map is compiled for nothing.

    `choices` are `brief`'s. A `place_count` of 0 stands for a batch.
    """
    options = BriefOptions(**choices)
    if output:
        suffixes = {0: TABLE_SUFFIXES, 1: (*REPORT_SUFFIXES, ".gpkg")}.get(place_count, REPORT_SUFFIXES)
        check_output(output, suffixes, [*inputs, *options.sources])
    options.check_sources()


def _entrance(entrance: tuple[float, float] | str) -> LatLon:
    point = parse_point(entrance) if isinstance(entrance, str) else checked_point(*entrance)
    if point is None:
        raise InputError(f"The entrance {entrance!r} is not a point. Give LAT,LON.")
    return point
