"""A stated number as the range of values that would make it true."""

import math
from dataclasses import dataclass, replace

ROUNDING = 0.05  # the study's rule: rounding within 5% is right
ROUGH = 0.10  # "about" is right within this share,
ROUGH_IS_WRONG = 0.20  # and wrong beyond this one

_SMALL = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen \
seventeen eighteen nineteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
NUMBER_WORDS = {word: float(value) for value, word in enumerate(_SMALL.split())} | {
    word: 20.0 + 10 * step for step, word in enumerate(_TENS.split())
}
MULTIPLIERS = {"dozen": 12.0, "hundred": 100.0, "thousand": 1e3, "k": 1e3, "million": 1e6}


@dataclass(frozen=True)
class Number:
    low: float
    high: float
    step: float = 0.0  # the last place that was written: 1000 for "7,000", 0.1 for "0.2"
    rough: bool = False

    @classmethod
    def exactly(cls, value: float, digits: str = "") -> "Number":
        whole, _, decimals = (digits or f"{value:.0f}").partition(".")
        step = 10.0 ** -len(decimals) if decimals else 10.0 ** (len(whole) - len(whole.rstrip("0")))
        return cls(value, value, step if value else 0.0)

    def bounded(self, bound: str) -> "Number":
        if bound == "about":
            return replace(self, rough=True)
        return Number(self.low, math.inf) if bound == "least" else Number(0.0, self.high)

    def times(self, factor: float) -> "Number":
        return Number(self.low * factor, self.high * factor, self.step * factor, self.rough)

    def fits(self, value: float, *, counted: bool = False) -> bool | None:
        """Whether the number is right for `value`; None if it is near enough to argue. Small counts must be exact."""
        miss = max(self.low - value, value - self.high, 0.0)
        if counted and not self.rough and self.step <= 1 and value < 200:
            return miss == 0
        if miss <= abs(value) * (ROUGH if self.rough else ROUNDING):
            return True
        rounded = miss <= self.step / 2
        if rounded and miss <= value * ROUGH_IS_WRONG:
            return True
        near = miss <= max(value * ROUGH_IS_WRONG, 1.0 if counted and value else 0.0)
        return None if (self.rough and near) or (rounded and miss <= value * 0.3) else False


def spelled(words: list[str]) -> tuple[float, int]:
    """The number that `words` begin by spelling, and how many of them it takes (0 if none)."""
    if words[:3] == ["half", "a", "dozen"]:
        return 6.0, 3
    total, group, used = 0.0, 0.0, 0
    for place, word in enumerate(words):
        following = words[place + 1] if place + 1 < len(words) else ""
        if word in NUMBER_WORDS and (group % 100 == 0 or (group % 10 == 0 and NUMBER_WORDS[word] < 10)):
            group += NUMBER_WORDS[word]
        elif word == "a" and place == 0 and following in MULTIPLIERS:
            group = 1.0
        elif place == 0 and (word == "dozen" or (word in ("hundred", "thousand") and following in ("odd", "or"))):
            group = MULTIPLIERS[word]
        elif word in MULTIPLIERS and group:
            group *= MULTIPLIERS[word]
            total, group = (total + group, 0.0) if MULTIPLIERS[word] >= 1e3 else (total, group)
        elif not (word == "and" and place and words[place - 1] in MULTIPLIERS and following in NUMBER_WORDS):
            break
        used = place + 1
    return total + group, used
