"""What all back ends share: the preset applied to a request, and the trace split off its reply."""

import base64
import time
from abc import abstractmethod
from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from typing import Any

from groundway.core.errors import InputError
from groundway.core.progress import Progress
from groundway.models.chat import (
    MAX_TOKENS_THINKING,
    ChatModel,
    Message,
    OnText,
    PhotoMessage,
    Reply,
    Schema,
    estimate_text_tokens,
    estimate_tokens,
)
from groundway.models.presets import Preset, Sampling
from groundway.models.thinking import AnswerStream, has_unopened_trace, split_thinking
from groundway.models.waiting import logged, stop_if_cancelled

Turns = list[dict[str, Any]]  # role, content and, with a photo, its `images` in base64

# Tokens average four characters, so a server that sends this many for each one allowed is ignoring its limit.
_MOST_CHARACTERS_PER_TOKEN = 16


@dataclass(frozen=True)
class Request:
    turns: Turns
    sampling: Sampling
    seed: int | None
    max_tokens: int
    schema: Schema | None


@dataclass
class Completion:
    """A back end's raw output. Token counts are 0 where a server gave none."""

    text: str = ""
    thinking: str = ""
    prompt_tokens: int = 0
    output_tokens: int = 0
    truncated: bool = False


class Backend(ChatModel):
    def __init__(self, preset: Preset, progress: Progress = logged, *, marks_traces: bool = False) -> None:
        """`marks_traces`: whatever the model, a trace can be told from its start, so no reply needs to prove it."""
        self.preset = preset
        self._progress = progress
        self._thinks_unasked = self._opens_no_trace = preset.always_thinks
        self._in_doubt = (preset.thinking or preset.can_think is None) and not (marks_traces or preset.always_thinks)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_progress": logged}  # the caller's callback stays in the caller's process

    @property
    def thinks(self) -> bool:
        return self.preset.thinking or self._thinks_unasked

    @property
    def may_open_no_trace(self) -> bool:
        return self._in_doubt

    @abstractmethod
    def _write(self, request: Request, done: Completion) -> Generator[str, None, None]:
        """Fill in `done`, and yield whenever it grows: the new part of its text, which may be empty."""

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
        request = Request(turns, sampling, seed, max_tokens or self.default_max_tokens, schema)
        stream = AnswerStream(on_text or (lambda piece: None), in_trace=self._opens_no_trace or self._in_doubt)
        started = time.perf_counter()
        done = self._complete(request, stream)
        is_all_trace = self._opens_no_trace and stream.in_trace and done.truncated
        trace, answer = (done.text, "") if is_all_trace else split_thinking(done.text)
        stream.finish(answer)
        self._opens_no_trace |= has_unopened_trace(done.text)
        # A schema may have forbidden a trace, and a low limit may have cut one short of its marker.
        had_room = not schema and (not done.truncated or request.max_tokens >= MAX_TOKENS_THINKING)
        self._in_doubt &= not (trace or done.thinking or had_room)
        # Hosted services hide the trace: all that shows is a limit reached with little or nothing said.
        hid_trace = done.truncated and estimate_text_tokens(done.text) < request.max_tokens / 4
        self._thinks_unasked |= bool(trace or done.thinking.strip() or hid_trace)
        return Reply(
            text=answer,
            thinking=(done.thinking or trace).strip(),
            prompt_tokens=done.prompt_tokens or estimate_tokens(messages),
            output_tokens=done.output_tokens or estimate_text_tokens(done.thinking + done.text),
            seconds=time.perf_counter() - started,
            truncated=done.truncated,
        )

    def _complete(self, request: Request, stream: AnswerStream) -> Completion:
        done = Completion()
        stop_if_cancelled()
        with closing(self._write(request, done)) as pieces:
            for piece in pieces:
                stop_if_cancelled()
                if done.thinking:  # the server keeps the trace apart
                    stream.in_trace = False
                stream.add(piece)
                if len(done.text) + len(done.thinking) > _MOST_CHARACTERS_PER_TOKEN * (request.max_tokens + 64):
                    done.truncated = True
                    break
        return done


def chat_turns(messages: Sequence[Message], preset: Preset) -> Turns:
    """Messages as a chat template wants them: one leading system turn at most, and roles that alternate."""
    system = "\n\n".join(message.content for message in messages if message.role == "system") or preset.default_system
    spoken = [message for message in messages if message.role != "system"]
    if not spoken:
        raise InputError("The model was given nothing to reply to. Add a user message.")
    if system:
        spoken.insert(0, Message("system" if preset.system_role else "user", system + preset.system_suffix))
    turns: Turns = []
    for message in spoken:
        content = split_thinking(message.content)[1] if message.role == "assistant" else message.content
        content = content.encode(errors="replace").decode()  # Tokenizers refuse lone surrogates.
        if turns and turns[-1]["role"] == message.role:
            turns[-1]["content"] += "\n\n" + content
        else:
            turns.append({"role": message.role, "content": content})
        if isinstance(message, PhotoMessage):
            turns[-1].setdefault("images", []).append(base64.b64encode(message.jpeg).decode())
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
