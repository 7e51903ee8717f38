"""`groundway check`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from groundway.cli.common import AsJson, BaseUrl, JudgeSpec, new_app, show, show_json, warn
from groundway.core.errors import InputError
from groundway.core.text import read_stream

app = new_app()


@app.command(no_args_is_help=True)
def check(
    place: Annotated[
        str, typer.Argument(metavar="PLACE", help="A brief's JSON file, or with --map, LAT,LON or a name on the map.")
    ],
    text: Annotated[str | None, typer.Argument(help="The text to check; - reads standard input.")] = None,
    claims: Annotated[
        Path | None, typer.Option("--claims", help="JSON Lines of `answer_id` and `claim`; adds `verdict` to each row.")
    ] = None,
    questions: Annotated[
        Path | None, typer.Option("--questions", help="JSON Lines of `question`; adds `premise` to each row.")
    ] = None,
    map_path: Annotated[
        Path | None, typer.Option("--map", help="An OSM extract, to decide claims beyond the brief's reach too.")
    ] = None,
    explain: Annotated[
        bool, typer.Option("--explain", help="Show how each claim was read, and by which patterns.")
    ] = False,
    judge: JudgeSpec = None,
    base_url: BaseUrl = None,
    as_json: AsJson = False,
) -> None:
    """Check what a text, or a question, says about a place against the map."""
    from groundway.api import check as api
    from groundway.api.ask import open_place

    if sum(given is not None for given in (text, claims, questions)) != 1:
        raise InputError("There must be one thing to check. Give a TEXT, or --claims FILE, or --questions FILE.")
    if base_url and not judge:
        raise InputError("--base-url names the judge's server, and there is no judge. Add --judge openai:NAME.")
    if questions and judge:
        warn("Premises are decided by the patterns alone, so the judge is not used.")
    found, street_map = open_place(place, map_path, progress=warn)
    brief, loaded = found or place, None if questions else api.as_judge(judge, base_url)
    if text is not None:
        text = read_stream(sys.stdin.buffer, "input") if text == "-" else text
        result = api.check(brief, text, street_map=street_map, judge=loaded)
        show_json(result.to_dict()) if as_json else show(result.to_text(explain=explain))
    elif claims:
        for row in api.check_claim_rows(brief, claims, street_map=street_map, judge=loaded, explain=explain):
            show_json(row)
    elif questions:
        for row in api.check_question_rows(brief, questions, street_map=street_map):
            show_json(row)
    if loaded and loaded.failures:
        warn(f"The judge gave no usable label for {loaded.failures} of the claims; they stay unchecked.")
