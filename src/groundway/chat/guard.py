"""What the guard tells the model, and what it tells the reader."""

import re
from collections.abc import Iterable, Sequence
from typing import TypeVar

from groundway.claims.checker import Claim
from groundway.claims.premises import Premise
from groundway.models.prompts import load_prompt

Checked = TypeVar("Checked", Claim, Premise)

_ABSENCE = re.compile(r"\blists no\b")
_UNCOUNTED = re.compile(r"The data does not count [^.]*\.")


def contradicted(checked: Iterable[Checked]) -> list[Checked]:
    return [each for each in checked if each.verdict == "contradicted"]


def with_fact_check(question: str, premises: Sequence[Premise]) -> str:
    """The question as the model gets it: unchanged, unless the brief contradicts one of its premises."""
    false = contradicted(premises)
    if not false:
        return question
    # Asked for a figure or a long answer about something absent, a small model invents it.
    only_absences = all(_ABSENCE.search(premise.evidence) for premise in false)
    template = load_prompt("groundway.chat", "premise")
    return template.render(question=question, findings=_findings(false), only_absences=only_absences)


def rewrite_request(claims: Sequence[Claim]) -> str:
    return load_prompt("groundway.chat", "rewrite").render(findings=_findings(contradicted(claims)))


def corrections(premises: Sequence[Premise], claims: Sequence[Claim]) -> tuple[str, ...]:
    """One line for each thing in the question or the answer that the brief contradicts, or has no figure for."""
    in_question = [
        f'The question assumes "{text}", which is wrong. {fact}' for text, fact in _findings(contradicted(premises))
    ]
    in_answer = [f'Correction: "{text}" is wrong. {fact}' for text, fact in _findings(contradicted(claims))]
    invented = [claim for claim in claims if (claim.verdict, claim.label) == ("unchecked", "H")]
    cautions = [
        f'Caution: "{text}" is not from the data. {uncounted[0]}'
        for text, fact in _findings(invented)
        if (uncounted := _UNCOUNTED.search(fact))
    ]
    return (*in_question, *in_answer, *cautions)


def sentence(text: str) -> str:
    text = text.strip()
    return text and text[0].upper() + text[1:] + ("" if text.endswith((".", "!", "?")) else ".")


def _findings(checked: Iterable[Claim | Premise]) -> list[tuple[str, str]]:
    """Each wrong phrase once, with all that the brief holds against it."""
    facts: dict[str, dict[str, None]] = {}
    for each in checked:
        facts.setdefault(" ".join(each.text.split()).strip(" ,.;:"), {})[sentence(each.evidence)] = None
    return [(text, " ".join(against).strip()) for text, against in facts.items()]
