"""GGUF files, run by llama.cpp in this process."""

import os
import weakref
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from groundway.core.errors import ModelError
from groundway.core.extras import require
from groundway.core.files import readable_file
from groundway.core.geo.arrays import Floats
from groundway.models.local.in_process import DATE_IN_PROMPTS, InProcessModel, Turns, file_revision, first_line
from groundway.models.presets import Preset, Sampling

# Room for the faithfulness paper's 10,000-token replies. A model's whole context can take tens of gigabytes.
_DEFAULT_CONTEXT_TOKENS = 16_384
_PREFERRED_QUANTISATIONS = ("q4_k_m", "q4_0", "q8_0", "")


class GgufModel(InProcessModel):
    _library_sampling = Sampling(temperature=0.8, top_p=0.95, top_k=40)

    def __init__(self, preset: Preset) -> None:
        super().__init__(preset)
        path, revision = _locate(preset)
        self.preset = replace(preset, revision=revision)
        self._api = require("llama_cpp", extra="gguf")
        threads = _cores()
        try:
            self._llama = self._api.Llama(
                str(path),
                n_ctx=preset.context_tokens or _DEFAULT_CONTEXT_TOKENS,
                n_gpu_layers=-1,
                n_threads=threads,
                n_threads_batch=threads,
                verbose=False,
            )
        except (ValueError, RuntimeError) as error:
            raise ModelError(f"llama.cpp can't load {path}: {first_line(error)}. Download it again.") from error
        # Left to itself, it is freed after its library is gone, and prints a traceback at exit.
        weakref.finalize(self, self._llama.close)
        trained = self._api.llama_model_n_ctx_train(self._llama.model)
        self.context_tokens = preset.context_tokens or min(trained, _DEFAULT_CONTEXT_TOKENS)
        self._vocabulary = self._api.llama_model_get_vocab(self._llama.model)
        if not (template := self._llama.metadata.get("tokenizer.chat_template")):
            raise ModelError(f"{path} has no chat template. Choose an instruction-tuned model.")
        end, start = (self._decode([t] if t >= 0 else []) for t in (self._llama.token_eos(), self._llama.token_bos()))
        self._template = self._api.llama_chat_format.Jinja2ChatFormatter(template, end, start)
        self._template.strftime_now = DATE_IN_PROMPTS.strftime

    def _encode(self, turns: Turns, values: dict[str, Any]) -> list[int]:
        text = self._template(messages=turns, **values).prompt
        return list(self._llama.tokenize(text.encode(), add_bos=False, special=True))

    def _decode(self, tokens: list[int]) -> str:
        return str(self._llama.detokenize(tokens, special=True).decode(errors="replace"))

    def _ends_turn(self, token: int) -> bool:
        return bool(self._api.llama_vocab_is_eog(self._vocabulary, token))

    def _rewind(self, length: int) -> int:
        memory = self._api.llama_get_memory(self._llama.ctx)
        # A recurrent model can't go back.
        if not (length and self._api.llama_memory_seq_rm(memory, -1, length, -1)):
            self._api.llama_memory_clear(memory, True)
            length = 0
        self._llama.n_tokens = length
        return length

    def _read(self, tokens: list[int]) -> Floats:
        self._llama.eval(tokens)
        logits = self._api.llama_get_logits_ith(self._llama.ctx, -1)
        return np.ctypeslib.as_array(logits, shape=(self._llama.n_vocab(),)).copy()

    def _load_guide_vocabulary(self) -> Any:
        return require("llguidance.llamacpp", extra="gguf").lltokenizer_from_vocab(self._vocabulary)


def _cores() -> int:
    """The library takes half of the machine's, whatever this process may use; threads beyond eight only contend."""
    asked = os.environ.get("OMP_NUM_THREADS", "")
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return max(int(asked), 1) if asked.isdigit() else min(usable, 8)


def _locate(preset: Preset) -> tuple[Path, str]:
    """The file on disk and its revision, for `PATH`, `OWNER/REPO` or `OWNER/REPO:PART_OF_A_FILE_NAME`."""
    repo, _, wanted = preset.model_id.partition(":")
    is_repo = repo.count("/") == 1 and not repo.startswith((".", "/", "~")) and not repo.endswith(".gguf")
    if is_repo and not Path(preset.model_id).is_file():
        return _download(repo, wanted, preset.revision)
    path = readable_file(preset.model_id, "model file")
    with path.open("rb") as file:
        if file.read(4) != b"GGUF":
            raise ModelError(f"{path} is not a GGUF file. For a Hugging Face checkpoint, use hf:FOLDER.")
    return path, file_revision([path])


def _download(repo: str, wanted: str, revision: str | None) -> tuple[Path, str]:
    hub = require("huggingface_hub", extra="gguf")
    try:
        try:
            names = hub.list_repo_files(repo, revision=revision)
        except Exception:  # Offline, in any of its forms: choose among the files that are here.
            folder = Path(hub.snapshot_download(repo, revision=revision, local_files_only=True))
            names = [path.relative_to(folder).as_posix() for path in folder.rglob("*.gguf")]
        name = choose_file(names, wanted)
        path = Path(hub.hf_hub_download(repo, name, revision=revision))
    except Exception as error:  # The hub's errors share no base class.
        raise ModelError(f"Can't get a GGUF file from {repo}: {first_line(error)}. Check the name.") from error
    return path, path.parents[name.count("/")].name


def choose_file(names: list[str], wanted: str) -> str:
    whole = sorted(name for name in names if name.endswith(".gguf") and "-of-0" not in name and "mmproj" not in name)
    for part in [wanted.lower()] if wanted else _PREFERRED_QUANTISATIONS:
        if matches := [name for name in whole if part in name.lower()]:
            return matches[0]
    raise ModelError(f"none of its single-file models matches ({', '.join(whole) or 'it has none'})")
