"""The spatial brief of one place."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from groundway.core.errors import InputError
from groundway.core.files import PathLike, check_writable, refuse_overwrite
from groundway.core.geo.sphere import LatLon, checked_point, parse_point
from groundway.maps.sources import Map
from groundway.places.briefs.brief import Brief
from groundway.places.briefs.comparison import Comparison, check_comparison_path
from groundway.places.briefs.computing import survey
from groundway.places.briefs.export import check_brief_path
from groundway.places.briefs.options import brief_options
from groundway.places.briefs.tables import check_table_path
from groundway.places.names import nominatim
from groundway.places.names.search import find_place
from groundway.places.overlays.layers import Layer

__all__ = ["Brief", "Comparison", "Layer", "brief", "check_request", "compare_briefs"]


def brief(
    street_map: Map,
    *,
    lat: float | None = None,
    lon: float | None = None,
    place: str | None = None,
    distance_m: float = 800,
    block_depth_m: float = 40,
    population: PathLike | None = None,
    population_year: int | None = None,
    published: bool = False,
    nearest_limit_m: float = 2000,
    layers: Sequence[Layer] = (),
    entrances: Sequence[tuple[float, float] | str] = (),
    seed: int = 0,
    nominatim_url: str | None = None,
) -> Brief:
    """The brief of all that is within `distance_m` on foot of a point, or of a `place` given by name or as "LAT,LON".

    `population` is a raster's file or URL, "ghs-pop", "openlandmap" or "none". By default GHS-POP is tried, and
    residents are unknown if it can't be had. `published` gives exactly the paper's fields, by its rules.
    `entrances` are further (lat, lon) starts of the same place. `nominatim_url` may be "off".
    """
    options = brief_options(
        distance_m=distance_m,
        block_depth_m=block_depth_m,
        population=population,
        population_year=population_year,
        published=published,
        nearest_limit_m=nearest_limit_m,
        layers=layers,
        seed=seed,
        nominatim_url=nominatim.endpoint(nominatim_url, street_map),
    )
    if place is None and lat is not None and lon is not None:
        point = checked_point(lat, lon)
    elif place is not None and lat is None and lon is None:
        point = find_place(street_map, place, nominatim_url=nominatim_url)
    else:
        raise InputError("A brief needs to know where. Give either lat and lon, or place.")
    return survey(street_map, point, options, [_entrance(entrance) for entrance in entrances])


def compare_briefs(*briefs: Brief) -> Comparison:
    """Two or more places side by side."""
    return Comparison(briefs)


def check_request(output: Path | None, *, place_count: int, inputs: Iterable[Path | None], **choices: Any) -> None:
    """Raise for bad choices or an output that can't be written, before a large map is compiled for nothing.

    `choices` are `brief`'s. A `place_count` of 0 stands for a batch.
    """
    options = brief_options(**choices)
    if output:
        refuse_overwrite(output, [*inputs, *options.sources])
        {0: check_table_path, 1: check_brief_path}.get(place_count, check_comparison_path)(output)
        check_writable(output)
    options.check_sources()


def _entrance(entrance: tuple[float, float] | str) -> LatLon:
    point = parse_point(entrance) if isinstance(entrance, str) else checked_point(*entrance)
    if point is None:
        raise InputError(f"The entrance {entrance!r} is not a point. Give LAT,LON.")
    return point
