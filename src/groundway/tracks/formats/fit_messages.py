"""FIT at the level of bytes: messages and their layouts, kept as they are unless a field is set.

Decoding libraries give values but can't write them back, and encoders drop what their profile doesn't know.
"""

import math
import struct
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from groundway.core.geo.arrays import Floats
from groundway.tracks.options import ReadOptions

ENUM, SINT8, UINT8, STRING, BYTES, UINT16, SINT32, UINT32 = 0x00, 0x01, 0x02, 0x07, 0x0D, 0x84, 0x85, 0x86
EPOCH_S = 631_065_600  # FIT counts from 1989-12-31
_CODES = {ENUM: "B", SINT8: "b", UINT8: "B", UINT16: "H", SINT32: "i", UINT32: "I"}
_SIZES = {base_type: struct.calcsize(f"<{code}") for base_type, code in _CODES.items()}
_PROTOCOL_2 = 0x20  # the first with developer fields
_NEW_HEADER = struct.pack("<BBHI4sH", 14, _PROTOCOL_2, 2132, 0, b".FIT", 0)

Slot = tuple[int, int, int]  # field number, size, and base type or developer index


class Field(NamedTuple):
    """A field of the FIT profile. Its value is `stored / scale + offset`."""

    number: int
    base_type: int
    scale: float = 1
    offset: float = 0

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
        place = self.places.get(wanted.number)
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


class Columns:
    """Many messages of one kind, read a field at a time."""

    def __init__(self, messages: Sequence[Message]) -> None:
        rows: dict[Layout, list[int]] = {}
        for row, message in enumerate(messages):
            rows.setdefault(message.layout, []).append(row)
        self._count = len(messages)
        self._groups = [
            (shape, np.array(group), np.frombuffer(b"".join(messages[row].payload for row in group), np.uint8))
            for shape, group in rows.items()
        ]

    def values(self, *fields: Field) -> Floats:
        """The first of `fields` that each message has a value for."""
        values = np.full(self._count, np.nan)
        for wanted in reversed(fields):
            for shape, rows, payloads in self._groups:
                if place := shape.place_of(wanted):
                    stored = payloads.reshape(len(rows), -1)[:, place].copy().view(shape.order + wanted.code)[:, 0]
                    known = stored != wanted.invalid
                    values[rows[known]] = stored[known].astype(float) / wanted.scale + wanted.offset
        return values


@dataclass
class Part:
    """One FIT file of a chain; most chains have only one."""

    header: bytes = _NEW_HEADER
    messages: list[Message] = field(default_factory=list)
    unread_bytes: int = 0  # from the first damaged message on
    finished: bool = True

    def of_kind(self, kind: int) -> list[int]:
        return [index for index, message in enumerate(self.messages) if message.layout.kind == kind]


def read_parts(data: bytes, options: ReadOptions) -> Iterator[Part]:
    start = 0
    while data[start + 8 : start + 12] == b".FIT" and data[start] >= 12:
        body, size = start + data[start], int.from_bytes(data[start + 4 : start + 8], "little")
        # A device that loses power never gets to write the size.
        finished = size > 0 and body + size + 2 <= len(data)
        end = min(body + size, len(data)) if size else len(data)
        messages, stopped = _read_messages(data, body, end, options)
        yield Part(data[start:body], messages, end - stopped, finished)
        start = end + 2


def _read_messages(data: bytes, at: int, end: int, options: ReadOptions) -> tuple[list[Message], int]:
    layouts: dict[int, Layout] = {}
    messages: list[Message] = []
    while at < end:
        head = data[at]
        if head & 0xC0 == 0x40:
            defined, following = _read_definition(data, at, end)
            if defined is None:
                break
            layouts[head & 0x0F], at = defined, following
            continue
        local = (head >> 5) & 0x03 if head & 0x80 else head & 0x0F
        if local not in layouts or (following := at + 1 + layouts[local].size) > end:
            break
        options.check_points(len(messages) / 3)
        message = Message(local, layouts[local], data[at + 1 : following])
        messages.append(_with_full_time(message, head & 0x1F, messages) if head & 0x80 else message)
        at = following
    return messages, at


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


def _with_full_time(message: Message, low_bits: int, earlier: Sequence[Message]) -> Message:
    """Spell out a compressed timestamp, which counts from the one before and so would shift under an insertion."""
    times = (other.get(TIMESTAMP) for other in reversed(earlier))
    last = int(next((time for time in times if not math.isnan(time)), EPOCH_S)) - EPOCH_S
    return message.with_values({TIMESTAMP: EPOCH_S + last + (low_bits - last) % 32})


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
    return head + body + checksum(head + body)


def checksum(data: bytes) -> bytes:
    crc, table = 0, _crc_table()
    for byte in data:
        crc = (crc >> 8) ^ table[(crc ^ byte) & 0xFF]
    return crc.to_bytes(2, "little")


@cache
def _crc_table() -> list[int]:
    """CRC-16/ARC."""
    table = list(range(256))
    for _ in range(8):
        table = [(crc >> 1) ^ (0xA001 if crc & 1 else 0) for crc in table]
    return table
