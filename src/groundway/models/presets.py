"""What a model spec means: where the model runs, and the settings that its makers recommend."""

import os
import re
import tomllib
from dataclasses import dataclass, field, replace
from datetime import date
from importlib.resources import files
from typing import Any

from platformdirs import user_config_path

from groundway.core.errors import InputError
from groundway.core.files import user_path

BACK_ENDS = ("hf", "gguf", "ollama", "openai")


@dataclass(frozen=True)
class Sampling:
    """None leaves a setting to the library or the server."""

    temperature: float | None = None
    top_p: float | None = None
    top_k: int | None = None
    source: str = "library default"

    def completed_by(self, defaults: "Sampling") -> "Sampling":
        return replace(defaults, **{name: value for name, value in vars(self).items() if value is not None})


@dataclass(frozen=True)
class Preset:
    """One configuration of one model. docs/models.md describes the fields."""

    name: str
    spec: str = ""
    family: str = "unknown"
    thinking: bool = False
    sampling: Sampling = Sampling()
    cutoff: date | None = None
    revision: str | None = None
    base_url: str | None = None
    server: str | None = None
    key_variable: str | None = None
    context_tokens: int | None = None
    nf4: bool = True
    can_think: bool | None = None
    always_thinks: bool = False
    sees_images: bool = False
    published_gguf: str | None = None
    timeout_s: float | None = None
    system_role: bool = True
    default_system: str = ""
    system_suffix: str = ""
    template_values: dict[str, Any] = field(default_factory=dict, hash=False)

    @property
    def back_end(self) -> str:
        return self.spec.partition(":")[0]

    @property
    def model_id(self) -> str:
        return self.spec.partition(":")[2]


def find_preset(spec: str, *, thinking: bool | None = None) -> Preset:
    """The settings for a preset's name or a `BACK_END:MODEL` spec. Loads no model."""
    tables = _tables()
    entry = _entry(spec.strip(), tables["models"])
    family = _family(entry, tables["families"])
    if thinking is None:
        thinking = bool(entry.get("thinking", family.get("thinking", False)))
    settings = _in_mode(family, thinking) | _in_mode(entry, thinking) | {"thinking": thinking}
    if thinking and settings.get("can_think") is False:
        raise InputError(f"{spec} has no thinking mode. Turn thinking off, or choose another model.")
    if entry.get("thinking", thinking) != thinking:
        settings["name"] = re.sub(r"_(no-think|thinking)$", "", entry["name"]) + _MODE_SUFFIX[thinking]
    return _preset(settings)


def preset_names(*, group: str | None = None) -> list[str]:
    """Every preset's name, or those of one paper's grid: group "faithfulness" or "recovery"."""
    return [name for name, entry in _tables()["models"].items() if group in (None, entry.get("group"))]


_MODE_SUFFIX = {False: "_no-think", True: "_thinking"}
_OF_THE_WEIGHTS = ("revision", "cutoff", "published_gguf")
_Table = dict[str, Any]


def _tables() -> dict[str, dict[str, _Table]]:
    tables = tomllib.loads((files("groundway.models") / "presets.toml").read_text(encoding="utf-8"))
    tables["models"] = dict(pair for name, entry in tables["models"].items() for pair in _modes(name, entry))
    path = user_path(os.environ.get("GROUNDWAY_PRESETS") or user_config_path("groundway") / "presets.toml")
    if os.environ.get("GROUNDWAY_PRESETS") or path.exists():
        from groundway.models.user_presets import read_user_presets

        tables["models"] |= read_user_presets(path, set(tables["families"]))
    return tables


def _modes(name: str, entry: _Table) -> list[tuple[str, _Table]]:
    if not entry.get("both_modes"):
        return [(name, entry)]
    return [(name + suffix, entry | {"thinking": thinking}) for thinking, suffix in _MODE_SUFFIX.items()]


def _entry(spec: str, models: dict[str, _Table]) -> _Table:
    for name, entry in reversed(models.items()):
        if name.lower() == spec.lower():
            return {"name": name, **entry}
    back_end, _, model_id = spec.partition(":")
    if back_end in BACK_ENDS and model_id:
        same = next((entry for entry in models.values() if entry["spec"] == spec), {})
        return {"name": spec, "spec": spec} | {key: same[key] for key in _OF_THE_WEIGHTS if key in same}
    from difflib import get_close_matches

    close = get_close_matches(spec, models, n=1)
    raise InputError(
        f"There is no model called {spec!r}. {f'Did you mean {close[0]}? ' if close else ''}"
        "Use local, hf:NAME, gguf:FILE, ollama:NAME, openai:NAME or a preset's name."
    )


def _family(entry: _Table, families: dict[str, _Table]) -> _Table:
    # The last two parts only: a folder higher up may be named after another model.
    model_name = "/".join(entry["spec"].partition(":")[2].rstrip("/").split("/")[-2:])
    named = entry.get("family") or next(
        (name for name, family in families.items() if re.search(family["match"], model_name, re.IGNORECASE)), None
    )
    return {"family": named, **families[named]} if named else {}


def _in_mode(table: _Table, thinking: bool) -> _Table:
    mode: _Table = table.get("when_thinking" if thinking else "when_not_thinking", {})
    return table | mode


def _preset(settings: _Table) -> Preset:
    sampling = Sampling(**{key: settings[key] for key in ("temperature", "top_p", "top_k") if key in settings})
    if sampling != Sampling():
        sampling = replace(sampling, source=settings.get("sampling_source", "manufacturer"))
    return Preset(sampling=sampling, **{key: settings[key] for key in Preset.__dataclass_fields__ if key in settings})
