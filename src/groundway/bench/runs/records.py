"""A run's records, one a line, and the journal beside them from which an interrupted run resumes."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel

from groundway.batch.runner import run_batch
from groundway.core.errors import InputError
from groundway.core.files import PathLike, write_atomically
from groundway.core.json_files import Row, json_rows, to_lines, validated
from groundway.core.progress import Progress, counter, silent

Item = TypeVar("Item")
Result = TypeVar("Result")

_MAX_BYTES = 500_000_000  # the faithfulness paper's whole grid, labelled, is under 10 MB


def placed_rows(path: PathLike, what: str) -> list[tuple[Any, str]]:
    """Each row of a file, with the words that say where it is."""
    rows = json_rows(path, f"{what} file", max_bytes=_MAX_BYTES)
    return [(fields, f"The {what} on line {line} of {path}") for line, fields in rows]


def read_rows(path: PathLike, shape: type[Row], what: str) -> list[Row]:
    if not (rows := placed_rows(path, what)):
        raise InputError(f"{path} holds no {what}. Check the path.")
    return [validated(fields, shape, where) for fields, where in rows]


def write_rows(path: PathLike, rows: Iterable[BaseModel]) -> None:
    write_atomically(path, to_lines(row.model_dump(mode="json", exclude_unset=True) for row in rows))


def journal_of(output: Path) -> Path:
    """To be deleted once `output` holds all that it does."""
    return output.with_name(f"{output.name}.journal")


def run_resumably(
    work: Callable[[Item], Result], items: Sequence[Item], output: Path, progress: Progress = silent, **options: Any
) -> Iterator[Result]:
    """`work(item)` for each item, in order, unless the journal of `output` has it. `options` are `run_batch`'s."""
    count = counter(progress, "done", len(items))
    with closing(run_batch(work, items, journal=journal_of(output), **options)) as results:
        for done, result in enumerate(results, 1):
            count(done)
            yield result
