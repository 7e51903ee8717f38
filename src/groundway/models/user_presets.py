"""The user's own presets file, checked so that a slip of the pen is an error and not a silent default."""

import tomllib
from datetime import date
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from groundway.core.errors import InputError
from groundway.core.json_files import validated
from groundway.core.text import read_text


class _Entry(BaseModel):
    model_config = ConfigDict(extra="forbid")

    spec: str = Field(pattern="^(hf|gguf|ollama|openai):.")
    family: str | None = None
    thinking: bool | None = None
    temperature: float | None = Field(None, ge=0, le=2)
    top_p: float | None = Field(None, gt=0, le=1)
    top_k: int | None = Field(None, ge=1)
    cutoff: date | None = None
    revision: str | None = None
    base_url: str | None = None
    server: Literal["compatible", "openai", "openrouter", "anthropic", "gemini", "deepseek"] | None = None
    always_thinks: bool | None = None
    timeout_s: float | None = Field(None, gt=0)
    key_variable: str | None = Field(None, pattern=r"^[A-Z][A-Z0-9_]*$")
    context_tokens: int | None = Field(None, ge=64)
    nf4: bool | None = None
    system_role: bool | None = None


class _File(BaseModel):
    model_config = ConfigDict(extra="forbid")

    format_version: Literal[1] = 1
    models: dict[str, _Entry] = {}


def read_user_presets(path: Path, families: set[str]) -> dict[str, dict[str, Any]]:
    try:
        entries = validated(tomllib.loads(read_text(path, "presets file")), _File, f"The presets file {path}").models
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"The presets file {path} is not TOML: {error}. Correct it.") from error
    for name, entry in entries.items():
        if entry.family not in (None, *families):
            raise InputError(f"The preset {name} in {path} has an unknown family. Use {', '.join(sorted(families))}.")
    return {name: _settings(entry) for name, entry in entries.items()}


def _settings(entry: _Entry) -> dict[str, Any]:
    settings = entry.model_dump(exclude_none=True)
    own_sampling = settings.keys() & {"temperature", "top_p", "top_k"}
    return settings | {"sampling_source": "user"} if own_sampling else settings
