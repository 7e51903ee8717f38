"""Small things kept in the user's cache folder, under the hash of whatever they depend on."""

import hashlib
import time
from contextlib import suppress
from pathlib import Path

from groundway.core.errors import InputError
from groundway.core.files import cache_folder, write_atomically


def digest(*parts: object) -> str:
    """A name for these values that is the same in every process. Each must have a stable `repr`."""
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:32]


class CacheEntry:
    def __init__(self, folder: str, *key: object) -> None:
        self.path: Path = cache_folder(folder) / digest(*key)

    def read(self, *, max_age_s: float = float("inf")) -> bytes | None:
        with suppress(OSError):
            if time.time() - self.path.stat().st_mtime < max_age_s:
                return self.path.read_bytes()
        return None

    def write(self, content: str | bytes) -> None:
        with suppress(InputError):  # a full or read-only cache only costs time
            write_atomically(self.path, content)
