"""The one interface that every language model is used through."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from groundway.core.errors import ModelError
from groundway.models.presets import Preset

Schema = dict[str, Any]
OnText = Callable[[str], None]

# Prose runs at about 4.3 bytes a token and JSON full of figures at about 2.5.
_BYTES_PER_TOKEN = 3.2
_TEMPLATE_TOKENS_PER_MESSAGE = 6


class PromptTooLong(ModelError):
    """The prompt doesn't fit the model's context. It is never cut to fit."""


@dataclass(frozen=True)
class Message:
    role: Literal["system", "user", "assistant"]
    content: str


@dataclass(frozen=True)
class Reply:
    """A final answer, with any reasoning trace apart from it. `truncated`: it stopped at the token limit."""

    text: str
    thinking: str = ""
    prompt_tokens: int = 0
    output_tokens: int = 0
    seconds: float = 0.0
    truncated: bool = False
    cached: bool = False


class ChatModel(ABC):
    """A language model. Get one from `load_model`; it may be shared between threads."""

    preset: Preset

    @property
    def name(self) -> str:
        return self.preset.name

    @abstractmethod
    def reply(
        self,
        messages: Sequence[Message],
        *,
        seed: int | None = None,
        max_tokens: int | None = None,
        temperature: float | None = None,
        schema: Schema | None = None,
        on_text: OnText | None = None,
    ) -> Reply:
        """The next assistant turn.

        `max_tokens` counts the reasoning trace too. `schema` is a JSON Schema that the answer is held to.
        `on_text` gets the answer, without the trace, piece by piece; raising from it stops the model.
        """

    def count_tokens(self, messages: Sequence[Message]) -> int:
        """The prompt's length: exact for a model in this process, an estimate for one on a server."""
        return estimate_tokens(messages)


class ModelWrapper(ChatModel):
    """A model that adds something to another's replies."""

    def __init__(self, model: ChatModel) -> None:
        self.model = model
        self.preset = model.preset

    def count_tokens(self, messages: Sequence[Message]) -> int:
        return self.model.count_tokens(messages)


def estimate_text_tokens(text: str) -> int:
    return math.ceil(len(text.encode(errors="replace")) / _BYTES_PER_TOKEN)


def estimate_tokens(messages: Sequence[Message]) -> int:
    return sum(estimate_text_tokens(message.content) + _TEMPLATE_TOKENS_PER_MESSAGE for message in messages)
