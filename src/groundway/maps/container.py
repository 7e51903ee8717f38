"""A compiled map on disk: named arrays in one file, then a JSON index, then the index's length."""

import json
import mmap
import os
import zlib
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from groundway.core.files import atomic_path

Arrays = dict[str, NDArray[Any]]
_ALIGNMENT = 64
_LENGTH_BYTES = 8


class DamagedStoreError(Exception):
    """The file is cut short or altered, and must be compiled again."""


def write_container(
    path: Path, arrays: Iterable[tuple[str, NDArray[Any]]], facts: Mapping[str, Any], *, durable: bool = True
) -> None:
    """`arrays` may be lazy, so that only a few are in memory at once; `facts` is read after them."""
    with atomic_path(path) as scratch:
        with scratch.open("wb") as file:
            layout, checksum = {}, 0
            for name, array in arrays:
                layout[name] = (array.dtype.str, array.shape, file.tell())
                content = np.ascontiguousarray(array).reshape(-1).view(np.uint8).data
                for part in (content, bytes(-array.nbytes % _ALIGNMENT)):
                    file.write(part)
                    checksum = zlib.crc32(part, checksum)
            index = json.dumps({"arrays": layout, "facts": facts, "checksum": checksum}).encode()
            file.write(index + len(index).to_bytes(_LENGTH_BYTES, "little"))
            if durable:
                file.flush()
                os.fsync(file.fileno())
        _stamp(scratch, checksum)


def read_container(path: Path) -> tuple[Arrays, dict[str, Any]]:
    try:
        with path.open("rb") as file:
            data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
            changed_s = int(os.fstat(file.fileno()).st_mtime)
        index_start = len(data) - _LENGTH_BYTES - int.from_bytes(data[-_LENGTH_BYTES:], "little")
        index = json.loads(data[max(index_start, 0) : -_LENGTH_BYTES] if index_start >= 0 else b"")
        if changed_s != _stamp_s(index["checksum"]):
            if zlib.crc32(memoryview(data)[:index_start]) != index["checksum"]:
                raise DamagedStoreError(path)
            _stamp(path, index["checksum"])
        arrays: Arrays = {
            name: np.frombuffer(data, dtype, int(np.prod(shape)), offset).reshape(shape)
            for name, (dtype, shape, offset) in index["arrays"].items()
        }
        return arrays, index["facts"]
    except (ValueError, KeyError, TypeError) as error:
        raise DamagedStoreError(path) from error


def _stamp(path: Path, checksum: int) -> None:
    """Mark the file as verified in its modification time. Any later write or copy undoes the mark, so
    damage is found without reading the whole file at every opening."""
    with suppress(OSError):
        os.utime(path, (path.stat().st_atime, _stamp_s(checksum)))


def _stamp_s(checksum: int) -> int:
    return 1_500_000_000 + 2 * (checksum % 1_000_000)  # even, since FAT keeps no odd seconds
