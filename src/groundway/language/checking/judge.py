"""A judge is a model that labels the claims that the patterns leave unchecked. This is what it is shown."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence

from groundway.facts.answers import answer
from groundway.facts.query import Assertion, Figure, Query
from groundway.facts.source import Source
from groundway.language.checking.results import Label
from groundway.language.reading.figures import figure_query
from groundway.language.reading.mentions.finding import mentions_of
from groundway.language.reading.parsing.sentences import read_sentences
from groundway.language.writing.findings import statement

_MAIN_FIGURES: tuple[Figure, ...] = (
    "residents",
    "density",
    "buildings",
    "coverage",
    "footprint",
    "road_density",
    "pois",
)


class Judge(ABC):
    name: str
    # How many claims it was asked about and gave no usable label for. They stay unchecked.
    failures: int = 0

    @abstractmethod
    def labels(self, source: Source, claims: Sequence[str]) -> list[Label | None]:
        """A label for each claim, or None where the judge can't say."""

    def assertions(self, source: Source, claim: str) -> tuple[Assertion, ...]:
        """All that it takes the claim to state, for code to verify. Nothing, if it can't read claims."""
        return ()


def main_figures(source: Source) -> list[str]:
    return _known(source, (Query(ask="figure", figure=figure) for figure in _MAIN_FIGURES))


def facts_about(source: Source, text: str) -> list[str]:
    """What the source holds on each place and figure that the text names."""
    return _known(source, _subjects(source, text))


def _subjects(source: Source, text: str) -> Iterator[Query]:
    for sentence in read_sentences(text, source, from_user=False):
        yield from (figure_query(part.meaning) for part in sentence.parts if part.role == "figure")
        for mention in mentions_of(sentence, may_refer=False):
            name = mention.name
            yield Query(ask="nearest", name=name) if name else Query(ask="count", kinds=mention.picks.get("kinds", ()))


def _known(source: Source, queries: Iterable[Query]) -> list[str]:
    findings = (answer(query, source) for query in dict.fromkeys(queries))
    return list(dict.fromkeys(statement(finding) for finding in findings if not finding.unknown))
