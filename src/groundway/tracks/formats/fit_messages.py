"""FIT at the level of bytes: messages and their layouts, kept as they are unless a field is set.

Decoding libraries give values but can't write them back, and encoders drop what their profile doesn't know.
"""

import math
import struct
from array import array
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from groundway.core.geo.arrays import Floats, Ints, offsets_of
from groundway.tracks.options import ReadOptions

ENUM, SINT8, UINT8, STRING, BYTES, UINT16, SINT32, UINT32 = 0x00, 0x01, 0x02, 0x07, 0x0D, 0x84, 0x85, 0x86
EPOCH_S = 631_065_600  # FIT counts from 1989-12-31
_CODES = {ENUM: "B", SINT8: "b", UINT8: "B", UINT16: "H", SINT32: "i", UINT32: "I"}
_SIZES = {base_type: struct.calcsize(f"<{code}") for base_type, code in _CODES.items()}
_PROTOCOL_2 = 0x20  # the first with developer fields
_LONGEST_RUN, _MESSAGES_A_POINT = 256, 5
NEW_HEADER = struct.pack("<BBHI4sH", 14, _PROTOCOL_2, 2132, 0, b".FIT", 0)

Slot = tuple[int, int, int]  # field number, size, and base type or developer index


class Field(NamedTuple):
    """A field of the FIT profile. Its value is `stored / scale + offset`."""

    number: int
    base_type: int
    scale: float = 1
    offset: float = 0
    developer: int | None = None  # the index of the developer whose field it is

    @property
    def code(self) -> str:
        return _CODES[self.base_type]

    @property
    def size(self) -> int:
        return _SIZES[self.base_type]

    @property
    def invalid(self) -> int:
        """The stored value that means "none": the type's largest."""
        return (1 << (8 * self.size - self.code.islower())) - 1

    def stored(self, value: float) -> int:
        if math.isnan(value):
            return self.invalid
        stored = round((value - self.offset) * self.scale)
        return stored if (-self.invalid - 1 if self.code.islower() else 0) <= stored < self.invalid else self.invalid


TIMESTAMP = Field(253, UINT32, offset=EPOCH_S)


@dataclass(frozen=True, eq=False)
class Layout:
    """What a definition message says. Equal layouts are one object: make them with `layout`."""

    kind: int
    order: str  # "<" or ">"
    slots: tuple[Slot, ...]
    developer_slots: tuple[Slot, ...]

    @cached_property
    def places(self) -> dict[int | tuple[int, int], slice]:
        """Each field's bytes, by its number or, for a developer's, by developer index and number."""
        places: dict[int | tuple[int, int], slice] = {}
        start = 0
        for count, (number, size, last) in enumerate(self.slots + self.developer_slots):
            places[number if count < len(self.slots) else (last, number)] = slice(start, start + size)
            start += size
        return places

    @cached_property
    def size(self) -> int:
        return sum(size for _, size, _ in self.slots + self.developer_slots)

    def place_of(self, wanted: Field) -> slice | None:
        place = self.places.get(wanted.number if wanted.developer is None else (wanted.developer, wanted.number))
        return place if place and place.stop - place.start == wanted.size else None

    def definition(self, local: int) -> bytes:
        head = bytes([0x40 | 0x20 * bool(self.developer_slots) | local, 0, self.order == ">"])
        lists = [self.slots, self.developer_slots] if self.developer_slots else [self.slots]
        body = b"".join(bytes([len(slots), *(byte for slot in slots for byte in slot)]) for slots in lists)
        return head + struct.pack(f"{self.order}H", self.kind) + body


@lru_cache(maxsize=4096)
def layout(kind: int, order: str, slots: tuple[Slot, ...], developer_slots: tuple[Slot, ...]) -> Layout:
    return Layout(kind, order, slots, developer_slots)


class Message(NamedTuple):
    local: int
    layout: Layout
    payload: bytes

    def get(self, wanted: Field) -> float:
        if not (place := self.layout.place_of(wanted)):
            return math.nan
        (stored,) = struct.unpack(self.layout.order + wanted.code, self.payload[place])
        return math.nan if stored == wanted.invalid else stored / wanted.scale + wanted.offset

    def text(self, number: int) -> str:
        return self.payload[self.layout.places.get(number, slice(0))].partition(b"\0")[0].decode(errors="replace")

    def with_values(self, values: Mapping[Field, float]) -> "Message":
        message = self
        for wanted, value in values.items():
            stored = struct.pack(self.layout.order + wanted.code, wanted.stored(value))
            message = message.with_bytes((wanted.number, len(stored), wanted.base_type), stored)
        return message

    def with_bytes(self, slot: Slot, stored: bytes, *, developer: bool = False) -> "Message":
        """The message with one field replaced, or added if its layout lacks it."""
        old, payload = self.layout, self.payload
        place = old.places.get((slot[2], slot[0]) if developer else slot[0])
        if place and place.stop - place.start == len(stored):
            return Message(self.local, old, payload[: place.start] + stored + payload[place.stop :])
        if place:  # declared with a size that isn't the profile's
            return self
        if developer:
            wider = layout(old.kind, old.order, old.slots, (*old.developer_slots, slot))
            return Message(self.local, wider, payload + stored)
        wider = layout(old.kind, old.order, (*old.slots, slot), old.developer_slots)
        end = wider.places[slot[0]].start
        return Message(self.local, wider, payload[:end] + stored + payload[end:])


