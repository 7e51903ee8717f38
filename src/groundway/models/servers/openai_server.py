"""Models behind OpenAI's chat-completions protocol, and how each kind of server departs from it."""

import os
import re
from collections.abc import Generator
from dataclasses import replace
from typing import Any

from groundway.core.errors import ModelError
from groundway.core.progress import Progress
from groundway.models.asking import strict_schema
from groundway.models.backend import Backend, Completion, Request, sampling_options, template_values
from groundway.models.chat import PromptTooLong
from groundway.models.presets import Preset
from groundway.models.servers.transport import Refused, Server
from groundway.models.servers.watch import Watch, longest_silence_s

# A server that names one of these in a refusal is asked again with its next value, or else without it.
_THINKING_FIELDS = ("reasoning_effort", "reasoning", "thinking")
_OPTIONAL_FIELDS = (
    *_THINKING_FIELDS,
    *("seed", "temperature", "top_p", "top_k", "chat_template_kwargs", "response_format", "stream_options", "stream"),
)
_NEXT_EFFORT = {"none": "minimal", "minimal": "low"}
_OPENAI_REASONERS = re.compile(r"o\d|gpt-[5-9]")
_ANTHROPIC_LEAST_THINKING_TOKENS = 1024
# No text is this sparse, so Ollama has cut a prompt that it counts so.
_IMPLAUSIBLE_CHARACTERS_PER_TOKEN = 6.5


def server_for(preset: Preset) -> Server:
    url = preset.base_url or os.environ.get("OPENAI_BASE_URL") or "https://api.openai.com/v1"
    return Server.at(url.strip().rstrip("/").removesuffix("/chat/completions"), preset.key_variable)


class OpenAIModel(Backend):
    def __init__(self, preset: Preset, server: Server, progress: Progress, *, marks_traces: bool = False) -> None:
        self._server = server
        self._dialect = _DIALECTS.get(preset.server or server.vendor or "", _compatible)
        is_hosted = self._dialect is not _compatible  # such a service keeps a trace apart, or to itself
        super().__init__(replace(preset, base_url=server.url), progress, marks_traces=marks_traces or is_hosted)
        self._mended: dict[str, Any] = {}  # what this server takes in place of a field that it refused; None: nothing
        self._cap_field = "max_completion_tokens" if self._dialect is _openai else "max_tokens"

    def _write(self, request: Request, done: Completion) -> Generator[str, None, None]:
        while True:
            body = self._body(request)
            try:
                yield from self._read(body, done, self._watch(request))
                return
            except Refused as refusal:
                if not self._mend(body, refusal):
                    raise

    def _watch(self, request: Request) -> Watch:
        return Watch(self.name, longest_silence_s(self, request), self._progress)

    def _body(self, request: Request) -> dict[str, Any]:
        body: dict[str, Any] = {"model": self.preset.model_id, "messages": list(map(_with_images, request.turns))}
        # Only a stream tells a slow reply from none.
        body |= {self._cap_field: request.max_tokens, "stream": True, "stream_options": {"include_usage": True}}
        body |= self._dialect(request, self.preset)
        if request.schema:
            schema = request.schema if self._dialect is _compatible else strict_schema(request.schema)
            described = {"name": "reply", "schema": schema, "strict": True}
            body["response_format"] = {"type": "json_schema", "json_schema": described}
        return {name: sent for name, value in body.items() if (sent := self._mended.get(name, value)) is not None}

    def _mend(self, body: dict[str, Any], refusal: Refused) -> bool:
        """Learn from a refusal. False if it is about nothing that can be changed."""
        if "max_tokens" in body and _names(refusal, "max_tokens") and _names(refusal, "max_completion_tokens"):
            self._cap_field = "max_completion_tokens"
            return True
        named = [name for name in _OPTIONAL_FIELDS if name in body and _names(refusal, name)]
        if not named and _names(refusal, r"(reasoning|thinking)\w*"):  # said in the service's own terms
            named = [name for name in _THINKING_FIELDS if name in body]
        self._mended = self._mended | {name: _next_value(name, body[name]) for name in named}
        if "stream" in named:
            self._mended["stream_options"] = None
        self._thinks_unasked |= any(name in _THINKING_FIELDS for name in named)
        return bool(named)

    def _read(self, body: dict[str, Any], done: Completion, watch: Watch) -> Generator[str, None, None]:
        finish, is_ollama = None, False
        for event in self._server.post("/chat/completions", body, watch):
            thought = len(done.thinking)
            try:
                piece, reason = _absorb(event, done)
            except (AttributeError, KeyError, TypeError, ValueError):
                raise self._server.not_a_chat_reply() from None
            finish = reason or finish or ("stop" if event.get("done") else None)
            is_ollama |= event.get("system_fingerprint") == "fp_ollama"
            if piece or len(done.thinking) > thought:
                yield piece
                watch.heard()
            if event.get("done"):
                break
        if finish in (None, "error", "content_filter"):
            raise ModelError(f"{self.name} broke off its reply ({finish or 'it never ended'}). Ask again.")
        if is_ollama:
            _refuse_cut_prompt(body, done)
        done.truncated = finish == "length"


