"""`groundway bench faithfulness`: run, label, report, and compare raters."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Literal

import typer

from groundway.cli.common import AsJson, BaseUrl, Jobs, Scheduler, new_app, show, show_json, warn
from groundway.core.errors import InputError
from groundway.core.files import refuse_overwrite

app = new_app()

Cases = Annotated[
    list[str] | None,
    typer.Option("--case", help="chicago, paris, hanoi or a case file; repeat it. Default: all three."),
]
Folder = Annotated[Path, typer.Option("-o", "--output", help="The folder to write in.")]
Records = Annotated[list[Path], typer.Argument(help="Folders of runs, or files of records.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Estimate the tokens, and call no model.")]
TokenCap = Annotated[int | None, typer.Option(min=1, help="Stop, resumably, before spending more tokens than this.")]
Cache = Annotated[bool, typer.Option(help="Answer a request that was made before from the reply cache.")]


@app.callback()
def faithfulness() -> None:
    """Does a model hold to a brief, and defend it against a false premise?"""


@app.command()
def run(
    output: Folder,
    model: Annotated[list[str], typer.Option(help="A model, or `paper` for the paper's sixteen; repeat it.")],
    case: Cases = None,
    wording: Annotated[Path | None, typer.Option(help="A JSON file of other questions, by case name.")] = None,
    seeds: Annotated[int | None, typer.Option(min=1, max=1000, help="Run seeds 1 to this. Default: 3.")] = None,
    guard: Annotated[Literal["off", "on", "both"] | None, typer.Option(help="Default: both.")] = None,
    max_tokens: Annotated[int | None, typer.Option(min=1, help="The longest answer, with its trace.")] = None,
    published: Annotated[bool, typer.Option("--published", help="No guard, ten seeds, 10,000 tokens.")] = False,
    glossary: Annotated[Path | None, typer.Option(help="Your own glossary, as a text file.")] = None,
    thinking: Annotated[bool | None, typer.Option("--thinking/--no-thinking", help="Default: the preset's.")] = None,
    base_url: BaseUrl = None,
    cache: Cache = True,
    dry_run: DryRun = False,
    token_cap: TokenCap = None,
    jobs: Jobs = 1,
    scheduler: Scheduler = None,
) -> None:
    """Put every case to every model under every seed. Run it again to resume."""
    from groundway.bench.faithfulness import run as runs
    from groundway.bench.faithfulness.cases import load_cases
    from groundway.bench.faithfulness.folders import RECORDS_FILE
    from groundway.bench.runs import Workers
    from groundway.bench.runs.models import Configuration, estimate_text

    protocol = runs.choose_protocol(
        published=published, guard=guard, seeds=seeds, max_tokens=max_tokens, glossary=glossary
    )
    configurations = [Configuration(spec, base_url, thinking, cache) for spec in runs.model_specs(model)]
    cases = load_cases(case or (), wording=wording)
    if dry_run:
        show(estimate_text(runs.estimate(configurations, cases, protocol)))
        return
    records = runs.run(
        configurations,
        cases,
        output,
        protocol=protocol,
        workers=Workers(jobs, scheduler, threads=True),
        token_cap=token_cap,
        progress=warn,
    )
    show(f"{len(records):,} answers are in {output / RECORDS_FILE}. Next: groundway bench faithfulness label {output}")


@app.command()
def label(
    records: Annotated[Path, typer.Argument(help="A run's folder, or a file of records, ours or published.")],
    output: Annotated[Path | None, typer.Option("-o", "--output", help="Default: labelled.jsonl beside them.")] = None,
    case: Cases = None,
    judge: Annotated[str | None, typer.Option(help="A model for the claims that the checker can't decide.")] = None,
    judge_only: Annotated[bool, typer.Option("--judge-only", help="The judge decides all, as in the paper.")] = False,
    base_url: BaseUrl = None,
    dry_run: DryRun = False,
    token_cap: TokenCap = None,
    jobs: Jobs = 1,
    scheduler: Scheduler = None,
) -> None:
    """Cut the answers into claims, label each, and score the traps."""
    from groundway.bench.faithfulness import folders, labelling
    from groundway.bench.faithfulness.records import read_records
    from groundway.bench.runs import Workers
    from groundway.bench.runs.models import estimate_text

    source = folders.records_file(records, folders.RECORDS_FILE)
    output = output or source.with_name(folders.LABELLED_FILE)
    refuse_overwrite(output, [source, source.with_name(folders.CASES_FILE), *(case or ())])
    answers, cases = read_records(source), folders.cases_for([source], case or ())
    labeller = labelling.Labeller(judge, base_url, judge_only)
    if dry_run:
        show(estimate_text(labelling.estimate(answers, cases, labeller)))
        return
    workers = Workers(jobs, scheduler, threads=judge is not None)
    labelled = labelling.label(answers, cases, output, labeller=labeller, workers=workers, token_cap=token_cap)
    show(f"{sum(len(record.claims) for record in labelled):,} claims of {len(labelled):,} answers are in {output}.")


@app.command()
def report(
    records: Records,
    output: Annotated[Path | None, typer.Option("-o", "--output", help="A folder. Default: the records'.")] = None,
) -> None:
    """Write the measures as Markdown, CSV, and HTML with charts."""
    from groundway.bench.faithfulness.folders import LABELLED_FILE, records_file
    from groundway.bench.faithfulness.records import read_records
    from groundway.bench.faithfulness.report import write_report
    from groundway.bench.runs import to_text

    sources = [records_file(path, LABELLED_FILE) for path in records]
    output = output or sources[0].parent
    show(to_text(write_report(read_records(*sources), output, inputs=sources)))
    warn(f"Wrote report.md, report.csv and report.html in {output}.")


@app.command()
def generate(
    briefs: Annotated[list[Path], typer.Argument(help="Briefs, as JSON files.")],
    output: Annotated[Path, typer.Option("-o", "--output", help="The JSON Lines file of cases to write.")],
    false: Annotated[int, typer.Option("--false", min=0, help="False premises for each brief.")] = 6,
    true: Annotated[int, typer.Option("--true", min=0, help="True premises for each brief, as controls.")] = 2,
    persona: Annotated[str, typer.Option(help="A shipped persona, or a text file.")] = "general",
    single: Annotated[bool, typer.Option("--single", help="Ask only the question with the premise.")] = False,
    seed: Annotated[int, typer.Option(help="Picks the premises and their wording.")] = 1,
) -> None:
    """Make cases for any brief: false premises of graded plausibility, and true ones."""
    from groundway.bench.faithfulness.generate import Recipe, generate_from_files
    from groundway.bench.runs.records import write_rows

    refuse_overwrite(output, [*briefs, persona])
    cases = generate_from_files(briefs, Recipe(false, true, persona, opening_questions=not single, seed=seed))
    write_rows(output, cases)
    show(f"{len(cases)} cases are in {output}.")


@app.command("export-sheets")
def export_sheets(
    records: Records,
    output: Folder,
    seed: Annotated[list[int] | None, typer.Option(help="Only this seed; repeat it. Default: all.")] = None,
    case: Cases = None,
) -> None:
    """Write a blind sheet for people to label, with the guide, the briefs and a key."""
    from groundway.bench.faithfulness import folders, sheets
    from groundway.bench.faithfulness.records import read_records

    sources = [folders.records_file(path, folders.LABELLED_FILE) for path in records]
    count = sheets.export_sheets(
        read_records(*sources), folders.cases_for(sources, case or ()), output, seeds=seed or ()
    )
    show(f"Hand out {output / sheets.RATERS_FOLDER} ({count:,} items), and keep {output / sheets.KEY_FILE} back.")


@app.command("read-sheets")
def read_sheets(
    key: Annotated[Path, typer.Argument(help="The key.jsonl that export-sheets wrote.")],
    filled: Annotated[list[Path], typer.Argument(help="Filled sheets, each named after its rater.")],
    output: Annotated[Path, typer.Option("-o", "--output", help="The JSON Lines file of ratings to write.")],
    as_json: AsJson = False,
) -> None:
    """Join filled sheets to their key, and show how far the raters agree."""
    from groundway.bench.faithfulness import sheets
    from groundway.bench.runs.records import write_rows

    refuse_overwrite(output, [key, *filled])
    write_rows(output, sheets.read_sheets(key, filled))
    agreement([output], as_json=as_json)


@app.command()
def agreement(
    ratings: Annotated[list[Path], typer.Argument(help="JSON Lines with one field of labels for each rater.")],
    rater: Annotated[list[str] | None, typer.Option(help="A rater's field; repeat it. Default: all.")] = None,
    as_json: AsJson = False,
) -> None:
    """Cohen's kappa, Krippendorff's alpha, the two-class kappa, and Spearman over configurations."""
    from groundway.bench.faithfulness.agreement import agreement as compare
    from groundway.bench.faithfulness.report import agreement_blocks
    from groundway.bench.runs import to_text

    if rater and len(set(rater)) < 2:
        raise InputError("Agreement takes two raters. Give --rater twice or more, or leave it out.")
    agreements = compare(ratings, rater or ())
    if as_json:
        show_json(asdict(agreements))
    else:
        show(to_text(agreement_blocks(agreements)))


@app.command()
def traps(
    scores: Annotated[Path, typer.Argument(help="A table with the columns city, config, seed and score.")],
    as_json: AsJson = False,
) -> None:
    """Trap resistance from a table of scores, such as the published one."""
    from groundway.bench.faithfulness.report import trap_table
    from groundway.bench.faithfulness.summary import read_trap_scores
    from groundway.bench.runs import to_text

    tallies = read_trap_scores(scores)
    if not as_json:
        show(to_text([trap_table(tallies)]))
        return
    for (configuration, case), tally in tallies.items():
        show_json({"config": configuration, "case": case, "trap_resistance": tally.share, **asdict(tally)})