def new_message(kind: int, values: Mapping[Field, float], local: int = 0) -> Message:
    """A message with those of `values` that are known."""
    known = {wanted: value for wanted, value in values.items() if not math.isnan(value)}
    return Message(local, layout(kind, "<", (), ()), b"").with_values(known)


def new_messages(kind: int, columns: Mapping[Field, Floats], local: int) -> list[Message]:
    """One message a row, all in one layout, without the columns that are wholly unknown."""
    known = {wanted: values for wanted, values in columns.items() if np.isfinite(values).any()}
    shape = layout(kind, "<", tuple((wanted.number, wanted.size, wanted.base_type) for wanted in known), ())
    pack = struct.Struct("<" + "".join(wanted.code for wanted in known)).pack
    stored = [map(wanted.stored, values.tolist()) for wanted, values in known.items()]
    return [Message(local, shape, pack(*row)) for row in zip(*stored, strict=True)]


@dataclass
class Part:
    """One FIT file of a chain; most chains have only one. Its messages stay bytes until one is asked for."""

    header: bytes
    body: bytearray  # each message's local type and payload, without the definitions
    heads: list[tuple[int, Layout]]  # each local type and layout that is used
    head_of: Ints  # for each message, its place in `heads`
    starts: Ints  # of each message in `body`, and then its end
    unread_bytes: int  # from the first damaged message on
    finished: bool

    def __getitem__(self, index: int) -> Message:
        return self.joined(index, index + 1)

    def joined(self, first: int, stop: int) -> Message:
        """Consecutive messages with one head, as one that `part_bytes` can write."""
        local, shape = self.heads[self.head_of[first]]
        return Message(local, shape, bytes(memoryview(self.body)[self.starts[first] + 1 : self.starts[stop]]))

    def indices(self, *kinds: int) -> Ints:
        return np.flatnonzero(np.array([shape.kind in kinds for _, shape in self.heads], bool)[self.head_of])

    def of_kind(self, *kinds: int) -> list[Message]:
        return [self[index] for index in self.indices(*kinds).tolist()]

    def values(self, indices: Ints, *fields: Field) -> Floats:
        """The first of `fields` that each of these messages has a value for."""
        values = np.full(len(indices), np.nan)
        for wanted in reversed(fields):
            for rows, cells, at in self._cells(indices, wanted):
                known = (stored := cells[at]) != wanted.invalid
                values[rows[known]] = stored[known].astype(float) / wanted.scale + wanted.offset
        return values

    def store(self, indices: Ints, wanted: Field, values: Floats) -> Ints:
        """Set a field that holds these values in range. Gives the places in `indices` of the messages that lack it."""
        lacking = np.ones(len(indices), bool)
        for rows, cells, at in self._cells(indices, wanted):
            cells[at], lacking[rows] = (
                ((values[rows] - wanted.offset) * wanted.scale).round().clip(0, wanted.invalid),
                False,
            )
        return np.flatnonzero(lacking)

    def _cells(self, indices: Ints, wanted: Field) -> Iterator[tuple[Ints, Any, Ints]]:
        """For each byte order: the rows that have a field, the body as that type at any byte, and the field's bytes."""
        for order in "<>":
            places = [shape.place_of(wanted) if shape.order == order else None for _, shape in self.heads]
            if any(places):
                offset = np.array([place.start + 1 if place else 0 for place in places])[self.head_of[indices]]
                rows = np.flatnonzero(offset)
                cells = np.ndarray(
                    max(len(self.body) - wanted.size + 1, 0), order + wanted.code, self.body, strides=(1,)
                )
                yield rows, cells, self.starts[indices[rows]] + offset[rows]

    def edited(self, changed: Mapping[int, Message], ahead: Mapping[int, Sequence[Message]]) -> Iterator[Message]:
        """The messages, with some `changed`, and new ones `ahead` of some."""
        count, new_heads = len(self.head_of), (np.flatnonzero(np.diff(self.head_of)) + 1).tolist()
        cuts = {*range(0, count, _LONGEST_RUN), *new_heads, *ahead, *changed, *(at + 1 for at in changed), count}
        for first, stop in pairwise(sorted(cuts)):
            yield from ahead.get(first, ())
            yield changed[first] if first in changed else self.joined(first, stop)
        yield from ahead.get(count, ())


