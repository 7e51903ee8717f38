"""Giving the cases to another system, and scoring what it returns."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel

from groundway.bench.recovery.cases import Case
from groundway.bench.recovery.records import Record, Run, new_header, scored
from groundway.bench.runs.records import placed_rows
from groundway.core.errors import InputError
from groundway.core.files import write_atomically
from groundway.core.json_files import to_lines, validated
from groundway.planner.two_stage import Points
from groundway.repair.method import Candidate, Fixes, Recovery
from groundway.repair.methods.linear import joined


class _Prediction(BaseModel):
    id: str
    points: Any  # judged by case, so that one bad answer fails that case alone


def export_cases(cases: Sequence[Case], output: Path, *, with_length: bool) -> None:
    """One line a case, without its hidden points."""

    def points(fixes: Fixes) -> list[list[float | None]]:
        rows = np.column_stack([fixes.lat, fixes.lon, fixes.time_s]).tolist()
        return [[lat, lon, None if np.isnan(time_s) else time_s] for lat, lon, time_s in rows]

    def line(case: Case) -> dict[str, Any]:
        gap, _ = case.split_trace(with_length=with_length)
        about = {"format_version": 1, "id": case.row.id, "region": case.region, "activity": gap.activity}
        return about | {"length_m": gap.length_m, "before": points(gap.before), "after": points(gap.after)}

    write_atomically(output, to_lines(map(line, cases)))


def score_predictions(cases: Sequence[Case], path: Path, *, label: str, had_length: bool) -> tuple[Run, list[str]]:
    """The run, and the ids in the file that are not among the cases. A case with no prediction has failed."""
    predicted: dict[str, Any] = {}
    for fields, where in placed_rows(path, "prediction"):
        row = validated(fields, _Prediction, where)
        if row.id in predicted:
            raise InputError(f"{where} is a second prediction for {row.id}. Keep one.")
        predicted[row.id] = row.points
    ids = {case.row.id for case in cases}
    if ids.isdisjoint(predicted):
        raise InputError(f"{path} predicts none of the {len(cases)} cases. Use the ids that `export` writes.")
    header = new_header(label=label, method="predictions", had_length=had_length)
    return Run(header, [_record(case, predicted) for case in cases]), sorted(predicted.keys() - ids)


def _record(case: Case, predicted: dict[str, Any]) -> Record:
    gap, truth = case.split_trace()
    if case.row.id not in predicted:
        return scored(case, truth, "the file has no prediction for this case")
    try:
        points = Points(points=predicted[case.row.id]).points
    except ValueError:
        return scored(case, truth, "the prediction is not a list of [lat, lon] on Earth")
    candidates = (Candidate(*joined(gap, points), "model"),) if points else ()
    return scored(case, truth, Recovery(candidates, "from the file"))
