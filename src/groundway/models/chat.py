"""The one interface that every language model is used through."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Literal

from groundway.core.errors import ModelError
from groundway.models.presets import Preset

Schema = dict[str, Any]
OnText = Callable[[str], None]

MAX_TOKENS = 1024
MAX_TOKENS_THINKING = 8192

# Prose runs at about 4.3 bytes a token and JSON full of figures at about 2.5.
_BYTES_PER_TOKEN = 3.2
_TEMPLATE_TOKENS_PER_MESSAGE = 6


class PromptTooLong(ModelError):
    """The prompt doesn't fit the model's context. It is never cut to fit."""


@dataclass(frozen=True)
class Message:
    """One turn of a conversation.

    Args:
        role: Who speaks: "system", "user" or "assistant".
        content: What they say.
    """

    role: Literal["system", "user", "assistant"]
    content: str


@dataclass(frozen=True)
class PhotoMessage(Message):
    """A message that opens with a picture, for a vision model."""

    jpeg: bytes = field(repr=False)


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

    @property
    def thinks(self) -> bool:
        """Whether replies spend tokens on reasoning: by choice, or because the model has proved unable not to."""
        return self.preset.thinking

    @property
    def may_open_no_trace(self) -> bool:
        """True until it is known whether its replies begin inside a trace, which only a closing marker gives away."""
        return False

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

        Args:
            messages: The conversation so far.
            seed: Makes sampling repeatable, where the back end allows.
            max_tokens: The longest reply, with its reasoning trace. Default: 1,024, or 8,192 for a model that thinks.
            temperature: Replaces the preset's.
            schema: A JSON Schema that the answer is held to.
            on_text: Gets the answer, without the trace, piece by piece. Raising from it stops the model.

        Returns:
            The answer, with its trace and its token counts.
        """

    def reply_briefly(
        self, messages: Sequence[Message], room_tokens: int, *, on_text: OnText | None = None, **options: Any
    ) -> Reply:
        """`reply`, with `room_tokens` for the answer alone: a model that thinks gets room for that as well."""
        with_room = partial(self.reply, messages, max_tokens=max(MAX_TOKENS_THINKING, 2 * room_tokens), **options)
        if self.thinks:
            return with_room(on_text=on_text)
        in_doubt = self.may_open_no_trace and not options.get("schema")
        reply = self.reply(messages, max_tokens=room_tokens, on_text=None if in_doubt else on_text, **options)
        was_streamed = reply.text and on_text and not in_doubt
        if reply.truncated and (reply.thinking or self.thinks) and not was_streamed:
            return with_room(on_text=on_text)
        if in_doubt and reply.truncated:  # a long answer, or the start of a trace: only the rest can tell
            with suppress(PromptTooLong):
                whole = with_room()
                reply = whole if whole.thinking else reply
        if in_doubt and on_text and reply.text:
            on_text(reply.text)
        return reply

    @property
    def default_max_tokens(self) -> int:
        return MAX_TOKENS_THINKING if self.thinks else MAX_TOKENS

    def keep_opening(self, messages: Sequence[Message]) -> None:  # noqa: B027
        """A hint that many prompts, in many runs, will open with these messages, and that they hold nothing private."""

    def count_tokens(self, messages: Sequence[Message]) -> int:
        """The prompt's length: exact for a model in this process, an estimate for one on a server."""
        return estimate_tokens(messages)


class ModelWrapper(ChatModel):
    """A model that adds something to another's replies."""

    def __init__(self, model: ChatModel) -> None:
        self.model = model
        self.preset = model.preset

    @property
    def thinks(self) -> bool:
        return self.model.thinks

    @property
    def may_open_no_trace(self) -> bool:
        return self.model.may_open_no_trace

    def keep_opening(self, messages: Sequence[Message]) -> None:
        self.model.keep_opening(messages)

    def count_tokens(self, messages: Sequence[Message]) -> int:
        return self.model.count_tokens(messages)


def estimate_text_tokens(text: str) -> int:
    return math.ceil(len(text.encode(errors="replace")) / _BYTES_PER_TOKEN)


def estimate_tokens(messages: Sequence[Message]) -> int:
    return sum(estimate_text_tokens(message.content) + _TEMPLATE_TOKENS_PER_MESSAGE for message in messages)
