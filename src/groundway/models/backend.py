"""What all back ends share: the preset applied to a request, and the trace split off its reply."""

import time
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from groundway.core.errors import InputError
from groundway.models.chat import (
    ChatModel,
    Message,
    OnText,
    Reply,
    Schema,
    estimate_text_tokens,
    estimate_tokens,
)
from groundway.models.presets import Preset, Sampling
from groundway.models.thinking import AnswerStream, split_thinking

DEFAULT_MAX_TOKENS = 1024
DEFAULT_MAX_TOKENS_THINKING = 8192


@dataclass(frozen=True)
class Request:
    turns: list[dict[str, str]]
    sampling: Sampling
    seed: int | None
    max_tokens: int
    schema: Schema | None


@dataclass
class Completion:
    """A back end's raw output. Token counts are None where a server gave none."""

    text: str = ""
    thinking: str = ""
    prompt_tokens: int | None = None
    output_tokens: int | None = None
    truncated: bool = False


class Backend(ChatModel):
    def __init__(self, preset: Preset) -> None:
        self.preset = preset

    @abstractmethod
    def _complete(self, request: Request, on_piece: OnText | None) -> Completion: ...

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
        if max_tokens is not None and max_tokens < 1:
            raise InputError(f"max_tokens is {max_tokens}. It must be at least 1.")
        sampling = self.preset.sampling
        if temperature is not None:
            sampling = replace(sampling, temperature=temperature)
        turns = chat_turns(messages, self.preset)
        request = Request(turns, sampling, seed, max_tokens or default_max_tokens(self.preset), schema)
        stream = AnswerStream(on_text) if on_text else None
        started = time.perf_counter()
        done = self._complete(request, stream.add if stream else None)
        trace, answer = split_thinking(done.text)
        if stream:
            stream.finish(answer)
        return Reply(
            text=answer,
            thinking=done.thinking.strip() or trace,
            prompt_tokens=done.prompt_tokens or estimate_tokens(messages),
            output_tokens=done.output_tokens or estimate_text_tokens(done.thinking + done.text),
            seconds=time.perf_counter() - started,
            truncated=done.truncated,
        )


def default_max_tokens(preset: Preset) -> int:
    return DEFAULT_MAX_TOKENS_THINKING if preset.thinking else DEFAULT_MAX_TOKENS


def chat_turns(messages: Sequence[Message], preset: Preset) -> list[dict[str, str]]:
    """Messages as a chat template wants them: one leading system turn at most, and roles that alternate."""
    system = "\n\n".join(message.content for message in messages if message.role == "system") or preset.default_system
    spoken = [message for message in messages if message.role != "system"]
    if not spoken:
        raise InputError("The model was given nothing to reply to. Add a user message.")
    if system:
        spoken.insert(0, Message("system" if preset.system_role else "user", system + preset.system_suffix))
    turns: list[dict[str, str]] = []
    for message in spoken:
        content = split_thinking(message.content)[1] if message.role == "assistant" else message.content
        content = content.encode(errors="replace").decode()  # Tokenizers refuse lone surrogates.
        if turns and turns[-1]["role"] == message.role:
            turns[-1]["content"] += "\n\n" + content
        else:
            turns.append({"role": message.role, "content": content})
    return turns


def template_values(preset: Preset) -> dict[str, Any]:
    """The chat template's variables, with the thinking switch if it may have one."""
    switch = {} if preset.can_think is False else {"enable_thinking": preset.thinking}
    return preset.template_values | switch


def sampling_options(request: Request) -> dict[str, Any]:
    """The settings that are set, under the names that every library and server uses."""
    sampling = request.sampling
    options = {"temperature": sampling.temperature, "top_p": sampling.top_p, "top_k": sampling.top_k}
    return {name: value for name, value in (options | {"seed": request.seed}).items() if value is not None}
