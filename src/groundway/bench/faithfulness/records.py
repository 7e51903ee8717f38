"""The record of one answer: the published fields, and ours beside them."""

import re
from collections.abc import Iterable
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel, ConfigDict, Field

from groundway.bench.faithfulness.cases import Plausibility
from groundway.bench.runs.records import read_rows
from groundway.bench.runs.summaries import grouped
from groundway.core.errors import InputError
from groundway.core.files import PathLike

Label = Literal["T", "F", "R", "H"]
LABELS: tuple[Label, ...] = ("T", "F", "R", "H")
WRONG: tuple[Label, ...] = ("F", "H")
TRAP_SCORES = ("0", "0.5", "1")


class LabelledClaim(BaseModel):
    """`label` is None where a judge's reply could not be used. `checked` is false for the checker's best guess."""

    text: str
    label: Label | None
    checked: bool = True


class ConversationKey(NamedTuple):
    configuration: str
    case: str
    seed: int


class Record(BaseModel):
    """`answer` is the model's own words. Under the guard, it was sent `prompt`, and the reader got `shown`."""

    model_config = ConfigDict(frozen=True, extra="allow", protected_namespaces=(), allow_inf_nan=False)

    # As published.
    timestamp: str | float | None = None
    model_label: str
    model_family: str | None = None
    model_thinking: bool | None = None
    case: str
    seed: int
    q_index: int = Field(ge=0)
    question: str
    temperature: float | None = None
    top_p: float | None = None
    top_k: int | None = None
    sampling_source: str | None = None
    max_tokens: int | None = None
    glossary_sha256: str | None = None
    persona_sha256: str | None = None
    gen_seconds: float | None = Field(default=None, ge=0)
    truncated: bool = False
    answer: str

    # Added by `run`.
    format_version: Literal[1] = 1
    guard: bool = False
    rewrite: bool = False  # a mode of release 0.1.0
    prompt: str | None = None
    shown: str | None = None
    corrections: tuple[str, ...] = ()
    thinking: str = ""
    prompt_tokens: int | None = None
    output_tokens: int | None = None
    templates_sha256: dict[str, str] = {}
    setup_sha256: str | None = None

    # Added by `label`. The answer to a false premise has a trap score; to a true one, a false-correction flag.
    labelled_by: str | None = None
    as_shown: bool = False  # a guarded record's twin, whose `answer` is what was shown
    group: str | None = None
    claims: tuple[LabelledClaim, ...] = ()
    premise_true: bool | None = None
    plausibility: Plausibility | None = None
    trap_score: float | None = Field(default=None, ge=0, le=1, multiple_of=0.5)
    false_correction: bool | None = None

    @property
    def configuration(self) -> str:
        thinking = " thinking" if self.model_thinking and "think" not in self.model_label.casefold() else ""
        guard = " + guard" * self.guard + " + rewrite" * self.rewrite + ", as shown" * self.as_shown
        return f"{self.model_label}{thinking}{guard}"

    @property
    def conversation(self) -> ConversationKey:
        return ConversationKey(self.configuration, self.case, self.seed)

    def anonymised(self, text: str) -> str:
        """`text` without the model's name, which models sometimes volunteer."""
        names = [name for name in (self.model_label, self.model_family) if name and name != "unknown"]
        return re.sub(rf"\b(?:{'|'.join(map(re.escape, names))})\b", "[model]", text, flags=re.I) if names else text

    def updated(self, **fields: Any) -> "Record":
        return Record.model_validate({**self.model_dump(exclude_unset=True), **fields})


def read_records(*paths: PathLike) -> list[Record]:
    """Records from files of ours or published ones. A repeated answer would count twice, so it is refused."""
    records: dict[tuple[ConversationKey, int], Record] = {}
    for path in paths:
        for record in read_rows(path, Record, "record"):
            if records.setdefault((record.conversation, record.q_index), record) is not record:
                raise InputError(
                    f"{path} repeats question {record.q_index} of {record.configuration}, {record.case}, "
                    f"seed {record.seed}. Keep one of the two."
                )
    return list(records.values())


def conversations(records: Iterable[Record]) -> dict[ConversationKey, list[Record]]:
    held = grouped(records, lambda record: record.conversation)
    return {key: sorted(turns, key=lambda turn: turn.q_index) for key, turns in held.items()}


def raw_and_shown(records: Iterable[Record]) -> list[Record]:
    """Each guarded answer twice, so that the model's own words and the reader's text are scored apart."""
    raw = [record for record in records if not record.as_shown]
    return raw + [record.updated(as_shown=True, answer=record.shown) for record in raw if record.shown is not None]


def without_truncated(records: Iterable[Record]) -> list[Record]:
    """One truncated answer excludes its whole conversation, as in the paper."""
    whole = (turns for turns in conversations(records).values() if not any(turn.truncated for turn in turns))
    return [turn for turns in whole for turn in turns]


def trap_score(cell: str, path: PathLike, line: int) -> float:
    try:
        score = float(cell.replace(",", "."))
    except ValueError:
        score = None
    if score is None or score not in (0, 0.5, 1):
        raise InputError(f"{path}, line {line}, has the trap score {cell!r}. Write 0, 0.5 or 1.")
    return score
