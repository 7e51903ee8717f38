"""`groundway ask`: a conversation about one place."""

import io
import sys
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from groundway.cli.common import AsJson, BaseUrl, JudgeSpec, MapFile, ModelSpec, new_app, show, show_json, warn
from groundway.core.errors import GroundwayError, InputError
from groundway.core.files import user_path
from groundway.core.text import read_stream

if TYPE_CHECKING:
    from groundway.api.ask import Answer, Conversation

app = new_app()


@app.command()
def ask(
    place: Annotated[str, typer.Argument(help="LAT,LON, a name on the map, a brief or a saved conversation.")],
    question: Annotated[str | None, typer.Argument(help="Default: read questions, one a line, until the end.")] = None,
    model: ModelSpec = None,
    base_url: BaseUrl = None,
    persona: Annotated[
        str | None,
        typer.Option(help="general (default), concise, food-access, daily-needs, urban-form or a text file."),
    ] = None,
    glossary: Annotated[Path | None, typer.Option(help="Your own glossary, as a text file.")] = None,
    guard: Annotated[bool, typer.Option(help="Check each sentence of a model before it is shown.")] = True,
    explain: Annotated[bool, typer.Option("--explain", help="Show the reading, and each claim's verdict.")] = False,
    judge: JudgeSpec = None,
    judge_base_url: Annotated[str | None, typer.Option(help="The server of an openai: or ollama: judge.")] = None,
    thinking: Annotated[bool | None, typer.Option("--thinking/--no-thinking", help="Default: the preset's.")] = None,
    seed: Annotated[int | None, typer.Option(min=0, help="The model's sampling seed.")] = None,
    max_tokens: Annotated[int | None, typer.Option(min=1, help="The longest answer, with its trace.")] = None,
    save: Annotated[Path | None, typer.Option(help="Save the conversation here after every answer.")] = None,
    map_file: MapFile = None,
    distance: Annotated[float | None, typer.Option(help="With LAT,LON: the walk, in metres. Default: 800.")] = None,
    block_depth: Annotated[
        float | None, typer.Option(help="With LAT,LON: metres off the streets. Default: 40.")
    ] = None,
    population: Annotated[str | None, typer.Option(help="With LAT,LON: a population raster, as for brief.")] = None,
    as_json: AsJson = False,
) -> None:
    """Ask about a place. Code finds the answer on the map; a --model may word it."""
    from groundway.api.ask import (
        Conversation,
        check_save_target,
        load_glossary,
        load_persona,
        open_place,
        usable_question,
    )
    from groundway.api.check import as_judge
    from groundway.api.models import load_model

    if model is None and (base_url or judge or max_tokens or thinking is not None):
        raise InputError("--base-url, --judge, --max-tokens and --thinking need a model. Add --model.")
    if question is not None:
        usable_question(question)
    options = _given(persona=persona and load_persona(persona), glossary=glossary and load_glossary(glossary))
    extent = _given(distance_m=distance, block_depth_m=block_depth, population=population)
    brief, street_map = open_place(place, map_file, progress=warn, **extent)
    if save:
        check_save_target(save, resumed=None if brief else user_path(place))
    options["model"] = load_model(model, base_url=base_url, thinking=thinking, progress=warn) if model else None
    options["judge"] = as_judge(judge, judge_base_url)
    options |= {"guard": guard, "street_map": street_map, "seed": seed, "max_tokens": max_tokens}
    conversation = Conversation(brief, **options) if brief else Conversation.resume(place, **options)
    for warning in conversation.brief.warnings:
        warn(f"Warning: {warning}")
    _converse(conversation, question, save, as_json, explain)


def _given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def _converse(
    conversation: "Conversation", question: str | None, save: Path | None, as_json: bool, explain: bool
) -> None:
    at_keyboard = question is None and sys.stdin.isatty()
    if at_keyboard:
        warn(f"Ask about {conversation.brief.title}. Ctrl-D or /quit ends.")
    for asked in _typed_questions(at_keyboard) if question is None else [question]:
        try:
            answer = conversation.ask(asked, on_text=None if as_json else lambda piece: show(piece, end=""))
        except GroundwayError as error:
            if not at_keyboard:
                raise
            warn(f"Error: {error}")  # one failed turn shouldn't cost a person the whole conversation
            continue
        _show_answer(answer, as_json, explain, more_follow=question is None)
        if save:
            conversation.save(save, replace_other=False)


def _typed_questions(at_keyboard: bool) -> Iterator[str]:
    lines = _prompted_lines() if at_keyboard else _piped_lines()
    questions = (line.lstrip("\ufeff").strip() for line in lines)
    return filter(None, takewhile(lambda question: question != "/quit", questions))


def _prompted_lines() -> Iterator[str]:
    while True:
        print("> ", end="", file=sys.stderr, flush=True)
        if not (line := sys.stdin.readline()):
            return
        yield line


def _piped_lines() -> Iterator[str]:
    """A file is decoded whole, and a pipe line by line: its writer may be waiting for each answer."""
    stream = sys.stdin.buffer
    for part in [stream] if stream.seekable() else map(io.BytesIO, stream):
        yield from read_stream(part, "list of questions").splitlines()


def _show_answer(answer: "Answer", as_json: bool, explain: bool, *, more_follow: bool) -> None:
    if as_json:
        show_json(answer.to_dict())
    else:
        show()  # ends the streamed line
        for note in answer.notes(explain=explain):
            show(f"  {note}")
        if more_follow:
            show()
    if answer.truncated:
        warn("Warning: the answer was cut off at the token limit. Raise --max-tokens.")
