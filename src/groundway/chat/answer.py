"""One answer, with the model's own words kept apart from what the guard found."""

from dataclasses import asdict, dataclass
from typing import Any

from groundway.claims.checker import Claim
from groundway.claims.premises import Premise, premise_verdict

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Answer:
    """`text` is what to show: `own_words`, then the guard's `corrections`.

    `model` is None where code answered from the brief's fields. `drafts` are answers that the guard sent back.
    """

    question: str
    own_words: str
    model: str | None = None
    premises: tuple[Premise, ...] = ()
    claims: tuple[Claim, ...] = ()
    corrections: tuple[str, ...] = ()
    drafts: tuple[str, ...] = ()
    thinking: str = ""
    truncated: bool = False
    prompt_tokens: int = 0
    output_tokens: int = 0
    seconds: float = 0.0

    @property
    def text(self) -> str:
        return "\n\n".join(filter(None, (self.own_words, "\n".join(self.corrections))))

    @property
    def premise(self) -> str:
        """The brief's verdict on what the question takes for granted: contradicted, supported or none."""
        return str(premise_verdict(self.premises))

    def findings(self) -> str:
        """The corrections, then each premise and claim with its verdict and the field behind it."""
        rows: list[tuple[str, Premise | Claim]] = [("premise", premise) for premise in self.premises]
        rows += [(f"claim {claim.label}", claim) for claim in self.claims]
        verdicts = [
            f'{each.verdict:<12}  {kind:<7}  "{" ".join(each.text.split())}"'
            + (f"  [{each.field}]" if each.field else "")
            for kind, each in rows
        ]
        return "\n\n".join(filter(None, ("\n".join(self.corrections), "\n".join(verdicts))))

    def to_dict(self) -> dict[str, Any]:
        fields = {name: list(value) if isinstance(value, tuple) else value for name, value in asdict(self).items()}
        return {"format_version": FORMAT_VERSION, "text": self.text, "premise": self.premise, **fields}

    def __str__(self) -> str:
        return self.text
