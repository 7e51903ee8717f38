"""Models behind OpenAI's chat-completions protocol, and how each kind of server departs from it."""

import os
import re
from dataclasses import replace
from typing import Any
from urllib.parse import urlsplit

from groundway.core.errors import ModelError
from groundway.models.asking import strict_schema
from groundway.models.backend import Backend, Completion, Request, sampling_options, template_values
from groundway.models.chat import OnText, PromptTooLong
from groundway.models.presets import Preset
from groundway.models.servers.transport import Refused, Server

_KIND_BY_HOST = {"api.openai.com": "openai", "openrouter.ai": "openrouter", "api.anthropic.com": "anthropic"}
_KEY_VARIABLES = {
    "compatible": ("GROUNDWAY_API_KEY", "OPENAI_API_KEY"),
    "openai": ("OPENAI_API_KEY",),
    "openrouter": ("OPENROUTER_API_KEY",),
    "anthropic": ("ANTHROPIC_API_KEY",),
}
# A server that names one of these in a refusal is asked again without it.
_OPTIONAL_FIELDS = ("top_k", "chat_template_kwargs", "stream_options", "reasoning_effort", "response_format")
_OPENAI_REASONERS = re.compile(r"o\d|gpt-[5-9]")
_ANTHROPIC_LEAST_THINKING_TOKENS = 1024
# No text is this sparse, so Ollama has cut a prompt that it counts so.
_IMPLAUSIBLE_CHARACTERS_PER_TOKEN = 6.5


class OpenAIModel(Backend):
    def __init__(self, preset: Preset) -> None:
        url = preset.base_url or os.environ.get("OPENAI_BASE_URL") or "https://api.openai.com/v1"
        url = Server(url.strip().rstrip("/").removesuffix("/chat/completions")).url
        hosted = _KIND_BY_HOST.get(urlsplit(url).hostname or "")
        self._kind = preset.server or hosted or "compatible"
        variables = (preset.key_variable,) if preset.key_variable else _KEY_VARIABLES[self._kind]
        variable = next((name for name in variables if os.environ.get(name)), variables[0])
        self._server = Server(url, os.environ.get(variable, "").strip(), variable)
        if (hosted or preset.key_variable) and not self._server.key:
            raise ModelError(f"{preset.name} needs a key for {url}. Set {variable}, or give another `base_url`.")
        self._unknown_fields: frozenset[str] = frozenset()
        super().__init__(replace(preset, base_url=url))

    def _complete(self, request: Request, on_piece: OnText | None) -> Completion:
        while True:
            body = self._body(request, stream=on_piece is not None)
            try:
                return self._read(body, on_piece)
            except Refused as refusal:
                named = {name for name in _OPTIONAL_FIELDS if name in body and _names(refusal, name)}
                if not named:
                    raise
                self._unknown_fields |= named

    def _body(self, request: Request, *, stream: bool) -> dict[str, Any]:
        body = {"model": self.preset.model_id, "messages": request.turns, "stream": stream}
        body |= _DIALECTS[self._kind](request, self.preset)
        if stream:
            body["stream_options"] = {"include_usage": True}
        if request.schema:
            schema = request.schema if self._kind == "compatible" else strict_schema(request.schema)
            described = {"name": "reply", "schema": schema, "strict": True}
            body["response_format"] = {"type": "json_schema", "json_schema": described}
        return {name: value for name, value in body.items() if name not in self._unknown_fields}

    def _read(self, body: dict[str, Any], on_piece: OnText | None) -> Completion:
        done, finish, is_ollama = Completion(), None, False
        for event in self._server.post("/chat/completions", body):
            try:
                piece, reason = _absorb(event, done)
            except (AttributeError, KeyError, TypeError, ValueError):
                raise self._server.not_a_chat_reply() from None
            finish = reason or finish or ("stop" if event.get("done") else None)
            is_ollama |= event.get("system_fingerprint") == "fp_ollama"
            if piece and on_piece:
                on_piece(piece)
        if finish in (None, "error", "content_filter"):
            raise ModelError(f"{self.name} broke off its reply ({finish or 'it never ended'}). Ask again.")
        if is_ollama:
            _refuse_cut_prompt(body, done)
        done.truncated = finish == "length"
        return done


def _names(refusal: Refused, field: str) -> bool:
    """Whether a refusal is about `field`, and not merely an echo of the whole request."""
    return refusal.status in (400, 422, 500) and field in re.sub(r"""['"]input['"]: ?\{.*""", "", refusal.said)


def _absorb(event: dict[str, Any], done: Completion) -> tuple[str, str | None]:
    """Add a whole reply or a streamed chunk to `done`. Returns its new text, and why it ended if it did."""
    if usage := event.get("usage"):
        done.prompt_tokens = int(usage.get("prompt_tokens") or 0)
        done.output_tokens = int(usage.get("completion_tokens") or 0)
    if not event.get("choices"):
        return "", None
    choice = event["choices"][0]
    message = choice.get("message") or choice.get("delta") or {}
    if message.get("refusal"):
        raise ModelError("The model declined to answer. Reword the request.")
    piece = message.get("content") or ""
    done.text += piece
    done.thinking += message.get("reasoning_content") or message.get("reasoning") or ""
    return piece, choice.get("finish_reason") or ("stop" if "message" in choice else None)


def _refuse_cut_prompt(body: dict[str, Any], done: Completion) -> None:
    characters = sum(len(" ".join(turn["content"].split())) for turn in body["messages"])
    if done.prompt_tokens and characters / done.prompt_tokens > _IMPLAUSIBLE_CHARACTERS_PER_TOKEN:
        raise PromptTooLong(f"Ollama cut the prompt to fit its context. Use ollama:{body['model']}, which sizes it.")


def _compatible(request: Request, preset: Preset) -> dict[str, Any]:
    """llama-server, vLLM and the rest."""
    values = template_values(preset)
    extra = {"chat_template_kwargs": values} if values else {}
    return sampling_options(request) | {"max_tokens": request.max_tokens} | extra


def _openai(request: Request, preset: Preset) -> dict[str, Any]:
    options = sampling_options(request) | {"max_completion_tokens": request.max_tokens}
    unknown = {"top_k"}
    if _OPENAI_REASONERS.match(preset.model_id):
        options["reasoning_effort"] = "medium" if preset.thinking else "none"
        unknown |= {"temperature", "top_p"}
    return {name: value for name, value in options.items() if name not in unknown}


def _openrouter(request: Request, preset: Preset) -> dict[str, Any]:
    options = sampling_options(request) | {"max_tokens": request.max_tokens}
    # Otherwise the middle of a long prompt is cut without a word.
    options["plugins"] = [{"id": "context-compression", "enabled": False}]
    if preset.thinking or preset.can_think:
        options["reasoning"] = {"enabled": preset.thinking}
    return options


def _anthropic(request: Request, preset: Preset) -> dict[str, Any]:
    """It refuses most sampling settings and ignores seeds, so none is sent."""
    if not preset.thinking:
        return {"max_tokens": request.max_tokens, "thinking": {"type": "disabled"}}
    if request.max_tokens <= _ANTHROPIC_LEAST_THINKING_TOKENS:
        raise ModelError(f"{preset.name} can't think within {request.max_tokens} tokens. Turn thinking off.")
    budget = max(_ANTHROPIC_LEAST_THINKING_TOKENS, request.max_tokens * 3 // 4)
    return {"max_tokens": request.max_tokens, "thinking": {"type": "enabled", "budget_tokens": budget}}


_DIALECTS = {"compatible": _compatible, "openai": _openai, "openrouter": _openrouter, "anthropic": _anthropic}
