"""What a rule reports about one phrase."""

from dataclasses import dataclass
from typing import Literal

from groundway.claims.terms import Term

Verdict = Literal["supported", "contradicted", "unchecked"]
Label = Literal["T", "F", "R", "H"]


@dataclass(frozen=True)
class Finding:
    start: int
    end: int
    verdict: Verdict
    label: Label
    field: str | None
    evidence: str
    # Whether it denies a fact outright, such that conclusions drawn from it fall with it. A slip in a count doesn't.
    sweeping: bool = False


def found(
    term: Term,
    holds: bool | None,
    field: str | None,
    evidence: str,
    *,
    wrong: Label = "F",
    undecided: Label = "T",
    sweeping: bool = False,
) -> Finding:
    """The finding for a phrase that holds, doesn't, or (None) can't be decided."""
    if holds is None:
        return Finding(term.start, term.end, "unchecked", undecided, field, evidence, sweeping and undecided == "F")
    if holds:
        return Finding(term.start, term.end, "supported", "T", field, evidence)
    return Finding(term.start, term.end, "contradicted", wrong, field, evidence, sweeping)
