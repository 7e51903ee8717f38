"""Any finding or verdict as sentences that lead with the answer."""

from collections.abc import Callable

from groundway.facts.finding import Finding, Verdict
from groundway.facts.query import Ask
from groundway.facts.selecting import is_accessible
from groundway.language.writing.figures import cluster_sentence, figure_sentence
from groundway.language.writing.places import (
    attribute_sentences,
    count_sentences,
    located,
    nearest_sentences,
    place_sentence,
    walk_to,
)
from groundway.language.writing.queries import PER, label, noun, reach
from groundway.language.writing.summaries import summary_sentences
from groundway.language.writing.words import figure, joined, listed

_YES_OR_NO = {True: "Yes.", False: "No.", None: ""}


def sentence(finding: Finding) -> str:
    """The answer to the finding's query."""
    query, holds = finding.query, finding.holds if finding.query.ask in ("exists", "open") else None
    if query.ask == "attribute" and query.attribute == "wheelchair" and finding.places:
        holds = is_accessible(finding.places[0])
    return joined(_YES_OR_NO[holds], statement(finding))


def verdict_sentence(verdict: Verdict) -> str:
    """The answer to an assertion that was put as a question."""
    holds = {"supported": True, "contradicted": False}.get(verdict.outcome)
    return joined(_YES_OR_NO[holds], evidence(verdict))


def evidence(verdict: Verdict) -> str:
    """What the map holds on an assertion, and on the place that it names."""
    finding, subject = verdict.finding, verdict.assertion.subject
    if verdict.subject and verdict.subject not in finding.named:
        return joined(statement(finding), place_sentence(verdict.subject, finding))
    if subject and subject.name and verdict.absent:
        return joined(statement(finding), f"The map has no place called {subject.name} nearby.")
    return statement(finding)


def statement(finding: Finding) -> str:
    """What was found, in sentences that stand without the question."""
    origin = finding.query.origin
    if origin and finding.unknown == "needs_map":
        return f"Walks from {origin.name or f'the {noun(origin)}'} need the map. A brief has only those from its point."
    if origin and finding.unknown == "no_origin":
        return f"The map has no {noun(origin)} to start from."
    return _STATEMENTS[finding.query.ask](finding)


def _count(finding: Finding) -> str:
    if finding.query.per and finding.value is not None:
        per = PER[finding.query.per]
        return f"There are {figure(finding.value)} {noun(finding.query, plural=True)} per {per} {reach(finding)}."
    if finding.query.other is None and not finding.query.per:
        return count_sentences(finding)
    if any(part.unknown for part in finding.parts):
        return joined(*map(statement, finding.parts))
    return f"There are {listed(map(_counted, finding.parts))} {reach(finding.parts[0])}."


def _figure(finding: Finding) -> str:
    if not finding.query.per:
        return figure_sentence(finding)
    rate = "" if finding.value is None else f"That is {figure(finding.value)} per {PER[finding.query.per]}."
    return joined(*map(statement, finding.parts), rate)


def _counted(count: Finding) -> str:
    return f"{figure(count.value) if count.value else 'no'} {noun(count.query, plural=count.value != 1)}"


def _nearer(finding: Finding) -> str:
    (one, other), word = finding.sides, "farther" if finding.query.farther else "nearer"
    if finding.is_one_with_itself:
        return statement(other if one.query.is_particular else one)
    if finding.holds is None:
        return joined("" if finding.unknown else "They are equally far.", statement(one), statement(other))
    if not one.places:
        return joined(f"The {noun(one.query)} is {word}.", statement(one), statement(other))
    if one.query.is_particular:
        return joined(f"{label(one.places[0])} is {word}: {walk_to(one.places[0], one)}.", statement(other))
    return joined(f"The {noun(one.query)} is {word}: {located(one.places[0], one)}.", statement(other))


def _commonest(finding: Finding) -> str:
    if not finding.parts:
        return count_sentences(finding) if finding.unknown != "beyond_reach" else "The brief doesn't reach that far."
    kinds = listed(f"{noun(part.query, plural=True)} ({figure(part.value or 0)})" for part in finding.parts)
    return f"The commonest {noun(finding.query, plural=True)} {reach(finding)} are {kinds}."


_STATEMENTS: dict[Ask, Callable[[Finding], str]] = {
    "count": _count,
    "list": _count,
    "exists": _count,
    "nearest": nearest_sentences,
    "nearer": _nearer,
    "open": attribute_sentences,
    "attribute": attribute_sentences,
    "commonest": _commonest,
    "figure": _figure,
    "cluster": cluster_sentence,
    "summary": lambda finding: summary_sentences(finding, statement),
}
