"""`groundway coverage`: who can walk to what, across a whole town."""

from pathlib import Path
from typing import Annotated, Any

import typer

from groundway.cli.common import (
    AsJson,
    ElevationFiles,
    MapFile,
    ScenarioFile,
    Speed,
    WalkerName,
    new_app,
    show,
    show_json,
    warn,
    with_flags,
)

app = new_app()


@app.command(no_args_is_help=True)
def coverage(
    more_needs: Annotated[list[str] | None, typer.Argument(metavar="[KIND]...", help="Further needs.")] = None,
    map_file: MapFile = None,
    need: Annotated[
        list[str] | None,
        typer.Option(help="Kinds of place, or your own points as NAME=FILE. Default: the daily needs."),
    ] = None,
    minutes: Annotated[float, typer.Option(help="The walk.")] = 10,
    population: Annotated[
        str | None, typer.Option(help="A raster, points with a population column, or ghs-pop. Default: count streets.")
    ] = None,
    scenario: ScenarioFile = None,
    walker: WalkerName = "walking",
    speed: Speed = None,
    elevation: ElevationFiles = None,
    districts: Annotated[str | None, typer.Option(help="A file of polygons, or one of the map's admin levels.")] = None,
    area: Annotated[
        str | None, typer.Option(help="Only this part: a boundary's name or SOUTH,WEST,NORTH,EAST.")
    ] = None,
    sites: Annotated[Path | None, typer.Option(help="Candidate points for one more provider, to rank.")] = None,
    suggest: Annotated[int, typer.Option(help="Suggest this many sites.")] = 0,
    output: Annotated[
        list[Path] | None, typer.Option("--output", "-o", help=".html .csv .gpkg .geojson .json .md .txt. Repeatable.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Count who can walk to a pharmacy, a school or any other need in time, and what a change would do."""
    from groundway.api import coverage as api
    from groundway.api.maps import open_map

    options: dict[str, Any] = {
        "needs": [*(need or ()), *(more_needs or ())],
        "minutes": int(minutes) if minutes.is_integer() else minutes,
        "population": population,
        "scenario": scenario,
        "walker": walker,
        "speed_m_min": speed,
        "elevation": elevation or None,
        "districts": districts,
        "area": area,
        "sites": sites,
        "suggest": suggest,
    }
    api.check_request(output or (), map_file, **options)
    result = api.coverage(open_map(map_file, progress=warn), progress=warn, **options)
    for path in output or ():
        result.write(path)
        warn(f"Wrote {path}")
    if not as_json:
        return show(with_flags(result.to_text()))
    for note in result.notes:
        warn(note)
    return show_json(result.to_dict())
