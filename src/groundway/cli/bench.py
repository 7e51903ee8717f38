"""`groundway bench`: the two benchmarks."""

from groundway.cli import bench_faithfulness, bench_recovery
from groundway.cli.common import Offline, new_app

app = new_app()
app.add_typer(bench_recovery.app, name="recovery")
app.add_typer(bench_faithfulness.app, name="faithfulness")


@app.callback()
def bench(offline: Offline = False) -> None:
    """Measure models: at recovering GPS gaps, or at holding to a brief."""
