"""Recent results, kept in memory so that they can be changed, continued or downloaded."""

import secrets
import threading
from collections import OrderedDict
from collections.abc import Callable
from typing import Generic, TypeVar

from starlette.exceptions import HTTPException

Item = TypeVar("Item")


class Shelf(Generic[Item]):
    """Drops what was used longest ago once it holds more than `capacity`. An id can't be guessed."""

    def __init__(self, what: str, capacity: int) -> None:
        self._what, self._capacity = what, capacity
        self._items: OrderedDict[str, tuple[Item, int]] = OrderedDict()
        self._lock = threading.Lock()

    def put(self, item: Item, *, weight: int = 1) -> str:
        key = secrets.token_hex(16)
        with self._lock:
            self._items[key] = item, weight
            while len(self._items) > 1 and sum(weight for _, weight in self._items.values()) > self._capacity:
                self._items.popitem(last=False)
        return key

    def get(self, key: str) -> Item:
        return self.change(key, lambda item: item)

    def change(self, key: str, changed: Callable[[Item], Item]) -> Item:
        with self._lock:
            if key not in self._items:
                raise HTTPException(404, f"That {self._what} is no longer kept on the server. Make it again.")
            item, weight = self._items[key]
            self._items[key] = changed(item), weight
            self._items.move_to_end(key)
            return self._items[key][0]
