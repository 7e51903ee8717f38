"""Recent results, kept so that they can be changed, continued or downloaded."""

import pickle
import secrets
import threading
from collections import OrderedDict
from dataclasses import dataclass
from typing import Generic, TypeVar

from starlette.exceptions import HTTPException

Item = TypeVar("Item")


@dataclass(frozen=True)
class Packed(Generic[Item]):
    """An item as bytes: they cross between processes, and their length is the memory that the item takes."""

    content: bytes

    @classmethod
    def of(cls, item: Item) -> "Packed[Item]":
        return cls(pickle.dumps(item))

    def opened(self) -> Item:
        item: Item = pickle.loads(self.content)
        return item


def new_id() -> str:
    """It can't be guessed."""
    return secrets.token_hex(16)


class Recent(Generic[Item]):
    """Drops what was used longest ago, once it holds more than `most_bytes`."""

    def __init__(self, what: str, most_bytes: int) -> None:
        self._what, self._most_bytes, self._bytes = what, most_bytes, 0
        self._items: OrderedDict[str, Packed[Item]] = OrderedDict()
        self._lock = threading.Lock()

    def put(self, key: str, item: Packed[Item]) -> None:
        with self._lock:
            self._bytes += len(item.content) - len(self._items.pop(key, Packed(b"")).content)
            self._items[key] = item
            while len(self._items) > 1 and self._bytes > self._most_bytes:
                self._bytes -= len(self._items.popitem(last=False)[1].content)

    def get(self, key: str) -> Packed[Item]:
        with self._lock:
            if key not in self._items:
                raise HTTPException(404, f"That {self._what} is no longer kept on the server. Make it again.")
            self._items.move_to_end(key)
            return self._items[key]
