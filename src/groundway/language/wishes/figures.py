"""The figures in a wish: a detour, a length and a time."""

import re
from typing import NamedTuple

from groundway.core.errors import InputError
from groundway.core.text import folded
from groundway.language.reading.parsing.numerals import NUMBER_WORDS, spelled_number

_AT_MOST = r"(?:(?:no|not) (?:more|longer) than |at most |up to |max(?:imum)? |within |even if |less than |under )"
_NUMBER = r"(\d+(?:[.,]\d+)?)"
_PERCENT = re.compile(
    rf"{_AT_MOST}?(?:a )?(?:detour (?:of )?{_AT_MOST}?)?{_NUMBER} ?(?:%|per ?cent)"
    r"(?: (longer|further|farther|more|extra|detour|m[aá]s|de plus|umweg|länger)\b|(?= *(?:[,;.]|$)))",
    re.IGNORECASE,
)
_TIMES = re.compile(
    rf"{_AT_MOST}?(?:detour (?:of )?{_AT_MOST}?(\d(?:[.,]\d+)?)\b(?![.,]\d| ?k?m)"
    rf"|{_NUMBER} ?(?:x|times) as (?:long|far)|twice as (?:long|far))",
    re.IGNORECASE,
)
_FRACTIONS = {"half": 0.5, "quarter": 0.25, "three quarters": 0.75}
_NUMBER_WORD = f"(?:{'|'.join(NUMBER_WORDS)})"
_SPELLED = rf"(?:a )?{_NUMBER_WORD}(?:[ -](?:and )?{_NUMBER_WORD}){{0,6}}|an?"
_METRES = {"k|km|kms|kil[oó]m[eè]t(?:er|re|ro)s?": 1000, "m|m[eè]t(?:ers?|res?|ros)": 1, "mi|miles?": 1609.344}
_METRES |= {"marathon": 42_195}
_MINUTES = {"min|mins|minut(?:es?|os?|en)": 1, "h|hrs?|hours?|hour['’]s|horas?|heures?|stunden?": 60}
# "Within 200 m of the sea", "500 m longer" and "a bench every 500 m" say nothing of the whole route.
_EXTENT = re.compile(
    rf"(?P<part>\b(?:every|each|after|first|last|detour of) {_AT_MOST}?)?(?P<at_most>{_AT_MOST})?(?<![\w.,])"
    rf"(?:(?P<digits>\d{{1,3}}(?:[, ]\d{{3}})+(?= ?m\b)|\d{{1,9}}(?:[.,]\d+)?)[ -]?"
    rf"|(?:an? )?(?P<fraction>{'|'.join(_FRACTIONS)})(?: of)?(?: an?)?[ -]|(?P<spelled>{_SPELLED})[ -])"
    r"(?P<and_a_half>and[ -]a[ -]half[ -])?"
    rf"(?P<unit>{'|'.join([*_METRES, *_MINUTES])})\b(?P<half> and a half\b)?"
    r"(?P<other> (?:of (?!\w+ing\b)|of climb|from|away|longer|further|farther|more|extra|detour|climb|ascent))?",
    re.IGNORECASE,
)


class Extent(NamedTuple):
    """How long a whole route should be, in metres or in minutes."""

    length_m: float | None = None
    minutes: float | None = None
    at_most: bool = False


def take_detour(wish: str) -> tuple[str, float | None]:
    """The wish without its detour, and that as a multiple of the shortest route."""
    if found := next(filter(_is_detour, _PERCENT.finditer(wish)), None):
        return _without(found), round(1 + float(found[1].replace(",", ".")) / 100, 4)
    if found := _TIMES.search(wish):
        return _without(found), float((found[1] or found[2] or "2").replace(",", "."))
    return wish, None


def take_extent(wish: str) -> tuple[str, Extent | None]:
    """The wish without its length or time, and that."""
    found = next((each for each in _EXTENT.finditer(wish) if _is_whole_route(each)), None)
    if found is None:
        return wish, None
    count = _count(found) + 0.5 * bool(found["half"] or found["and_a_half"])
    length_m, minutes = (
        next((count * size for unit, size in sizes.items() if re.fullmatch(unit, found["unit"], re.I)), None)
        for sizes in (_METRES, _MINUTES)
    )
    return _without(found, " "), Extent(length_m, minutes, bool(found["at_most"]))


def length_of(text: str) -> float:
    """The metres of "5000", "10km" or "3 miles"."""
    rest, extent = take_extent(f"{text.strip()} m" if text.strip()[-1:].isdigit() else text)
    if rest.strip() or extent is None or extent.length_m is None:
        raise InputError(f"{text[:40]!r} is not a length. Give `length_m` in metres, or as in 10km or 3mi.")
    return extent.length_m


def _count(extent: re.Match[str]) -> float:
    if extent["digits"]:
        return float(re.sub(r"[, ](?=\d{3}\b)", "", extent["digits"]).replace(",", "."))
    if extent["fraction"]:
        return _FRACTIONS[folded(extent["fraction"])]
    words = re.split("[ -]", folded(extent["spelled"]))
    # The number is the longest that the words end with: "a five-minute walk", "one two-hour walk".
    endings = ((spelled_number(words[first:]), len(words) - first) for first in range(len(words)))
    return next((number["value"] for (number, used), length in endings if used == length), 1)


def _is_detour(percent: re.Match[str]) -> bool:
    """A detour is "up to 20%" or "cafés, 20%", but not "paved 100%"."""
    is_alone = percent.string[: percent.start()].rstrip()[-1:] in ",;."
    return is_alone or bool(percent[2]) or not percent[0][0].isdigit()


def _is_whole_route(extent: re.Match[str]) -> bool:
    """Not a part of it, nor a name in quotes or capitals, as in "Seven Mile Beach"."""
    is_name = extent.string.count('"', 0, extent.start()) % 2 or (extent["unit"].istitle() and extent.start() > 0)
    return not (extent["part"] or extent["other"] or is_name)


def _without(found: re.Match[str], gap: str = ";") -> str:
    return f"{found.string[: found.start()]}{gap}{found.string[found.end() :]}"
