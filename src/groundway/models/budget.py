"""Counting tokens: a cap on what a run may spend, and a dry run that spends nothing."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from groundway.core.errors import LimitError
from groundway.models.chat import ChatModel, Message, ModelWrapper, Reply, estimate_tokens
from groundway.models.presets import Preset


class TokenCapReached(LimitError):
    """Not a ModelError, so that code which falls back when a model fails still stops for it."""


@dataclass(frozen=True)
class Usage:
    calls: int = 0
    prompt_tokens: int = 0
    output_tokens: int = 0

    @property
    def total_tokens(self) -> int:
        return self.prompt_tokens + self.output_tokens

    def plus(self, reply: Reply) -> "Usage":
        return Usage(self.calls + 1, self.prompt_tokens + reply.prompt_tokens, self.output_tokens + reply.output_tokens)


class TokenBudget:
    """What any number of models and threads of one process have spent. Cached replies are free."""

    def __init__(self, cap: int | None = None) -> None:
        self.cap = cap
        self.usage = Usage()
        self._reserved = 0
        self._changed = threading.Condition()

    def meter(self, model: ChatModel) -> ChatModel:
        """`model`, charged to this budget. A call that might pass the cap raises TokenCapReached and is not made."""
        return _MeteredModel(model, self)

    def spend(self, at_most: int, call: Callable[[], Reply]) -> Reply:
        self._reserve(at_most)
        reply = None
        try:
            reply = call()
            return reply
        finally:
            with self._changed:
                self._reserved -= at_most
                if reply and not reply.cached:
                    self.usage = self.usage.plus(reply)
                self._changed.notify_all()

    def _reserve(self, tokens: int) -> None:
        with self._changed:
            while self.cap is not None and self.usage.total_tokens + self._reserved + tokens > self.cap:
                if not self._reserved:
                    raise TokenCapReached(
                        f"The cap of {self.cap:,} tokens is reached: {self.usage.total_tokens:,} are spent, "
                        f"and the next call may need {tokens:,}. Raise the cap and run again to resume."
                    )
                self._changed.wait()  # Calls under way seldom use all that they reserved.
            self._reserved += tokens


class _MeteredModel(ModelWrapper):
    def __init__(self, model: ChatModel, budget: TokenBudget) -> None:
        super().__init__(model)
        self._budget = budget

    def reply(self, messages: Sequence[Message], **options: Any) -> Reply:
        at_most = self.count_tokens(messages) + (options.get("max_tokens") or self.default_max_tokens)
        return self._budget.spend(at_most, lambda: self.model.reply(messages, **options))


class DryRunModel(ChatModel):
    """Stands in for a model that is never loaded or called. Meter it to add up a run's estimate.

    Every reply is `text`, and is counted as `output_tokens` or the call's own limit, whichever is less.
    """

    def __init__(self, preset: Preset, *, text: str = "", output_tokens: int | None = None) -> None:
        self.preset = preset
        self._text = text
        self._output_tokens = output_tokens

    def reply(self, messages: Sequence[Message], **options: Any) -> Reply:
        limit = options.get("max_tokens") or self.default_max_tokens
        output_tokens = min(limit, self._output_tokens or limit)
        return Reply(self._text, prompt_tokens=estimate_tokens(messages), output_tokens=output_tokens)
