"""A model picks among the routes that code has found, and explains from their measured facts."""

from collections.abc import Sequence
from typing import NamedTuple

from pydantic import BaseModel

from groundway.graph.search import Path
from groundway.models.chat import ChatModel, Message
from groundway.models.prompts import load_prompt, quoted
from groundway.models.structured import UnusableReply, parse_reply
from groundway.planner.reasons import Shown, flaw
from groundway.routing.gains import Gain

_LETTERS = "ABC"
_REPLY_TOKENS = 160
_LONGEST_REASON = 240


class Option(NamedTuple):
    path: Path
    gains: tuple[Gain, ...]


class Choice(NamedTuple):
    option: int
    explanation: str | None
    note: str | None


class _Reply(BaseModel):
    choice: str
    reason: str


def choose(model: ChatModel, wish: str, options: Sequence[Option], plain: Path, plain_name: str) -> Choice:
    """The first option is code's own choice, and stands if the reply can't be used."""
    plain_facts = _facts(plain.length_m, [(gain, gain.shortest) for gain in options[0].gains])
    facts = {
        letter: _facts(path.length_m, [(gain, gain.route) for gain in gains], plain.length_m)
        for letter, (path, gains) in zip(_LETTERS, options, strict=False)
    }
    prompt = load_prompt("groundway.routing", "choose")
    text = prompt.render(wish=wish, plain_name=plain_name, plain=plain_facts, options=facts)
    try:
        reply = _ask(model, text, list(facts))
    except UnusableReply as error:
        return Choice(0, None, f"{error} The route is the one that scored best.")
    picked = _LETTERS.index(reply.choice)
    shown = {letter: Shown(facts[letter], option.path.length_m) for letter, option in zip(facts, options, strict=False)}
    differences = [round(gain.route) - round(gain.shortest) for gain in options[picked].gains]
    differences.append(round(options[picked].path.length_m) - round(plain.length_m))
    if wrong := flaw(reply.reason, reply.choice, shown, f"{wish} {plain_facts} {differences}"):
        return Choice(picked, None, f"The model's reason was left out: {wrong}.")
    return Choice(picked, " ".join(reply.reason.split())[:_LONGEST_REASON] or None, None)


def _ask(model: ChatModel, text: str, letters: list[str]) -> _Reply:
    properties = {
        "choice": {"type": "string", "enum": letters},
        "reason": {"type": "string", "maxLength": _LONGEST_REASON},
    }
    schema = {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}
    max_tokens = None if model.preset.thinking else _REPLY_TOKENS
    sent = model.reply([Message("user", text)], seed=0, temperature=0, max_tokens=max_tokens, schema=schema)
    reply = parse_reply(sent.text, _Reply)
    if reply.choice not in letters:
        raise UnusableReply(f"The model chose {reply.choice[:20]!r}, which was not offered.")
    return reply


def _facts(length_m: float, amounts: list[tuple[Gain, float]], plain_m: float | None = None) -> str:
    extra = "" if plain_m is None else f" ({length_m - plain_m:+.0f} m)"
    shown = [
        f"{amount:.0f} {quoted(gain.label) if gain.stance == 'via' else gain.label}"
        for gain, amount in amounts
        if gain.stance != "detail"
    ]
    return ", ".join([f"{length_m:.0f} m long{extra}", *shown])
