"""Hugging Face checkpoints, run by transformers: in NF4 on an NVIDIA GPU, otherwise on the CPU."""

import inspect
import os
import re
import threading
from collections.abc import Generator, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date
from functools import cached_property, lru_cache
from itertools import takewhile
from operator import eq
from pathlib import Path
from typing import Any

import numpy as np
from jinja2 import TemplateError

from groundway.core.errors import ModelError
from groundway.core.extras import require
from groundway.core.files import user_path
from groundway.core.geo.arrays import Floats
from groundway.core.net import is_offline
from groundway.models.backend import Backend, Completion, Request, Turns, chat_turns, template_values
from groundway.models.chat import Message, PromptTooLong
from groundway.models.local.sampling import SchemaGuide, draw_token
from groundway.models.local.weights import file_revision, first_line
from groundway.models.presets import Preset, Sampling
from groundway.models.thinking import TRACE_MARKERS
from groundway.models.waiting import turn_at

# Attention over a whole long prompt at once would need gigabytes.
_TOKENS_PER_READ = 512
_DEFAULT_TOP_K = 50
# Templates that ask for today's date get this one, so that a seed means the same tomorrow.
_DATE_IN_PROMPTS = date(2025, 7, 1)


class TransformersModel(Backend):
    """Replies one at a time, and reads again only the part of a prompt that differs from the last."""

    def __init__(self, preset: Preset) -> None:
        super().__init__(preset, marks_traces=True)
        self._asked_for = preset
        self._lock = threading.Lock()
        self._remembered: list[int] = []
        self._torch = require("torch", extra="hf")
        options = loading_options(self._torch, nf4=preset.nf4)
        try:
            self._model, self._tokenizer, revision = _load(preset, options)
        except Exception as error:  # The hub, safetensors, tokenizers and torch each have errors of their own.
            raise ModelError(
                f"Can't load {preset.model_id}: {first_line(error)}. "
                "Check the name or folder and the network; a gated model needs HF_TOKEN."
            ) from error
        if _faster_in_float32(self._torch, self._model):
            self._model.float()
        if not self._tokenizer.chat_template:
            raise ModelError(f"{preset.model_id} has no chat template. Choose an instruction-tuned model.")
        self.preset = replace(preset, revision=revision, nf4="quantization_config" in options)
        trained = getattr(self._model.config.get_text_config(), "max_position_embeddings", None)
        self.context_tokens = preset.context_tokens or trained or self._tokenizer.model_max_length
        generation = self._model.generation_config
        temperature = (generation.temperature or 1.0) if generation.do_sample else 0.0
        self._library_sampling = Sampling(temperature, generation.top_p, generation.top_k or _DEFAULT_TOP_K)
        ends = generation.eos_token_id if isinstance(generation.eos_token_id, list) else [generation.eos_token_id]
        self._ends = sorted({*ends, self._tokenizer.eos_token_id} - {None})
        takes = inspect.signature(self._model.forward).parameters
        self._forward_options = {"use_cache": True} | ({"logits_to_keep": 1} if "logits_to_keep" in takes else {})
        self._cache_name = "cache" if "cache" in takes else "past_key_values"  # Renamed during transformers 5.
        self._cache: Any = None
        if self._template_opens_trace():
            self._thinks_unasked = self._opens_no_trace = True

    def __reduce__(self) -> tuple[Any, ...]:
        # A worker process loads the weights for itself, once.
        return _loaded, (self._asked_for,)

    def count_tokens(self, messages: Sequence[Message]) -> int:
        return len(self._prompt(chat_turns(messages, self.preset)))

    def _template_opens_trace(self) -> bool:
        prompt: str = self._tokenizer.decode(self._prompt([{"role": "user", "content": "?"}]))
        return prompt.rstrip().endswith(tuple(opening for opening, _ in TRACE_MARKERS))

    def _prompt(self, turns: Turns) -> list[int]:
        try:
            values = template_values(self.preset) | {"strftime_now": _DATE_IN_PROMPTS.strftime}
            text = self._tokenizer.apply_chat_template(turns, tokenize=False, add_generation_prompt=True, **values)
        except (TemplateError, ValueError) as error:
            raise ModelError(
                f"{self.name}'s chat template refused the conversation: {first_line(error)}. "
                "If it has no system role, give it a preset with system_role = false."
            ) from error
        return list(self._tokenizer.encode(text, add_special_tokens=False, verbose=False))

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
            if token in self._ends:
                return
            tokens.append(token)
            text = self._tokenizer.decode(tokens, clean_up_tokenization_spaces=False)
            in_trace = in_trace and not any(closing in text for _, closing in TRACE_MARKERS)
            yield text

    def _logits_after(self, tokens: list[int]) -> Floats:
        shared = sum(takewhile(bool, map(eq, self._remembered, tokens[:-1])))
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

    def _rewind(self, length: int) -> int:
        """Forget all but `length` tokens, and say how many are left. A sliding window or a recurrence keeps none."""
        if length and getattr(self._cache, "is_croppable", True):
            with suppress(ValueError, RuntimeError):
                self._cache.crop(length - self._cache.get_seq_length())
                return length
        self._cache = None
        return 0

    def _read(self, tokens: list[int]) -> Floats:
        with self._torch.inference_mode():
            for piece in self._torch.tensor([tokens], device=self._model.device).split(_TOKENS_PER_READ, dim=1):
                output = self._model(input_ids=piece, **{self._cache_name: self._cache}, **self._forward_options)
                self._cache = getattr(output, self._cache_name)
            logits: Floats = output.logits[0, -1].float().cpu().numpy()
        return logits

    @cached_property
    def _guide_vocabulary(self) -> Any:
        size = max(len(self._tokenizer), self._model.config.get_text_config().vocab_size)
        return require("llguidance.hf", extra="hf").from_tokenizer(self._tokenizer, size, self._ends)


