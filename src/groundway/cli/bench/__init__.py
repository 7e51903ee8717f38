"""`groundway bench`: the two benchmarks."""

from groundway.cli.bench import faithfulness, recovery
from groundway.cli.common import new_app

app = new_app()
app.add_typer(recovery.app, name="recovery")
app.add_typer(faithfulness.app, name="faithfulness")


@app.callback()
def bench() -> None:
    """Measure models: at recovering GPS gaps, or at holding to a brief."""
