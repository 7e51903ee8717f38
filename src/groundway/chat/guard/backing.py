"""Whether the findings back a sentence. Nothing here needs its grammar, so it holds in any language."""

from collections.abc import Callable, Iterable, Sequence

from groundway.chat.guard.figures import Figure, figures_in
from groundway.chat.guard.languages import Language, language_of, languages
from groundway.chat.guard.names import unbacked_names
from groundway.core.text import plain_name
from groundway.facts.finding import Finding
from groundway.language.answering import Response


class Backing:
    """What one answer may draw on: the response's findings, and `facts`, the sentences that tell of them."""

    def __init__(self, response: Response, facts: str, is_on_map: Callable[[str], bool]) -> None:
        self._response, self._facts, self._is_on_map = response, facts, is_on_map
        self._findings = _with_parts(response.all_findings)
        self._places = [place for finding in response.all_findings for place in finding.named]
        self._english = languages()["English"]

    def backs(self, sentence: str, more_facts: Iterable[str] = ()) -> bool:
        language, facts = language_of(sentence, self._response.language), " ".join([self._facts, *more_facts])
        stated, known = self._figures(sentence, language), self._figures(facts, self._english)
        return (
            not any(unbacked_names(sentence, facts, language, self._is_on_map))
            and all(any(map(figure.matches, known)) for figure in stated)
            and not self._misplaces(sentence, stated)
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

    def _figures(self, text: str, language: Language) -> list[Figure]:
        """The 7 of "7-Eleven" is no figure."""
        for name in (name for place in self._places for name in (place.name, place.street) if name):
            text = text if name.isdigit() else text.replace(name, "X")
        return list(figures_in(text, language))

    def _misplaces(self, sentence: str, figures: Sequence[Figure]) -> bool:
        """Whether it gives one place the walk to another."""
        named = [place for place in self._places if _names(sentence, place.name)]
        walks = [place.walk_m for place in self._places if place in named or not place.name]
        limits = [limit for finding in self._findings for limit in (finding.within_m, finding.map_edge_m)]
        allowed = [Figure(metres, "metres") for metres in (*walks, *limits) if metres is not None]
        stated = (figure for figure in figures if figure.unit in ("metres", "minutes"))
        return bool(named) and not all(any(map(figure.matches, allowed)) for figure in stated)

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
        if not self._findings or self._response.unread or any(f.unknown or f.undecided for f in self._findings):
            return False
        # English denials are read in full by the checker.
        is_denial = language is not self._english and language.denies(sentence)
        return language.pleads_ignorance(sentence) or (is_denial and all(each.value for each in self._findings))


def _names(sentence: str, name: str | None) -> bool:
    return name is not None and plain_name(name) in plain_name(sentence)


def _with_parts(findings: Sequence[Finding]) -> list[Finding]:
    return [each for finding in findings for each in (finding, *_with_parts(finding.parts))]
