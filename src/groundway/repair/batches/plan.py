"""Which file each input of `fill` becomes, settled and checked before any work."""

import glob
import os
import re
import sqlite3
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from groundway.core.errors import InputError
from groundway.core.files import check_writable
from groundway.repair.report.text import SUMMARY_HEADER
from groundway.tracks.naming import format_for, name_for
from groundway.tracks.reading import planned_name

_TRACK_NAME = re.compile(r"\.(gpx|fit|tcx|km[lz]|nme?a|(geo)?json|[ct]sv|(geo)?parquet)(\.gz)?$", re.IGNORECASE)
_SUFFIXES = re.compile(r"(\.[^.]*)?(\.gz)?$", re.IGNORECASE)
_MARK = ".filled"
_NAMES_IGNORE_CASE = sys.platform in ("darwin", "win32")


@dataclass(frozen=True)
class Targets:
    """Where results go. `output` and `html` name a file for one input, and otherwise a folder."""

    output: str | None = None  # None puts ride.filled.gpx beside ride.gpx
    format: str | None = None
    html: str | None = None
    summary: Path | None = None


class Placement(NamedTuple):
    source: str
    output: str | None  # None if the source is no track at all, as reading it will tell
    html: str | None


class Plan:
    """Placements in order. They lie in a database that spills to disk, so 100,000 take no more memory than ten."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        database.executescript(
            "create table inputs (source, below); create table placements (source, output, html);"
            "create table kept (identity primary key) without rowid;"
            "create table claimed (path primary key, source) without rowid;"
        )

    def __len__(self) -> int:
        return int(self._database.execute("select count(*) from inputs").fetchone()[0])

    def __iter__(self) -> Iterator[Placement]:
        for source, output, html in self._database.execute("select * from placements order by rowid"):
            yield Placement(os.fsdecode(source), output and os.fsdecode(output), html and os.fsdecode(html))

    def add_inputs(self, paths: Iterable[Path], skipped_folder: str | None) -> None:
        for path in paths:
            if path.is_fifo() or path.is_char_device():
                raise InputError(f"{path} is a pipe or a device, and can be read only once. Save it as a file first.")
            if not path.is_dir():
                self._database.execute("insert into inputs values (?, ?)", (os.fsencode(path), b""))
                continue
            self._database.execute("create table listing (source, below)")
            found = ((os.fsencode(file), os.fsencode(below)) for file, below in _track_files(path, skipped_folder))
            self._database.executemany("insert into listing values (?, ?)", found)
            if not self._database.execute("insert into inputs select * from listing order by source").rowcount:
                raise _no_tracks_in(path)
            self._database.execute("drop table listing")

    def inputs(self) -> Iterator[tuple[str, str]]:
        """Each file, and the subfolder in which it was found."""
        for source, below in self._database.execute("select * from inputs order by rowid"):
            yield os.fsdecode(source), os.fsdecode(below)

    def protect(self, path: str | Path) -> None:
        if identity := _identity(path):
            self._database.execute("insert or ignore into kept values (?)", (identity,))

    def claim(self, output: str, source: str) -> None:
        if self._database.execute("select 1 from kept where identity = ?", (_identity(output),)).fetchone():
            remedy = "Choose another name or folder."
            if _is_a_result(output):
                remedy = "Leave earlier results out of the inputs, as naming their folder does."
            raise InputError(f"The output {output} would overwrite an input. {remedy}")
        path = os.path.realpath(output)
        key = os.fsencode(path.casefold() if _NAMES_IGNORE_CASE else path)
        if earlier := self._database.execute("select source from claimed where path = ?", (key,)).fetchone():
            raise InputError(
                f"{os.fsdecode(earlier[0])} and {source} would both be written to {output}. "
                "Rename one, or fill them into different folders."
            )
        self._database.execute("insert into claimed values (?, ?)", (key, os.fsencode(source)))

    def place(self, placement: Placement) -> None:
        for path in filter(None, placement[1:]):
            self.claim(path, placement.source)
        row = [path and os.fsencode(path) for path in placement]
        self._database.execute("insert into placements values (?, ?, ?)", row)


@contextmanager
def planned(paths: Sequence[Path], targets: Targets, other_inputs: Iterable[str | Path] = ()) -> Iterator[Plan]:
    """The plan for these files and folders. Raises if outputs would meet each other, or any input."""
    name_for("track", "gpx", targets.format)
    with closing(sqlite3.connect("")) as database:
        plan = Plan(database)
        try:
            _draw_up(plan, _matching(paths), targets, other_inputs)
        except sqlite3.OperationalError as error:
            raise InputError(f"Can't list the batch in the temporary folder: {error}. Free some space.") from error
        yield plan


def files_in(paths: Iterable[Path]) -> list[Path]:
    """The paths, with each folder replaced by its track files."""
    files: list[Path] = []
    for path in _matching(paths):
        listing = sorted(Path(file) for file, _ in _track_files(path)) if path.is_dir() else [path]
        if not listing:
            raise _no_tracks_in(path)
        files += listing
    return files


def _matching(paths: Iterable[Path]) -> list[Path]:
    """The paths, with `*.gpx` spelled out: Windows shells leave that to the program."""
    found: list[Path] = []
    for path in paths:
        is_pattern = re.search(r"[*?]", str(path)) and _identity(path) is None
        names = glob.glob(str(path).replace("[", "[[]")) if is_pattern else []  # noqa: PTH207 (it may be absolute)
        found += sorted(map(Path, names)) or [path]
    return found


def _no_tracks_in(folder: Path) -> InputError:
    return InputError(f"The folder {folder} holds no track files. Name files of other suffixes one by one.")


def _track_files(folder: Path, skipped_folder: str | None = None) -> Iterator[tuple[str, str]]:
    """Each track file in and below a folder, and its subfolder. Hidden files and earlier results are left out."""
    waiting, skipped = [(str(folder), "")], _identity(skipped_folder) if skipped_folder else None
    while waiting:
        here, below = waiting.pop()
        with os.scandir(here) as entries:
            for entry in (entry for entry in entries if not entry.name.startswith(".")):
                if not entry.is_dir(follow_symlinks=False):
                    if _TRACK_NAME.search(entry.name) and not _is_a_result(entry.path):
                        yield entry.path, below
                elif skipped is None or _identity(entry.path) != skipped:
                    waiting.append((entry.path, str(Path(below, entry.name))))


def _is_a_result(path: str) -> bool:
    """A filled file, by its name, or a summary, by its header."""
    if path.lower().endswith(".csv") and Path(path).is_file():
        with suppress(OSError), Path(path).open("rb") as file:
            if file.readline(200).strip() == ",".join(SUMMARY_HEADER).encode():
                return True
    return _SUFFIXES.sub("", Path(path).name).endswith(_MARK)


def _draw_up(plan: Plan, paths: Sequence[Path], targets: Targets, other_inputs: Iterable[str | Path]) -> None:
    plan.add_inputs(paths, targets.output)
    several = len(paths) > 1 or any(path.is_dir() for path in paths)
    into_folder, pages_into_folder = (_is_folder(target, several) for target in (targets.output, targets.html))
    if targets.output and not into_folder:
        _check_file_name(Path(targets.output).name, targets.format)
    for target, folder in ((targets.output, into_folder), (targets.html, pages_into_folder), (targets.summary, False)):
        if target:
            check_writable(target, folder=folder)
    for path in other_inputs:
        plan.protect(path)
    for source, _ in plan.inputs():
        plan.protect(source)
    if targets.summary:
        plan.claim(str(targets.summary), "the summary")
    for source, below in plan.inputs():
        output = html = None
        with suppress(InputError):
            name = planned_name(source, targets.format)
            output = str(Path(source).with_name(_SUFFIXES.sub(rf"{_MARK}\g<0>", name, count=1)))
            if targets.output:
                output = str(Path(targets.output, below, name)) if into_folder else targets.output
            if targets.html:
                html = str(Path(targets.html, below, f"{name}.html")) if pages_into_folder else targets.html
        plan.place(Placement(source, output, html))


def _is_folder(target: str | None, several: bool) -> bool:
    if target is None:
        return False
    path = Path(target)
    if path.is_dir() or target.endswith(("/", os.sep)) or not (path.suffix or path.exists()):
        return True
    if several and (path.exists() or _TRACK_NAME.search(path.name) or path.suffix.lower() == ".html"):
        raise InputError(f"Several tracks can't be written to the one file {target}. Name a folder.")
    return several


def _check_file_name(name: str, wanted_format: str | None) -> None:
    format_for(name, "csv")
    if wanted_format and name_for(name, wanted_format, wanted_format) != name:
        raise InputError(f"--format {wanted_format} doesn't match the name {name}. Leave it out: the suffix decides.")


def _identity(path: str | Path) -> str | None:
    """The same for every spelling of a file, and for every link to it."""
    try:
        stat = Path(path).stat()
    except OSError:
        return None
    return f"{stat.st_dev}:{stat.st_ino}"
