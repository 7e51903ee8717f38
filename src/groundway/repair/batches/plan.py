"""Which file each input of a batch becomes, settled and checked before any work."""

import glob
import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from groundway.core.errors import InputError
from groundway.core.files import PathLike, check_writable, user_path
from groundway.tracks.naming import format_for, is_track_name, name_for
from groundway.tracks.reading import planned_name

_SUFFIXES = re.compile(r"(\.[^.]*)?(\.gz)?$", re.IGNORECASE)
_MARKS = (".filled", ".matched")
_SUMMARY_START = b"file,track_id,points,"
_NAMES_IGNORE_CASE = sys.platform in ("darwin", "win32")


@dataclass(frozen=True)
class Targets:
    """Where results go. `output` and `html` name a file for one input, and otherwise a folder."""

    output: PathLike | None = None
    format: str | None = None
    html: PathLike | None = None
    summary: PathLike | None = None
    mark: str | None = ".filled"  # with no `output`, ride.gpx becomes ride.filled.gpx; None then writes nothing


class Placement(NamedTuple):
    source: str
    output: str | None  # None if none is wanted, or if the source is no track at all, as reading it will tell
    html: str | None


def planned(
    paths: Iterable[PathLike] | PathLike, targets: Targets, other_inputs: Iterable[PathLike] = ()
) -> list[Placement]:
    """The plan for these files and folders. Raises if outputs would meet each other, or any input."""
    name_for("track", "gpx", targets.format)
    named = _matching([paths] if isinstance(paths, str | os.PathLike) else paths)
    several = len(named) > 1 or any(path.is_dir() for path in named)
    tracks, pages, summary = (
        str(user_path(to)) if to else None for to in (targets.output, targets.html, targets.summary)
    )
    into_folder, pages_into_folder = _is_folder(targets.output, several), _is_folder(targets.html, several)
    if tracks and not into_folder:
        _check_file_name(Path(tracks).name, targets.format)
    for target, folder in ((tracks, into_folder), (pages, pages_into_folder), (summary, False)):
        if target:
            check_writable(target, folder=folder)
    plan = []
    for source, below in _inputs(named, tracks):
        output = html = None
        with suppress(InputError):
            name = planned_name(source, targets.format)
            if tracks:
                output = str(Path(tracks, below, name)) if into_folder else tracks
            elif targets.mark:
                output = str(Path(source).with_name(_SUFFIXES.sub(rf"{targets.mark}\g<0>", name, count=1)))
            html = str(Path(pages, below, f"{name}.html")) if pages and pages_into_folder else pages
        plan.append(Placement(source, output, html))
    _refuse_clashes([Placement("the summary", summary, None), *plan], other_inputs)
    return plan


def files_in(paths: Iterable[PathLike]) -> list[str]:
    """The paths, with each folder replaced by its track files."""
    return [source for source, _ in _inputs(_matching(paths))]


def _refuse_clashes(plan: list[Placement], other_inputs: Iterable[PathLike]) -> None:
    inputs = {_identity(path) for path in [*other_inputs, *(placement.source for placement in plan[1:])]} - {None}
    claimed: dict[str, str] = {}
    for source, *outputs in plan:
        for output in filter(None, outputs):
            if _identity(output) in inputs:
                remedy = "Choose another name or folder."
                if _is_a_result(output):
                    remedy = "Leave earlier results out of the inputs, as naming their folder does."
                raise InputError(f"The output {output} would overwrite an input. {remedy}")
            path = os.path.realpath(output)
            if earlier := claimed.get(key := path.casefold() if _NAMES_IGNORE_CASE else path):
                raise InputError(
                    f"{earlier} and {source} would both be written to {output}. Rename one, or use different folders."
                )
            claimed[key] = source


def _matching(paths: Iterable[PathLike]) -> list[Path]:
    """The paths, with `*.gpx` spelled out: Windows shells leave that to the program."""
    found: list[Path] = []
    for path in map(user_path, paths):
        is_pattern = re.search(r"[*?]", str(path)) and _identity(path) is None
        names = glob.glob(str(path).replace("[", "[[]")) if is_pattern else []  # noqa: PTH207 (it may be absolute)
        found += sorted(map(Path, names)) or [path]
    return found


def _inputs(paths: list[Path], skipped_folder: str | None = None) -> Iterator[tuple[str, str]]:
    """Each file, and the subfolder in which it was found."""
    for path in paths:
        if path.is_fifo() or path.is_char_device():
            raise InputError(f"{path} is a pipe or a device, and can be read only once. Save it as a file first.")
        found = sorted(_track_files(path, skipped_folder)) if path.is_dir() else [(str(path), "")]
        if not found:
            raise InputError(f"The folder {path} holds no track files. Name files of other suffixes one by one.")
        yield from found


def _track_files(folder: Path, skipped_folder: str | None = None) -> Iterator[tuple[str, str]]:
    """Each track file in and below a folder, and its subfolder. Hidden files and earlier results are left out."""
    waiting, skipped = [(str(folder), "")], _identity(skipped_folder) if skipped_folder else None
    while waiting:
        here, below = waiting.pop()
        with os.scandir(here) as entries:
            for entry in (entry for entry in entries if not entry.name.startswith(".")):
                if not entry.is_dir(follow_symlinks=False):
                    if is_track_name(entry.name) and not _is_a_result(entry.path):
                        yield entry.path, below
                elif skipped is None or _identity(entry.path) != skipped:
                    waiting.append((entry.path, str(Path(below, entry.name))))


def _is_a_result(path: str) -> bool:
    """A filled or matched file, by its name, or a summary, by its header."""
    if path.lower().endswith(".csv") and Path(path).is_file():
        with suppress(OSError), Path(path).open("rb") as file:
            if file.read(len(_SUMMARY_START)) == _SUMMARY_START:
                return True
    return _SUFFIXES.sub("", Path(path).name).endswith(_MARKS)


def _is_folder(target: PathLike | None, several: bool) -> bool:
    if target is None:
        return False
    path = user_path(target)
    if path.is_dir() or os.fspath(target).endswith(("/", os.sep)) or not (path.suffix or path.exists()):
        return True
    if several and (path.exists() or is_track_name(path.name) or path.suffix.lower() == ".html"):
        raise InputError(f"Several tracks can't be written to the one file {target}. Name a folder.")
    return several


def _check_file_name(name: str, wanted_format: str | None) -> None:
    format_for(name, "csv")
    if wanted_format and name_for(name, wanted_format, wanted_format) != name:
        raise InputError(f"`format` {wanted_format} doesn't match the name {name}. Leave it out: the suffix decides.")


def _identity(path: PathLike) -> int | None:
    """The same for every spelling of a file, and for every link to it."""
    try:
        stat = Path(path).stat()
    except OSError:
        return None
    return stat.st_dev << 128 | stat.st_ino
