"""`groundway bench recovery`: build a set of gaps, run methods on it, and report."""

from dataclasses import asdict, dataclass
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from groundway.cli.common import BaseUrl, Jobs, ModelSpec, Scheduler, new_app, show, warn
from groundway.cli.track_options import grouped
from groundway.core.errors import GroundwayError

if TYPE_CHECKING:
    from groundway.bench.recovery.cases import Case
    from groundway.bench.recovery.records import Run

app = new_app()

CasesFolder = Annotated[Path, Argument(metavar="CASES", help="A folder of regions, each with a cases.jsonl.")]
Output = Annotated[Path, Option("-o", "--output", help="Where to write.")]
Seed = Annotated[int, Option(min=0, help="The seed of every draw.")]
Label = Annotated[str | None, Option(help="The run's name in reports.")]
_LENGTH = "--hidden-length/--no-hidden-length"


@dataclass
class Which:
    """The fields of a `Selection` of cases."""

    only: Annotated[str | None, Option(help="Only the cases whose id holds this regular expression.")] = None
    split: Annotated[str | None, Option(help="Only train, dev or test.")] = None
    gap: Annotated[str | None, Option(help="Only small or large gaps.")] = None
    activity: Annotated[str | None, Option(help="Only this activity.")] = None
    sample: Annotated[int | None, Option(min=1, help="A seeded sample of this many cases.")] = None
    seed: Seed = 0
    max_roads: Annotated[int | None, Option(min=0, help="Only cases that show two-stage at most this many.")] = None
    map_path: Annotated[Path | None, Option("--map", help="For regions with no map. Default: ask Overpass.")] = None


@app.callback()
def recovery() -> None:
    """Measure how well methods and models recover hidden parts of GPS tracks."""


@app.command()
def build(
    output: Output,
    tracks: Annotated[Path | None, Argument(help="A folder of tracks; each subfolder is a region.")] = None,
    osm: Annotated[
        list[str] | None, Option(metavar="NAME=S,W,N,E", help="A region to take from OSM's public traces.")
    ] = None,
    osm_url: Annotated[str | None, Option(help="Another server with OSM's API.")] = None,
    max_pages: Annotated[int, Option(min=1, help="Pages of 5,000 points to fetch for each region.")] = 20,
    since: Annotated[datetime, Option(formats=["%Y-%m-%d"], help="The earliest day.")] = datetime(2024, 1, 1),
    any_date: Annotated[bool, Option("--any-date", help="Keep traces of any date, or of none.")] = False,
    min_length: Annotated[float, Option(min=0, help="The shortest trace, in metres.")] = 500,
    max_length: Annotated[float, Option(min=0, help="The longest trace, in metres.")] = 30_000,
    model: ModelSpec = None,
    base_url: BaseUrl = None,
    seed: Seed = 0,
) -> None:
    """Make a set of cases. A --model names the activity where keywords don't."""
    from groundway.bench.recovery.building.builder import Rules, build_set
    from groundway.bench.recovery.building.sources import gather
    from groundway.bench.runs import to_text
    from groundway.bench.runs.models import Configuration

    rules = Rules(None if any_date else since.date(), min_length, max_length, seed)
    found = gather(tracks, osm or [], osm_url=osm_url, max_pages=max_pages, warn=warn)
    namer = Configuration(model, base_url, cache=True).load() if model else None
    show(to_text(build_set(found, output, rules, model=namer)))


@app.command()
@grouped
def run(
    which: Which,
    cases: CasesFolder,
    output: Output,
    method: Annotated[str, Option(help="As for `groundway fill --method`.")] = "network",
    model: ModelSpec = None,
    base_url: BaseUrl = None,
    thinking: Annotated[bool | None, Option(help="Let a model that can think do so. Default: its preset's.")] = None,
    context: Annotated[str | None, Option(help="How two-stage shows the roads. Default: topology-direction.")] = None,
    hidden_length: Annotated[
        bool | None, Option(_LENGTH, help="Tell the method the gap's true length. Default: two-stage only.")
    ] = None,
    url: Annotated[str | None, Option(help="The server of valhalla or osrm; with linear-hmm, an OSRM server.")] = None,
    weights: Annotated[Path | None, Option(help="The transformer's file, or its folder of folds.")] = None,
    max_tokens: Annotated[int | None, Option(min=1, help="The limit of each reply.")] = None,
    token_cap: Annotated[int | None, Option(min=1, help="Stop, resumably, before spending more tokens.")] = None,
    cache: Annotated[bool, Option(help="Answer a repeated request from disk.")] = True,
    label: Label = None,
    jobs: Jobs = 1,
    scheduler: Scheduler = None,
) -> None:
    """Run one method and score it. Repeat the command to resume, or to retry failed cases."""
    from groundway.bench.recovery.running import Solver, run_cases
    from groundway.bench.runs import Workers
    from groundway.bench.runs.models import Configuration, token_budget

    chosen = _cases(cases, which)
    _protect(output, chosen, which.map_path, weights)
    workers = Workers(jobs, scheduler, threads=model is not None)
    budget = token_budget(token_cap, workers)
    loaded = Configuration(model, base_url, thinking, cache).load(budget) if model else None
    options: dict[str, Any] = {"context": context, "url": url, "max_tokens": max_tokens}
    options |= {"weights": weights and weights.resolve(), "seed": which.seed if loaded else None}
    solver = Solver(method, loaded, options, hidden_length, which.map_path and which.map_path.resolve())
    _summarise(run_cases(chosen, solver, output, label=label, workers=workers, progress=warn))


