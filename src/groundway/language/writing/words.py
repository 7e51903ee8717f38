"""Numbers, walks and lists, as people say them."""

import re
from collections.abc import Iterable

_SMALL = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_ORDINALS = ("", "", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")
# "an 800 m walk", "an 11-minute walk", "an optician"; but "a university" and "a one-minute walk".
_TAKES_AN = re.compile(r"8|1[18](?!\d)|(?!uni|use|one\b|eu|ukr)[aeiou]", re.IGNORECASE)
_KILOMETRES_FROM_M = 1_050


def figure(value: float) -> str:
    """7,128 or 16.7."""
    if abs(value) >= 100 or value == round(value):
        return f"{value:,.0f}"
    return f"{value:.3g}"


def length(metres: float) -> str:
    if metres >= _KILOMETRES_FROM_M or metres == 1000:
        return f"{metres / 1000:.1f}".removesuffix(".0") + " km"
    return f"{metres:,.0f} m"


def timed_walk(minutes: float) -> str:
    """ "a two-minute walk"."""
    return a(f"{_SMALL[int(minutes)] if minutes in range(len(_SMALL)) else figure(minutes)}-minute walk")


def a(phrase: str) -> str:
    return f"{'an' if _TAKES_AN.match(phrase) else 'a'} {phrase}"


def nth_nearest(nth: int) -> str:
    suffix = "th" if nth % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(nth % 10, "th")
    return f"{_ORDINALS[nth] if nth < len(_ORDINALS) else f'{nth}{suffix}'} nearest".strip()


def listed(items: Iterable[str], last: str = "and") -> str:
    *first, final = list(items) or [""]
    return f"{', '.join(first)} {last} {final}" if first else final


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def joined(*sentences: str | None) -> str:
    return " ".join(filter(None, sentences))
