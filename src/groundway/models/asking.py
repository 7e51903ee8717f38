"""Asking a model for JSON, and keeping count of the replies that can't be used."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from groundway.models.chat import ChatModel, Message, Schema
from groundway.models.prompts import load_prompt
from groundway.models.structured import Shape, UnusableReply, parse_reply


@dataclass
class Asker:
    """Serves one journey. A model that can't be reached raises; a bad reply is only counted."""

    model: ChatModel
    seed: int = 0
    max_tokens: int | None = None  # the user's limit on every reply
    faults: Counter[str] = field(default_factory=Counter)
    prompt_hashes: dict[str, str] = field(default_factory=dict)
    last_text: str = ""

    def prompt(self, package: str, name: str, /, **values: Any) -> str:
        template = load_prompt(package, name)
        self.prompt_hashes[name] = template.sha256
        return template.render(**values)

    def ask(self, messages: Sequence[Message], shape: type[Shape], schema: Schema, room_tokens: int) -> Shape | None:
        """`room_tokens` is enough for any honest answer. A model that thinks keeps its own limit and temperature."""
        thinks = self.model.preset.thinking
        reply = self.model.reply(
            messages,
            seed=self.seed,
            max_tokens=self.max_tokens or (None if thinks else room_tokens),
            temperature=None if thinks else 0.0,
            schema=schema,
        )
        self.last_text = reply.text
        try:
            return parse_reply(reply.text, shape)
        except UnusableReply:
            self.faults["cut_off" if reply.truncated else "broken_json"] += 1
            return None

    def details(self) -> dict[str, Any]:
        return {"faults": dict(+self.faults), "prompts": dict(self.prompt_hashes)}


def object_schema(**properties: Schema) -> Schema:
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def list_schema(items: Schema, most: int, fewest: int = 1) -> Schema:
    return {"type": "array", "items": items, "minItems": fewest, "maxItems": most}