@app.command()
@grouped
def prompts(
    which: Which,
    cases: CasesFolder,
    tokenizer: Annotated[str | None, Option(help="A Hugging Face model or a tokenizer.json, to count exactly.")] = None,
) -> None:
    """A dry run: the size of each method's first prompt, in each context. No model is called."""
    from groundway.bench.recovery.prompt_sizes import prompt_sizes
    from groundway.bench.runs import to_text

    chosen = _cases(cases, which)
    show(to_text([prompt_sizes(chosen, tokenizer=tokenizer, map_path=which.map_path)]))


@app.command()
def train(
    cases: CasesFolder,
    output: Output,
    folds: Annotated[int | None, Option(min=2, help="Train one network for each fold of regions left out.")] = None,
    examples: Annotated[int, Option(min=1, help="About how many gaps to draw from the training traces.")] = 2_400,
    epochs: Annotated[int, Option(min=1)] = 20,
    learning_rate: Annotated[float, Option(min=0)] = 5e-5,
    seed: Seed = 0,
) -> None:
    """Train the transformer baseline, and write its weights into a folder."""
    from groundway.bench.recovery.folds import train_folds

    for path in train_folds(
        _cases(cases),
        output,
        folds=folds,
        examples=examples,
        epochs=epochs,
        learning_rate=learning_rate,
        seed=seed,
        progress=warn,
    ):
        show(str(path))


@app.command()
@grouped
def export(
    which: Which,
    cases: CasesFolder,
    output: Output,
    hidden_length: Annotated[bool, Option(_LENGTH, help="Include each gap's true length.")] = False,
) -> None:
    """Write the cases without their hidden points, for another system to fill."""
    from groundway.bench.recovery.predictions import export_cases

    chosen = _cases(cases, which)
    _protect(output, chosen)
    export_cases(chosen, output, with_length=hidden_length)
    show(f"{len(chosen)} cases are in {output}")


@app.command()
@grouped
def score(
    which: Which,
    cases: CasesFolder,
    predictions: Annotated[Path, Argument(help='Lines such as {"id": "...", "points": [[lat, lon], ...]}.')],
    output: Output,
    label: Label = None,
    hidden_length: Annotated[bool, Option(_LENGTH, help="Record that the system knew the true lengths.")] = False,
) -> None:
    """Score another system's predictions, as a run."""
    from groundway.bench.recovery.predictions import score_predictions

    chosen = _cases(cases, which)
    _protect(output, chosen, predictions)
    result, strays = score_predictions(chosen, predictions, label=label or predictions.stem, had_length=hidden_length)
    if strays:
        warn(f"Warning: {len(strays)} predictions are for no selected case, such as {strays[0]}.")
    result.write(output)
    _summarise(result)


@app.command()
def report(
    runs: Annotated[list[Path], Argument(help="Runs. Each is compared with the first.")],
    output: Output,
    cases: Annotated[Path | None, Option(help="The set, to draw its streets under each case's map.")] = None,
    common: Annotated[bool, Option("--common", help="Only the cases that every run has.")] = False,
    cutoff: Annotated[
        datetime | None, Option(formats=["%Y-%m-%d"], help="The training cut-off of runs that record none.")
    ] = None,
    maps: Annotated[bool, Option(help="Draw a map of each case.")] = True,
) -> None:
    """Write a folder of Markdown, CSV and HTML that compares runs."""
    from groundway.bench.recovery.report import write_report

    chosen = _cases(cases) if cases else []
    show(write_report(runs, output, cases=chosen, common=common, cutoff=cutoff and cutoff.date(), with_maps=maps))
    warn(f"The whole report is {output / 'report.html'}")


def _cases(folder: Path, which: Which | None = None) -> "list[Case]":
    from groundway.bench.recovery.cases import Selection, read_cases

    return read_cases(folder, Selection(**asdict(which or Which())))


def _protect(output: Path, cases: "list[Case]", *others: Path | None) -> None:
    from groundway.bench.recovery.cases import CASES_FILE
    from groundway.core.files import refuse_overwrite

    inputs = {path for case in cases for path in (case.trace_path, case.map_path, case.folder / CASES_FILE)}
    refuse_overwrite(output, [*inputs, *others])


def _summarise(result: "Run") -> None:
    from groundway.bench.recovery.tables import summary
    from groundway.bench.runs import to_text

    show(to_text([summary([result])]))
    if all(record.status == "failed" for record in result.records):
        raise GroundwayError(f"Every case failed. The first: {result.records[0].reason}")
