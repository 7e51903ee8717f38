"""`groundway mcp`."""

from pathlib import Path
from typing import Annotated

import typer

from groundway.cli.common import ElevationFiles, ServedPopulation, new_app, warn
from groundway.core.extras import require
from groundway.core.net import is_offline

app = new_app()


@app.command()
def mcp(
    map_file: Annotated[
        Path | None, typer.Option("--map", help="An OSM extract. Default: Overpass, or central Helsinki if offline.")
    ] = None,
    folder: Annotated[
        list[Path] | None, typer.Option(help="A folder that the tools may read and write in. Repeat it for several.")
    ] = None,
    population: ServedPopulation = None,
    elevation: ElevationFiles = None,
) -> None:
    """Give an agent fill, brief, query, check and route as MCP tools, over standard input and output."""
    require("mcp.server.mcpserver", extra="mcp")
    from groundway.api.brief import check_request
    from groundway.api.maps import open_map
    from groundway.api.samples import SAMPLE_MAP
    from groundway.mcp_server.folders import Folders
    from groundway.mcp_server.server import create_server

    folders = Folders(folder or ())
    check_request(population=population, elevation=elevation)
    street_map = open_map(map_file or (SAMPLE_MAP if is_offline() else None), progress=warn)
    create_server(street_map, folders, population=population, elevation=elevation).run()
