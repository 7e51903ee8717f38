"""`groundway demo`."""

from pathlib import Path
from typing import Annotated

import typer

from groundway.cli.common import BaseUrl, ModelSpec, new_app, show, warn, with_flags

app = new_app()


@app.command()
def demo(
    output: Annotated[Path, typer.Option("-o", "--output", help="The folder to write to.")] = Path("groundway-demo"),
    model: ModelSpec = None,
    base_url: BaseUrl = None,
    population: Annotated[str | None, typer.Option(help="A population raster. Default: residents are unknown.")] = None,
    max_tokens: Annotated[int | None, typer.Option(min=1, help="The model's longest answer.")] = None,
) -> None:
    """Fill a gap, answer questions on a place and check a text, with no key and no network."""
    from groundway.api.ask import Conversation
    from groundway.api.check import check
    from groundway.api.demo import LISTING, QUESTIONS, run_demo
    from groundway.api.models import load_model

    result = run_demo(output, population=population, progress=warn)
    show(f"A gap in a simulated walk through Helsinki\n\n{with_flags(result.filled.to_text())}")
    show(f"\n\nQuestions about {result.brief.title}")
    chat_model = load_model(model, base_url=base_url, progress=warn) if model else None
    talk = Conversation(result.brief, street_map=result.street_map, model=chat_model, max_tokens=max_tokens)
    for question in QUESTIONS:
        show(f"\n> {question}")
        answer = talk.ask(question, on_text=lambda piece: show(piece, end=""))
        show("".join(f"\n{line}" for line in answer.notes()))
    show(f"\n\nAn estate agent's claims, checked\n\n{check(result.brief, LISTING).to_text()}")
    show(f"\n\nWrote {', '.join(map(str, result.files))}.\nOpen {result.page.resolve().as_uri()} in a browser.")
    show("To try the app, run `make app` in the groundway folder, and open the address that it prints.")
