"""Models served by Ollama, through its native API: only there can silent cutting of the prompt be turned off."""

import os
from collections.abc import Generator
from dataclasses import replace
from typing import Any

from groundway.core.errors import ModelError
from groundway.core.progress import Progress
from groundway.models.backend import Backend, Completion, Request, sampling_options
from groundway.models.chat import estimate_text_tokens
from groundway.models.presets import Preset
from groundway.models.servers.transport import Refused, Server
from groundway.models.servers.watch import Watch, longest_silence_s

PORT = 11434
_LEAST_CONTEXT_TOKENS = 8192


class OllamaModel(Backend):
    def __init__(self, preset: Preset, progress: Progress) -> None:
        url = (preset.base_url or _host_from_environment()).rstrip("/").removesuffix("/v1")
        self._server = Server.at(url, preset.key_variable, remedy="Start it with `ollama serve`, or give `base_url`.")
        # Ollama has its own templates, in which SmolLM3's marker would be left as text.
        suffix = preset.system_suffix.replace("/system_override", "")
        super().__init__(replace(preset, base_url=url, system_suffix=suffix), progress)

    def _write(self, request: Request, done: Completion) -> Generator[str, None, None]:
        watch = Watch(self.name, longest_silence_s(self, request), self._progress)
        try:
            for event in self._server.post("/api/chat", self._body(request), watch):
                piece = self._absorb(event, done)
                if piece or event["message"].get("thinking"):
                    yield piece
                    watch.heard()
                if event.get("done"):
                    return
        except Refused as refusal:
            if refusal.status == 404 and "model" in refusal.said:
                name = self.preset.model_id
                raise ModelError(f"Ollama has no model {name}. Run: ollama pull {name}") from None
            raise
        raise ModelError(f"{self.name} broke off its reply. Ask again.")

    def _think(self) -> bool | str:
        if "gpt-oss" in self.preset.model_id.lower():  # it heeds only a level
            return "medium" if self.preset.thinking else "low"
        # Ollama keeps a trace apart from the answer only if it has asked for one.
        return self.preset.thinking or self.preset.always_thinks

    def _body(self, request: Request) -> dict[str, Any]:
        sizes = {"num_predict": request.max_tokens, "num_ctx": self.preset.context_tokens or _context_for(request)}
        return {
            "model": self.preset.model_id,
            "messages": request.turns,
            "stream": True,
            "think": self._think(),
            "truncate": False,
            "shift": False,
            "options": sampling_options(request) | sizes,
        } | ({"format": request.schema} if request.schema else {})

    def _absorb(self, event: dict[str, Any], done: Completion) -> str:
        try:
            piece: str = event["message"].get("content") or ""
            done.text += piece
            done.thinking += event["message"].get("thinking") or ""
            done.prompt_tokens = int(event.get("prompt_eval_count") or 0)
            done.output_tokens = int(event.get("eval_count") or 0)
        except (AttributeError, KeyError, TypeError, ValueError):
            raise self._server.not_a_chat_reply() from None
        done.truncated = event.get("done_reason") == "length"
        return piece


def _host_from_environment() -> str:
    host = os.environ.get("OLLAMA_HOST", "").strip().replace("0.0.0.0", "127.0.0.1")
    if host[:1] in ("", ":"):
        host = f"127.0.0.1{host}"
    if "://" in host:
        return host
    return f"http://{host}" if host.rpartition(":")[2].isdigit() else f"http://{host}:{PORT}"


def _context_for(request: Request) -> int:
    """Room for prompt and reply, as a power of two, since every new size makes Ollama load the model again."""
    # Twice the estimate: some tokenizers spend a token on every digit.
    needed = 2 * sum(estimate_text_tokens(turn["content"]) for turn in request.turns) + request.max_tokens
    return max(_LEAST_CONTEXT_TOKENS, 1 << needed.bit_length())
