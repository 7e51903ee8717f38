"""The cache folder, and reads and writes that fail in words and never leave half a file."""

import os
import shutil
import uuid
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from platformdirs import user_cache_path

from groundway.core.errors import InputError
from groundway.core.extras import require

PathLike = str | os.PathLike[str]
_LIBRARY_OF_SUFFIX = {".gpkg": "geopandas", ".parquet": "pyarrow", ".geoparquet": "pyarrow"}


def user_path(path: PathLike) -> Path:
    """`path` with a leading `~/` as the home folder. A name such as `~ride.gpx` is only a name."""
    path = Path(path)
    return path.expanduser() if path.parts[:1] == ("~",) else path


def cache_folder(part: str) -> Path:
    """The folder for one kind of cached data, under `GROUNDWAY_CACHE` or the user's cache."""
    moved = os.environ.get("GROUNDWAY_CACHE")
    folder = (user_path(moved) if moved else user_cache_path("groundway")) / part
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(
            f"Can't create the cache folder {folder}: {error.strerror}. Set GROUNDWAY_CACHE to a writable folder."
        ) from error
    return folder


def readable_file(path: PathLike, what: str) -> Path:
    """`path`, once it is known to open. `what` names it in the error: "map", "track"."""
    path = user_path(path)
    try:
        path.open("rb").close()
    except OSError as error:
        raise InputError(f"Can't read the {what} {path}: {error.strerror}. Check the path.") from error
    return path


def check_output(path: PathLike, suffixes: Collection[str], inputs: Iterable[PathLike | None] = ()) -> None:
    """Raise before the work if a result can't be saved at `path`, in one of these formats, without loss."""
    path = user_path(path)
    refuse_overwrite(path, inputs)
    if path.suffix.lower() not in suffixes:
        raise InputError(f"The result can't be written as {path.name}. End the name in one of: {', '.join(suffixes)}.")
    if library := _LIBRARY_OF_SUFFIX.get(path.suffix.lower()):
        require(library, extra="tables")
    check_writable(path)


def refuse_overwrite(output: PathLike, inputs: Iterable[PathLike | None]) -> None:
    """Raise if `output` is one of `inputs`, under any spelling or link."""
    if not Path(output).exists():
        return
    for source in inputs:
        if source is not None and Path(source).exists() and Path(output).samefile(source):
            raise InputError(f"The output {output} would overwrite an input. Choose another `output`.")


def check_writable(path: PathLike, *, folder: bool = False) -> None:
    """Raise before the work, and not after it, if this file (or anything in this `folder`) can't be written."""
    path = Path(path)
    if not folder and path.exists() and not path.is_file():
        kind = "a folder" if path.is_dir() else "a device or a pipe"
        raise InputError(f"Can't write {path}: it is {kind}. Name a file.")
    start = (path if folder else path.parent).absolute()
    nearest = next((place for place in (start, *start.parents) if place.exists()), start)
    if nearest.is_file():
        raise InputError(f"Can't write {path}: {nearest} is a file, not a folder. Choose another place.")
    if not os.access(nearest, os.W_OK):
        raise InputError(f"Can't write {path}: there is no permission to write in {nearest}. Choose another place.")


@contextmanager
def atomic_path(path: PathLike) -> Iterator[Path]:
    """A scratch path, with the same suffix, that replaces `path` only if the block succeeds. Permissions are kept."""
    path = Path(path)
    target = Path(os.path.realpath(path))  # a link stays a link
    scratch = target.parent / f".{uuid.uuid4().hex}.part{path.suffix}"
    try:
        check_writable(path)
        target.parent.mkdir(parents=True, exist_ok=True)
        if replaces := target.exists():
            scratch.touch(mode=0o600)  # private while it is written, in case the file is
        yield scratch
        if replaces:
            shutil.copymode(target, scratch)
        scratch.replace(target)
    except BrokenPipeError:
        raise  # of standard output, not of this file
    except OSError as error:
        raise InputError(f"Can't write {path}: {error.strerror or error}. Check the folder and its space.") from error
    finally:
        with suppress(OSError):
            scratch.unlink()


def write_atomically(path: PathLike, content: str | bytes) -> None:
    with atomic_path(path) as scratch:
        scratch.write_bytes(content.encode() if isinstance(content, str) else content)
