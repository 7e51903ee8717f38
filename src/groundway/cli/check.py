"""`groundway check`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from groundway.cli.common import AsJson, BaseUrl, Offline, new_app, show, show_json, warn
from groundway.core.errors import InputError

app = new_app()


@app.command(no_args_is_help=True)
def check(
    brief: Annotated[
        Path, typer.Argument(metavar="BRIEF.json", help="A brief, as `groundway brief --json` writes it.")
    ],
    text: Annotated[str | None, typer.Argument(help="The text to check; - reads standard input.")] = None,
    claims: Annotated[
        Path | None, typer.Option("--claims", help="JSON Lines of `answer_id` and `claim`; adds `label` to each row.")
    ] = None,
    questions: Annotated[
        Path | None, typer.Option("--questions", help="JSON Lines of `question`; adds `premise` to each row.")
    ] = None,
    judge: Annotated[
        str | None, typer.Option("--judge", help="For claims that rules can't decide: nli, or any chat model's spec.")
    ] = None,
    base_url: BaseUrl = None,
    as_json: AsJson = False,
    offline: Offline = False,
) -> None:
    """Check what a text, or a question, says about a place against the place's brief."""
    from groundway.api import check as api
    from groundway.claims.rows import read_text
    from groundway.places.briefs.brief import read_brief

    if sum(given is not None for given in (text, claims, questions)) != 1:
        raise InputError("There must be one thing to check. Give a TEXT, or --claims FILE, or --questions FILE.")
    if base_url and not judge:
        raise InputError("--base-url names the judge's server, and there is no judge. Add --judge openai:NAME.")
    if questions and judge:
        warn("Premises are decided by rules alone, so the judge is not used.")
    place = read_brief(brief)
    loaded = None if questions else api.as_judge(judge, base_url)
    if text is not None:
        result = api.check(place, read_text(sys.stdin.buffer) if text == "-" else text, judge=loaded)
        show_json(result.to_dict()) if as_json else show(result.to_text())
    elif claims:
        for row in api.check_claim_rows(place, claims, judge=loaded):
            show_json(row)
    elif questions:
        for row in api.check_question_rows(place, questions):
            show_json(row)
    if loaded and loaded.failures:
        warn(f"The judge gave no usable label for {loaded.failures} of the claims; they stay unchecked.")
