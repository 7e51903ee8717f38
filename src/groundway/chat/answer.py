"""One answer, with the model's own words kept apart from what may be shown."""

from dataclasses import dataclass, field
from typing import Any

from groundway.facts.finding import Finding
from groundway.language.answering import Response
from groundway.language.checking.results import Claim, Premise, premise_verdict
from groundway.language.writing.queries import described
from groundway.language.writing.results import finding_fields, place_fields
from groundway.places.place import Place

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Answer:
    """The answer to one question.

    Attributes:
        text: What to show. Under the guard it holds nothing that was found wrong or unbacked.
        own_words: The model's answer, untouched; code's where `model` is None.
        premises: What the question takes for granted, each with its verdict.
        claims: Those of `own_words`, each with its verdict.
        corrections: The facts that `text` gives in place of false premises and claims.
        removed: How many of the model's sentences were left out.
    """

    question: str
    text: str
    own_words: str
    model: str | None = None
    response: Response = field(default_factory=Response, repr=False)
    premises: tuple[Premise, ...] = ()
    claims: tuple[Claim, ...] = ()
    corrections: tuple[str, ...] = ()
    removed: int = 0
    understood: bool = True
    drafts: tuple[str, ...] = ()  # always empty: a field of format 1
    thinking: str = ""
    truncated: bool = False
    prompt_tokens: int = 0
    output_tokens: int = 0
    seconds: float = 0.0

    @property
    def premise(self) -> str:
        """The verdict on what the question takes for granted: contradicted, supported or none."""
        return str(premise_verdict(self.premises))

    @property
    def findings(self) -> tuple[Finding, ...]:
        """What code found, one for each query that the question was read as."""
        return self.response.all_findings

    @property
    def places(self) -> tuple[Place, ...]:
        """The places that the findings name, with their positions and walks."""
        return tuple(dict.fromkeys(place for finding in self.findings for place in finding.named))

    @property
    def reading(self) -> str:
        """The question as it was read, in words."""
        return "; ".join(described(finding.query) for finding in self.findings)

    def notes(self, *, explain: bool = False) -> list[str]:
        """Lines to show below `text`. With `explain`, they quote each premise and claim, the removed ones too."""
        response, notes = self.response, []
        if self.reading and (response.read_by_model or explain):
            by = "the model" if response.read_by_model else ", ".join(response.patterns) or "the patterns"
            notes.append(f"Read as: {self.reading}. (By {by}.)")
        if self.removed:
            sentences = "1 sentence" if self.removed == 1 else f"{self.removed} sentences"
            notes.append(f"Removed from the model's answer: {sentences} that the map does not back.")
        if self.model and not self.own_words.strip():
            notes.append("The model gave no answer, so this is code's.")
        for kind, checked in (("premise", self.premises), ("claim", self.claims)) if explain else ():
            notes += [f'{each.verdict:<12}  {kind:<7}  "{" ".join(each.text.split())}"' for each in checked]
        return notes

    def to_dict(self) -> dict[str, Any]:
        plain = ("question", "text", "understood", "own_words", "model", "premise", "removed", "reading", "thinking")
        usage = ("truncated", "prompt_tokens", "output_tokens", "seconds")
        return {
            "format_version": FORMAT_VERSION,
            **{name: getattr(self, name) for name in (*plain, *usage)},
            "read_by": "model" if self.response.read_by_model else "patterns",
            "unread": list(self.response.unread),
            "findings": [finding_fields(finding) for finding in self.findings],
            "places": [place_fields(place, self.findings[0]) for place in self.places],
            "premises": [premise.to_dict() for premise in self.premises],
            "claims": [claim.to_dict() for claim in self.claims],
            "corrections": list(self.corrections),
            "drafts": list(self.drafts),
        }

    def __str__(self) -> str:
        return self.text
