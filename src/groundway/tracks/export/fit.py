"""A new FIT activity, with one session for each track."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from groundway.core.errors import InputError
from groundway.tracks.document import Document
from groundway.tracks.export.outline import Outline
from groundway.tracks.formats import fit_profile as fit
from groundway.tracks.formats.fit_messages import (
    ENUM,
    EPOCH_S,
    NEW_HEADER,
    TIMESTAMP,
    UINT16,
    UINT32,
    Field,
    Message,
    Slot,
    new_message,
    new_messages,
    part_bytes,
)

_FILE_TYPE, _MANUFACTURER, _PRODUCT = Field(0, ENUM), Field(1, UINT16), Field(2, UINT16)
_ACTIVITY_FILE, _DEVELOPMENT = 4, 255
_FIRST_LAP, _LAP_COUNT, _MESSAGE_INDEX = Field(25, UINT16), Field(26, UINT16), Field(254, UINT16)
_ACTIVITY_TIMER, _SESSION_COUNT = Field(0, UINT32, 1000), Field(1, UINT16)
_SUMMARY_EVENTS = {fit.LAP: 9, fit.SESSION: 8}
_RECORD_LOCAL = 1


def fit_bytes(outlines: Sequence[Outline], source: Document) -> bytes:
    sessions = sorted((outline.timed("FIT") for outline in outlines), key=lambda outline: outline.log.time_s[0])
    if min(session.log.time_s.min() for session in sessions) < EPOCH_S:
        raise InputError("FIT can't hold times before 1990, and this track has some. Write GPX instead.")
    if any(round(earlier.log.time_s[-1]) >= round(later.log.time_s[0]) for earlier, later in pairwise(sessions)):
        raise InputError("One FIT file can't hold tracks that overlap in time. Write GPX or CSV instead.")
    start_s, end_s = sessions[0].log.time_s[0], sessions[-1].log.time_s[-1]
    mark, declaration = fit.declare_mark([])
    messages = [file_id(_ACTIVITY_FILE, start_s), *declaration]
    for number, session in enumerate(sessions):
        messages += [*_records(session, mark), *_summaries(session, number)]
    timer_s = sum(session.timer_s() for session in sessions)
    totals = {TIMESTAMP: end_s, _ACTIVITY_TIMER: timer_s, _SESSION_COUNT: len(sessions)}
    return part_bytes(NEW_HEADER, [*messages, new_message(fit.ACTIVITY, totals)])


def _records(outline: Outline, mark: Slot) -> Iterator[Message]:
    log = outline.log
    columns = {TIMESTAMP: log.time_s, fit.LAT: log.lat, fit.LON: fit.storable_lon(log.lon)}
    columns |= {fit.ALTITUDES[0]: log.elevation_m, fit.DISTANCE: outline.distances_m()}
    columns |= {fit.SENSOR_FIELDS[sensor][0]: values for sensor, values in outline.sensors().items()}
    records = new_messages(fit.RECORD, columns, _RECORD_LOCAL)
    for rows in outline.segments():
        yield timer_event(log.time_s[rows[0]], fit.STARTED)
        yield from (fit.marked(records[row], mark) if log.filled[row] else records[row] for row in rows)
        yield timer_event(log.time_s[rows[-1]], fit.STOPPED_ALL)


def file_id(file_type: int, time_s: float) -> Message:
    return new_message(
        fit.FILE_ID, {_FILE_TYPE: file_type, _MANUFACTURER: _DEVELOPMENT, _PRODUCT: 0, fit.CREATED: time_s}
    )


def timer_event(time_s: float, event_type: int) -> Message:
    return new_message(fit.EVENT, {TIMESTAMP: time_s, fit.EVENT_NAME: fit.TIMER, fit.EVENT_TYPE: event_type})


def _summaries(outline: Outline, number: int) -> Iterator[Message]:
    (start_s, end_s), distances_m = outline.log.time_s[[0, -1]], outline.distances_m()
    totals = {TIMESTAMP: end_s, _MESSAGE_INDEX: number, fit.START_TIME: start_s, fit.ELAPSED: end_s - start_s}
    totals |= {fit.TIMER_TIME: outline.timer_s(), fit.TOTAL_DISTANCE: distances_m[-1] - distances_m[0]}
    sport = fit.sport_number(outline.sport())
    own = {fit.LAP: {}, fit.SESSION: {fit.SPORT_FIELDS[fit.SESSION]: sport, _FIRST_LAP: number, _LAP_COUNT: 1}}
    for kind, event in _SUMMARY_EVENTS.items():
        yield new_message(kind, totals | {fit.EVENT_NAME: event, fit.EVENT_TYPE: fit.STOPPED} | own[kind])
