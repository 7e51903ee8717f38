"""What a file itself says about the quality of each fix, as a likely error in metres."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np

from groundway.core.geo.arrays import Floats
from groundway.tracks.tables.numbers import numbers
from groundway.tracks.tables.sensors import plain

METRES_PER_HDOP = 5.0  # the usual range error of a receiver without corrections
_UNITS_M = {"mm": 0.001, "cm": 0.01, "ft": 0.3048, "feet": 0.3048}
_OF_THE_FIX = "(?:gps|gnss|location|position|pos|fix)?"
_KINDS = re.compile(
    rf"{_OF_THE_FIX}(?:"
    r"(?P<accuracy>(?:h|horizontal|horiz)?(?:accuracy|accuracies|acc)(?:horizontal)?|eph|e?hpe|genauigkeit|precision|precisione)"
    r"(?:in)?(?P<unit>mm|cm|ft|feet|m|meters|metres)?"
    r"|(?P<hdop>hdops?)|(?P<flag>(?:is|has)?(?:valid[eoa]?|validity|gultig|fix|fixtype|fixquality))"
    r"|(?P<status>status|signal)|(?P<satellites>(?:num|n)?(?:sats?|satellites)(?:used|count)?))"
)
# A status is as often the engine's or the job's, so only these words count in one.
_NO_FIX = {"v", "void", "nofix", "invalid", "nogps", "nosignal", "lost"}
_DENIALS = _NO_FIX | {"none", "false", "0", "00", "no", "n", "f", "falsch", "faux", "falso", "nein", "non"}


@lru_cache(maxsize=1024)
def is_rating(name: str) -> bool:
    return bool(_KINDS.fullmatch(plain(name)))


def rated_accuracy_m(columns: Iterable[tuple[str, Sequence[str]]], count: int) -> Floats:
    """The accuracy that named columns give, or else their HDOP's. NaN without either, and infinity if invalid."""
    stated_m, diluted_m, invalid = np.full(count, np.nan), np.full(count, np.nan), np.zeros(count, bool)
    unseen = invalid.copy()
    for name, cells in columns:
        if not (kind := _KINDS.fullmatch(plain(name))):
            continue
        if kind["flag"] or kind["status"]:
            denials = {cell for cell in set(cells) if plain(cell) in (_DENIALS if kind["flag"] else _NO_FIX)}
            invalid |= np.fromiter(map(denials.__contains__, cells), bool, count)
        elif kind["satellites"]:
            unseen = numbers(cells) == 0
        elif kind["hdop"]:
            diluted_m = numbers(cells) * METRES_PER_HDOP
        elif not (((values := numbers(cells)) < 0) & (values != -1)).any():  # else "acc" is an acceleration
            stated_m = np.fmax(stated_m, values * _UNITS_M.get(kind["unit"], 1.0))
            invalid |= values == -1  # as iOS marks a fix
    error_m = np.where(stated_m > 0, stated_m, np.where(diluted_m > 0, diluted_m, np.nan))
    # A phone may place itself well by Wi-Fi, and then says how well. Mostly zeros mean that nothing counts satellites.
    return np.where(invalid | (unseen & ~(stated_m > 0) & (unseen.sum() < count / 2)), np.inf, error_m)
