"""Judges: models that label the claims that the rules can't decide."""

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence

from groundway.claims.facts import Facts
from groundway.claims.findings import Label
from groundway.claims.lookup import facts_about, overview
from groundway.core.errors import InputError
from groundway.models.chat import ChatModel, Message
from groundway.models.prompts import load_prompt, quoted

ENTAILMENT_MODEL = "cross-encoder/nli-deberta-v3-small"
CLAIMS_PER_CALL = 12
_LONGEST_CLAIM = 600
_LABELS: dict[str, Label] = {"T": "T", "F": "F", "R": "R", "H": "H"}


class Judge(ABC):
    name: str
    # How many claims it was asked about and gave no usable label for. They stay unchecked.
    failures: int = 0

    @abstractmethod
    def labels(self, facts: Facts, claims: Sequence[str]) -> list[Label | None]:
        """A label for each claim, or None where the judge can't say."""


class ChatJudge(Judge):
    """Any chat model, shown the facts that bear on a few claims at a time."""

    def __init__(self, model: ChatModel) -> None:
        self.model, self.name = model, model.name

    def labels(self, facts: Facts, claims: Sequence[str]) -> list[Label | None]:
        batches = (claims[at : at + CLAIMS_PER_CALL] for at in range(0, len(claims), CLAIMS_PER_CALL))
        return [label for batch in batches for label in self._ask(facts, batch)]

    def _ask(self, facts: Facts, claims: Sequence[str]) -> list[Label | None]:
        known = dict.fromkeys([*overview(facts), *facts_about(facts, "\n".join(claims))])
        prompt = load_prompt("groundway.claims", "judge").render(
            facts=[quoted(fact, limit=_LONGEST_CLAIM) for fact in known],
            claims=[quoted(claim, limit=_LONGEST_CLAIM) for claim in claims],
        )
        numbers = [str(number) for number in range(1, len(claims) + 1)]
        schema = {"type": "object", "properties": {n: {"enum": list(_LABELS)} for n in numbers}, "required": numbers}
        max_tokens = None if self.model.preset.thinking else 20 + 10 * len(claims)
        reply = self.model.reply([Message("user", prompt)], seed=0, temperature=0, max_tokens=max_tokens, schema=schema)
        # Read pair by pair, so that a reply that was cut off keeps the labels that it did give.
        given = dict(re.findall(r'(\d+)"?\s*[:.]\s*"?([TFRH])\b', reply.text))
        self.failures += sum(number not in given for number in numbers)
        return [_LABELS.get(given.get(number, "")) for number in numbers]


def load_judge(spec: str, base_url: str | None = None) -> Judge:
    """`nli` (the small entailment model), `nli:NAME_OR_FOLDER` (another such), or the spec of any chat model."""
    name = spec.removeprefix("hf:")
    if spec == "nli" or spec.startswith("nli:") or name.startswith("cross-encoder/"):
        from groundway.claims.entailment import EntailmentJudge

        if base_url:
            raise InputError(f"The judge {spec} runs in this process, so --base-url can't apply. Leave it out.")
        return EntailmentJudge(ENTAILMENT_MODEL if spec == "nli" else name.removeprefix("nli:"))
    from groundway.models.loading import load_model

    return ChatJudge(load_model(spec, base_url=base_url))
