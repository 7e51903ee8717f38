"""`groundway serve`."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from groundway.cli.common import BaseUrl, new_app, show, warn
from groundway.core.extras import require

if TYPE_CHECKING:
    from groundway.models.chat import ChatModel

app = new_app()


@app.command()
def serve(
    map_file: Annotated[Path | None, typer.Option("--map", help="An OSM extract. Default: central Helsinki.")] = None,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8470,
    host: Annotated[str, typer.Option(help="Any address but loopback needs GROUNDWAY_TOKEN.")] = "127.0.0.1",
    allow_host: Annotated[list[str] | None, typer.Option(help="A host name that the server is reached by.")] = None,
    model: Annotated[list[str] | None, typer.Option(help="A model to offer. Repeat it for several.")] = None,
    judge: Annotated[str | None, typer.Option(help="A model for the claims that code can't decide.")] = None,
    base_url: BaseUrl = None,
    population: Annotated[str | None, typer.Option(help="A raster's file or URL, ghs-pop or none.")] = None,
    tiles: Annotated[str | None, typer.Option(help="Offer online tiles: osm, or a URL with {z}, {x} and {y}.")] = None,
    tiles_credit: Annotated[str, typer.Option(help="The credit that those tiles require.")] = "",
) -> None:
    """Start the web app and the JSON API."""
    for module in ("fastapi", "uvicorn", "python_multipart", "xstatic.pkg.leaflet"):
        require(module, extra="web")
    from groundway.api.samples import SAMPLE_MAP
    from groundway.claims.judge import load_judge
    from groundway.maps.sources import open_map
    from groundway.places.overlays.population import population_source
    from groundway.web.serving import address_of, listen, server_for
    from groundway.web.settings import Access, Settings, tile_template

    access = Access(host, os.environ.get("GROUNDWAY_TOKEN", "").strip(), tuple(allow_host or ()))
    population_source(population).check()
    with listen(host, port) as listener:
        settings = Settings(
            access=access,
            tiles=tile_template(tiles),
            tiles_credit=tiles_credit,
            population=population,
            street_map=open_map(map_file or SAMPLE_MAP, progress=warn),
            models=_models(model or [], base_url),
            judge=load_judge(judge, base_url=_server_of(judge, base_url)) if judge else None,
        )
        server = server_for(settings)
        show(f"groundway is at {address_of(listener)}{'?token=YOUR_TOKEN' if access.token else ''} (Ctrl-C stops it)")
        server.run([listener])


def _models(specs: list[str], base_url: str | None) -> "dict[str, ChatModel]":
    from groundway.models.loading import load_model

    return {spec: load_model(spec, base_url=_server_of(spec, base_url)) for spec in specs}


def _server_of(spec: str, base_url: str | None) -> str | None:
    return base_url if spec.startswith(("openai:", "ollama:")) else None
