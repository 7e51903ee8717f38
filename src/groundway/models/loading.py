"""From a model spec to a model."""

from dataclasses import replace

from groundway.core.errors import InputError
from groundway.models.chat import ChatModel
from groundway.models.presets import Preset, find_preset


def load_model(
    spec: str,
    *,
    base_url: str | None = None,
    thinking: bool | None = None,
    cache: bool = False,
    revision: str | None = None,
) -> ChatModel:
    """Load `local`, `hf:NAME_OR_FOLDER`, `gguf:FILE_OR_REPO`, `ollama:NAME`, `openai:NAME` or a preset by its name.

    `base_url` is the server of an `openai:` or `ollama:` model. `thinking` is off unless the preset turns it on.
    With `cache`, a request that was made before is answered from disk. `revision` pins a Hugging Face commit.
    """
    preset = find_preset(spec, thinking=thinking)
    on_server = preset.back_end in ("openai", "ollama")
    if base_url and not on_server:
        raise InputError(f"{spec} runs in this process, so `base_url` can't apply. For a server, use openai:NAME.")
    model = _back_end(replace(preset, base_url=base_url or preset.base_url, revision=revision or preset.revision))
    if cache:
        from groundway.models.cache import CachedModel

        return CachedModel(model)
    return model


def _back_end(preset: Preset) -> ChatModel:
    if preset.back_end == "hf":
        from groundway.models.local.transformers_model import TransformersModel

        return TransformersModel(preset)
    if preset.back_end == "gguf":
        from groundway.models.local.gguf_model import GgufModel

        return GgufModel(preset)
    from groundway.models.servers import ollama_server, openai_server

    # Ollama's own /v1 cuts long prompts silently, so it is always spoken to natively.
    if preset.back_end == "ollama" or f":{ollama_server.PORT}/" in f"{preset.base_url}/":
        return ollama_server.OllamaModel(preset)
    return openai_server.OpenAIModel(preset)
