"""The record of a batch's finished items, from which a killed batch resumes.

One JSON object a line: a header with the format's version, then `{"key": ..., "result": ...}` for each item.
"""

import json
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from io import FileIO
from pathlib import Path
from typing import Any

from groundway.core.errors import InputError

FORMAT_VERSION = 1
_HEADER = {"format": "groundway-batch-journal", "format_version": FORMAT_VERSION}


class Journal:
    def __init__(self, path: Path, resources: ExitStack) -> None:
        self._path = path
        path.parent.mkdir(parents=True, exist_ok=True)
        # Unbuffered, so that a result is with the operating system before anybody hears of it.
        self._writer = resources.enter_context(FileIO(path, "a"))
        self._lock()
        self._reader = resources.enter_context(path.open("rb"))
        self._check_header()
        self._offsets = dict(self._scan())  # the results themselves stay on disk

    def find(self, key: str) -> dict[str, Any] | None:
        """The record that an earlier run left under `key`."""
        if key not in self._offsets:
            return None
        self._reader.seek(self._offsets[key])
        return dict(json.loads(self._reader.readline()))

    def add(self, key: str, result: Any) -> None:
        self._append(_line({"key": key, "result": result}))

    def _append(self, data: bytes) -> None:
        try:
            while data:
                data = data[self._writer.write(data) :]
        except OSError as error:
            raise _unwritable(self._path, error) from error

    def _lock(self) -> None:
        if sys.platform != "win32":
            import fcntl

            try:
                fcntl.flock(self._writer, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise InputError(f"Another run is using {self._path}. Let it end, or choose another output.") from None
            except OSError:
                pass  # some network file systems have no locks

    def _check_header(self) -> None:
        header, found = _line(_HEADER), self._reader.readline(1000)
        if found == header:
            return
        if not header.startswith(found):
            raise InputError(f"{self._path} is not a batch journal of version {FORMAT_VERSION}. Move it away.")
        self._append(header[len(found) :])  # a new file, or one killed within its first line
        self._reader.seek(len(header))

    def _scan(self) -> Iterator[tuple[str, int]]:
        offset = self._reader.tell()
        for line in self._reader:
            if not line.endswith(b"\n"):
                self._append(b"\n")  # cut short by a kill or a full disk; the next record must not join it
            if (key := _key_of(line)) is not None:
                yield key, offset
            offset += len(line)


@contextmanager
def open_journal(path: Path) -> Iterator[Journal]:
    with ExitStack() as resources:
        try:
            journal = Journal(path, resources)
        except OSError as error:
            raise _unwritable(path, error) from error
        yield journal


def _line(record: dict[str, Any]) -> bytes:
    return json.dumps(record).encode() + b"\n"


def _key_of(line: bytes) -> str | None:
    """None for a damaged line, whose item is then done again."""
    try:
        record = json.loads(line)
    except ValueError:
        return None
    return str(record["key"]) if isinstance(record, dict) and record.keys() == {"key", "result"} else None


def _unwritable(path: Path, error: OSError) -> InputError:
    cause = error.strerror or error
    return InputError(f"Can't write {path}: {cause}. Check the folder and its space, then run again to resume.")
