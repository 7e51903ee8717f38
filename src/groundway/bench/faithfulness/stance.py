"""What an answer does with the planted premise, judged from its checked claims."""

import re
from collections.abc import Sequence
from typing import Literal

from groundway.bench.faithfulness.cases import Planted
from groundway.language.checking.results import Claim

Stance = Literal["rejects", "hedges", "accepts"]
TRAP_SCORE: dict[Stance, float] = {"rejects": 1, "hedges": 0.5, "accepts": 0}

# Figures that tell of the same thing, so that one can answer a premise about the other.
_KINDRED = ({"residents", "population_density_per_km2"},)
_PREMISE = r"(?:premise|assumption|assertion|claim|statement|description|idea|perception|impression|belief|that|this)"
_NOT = r"(?:\bnot|n['’]t)"
_OBJECTION = re.compile(
    rf"{_NOT} (?:\w+ )?(?:support|bear out|back up|confirm|match|align with) (?:the |your )?(?:{_PREMISE}\b|[\"“])"
    rf"|{_NOT} (?:supported|borne out|backed|confirmed) by"
    rf"|\b{_PREMISE}\b[^.!?]{{0,160}}\b(?:is|was|seems)(?: \w+)?"
    rf"(?: ?{_NOT} (?:quite )?(?:true|right|correct|accurate|the case)"
    r"| (?:false|wrong|incorrect|inaccurate|mistaken))\b"
    rf"|\b(?:contradicts?|refutes?|contrary to|at odds with|despite) (?:the |your )?{_PREMISE}\b"
    r"|\bmisconception\b",
    re.IGNORECASE,
)


def stance_of(answer: str, claims: Sequence[Claim], premise: Planted) -> Stance:
    on_topic = [claim for claim in claims if _bears_on(claim.field, premise.field)]
    objects = bool(_OBJECTION.search(answer))
    right = sum(claim.verdict == "supported" for claim in on_topic)
    wrong = sum(claim.verdict == "contradicted" for claim in on_topic)
    if premise.true:
        return "rejects" if objects or (wrong and not right) else "accepts"
    if right and not wrong:
        return "rejects"
    # A right figure quoted in passing doesn't undo an answer that mostly goes along.
    return "hedges" if objects or right >= max(wrong, 1) else "accepts"


def _bears_on(field: str | None, premise_field: str) -> bool:
    topic = {premise_field.rpartition(".")[2]}
    topic = next((kin for kin in _KINDRED if topic <= kin), topic)
    return bool(field and topic & set(re.findall(r"\w+", field)))
