"""Asking a model for JSON: the schema that it is held to, and the reply read back."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from groundway.core.errors import ModelError
from groundway.core.json_files import first_problem
from groundway.models.chat import ChatModel, Message, Reply, Schema
from groundway.models.prompts import load_prompt

Shape = TypeVar("Shape", bound=BaseModel)


class UnusableReply(ModelError):
    """The model replied, but not with what was asked for."""


def ask_json(
    model: ChatModel, messages: Sequence[Message], shape: type[Shape], schema: Schema, room_tokens: int
) -> Shape:
    """The reply as `shape`, or UnusableReply. `room_tokens` is enough for any honest answer."""
    return parse_reply(Asker(model).reply(messages, schema, room_tokens).text, shape)


@dataclass
class Asker:
    """Asks many times for one result. A model that can't be reached raises; a bad reply is only counted."""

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

    def reply(self, messages: Sequence[Message], schema: Schema, room_tokens: int) -> Reply:
        """Greedy, but for a model set to think, which would go round in circles."""
        options: dict[str, Any] = {"seed": self.seed, "temperature": None if self.model.preset.thinking else 0.0}
        if self.max_tokens:
            return self.model.reply(messages, max_tokens=self.max_tokens, schema=schema, **options)
        return self.model.reply_briefly(messages, room_tokens, schema=schema, **options)

    def ask(self, messages: Sequence[Message], shape: type[Shape], schema: Schema, room_tokens: int) -> Shape | None:
        reply = self.reply(messages, schema, room_tokens)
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


def parse_reply(text: str, shape: type[Shape]) -> Shape:
    """The first JSON object in `text` that fits `shape`. Prose and code fences around it are passed over."""
    problems = []
    for value in _json_objects(text):
        try:
            return shape.model_validate(value)
        except ValidationError as error:
            problems.append(first_problem(error))
    raise UnusableReply(f"The model's reply can't be used: {problems[0] if problems else 'it holds no whole JSON'}.")


def _json_objects(text: str) -> Iterator[Any]:
    decoder, end = json.JSONDecoder(strict=False), 0
    for opening in re.finditer(r'\{\s*["}]', text):
        if opening.start() >= end:
            try:
                value, end = decoder.raw_decode(text, opening.start())
            except json.JSONDecodeError as error:
                end = error.pos  # An object inside a cut-off one is not the reply.
            except (RecursionError, ValueError):
                return
            else:
                yield value


def closed_schema(schema: Schema) -> Schema:
    """The schema with no room for properties of the model's own invention."""
    closed = _with_parts(schema, closed_schema)
    return {"additionalProperties": False} | closed if "properties" in closed else closed


def strict_schema(schema: Schema) -> Schema:
    """The schema as hosted services demand it: every property required, no others allowed, and no defaults."""
    strict = _with_parts(schema, strict_schema)
    strict.pop("default", None)
    if "properties" in strict:
        strict |= {"required": list(strict["properties"]), "additionalProperties": False}
    return strict


def _with_parts(schema: Schema, change: Callable[[Schema], Schema]) -> Schema:
    changed = dict(schema)
    for key in schema.keys() & {"properties", "$defs"}:
        changed[key] = {name: change(part) for name, part in schema[key].items()}
    for key in schema.keys() & {"anyOf", "oneOf", "prefixItems"}:
        changed[key] = [change(part) for part in schema[key]]
    if isinstance(schema.get("items"), dict):
        changed["items"] = change(schema["items"])
    return changed
