"""Answers made from the brief's fields alone."""

from collections.abc import Mapping, Sequence
from typing import Any

from groundway.chat.answer import Answer
from groundway.chat.guard import corrections, sentence
from groundway.claims.lookup import facts_for
from groundway.claims.premises import Premise

_NOTHING_FOUND = (
    "No field of the brief answers that. Ask about residents, density, buildings, streets or a kind of place, "
    "or give a model."
)


def answer_from_fields(brief: Mapping[str, Any], question: str, premises: Sequence[Premise]) -> Answer:
    wrong = corrections(premises, ())
    facts = dict.fromkeys(sentence(fact) for fact in facts_for(dict(brief), question))
    new_facts = [fact for fact in facts if not any(fact in line for line in wrong)]
    return Answer(question, " ".join([*wrong, *new_facts]) or _NOTHING_FOUND, premises=tuple(premises))