@lru_cache(maxsize=1)
def _loaded(preset: Preset) -> TransformersModel:
    return TransformersModel(preset)


def _faster_in_float32(torch: Any, model: Any) -> bool:
    """x86 processors without AVX-512 multiply 16-bit floats many times slower, so widen them if memory allows."""
    if model.device.type != "cpu" or torch.backends.cpu.get_cpu_capability() != "AVX2":
        return False
    free_bytes = require("psutil", extra="hf").virtual_memory().available
    return bool(4 * model.num_parameters() < 0.75 * free_bytes)


def loading_options(torch: Any, *, nf4: bool) -> dict[str, Any]:
    if not torch.cuda.is_available():
        return {"dtype": "auto"}
    options = {"dtype": torch.bfloat16, "device_map": "auto"}
    if nf4:
        require("bitsandbytes", extra="nf4")
        options["quantization_config"] = require("transformers", extra="hf").BitsAndBytesConfig(
            load_in_4bit=True,
            bnb_4bit_quant_type="nf4",
            bnb_4bit_use_double_quant=True,
            bnb_4bit_compute_dtype=torch.bfloat16,
        )
    return options


def _load(preset: Preset, options: dict[str, Any]) -> tuple[Any, Any, str]:
    """The model, its tokenizer and the revision that they came from."""
    if is_offline():
        # Otherwise the hub's client calls home even for files that are on disk.
        os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    transformers = require("transformers", extra="hf")

    def pair(source: str, **where: Any) -> tuple[Any, Any]:
        model = transformers.AutoModelForCausalLM.from_pretrained(source, **where, **options)
        return model.eval(), transformers.AutoTokenizer.from_pretrained(source, **where)

    folder = user_path(preset.model_id)
    if folder.is_dir():
        return *pair(str(folder)), file_revision(folder.iterdir())
    if preset.model_id.startswith((".", "/", "~")):
        raise FileNotFoundError("there is no such folder")
    commit = preset.revision or ""
    if not re.fullmatch("[0-9a-f]{40}", commit):
        hub = require("huggingface_hub", extra="hf")
        commit = Path(hub.hf_hub_download(preset.model_id, "config.json", revision=preset.revision)).parent.name
    # A commit never changes, so a whole copy on disk needs no network.
    with suppress(OSError, ValueError):
        model, tokenizer = pair(preset.model_id, revision=commit, local_files_only=True)
        if tokenizer.chat_template:
            return model, tokenizer, commit
    return *pair(preset.model_id, revision=commit), commit
