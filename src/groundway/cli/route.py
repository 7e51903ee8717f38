"""`groundway route`."""

from pathlib import Path
from typing import Annotated

import typer

from groundway.cli.common import (
    AsJson,
    BaseUrl,
    ElevationFiles,
    MapFile,
    ModelSpec,
    ScenarioFile,
    new_app,
    show,
    show_json,
    warn,
)
from groundway.core.errors import InputError
from groundway.core.files import check_output, refuse_overwrite

app = new_app()


def _list_features(asked: bool) -> None:
    if asked:
        from groundway.api.route import FEATURES, PRESETS

        for name, feature in FEATURES.items():
            show(f"{name:20} {feature.label}")
        show("Any other kind of place works too: libraries, bus stops, tea shops.\n")
        for name, (preference, activity) in PRESETS.items():
            show(f"{name:20} {activity}; {preference}")
        raise typer.Exit


@app.command()
def route(
    start: Annotated[str, typer.Argument(help='LAT,LON, a name, an address or a kind: "the nearest pharmacy".')],
    end: Annotated[str | None, typer.Argument(help="The same. Leave it out for a round trip.")] = None,
    map_file: MapFile = None,
    activity: Annotated[
        str | None, typer.Option(help="walking (the default), running, hiking, cycling, driving or bus.")
    ] = None,
    prefer: Annotated[str | None, typer.Option(help='A wish, such as "past cafés, no stairs", or a preset.')] = None,
    preference: Annotated[Path | None, typer.Option(help="A saved preference, in place of --prefer.")] = None,
    save_preference: Annotated[Path | None, typer.Option(help="Write the preference as JSON, to edit.")] = None,
    via: Annotated[list[str] | None, typer.Option(help="A place, street or LAT,LON to go by. May be repeated.")] = None,
    max_detour: Annotated[
        float | None, typer.Option(help="The longest route, as a multiple of the shortest. Default: 1.3.")
    ] = None,
    length: Annotated[str | None, typer.Option(help="The length of a round trip: 5000, 10km or 3mi.")] = None,
    walker: Annotated[str | None, typer.Option(help="walking (the default), older or wheelchair.")] = None,
    speed: Annotated[float | None, typer.Option(help="Metres a minute on the level, for the time.")] = None,
    elevation: ElevationFiles = None,
    scenario: ScenarioFile = None,
    nominatim: Annotated[
        str | None, typer.Option(help='A server, or "on", to ask for a name that the map lacks.')
    ] = None,
    method: Annotated[str, typer.Option(help="search, or two-stage: the model plans the roads itself.")] = "search",
    model: ModelSpec = None,
    base_url: BaseUrl = None,
    output: Annotated[
        Path | None, typer.Option("-o", "--output", help="A .gpx, .fit, .tcx, .geojson or .html file.")
    ] = None,
    as_json: AsJson = False,
    features: Annotated[
        bool, typer.Option("--features", callback=_list_features, is_eager=True, help="List what can be wished for.")
    ] = False,
) -> None:
    """Plan a route from a wish in plain words, and compare it with the shortest."""
    from groundway.api.maps import open_map
    from groundway.api.models import load_model
    from groundway.api.route import SUFFIXES, Preference, length_of
    from groundway.api.route import route as plan

    if prefer is not None and preference is not None:
        raise InputError("--prefer and --preference both give the wish. Keep one.")
    inputs = [map_file, preference, scenario]
    if output:
        check_output(output, SUFFIXES, inputs)
    if save_preference:
        refuse_overwrite(save_preference, inputs)
        if output and output.resolve() == save_preference.resolve():
            raise InputError("-o and --save-preference name the same file. Give each its own.")
    wish = Preference.read(preference) if preference else prefer
    found = plan(
        open_map(map_file, progress=warn),
        start,
        end,
        prefer=wish,
        activity=activity,
        max_detour=max_detour,
        via=via,
        length_m=None if length is None else length_of(length),
        walker=walker,
        speed_m_min=speed,
        elevation=elevation or None,
        scenario=scenario,
        nominatim_url=nominatim,
        model=load_model(model, base_url=base_url) if model else None,
        method=method,
    )
    for note in found.notes:
        warn(note)
    if output:
        found.write(output)
        warn(f"Wrote {output}")
    if save_preference:
        found.preference.write(save_preference)
    if as_json:
        show_json(found.to_dict())
    else:
        show(found.to_text(notes=False))
