"""The spatial brief of one place."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from groundway.core.errors import InputError
from groundway.core.files import PathLike, check_writable, readable_file, refuse_overwrite
from groundway.core.geo.sphere import LatLon, checked_point, parse_point
from groundway.graph.walkers import WALKERS
from groundway.maps.heights import Elevation
from groundway.maps.sources import Map
from groundway.places.briefs.brief import Brief, read_brief
from groundway.places.briefs.comparison import Comparison
from groundway.places.briefs.grid import PointGrid, area_named
from groundway.places.briefs.options import BriefOptions
from groundway.places.briefs.outputs import REPORT_SUFFIXES, check_suffix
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
    """The brief of all that is within `distance_m` on foot of a point, or of a `place` given by name or as "LAT,LON".

    `population` is a raster's file or URL, "ghs-pop", "openlandmap" or "none". By default GHS-POP is tried, and
    residents are unknown if it can't be had. `published` gives exactly the paper's fields, by its rules.
    `entrances` are further (lat, lon) starts of the same place. `nominatim_url` may be "off".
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
    """Briefs for `points` (a table's path, or (lat, lon) pairs), or for a `grid` over an area.

    `grid` is "SOUTH,WEST,NORTH,EAST", a boundary's name, or "map". `choices` are those of `brief`, from `distance_m`
    to `seed`. Nominatim's policy forbids bulk look-ups, so names come from the map alone.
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
    """Two or more places side by side."""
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
        refuse_overwrite(output, [*inputs, *options.sources])
        check_suffix(output, {0: TABLE_SUFFIXES, 1: (*REPORT_SUFFIXES, ".gpkg")}.get(place_count, REPORT_SUFFIXES))
        check_writable(output)
    options.check_sources()


def _entrance(entrance: tuple[float, float] | str) -> LatLon:
    point = parse_point(entrance) if isinstance(entrance, str) else checked_point(*entrance)
    if point is None:
        raise InputError(f"The entrance {entrance!r} is not a point. Give LAT,LON.")
    return point
