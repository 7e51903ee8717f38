"""Checked claims and premises."""

import dataclasses
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Literal

from groundway.facts.finding import Outcome, Verdict

Label = Literal["T", "F", "R", "H"]


@dataclass(frozen=True, kw_only=True)
class _Checked:
    field: str | None = None
    evidence: str = ""
    reading: tuple[str, ...] = ()
    patterns: tuple[str, ...] = ()
    verdicts: tuple[Verdict, ...] = dataclasses.field(default=(), compare=False, repr=False)

    def to_dict(self) -> dict[str, Any]:
        fields = sorted(dataclasses.fields(self), key=lambda each: bool(each.kw_only))
        values = {each.name: getattr(self, each.name) for each in fields if each.compare}
        return {name: list(value) if isinstance(value, tuple) else value for name, value in values.items()}


@dataclass(frozen=True)
class Claim(_Checked):
    """One claim of a text.

    Attributes:
        text: Its words, which stand at `start:end` of the text.
        verdict: `supported` if all of it was read and is right, `contradicted` if any of it is wrong, else `unchecked`.
        evidence: What the map holds on it, and `field` where that stands in a brief's JSON.
        unread: The words that may be conditions, and were not understood.
        reading: What it was taken to state, and `patterns` the names of those that read it.
        label: The faithfulness benchmark's T, F, R or H. It is only a guess where `by` is `guess`: act on the verdict.
        by: `rules`; `model` if a model read it and code verified that reading; `judge` if a model decided; or `guess`.
    """

    text: str
    start: int
    end: int
    label: Label
    verdict: Outcome
    by: Literal["rules", "model", "judge", "guess"] = "rules"
    unread: tuple[str, ...] = ()


@dataclass(frozen=True)
class Premise(_Checked):
    """Something that a question takes for granted. Its other attributes are those of a `Claim`."""

    text: str
    verdict: Literal["supported", "contradicted"]


def premise_verdict(premises: Iterable[Premise]) -> Literal["contradicted", "supported", "none"]:
    """One false premise is enough to contradict a question."""
    verdicts = {premise.verdict for premise in premises}
    return "contradicted" if "contradicted" in verdicts else "supported" if verdicts else "none"


@dataclass(frozen=True)
class Check:
    """A text's claims, each with its verdict, and the premises of any questions in it."""

    text: str
    claims: tuple[Claim, ...]
    premises: tuple[Premise, ...] = ()

    @property
    def contradicted(self) -> tuple[Claim, ...]:
        """The claims that are wrong."""
        return tuple(claim for claim in self.claims if claim.verdict == "contradicted")

    def to_dict(self) -> dict[str, Any]:
        """The result as plain JSON values."""
        return {
            "text": self.text,
            "claims": [claim.to_dict() for claim in self.claims],
            "premises": [premise.to_dict() for premise in self.premises],
        }

    def to_text(self, *, explain: bool = False) -> str:
        """The verdicts for a person to read. With `explain`, how each claim was read, and by which patterns."""
        checked: list[Claim | Premise] = [*self.claims, *self.premises]
        lines = [line for each in checked for line in _lines(each, explain)]
        return "\n".join(lines) or "The text makes no claim and takes nothing for granted that the map can test."


def _lines(checked: Claim | Premise, explain: bool) -> Iterator[str]:
    words = " ".join(checked.text.split())
    notes = [checked.evidence]
    if isinstance(checked, Premise):
        words = f"Taken for granted: {words}"
    elif checked.by == "judge":
        notes.append("The judge decided this.")
    elif checked.by == "model" and not explain:
        notes += [f"A model read it as: {each}." for each in checked.reading]
    elif checked.unread and checked.verdict == "unchecked":
        notes.append("Not understood: " + ", ".join(f'"{each}"' for each in checked.unread) + ".")
    if explain:
        notes += [f"Read as: {each}." for each in checked.reading] or ["No pattern reads a statement here."]
        notes += [f"Patterns: {', '.join(checked.patterns)}"] * bool(checked.patterns)
    yield f"{checked.verdict:<14}{words}"
    yield from (f"{'':<16}{note}" for note in notes if note)
