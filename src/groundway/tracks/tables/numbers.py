"""Numbers and coordinates as people write them."""

import math
import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np

from groundway.core.geo.arrays import Floats

_BLANKS = {"", "-", "--", "?", "na", "n/a", "#n/a", "nan", "nat", "null", "none", "nil", "\\n", "<na>"}
_TRUE = {"true", "1", "1.0", "yes", "t", "y", "wahr", "vrai", "verdadero"}
_FALSE = {"false", "0", "0.0", "no", "f", "n", "falsch", "faux", "falso"}
_NUMBER_AND_UNIT = re.compile(r"([-+]?[\d.,]+(?:e[-+]?\d+)?)(?:°|[a-z/]{1,6})?", re.IGNORECASE)
_SUMMARY = re.compile(r"(?:(?:grand )?totals?|sum|summe|gesamt|average|mean|mittelwert|moyenne):?", re.IGNORECASE)
_UNIT = re.compile(r"\(.*\)|\[.*\]|°.?|deg\w*|k?m|met(?:er|re)s|[-–]", re.IGNORECASE)
_COMPASS_WORD = re.compile("NORTH|SOUTH|EAST|WEST")
_PART = r"(\d+(?:\.\d+)?)"
_ANGLE = re.compile(
    rf"""([NSEW-])?\s*{_PART}(?:[°º˚d:\s]\s*(?:{_PART}(?:['′’m:\s]\s*(?:{_PART}\s*(?:"|''|″|”)?)?)?)?)?\s*([NSEW])?"""
)


def is_blank(cell: str) -> bool:
    return cell.strip().lower() in _BLANKS


def is_true(cell: str) -> bool:
    return cell.strip().lower() in _TRUE


def is_flag(cell: str) -> bool:
    return is_true(cell) or is_blank(cell) or cell.strip().lower() in _FALSE


def names_a_summary(cells: Sequence[str]) -> bool:
    return any(_SUMMARY.fullmatch(cell.strip()) for cell in cells)


def is_summary(cells: Sequence[str], lat: float, total: float, count: int) -> bool:
    """Whether a row sums up the `count` rows above, whose latitudes make `total`. A place may be called Total."""
    if not names_a_summary(cells):
        return False
    return math.isnan(lat) or (count > 1 and min(abs(lat - total), abs(lat - total / count)) < 1e-5)


def is_units_row(cells: Sequence[str]) -> bool:
    return not re.search(r"\d", "".join(cells)) and any(_UNIT.fullmatch(cell.strip()) for cell in cells)


def number(cell: str, decimal_mark: str | None = None) -> float:
    """The value of "1 234,5", "1,234.5" or "12 m"; NaN if there is none. `decimal_mark` settles "1,234"."""
    bare = re.sub(r"""[\s'’"=]""", "", unicodedata.normalize("NFKC", cell)).replace("−", "-")
    match = _NUMBER_AND_UNIT.fullmatch(re.sub(r"^\((.+)\)$|^(.+)-$", r"-\1\2", bare))  # as accountants write negatives
    if not match:
        return math.nan
    text = match[1]
    marks = re.findall("[.,]", text)
    if len(set(marks)) == 2 or (
        marks and (len(marks) > 1 or decimal_mark not in (None, marks[0])) and _is_grouped(text)
    ):
        text = text.replace(marks[0], "")
    try:
        return float(text.replace(",", "."))
    except ValueError:
        return math.nan


def _is_grouped(text: str) -> bool:
    return bool(re.fullmatch(r"[-+]?[1-9]\d{0,2}(?:[.,]\d{3})+", text))


def degrees(cell: str) -> float:
    """The value of "60.17", "60,17 N" or "60°10'12\"N"; NaN if there is none."""
    text = _COMPASS_WORD.sub(lambda word: word[0][0], cell.strip().upper())
    match = _ANGLE.fullmatch(text.replace(",", ".").replace("−", "-").replace("D", "d"))
    if not match:
        return number(cell)
    before, whole, minutes, seconds, after = match.groups()
    value = float(whole) + float(minutes or 0) / 60 + float(seconds or 0) / 3600
    return -value if {before, after} & {"S", "W", "-"} else value


def numbers(cells: Sequence[str], parse: Callable[[str], float] = number) -> Floats:
    """A column as floats. Plain cells take the fast way, and only the others go through `parse`."""

    def careful(cell: str) -> float:
        try:
            return float(cell.replace(",", ".") if parse is degrees else cell) if cell else math.nan
        except ValueError:
            return parse(cell)

    try:
        values = np.fromiter(map(float, cells), float, len(cells))
    except ValueError:
        values = np.fromiter(map(careful, cells), float, len(cells))
    return np.where(np.isfinite(values), values, np.nan)


@lru_cache(maxsize=64)
def decimals_of(cell: str) -> int:
    match = re.search(r"[.,](\d+)\D*$", cell)
    return len(match[1]) if match else 0


def degrees_like(sample: str, values: Sequence[float], hemispheres: str, decimal_mark: str) -> list[str]:
    """Angles in the notation of `sample`, to a centimetre or finer. `hemispheres` is "NS" or "EW"."""
    text = sample.strip().replace(",", ".")
    match = _ANGLE.fullmatch(text)
    if match and (match[3] or match[5] or match[1] not in (None, "-")):
        return [_angle_like(match, value, hemispheres).replace(".", decimal_mark) for value in values]
    notation = f".{min(max(decimals_of(text), 7), 9)}f"
    return [format(value, notation).replace(".", decimal_mark) for value in values]


def _angle_like(match: re.Match[str], value: float, hemispheres: str) -> str:
    text = match.string
    minutes, thousandths = divmod(round(abs(value) * 3_600_000), 60_000)
    fields = {2: f"{abs(value):.7f}"}
    if match[4]:
        fields = {2: f"{minutes // 60}", 3: f"{minutes % 60:02}", 4: f"{thousandths / 1000:06.3f}"}
    elif match[3]:
        fields = {2: f"{minutes // 60}", 3: f"{minutes % 60 + thousandths / 60_000:08.5f}"}
    side = 5 if match[5] else 1 if match[1] not in (None, "-") else None
    if side:
        fields[side] = hemispheres[int(value < 0)]
    for group in sorted(fields, reverse=True):
        text = text[: match.start(group)] + fields[group] + text[match.end(group) :]
    return "-" * (value < 0 and not side) + text.lstrip("-")
