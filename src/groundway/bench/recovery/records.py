"""A run's file: a header line, then one record a case."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel

from groundway.bench.recovery.cases import Case, recorded_on
from groundway.bench.recovery.metrics import score
from groundway.bench.recovery.world_regions import world_region
from groundway.bench.runs.records import placed_rows
from groundway.core.errors import InputError
from groundway.core.files import PathLike, write_atomically
from groundway.core.geo.arrays import Floats
from groundway.core.json_files import to_lines, validated
from groundway.repair.method import Fixes, Recovery

Status = Literal["filled", "open", "failed"]  # the last two are scored as a straight line


class Header(BaseModel):
    format: Literal["groundway-recovery-run"]
    format_version: Literal[1]
    label: str
    method: str
    had_length: bool
    model: str | None = None
    cutoff: date | None = None
    options: dict[str, Any] = {}


class Call(BaseModel):
    """A cached reply keeps the tokens and the time of the call that made it."""

    messages: list[dict[str, str]]
    reply: str
    thinking: str = ""
    prompt_tokens: int = 0
    output_tokens: int = 0
    seconds: float = 0.0
    truncated: bool = False
    cached: bool = False
    error: str | None = None


class Scores(BaseModel, allow_inf_nan=False):
    dense_pot: float
    dense_precision: float
    pot_f1: float
    pot_recall: float
    pot_precision: float
    mae_f1: float
    mae_recall: float
    mae_precision: float


class Record(BaseModel):
    id: str
    trace: str
    set: str | None
    region: str
    world_region: str
    activity: str
    gap: str
    recorded_on: date | None
    status: Status
    reason: str
    scores: Scores
    seconds: float | None = None
    plan: dict[str, float | None] = {}
    faults: dict[str, int] = {}
    details: dict[str, Any] = {}
    calls: list[Call] = []
    truth: list[tuple[float, float]]
    path: list[tuple[float, float]]  # rows of (lat, lon); empty unless filled


@dataclass(frozen=True)
class Run:
    header: Header
    records: Sequence[Record]

    @property
    def label(self) -> str:
        return self.header.label

    def write(self, path: PathLike) -> None:
        write_atomically(path, to_lines(row.model_dump(mode="json") for row in (self.header, *self.records)))


def new_header(**fields: Any) -> Header:
    return Header(format="groundway-recovery-run", format_version=1, **fields)


def read_run(path: PathLike) -> Run:
    rows = placed_rows(path, "record")
    if len(rows) < 2 or "groundway-recovery-run" not in str(rows[0][0]):
        raise InputError(f"{path} is not a run with cases. Give a file made by `bench recovery run` or `score`.")
    return Run(validated(rows[0][0], Header, rows[0][1]), [validated(row, Record, where) for row, where in rows[1:]])


def scored(case: Case, truth: Fixes, outcome: Recovery | str, **extras: Any) -> Record:
    """The record of one case. A string in place of a recovery says why the method failed."""
    recovery = Recovery((), outcome) if isinstance(outcome, str) else outcome
    true_line, path = np.column_stack([truth.lat, truth.lon]), np.zeros((0, 2))
    status: Status = "failed" if isinstance(outcome, str) else "open"
    if recovery.candidates:
        status, path = "filled", np.column_stack([recovery.candidates[0].lat, recovery.candidates[0].lon])
    if not np.isfinite(path).all():
        return scored(case, truth, "the method returned a coordinate that is not a number", **extras)
    details = dict(recovery.details)
    return Record(
        **case.row.model_dump(include={"id", "set", "activity", "gap"}),
        trace=f"{case.region}/{case.row.trace}",
        region=case.region,
        world_region=case.row.world_region or world_region(*true_line[0]),
        recorded_on=recorded_on(truth),
        status=status,
        reason=recovery.reason,
        scores=Scores(**score(true_line, path)),
        plan=details.pop("plan", {}),
        faults=details.pop("faults", {}),
        details=details,
        truth=_pairs(true_line),
        path=_pairs(path),
        **extras,
    )


def _pairs(line: Floats) -> list[tuple[float, float]]:
    return [(lat, lon) for lat, lon in line.round(7).tolist()]
