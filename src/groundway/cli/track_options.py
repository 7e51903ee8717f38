"""Options that the commands on track files share, in groups."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, fields, is_dataclass
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

import typer

from groundway.cli.common import Jobs, Scheduler

_READING = "Reading CSV"
TrackFiles = Annotated[
    list[Path], typer.Argument(help="GPX, FIT, TCX, KML, KMZ, NMEA, GeoJSON or CSV files, or folders of them.")
]


def option(panel: str, help: str, *names: str, metavar: str | None = None) -> Any:
    return typer.Option(*names, help=help, metavar=metavar, rich_help_panel=panel)


def grouped(command: Callable[..., None]) -> Callable[..., None]:
    """Each parameter of `command` that is a dataclass appears to Typer as that class's fields."""
    own = inspect.signature(command).parameters
    groups: dict[str, Any] = {name: each.annotation for name, each in own.items() if is_dataclass(each.annotation)}

    @wraps(command, assigned=("__name__", "__doc__"))
    def run(**values: Any) -> None:
        made = {name: group(*(values.pop(each.name) for each in fields(group))) for name, group in groups.items()}
        command(**made, **values)

    flat = [
        part.replace(kind=part.KEYWORD_ONLY)
        for name, each in own.items()
        for part in (inspect.signature(groups[name]).parameters.values() if name in groups else [each])
    ]
    vars(run).update(__signature__=inspect.Signature(flat))
    run.__annotations__ = {part.name: part.annotation for part in flat}
    return run


@dataclass
class Batch:
    output: Annotated[
        str | None,
        typer.Option("--output", "-o", metavar="FILE|DIR", help="Where results go. Default: beside each input."),
    ] = None
    format: Annotated[
        str | None, typer.Option(help="gpx, fit, tcx, geojson, csv or parquet. Default: the input's.")
    ] = None
    html: Annotated[str | None, typer.Option(metavar="FILE|DIR", help="Write a map page.")] = None
    summary: Annotated[Path | None, typer.Option(help="Save the summary table as CSV.")] = None
    jobs: Jobs = 1
    scheduler: Scheduler = None


@dataclass
class Reading:
    lat_column: Annotated[str | None, option(_READING, "A name, or a number from 1.")] = None
    lon_column: Annotated[str | None, option(_READING, "A name, or a number from 1.")] = None
    time_column: Annotated[str | None, option(_READING, "DATE,TIME for two columns; none for no times.")] = None
    id_column: Annotated[str | None, option(_READING, "What tells tracks apart; none for a single track.")] = None
    date_order: Annotated[str | None, option(_READING, "dmy, mdy or ymd.")] = None
    time_unit: Annotated[str | None, option(_READING, "Of plain numbers: s, ms, us, ns or excel.")] = None
    timezone: Annotated[str | None, option(_READING, "Of times that name none. Default: UTC.")] = None
    swap_axes: Annotated[bool, option(_READING, "Latitude and longitude are swapped.", "--swap-axes")] = False
    encoding: Annotated[str | None, option(_READING, "Such as cp1251. Default: detect.")] = None
