"""The names in a sentence of any language that the facts don't hold."""

import re
from collections.abc import Callable, Iterator
from itertools import groupby

from groundway.chat.guard.languages import Language
from groundway.core.text import plain_name
from groundway.facts.hours import DAYS

# Capitalised, and no place's name.
_NO_NAMES = re.compile(
    rf"(?:{'|'.join(DAYS)})s?|i|am|pm|ok|atms?|openstreetmap|osm|(?:north|south)?(?:east|west)?"
    r"|metern?|kilometern?|(?:geh)?minuten?|uhr|sie|ihre?[mnr]?|ihnen"
)
_QUOTED = re.compile(r'["“„«「『]([^"“”«»」』]{2,80})["”“»」』]')
# Letters of the scripts that have capitals, so that a name stands out from Chinese or Arabic around it.
_WORD = re.compile(r"\d[A-Z]\b|[A-Za-zÀ-ÖØ-öø-ɏͰ-ԯḀ-ỿ]+|[^\s*_-]")
_BEFORE_A_NAME = ("bei", "namens", "heisst", "ist")  # in German, where a capital alone tells nothing
_STREET_ENDING = re.compile(r"\w{3}(?:strasse|gasse|platz|allee)$")
_LONGEST_ENDING = 3  # of a case or a plural, after a name


def unbacked_names(sentence: str, facts: str, language: Language, is_on_map: Callable[[str], bool]) -> Iterator[str]:
    """A name is backed only as a whole: "Farmacia Mayor" is not, by "Farmacia" and "Mayor"."""
    facts = plain_name(facts)
    yield from (words for words in _QUOTED.findall(sentence) if not _is_in(words, facts))
    words = _WORD.findall(sentence)
    first = next((at for at, word in enumerate(words) if word.isalpha()), 0)
    for is_capitalised, group in groupby(range(len(words)), lambda at: _is_capitalised(words[at])):
        places = list(group)
        run = words[places[0] : places[-1] + 1]
        if not is_capitalised or _is_in(" ".join(run), facts):
            continue
        before = plain_name(words[places[0] - 1]) if places[0] else ""
        after = plain_name(" ".join(words[places[-1] + 1 : places[-1] + 3])).partition(" ")[0]
        opens = places[0] == first or words[places[0] - 1] in ".!?:¿¡"
        if opens and plain_name(run[0]) in language.openers.split():
            run, opens = run[1:], False
        if run and not _is_in(" ".join(run), facts) and _is_name(run, opens, before, after, facts, language, is_on_map):
            yield " ".join(run)


def _is_name(
    run: list[str],
    opens: bool,
    before: str,
    after: str,
    facts: str,
    language: Language,
    is_on_map: Callable[[str], bool],
) -> bool:
    if not (opens or language.capitalises_nouns):
        return True
    # The first word may owe its capital to grammar.
    if len(run) > 1:
        return not (language.capitalises_nouns and _is_in(" ".join(run[1:]), facts))
    word = plain_name(run[0])
    is_subject = opens and (after in language.verbs.split() or not after.isascii()) and not word.endswith("ing")
    is_marked = language.capitalises_nouns and (before in _BEFORE_A_NAME or bool(_STREET_ENDING.search(word)))
    return (is_subject and word.isascii()) or is_marked or is_on_map(word)


def _is_capitalised(word: str) -> bool:
    return word[0].isupper() and not _NO_NAMES.fullmatch(plain_name(word))


def _is_in(words: str, facts: str) -> bool:
    plain = plain_name(words)
    stems = (plain[: len(plain) - cut] for cut in range(_LONGEST_ENDING + 1) if not cut or len(plain) - cut > 5)
    return any(f" {stem} " in f" {facts} " for stem in stems)
