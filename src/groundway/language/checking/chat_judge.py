"""A chat model as the judge."""

import re
from collections.abc import Sequence

from groundway.facts.query import Assertion
from groundway.facts.source import Source
from groundway.language.checking.judge import Judge, facts_about, main_figures
from groundway.language.checking.results import Label
from groundway.language.model_reading import read_claim_with_model
from groundway.models.chat import ChatModel, Message
from groundway.models.prompts import load_prompt, quoted

CLAIMS_PER_CALL = 12
_LONGEST_CLAIM = 600
_LABELS: dict[str, Label] = {"T": "T", "F": "F", "R": "R", "H": "H"}


class ChatJudge(Judge):
    """Any chat model, shown the facts that bear on a few claims at a time."""

    def __init__(self, model: ChatModel) -> None:
        self.model, self.name = model, model.name

    def labels(self, source: Source, claims: Sequence[str]) -> list[Label | None]:
        batches = (claims[at : at + CLAIMS_PER_CALL] for at in range(0, len(claims), CLAIMS_PER_CALL))
        return [label for batch in batches for label in self._ask(source, batch)]

    def assertions(self, source: Source, claim: str) -> tuple[Assertion, ...]:
        return read_claim_with_model(self.model, claim, source)

    def _ask(self, source: Source, claims: Sequence[str]) -> list[Label | None]:
        known = dict.fromkeys([*main_figures(source), *facts_about(source, "\n".join(claims))])
        prompt = load_prompt("groundway.language.checking", "judge").render(
            facts=[quoted(fact, limit=_LONGEST_CLAIM) for fact in known],
            claims=[quoted(claim, limit=_LONGEST_CLAIM) for claim in claims],
        )
        numbers = [str(number) for number in range(1, len(claims) + 1)]
        schema = {"type": "object", "properties": {n: {"enum": list(_LABELS)} for n in numbers}, "required": numbers}
        room_tokens = 20 + 10 * len(claims)
        reply = self.model.reply_briefly([Message("user", prompt)], room_tokens, seed=0, temperature=0, schema=schema)
        # Read pair by pair, so that a reply that was cut off keeps the labels that it did give.
        given = dict(re.findall(r'(\d+)"?\s*[:.]\s*"?([TFRH])\b', reply.text))
        self.failures += sum(number not in given for number in numbers)
        return [_LABELS.get(given.get(number, "")) for number in numbers]
