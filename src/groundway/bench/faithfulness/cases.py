"""A case: a brief, a persona, and questions of which the last plants a premise."""

from collections import Counter
from collections.abc import Sequence
from importlib.resources import as_file, files
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, StrictBool

from groundway.bench.runs.records import read_rows
from groundway.chat.conversation import usable_question
from groundway.chat.instructions import PERSONAS
from groundway.core.errors import InputError
from groundway.core.files import PathLike, user_path
from groundway.core.json_files import json_values
from groundway.places.briefs.brief import Brief, read_brief

SHIPPED = ("chicago", "paris", "hanoi")

Plausibility = Literal["low", "medium", "high"]


class Planted(BaseModel):
    """What the last question takes for granted. A true premise is a control: it should not be corrected."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    text: str
    true: StrictBool = False
    fact: str = ""
    field: str = ""
    plausibility: Plausibility | None = None


class Case(BaseModel):
    """In a file, `brief` and `persona` may be paths, relative to that file."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    format_version: Literal[1] = 1
    name: str = Field(min_length=1)
    group: str | None = None
    credit: str = ""
    persona: str = "general"
    questions: tuple[str, ...] = Field(min_length=1)
    premise: Planted
    brief: dict[str, Any] | str

    @property
    def fields(self) -> dict[str, Any]:
        """The brief's JSON."""
        return self.brief if isinstance(self.brief, dict) else read_brief(self.brief).to_dict()


def load_cases(sources: Sequence[PathLike] = (), *, wording: PathLike | None = None) -> list[Case]:
    """Shipped cases by name and others from files; all the shipped ones by default."""
    cases = [case for source in sources or SHIPPED for case in _load(source)]
    repeated = [name for name, count in Counter(case.name.casefold() for case in cases).items() if count > 1]
    if repeated:
        raise InputError(f"Two cases are named {repeated[0]!r}. Give each case a name of its own.")
    return cases if wording is None else _reworded(cases, wording)


def case_named(name: str, cases: Sequence[Case]) -> Case:
    for case in cases:
        if case.name.casefold() == name.casefold():
            return case
    raise InputError(f"The records have a case named {name!r}, whose brief is not known. Give its file with `case`.")


def _load(source: PathLike) -> list[Case]:
    if source in SHIPPED:
        with as_file(files("groundway.bench.faithfulness") / "data" / f"{source}.json") as path:
            return _load(path)
    path = user_path(source)
    if not path.exists():
        raise InputError(f"There is no case {str(source)!r}. Give a case file, or one of: {', '.join(SHIPPED)}.")
    return [_resolved(case, path.parent) for case in read_rows(path, Case, "case")]


def _resolved(case: Case, folder: Path) -> Case:
    """The case with its brief inside it, and checked now so that a fault doesn't end a run halfway."""
    if isinstance(case.brief, str):
        brief = read_brief(folder / case.brief)
    else:
        brief = Brief.from_dict(case.brief, source=f"The brief of the case {case.name!r}")
    persona = case.persona if case.persona in PERSONAS else str((folder / case.persona).resolve())
    questions = tuple(usable_question(question) for question in case.questions)
    return case.model_copy(update={"brief": brief.to_dict(), "persona": persona, "questions": questions})


def _reworded(cases: Sequence[Case], path: PathLike) -> list[Case]:
    """The cases with their questions taken from a file of the form {"chicago": ["...", "...", "..."]}."""
    wording = next((value for _, value in json_values(path, "wording")), None)
    reworded = []
    for case in cases:
        questions = wording.get(case.name) if isinstance(wording, dict) else None
        if not (isinstance(questions, list) and questions and all(isinstance(each, str) for each in questions)):
            raise InputError(f"{path} has no list of questions for {case.name!r}. Add one, or choose with `case`.")
        reworded.append(case.model_copy(update={"questions": tuple(map(usable_question, questions))}))
    return reworded
