"""FIT activities and courses. Every message comes back, known or not; a multisport file gives a track a session."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise

import numpy as np

from groundway.core.geo.arrays import Floats, Ints
from groundway.tracks.document import Chunks, Document, Readings, Waypoint
from groundway.tracks.formats import fit_profile as fit
from groundway.tracks.formats.fit_messages import (
    TIMESTAMP,
    Field,
    Message,
    Part,
    Slot,
    checksum,
    new_message,
    part_bytes,
    read_parts,
)
from groundway.tracks.log import Log, carried_forward, make_log
from groundway.tracks.odometer import Totals
from groundway.tracks.options import ReadOptions
from groundway.tracks.repair import Repair

_LONGEST_CUT_BYTES = 1024  # more than this can't be one half-written message


class Fit(Document):
    def __init__(self, data: bytes, options: ReadOptions) -> None:
        super().__init__()
        self._data, self._parts = data, list(read_parts(data, options))
        self._part_of: list[Part] = []  # of each log, whose `rows` are messages of that part
        self._lags_s: list[float] = []  # of each part
        for part in self._parts:
            self._read_part(part)
        self._sound = all(part.finished and not part.unread_bytes for part in self._parts)
        if (unread := sum(part.unread_bytes for part in self._parts)) > _LONGEST_CUT_BYTES:
            self.notes.append(f"The file is damaged: {unread:,} bytes could not be read, and are left out.")
        elif not self._sound:
            self.notes.append("The file is cut off. It was read up to its last whole record.")
        elif checksum(data) != b"\0\0":
            self._sound = False
            self.notes.append("The file's checksum is wrong, so some of its values may be too.")

    def _read_part(self, part: Part) -> None:
        indices, mark = part.indices(fit.RECORD), fit.find_mark(part.of_kind(fit.FIELD_DESCRIPTION))
        column = partial(part.values, indices)
        stamps_s, lag_s = column(TIMESTAMP), _stated_lag_s(part)
        if not lag_s and (lag_s := _lag_by_creation_s(part, stamps_s)):
            self.notes.append(
                "Its times count from when the device was switched on. They were dated by the file's creation."
            )
        self._lags_s.append(lag_s)
        time_s = _dated(stamps_s, lag_s)
        if (time_s < fit.FIRST_DATE_S).any():
            self.notes.append("Its times count from when the device was switched on, so their date means nothing.")
        whole = make_log(
            column(fit.LAT),
            column(fit.LON),
            time_s=time_s,
            elevation_m=column(*fit.ALTITUDES),
            odometer_m=column(fit.DISTANCE),
            segment=_segments(part, indices, stamps_s),
            filled=mark is not None and column(fit.mark_field(mark)) == 1,
            accuracy_m=column(fit.ACCURACY),
        )
        name = next((course.text(fit.COURSE_NAME) for course in part.of_kind(fit.COURSE)), None)
        for span, sport in _sessions(part, stamps_s):
            self.add(whole.part(span, name=name, sport=sport), indices[span])
            self._part_of.append(part)

    def readings(self) -> list[Readings]:
        return [
            {name: part.values(rows, *fields) for name, fields in fit.SENSOR_FIELDS.items()}
            for part, rows in zip(self._part_of, self.rows, strict=True)
        ]

    def waypoints(self) -> list[Waypoint]:
        points = [point for part in self._parts for point in part.of_kind(fit.COURSE_POINT)]
        return [Waypoint(at.get(fit.POINT_LAT), at.get(fit.POINT_LON), at.text(fit.POINT_NAME)) for at in points]

    def rewrite(self, repairs: Sequence[Repair]) -> Chunks:
        if self._sound and not any(repair.changes_anything for repair in repairs):
            return [self._data]
        logs = list(zip(self._part_of, self.rows, repairs, strict=True))
        return (
            part_bytes(part.header, _repaired(part, lag_s, [(at, new) for owner, at, new in logs if owner is part]))
            for part, lag_s in zip(self._parts, self._lags_s, strict=True)
        )


def _stated_lag_s(part: Part) -> float:
    """How far the count since power-on is behind the real time, as cameras record it. 0 if the file doesn't say."""
    for kind, real, counted in (
        (fit.TIME_CORRELATION, TIMESTAMP, fit.SYSTEM_TIME),
        (fit.GPS_METADATA, fit.GPS_TIME, TIMESTAMP),
    ):
        real_s, counted_s = (part.values(part.indices(kind), clock) for clock in (real, counted))
        if len(lags_s := (real_s - counted_s)[(real_s >= fit.FIRST_DATE_S) & (counted_s < fit.FIRST_DATE_S)]):
            return float(lags_s[0])
    return 0.0


