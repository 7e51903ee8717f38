"""Whether the findings back a sentence. Nothing here needs its grammar, so it holds in any language."""

import re
from collections.abc import Iterable, Sequence

from groundway.chat.guard.figures import Figure, figures_in
from groundway.chat.guard.languages import Language, language_of, languages
from groundway.chat.guard.names import unbacked_names
from groundway.core.text import folded, plain_name
from groundway.facts.finding import Finding
from groundway.facts.selecting import is_plain, kinds_in
from groundway.facts.source import Source
from groundway.language.answering import Response
from groundway.language.reading.kind_words import everyday_phrases, found_in
from groundway.language.reading.tokens import words_of
from groundway.places.kinds import kind

# Words that make a distance a limit, without accents, in the languages of `languages.toml` and a few more.
_WITHIN = re.compile(
    r"within|dentro|menos|radio|raio|moins|rayon|dans un|umkreis|innerhalb|radius|entro|raggio|meno|binnen|inom|sateell"
    r"|предел|радиус|内|ضمن"
)


class Backing:
    """What one answer may draw on: the response's findings, and `facts`, the sentences that tell of them."""

    def __init__(self, response: Response, facts: str, source: Source) -> None:
        self._response, self._facts, self._source = response, facts, source
        self._findings = _with_parts(response.all_findings)
        self._places = [place for finding in response.all_findings for place in finding.named]
        self._english = languages()["English"]

    def backs(self, sentence: str, more_facts: Iterable[str] = ()) -> bool:
        language, facts = language_of(sentence, self._response.language), " ".join([self._facts, *more_facts])
        stated, known = self._figures(sentence, language), self._figures(facts, self._english)
        return (
            not any(unbacked_names(sentence, facts, language, self._source.knows))
            and self._are_among(stated, known)
            and language.directions(self._nameless(sentence)) <= self._english.directions(self._nameless(facts))
            and not (language is self._english and self._brings_in_a_kind(sentence, facts))
            and not self._misplaces(sentence, stated)
            and not self._takes_the_reach_for_a_walk(sentence, stated, language)
            and not self._turns_the_answer(sentence, language)
            and not self._speaks_of_the_missing(sentence, language)
            and not self._denies_a_finding(sentence, language)
        )

    def is_told_by(self, sentence: str) -> bool:
        """Whether the sentence passes on something that was found, or that nothing was."""
        language = language_of(sentence, self._response.language)
        is_denial = language.denies(sentence) and not any(finding.value for finding in self._response.all_findings)
        is_named = any(_names(sentence, place.name) for place in self._places)
        return is_denial or is_named or bool(self._figures(sentence, language))

    def _are_among(self, stated: Iterable[Figure], known: Sequence[Figure]) -> bool:
        return all(any(figure.matches(fact, self._source.speed_m_min) for fact in known) for figure in stated)

    def _figures(self, text: str, language: Language) -> list[Figure]:
        return list(figures_in(self._nameless(text), language))

    def _nameless(self, text: str) -> str:
        """The 7 of "7-Eleven" is no figure, nor is "West Street" a direction."""
        for name in (name for place in self._places for name in (place.name, place.street) if name):
            text = text if name.isdigit() else text.replace(name, "X")
        return text

    def _brings_in_a_kind(self, sentence: str, facts: str) -> bool:
        """Whether it speaks of a kind of place that the facts don't: "There is also a hospital next door"."""
        told = {*_kinds(facts), *(name for place in self._places for name in place.kinds)}
        return any(not kind(name).covers(told) and name not in told for name in _kinds(self._nameless(sentence)))

    def _misplaces(self, sentence: str, figures: Sequence[Figure]) -> bool:
        """Whether it gives one place the walk to another."""
        named = [place for place in self._places if _names(sentence, place.name)]
        walks = [place.walk_m for place in self._places if place in named or not place.name]
        limits = [limit for finding in self._findings for limit in (finding.within_m, finding.map_edge_m)]
        allowed = [Figure(metres, "metres") for metres in (*walks, *limits) if metres is not None]
        stated = (figure for figure in figures if figure.unit in ("metres", "minutes"))
        return bool(named) and not self._are_among(stated, allowed)

    def _takes_the_reach_for_a_walk(self, sentence: str, figures: Sequence[Figure], language: Language) -> bool:
        """ "One within 800 m" is not "one 800 m away". In English, the checker reads the difference."""
        if not self._response.language or language.denies(sentence) or _WITHIN.search(folded(sentence)):
            return False
        walks = [Figure(place.walk_m, "metres") for place in self._places if place.walk_m is not None]
        reaches = [
            Figure(each.within_m, "metres") for each in self._findings if each.within_m and not each.query.stated_m
        ]
        return any(self._are_among([each], reaches) and not self._are_among([each], walks) for each in figures)

    def _turns_the_answer(self, sentence: str, language: Language) -> bool:
        """Whether it says yes for no, no for yes, or either for what is not known."""
        said = language.answer_in(sentence)
        if said is None or not self._findings:
            return False
        answers = {self._english.answer_in(answer) for answer in self._response.answers} - {None}
        is_open = any(each.holds is None and each.query.ask in ("exists", "open") for each in self._response.findings)
        return said not in answers if answers else is_open or all(each.unknown for each in self._findings)

    def _speaks_of_the_missing(self, sentence: str, language: Language) -> bool:
        """The facts hold a name that was asked for and not found, but only to deny it."""
        missing = (finding.query.name for finding in self._findings if not finding.named)
        return any(_names(sentence, name) for name in missing) and not language.denies(sentence)

    def _denies_a_finding(self, sentence: str, language: Language) -> bool:
        """Whether it says "there is none" where there is, or that the data is silent where it spoke."""
        if not self._findings or self._response.unread:
            return False
        is_whole = not any(finding.unknown or finding.undecided for finding in self._findings)
        if language.pleads_ignorance(sentence):
            found = [each.query for each in self._findings if each.value and is_plain(each.query)]
            nouns = [kind.singular.removesuffix(" stop")[:-1] for query in found for kind in kinds_in(query)]
            is_admitted = not is_whole or self._english.pleads_ignorance(self._facts)
            return not is_admitted or any(_names(sentence, noun) for noun in nouns)
        # English denials are read in full by the checker.
        is_denial = language is not self._english and language.denies(sentence)
        return is_denial and is_whole and all(finding.value for finding in self._findings)


def _kinds(text: str) -> set[str]:
    """Each by its longest phrase: a "car park" is no park."""
    spans = list(found_in(words_of(text), everyday_phrases()))
    inside = {(a, b) for a, b, _ in spans for first, end, _ in spans if first <= a and b <= end and b - a < end - first}
    return {name for first, end, name in spans if (first, end) not in inside}


def _names(sentence: str, name: str | None) -> bool:
    return name is not None and plain_name(name) in plain_name(sentence)


def _with_parts(findings: Sequence[Finding]) -> list[Finding]:
    return [each for finding in findings for each in (finding, *_with_parts(finding.parts))]
