"""What a user can say to settle a file that is ambiguous."""

import re
from dataclasses import dataclass
from datetime import timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

from groundway.core.errors import InputError, LimitError

DATE_ORDERS = ("dmy", "mdy", "ymd")
TIME_UNITS = ("s", "ms", "us", "ns", "excel")
_CELLS_A_POINT = 30
_OFFSET = re.compile(r"(?:UTC|GMT)?\s*([-+])([01]?\d)(?::?([0-5]\d))?", re.IGNORECASE)


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """How to read a file. Columns go by name, or number from 1."""

    lat_column: str | None = None
    lon_column: str | None = None
    time_column: str | None = None  # "DATE,TIME" for two columns; "none" to read no times
    id_column: str | None = None  # several as "A,B"; "none" for a single track
    date_order: str | None = None  # one of DATE_ORDERS
    time_unit: str | None = None  # of times written as plain numbers: one of TIME_UNITS
    timezone: str | None = None  # of times that name none, as "Europe/Helsinki" or "+02:00"; UTC by default
    swap_axes: bool = False  # the file has longitudes where latitudes belong
    encoding: str | None = None
    max_bytes: int = 1_000_000_000  # on disk and unpacked; a week at 1 Hz is 30 MB of CSV, or 170 MB of TCX
    max_points: int = 10_000_000

    def __post_init__(self) -> None:
        for setting, choices in (("date_order", DATE_ORDERS), ("time_unit", TIME_UNITS)):
            if (value := getattr(self, setting)) not in (None, *choices):
                raise InputError(f"Unknown `{setting}` {value!r}. Choose one of: {', '.join(choices)}.")
        try:
            "a".encode(self.encoding or "utf-8")
        except LookupError:
            raise InputError(f"Unknown `encoding` {self.encoding!r}. Give a name such as cp1251.") from None
        self.zone()

    def check_points(self, count: float) -> None:
        if count > self.max_points:
            raise LimitError(
                f"It holds more than the limit of {self.max_points:,} points. Split it into smaller files."
            )

    def check_table(self, rows: int, columns: int) -> None:
        self.check_points(rows)
        if rows * columns > (most := self.max_points * _CELLS_A_POINT):
            raise LimitError(f"It has more cells than the limit of {most:,}. Remove some columns, or split it.")

    def zone(self) -> tzinfo | None:
        if self.timezone is None:
            return None
        if (offset_s := utc_offset_s(self.timezone)) is not None:
            return timezone(timedelta(seconds=offset_s))
        try:
            return ZoneInfo(self.timezone)
        except (KeyError, ValueError, OSError):
            raise InputError(
                f"Unknown `timezone` {self.timezone!r}. Give a name such as Europe/Helsinki, or an offset: +02:00."
            ) from None


def utc_offset_s(text: str) -> int | None:
    """The offset that `text` spells as Z, UTC, +02:00 or GMT-5; None for anything else."""
    if text.upper() in ("Z", "UTC", "GMT"):
        return 0
    match = _OFFSET.fullmatch(text)
    return int(f"{match[1]}1") * (int(match[2]) * 3600 + int(match[3] or 0) * 60) if match else None
