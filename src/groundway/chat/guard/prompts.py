"""What a guarded model is told: a fixed opening, then each question with its findings."""

from collections.abc import Iterable, Sequence

from groundway.chat.guard.sentences import split, unsaid
from groundway.chat.instructions import Instruction
from groundway.language.answering import Response
from groundway.models.chat import estimate_text_tokens
from groundway.models.prompts import load_prompt, quoted

# With the opening and a question, a first turn stays under 600 tokens. On a CPU, the prompt is most of the wait.
FACT_TOKENS = 240
_LONGEST_FACT = 700
_PUBLISHED_RULES = "The brief below"  # where a shipped persona turns from its role to the published method's rules


def guarded_system_prompt(persona: Instruction, glossary: Instruction) -> str:
    """The shipped glossary explains the brief's fields, which a guarded model never sees; the user's own is sent."""
    role = persona.text.partition(_PUBLISHED_RULES)[0].strip() if persona.is_shipped else persona.text
    template = load_prompt("groundway.chat", "guarded")
    return template.render(
        persona=role, is_short=persona.is_shipped, glossary="" if glossary.is_shipped else glossary.text
    )


def fitting(facts: Iterable[str]) -> list[str]:
    """The facts within the budget. Each keeps its first sentences, which hold its answer."""
    kept: list[list[str]] = []
    for fact in facts:
        kept.append(split(unsaid(fact, " ".join(map("".join, kept)))))
    while sum(estimate_text_tokens("".join(each)) for each in kept) > FACT_TOKENS and sum(map(len, kept)) > 1:
        max(reversed(kept), key=len).pop()
    return ["".join(each) for each in kept if any(each)]


def question_prompt(question: str, facts: Sequence[str], response: Response, *, corrected: bool) -> str:
    return load_prompt("groundway.chat", "question").render(
        facts=[quoted(fact, limit=_LONGEST_FACT) for fact in facts],
        corrected=corrected,
        unread=", ".join(map(quoted, response.unread[:5])) if response.all_findings else "",
        question=question,
        language=response.language,
    )
