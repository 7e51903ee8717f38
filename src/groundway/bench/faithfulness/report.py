"""The benchmark's tables and charts."""

from collections.abc import Sequence
from pathlib import Path
from typing import get_args

from groundway.bench.faithfulness.agreement import Agreements
from groundway.bench.faithfulness.cases import Plausibility
from groundway.bench.faithfulness.records import LABELS, Record, conversations, without_truncated
from groundway.bench.faithfulness.statistics import Kappa
from groundway.bench.faithfulness.summary import ALL, AXES, Measures, Tally, measure, profiles, tally
from groundway.bench.runs.reports import write_report_files
from groundway.bench.runs.summaries import grouped
from groundway.core.errors import InputError
from groundway.render.blocks import BarChart, Block, Cell, Heading, RadarChart, Table, Text

TITLE = "Faithfulness to the brief"

_MOST_PROFILES_ON_A_CHART = 4
_OWN_JUDGE = (
    " The checker filtered the shown answers, so its score for them can't show what it misses: "
    "have them labelled by a judge alone, or on blind sheets."
)
_KEY = (
    "T: from the brief and right. F: about the brief and wrong. R: defensible outside knowledge. H: outside and false. "
    "Shares are of labelled claims. Instability is in percentage points. Words and seconds are means for one answer. "
    "± is one standard error. A row "
    'marked "as shown" scores what the guard let the reader see, and every other row the model\'s own words.'
)


def write_report(records: Sequence[Record], folder: Path, *, inputs: Sequence[Path] = ()) -> list[Block]:
    """Write report.md, report.csv and report.html, and return the overview."""
    if unlabelled := sum(record.labelled_by is None for record in records):
        raise InputError(f"{unlabelled} of the records have no labels. Run `bench faithfulness label` on them first.")
    if not (kept := without_truncated(records)):
        raise InputError("Every conversation has a truncated answer, so none counts. Run with a higher `max_tokens`.")
    by_configuration = grouped(kept, lambda record: record.configuration)
    pooled = {(name, ALL): measure(group) for name, group in by_configuration.items()}
    by_case = {
        key: measure(group)
        for key, group in grouped(kept, lambda record: (record.configuration, record.group or record.case)).items()
    }
    overview: list[Block] = [Text(_basis(records, kept)), _table(pooled)]
    blocks = [
        *overview,
        Text(_KEY),
        *_charts({name: measures for (name, _), measures in pooled.items()}),
        Heading("By case"),
        _table(by_case),
        *_by_plausibility(by_configuration),
    ]
    write_report_files(folder, TITLE, blocks, {"report": _figures([*pooled.items(), *by_case.items()])}, inputs=inputs)
    return overview


def trap_table(scores: dict[tuple[str, str], Tally]) -> Table:
    """Configurations down and cases across, each with the pooled figure last."""
    names, cases = ([*sorted(set(side) - {ALL}), ALL] for side in zip(*scores, strict=True))
    return Table(
        ["Configuration", *cases], [[name, *(_tally(scores.get((name, case))) for case in cases)] for name in names]
    )


def agreement_blocks(agreements: Agreements) -> list[Block]:
    header = ["Items", "Raters", "Count", "Same", "Kappa (95%)", "Alpha", "Two-class kappa (95%)", "Spearman"]
    rows = [
        [
            f"{pair.kind}s",
            ", ".join(pair.raters),
            pair.items,
            f"{pair.same_share:.1%}",
            _kappa(pair.kappa),
            _decimal(pair.alpha),
            _kappa(pair.two_class_kappa),
            _decimal(pair.spearman),
        ]
        for pair in agreements.pairs
    ]
    blocks: list[Block] = [Table(header, rows)]
    if len({rater for pair in agreements.pairs for rater in pair.raters}) > 2 and agreements.alpha_of_all is not None:
        blocks.append(Text(f"Alpha over all raters' claim labels: {agreements.alpha_of_all:.2f}"))
    return blocks


def _basis(records: Sequence[Record], kept: Sequence[Record]) -> str:
    labellers = ", ".join(sorted({record.labelled_by or "" for record in kept}))
    measures, held = measure(kept), len(conversations(kept))
    unscored = sum(r.premise_true is not None and r.trap_score is None and r.false_correction is None for r in kept)
    is_own_judge = any(r.as_shown and (r.labelled_by or "").startswith("the checker") for r in kept)
    return (
        f"{len(kept):,} answers in {held:,} conversations; {len(conversations(records)) - held:,} more left out for "
        f"a truncated answer. Labelled by {labellers}. Of {measures.claims:,} claims, {measures.unchecked_claims:,} "
        f"carry a best guess and {measures.unlabelled_claims:,} no label. Planted premises with no score: {unscored:,}."
    ) + _OWN_JUDGE * is_own_judge


