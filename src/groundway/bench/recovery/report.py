"""A folder that compares runs: report.md, report.html, a CSV of each table, and a map of each case."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from datetime import date
from pathlib import Path

from groundway.bench.recovery import tables
from groundway.bench.recovery.case_maps import case_page, index_page
from groundway.bench.recovery.cases import Case
from groundway.bench.recovery.records import Record, Run, read_run
from groundway.bench.runs.reports import write_report_files
from groundway.core.errors import InputError
from groundway.core.files import write_atomically
from groundway.render.blocks import BarChart, Block, Heading, Table, Text, to_text

_TITLE = "Trajectory recovery"
_GROUPS = {"gap": "gap size", "activity": "activity", "set": "set", "world_region": "world region", "region": "region"}
_ABOUT = (
    "Means over cases, in percent, with 95% bootstrap intervals by trace. Higher PoT and lower MAE are better. "
    "A case that was left open or failed is scored as a straight line. "
    "Scores on one set of cases can't be compared with those on another, GlobalTrace's included."
)


def write_report(
    paths: Sequence[Path],
    folder: Path,
    *,
    cases: Sequence[Case] = (),
    common: bool = False,
    cutoff: date | None = None,
    with_maps: bool = True,
) -> str:
    """Write the report, and return its summary as text. `cases` lend their maps to the case pages."""
    runs = _comparable([read_run(path) for path in paths], common)
    sections = _sections(runs, cutoff)
    csv_tables = {name: table for name, (_, table) in sections.items()}
    csv_tables |= {"cases": tables.by_case(runs), "dense-pot": tables.dense_pot_by_case(runs)}
    note = [Text("A map of each case is in maps/index.html, beside this page.")] if with_maps else []
    write_report_files(folder, _TITLE, [*note, *_blocks(runs, sections)], csv_tables, inputs=paths)
    if with_maps:
        _write_maps(runs, folder / "maps", {case.row.id: case.map_path for case in cases})
    return to_text([sections["summary"][1]])


def _comparable(runs: list[Run], common: bool) -> list[Run]:
    """Runs under distinct labels, and with `common` cut down to the cases that all have."""
    shared = set.intersection(*({record.id for record in run.records} for run in runs))
    if common and not shared:
        raise InputError("The runs have no case in common. Leave out `common`, or run them on the same cases.")
    seen, result = Counter[str](), []
    for run in runs:
        seen[run.label] += 1
        label = run.label if seen[run.label] == 1 else f"{run.label} #{seen[run.label]}"
        records = [record for record in run.records if not common or record.id in shared]
        result.append(Run(run.header.model_copy(update={"label": label}), records))
    return result


def _sections(runs: Sequence[Run], cutoff: date | None) -> dict[str, tuple[str, Table]]:
    """Each table that has rows, with its title, by its file's name."""
    sections = {
        "summary": ("All cases", tables.summary(runs)),
        "differences": (f"Paired differences from {runs[0].label}", tables.differences(runs)),
        "directions": ("Each direction", tables.directions(runs)),
        "stages": ("Plans and coordinates", tables.stages(runs)),
        "model-use": ("Tokens, time and faults", tables.model_use(runs)),
        "cutoff": ("Before and after the training cut-off", tables.cutoffs(runs, cutoff)),
    }
    sections |= {key: (f"By {words}", tables.breakdown(runs, key)) for key, words in _GROUPS.items()}
    return {name.replace("_", "-"): section for name, section in sections.items() if section[1].rows}


def _blocks(runs: Sequence[Run], sections: dict[str, tuple[str, Table]]) -> Iterable[Block]:
    yield Text(_ABOUT)
    if len({frozenset(record.id for record in run.records) for run in runs}) > 1:
        yield Text("These runs cover different cases, so compare them only by their paired differences.")
    for name, (title, table) in sections.items():
        yield Heading(title)
        if name == "summary":
            yield _overall_chart(runs)
        if name in ("gap", "activity", "world-region"):
            yield _group_chart(runs, name.replace("-", "_"))
        yield table


def _overall_chart(runs: Sequence[Run]) -> BarChart:
    estimates = [tables.estimate(run.records, "dense_pot") for run in runs]
    spreads = [None if low is None or high is None else (high - low) / 2 for _, low, high in estimates]
    means = {"Dense PoT": [estimate.mean for estimate in estimates]}
    return BarChart("Dense PoT", [run.label for run in runs], means, maximum=100, errors={"Dense PoT": spreads})


def _group_chart(runs: Sequence[Run], key: str) -> BarChart:
    groups = {run.label: tables.by_field(run.records, key) for run in runs}
    labels = sorted({label for by_label in groups.values() for label in by_label})
    series = {
        run: [tables.estimate(by_label[label], "dense_pot").mean if label in by_label else None for label in labels]
        for run, by_label in groups.items()
    }
    return BarChart(f"Dense PoT by {_GROUPS[key]}", labels, series, maximum=100)


def _write_maps(runs: Sequence[Run], folder: Path, map_paths: dict[str, Path | None]) -> None:
    records: dict[str, dict[str, Record]] = defaultdict(dict)
    for run in runs:
        if run.header.method == "google":  # its terms allow its routes on its own maps only
            continue
        for record in run.records:
            records[record.id][run.label] = record
    # The number keeps apart ids that differ only in characters which a file name can't hold.
    names = {
        case: f"{number:04d}-{re.sub(r'[^A-Za-z0-9]+', '-', case)[:80]}.html"
        for number, case in enumerate(sorted(records), 1)
    }
    for case, name in names.items():
        write_atomically(folder / name, case_page(records[case], map_paths.get(case)))
    write_atomically(folder / "index.html", index_page(names, tables.dense_pot_by_case(runs)))
