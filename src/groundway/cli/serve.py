"""`groundway serve`."""

import os
from pathlib import Path
from typing import Annotated

import typer

from groundway.cli.common import BaseUrl, ElevationFiles, JudgeSpec, ServedPopulation, new_app, show, warn
from groundway.core.extras import require

app = new_app()


@app.command()
def serve(
    map_file: Annotated[Path | None, typer.Option("--map", help="An OSM extract. Default: central Helsinki.")] = None,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8470,
    host: Annotated[str, typer.Option(help="Any address but loopback needs GROUNDWAY_TOKEN.")] = "127.0.0.1",
    allow_host: Annotated[list[str] | None, typer.Option(help="A host name that the server is reached by.")] = None,
    model: Annotated[list[str] | None, typer.Option(help="A model to offer. Repeat it for several.")] = None,
    judge: JudgeSpec = None,
    base_url: BaseUrl = None,
    population: ServedPopulation = None,
    elevation: ElevationFiles = None,
    tiles: Annotated[str | None, typer.Option(help="Offer online tiles: osm, or a URL with {z}, {x} and {y}.")] = None,
    tiles_credit: Annotated[str, typer.Option(help="The credit that those tiles require.")] = "",
) -> None:
    """Start the web app and the JSON API."""
    for module in ("fastapi", "uvicorn", "python_multipart", "xstatic.pkg.leaflet"):
        require(module, extra="web")
    from groundway.api.brief import check_request
    from groundway.api.check import load_judge
    from groundway.api.maps import open_map
    from groundway.api.models import load_model
    from groundway.api.samples import SAMPLE_MAP
    from groundway.web.serving import address_of, listen, server_for
    from groundway.web.settings import Access, MapData, Settings, tile_template
    from groundway.web.workers import collect_garbage_seldom

    access = Access(host, os.environ.get("GROUNDWAY_TOKEN", "").strip(), tuple(allow_host or ()))
    heights = tuple(elevation) if elevation else None
    check_request(population=population, elevation=heights)
    with listen(host, port) as listener:
        settings = Settings(
            access=access,
            tiles=tile_template(tiles),
            tiles_credit=tiles_credit,
            data=MapData(open_map(map_file or SAMPLE_MAP, progress=warn), population, heights),
            models={spec: load_model(spec, base_url=_server_of(spec, base_url), progress=warn) for spec in model or ()},
            judge=load_judge(judge, base_url=_server_of(judge, base_url)) if judge else None,
        )
        server = server_for(settings)
        collect_garbage_seldom()
        show(f"groundway is at {address_of(listener)}{'?token=YOUR_TOKEN' if access.token else ''} (Ctrl-C stops it)")
        server.run([listener])


def _server_of(spec: str, base_url: str | None) -> str | None:
    return base_url if spec.startswith(("openai:", "ollama:")) else None
