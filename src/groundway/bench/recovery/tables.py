"""The tables of a report. Each takes the runs to compare, and has a row or a column for each."""

from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import date

from groundway.bench.recovery.records import Record, Run, Scores
from groundway.bench.recovery.statistics import Estimate, Sample, bootstrap_mean, cutoff_test
from groundway.bench.runs.summaries import grouped, mean_of_known
from groundway.render.blocks import Cell, Table

SCORE_NAMES = {"dense_pot": "Dense PoT", "pot_f1": "PoT F1", "mae_f1": "MAE F1"}
_DIRECTIONS = {
    "pot_recall": "PoT truth→path",
    "pot_precision": "PoT path→truth",
    "dense_precision": "Dense PoT path→truth",
    "mae_recall": "MAE truth→path",
    "mae_precision": "MAE path→truth",
}
_PLAN_CHECKS = {
    "connected": "Plans connected %",
    "pair_connectivity": "Road pairs connected %",
    "network_adherence": "Ids real %",
    "road_adherence": "Road ids real %",
    "jumps": "Jumps over 200 m",
    "steps": "Steps",
    "geometry_adherence": "Points on the geometry %",
    "bearing_error_deg": "Bearing error °",
}
_FAULTS = {
    "cut_off": "Cut-off replies",
    "broken_json": "Broken replies",
    "invented_ids": "Invented ids",
    "false_reasons": "False reasons",
    "unsound_plans": "Plans sent back or mended",
    "mended": "Cases mended",
}


def estimate(records: Sequence[Record], score: str) -> Estimate:
    return bootstrap_mean([getattr(record.scores, score) for record in records], [record.trace for record in records])


def by_field(records: Iterable[Record], key: str) -> dict[str, list[Record]]:
    return dict(sorted(grouped(records, lambda record: getattr(record, key) or "none").items()))


def summary(runs: Sequence[Run]) -> Table:
    rows: list[list[Cell]] = []
    for run in runs:
        statuses = Counter(record.status for record in run.records)
        scores = [str(estimate(run.records, score)) for score in SCORE_NAMES]
        had_length = "yes" if run.header.had_length else "no"
        rows.append([run.label, len(run.records), *scores, statuses["open"], statuses["failed"], had_length])
    return Table(["Method", "Cases", *SCORE_NAMES.values(), "Left open", "Failed", "Told the length"], rows)


def differences(runs: Sequence[Run]) -> Table:
    """Each run less the first, over the cases that both have."""
    baseline = {record.id: record.scores for record in runs[0].records}
    rows: list[list[Cell]] = []
    for run in runs[1:]:
        shared = [record for record in run.records if record.id in baseline]
        rows.append([run.label, len(shared)])
        for score in SCORE_NAMES:
            gains = [getattr(record.scores, score) - getattr(baseline[record.id], score) for record in shared]
            rows[-1].append(str(bootstrap_mean(gains, [record.trace for record in shared])) if shared else None)
    return Table(["Method", "Shared cases", *SCORE_NAMES.values()], rows)


def breakdown(runs: Sequence[Run], key: str) -> Table:
    rows: list[list[Cell]] = [
        [group, run.label, len(records), *(str(estimate(records, score)) for score in SCORE_NAMES)]
        for run in runs
        for group, records in by_field(run.records, key).items()
    ]
    rows.sort(key=lambda row: str(row[0]))
    return Table([key.replace("_", " ").capitalize(), "Method", "Cases", *SCORE_NAMES.values()], rows)


def directions(runs: Sequence[Run]) -> Table:
    rows: list[list[Cell]] = [
        [group, run.label, *(mean_of_known(getattr(each.scores, score) for each in records) for score in _DIRECTIONS)]
        for run in runs
        for group, records in {"all": run.records, **by_field(run.records, "gap")}.items()
    ]
    rows.sort(key=lambda row: str(row[0]))
    return Table(["Gap", "Method", *_DIRECTIONS.values()], rows)


def stages(runs: Sequence[Run]) -> Table:
    """Means over cases. A case with no plan, even one that failed, is not connected and has no steps."""
    rows: list[list[Cell]] = []
    for run in runs:
        if any(record.plan for record in run.records):
            plans = [record.plan or {"connected": 0.0, "steps": 0.0} for record in run.records]
            rows.append([run.label, *(mean_of_known(plan.get(check) for plan in plans) for check in _PLAN_CHECKS)])
    return Table(["Method", *_PLAN_CHECKS.values()], rows)


def model_use(runs: Sequence[Run]) -> Table:
    rows: list[list[Cell]] = []
    for run in (run for run in runs if run.header.model):
        calls = [call for record in run.records for call in record.calls]
        totals = [len(calls), sum(c.prompt_tokens for c in calls), sum(c.output_tokens for c in calls)]
        means = [total / len(run.records) for total in (*totals, sum(call.seconds for call in calls))]
        first = mean_of_known(record.calls[0].prompt_tokens for record in run.records if record.calls)
        faults = sum((Counter(record.faults) for record in run.records), Counter[str]())
        rows.append([run.label, first, *means, *(faults[name] for name in _FAULTS)])
    per_case = [f"{name} a case" for name in ("Calls", "Prompt tokens", "Output tokens", "Seconds")]
    return Table(["Method", "First prompt's tokens", *per_case, *_FAULTS.values()], rows)


def cutoffs(runs: Sequence[Run], default: date | None) -> Table:
    """Strata are activity, world region and gap size. Undated cases are on neither side."""
    rows: list[list[Cell]] = []
    for run in runs:
        cutoff = run.header.cutoff or default
        if cutoff is None and run.header.model:
            rows.append([run.label, None, None, None, None, None, None, "cut-off unknown"])
        for score in ("dense_pot", "pot_f1") if cutoff else ():
            test = cutoff_test(
                [
                    Sample((r.activity, r.world_region, r.gap), r.recorded_on >= cutoff, getattr(r.scores, score))
                    for r in run.records
                    if r.recorded_on and cutoff
                ]
            )
            rows.append([run.label, str(cutoff), SCORE_NAMES[score], *test, _verdict(test.p_value)])
    return Table(["Method", "Cut-off", "Score", "Cases a side", "Before", "After", "p", "Verdict"], rows)


def by_case(runs: Sequence[Run]) -> Table:
    about = ("id", "set", "region", "world_region", "activity", "gap", "status", "seconds")
    rows: list[list[Cell]] = [
        [run.label, *(getattr(record, key) for key in about), *(round(value, 2) for _, value in record.scores)]
        for run in runs
        for record in run.records
    ]
    return Table(["method", *about, *Scores.model_fields], rows)


def dense_pot_by_case(runs: Sequence[Run]) -> Table:
    scores = [{record.id: round(record.scores.dense_pot, 1) for record in run.records} for run in runs]
    ids = sorted({case for by_id in scores for case in by_id})
    return Table(["id", *(run.label for run in runs)], [[case, *(by_id.get(case) for by_id in scores)] for case in ids])


def _verdict(p_value: float | None) -> str:
    if p_value is None:
        return "too few cases"
    return "differs" if p_value < 0.05 else "no significant difference"