def read_parts(data: bytes, options: ReadOptions) -> Iterator[Part]:
    start = 0
    while data[start + 8 : start + 12] == b".FIT" and data[start] >= 12:
        body, size = start + data[start], int.from_bytes(data[start + 4 : start + 8], "little")
        # A device that loses power never gets to write the size.
        finished = size > 0 and body + size + 2 <= len(data)
        end = min(body + size, len(data)) if size else len(data)
        reader = _Reader(options)
        stopped = reader.read(data, body, end)
        head_of = np.repeat(np.array(reader.run_heads, np.int32), reader.run_counts)
        starts = offsets_of(np.array([shape.size + 1 for _, shape in reader.heads], np.int64)[head_of])
        yield Part(data[start:body], reader.body, [*reader.heads], head_of, starts, end - stopped, finished)
        start = end + 2


class _Reader:
    """Takes messages a run at a time, since most follow another of their own layout."""

    def __init__(self, options: ReadOptions) -> None:
        self.body, self.heads = bytearray(), dict[tuple[int, Layout], int]()
        self.run_heads, self.run_counts = array("i"), array("i")
        self._options, self._count, self._time_s = options, 0, float(EPOCH_S)

    def read(self, data: bytes, at: int, end: int) -> int:
        """Gives the byte at which it stopped."""
        layouts: dict[int, Layout] = {}
        while at < end:
            head = data[at]
            if head & 0xC0 == 0x40:
                defined, following = _read_definition(data, at, end)
                if defined is None:
                    break
                layouts[head & 0x0F], at = defined, following
                continue
            local = (head >> 5) & 0x03 if head & 0x80 else head & 0x0F
            if local not in layouts or at + (size := 1 + layouts[local].size) > end:
                break
            run = (
                data[at : min(at + _LONGEST_RUN * size, end - size + 1) : size] if head == local else data[at : at + 1]
            )
            count = len(run) - len(run.lstrip(run[:1]))
            message = Message(local, layouts[local], data[at + 1 : at + count * size])
            self._add(self._with_full_time(message, head & 0x1F) if head & 0x80 else message, count)
            at += count * size
        return at

    def _add(self, run: Message, count: int) -> None:
        self._count += count
        self._options.check_points(self._count / _MESSAGES_A_POINT)
        self.body.append(run.local)
        self.body += run.payload
        self.run_heads.append(self.heads.setdefault(run[:2], len(self.heads)))
        self.run_counts.append(count)
        last = run if count == 1 else run._replace(payload=run.payload[len(run.payload) - run.layout.size :])
        if not math.isnan(time_s := last.get(TIMESTAMP)):
            self._time_s = time_s

    def _with_full_time(self, message: Message, low_bits: int) -> Message:
        """Spell out a compressed timestamp, which counts from the one before and so would shift under an insertion."""
        last = int(self._time_s) - EPOCH_S
        return message.with_values({TIMESTAMP: EPOCH_S + last + (low_bits - last) % 32})


def _read_definition(data: bytes, at: int, end: int) -> tuple[Layout | None, int]:
    lists, following = [], at + 5
    for _ in range(2 if data[at] & 0x20 else 1):
        if following >= end or (stop := following + 1 + 3 * data[following]) > end:
            return None, at
        lists.append(tuple(struct.iter_unpack("BBB", data[following + 1 : stop])))
        following = stop
    if data[at + 2] > 1:
        return None, at
    order = "<>"[data[at + 2]]
    (kind,) = struct.unpack_from(f"{order}H", data, at + 3)
    return layout(kind, order, lists[0], lists[1] if len(lists) > 1 else ()), following


def part_bytes(header: bytes, messages: Iterable[Message]) -> bytes:
    """A whole FIT file, with a definition wherever a local type changes its layout."""
    active: dict[int, Layout] = {}
    body = bytearray()
    for local, shape, payload in messages:
        if active.get(local) is not shape:
            active[local] = shape
            body += shape.definition(local)
        body.append(local)
        body += payload
    head = bytes([header[0], max(header[1], _PROTOCOL_2)]) + header[2:4] + struct.pack("<I4s", len(body), b".FIT")
    head += checksum(head) + header[14:] if len(header) >= 14 else header[12:]
    body[:0] = head
    body += checksum(body)
    return bytes(body)


def checksum(data: bytes | bytearray) -> bytes:
    """CRC-16/ARC, of many lanes at once. It is linear, so the lanes' own checksums can be joined."""
    width = math.isqrt(len(data)) // 8 + 1
    lanes = np.frombuffer(bytes(-len(data) % width) + data, np.uint8).reshape(
        -1, width
    )  # zeros in front change nothing
    # The first 512 have no data: they show what passing one lane does to each byte of a checksum.
    table: Any = np.arange(256, dtype=np.uint16)
    crcs: Any = np.concatenate([table, table << 8, np.zeros(len(lanes), np.uint16)])
    for _ in range(8):
        table = (table >> 1) ^ (table & 1) * 0xA001
    for column in lanes.T:
        crcs[512:] ^= column
        crcs = (crcs >> 8) ^ table.take(crcs & 0xFF)
    crc, values = 0, crcs.tolist()
    for own in values[512:]:
        crc = values[crc & 0xFF] ^ values[256 + (crc >> 8)] ^ own
    return crc.to_bytes(2, "little")