def _lag_by_creation_s(part: Part, stamps_s: Floats) -> float:
    """Where no record has a date, the first is taken to be as old as the file."""
    created_s = part.values(part.indices(fit.FILE_ID), fit.CREATED)
    counted_s, created_s = stamps_s[stamps_s < fit.FIRST_DATE_S], created_s[created_s >= fit.FIRST_DATE_S]
    if not len(counted_s) or not len(created_s) or (stamps_s >= fit.FIRST_DATE_S).any():
        return 0.0
    return float(created_s[0] - counted_s.min())


def _dated(stamps_s: Floats, lag_s: float) -> Floats:
    """Real times. A count since power-on among real dates, with nothing to relate the two, is no time."""
    counted = stamps_s < fit.FIRST_DATE_S
    unrelated = not lag_s and (stamps_s >= fit.FIRST_DATE_S).any()
    return np.where(counted, np.nan if unrelated else stamps_s + lag_s, stamps_s)


def _segments(part: Part, records: Ints, time_s: Floats) -> Ints:
    """A number that rises where the user stopped the timer. Auto-pause doesn't count: a tunnel sets it off."""
    breaks, all_timed = [], np.isfinite(time_s).all()
    for index in part.indices(fit.EVENT).tolist():
        event = part[index]
        stop = event.get(fit.EVENT_NAME) == fit.TIMER and event.get(fit.EVENT_TYPE) in fit.STOPS
        if stop and event.get(fit.TIMER_TRIGGER) != fit.AUTOMATIC:
            # By time where there is one, since some writers put all events first or last.
            timed = np.isfinite(event.get(TIMESTAMP)) and all_timed
            breaks.append(
                np.searchsorted(time_s, event.get(TIMESTAMP), "right") if timed else np.searchsorted(records, index)
            )
    return np.searchsorted(sorted(breaks), np.arange(len(records)), "right")


def _sessions(part: Part, time_s: Floats) -> list[tuple[slice, str | None]]:
    """The records and the sport of each session."""

    def sport_of(message: Message) -> str | None:
        number = message.get(fit.SPORT_FIELDS[message.layout.kind])
        return None if np.isnan(number) else fit.SPORTS.get(int(number))

    sessions = part.of_kind(fit.SESSION)
    starts = np.array([session.get(fit.START_TIME) for session in sessions])
    if len(sessions) > 1 and (np.diff(starts) > 0).all():
        edges = [0, *np.searchsorted(carried_forward(time_s), starts[1:]), len(time_s)]
        return [(slice(*span), sport_of(session)) for span, session in zip(pairwise(edges), sessions, strict=True)]
    sports = map(sport_of, part.of_kind(*fit.SPORT_FIELDS))
    return [(slice(None), next(filter(None, sports), None))]


