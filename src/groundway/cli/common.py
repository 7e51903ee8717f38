"""Options and output that the commands share. Nothing heavy is imported here."""

import json
import os
import re
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from groundway.core.errors import reworded

_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
# Settings whose flag is not their keyword less its unit.
_FLAGS = {
    "entrances": "--entrance",
    "hints": "--hint",
    "layers": "--layer",
    "max_gap_s": "--max-gap-seconds",
    "needs": "--need",
    "nominatim_url": "--nominatim",
    "speed_m_min": "--speed",
    "street_map": "--map",
}


def _go_offline(asked: bool) -> bool:
    # The environment carries the choice to worker processes too.
    if asked:
        os.environ["GROUNDWAY_OFFLINE"] = "1"
    return asked


Offline = Annotated[
    bool, typer.Option("--offline", callback=_go_offline, help="Contact no service beyond this machine.")
]
MapFile = Annotated[
    Path | None,
    typer.Option("--map", help="An OSM extract (.osm.pbf, .osm, .osm.gz, .osm.bz2). Default: ask Overpass."),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
ModelSpec = Annotated[
    str | None, typer.Option("--model", help="local, hf:NAME, gguf:FILE, ollama:NAME, openai:NAME or a preset.")
]
BaseUrl = Annotated[str | None, typer.Option("--base-url", help="The server of an openai: or ollama: model.")]
Jobs = Annotated[int, typer.Option("--jobs", min=1, help="How many items to work on at once.")]
Scheduler = Annotated[str | None, typer.Option("--scheduler", help="The address of a Dask scheduler to run on.")]
WalkerName = Annotated[str, typer.Option("--walker", help="walking, older or wheelchair.")]
Speed = Annotated[float | None, typer.Option("--speed", help="Metres a minute. Default: 80, or 60 for the others.")]
ScenarioFile = Annotated[Path | None, typer.Option("--scenario", help="GeoJSON that adds or closes places and links.")]
ElevationFiles = Annotated[
    list[str] | None, typer.Option("--elevation", help="Heights: a raster, a folder of them or a URL. Repeatable.")
]
ServedPopulation = Annotated[str | None, typer.Option("--population", help="A raster's file or URL, ghs-pop or none.")]
JudgeSpec = Annotated[
    str | None, typer.Option("--judge", help="For claims that code can't decide: nli, or any chat model's spec.")
]


def new_app() -> typer.Typer:
    return typer.Typer(add_completion=False, pretty_exceptions_enable=False, no_args_is_help=True)


def printable(text: str) -> str:
    """Text from a map, a file or a model, without the characters that steer a terminal."""
    return _CONTROL_CHARACTERS.sub("", text)


def with_flags(message: str) -> str:
    """An error, a note or a reason, with each setting that it names as a flag."""
    return reworded(message, _flag)


def _flag(setting: str) -> str:
    return _FLAGS.get(setting) or "--" + re.sub(r"(_m_s|_kmh|_m|_s)$", "", setting).replace("_", "-")


def show(text: str = "", *, end: str = "\n") -> None:
    """A result, on standard output."""
    print(printable(text), end=end, flush=True)


def show_json(value: Any) -> None:
    print(json.dumps(value, allow_nan=False), flush=True)


def warn(text: str) -> None:
    """One line of progress, warning or error, on standard error."""
    print(" ".join(printable(with_flags(text)).splitlines()), file=sys.stderr, flush=True)
