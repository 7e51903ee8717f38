"""The few messages and fields of the FIT profile that we read or write, and our own developer field."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from groundway.tracks.formats.fit_messages import (
    BYTES,
    ENUM,
    EPOCH_S,
    SINT8,
    SINT32,
    STRING,
    UINT8,
    UINT16,
    UINT32,
    Field,
    Message,
    Slot,
    new_message,
)

FILE_ID, SPORT, SESSION, LAP, RECORD, EVENT, COURSE, COURSE_POINT, ACTIVITY = 0, 12, 18, 19, 20, 21, 31, 32, 34
GPS_METADATA, TIME_CORRELATION, FIELD_DESCRIPTION, DEVELOPER = 160, 162, 206, 207
FIRST_DATE_S = EPOCH_S + 0x10000000  # a smaller timestamp counts from when the device was switched on
SYSTEM_TIME, CREATED, GPS_TIME = (Field(number, UINT32, offset=EPOCH_S) for number in (1, 4, 6))

_PER_DEGREE = 2**31 / 180
LAT, LON = Field(0, SINT32, _PER_DEGREE), Field(1, SINT32, _PER_DEGREE)
ALTITUDES = Field(78, UINT32, 5, -500), Field(2, UINT16, 5, -500)
DISTANCE = Field(5, UINT32, 100)
ACCURACY = Field(31, UINT8)
SENSOR_FIELDS = {
    "heart_rate": (Field(3, UINT8),),
    "cadence": (Field(4, UINT8),),
    "power": (Field(7, UINT16),),
    "temperature": (Field(13, SINT8),),
    "speed_m_s": (Field(73, UINT32, 1000), Field(6, UINT16, 1000)),
}

EVENT_NAME, EVENT_TYPE, TIMER_TRIGGER = Field(0, ENUM), Field(1, ENUM), Field(3, UINT32)
TIMER, AUTOMATIC = 0, 1
STARTED, STOPPED, STOPPED_ALL, STOPPED_AND_DISABLED = 0, 1, 4, 9
STOPS = (STOPPED, STOPPED_ALL, 8, STOPPED_AND_DISABLED)

START_TIME, ELAPSED, TIMER_TIME = Field(2, UINT32, offset=EPOCH_S), Field(7, UINT32, 1000), Field(8, UINT32, 1000)
TOTAL_DISTANCE = Field(9, UINT32, 100)
AVERAGE_SPEEDS = {
    LAP: (Field(13, UINT16, 1000), Field(110, UINT32, 1000)),
    SESSION: (Field(14, UINT16, 1000), Field(124, UINT32, 1000)),
}
SPORT_FIELDS = {SESSION: Field(5, ENUM), SPORT: Field(0, ENUM), COURSE: Field(4, ENUM)}
COURSE_NAME, POINT_NAME = 5, 6
POINT_LAT, POINT_LON = Field(2, SINT32, _PER_DEGREE), Field(3, SINT32, _PER_DEGREE)
SPORTS = {
    1: "running",
    2: "cycling",
    5: "swimming",
    11: "walking",
    12: "cross_country_skiing",
    13: "alpine_skiing",
    14: "snowboarding",
    15: "rowing",
    16: "mountaineering",
    17: "hiking",
    19: "paddling",
    20: "flying",
    21: "e_biking",
    22: "motorcycling",
    23: "boating",
    24: "driving",
    25: "golf",
    26: "hang_gliding",
    27: "horseback_riding",
    30: "inline_skating",
    32: "sailing",
    35: "snowshoeing",
    37: "stand_up_paddleboarding",
    38: "surfing",
    41: "kayaking",
    42: "rafting",
    43: "windsurfing",
    44: "kitesurfing",
}

_MARK_NAME = "groundway_filled"
_APPLICATION_ID = b"groundway.fill.1"
_DESCRIBED_INDEX, _DESCRIBED_NUMBER, _DESCRIBED_TYPE, _DESCRIBED_NAME = *(Field(at, UINT8) for at in range(3)), 3
_DEVELOPER_INDEX = Field(3, UINT8)


def sport_number(sport: str) -> int:
    return next((number for number, name in SPORTS.items() if name == sport), 0)


def storable_lon(lon: Any) -> Any:
    """180° east has no code of its own: it is 180° west."""
    return np.where(lon > 179.9999998, -180.0, lon)


def find_mark(descriptions: Sequence[Message]) -> Slot | None:
    """The developer field that marks filled records, if an earlier run declared it."""
    for message in descriptions:
        if message.text(_DESCRIBED_NAME) == _MARK_NAME:
            number, index = np.nan_to_num([message.get(_DESCRIBED_NUMBER), message.get(_DESCRIBED_INDEX)])
            return int(number), 1, int(index)
    return None


def declare_mark(developers: Sequence[Message]) -> tuple[Slot, list[Message]]:
    """A developer field that none of the file's `developers` uses, and the two messages that declare it."""
    used = {message.get(_DEVELOPER_INDEX) for message in developers}
    index = next(index for index in range(len(used) + 1) if index not in used)
    developer = new_message(DEVELOPER, {_DEVELOPER_INDEX: index}).with_bytes((1, 16, BYTES), _APPLICATION_ID)
    description = new_message(
        FIELD_DESCRIPTION, {_DESCRIBED_INDEX: index, _DESCRIBED_NUMBER: 0, _DESCRIBED_TYPE: UINT8}
    )
    name = f"{_MARK_NAME}\0".encode()
    return (0, 1, index), [developer, description.with_bytes((_DESCRIBED_NAME, len(name), STRING), name)]


def marked(message: Message, mark: Slot) -> Message:
    return message.with_bytes(mark, b"\x01", developer=True)


def mark_field(mark: Slot) -> Field:
    return Field(mark[0], UINT8, developer=mark[2])
