"""Replies that hold JSON."""

import json
import re
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, TypeVar

from groundway.core.errors import ModelError
from groundway.models.chat import Schema
from groundway.models.thinking import split_thinking

if TYPE_CHECKING:
    from pydantic import BaseModel, ValidationError

Shape = TypeVar("Shape", bound="BaseModel")


class UnusableReply(ModelError):
    """The model replied, but not with what was asked for."""


def parse_reply(text: str, shape: type[Shape]) -> Shape:
    """The first JSON object in `text` that fits `shape`. Prose and code fences around it are passed over."""
    from pydantic import ValidationError

    problems = []
    for value in _json_objects(split_thinking(text)[1]):
        try:
            return shape.model_validate(value)
        except ValidationError as error:
            problems.append(first_problem(error))
    raise UnusableReply(f"The model's reply can't be used: {problems[0] if problems else 'it holds no whole JSON'}.")


def first_problem(error: "ValidationError") -> str:
    """Where and what, without the offending value."""
    problem = error.errors()[0]
    place = ".".join(map(str, problem["loc"]))
    return f"{place}: {problem['msg']}" if place else problem["msg"]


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
