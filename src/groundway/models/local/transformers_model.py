"""Hugging Face checkpoints, run by transformers: in NF4 on an NVIDIA GPU, otherwise on the CPU."""

import inspect
import os
import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from groundway.core.errors import ModelError
from groundway.core.extras import require
from groundway.core.geo.arrays import Floats
from groundway.core.net import is_offline
from groundway.models.local.in_process import DATE_IN_PROMPTS, InProcessModel, Turns
from groundway.models.local.weights import file_revision, first_line
from groundway.models.presets import Preset, Sampling

# Attention over a whole long prompt at once would need gigabytes.
_TOKENS_PER_READ = 512
_DEFAULT_TOP_K = 50


class TransformersModel(InProcessModel):
    def __init__(self, preset: Preset) -> None:
        super().__init__(preset)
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

    def _encode(self, turns: Turns, values: dict[str, Any]) -> list[int]:
        text = self._tokenizer.apply_chat_template(
            turns, tokenize=False, add_generation_prompt=True, strftime_now=DATE_IN_PROMPTS.strftime, **values
        )
        return list(self._tokenizer.encode(text, add_special_tokens=False, verbose=False))

    def _decode(self, tokens: list[int]) -> str:
        return str(self._tokenizer.decode(tokens, clean_up_tokenization_spaces=False))

    def _ends_turn(self, token: int) -> bool:
        return token in self._ends

    def _rewind(self, length: int) -> int:
        # A sliding window that has moved on, or a recurrent layer, can't go back.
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

    def _load_guide_vocabulary(self) -> Any:
        size = max(len(self._tokenizer), self._model.config.get_text_config().vocab_size)
        return require("llguidance.hf", extra="hf").from_tokenizer(self._tokenizer, size, self._ends)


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

    folder = Path(preset.model_id).expanduser()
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
