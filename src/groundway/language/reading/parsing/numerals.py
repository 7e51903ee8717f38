"""Numbers, ordinals and clock times, in digits or spelled out."""

import re
from collections.abc import Iterator, Sequence

from groundway.language.reading.parsing.meaning import Meaning, Part

_SMALL = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen \
seventeen eighteen nineteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth".split()  # noqa: SIM905
_WORDS = {word: value for value, word in enumerate(_SMALL.split())} | {
    word: 20 + 10 * step for step, word in enumerate(_TENS.split())
}
_MULTIPLIERS = {"dozen": 12, "hundred": 100, "thousand": 1000, "k": 1000, "million": 1_000_000}
# Minutes, by where their words stand. "Ten to nine" is left out, since it may be a span.
_BEFORE_THE_HOUR = {
    "half": 30, "half past": 30, "quarter past": 15, "quarter to": -15, "five past": 5, "ten past": 10,
    "twenty past": 20,
}  # fmt: skip
_AFTER_THE_HOUR = {"fifteen": 15, "thirty": 30, "forty five": 45}
_DENOMINATORS = {"half": 2, "third": 3, "quarter": 4, "fourth": 4, "fifth": 5, "sixth": 6, "eighth": 8, "tenth": 10}
_IN_DIGITS = re.compile(r"(\d) ?[/⁄] ?(\d|10)")  # "½" is folded to "1⁄2"
_LONGEST = 10
NUMBER_WORDS = (*_WORDS, "dozen", "hundred", "thousand")


def numerals(words: Sequence[str]) -> Iterator[Part]:
    for first, word in enumerate(words):
        following = words[first + 1 : first + 2]
        if word in _ORDINALS:
            yield Part("ordinal", first, first + 1, {"value": _ORDINALS.index(word) + 1})
        elif word.isdecimal() and set(following) & {"st", "nd", "rd", "th"}:
            yield Part("ordinal", first, first + 2, {"value": int(word)})
        yield from _spoken_times(words, first)
        if (minute := _minute_of_day(word)) is not None:
            yield Part("clock", first, first + 1, {"minute": minute, "exact": word.startswith("0")})
        number, size = _in_digits(word, following) or spelled_number(words[first : first + _LONGEST])
        if size:
            yield Part("numeral", first, first + size, number)
            joined = first + size + (words[first + size : first + size + 1] == ["and"])
            for share, length in _fractions(words[joined : joined + 3]):  # "two and a half", "1½"
                if joined > first + size or not words[joined].isalpha():
                    yield Part("numeral", first, joined + length, {"value": number["value"] + share, "step": 0.1})
        if size == 2 and following == ["k"]:  # it may be the unit: "2k away"
            yield Part("numeral", first, first + 1, {"value": number["value"] / 1000, "step": number["step"] / 1000})
        for share, length in _fractions(words[first : first + 3]):
            yield Part("fraction", first, first + length, {"value": share, "step": 0.1 if share == 0.5 else 0.05})


def _fractions(words: Sequence[str]) -> Iterator[tuple[float, int]]:
    """The fraction that `words` begin with, and how many of them it takes: "half", "two thirds", "1/4"."""
    for length in range(1, len(words) + 1):
        *before, last = words[:length]
        if found := _IN_DIGITS.fullmatch(" ".join(words[:length])):
            above, below = int(found[1]), int(found[2])
        else:
            numerator = " ".join(before)
            above = 1 if numerator in ("a", "an") or (not before and last in ("half", "quarter")) else 0
            above, below = _WORDS.get(numerator, above), _DENOMINATORS.get(last, 0)
        if 0 < above < below:
            yield above / below, length


def _spoken_times(words: Sequence[str], first: int) -> Iterator[Part]:
    """ "Half past eight", "half eight", "quarter to nine", "nine thirty"."""
    for at in (first + 1, first + 2):
        offset = _BEFORE_THE_HOUR.get(" ".join(words[first:at]))
        if offset and (hour := _minute_of_day("".join(words[at : at + 1]))):
            yield Part("clock", first, at + 1, {"minute": hour + offset, "exact": False})
    for end in (first + 2, first + 3):
        offset = _AFTER_THE_HOUR.get(" ".join(words[first + 1 : end]))
        if offset and end <= len(words) and (hour := _minute_of_day(words[first])):
            yield Part("clock", first, end, {"minute": hour + offset, "exact": False})


def _minute_of_day(word: str) -> int | None:
    hour, _, minute = str(_WORDS.get(word, word)).partition(":")
    is_time = hour.isdecimal() and int(hour) <= 24 and int(minute or 0) < 60
    return int(hour) * 60 + int(minute or 0) if is_time else None


def _in_digits(word: str, following: Sequence[str]) -> tuple[Meaning, int] | None:
    if not word.replace(".", "").isdecimal():
        return None
    factor = _MULTIPLIERS.get("".join(following), 1)
    return {"value": float(word) * factor, "step": _last_place(word) * factor}, 1 + (factor > 1)


def _last_place(digits: str) -> float:
    whole, _, decimals = digits.partition(".")
    return 10.0 ** -len(decimals) if decimals else 10.0 ** (len(whole) - len(whole.rstrip("0") or "0"))


def spelled_number(words: Sequence[str]) -> tuple[Meaning, int]:
    """The number that `words` begin by spelling, and how many of them it takes."""
    if list(words[:3]) == ["half", "a", "dozen"]:
        return {"value": 6, "rough": True}, 3
    total, group, used = 0, 0, 0
    for place, word in enumerate(words):
        following = "".join(words[place + 1 : place + 2])
        if word in _WORDS and (group % 100 == 0 or (group >= 20 and group % 10 == 0 and _WORDS[word] < 10)):
            group += _WORDS[word]
        elif place == 0 and word == "a" and following in _MULTIPLIERS:
            group = 1
        elif place == 0 and word in ("dozen", "hundred"):
            group = _MULTIPLIERS[word]
        elif word in _MULTIPLIERS and group:
            group *= _MULTIPLIERS[word]
            total, group = (total + group, 0) if _MULTIPLIERS[word] >= 1000 else (total, group)
        elif not (word == "and" and place and words[place - 1] in _MULTIPLIERS and following in _WORDS):
            break
        used = place + 1
    number: Meaning = {"value": total + group, "step": _last_place(str(total + group))}
    return (number | {"rough": True} if "dozen" in words[:used] else number), used
