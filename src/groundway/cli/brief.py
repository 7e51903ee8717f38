"""`groundway brief`: figures for all that is within a walk of a place."""

from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from groundway.cli.common import (
    AsJson,
    ElevationFiles,
    Jobs,
    MapFile,
    ScenarioFile,
    Scheduler,
    Speed,
    WalkerName,
    new_app,
    show,
    show_json,
    warn,
    with_flags,
)
from groundway.core.errors import InputError
from groundway.core.progress import counter

if TYPE_CHECKING:
    from groundway.api.maps import Map

app = new_app()
_MANY = "Many points"


@app.command(no_args_is_help=True)
def brief(
    places: Annotated[
        list[str] | None, typer.Argument(metavar="PLACE...", help="LAT,LON or a name. Several are set side by side.")
    ] = None,
    map_file: MapFile = None,
    distance: Annotated[float | None, typer.Option(help="The walk, in metres along streets. Default: 800.")] = None,
    minutes: Annotated[float | None, typer.Option(help="The walk as a time, instead.")] = None,
    walker: WalkerName = "walking",
    speed: Speed = None,
    elevation: ElevationFiles = None,
    scenario: ScenarioFile = None,
    block_depth: Annotated[float, typer.Option(help="How far the area reaches off the streets, in metres.")] = 40,
    population: Annotated[
        str | None, typer.Option(help="A raster's file or URL, ghs-pop (the default with no map), openlandmap or none.")
    ] = None,
    population_year: Annotated[int | None, typer.Option(help="GHS-POP's epoch, or the year of your raster.")] = None,
    published: Annotated[bool, typer.Option("--published", help="Exactly the paper's fields and rules.")] = False,
    nearest_limit: Annotated[float, typer.Option(help="How far to look for daily needs, in metres.")] = 2000,
    layer: Annotated[
        list[str] | None, typer.Option(help="Your own points or raster: NAME=FILE,column=C,statistic=S. Repeatable.")
    ] = None,
    entrance: Annotated[list[str] | None, typer.Option(help="A further start, as LAT,LON. Repeatable.")] = None,
    seed: Annotated[int, typer.Option(min=0, help="Seeds the permutations behind the clusters.")] = 0,
    nominatim: Annotated[
        str | None, typer.Option(help="Look up what the map can't name: on, off or a server. With --map it is off.")
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help=".json .geojson .gpkg .html .md .txt .jsonl .csv .parquet")
    ] = None,
    as_json: AsJson = False,
    schema: Annotated[bool, typer.Option("--schema", help="Print the JSON Schema of a brief.")] = False,
    points: Annotated[Path | None, typer.Option(help="A table of lat, lon, distance_m.", rich_help_panel=_MANY)] = None,
    grid: Annotated[
        str | None, typer.Option(help="SOUTH,WEST,NORTH,EAST, a boundary's name, or map.", rich_help_panel=_MANY)
    ] = None,
    spacing: Annotated[float, typer.Option(help="Metres between the grid's points.", rich_help_panel=_MANY)] = 400,
    lat_column: Annotated[str | None, typer.Option(help="A name, or a number from 1.", rich_help_panel=_MANY)] = None,
    lon_column: Annotated[str | None, typer.Option(help="A name, or a number from 1.", rich_help_panel=_MANY)] = None,
    swap_axes: Annotated[
        bool, typer.Option("--swap-axes", help="Latitude and longitude are swapped.", rich_help_panel=_MANY)
    ] = False,
    encoding: Annotated[
        str | None, typer.Option(help="Such as cp1251. Default: detect.", rich_help_panel=_MANY)
    ] = None,
    jobs: Jobs = 1,
    scheduler: Scheduler = None,
) -> None:
    """Compute what is within a walk of a place: residents, streets, buildings, amenities and daily needs."""
    from groundway.api import brief as api
    from groundway.api.maps import open_map

    if schema:
        return show(api.schema_text(), end="")
    if sum(map(bool, (places, points, grid))) != 1:
        raise InputError("Give a place (LAT,LON or a name), --points or --grid, and only one of them.")
    if entrance and len(places or ()) != 1:
        raise InputError("--entrance belongs to a single place. Give one place, or leave it out.")
    options: dict[str, Any] = {
        "distance_m": distance,
        "block_depth_m": block_depth,
        "population": population,
        "population_year": population_year,
        "published": published,
        "nearest_limit_m": nearest_limit,
        "layers": [api.parse_layer(spec) for spec in layer or ()],
        "seed": seed,
        "minutes": minutes,
        "walker": walker,
        "speed_m_min": speed,
        "elevation": elevation or None,
    }
    api.check_request(output, place_count=len(places or ()), inputs=[map_file, points, scenario], **options)
    street_map = open_map(map_file, progress=warn)
    options["scenario"] = scenario
    if places:
        options |= {"nominatim_url": nominatim, "entrances": entrance or ()}
        return _show_places(street_map, places, options, output, as_json)
    from groundway.api.fill import ReadOptions

    reading = ReadOptions(lat_column=lat_column, lon_column=lon_column, swap_axes=swap_axes, encoding=encoding)
    options |= {"read_options": reading, "jobs": jobs, "scheduler": scheduler}
    batch = api.briefs(street_map, points=points, grid=grid, spacing_m=spacing, **options)
    report, done = counter(warn, "briefs", batch.count()), count(1)
    summary = batch.write(output, on_row=lambda _: report(next(done))) if output else batch.run(show_json)
    for note in summary.notes:
        warn(note)
    return warn(f"Briefs computed: {summary.done}. Points failed: {summary.failed}.{f' Wrote {output}' * bool(output)}")


def _show_places(street_map: "Map", places: list[str], options: Any, output: Path | None, as_json: bool) -> None:
    from groundway.api import brief as api

    found = [api.brief(street_map, place=place, **options) for place in places]
    result = found[0] if len(found) == 1 else api.compare_briefs(*found)
    if output:
        result.write(output)
        warn(f"Wrote {output}")
    if as_json:
        for each in found:
            show_json(each.to_dict())
    elif not output:
        return show(with_flags(result.to_text()))
    for warning in dict.fromkeys(warning for each in found for warning in each.warnings):
        about = [place.strip() for place, each in zip(places, found, strict=True) if warning in each.warnings]
        warn(f"Warning: {warning}" if len(about) == len(places) else f"Warning for {' and '.join(about)}: {warning}")
    return None
