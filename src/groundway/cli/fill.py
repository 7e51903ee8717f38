"""`groundway fill`."""

from contextlib import closing
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from groundway.cli.common import AsJson, BaseUrl, Jobs, MapFile, ModelSpec, Offline, Scheduler, new_app, warn

app = new_app()

_WHICH, _HOW, _READING = "Which gaps", "How to fill them", "Reading CSV"
_KM_H = 1 / 3.6


def _option(panel: str, help: str, *names: str, metavar: str | None = None) -> Any:
    return typer.Option(*names, help=help, metavar=metavar, rich_help_panel=panel)


class _Command(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """`--history old/*.gpx` takes every file up to the next option, unless that would leave no track to fill."""
        spread: list[str] = []
        for word in args:
            continues = spread[-2:-1] == ["--history"] and not word.startswith("-")
            spread += ["--history", word] if continues else [word]
        if spread != args and self.make_parser(ctx).parse_args(list(spread))[0].get("tracks"):
            args = spread
        return super().parse_args(ctx, args)


@app.command(cls=_Command)
def fill(
    tracks: Annotated[
        list[Path], typer.Argument(help="GPX, FIT, TCX, KML, KMZ, NMEA, GeoJSON or CSV files, or folders of them.")
    ],
    map_file: MapFile = None,
    activity: Annotated[
        str | None, typer.Option(help="walking, hiking, cycling, driving, bus, train, boat or flying. Default: infer.")
    ] = None,
    output: Annotated[
        str | None,
        typer.Option("--output", "-o", metavar="FILE|DIR", help="Default: ride.filled.gpx, beside ride.gpx."),
    ] = None,
    format: Annotated[
        str | None, typer.Option(help="gpx, fit, tcx, geojson, csv or parquet. Default: the input's.")
    ] = None,
    html: Annotated[str | None, typer.Option(metavar="FILE|DIR", help="Write a before-and-after map.")] = None,
    summary: Annotated[Path | None, typer.Option(help="Save the summary table as CSV.")] = None,
    as_json: AsJson = False,
    min_gap: Annotated[float, _option(_WHICH, "The shortest jump that is a gap.", metavar="METRES")] = 80,
    min_gap_seconds: Annotated[
        float | None, _option(_WHICH, "The shortest silence that is a gap. Default: by the track's own sampling.")
    ] = None,
    max_gap: Annotated[
        float | None, _option(_WHICH, "Leave longer jumps open. Default: by activity.", metavar="METRES")
    ] = None,
    max_gap_seconds: Annotated[float | None, _option(_WHICH, "Leave longer silences open.")] = None,
    max_speed: Annotated[float | None, _option(_WHICH, "Faster than this is impossible.", metavar="KM/H")] = None,
    keep_breaks: Annotated[bool, _option(_WHICH, "Leave breaks between segments open.", "--keep-breaks")] = False,
    min_confidence: Annotated[float, _option(_WHICH, "Leave gaps open below this confidence, from 0 to 1.")] = 0,
    replace: Annotated[
        list[str] | None,
        _option(_WHICH, "Redraw bad fixes: points 120..180, or times 10:05..10:07:30.", metavar="FROM..TO"),
    ] = None,
    history: Annotated[
        list[Path] | None, _option(_HOW, "Earlier tracks or a planned course, as files or folders.")
    ] = None,
    method: Annotated[
        str | None,
        _option(
            _HOW,
            "network (the default), choose (the default with --model), verified, two-stage, linear, linear-hmm, "
            "shortest, valhalla, osrm, google or transformer.",
        ),
    ] = None,
    model: ModelSpec = None,
    base_url: BaseUrl = None,
    seed: Annotated[int | None, _option(_HOW, "The model's seed.")] = None,
    max_tokens: Annotated[int | None, _option(_HOW, "The longest reply to allow the model.")] = None,
    context: Annotated[str | None, _option(_HOW, "The form in which two-stage shows the model the roads.")] = None,
    router_url: Annotated[str | None, _option(_HOW, "The server of valhalla, osrm, google or linear-hmm.")] = None,
    weights: Annotated[Path | None, _option(_HOW, "The trained weights of transformer.")] = None,
    lat_column: Annotated[str | None, _option(_READING, "A name, or a number from 1.")] = None,
    lon_column: Annotated[str | None, _option(_READING, "A name, or a number from 1.")] = None,
    time_column: Annotated[str | None, _option(_READING, "DATE,TIME for two columns; none for no times.")] = None,
    id_column: Annotated[str | None, _option(_READING, "What tells tracks apart; none for a single track.")] = None,
    date_order: Annotated[str | None, _option(_READING, "dmy, mdy or ymd.")] = None,
    time_unit: Annotated[str | None, _option(_READING, "Of plain numbers: s, ms, us, ns or excel.")] = None,
    timezone: Annotated[str | None, _option(_READING, "Of times that name none. Default: UTC.")] = None,
    swap_axes: Annotated[bool, _option(_READING, "Latitude and longitude are swapped.", "--swap-axes")] = False,
    encoding: Annotated[str | None, _option(_READING, "Such as cp1251. Default: detect.")] = None,
    jobs: Jobs = 1,
    scheduler: Scheduler = None,
    offline: Offline = False,
) -> None:
    """Fill the gaps in GPS tracks, along the map. Recorded points stay as they are."""
    from groundway.api.fill import fill_rules, method_name, read_history
    from groundway.batch.runner import Workers
    from groundway.cli.fill_output import show_reports
    from groundway.maps.sources import open_map
    from groundway.repair.batches.job import FillJob
    from groundway.repair.batches.plan import Targets, files_in, planned
    from groundway.repair.batches.running import fill_files
    from groundway.tracks.analysis.gaps import Thresholds
    from groundway.tracks.options import ReadOptions

    read_options = ReadOptions(
        lat_column=lat_column,
        lon_column=lon_column,
        time_column=time_column,
        id_column=id_column,
        date_order=date_order,
        time_unit=time_unit,
        timezone=timezone,
        swap_axes=swap_axes,
        encoding=encoding,
    )
    thresholds = Thresholds(min_gap, min_gap_seconds, max_gap, max_gap_seconds, max_speed and max_speed * _KM_H)
    name, earlier = method_name(method, with_model=model is not None), files_in(history or [])
    rules = fill_rules(
        name, activity, thresholds, keep_breaks, min_confidence, read_history(earlier, read_options, warn)
    )
    options = {"seed": seed, "max_tokens": max_tokens, "context": context, "url": router_url}
    method_options = {**options, "weights": weights and weights.absolute()}
    other_inputs = [*earlier, *filter(None, [map_file, weights])]
    with planned(tracks, Targets(output, format, html, summary), other_inputs) as plan:
        street_map = open_map(map_file, progress=warn)
        job = FillJob(street_map, rules, name, method_options, model, base_url, read_options, replace or ())
        with closing(fill_files(plan, job, Workers(jobs, scheduler))) as reports:
            all_well = show_reports(reports, as_json=as_json, summary=summary)
    if not all_well:
        raise typer.Exit(1)
