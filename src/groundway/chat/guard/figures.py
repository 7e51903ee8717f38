"""The figures in a sentence of any language, and whether the facts hold them."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

from groundway.chat.guard.languages import Language
from groundway.core.text import folded
from groundway.facts.amounts import ROUNDING

Unit = Literal["metres", "minutes", "clock", "share", "area", "count"]

_EXACT_BELOW = 100  # a smaller count is not rounded
_UNITS: tuple[tuple[str, Unit, float], ...] = (
    (r"km2|square kilom|平方公里", "area", 1e6),
    (r"m2|square met|metros cuadrados|metres carres|quadratmeter|平方米", "area", 1),
    (r"km\b|kilom|quilom|chilom|км|километ|公里|千米|キロ|킬로", "metres", 1000),
    (r"miles?\b|millas?\b|meilen?\b", "metres", 1609.344),
    (r"f(?:ee|oo)?t\b", "metres", 0.3048),
    (r"(?:geh)?min(?:s?\b|uu?t)|мин|分|분|دق|phut|dakika|λεπτ", "minutes", 1),
    (r"m(?![a-z])|met(?:er|re|ri|ros)|м\b|метр|米|メートル|미터|متر|μετρ", "metres", 1),
    (r"hours?\b|horas?\b|heures?\b|stunden?\b|ore\b|小时|時間", "clock", 60),
    (r"%|per ?cent|por ?c|pour ?cent|prozent", "share", 1),
    ("", "count", 1),
)
_NUMBER = re.compile(
    r"(?P<hour>\b\d{1,2})"
    r"(?:[:h](?P<minute>\d\d)|\.(?P<dotted>\d\d)(?= ?(?:[ap]\.?m\b|uhr))|(?= ?(?:[ap]\.?m\b|uhr|h\b)))"
    r"(?: ?(?P<half>[ap])\.?m\b)?"
    r"|(?<!\d)(?<!\bm)(?<!\bkm)(?P<digits>\d{1,3}(?:[,. ]\d{3})+(?!\d)|\d+(?:[.,]\d+)?)"
    r"|(?P<han>[二两三四五六七八九十百千][〇零一二两三四五六七八九十百千]*)"
    r"|(?P<word>[a-z]+)"
)
_VAGUE_NUMBERS = {"a": 1, "an": 1, "one": 1, "un": 1, "una": 1, "une": 1, "einen": 1, "couple": 2}
_TO_NEXT_NUMBER = re.compile(r" ?(?:-|–|to|a|bis|or|o|ou) ?\d+(?:[.,]\d+)?")


@dataclass(frozen=True)
class Figure:
    value: float
    unit: Unit
    step: float = 0.0  # the last place that was written

    def matches(self, fact: "Figure", speed_m_min: float) -> bool:
        if (self.unit, fact.unit) == ("minutes", "metres"):
            return abs(self.value - fact.value / speed_m_min) < 1
        if self.unit != fact.unit:
            return False
        miss = abs(self.value - fact.value)
        if self.unit in ("clock", "minutes") or (self.unit == "count" and fact.value < _EXACT_BELOW):
            return miss <= self.step / 2 if self.step < 1 else miss == 0
        return miss <= fact.value * ROUNDING or miss <= min(self.step / 2, fact.value * 2 * ROUNDING)


def figures_in(text: str, language: Language) -> Iterator[Figure]:
    text, words = folded(text), language.number_words
    last_end, spelled = -2, 0.0
    for found in _NUMBER.finditer(text):
        if found["hour"]:
            hour = int(found["hour"]) % 12 + 12 * (found["half"] == "p") if found["half"] else int(found["hour"]) % 24
            yield Figure(hour * 60 + int(found["minute"] or found["dotted"] or 0), "clock")
        elif found["digits"]:
            yield _with_unit(*_digits(found["digits"]), text[found.end() :])
        elif found["han"]:
            yield _with_unit(
                _compound(map(unicodedata.numeric, found["han"].replace("两", "二"))), 1, text[found.end() :]
            )
        elif found["word"] == "one" and found.start() - last_end <= 1:
            continue
        elif value := words.get(found["word"]) or _before_a_unit(found["word"], text[found.end() :]):
            # "twenty-five" and "two hundred" are one figure each.
            spelled = _compound([spelled, value]) if found.start() - last_end <= 1 else value
            last_end, following = found.end(), re.match(r"[ -](\w+)", text[found.end() :])
            if following and following[1] == "one":
                yield _with_unit(spelled + 1, 1, text[found.end() + following.end() :])
            elif not (following and following[1] in words):
                yield _with_unit(spelled, 1, text[found.end() :])


def _before_a_unit(word: str, rest: str) -> int:
    """ "A mile" is a figure, and "a bank" and "the nearest one" are none."""
    value = _VAGUE_NUMBERS.get(word, 0)
    return value if value and _with_unit(1, 1, rest).unit != "count" else 0


def _compound(values: Iterable[float]) -> float:
    total = group = 0.0
    for value in values:
        if value >= 10 and 0 < group < value:
            total, group = total + group * value, 0
        else:
            total, group = total + group, value
    return total + group


def _digits(written: str) -> tuple[float, float]:
    """The value, and its last written place. Three digits after a mark are thousands, whichever the mark."""
    if re.fullmatch(r"[^0]\d{0,2}(?:[,. ]\d{3})+", written):
        written = re.sub(r"\D", "", written)
    whole, _, decimals = re.sub(r"[, ]", ".", written).partition(".")
    decimals = decimals.replace(".", "")
    step = 10.0 ** -len(decimals) if decimals else 10.0 ** min(len(whole) - len(whole.rstrip("0")), 9)
    return float(f"{whole}.{decimals}0"), step


def _with_unit(value: float, step: float, rest: str) -> Figure:
    if upper := _TO_NEXT_NUMBER.match(rest):  # "5 to 7 minutes"
        rest = rest[upper.end() :]
    rest = rest.lstrip(" -").removeprefix("of ")
    _, unit, size = next(each for each in _UNITS if re.match(each[0], rest))
    return Figure(value * size, unit, step * size)