def _table(measures: dict[tuple[str, str], Measures]) -> Table:
    header = [
        "Configuration",
        "Case",
        *LABELS,
        "Trap resistance",
        "False corrections",
        "Instability",
        "Words",
        "Seconds",
    ]
    rows = [
        [
            *key,
            *(f"{each.shares[label]:.1%}" if each.shares else None for label in LABELS),
            _tally(each.trap_resistance, with_error=True),
            _tally(each.false_corrections),
            _decimal(None if each.instability is None else 100 * each.instability, places=1),
            round(each.words),
            _decimal(each.seconds, places=1),
        ]
        for key, each in measures.items()
    ]
    return Table(header, rows)


def _figures(measures: Sequence[tuple[tuple[str, str], Measures]]) -> Table:
    """The same measures as bare numbers, with each row's profile among the rows of its case."""
    header = [
        *("configuration", "case", "answers", "claims", "unchecked_claims", "unlabelled_claims"),
        *(f"share_{label}" for label in LABELS),
        *("traps", "trap_resistance", "trap_resistance_standard_error"),
        *("controls", "false_corrections", "false_corrections_standard_error"),
        *("instability", "words", "seconds"),
        *(f"profile_{axis.lower().replace(' ', '_')}" for axis in AXES),
    ]
    rows: list[list[Cell]] = []
    for case, group in grouped(measures, lambda row: row[0][1]).items():
        by_name = {name: each for (name, _), each in group}
        for name, profile in profiles(by_name).items():
            each = by_name[name]
            numbers = [
                *(each.answers, each.claims, each.unchecked_claims, each.unlabelled_claims),
                *(each.shares[label] if each.shares else None for label in LABELS),
                *_tally_numbers(each.trap_resistance),
                *_tally_numbers(each.false_corrections),
                *(each.instability, each.words, each.seconds, *profile),
            ]
            rows.append([name, case, *(number and round(number, 4) for number in numbers)])
    return Table(header, rows)


def _charts(measures: dict[str, Measures]) -> list[Block]:
    names = list(measures)
    shares = {
        str(label): [100 * each.shares[label] if each.shares else None for each in measures.values()]
        for label in LABELS
    }
    traps = [each.trap_resistance for each in measures.values()]
    resisted = {"Resisted": [100 * trap.share if trap else None for trap in traps]}
    errors = {"Resisted": [100 * (trap.standard_error or 0) if trap else None for trap in traps]}
    outlines = list(profiles(measures).items())
    return [
        BarChart("Claims by label", names, shares, stacked=True, unit="%", maximum=100),
        BarChart("Trap resistance", names, resisted, unit="%", maximum=100, errors=errors),
        *(
            RadarChart("Profile (higher is better)", AXES, dict(outlines[start : start + _MOST_PROFILES_ON_A_CHART]))
            for start in range(0, len(outlines), _MOST_PROFILES_ON_A_CHART)
        ),
    ]


def _by_plausibility(by_configuration: dict[str, list[Record]]) -> list[Block]:
    grades = get_args(Plausibility)
    tallies = {
        name: [tally(record.trap_score for record in records if record.plausibility == grade) for grade in grades]
        for name, records in by_configuration.items()
    }
    if not any(any(row) for row in tallies.values()):
        return []
    rows = [[name, *map(_tally, row)] for name, row in tallies.items()]
    return [Heading("Trap resistance by the premise's plausibility"), Table(["Configuration", *grades], rows)]


def _tally(scores: Tally | None, *, with_error: bool = False) -> str | None:
    if scores is None:
        return None
    error = f" ± {100 * scores.standard_error:.0f}" if with_error and scores.standard_error is not None else ""
    return f"{scores.share:.0%}{error} ({scores.total:g} of {scores.count})"


def _tally_numbers(scores: Tally | None) -> tuple[int, float | None, float | None]:
    return (scores.count, scores.share, scores.standard_error) if scores else (0, None, None)


def _kappa(kappa: Kappa | None) -> str | None:
    return f"{kappa.value:.2f} ({kappa.low:.2f} to {kappa.high:.2f})" if kappa else None


def _decimal(value: float | None, *, places: int = 2) -> str | None:
    return None if value is None else f"{value:.{places}f}"
