"""`groundway fill`."""

import re
from contextlib import closing
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from groundway.cli.common import AsJson, BaseUrl, MapFile, ModelSpec, new_app, warn
from groundway.cli.track_options import Batch, Reading, TrackFiles, grouped, option

app = new_app()

_WHICH, _HOW = "Which gaps", "How to fill them"
_KM_H = 1 / 3.6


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


@dataclass
class _Limits:
    min_gap: Annotated[float, option(_WHICH, "The shortest jump that is a gap.", metavar="METRES")] = 80
    min_gap_seconds: Annotated[
        float | None, option(_WHICH, "The shortest silence that is a gap. Default: by the track's own sampling.")
    ] = None
    max_gap: Annotated[
        float | None, option(_WHICH, "Leave longer jumps open. Default: by activity.", metavar="METRES")
    ] = None
    max_gap_seconds: Annotated[float | None, option(_WHICH, "Leave longer silences open.")] = None
    max_speed: Annotated[float | None, option(_WHICH, "Faster than this is impossible.", metavar="KM/H")] = None


@dataclass
class _Choices:
    """Fields of `FillOptions`, under their own names."""

    activity: Annotated[
        str | None,
        typer.Option(help="walking, running, hiking, cycling, driving, bus, train, skiing... Default: infer."),
    ] = None
    keep_breaks: Annotated[bool, option(_WHICH, "Leave breaks between segments open.", "--keep-breaks")] = False
    min_confidence: Annotated[float, option(_WHICH, "Leave gaps open below this confidence, from 0 to 1.")] = 0
    clean: Annotated[bool, option(_WHICH, "Redraw spikes, frozen fixes and drift at stops.", "--clean")] = False
    replace: Annotated[
        list[str] | None,
        option(_WHICH, "Redraw bad fixes: points 120..180, or times 10:05..10:07:30.", metavar="FROM..TO"),
    ] = None
    hints: Annotated[
        list[str] | None,
        option(_HOW, 'What you remember: "along the river". Start with "2:" to say which gap.', "--hint"),
    ] = None
    elevation: Annotated[
        list[str] | None, option(_HOW, "Rasters (files, a folder or a URL) for the new points' heights.")
    ] = None
    history: Annotated[list[Path] | None, option(_HOW, "Earlier tracks or a planned course, as files or folders.")] = (
        None
    )
    method: Annotated[
        str | None,
        option(
            _HOW,
            "network (the default), choose, verified, two-stage, linear, linear-hmm, "
            "shortest, valhalla, osrm, google or transformer.",
        ),
    ] = None
    model: ModelSpec = None
    base_url: BaseUrl = None


@dataclass
class _MethodOptions:
    seed: Annotated[int | None, option(_HOW, "The model's seed.")] = None
    max_tokens: Annotated[int | None, option(_HOW, "The longest reply to allow the model.")] = None
    context: Annotated[str | None, option(_HOW, "The form in which two-stage shows the model the roads.")] = None
    url: Annotated[str | None, option(_HOW, "For valhalla, osrm, google or linear-hmm.", "--router-url")] = None
    weights: Annotated[Path | None, option(_HOW, "The trained weights of transformer.")] = None


@app.command(cls=_Command)
@grouped
def fill(
    tracks: TrackFiles,
    *,
    map_file: MapFile = None,
    batch: Batch,
    as_json: AsJson = False,
    limits: _Limits,
    choices: _Choices,
    tuning: _MethodOptions,
    reading: Reading,
) -> None:
    """Fill the gaps in GPS tracks, along the map. Recorded points stay as they are, unless you ask."""
    from groundway.api.fill import Hint, ReadOptions, Thresholds, iter_fill_files
    from groundway.cli.fill_output import show_filled

    *lengths, max_speed = asdict(limits).values()
    numbered = [(text, re.fullmatch(r"\s*(\d{1,6}):\s+(.+)", text, re.DOTALL)) for text in choices.hints or ()]
    settings: dict[str, Any] = asdict(choices) | {
        "hints": [Hint(found[2], int(found[1]) - 1) if found else Hint(text) for text, found in numbered],
        "thresholds": Thresholds(*[*lengths, max_speed and max_speed * _KM_H]),
        "method_options": asdict(tuning) | {"weights": tuning.weights and tuning.weights.absolute()},
        "reading": ReadOptions(**asdict(reading)),
    }
    with closing(iter_fill_files(tracks, map_file, progress=warn, **asdict(batch), **settings)) as reports:
        show_filled(reports, as_json=as_json)
