"""An end of a route that is given by its kind: "the nearest pharmacy"."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from groundway.language.reading.kind_words import kinds_in_words
from groundway.language.reading.tokens import words_of
from groundway.places.kinds import KINDS, Kind, kind, phrases

_NEAREST = re.compile(
    r"\s*(?:(?:the|my|a) )?(?:(?:nearest|closest|nearby|local|any|an?) (?P<before>.+)"
    r"|(?P<after>.+) (?:nearby|near me|near here|close by))",
    re.IGNORECASE,
)


class EndWords(NamedTuple):
    """`rest` is the text without a word such as "nearest"; `kind` is what all of that names, if it names a kind."""

    rest: str
    kind: Kind | None


def read_end(text: str, other_kinds: Iterable[str] = ()) -> EndWords:
    nearest = _NEAREST.fullmatch(text)
    rest = (nearest["before"] or nearest["after"]) if nearest else text
    words = words_of(re.sub(r"(?i)^\s*the ", "", rest))
    whole = [name for first, end, name in kinds_in_words(words, other_kinds) if (first, end) == (0, len(words))]
    whole += [each.id for each in KINDS.values() if words in map(words_of, phrases(each.wished))]
    return EndWords(rest, kind(whole[0]) if whole else None)
