"""GGUF files, run by llama.cpp in this process. It serves them on a loopback port, under a key that only we hold."""

import json
import math
import os
import secrets
import threading
from collections.abc import Generator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

from groundway.core.cache import digest
from groundway.core.errors import ModelError
from groundway.core.extras import require
from groundway.core.files import cache_folder
from groundway.core.progress import Progress, silent
from groundway.models.asking import closed_schema
from groundway.models.backend import Completion, Request, chat_turns, template_values
from groundway.models.chat import Message
from groundway.models.local.sampling import JSON_LAYOUT
from groundway.models.local.weights import GgufFiles, gguf_files
from groundway.models.presets import Preset
from groundway.models.servers.openai_server import OpenAIModel
from groundway.models.servers.transport import Refused, Server
from groundway.models.servers.watch import Watch
from groundway.models.waiting import logged, turn_at

# A model's whole context can take tens of gigabytes. Thinking needs room for the brief paper's 10,000-token replies.
_CONTEXT_TOKENS = {False: 8192, True: 16_384}
# Earlier prompts are kept, so that reading a question doesn't evict the conversation: 7,000 tokens of a 3B model.
_PROMPT_CACHE_MB = 512
# A cancelled request stops after the batch that is being read: a few seconds on a CPU.
_BATCH_TOKENS = 256


class GgufModel(OpenAIModel):
    def __init__(self, preset: Preset, progress: Progress = logged) -> None:
        library = require("xllamacpp", extra="local")
        files, key = gguf_files(preset, progress), secrets.token_urlsafe(32)
        try:
            self._llama = library.Server(_settings(library, preset, files, key))
        except RuntimeError as error:
            raise ModelError(f"llama.cpp can't load {files.model}. Delete it, and get it again.") from error
        # llama.cpp sees in the template whether it opens a trace, and sends the trace apart.
        super().__init__(preset, Server(f"{self._llama.listening_address}/v1", key), progress, marks_traces=True)
        # The port changes with every start, and must not be part of what the model is.
        self.preset = replace(preset, revision=files.revision, sees_images=files.projector is not None)
        self._asked_for = preset
        self._lock = threading.Lock()
        self._weights_id = digest(library.__version__, files)
        self._openings: set[str] = set()

    def __reduce__(self) -> tuple[Any, ...]:
        return _loaded, (self._asked_for,)  # a worker process loads the weights for itself, once

    def count_tokens(self, messages: Sequence[Message]) -> int:
        turns = [{"role": turn["role"], "content": turn["content"]} for turn in chat_turns(messages, self.preset)]
        body = {"messages": turns, "chat_template_kwargs": template_values(self.preset)}
        [counted] = self._server.post("/chat/completions/input_tokens", body, Watch(self.name, math.inf, silent))
        return int(counted["input_tokens"])

    def keep_opening(self, messages: Sequence[Message]) -> None:
        """On a CPU, reading a prompt is most of the wait. The model's state after this much is kept on disk."""
        name = digest(self._weights_id, self.preset.thinking, list(messages))
        with turn_at(self._lock):
            if name in self._openings:
                return
            if not self._slot("restore", name):
                self._progress(f"{self.name} is reading its instructions, this once.")
                turns = chat_turns([*messages, Message("user", "?")], self.preset)
                list(super()._write(Request(turns, self.preset.sampling, 0, 1, None), Completion()))
                self._slot("save", name)
            self._openings.add(name)

    def _slot(self, action: str, name: str) -> bool:
        root, watch = replace(self._server, url=self._llama.listening_address), Watch(self.name, math.inf, silent)
        try:
            return any(list(root.post(f"/slots/0?action={action}", {"filename": name}, watch)))
        except Refused:  # there is no such file yet, or no room for one
            return False

    def _write(self, request: Request, done: Completion) -> Generator[str, None, None]:
        if not self.preset.sees_images and any("images" in turn for turn in request.turns):
            raise ModelError(f"{self.name} can't see pictures. Give a vision `model`, such as local-vision.")
        with turn_at(self._lock):
            yield from super()._write(request, done)

    def _watch(self, request: Request) -> Watch:
        return Watch(self.name, self.preset.timeout_s or math.inf, self._progress)  # it is slow, but never absent

    def _body(self, request: Request) -> dict[str, Any]:
        body = super()._body(request) | {"min_p": 0}  # llama.cpp's own filter is in no maker's settings
        if request.seed is not None:
            body["seed"] = request.seed % (2**32 - 1)  # the last value means "any"
        if request.schema and not self.thinks:
            # The server's own grammar allows free whitespace, in which a small model wastes its tokens.
            del body["response_format"]
            schema = json.dumps(closed_schema(request.schema) | {"x-guidance": JSON_LAYOUT})
            body["grammar"] = f"%llguidance {{}}\nstart: %json {schema}"
        return body


@lru_cache(maxsize=1)
def _loaded(preset: Preset) -> GgufModel:
    return GgufModel(preset)


def _settings(library: Any, preset: Preset, files: GgufFiles, key: str) -> Any:
    settings = library.CommonParams()
    settings.model.path = str(files.model)
    settings.mmproj.path = str(files.projector or "")
    settings.hostnames, settings.api_keys = ["127.0.0.1"], [key]
    settings.ui = settings.endpoint_slots = settings.warmup = False
    settings.verbosity = -1  # its log would land among our output
    settings.n_ctx = preset.context_tokens or _CONTEXT_TOKENS[preset.thinking]
    settings.n_batch = settings.n_ubatch = _BATCH_TOKENS
    settings.slot_save_path = f"{cache_folder('openings')}{os.sep}"
    settings.cache_ram_mib = _PROMPT_CACHE_MB
    # Weights are rearranged for the processor as they load, so a mapped file would be in memory twice.
    settings.load_mode = library.llama_load_mode.LLAMA_LOAD_MODE_NONE
    settings.cpuparams.n_threads = settings.cpuparams_batch.n_threads = _cores()
    return settings


def _cores() -> int:
    """The library counts the machine's, whatever this process may use; threads beyond eight only contend."""
    asked = os.environ.get("OMP_NUM_THREADS", "")
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return max(int(asked), 1) if asked.isdigit() else min(usable, 8)
