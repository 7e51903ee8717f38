"""Running one method over cases: resumably, and with every case scored, failed or not."""

import json
import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from groundway.batch.runner import Workers
from groundway.bench.recovery.cases import Case, map_of
from groundway.bench.recovery.records import Call, Header, Record, Run, new_header, scored
from groundway.bench.runs.records import journal_of, run_resumably
from groundway.core.errors import GroundwayError, InputError, ModelError
from groundway.core.progress import Progress, silent
from groundway.models.budget import TokenCapReached
from groundway.models.chat import ChatModel, Message, ModelWrapper, Reply
from groundway.repair.method import Method, Recovery
from groundway.repair.methods.registry import get_method


@dataclass(frozen=True)
class Solver:
    """A method and all that shapes its results."""

    method: str
    model: ChatModel | None = None
    options: dict[str, Any] = field(default_factory=dict)  # see get_method; "weights" may be a folder of folds
    with_length: bool | None = None  # by default, only two-stage is told the hidden length, as published
    map_path: Path | None = None  # for regions without a map of their own; by default, Overpass

    @property
    def has_length(self) -> bool:
        return self.method == "two-stage" if self.with_length is None else self.with_length

    def header(self, label: str | None = None) -> Header:
        # An address may hold a password, and a path its owner's name, so neither is recorded.
        options = {key: value for key, value in self.options.items() if value is not None}
        options |= dict.fromkeys(options.keys() & {"url", "weights"}, True)
        model_name = self.model.name if self.model else None
        qualifiers = ", ".join(filter(None, [model_name, options.get("context")]))
        return new_header(
            label=label or (f"{self.method} ({qualifiers})" if qualifiers else self.method),
            method=self.method,
            had_length=self.has_length,
            model=model_name,
            cutoff=self.model.preset.cutoff if self.model else None,
            options=options,
        )

    def method_for(self, case: Case, model: ChatModel | None) -> Method:
        if self.method == "transformer" and model is None:
            from groundway.bench.recovery.folds import held_out_transformer

            return held_out_transformer(self.options.get("weights"), case.region)
        return get_method(self.method, model=model, **self.options)

    def __call__(self, case: Case) -> dict[str, Any]:
        gap, truth = case.split_trace(with_length=self.has_length)
        recorder = Recorder(self.model) if self.model else None
        method, street_map = self.method_for(case, recorder), map_of(case.map_path or self.map_path)
        started = time.perf_counter()
        outcome: Recovery | str
        try:
            outcome = method(gap, street_map)
        except TokenCapReached:
            raise
        except Exception as error:  # whatever went wrong, the case counts against the method
            outcome = str(error) if isinstance(error, GroundwayError) else f"{type(error).__name__}: {error}"
        seconds = round(time.perf_counter() - started, 4)
        record = scored(case, truth, outcome, seconds=seconds, calls=recorder.calls if recorder else [])
        return record.model_dump(mode="json")


class Recorder(ModelWrapper):
    """Keeps the prompts and replies of one case."""

    def __init__(self, model: ChatModel) -> None:
        super().__init__(model)
        self.calls: list[Call] = []

    def reply(self, messages: Sequence[Message], **options: Any) -> Reply:
        sent = [asdict(message) for message in messages]
        try:
            reply = self.model.reply(messages, **options)
        except ModelError as error:
            self.calls.append(Call(messages=sent, reply="", error=str(error)))
            raise
        self.calls.append(Call(messages=sent, reply=reply.text, **asdict(reply)))
        return reply


def run_cases(
    cases: Sequence[Case],
    solver: Solver,
    output: Path,
    *,
    label: str | None = None,
    workers: Workers | None = None,
    progress: Progress = silent,
) -> Run:
    """Write the run to `output`. Run again, it does only the cases that were left or that failed."""
    if output.is_dir():
        raise InputError(f"The output {output} is a folder. Name a file, such as runs/{solver.method}.jsonl.")
    for case in {case.region: case for case in cases}.values():
        solver.method_for(case, solver.model)  # wrong options stop the run before it starts
    records = []
    for result in run_resumably(
        solver,
        cases,
        output,
        progress,
        workers=workers or Workers(),
        key=lambda case: f"{case.folder} {case.row.model_dump_json()}",
        settings=_settings(solver),
        reusable=lambda case, result: result["status"] != "failed",
        if_lost=lambda case: scored(case, case.split_trace()[1], "its worker died").model_dump(mode="json"),
    ):
        records.append(Record.model_validate(result))
        if solver.model or records[-1].status == "failed":
            progress(f"{records[-1].id}: {records[-1].status}, {records[-1].reason}")
    run = Run(solver.header(label), records)
    run.write(output)
    if all(record.status != "failed" for record in records):
        journal_of(output).unlink()
    return run


def _settings(solver: Solver) -> str:
    preset = asdict(solver.model.preset) if solver.model else None
    return json.dumps([solver.method, preset, solver.options, solver.has_length, solver.map_path], default=str)
