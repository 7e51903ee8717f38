"""A Hugging Face checkpoint rewritten as a GGUF file, a few rows at a time, so that it is never held in memory."""

import json
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from gguf import GGMLQuantizationType as Storage
from numpy.typing import NDArray

from groundway.core.errors import ModelError
from groundway.core.progress import Progress, counter

# llama.cpp's name for the way that each vocabulary splits text, by the vocabulary's size.
_SPLITTING = {49152: "smollm", 49280: "smollm", 128256: "llama-bpe"}
_ARCHITECTURES = {"llama": gguf.MODEL_ARCH.LLAMA, "smollm3": gguf.MODEL_ARCH.SMOLLM3}
_STORED_AS = {"BF16": "<u2", "F16": "<f2", "F32": "<f4"}
_WEIGHTS_AT_ONCE = 1 << 20  # stays in the processor's cache


@dataclass(frozen=True)
class _Weights:
    """Where one tensor lies in a safetensors file."""

    path: Path
    offset: int
    dtype: str
    shape: tuple[int, ...]

    def rows(self, first: int, count: int) -> NDArray[np.float32]:
        width, stored = math.prod(self.shape[1:]), np.dtype(_STORED_AS[self.dtype])
        size = min(count, self.shape[0] - first) * width
        values = np.fromfile(self.path, stored, size, offset=self.offset + first * width * stored.itemsize)
        if self.dtype == "BF16":  # the upper half of a float32
            values = (values.astype(np.uint32) << 16).view(np.float32)
        return values.astype(np.float32, copy=False).reshape(-1, *self.shape[1:])


