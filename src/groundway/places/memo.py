"""What was worked out from a store, remembered for as long as the store is open."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from groundway.maps.store import MapStore

Value = TypeVar("Value")

_memos: WeakKeyDictionary[MapStore, dict[Hashable, dict[int, Any]]] = WeakKeyDictionary()


def remembered(
    store: MapStore, subject: Hashable, keys: Sequence[int], work: Callable[[int], Value], most: int = 200_000
) -> list[Value]:
    """`work` of each key. Past `most` keys a subject starts afresh, so a country doesn't fill the memory."""
    subjects = _memos.setdefault(store, {})
    known = subjects.setdefault(subject, {})
    known.update({key: work(key) for key in keys if key not in known})
    values = [known[key] for key in keys]
    if len(known) > most:
        subjects[subject] = dict(zip(keys, values, strict=True))
    return values
