"""`groundway scenes`: a vision model's answers about street photos, as a layer for briefs."""

from pathlib import Path
from typing import Annotated

import typer

from groundway.cli.common import AsJson, BaseUrl, Jobs, new_app, show, show_json, warn
from groundway.core.errors import InputError

app = new_app()


@app.command(no_args_is_help=True)
def scenes(
    photos: Annotated[
        list[Path], typer.Argument(help="Geotagged photos, folders of them, or a table with file, lat and lon.")
    ],
    questions: Annotated[
        list[str] | None,
        typer.Option(
            "--question",
            "--questions",
            "-q",
            help="greenery, sidewalk, shopfronts (the default three), buildings, cars, setting, or NAME=TEXT. "
            "Your own is yes or no, unless it ends in a scale or choices in square brackets: 0-10, or a|b|c.",
        ),
    ] = None,
    model: Annotated[str, typer.Option(help="local-vision, gguf:FILE, ollama:NAME or openai:NAME.")] = "local-vision",
    base_url: BaseUrl = None,
    map_file: Annotated[
        Path | None, typer.Option("--map", help="Tell the model what this OSM extract holds around each photo.")
    ] = None,
    context: Annotated[
        bool, typer.Option("--context", help="The same from Overpass, which learns the places.")
    ] = False,
    context_column: Annotated[str | None, typer.Option(help="Tell the model this column of the table.")] = None,
    side_px: Annotated[int, typer.Option(help="The longer side of the copy that the model gets.")] = 512,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help=".csv or .geojson for brief --layer; .json or .html.")
    ] = None,
    jobs: Jobs = 1,
    as_json: AsJson = False,
) -> None:
    """Ask a vision model about each of your geotagged street photos. Run it again to resume."""
    from groundway.api import scenes as api
    from groundway.api.maps import open_map

    found = api.street_scenes(
        photos,
        questions or api.USUAL,
        model=model,
        base_url=base_url,
        street_map=open_map(map_file, progress=warn) if map_file or context else None,
        context_column=context_column,
        side_px=side_px,
        output=output,
        jobs=jobs,
        progress=warn,
    )
    if as_json:
        show_json(found.to_dict())
    else:
        show(found.to_text())
    if output:
        warn(f"Wrote {output}")
    if not any(value is not None for scene in found.scenes for value in scene.answers.values()):
        raise InputError(f"No photo got an answer. {found.scenes[0].photo}: {found.scenes[0].error}")
