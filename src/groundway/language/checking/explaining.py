"""An assertion in words, so that a person can see how a claim was read."""

from collections.abc import Iterator

from groundway.facts.query import Assertion, Number
from groundway.language.writing.figures import LEVELS
from groundway.language.writing.queries import described, noun
from groundway.language.writing.words import figure

_RELATIONS = {"=": "", "<": "under ", "<=": "at most ", ">": "over ", ">=": "at least "}
_AMOUNTS = {"lack": "lacking", "hardly": "hardly any", "swarm": "very many"}


def stated(assertion: Assertion) -> str:
    """ "The number of cafés within a five-minute walk: about 12"."""
    value = ", ".join(_values(assertion))
    if value:
        return f"{described(assertion.query)}: {'not ' * assertion.negated}{value}"
    is_first = assertion.query.ask == "nearer"
    answers = ("the first", "the second") if is_first else ("yes", "no")
    return f"{described(assertion.query)}: {answers[assertion.negated]}"


def _values(assertion: Assertion) -> Iterator[str]:
    if assertion.subject:
        yield f"it is {assertion.subject.name or noun(assertion.subject, plural=True)}"
    if assertion.number:
        unit = " min" if assertion.number.minutes else " m" if assertion.query.ask == "nearest" else ""
        yield _number(assertion.number) + (" times as many" if assertion.query.other else unit)
    if assertion.amount:
        yield _AMOUNTS.get(assertion.amount, assertion.amount)
    if assertion.level is not None:
        yield LEVELS[assertion.level + 2]
    if assertion.text:
        yield assertion.text.replace("_", " ")
    for verb, time in (("opens", assertion.opens), ("closes", assertion.closes)):
        if time:
            yield f"{verb} at {time:%H:%M}"


def _number(number: Number) -> str:
    upper = f" to {figure(number.upper)}" if number.upper else ""
    return f"{_RELATIONS[number.relation]}{'about ' * number.rough}{figure(number.value)}{upper}"
