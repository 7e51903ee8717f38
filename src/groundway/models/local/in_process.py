"""Decoding for models in this process. A back end supplies tokens and logits; seeds, schemas and reuse are shared."""

import threading
from abc import abstractmethod
from collections.abc import Generator, Iterator, Sequence
from datetime import date
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from jinja2 import TemplateError

from groundway.core.errors import ModelError
from groundway.core.geo.arrays import Floats
from groundway.models.backend import Backend, Completion, Request, chat_turns, template_values
from groundway.models.chat import Message, PromptTooLong
from groundway.models.local.sampling import SchemaGuide, draw_token
from groundway.models.local.weights import first_line
from groundway.models.presets import Preset, Sampling
from groundway.models.thinking import TRACE_MARKERS
from groundway.models.waiting import turn_at

Turns = list[dict[str, str]]
# Templates that ask for today's date get this one, so that a seed means the same tomorrow.
DATE_IN_PROMPTS = date(2025, 7, 1)


class InProcessModel(Backend):
    """Replies one at a time, and reads again only the part of a prompt that differs from the last."""

    context_tokens: int
    _library_sampling: Sampling

    def __init__(self, preset: Preset) -> None:
        super().__init__(preset)
        self._asked_for = preset
        self._lock = threading.Lock()
        self._remembered: list[int] = []

    @abstractmethod
    def _encode(self, turns: Turns, values: dict[str, Any]) -> list[int]:
        """The tokens of the chat template, filled with `turns` and `values`."""

    @abstractmethod
    def _decode(self, tokens: list[int]) -> str: ...

    @abstractmethod
    def _ends_turn(self, token: int) -> bool: ...

    @abstractmethod
    def _rewind(self, length: int) -> int:
        """Forget all but the first `length` tokens read, or more if it must. Returns how many are left."""

    @abstractmethod
    def _read(self, tokens: list[int]) -> Floats:
        """Read on, and give the logits of the next token."""

    @abstractmethod
    def _load_guide_vocabulary(self) -> Any:
        """The tokenizer, as llguidance wants it."""

    @cached_property
    def _guide_vocabulary(self) -> Any:
        return self._load_guide_vocabulary()

    def __reduce__(self) -> tuple[Any, ...]:
        # A worker process loads the weights for itself, once.
        return _loaded, (type(self), self._asked_for)

    def count_tokens(self, messages: Sequence[Message]) -> int:
        return len(self._prompt(chat_turns(messages, self.preset)))

    def _prompt(self, turns: Turns) -> list[int]:
        try:
            return self._encode(turns, template_values(self.preset))
        except (TemplateError, ValueError) as error:
            raise ModelError(
                f"{self.name}'s chat template refused the conversation: {first_line(error)}. "
                "If it has no system role, give it a preset with system_role = false."
            ) from error

    def _write(self, request: Request, done: Completion) -> Generator[str, None, None]:
        if any("images" in turn for turn in request.turns):
            raise ModelError(f"{self.name} can't see pictures. Give a vision `model`, such as local-vision.")
        prompt = self._prompt(request.turns)
        if len(prompt) >= self.context_tokens:
            raise PromptTooLong(
                f"The prompt has {len(prompt)} tokens, and {self.name} holds {self.context_tokens}. "
                "Shorten it, or use a larger context."
            )
        limit = min(request.max_tokens, self.context_tokens - len(prompt))
        done.prompt_tokens = len(prompt)
        with turn_at(self._lock):
            for longer in self._texts(prompt, request, limit):
                done.output_tokens += 1
                # A character may span tokens, and is a replacement mark until it is whole.
                piece = longer.rstrip("\ufffd")[len(done.text) :]
                done.text += piece
                yield piece
        done.truncated = done.output_tokens == limit

    def _texts(self, prompt: list[int], request: Request, limit: int) -> Iterator[str]:
        """The reply so far, after each token."""
        guide = SchemaGuide(self._guide_vocabulary, request.schema) if request.schema else None
        random = np.random.default_rng(None if request.seed is None else request.seed % 2**64)
        sampling = request.sampling.completed_by(self._library_sampling)
        in_trace = self.preset.thinking
        tokens: list[int] = []
        while len(tokens) < limit:
            logits = self._logits_after(prompt + tokens)
            if guide and not in_trace:
                token = draw_token(guide.allowed(logits), sampling, random)
                guide.accept(token)
            else:
                token = draw_token(logits, sampling, random)
            if self._ends_turn(token):
                return
            tokens.append(token)
            text = self._decode(tokens)
            in_trace = in_trace and not any(closing in text for _, closing in TRACE_MARKERS)
            yield text

    def _logits_after(self, tokens: list[int]) -> Floats:
        shared = min(_shared_length(self._remembered, tokens), len(tokens) - 1)
        # Until the read succeeds, what the model holds is unknown.
        remembered, self._remembered = self._remembered, []
        try:
            if not remembered or shared < len(remembered):
                shared = self._rewind(shared)
            logits = self._read(tokens[shared:])
        except (RuntimeError, MemoryError) as error:
            raise ModelError(f"{self.name} failed: {first_line(error)}. Try a smaller model or prompt.") from error
        self._remembered = tokens
        return logits


def _shared_length(before: list[int], after: list[int]) -> int:
    if after[: len(before)] == before:
        return len(before)
    return next((i for i, (a, b) in enumerate(zip(before, after, strict=False)) if a != b), len(after))


@lru_cache(maxsize=1)
def _loaded(back_end: type[InProcessModel], preset: Preset) -> InProcessModel:
    return back_end(preset)
