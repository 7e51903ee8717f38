"""Compiled maps in the user's cache folder, keyed by content and store version."""

import hashlib
import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from groundway.core.cache import CacheEntry, digest
from groundway.core.errors import InputError
from groundway.core.files import cache_folder
from groundway.maps.container import Arrays, DamagedStoreError, read_container, write_container
from groundway.maps.store import STORE_VERSION, MapStore

SUFFIX = f".v{STORE_VERSION}.gwmap"


def content_hash(path: Path) -> str:
    """The file's SHA-256, remembered by its place, size and times so that a large map opens at once."""
    stat = path.stat()
    note = CacheEntry("maps/hashes", str(path.resolve()), stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns)
    known = note.read() or b""
    if len(known) != hashlib.sha256().digest_size:
        with path.open("rb") as file:
            note.write(known := hashlib.file_digest(file, "sha256").digest())
    return known.hex()


def cached_store(name: str, build: Callable[[Path], None]) -> MapStore:
    """The store called `name`. If it is absent or damaged, `build` writes it, in one process at a time."""
    path = cache_folder("maps") / f"{name}{SUFFIX}"
    if store := open_if_sound(path):
        return store
    from filelock import FileLock

    try:
        with FileLock(cache_folder("maps/locks") / name):
            if store := open_if_sound(path):
                return store
            for leftover in path.parent.glob(f".{path.name}.*"):  # of a build that was killed
                shutil.rmtree(leftover, ignore_errors=True)
            build(path)
            return MapStore(path)
    except OSError as error:
        raise InputError(
            f"Can't compile the map into {path.parent}: {error.strerror}. Free some space, or set GROUNDWAY_CACHE."
        ) from error


def derived(store: MapStore, name: str, build: Callable[[], Arrays]) -> Arrays:
    """Arrays that follow from a store alone, built once and kept beside it. `name` must change when `build` does."""
    if store.is_changed:
        if name not in store.derived:
            store.derived[name] = build()
        return store.derived[name]
    path = store.path.with_suffix(".derived") / digest(name, store.info.sha256)
    with suppress(OSError, DamagedStoreError):
        return read_container(path)[0]
    arrays = build()
    with suppress(InputError):  # a full or read-only cache only costs time
        write_container(path, arrays.items(), {})
    return arrays


def open_if_sound(path: Path) -> MapStore | None:
    try:
        return MapStore(path)
    except (FileNotFoundError, DamagedStoreError, KeyError):
        return None


def cached_maps() -> list[MapStore]:
    return [store for path in sorted(cache_folder("maps").glob(f"*{SUFFIX}")) if (store := open_if_sound(path))]


def clear_maps() -> int:
    """Delete the compiled maps of every version, and return the bytes freed."""
    folder = cache_folder("maps")
    size = sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
    shutil.rmtree(folder)
    return size
