"""A brief warns that a commercial district can have few residents. Answers often turn that against a populous place.

They do it in too many wordings for the exact rules, so this looser reading gives guesses and never a verdict.
"""

import re
from collections.abc import Iterator

from groundway.claims.facts import MEASURES, Facts
from groundway.claims.findings import Finding, found
from groundway.claims.levels import level_holds
from groundway.claims.moods import STATED
from groundway.claims.terms import Sentence, Term

_VISITORS = re.compile(r"\b(?:commerc|touris|visitor|business|daytime|transient|caveat|shop|outsider)")
# The patterns read folded words and marks, each followed by one space.
# Living here, but not "small residential buildings", "few residents per building" or "per 1,000 residents".
_LIVING = r"""(?<!per\ )(?<!000\ )
    (?:resident(?:ial|s)?|residences|homes|housing|inhabitants|live|living|neighbou?rs|locals|population|community)\b
    (?!\ (?:(?:count\ )?per|building|unit|structure|space|condition|quarter|cent|facilit|or\ |and\ commercial))"""
# A word of the same phrase. "Not purely residential" and "not a quiet residential street" leave the residents be.
_WORD = r"""(?:(?!(?:[,;:]|and|but|with|per|that|which|not|purely|solely|exclusively|strictly|just|only|quiet\w*)\ )
    \S+\ )"""
_LITTLE = r"(?:low|lower|few|fewer|limited|minimal|little|modest|small|smaller|sparse|weak|thin|transient|lacking)"
# No second denial, so "not devoid of residents" is no match, and no preposition: "limited space for residents".
_ADJECTIVE = (
    rf"(?:used\ for\ |(?!(?:{_LITTLE}|devoid|empty|without|about|for|to|in|on|by|area|space|rise|\d\S*)\ ){_WORD})"
)
_PLAYED_DOWN = re.compile(
    rf"""\b(?: (?:than|instead\ of|opposed\ to|overshadow\w*|outweigh\w*|outnumber\w*)\ {_WORD}{{0,4}}{_LIVING}
    | (?:{_LITTLE}|less|lacks?|absence|(?<!does\ )not|over)\ {_ADJECTIVE}{{0,4}}{_LIVING}
    | {_LIVING}\ {_WORD}{{0,6}}?(?:is|are|be|remains?|appears?|seems?)\ {_ADJECTIVE}{{0,2}}
        (?:{_LITTLE}|less|overshadowed|outnumbered|secondary|misleading|inflated|skewed)\b
    | (?:inflated|skewed|overstated)\ by\ {_WORD}{{0,3}}(?:daytime|workers|visitors|tourists)
    | (?:most|majority)\ {_WORD}{{0,2}}(?:buildings|people)\ {_WORD}{{0,5}}(?:commerc|shops|business|touris|visitor)
    )""",
    re.VERBOSE,
)


def misused_caveat(sentences: list[Sentence], facts: Facts) -> list[list[Finding]]:
    """For each sentence of an answer, where it plays down the residents of a place that has many."""
    residents = facts.value("residents")
    populous = residents is not None and level_holds("residents", residents, 1)
    terms = [term for sentence in sentences for term in sentence.terms]
    applies = populous and any(_VISITORS.match(term.text) for term in terms) and not any(map(_disputes, terms))
    return [list(_played_down(sentence, facts)) if applies else [] for sentence in sentences]


def _disputes(term: Term) -> bool:
    """An answer that argues with the user mentions the view in order to reject it."""
    return term.role("clause") == "refuted" or term.role("cue") == "disputes"


def _played_down(sentence: Sentence, facts: Facts) -> Iterator[Finding]:
    words = [(word, place) for place, term in enumerate(sentence.terms) for word in term.text.split()]
    text = " ".join(word for word, _ in words) + " "
    for match in _PLAYED_DOWN.finditer(text):
        place = words[text.count(" ", 0, match.start())][1]
        denied = any(sentence[at].has("negation") for at in sentence.clause(place) if at < place)
        if sentence[place].mood == STATED and not denied:
            field, evidence = MEASURES["residents"].field, facts.sentence("residents")
            yield found(sentence[place], None, field, evidence, undecided="F", sweeping=True)
