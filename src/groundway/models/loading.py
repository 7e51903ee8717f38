"""From a model spec to a model."""

from dataclasses import replace

from groundway.core.errors import InputError
from groundway.core.progress import Progress
from groundway.models.cache import CachedModel
from groundway.models.chat import ChatModel
from groundway.models.presets import Preset, find_preset
from groundway.models.waiting import logged


def load_model(
    spec: str,
    *,
    base_url: str | None = None,
    thinking: bool | None = None,
    cache: bool = False,
    revision: str | None = None,
    timeout_s: float | None = None,
    progress: Progress = logged,
) -> ChatModel:
    """Load a language model, or connect to one on a server.

    Args:
        spec: `local`, `gguf:FILE_OR_REPO`, `hf:NAME_OR_FOLDER`, `ollama:NAME`, `openai:NAME` or a preset's name.
        base_url: The server of an `openai:` or `ollama:` model.
        thinking: Whether it reasons before it answers. Off, unless the preset turns it on.
        cache: Answer a request that was made before from disk.
        revision: A Hugging Face commit, tag or branch.
        timeout_s: How long a server may stay silent. Default: two minutes, and more for a long prompt.
        progress: Gets a line now and then while the model is prepared, or keeps you waiting.

    Returns:
        A model for any `model=` argument. Threads may share it.

    Example:
        >>> model = load_model("openai:SmolLM3-3B", base_url="http://127.0.0.1:8080/v1")
    """
    preset = find_preset(spec, thinking=thinking)
    if base_url and preset.back_end not in ("openai", "ollama"):
        raise InputError(f"{spec} runs in this process, so `base_url` can't apply. For a server, use openai:NAME.")
    if timeout_s is not None and not timeout_s > 0:
        raise InputError(f"`timeout_s` is {timeout_s}. It must be above 0.")
    if base_url and preset.base_url and base_url.rstrip("/") != preset.base_url.rstrip("/"):
        preset = replace(preset, key_variable=None)  # that key is the other server's
    if revision:
        preset = replace(preset, revision=revision, published_gguf=None)
    preset = replace(preset, base_url=base_url or preset.base_url, timeout_s=timeout_s or preset.timeout_s)
    model = _back_end(preset, progress)
    return CachedModel(model) if cache else model


def _back_end(preset: Preset, progress: Progress) -> ChatModel:
    if preset.back_end == "gguf" or (preset.back_end == "hf" and preset.sees_images):
        from groundway.models.local.gguf_model import GgufModel

        return GgufModel(preset, progress)
    if preset.back_end == "hf":
        from groundway.models.local.transformers_model import TransformersModel

        return TransformersModel(preset)
    from groundway.models.servers import ollama_server, openai_server

    # Ollama's own /v1 cuts long prompts silently, so it is always spoken to natively.
    if preset.back_end == "ollama" or f":{ollama_server.PORT}/" in f"{preset.base_url}/":
        return ollama_server.OllamaModel(preset, progress)
    return openai_server.OpenAIModel(preset, openai_server.server_for(preset), progress)
