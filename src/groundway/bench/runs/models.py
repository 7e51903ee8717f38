"""The model that a run measures, and the cap on what it may spend."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

from groundway.batch.runner import Workers
from groundway.core.errors import InputError
from groundway.models.budget import TokenBudget, Usage
from groundway.models.chat import ChatModel
from groundway.models.loading import load_model
from groundway.models.presets import Preset, find_preset

Loaded = TypeVar("Loaded")


@dataclass(frozen=True)
class Configuration:
    spec: str
    base_url: str | None = None
    thinking: bool | None = None
    cache: bool = False

    @property
    def preset(self) -> Preset:
        return find_preset(self.spec, thinking=self.thinking)

    def load(self, budget: TokenBudget | None = None) -> ChatModel:
        model = load_model(self.spec, base_url=self.base_url, thinking=self.thinking, cache=self.cache)
        return budget.meter(model) if budget else model


def token_budget(token_cap: int | None, workers: Workers) -> TokenBudget | None:
    if token_cap is not None and workers.scheduler:
        raise InputError("A `token_cap` is counted in one process, so it can't hold on a cluster. Use `jobs` instead.")
    return None if token_cap is None else TokenBudget(token_cap)


def estimate_text(usage: Usage) -> str:
    return (
        f"About {usage.total_tokens:,} tokens ({usage.prompt_tokens:,} in, {usage.output_tokens:,} out) "
        f"in {usage.calls:,} calls, if nothing is cached."
    )


class OnFirstUse(Generic[Loaded]):
    """Loads once, in whichever worker it lands."""

    _loading = threading.Lock()

    def __init__(self, load: Callable[[], Loaded]) -> None:
        self._load = load
        self._loaded: Loaded | None = None

    def __call__(self) -> Loaded:
        with self._loading:
            if self._loaded is None:
                self._loaded = self._load()
            return self._loaded
