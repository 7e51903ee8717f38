"""Text as sentences, and a sentence as the plain words that patterns are written in."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from groundway.core.text import folded

_SENTENCE_END = re.compile(
    r"""(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!\bsq)(?<!\b[SM]t)(?<!\bapprox)(?<!\b[DS]r)(?<!\b[DS][rt]a)(?<!\bAv)
      (?<!\bAvd)(?<!\bAvda)(?<!\bProf)(?!(?<=\b[Nn]o)\.\ of\b)(?<!\b[A-Z])(?<![.!?])
      (?!(?<=\b[ap]\.m)\.\ [a-z]) [.!?]+[*"”’')]*(?=\s|$)
    | (?<=\b[A-Z])[!?]+ | \n
    | (?<=\s)(?=[*•]\s|\+\s[^a-z]|\d{1,2}\.\s\*\*)  # a bullet that has lost its line break
    """,
    re.VERBOSE,
)
_BULLET = re.compile(r"\s*(?:(?:[-*+•]|\#+|\d{1,2}[.)])\s+)*")
_TOKEN = re.compile(
    r"""(?P<markup>\x1b\[[\d;]*m | </?[a-zA-Z][^<>\n]{0,200}> | &\w{2,6};)  # left in by a terminal or a web page
    | (?P<clock>\d{1,2}(?:[:h]\d\d(?!\d)|\.\d\d(?=\ ?[ap]\.?m\b)))
    | (?P<bare_clock>(?<=at\ )(?:[012]\d[0-5]\d(?=\ ?h(?:ou)?rs\b)|[12]?\d\.[0-5][05](?=\?|\ on\ |\ in\ the\ )))
    | (?P<thousands>[1-9]\.\d00(?=\ ?m(?:et|\b)))  # "1.500 m", as much of Europe writes it
    | (?P<digits>\d{1,3}(?:[,\u202f\u00a0]\d{3}){1,4}(?!\d)(?:\.\d{1,12})?
        | \d{1,2}\ 000(?!\d) | \d{1,2}\ \d{3}(?![\d,.]|\ ?m\b) | \d{1,15}(?:\.\d{1,12}|,\d\d?(?=\ ?k(?:m|ilom)))?
        | (?<![^\s(~<])\.\d{1,3})
    | (?P<dotted>(?i:\b(?:e\.g|i\.e)\b\.?,?|(?<![a-z])[ap]\.m\b\.?))
    | (?P<dash>(?<=\s)-+(?=\s)|--|—|(?<!\d)–)
    | (?:[^\W\d_][\u0300-\u036f]*)+(?:\^?2(?!\d))?(?:['’](?i:s|t|re|m|ve|d|ll)\b)?
    | (?<=\d)[-–](?=\d) | (?<=[ap]m)[-–](?=\d) | (?<=\d)\+ | [,;:()/&%~≈<>≤→=?]
    """,
    re.VERBOSE,
)
MARKS = frozenset(",;:()—?")
_SHORT_FORMS = {
    "can't": "can not", "cannot": "can not", "cant": "can not", "won't": "will not", "let's": "let us",
    "ain't": "is not", "theres": "there is", "whats": "what is", "wheres": "where is", "hows": "how is",
    "whens": "when is", "isnt": "is not", "arent": "are not", "dont": "do not", "doesnt": "does not", "im": "i am",
    "ive": "i have", "thats": "that is", "u": "you", "r": "are", "–": "-", "&": "and", "<": "under", ">": "over",
    "≤": "within", "→": "to", "~": "about", "≈": "about", "w": "with",
}  # fmt: skip
_AS_TEXTED = {
    "teh": "the", "frm": "from", "ther": "there", "wher": "where", "hw": "how", "wat": "what", "wich": "which",
    "abt": "about", "mny": "many", "nr": "near", "em": "them", "btwn": "between", "nxt": "next", "num": "number",
    "dist": "distance", "wlk": "walk", "opn": "open", "tmrw": "tomorrow", "tmr": "tomorrow", "tonite": "tonight",
    "wknd": "weekend", "apt": "apartment", "stn": "station", "hosp": "hospital", "pharm": "pharmacy",
    "supermkt": "supermarket", "mkt": "market", "wot": "what", "whr": "where", "ya": "you",
    "ur": "your", "thru": "through", "closeby": "nearby", "restos": "restaurants", "resto": "restaurant",
}  # fmt: skip
_ENDINGS = {"re": "are", "m": "am", "ve": "have", "d": "would", "ll": "will"}
_TAKES_IS = frozenset(
    {"there", "it", "that", "what", "here", "where", "how", "who", "why", "when", "which", "nothing", "time"}
)
_AFTER_IS = re.compile(
    r" (?:an?|the|still|just|about|not|open|closed|shut|right|within|under|over|less|more than|nearby|closer)\b"
)
_SPELLINGS = {
    "centre": "center", "metre": "meter", "kilometre": "kilometer", "theatre": "theater", "parlour": "parlor",
    "neighbourhood": "neighborhood", "neighbour": "neighbor", "neighbouring": "neighboring", "jewellery": "jewelry",
    "jeweller": "jeweler", "modelled": "modeled", "travelling": "traveling", "summarise": "summarize",
    "prioritise": "prioritize", "realise": "realize", "categorised": "categorized", "characterised": "characterized",
    "characterise": "characterize", "characterisation": "characterization", "amongst": "among", "buses": "bus",
    "pois": "poi",
}  # fmt: skip
# Their final s changes the meaning: "closes" is not "close", nor "hundreds" "hundred".
_KEEP_S = frozenset({
    "tens", "dozens", "scores", "hundreds", "thousands", "millions", "does", "locals", "opens", "closes", "towards",
    "perhaps", "besides",
})  # fmt: skip


def _slips(word: str) -> set[str]:
    """With a letter inside it left out, doubled or swapped with the next."""
    cuts = [(word[:at], word[at], word[at + 1 :]) for at in range(1, len(word) - 1)]
    return {slip for a, b, c in cuts for slip in (a + c, a + b + b + c, a + c[0] + b + c[1:])} - {word}


# Misspelt, one of these would be taken for a condition, or leave a number without its unit.
_KEY_WORDS = (
    "nearest", "closest", "within", "minutes", "distance", "nearby", "nearer", "metres", "meters", "kilometres",
    "kilometers", "between", "wheelchair", "accessible", "cuisine", "tuesday", "wednesday", "thursday", "saturday",
)  # fmt: skip
_MISSPELT = {slip: word for word in _KEY_WORDS for slip in _slips(word) if slip not in _KEY_WORDS}


class Token(NamedTuple):
    word: str  # folded and singular
    start: int
    end: int
    plural: bool = False


def sentence_spans(text: str) -> Iterator[tuple[int, int]]:
    """Where each sentence or list item starts and ends, without its bullet."""
    start = 0
    for end in [*(found.end() for found in _SENTENCE_END.finditer(text)), len(text)]:
        bullet = _BULLET.match(text, start, end)
        first = bullet.end() if bullet else start
        if first < end and any(letter.isalpha() for letter in text[first:end]):
            yield first, first + len(text[first:end].rstrip())
        start = max(start, end)


def tokens_of(text: str, start: int = 0, end: int | None = None) -> list[Token]:
    tokens = []
    for found in _TOKEN.finditer(text, start, len(text) if end is None else end):
        for word in _spelled_out(found):
            tokens.append(Token(stem(word), *found.span(), word.endswith("s") and not stem(word).endswith("s")))
    return tokens


def words_of(text: str) -> tuple[str, ...]:
    return tuple(token.word for token in tokens_of(text))


@lru_cache(maxsize=20_000)
def stem(word: str) -> str:
    """One form for a folded word's singular and plural, in either spelling."""
    if len(word) > 3 and word not in _KEEP_S and word not in _SPELLINGS and not word.endswith(("ss", "us", "is")):
        word = re.sub(r"(?<=..)ie$", "y", re.sub(r"(?<=ch|sh|ss)es$|(?<=x)es$|s$", "", word))
    return _SPELLINGS.get(word, word)


def _spelled_out(found: re.Match[str]) -> list[str]:
    word = folded(found[0]).replace("’", "'").replace("^", "")
    match found.lastgroup:
        case "markup":
            return []
        case "clock":
            return [re.sub(r"\D", ":", word)]
        case "bare_clock":  # "at 1430 hours", "at 8.30 on Monday"
            return [f"{word[:-2].rstrip('.')}:{word[-2:]}"]
        case "thousands":
            return [word.replace(".", "")]
        case "digits":
            return [re.sub(r"[^\d.]", "", re.sub(r",(?=\d\d?$)", ".", re.sub(r"^\.", "0.", word)))]
        case "dotted":
            return [re.sub(r"\W", "", word)]
        case "dash":
            return ["—"]
    if word in _SHORT_FORMS:
        return _SHORT_FORMS[word].split()
    if meant := _AS_TEXTED.get(word) or _MISSPELT.get(word):
        return [meant]
    if word.endswith("n't"):
        return [word[:-3], "not"]
    head, _, ending = word.partition("'")
    if ending == "s" and (head in _TAKES_IS or _AFTER_IS.match(found.string, found.end())):
        return [head, "is"]
    return [head, _ENDINGS[ending]] if ending in _ENDINGS else [head]
