"""`groundway demo`."""

from pathlib import Path
from typing import Annotated

import typer

from groundway.cli.common import BaseUrl, ModelSpec, new_app, show, warn

app = new_app()


@app.command()
def demo(
    output: Annotated[Path, typer.Option("-o", "--output", help="The folder to write to.")] = Path("groundway-demo"),
    model: ModelSpec = None,
    base_url: BaseUrl = None,
    population: Annotated[str | None, typer.Option(help="A population raster. Default: residents are unknown.")] = None,
    max_tokens: Annotated[int | None, typer.Option(min=1, help="The model's longest answer.")] = None,
) -> None:
    """Fill a gap, brief a place and write a map page, with no key and no network."""
    from groundway import Conversation, load_model
    from groundway.api.demo import QUESTION, run_demo

    result = run_demo(output, population=population, progress=warn)
    show("A gap in a simulated walk through Helsinki\n")
    show("\n".join(result.gap_report()))
    show(f"\n{result.brief.to_text()}\n")
    chat_model = load_model(model, base_url=base_url) if model else None
    show(f"Question: {QUESTION}")
    conversation = Conversation(result.brief, model=chat_model, persona="concise", max_tokens=max_tokens)
    answer = conversation.ask(QUESTION, on_text=lambda piece: show(piece, end=""))
    show(f"\n{answer.findings()}".rstrip())
    show(f"\nWrote {', '.join(map(str, result.files))}.\nOpen {result.page.resolve().as_uri()} in a browser.")
