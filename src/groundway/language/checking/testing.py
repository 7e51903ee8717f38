"""Test statements against the facts."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from groundway.facts.finding import Outcome, Verdict
from groundway.facts.source import Source
from groundway.facts.verdicts import verify
from groundway.language.checking.explaining import stated
from groundway.language.reading.stating.statement import Statement
from groundway.language.writing.findings import evidence

MOST_EVIDENCE = 3
STILL_THE_LOCAL_ONE = 2  # times the brief's walk


@dataclass(frozen=True)
class Tested:
    statement: Statement
    outcome: Outcome
    verdict: Verdict  # the one that decided it, or else that bears on it


def tested(statements: Iterable[Statement], source: Source) -> list[Tested]:
    verdict_on = cache(lambda assertion: verify(assertion, source))

    def test(statement: Statement) -> Tested:
        for proof in map(verdict_on, statement.test.proofs):
            if proof.outcome == "supported":
                return Tested(statement, "supported", proof)
        # Of several figures that may be meant, one that the brief lacks can't be.
        failures = [each for each in map(verdict_on, statement.test.disproofs) if each.finding.unknown != "not_held"]
        # A brief can't deny a name that is not said to be near.
        is_beyond_brief = statement.test.anywhere and statement.test.about.query.name and not source.street_map
        if (
            failures
            and not is_beyond_brief
            and all(each.outcome == "contradicted" and not _is_farther(each, statement) for each in failures)
        ):
            return Tested(statement, "contradicted", failures[0])
        return Tested(statement, "unchecked", verdict_on(statement.test.about))

    return [test(statement) for statement in statements]


def _is_farther(verdict: Verdict, statement: Statement) -> bool:
    """ "The library" is no false premise where it lies a little beyond the walk, nor is a name anywhere on the map."""
    beyond, within_m = verdict.finding.beyond, verdict.finding.within_m or 0
    if not (statement.test.anywhere and beyond):
        return False
    return bool(verdict.assertion.query.name) or (beyond.walk_m or 0) <= STILL_THE_LOCAL_ONE * within_m


def grounds(shown: Sequence[Tested]) -> dict[str, Any]:
    """The fields that a claim or a premise takes from the statements behind its verdict."""
    sentences = list(dict.fromkeys(filter(None, (evidence(each.verdict) for each in shown))))
    # "Spar is 200 m away" adds nothing to "Spar is 200 m away. It opens at nine."
    sentences = [each for each in sentences if not any(each != other and each in other for other in sentences)]
    return {
        "field": next((each.verdict.finding.field for each in shown), None),
        "evidence": " ".join(sentences[:MOST_EVIDENCE]),
        "reading": tuple(dict.fromkeys(stated(each.verdict.assertion) for each in shown)),
        "patterns": tuple(dict.fromkeys(name for each in shown for name in each.statement.patterns)),
        "verdicts": tuple(each.verdict for each in shown),
    }