def _repaired(part: Part, lag_s: float, repairs: Sequence[tuple[Ints, Repair]]) -> Iterator[Message]:
    part = replace(part, body=part.body.copy())
    changed: dict[int, Message] = {}
    ahead: dict[int, list[Message]] = defaultdict(list)  # new messages, by the old one that they go ahead of
    mark = fit.find_mark(part.of_kind(fit.FIELD_DESCRIPTION))
    if mark is None:
        mark, declaration = fit.declare_mark(part.of_kind(fit.DEVELOPER))
        if any(repair.changes_anything for _, repair in repairs):
            ahead[part.indices(fit.RECORD)[0]] = declaration
    for (indices, repair), odometer_m in zip(repairs, _odometers([repair for _, repair in repairs]), strict=True):
        counts_m = odometer_m[~repair.new]
        recounted = np.flatnonzero(_differs(counts_m, repair.before.odometer_m))
        for record in recounted[part.store(indices[recounted], fit.DISTANCE, counts_m[recounted])]:
            changed[indices[record]] = part[indices[record]].with_values({fit.DISTANCE: counts_m[record]})
        for record, row in repair.placed_rows():
            changed[indices[record]] = _placed(changed.get(indices[record]) or part[indices[record]], repair, row, mark)
        for record, run in repair.new_runs():
            like, place = part[indices[record]], indices[record] + 1
            for row in run:
                stamp_s = repair.after.time_s[row] - lag_s * (like.get(TIMESTAMP) < fit.FIRST_DATE_S)
                while place < indices[record + 1] and not part[place].get(TIMESTAMP) > stamp_s:
                    place += 1
                values = {TIMESTAMP: stamp_s, fit.DISTANCE: odometer_m[row]}
                ahead[place].append(_new_record(like, repair.after, row, values, mark))
        if repair.changes_anything:
            totals = Totals(repair.before, repair.after)
            for kind in (fit.LAP, fit.SESSION):
                summaries = {index: changed.get(index) or part[index] for index in part.indices(kind).tolist()}
                changed.update(_corrected(summaries, totals, lag_s))
    return part.edited(changed, ahead)


def _differs(new: Floats, old: Floats) -> Floats:
    return np.where(np.isnan(old), np.isfinite(new), new != old)


def _odometers(repairs: Sequence[Repair]) -> list[Floats]:
    """Each session's distances. Where the count runs on from one session to the next, so does the correction."""
    odometers, last_m, carried_m = [], np.inf, 0.0
    for repair in repairs:
        old = carried_forward(repair.before.odometer_m)
        odometers.append(repair.after.odometer_m + (carried_m if len(old) and old[0] >= last_m else 0.0))
        if np.isfinite(old).any():
            last_m, carried_m = old[-1], carried_forward(odometers[-1])[-1] - old[-1]
    return odometers


def _position(log: Log, row: int) -> dict[Field, float]:
    return {fit.LAT: log.lat[row], fit.LON: float(fit.storable_lon(log.lon[row]))}


def _altitudes(like: Message, elevation_m: float) -> dict[Field, float]:
    used = [altitude for altitude in fit.ALTITUDES if like.layout.place_of(altitude)]
    return dict.fromkeys(used or fit.ALTITUDES[1:], elevation_m)


def _placed(record: Message, repair: Repair, row: int, mark: Slot) -> Message:
    heights = _altitudes(record, repair.after.elevation_m[row]) if repair.gained_elevation(row) else {}
    return fit.marked(record.with_values(_position(repair.after, row) | heights), mark)


def _new_record(like: Message, log: Log, row: int, values: dict[Field, float], mark: Slot) -> Message:
    values = values | _position(log, row) | _altitudes(like, log.elevation_m[row])
    return fit.marked(new_message(fit.RECORD, values, like.local), mark)


def _corrected(summaries: dict[int, Message], totals: Totals, lag_s: float) -> Iterator[tuple[int, Message]]:
    starts = _dated(np.array([summary.get(fit.START_TIME) for summary in summaries.values()]), lag_s)
    for (index, summary), start_s in zip(summaries.items(), starts.tolist(), strict=True):
        end_s = starts.min(where=starts > start_s, initial=np.inf)
        old_m = summary.get(fit.TOTAL_DISTANCE)
        if np.isnan(old_m) or (new_m := totals.corrected_m(old_m, start_s, end_s)) == old_m:
            continue
        values = {fit.TOTAL_DISTANCE: new_m}
        if old_m and not totals.bridges_pause(start_s, end_s):
            speeds = {speed: summary.get(speed) for speed in fit.AVERAGE_SPEEDS[summary.layout.kind]}
            values |= {speed: value * new_m / old_m for speed, value in speeds.items() if np.isfinite(value)}
        yield index, summary.with_values(values)