@dataclass(frozen=True)
class _Tensor:
    name: str
    weights: _Weights
    storage: Storage
    rotary_rows: int = 0  # the size of a head, in the tensors that positions rotate

    @property
    def size_bytes(self) -> int:
        return math.prod(gguf.quant_shape_to_byte_shape(self.weights.shape, self.storage))

    def pieces(self) -> Iterator[bytes]:
        count, *rest = self.weights.shape
        step = self.rotary_rows or max(_WEIGHTS_AT_ONCE // math.prod(rest), 1)
        for first in range(0, count, step):
            rows = self.weights.rows(first, step)
            if self.rotary_rows:
                # llama.cpp rotates neighbouring pairs of a head's rows; transformers pairs its two halves.
                rows = rows.reshape(2, step // 2, -1).swapaxes(0, 1).reshape(rows.shape)
            yield gguf.quantize(rows, self.storage).tobytes()


def quantise(checkpoint: Path, target: Path, projector: Path, progress: Progress) -> None:
    """Write a SmolLM or a SmolVLM as `target`, and the latter's vision encoder as `projector`."""
    config = _json(checkpoint / "config.json")
    if config.get("model_type") == "idefics3":
        _write_projector(checkpoint, config, projector, progress)
        # It is small enough as it is, and too small to bear four bits.
        _write_language_model(checkpoint, config["text_config"], target, Storage.Q8_0, progress)
    else:
        _write_language_model(checkpoint, config, target, Storage.Q4_0, progress)


def _write_projector(checkpoint: Path, config: dict[str, Any], target: Path, progress: Progress) -> None:
    vision, images = config["vision_config"], _json(checkpoint / "preprocessor_config.json")
    depth = vision.get("num_hidden_layers", 12)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.MMPROJ, depth)
    tensors = []
    for name, weights in _all_weights(checkpoint):
        if ours := names.get_name(name, try_suffixes=(".weight", ".bias")):
            is_matrix = len(weights.shape) == 2 and "position" not in ours
            tensors.append(_Tensor(ours, weights, Storage.Q8_0 if is_matrix else Storage.F32))

    def describe(writer: gguf.GGUFWriter) -> None:
        writer.add_clip_has_vision_encoder(True)
        writer.add_clip_projector_type(gguf.VisionProjectorType.IDEFICS3)
        writer.add_vision_projection_dim(config["text_config"]["hidden_size"])
        writer.add_vision_projector_scale_factor(config["scale_factor"])
        writer.add_vision_image_size(vision["image_size"])
        # One tile and an overview. The checkpoint's own setting makes seventeen, each as slow.
        writer.add_vision_preproc_image_size(vision["image_size"])
        writer.add_vision_patch_size(vision["patch_size"])
        writer.add_vision_embedding_length(vision["hidden_size"])
        writer.add_vision_feed_forward_length(vision.get("intermediate_size", 3072))
        writer.add_vision_block_count(depth)
        writer.add_vision_head_count(vision["num_attention_heads"])
        writer.add_vision_attention_layernorm_eps(vision.get("layer_norm_eps", 1e-6))
        writer.add_vision_image_mean(images["image_mean"])
        writer.add_vision_image_std(images["image_std"])
        writer.add_vision_use_gelu(True)

    _write(target, "clip", describe, tensors, progress)


def _write_language_model(
    checkpoint: Path, config: dict[str, Any], target: Path, layers: Storage, progress: Progress
) -> None:
    kind = config.get("model_type")
    if kind not in _ARCHITECTURES or config["vocab_size"] not in _SPLITTING or config.get("rope_scaling"):
        raise ModelError(f"groundway can't quantise this {kind} checkpoint. Name a GGUF file of it, or use hf:.")
    names = gguf.get_tensor_name_map(_ARCHITECTURES[kind], config["num_hidden_layers"])
    head_size = config["hidden_size"] // config["num_attention_heads"]
    tensors = []
    for name, weights in _all_weights(checkpoint):
        if ours := names.get_name(name.replace("text_model.", ""), try_suffixes=(".weight",)):
            # Four bits in the vocabulary's tensors would cost much of the model's skill.
            storage = layers if ours.startswith("blk.") else Storage.Q8_0
            rotary_rows = head_size if ours.endswith(("attn_q.weight", "attn_k.weight")) else 0
            tensors.append(_Tensor(ours, weights, storage if len(weights.shape) == 2 else Storage.F32, rotary_rows))

    if not tensors:
        raise FileNotFoundError("it has no weights")

    def describe(writer: gguf.GGUFWriter) -> None:
        writer.add_context_length(config["max_position_embeddings"])
        writer.add_embedding_length(config["hidden_size"])
        writer.add_block_count(config["num_hidden_layers"])
        writer.add_feed_forward_length(config["intermediate_size"])
        writer.add_head_count(config["num_attention_heads"])
        writer.add_head_count_kv(config["num_key_value_heads"])
        writer.add_rope_freq_base(config.get("rope_parameters", config)["rope_theta"])
        writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
        _add_vocabulary(writer, checkpoint, config["vocab_size"])

    _write(target, kind, describe, tensors, progress)


def _add_vocabulary(writer: gguf.GGUFWriter, checkpoint: Path, size: int) -> None:
    tokenizer = _json(checkpoint / "tokenizer.json")
    tokens = {number: (text, gguf.TokenType.NORMAL) for text, number in tokenizer["model"]["vocab"].items()}
    for added in tokenizer["added_tokens"]:
        kind = gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED
        tokens[added["id"]] = added["content"], kind
    texts, kinds = zip(*(tokens.get(n, (f"[PAD{n}]", gguf.TokenType.UNUSED)) for n in range(size)), strict=True)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(_SPLITTING[size])
    writer.add_token_list(texts)
    writer.add_token_types(kinds)
    special = gguf.SpecialVocab(checkpoint, load_merges=True)
    special.add_special_token["bos"] = False  # the chat template writes whatever opens a prompt
    special.add_to_gguf(writer, quiet=True)


def _all_weights(checkpoint: Path) -> Iterator[tuple[str, _Weights]]:
    for path in sorted(checkpoint.glob("*.safetensors")):
        with path.open("rb") as file:
            header = file.read(int.from_bytes(file.read(8), "little"))
        for name, entry in json.loads(header).items():
            if name != "__metadata__":
                offset = 8 + len(header) + entry["data_offsets"][0]
                yield name, _Weights(path, offset, entry["dtype"], tuple(entry["shape"]))


def _write(
    target: Path, kind: str, describe: Callable[[gguf.GGUFWriter], None], tensors: list[_Tensor], progress: Progress
) -> None:
    """The file grows under another name, where a run that was interrupted left its finished tensors."""
    unfinished = target.with_suffix(".unfinished")
    header = _header(target.with_suffix(".header"), kind, describe, tensors)
    count = counter(progress, "MB quantised", (len(header) + sum(each.size_bytes for each in tensors)) // 10**6)
    unfinished.touch()
    with unfinished.open("r+b") as file:
        kept = unfinished.stat().st_size if file.read(len(header)) == header else 0
        file.truncate(kept)
        file.seek(0)
        file.write(header)
        for tensor in tensors:
            start = gguf.GGUFWriter.ggml_pad(file.tell(), gguf.GGUF_DEFAULT_ALIGNMENT)
            if file.seek(start + tensor.size_bytes) > kept:
                file.seek(start)
                for piece in tensor.pieces():
                    file.write(piece)
                    count(file.tell() // 10**6)
        file.truncate(gguf.GGUFWriter.ggml_pad(file.tell(), gguf.GGUF_DEFAULT_ALIGNMENT))
    unfinished.replace(target)


def _header(scratch: Path, kind: str, describe: Callable[[gguf.GGUFWriter], None], tensors: list[_Tensor]) -> bytes:
    writer = gguf.GGUFWriter(scratch, kind)
    describe(writer)
    for each in tensors:
        writer.add_tensor_info(each.name, each.weights.shape, np.dtype(np.float32), each.size_bytes, each.storage)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_ti_data_to_file()
    writer.close()
    header = scratch.read_bytes()
    scratch.unlink()
    return header


def _json(path: Path) -> Any:
    return json.loads(path.read_bytes())