def _with_images(turn: dict[str, Any]) -> dict[str, Any]:
    if "images" not in turn:
        return turn
    # The picture comes first, so that a server can reuse its reading of it for the next question.
    parts = [{"type": "image_url", "image_url": {"url": f"data:image/jpeg;base64,{each}"}} for each in turn["images"]]
    return {"role": turn["role"], "content": [*parts, {"type": "text", "text": turn["content"]}]}


def _names(refusal: Refused, field: str) -> bool:
    """Whether a refusal is about `field`, and not merely an echo of the whole request."""
    said = re.sub(r"""['"]input['"]: ?\{.*""", "", refusal.said)
    return refusal.status in (400, 422, 500) and bool(re.search(rf"\b{field}\b", said, re.IGNORECASE))


def _next_value(field: str, refused: Any) -> Any:
    if field == "thinking" and refused["type"] == "enabled":
        return {"type": "adaptive"}  # Claude 4.7 and later
    return _NEXT_EFFORT.get(refused) if field == "reasoning_effort" else None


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
    texts = [turn["content"] for turn in body["messages"] if isinstance(turn["content"], str)]
    characters = sum(len(" ".join(text.split())) for text in texts)
    if done.prompt_tokens and characters / done.prompt_tokens > _IMPLAUSIBLE_CHARACTERS_PER_TOKEN:
        raise PromptTooLong(f"Ollama cut the prompt to fit its context. Use ollama:{body['model']}, which sizes it.")


def _compatible(request: Request, preset: Preset) -> dict[str, Any]:
    """llama-server, vLLM and the rest. In every dialect, a field that is None is not sent."""
    return sampling_options(request) | {"chat_template_kwargs": template_values(preset) or None}


def _openai(request: Request, preset: Preset) -> dict[str, Any]:
    if _OPENAI_REASONERS.match(preset.model_id):
        return {"seed": request.seed, "reasoning_effort": "medium" if preset.thinking else "none"}
    return sampling_options(request) | {"top_k": None}


def _openrouter(request: Request, preset: Preset) -> dict[str, Any]:
    # Otherwise the middle of a long prompt is cut without a word.
    options = sampling_options(request) | {"plugins": [{"id": "context-compression", "enabled": False}]}
    if preset.thinking or (preset.can_think and not preset.always_thinks):
        options["reasoning"] = {"enabled": preset.thinking}
    return options


def _anthropic(request: Request, preset: Preset) -> dict[str, Any]:
    """It refuses most sampling settings and ignores seeds, so none is sent."""
    if not preset.thinking:
        return {"thinking": {"type": "disabled"}}
    if request.max_tokens <= _ANTHROPIC_LEAST_THINKING_TOKENS:
        raise ModelError(f"{preset.name} can't think within {request.max_tokens} tokens. Turn thinking off.")
    budget = max(_ANTHROPIC_LEAST_THINKING_TOKENS, request.max_tokens * 3 // 4)
    return {"thinking": {"type": "enabled", "budget_tokens": budget}}


def _gemini(request: Request, preset: Preset) -> dict[str, Any]:
    effort = "medium" if preset.thinking else "none"
    return sampling_options(request) | {"seed": None, "top_k": None, "reasoning_effort": effort}


def _deepseek(request: Request, preset: Preset) -> dict[str, Any]:
    switch = {"type": "enabled" if preset.thinking else "disabled"}
    return sampling_options(request) | {"seed": None, "top_k": None, "thinking": switch}


_DIALECTS = {
    "openai": _openai,
    "openrouter": _openrouter,
    "anthropic": _anthropic,
    "gemini": _gemini,
    "deepseek": _deepseek,
}
