"""`groundway map`: what a map covers, downloads and the cache."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer.core import TyperGroup

from groundway.cli.common import AsJson, new_app, show, show_json, warn

if TYPE_CHECKING:
    from groundway.api.maps import MapInfo


class _InfoByDefault(TyperGroup):
    """`groundway map FILE` means `groundway map info FILE`."""

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        is_file = args[0] not in self.commands and ("." in args[0] or Path(args[0]).exists())
        return super().resolve_command(ctx, ["info", *args] if is_file else args)


app = new_app()


@app.callback(cls=_InfoByDefault)
def map_() -> None:
    """Show what a map covers, download an extract, or look after the cache."""


@app.command()
def info(file: Annotated[Path, typer.Argument(help="An OSM extract.")], as_json: AsJson = False) -> None:
    """Compile a map if need be, and show what it covers."""
    from groundway.api.maps import open_store

    facts = open_store(file, progress=warn).info
    if as_json:
        show_json(asdict(facts) | {"bounds": facts.bounds._asdict()})
    else:
        show(_describe(facts))


@app.command()
def download(
    name: Annotated[str, typer.Argument(help="A country or region, such as monaco or us/oregon.")],
    output: Annotated[Path, typer.Option("-o", "--output", help="A file, or a folder to put it in.")] = Path(),
) -> None:
    """Download a region's extract from Geofabrik."""
    from groundway.api.maps import download_map

    show(str(download_map(name, output, progress=warn)))


@app.command(name="list")
def list_() -> None:
    """List the compiled maps in the cache."""
    from groundway.api.maps import cached_maps
    from groundway.core.files import cache_folder

    stores = cached_maps()
    for store in stores:
        facts, size = store.info, store.path.stat().st_size
        show(f"{facts.source}  {facts.bounds}  data of {facts.data_date or 'unknown date'}  {size / 1e6:,.1f} MB")
    warn(f"Compiled maps in {cache_folder('maps')}: {len(stores)}")


@app.command()
def clear() -> None:
    """Delete the compiled maps and Overpass fetches. Extracts are left alone."""
    from groundway.api.maps import clear_maps

    show(f"Freed {clear_maps() / 1e6:,.1f} MB.")


def _describe(facts: "MapInfo") -> str:
    counts = facts.counts
    rows = {
        "Map": facts.source,
        "Covers": f"{facts.bounds} ({facts.bounds.area_km2:,.1f} km²)",
        "Data of": facts.data_date or "unknown date",
        "Street edges": f"{counts['streets']:,}",
        "Turn restrictions": f"{counts['turn_restrictions']:,}",
        "Points of interest": f"{counts['pois']:,}",
        "Buildings": f"{counts['buildings']:,}",
        "Green and water": f"{counts['areas']:,}",
        "Named places": f"{counts['places']:,}",
        "Credit": facts.credit,
    }
    return "\n".join(f"{label:20}{value}" for label, value in rows.items())
