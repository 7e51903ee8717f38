"""The files in a run's folder."""

from collections.abc import Sequence
from pathlib import Path

from groundway.bench.faithfulness.cases import Case, load_cases
from groundway.core.errors import InputError
from groundway.core.files import PathLike

CASES_FILE, RECORDS_FILE, LABELLED_FILE = "cases.jsonl", "records.jsonl", "labelled.jsonl"


def records_file(path: Path, name: str) -> Path:
    """`path` itself, or the file `name` if it is a run's folder."""
    if path.is_dir() and not (path / name).exists():
        step = "run" if name == RECORDS_FILE else "label"
        raise InputError(f"{path} has no {name}. Run `bench faithfulness {step}` first.")
    return path / name if path.is_dir() else path


def cases_for(records: Sequence[Path], given: Sequence[str]) -> list[Case]:
    """The cases that records may name, in order of precedence: those given, those beside them, the shipped ones."""
    beside = [path for file in records if (path := file.with_name(CASES_FILE)).exists()]
    sources: list[PathLike] = [*given, *beside]
    return [*(case for source in sources for case in load_cases([source])), *load_cases()]
