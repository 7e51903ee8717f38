"""From a question in words to code's answer in words."""

import re
from dataclasses import dataclass, replace

from groundway.core.text import plain_name
from groundway.facts.answers import answer
from groundway.facts.finding import Finding, Verdict
from groundway.facts.query import Query, Selection
from groundway.facts.source import Source
from groundway.facts.verdicts import verify
from groundway.language.model_reading import read_with_model
from groundway.language.reading.questions import Reading, read_question
from groundway.language.writing.findings import evidence, sentence, statement, verdict_sentence
from groundway.language.writing.words import joined, listed
from groundway.models.chat import ChatModel

WHAT_TO_ASK = (
    "Ask for the nearest place of a kind, how many are within a walk, how far one is, when it is open, "
    "or whether the area suits a family or life without a car."
)


@dataclass(frozen=True)
class Subject:
    """What a follow-up refers to: the last query, and the place that its answer led with."""

    query: Query
    place: Selection | None = None


@dataclass(frozen=True)
class Response:
    """`unread` are the words that no query holds. `language` is None for English."""

    findings: tuple[Finding, ...] = ()
    verdicts: tuple[Verdict, ...] = ()
    unread: tuple[str, ...] = ()
    language: str | None = None
    patterns: tuple[str, ...] = ()
    read_by_model: bool = False
    english: str | None = None  # the model's translation of the question

    @property
    def all_findings(self) -> tuple[Finding, ...]:
        return (*(verdict.finding for verdict in self.verdicts), *self.findings)

    @property
    def understood(self) -> bool:
        """False where it declines: the words were not all read, or the source can't answer them."""
        return not self.unread and not all(map(_declines, self.all_findings))

    @property
    def answers(self) -> tuple[str, ...]:
        """With a condition unread, a yes or a no would answer another question."""
        of_verdict, of_finding = (evidence, statement) if self.unread else (verdict_sentence, sentence)
        findings = (each for each in self.findings if not any(_repeats(each, other) for other in self.findings))
        return tuple(dict.fromkeys([*map(of_verdict, self.verdicts), *map(of_finding, findings)]))

    @property
    def caveat(self) -> str:
        """What was not understood, to be said before any answer."""
        quoted = listed(f'"{words}"' for words in self.unread)
        if not self.all_findings:
            if self.language and not self.english:
                return "I read only English by myself. Ask in English, or give a model, which reads other languages."
            return f"I didn't understand {quoted or 'that'}, or the map can't tell. {WHAT_TO_ASK}"
        return f"I didn't understand {quoted}, so this leaves it out." if self.unread else ""

    @property
    def text(self) -> str:
        return joined(self.caveat, *self.answers)

    @property
    def subject(self) -> Subject | None:
        if not self.all_findings:
            return None
        last = self.all_findings[-1]
        named = (last.sides[0] if last.query.ask == "nearer" and last.parts else last).named
        if not named or last.query.ask == "summary":
            return Subject(last.query)
        return Subject(last.query, Selection(osm_id=named[0].osm_id, name=named[0].name, kinds=named[0].kinds[:1]))


def respond(question: str, source: Source, subject: Subject | None = None, model: ChatModel | None = None) -> Response:
    """Read the question by the patterns, or where they fail by the model, and answer all that was read."""
    previous, place = (subject.query, subject.place) if subject else (None, None)
    reading = read_question(question, source, previous=previous, subject=place)
    if previous and reading.unread and not _asks_something(read_question(question, source)):
        reading = Reading(unread=reading.unread)  # more likely a new subject than a follow-up
    if model is None or (_asks_something(reading) and not reading.unread):
        return _response(reading, source)
    second = read_with_model(model, question, source, previous=previous, subject=place)
    if _asks_something(second) and not (_asks_something(reading) and second.unread):
        unread = tuple(dict.fromkeys(_quotable(words, question) for words in second.unread))
        return replace(_response(second, source), unread=unread, read_by_model=True, english=second.english)
    language = reading.language and (second.language or reading.language)
    return replace(_response(reading, source), language=language, english=second.english)


def _quotable(words: str, question: str) -> str:
    """A model's note of what it left out is shown, so it must be the asker's words or too plain to hold a lie."""
    is_safe = plain_name(words) in plain_name(question) or re.fullmatch(r"[a-z-]+( [a-z-]+)?", words)
    return words if is_safe else "a condition"


def _repeats(finding: Finding, other: Finding) -> bool:
    """A count names the nearest too, and a list gives the count: "Is there a bank, and which is closest?"."""
    asks = (finding.query.ask, other.query.ask)
    if asks == ("count", "list"):
        return finding.query.but(ask="list") == other.query
    is_the_same = finding.query.selection() == other.query.selection() and finding.places == other.places[:1]
    return asks in (("nearest", "exists"), ("nearest", "count")) and is_the_same and bool(finding.places)


def _asks_something(reading: Reading) -> bool:
    return bool(reading.queries or reading.checks)


def _response(reading: Reading, source: Source) -> Response:
    findings = tuple(answer(query, source) for query in reading.queries)
    verdicts = tuple(verify(check, source) for check in reading.checks)
    return Response(findings, verdicts, reading.unread, reading.language, reading.patterns)


def _declines(finding: Finding) -> bool:
    """That the map lacks a place's hours, or has no such place in a wide search, is an answer."""
    if finding.unknown is None or finding.unknown == "not_mapped" or finding.holds is not None:
        return False
    return not (finding.unknown == "beyond_reach" and finding.searched_map)
