"""Models served by Ollama, through its native API: only there can silent cutting of the prompt be turned off."""

import os
from dataclasses import replace
from typing import Any

from groundway.core.errors import ModelError
from groundway.models.backend import Backend, Completion, Request, sampling_options
from groundway.models.chat import OnText, estimate_text_tokens
from groundway.models.presets import Preset
from groundway.models.servers.transport import Refused, Server

PORT = 11434
_LEAST_CONTEXT_TOKENS = 8192


class OllamaModel(Backend):
    def __init__(self, preset: Preset) -> None:
        url = (preset.base_url or _host_from_environment()).rstrip("/").removesuffix("/v1")
        variable = preset.key_variable or "OLLAMA_API_KEY"
        remedy = "Start it with `ollama serve`, or give `base_url`."
        self._server = Server(url, os.environ.get(variable, "").strip(), variable, remedy)
        # Ollama has its own templates, in which SmolLM3's marker would be left as text.
        suffix = preset.system_suffix.replace("/system_override", "")
        super().__init__(replace(preset, base_url=url, system_suffix=suffix))

    def _complete(self, request: Request, on_piece: OnText | None) -> Completion:
        done = Completion()
        try:
            for event in self._server.post("/api/chat", self._body(request, stream=on_piece is not None)):
                piece = self._absorb(event, done)
                if piece and on_piece:
                    on_piece(piece)
                if event.get("done"):
                    return done
        except Refused as refusal:
            if refusal.status == 404 and "model" in refusal.said:
                name = self.preset.model_id
                raise ModelError(f"Ollama has no model {name}. Run: ollama pull {name}") from None
            raise
        raise ModelError(f"{self.name} broke off its reply. Ask again.")

    def _body(self, request: Request, *, stream: bool) -> dict[str, Any]:
        sizes = {"num_predict": request.max_tokens, "num_ctx": self.preset.context_tokens or _context_for(request)}
        return {
            "model": self.preset.model_id,
            "messages": request.turns,
            "stream": stream,
            "think": self.preset.thinking,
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
    host = os.environ.get("OLLAMA_HOST", "").strip().replace("0.0.0.0", "127.0.0.1") or "127.0.0.1"
    if "://" in host:
        return host
    return f"http://{host}" if host.rpartition(":")[2].isdigit() else f"http://{host}:{PORT}"


def _context_for(request: Request) -> int:
    """Room for prompt and reply, as a power of two, since every new size makes Ollama load the model again."""
    # Twice the estimate: some tokenizers spend a token on every digit.
    needed = 2 * sum(estimate_text_tokens(turn["content"]) for turn in request.turns) + request.max_tokens
    return max(_LEAST_CONTEXT_TOKENS, 1 << needed.bit_length())
