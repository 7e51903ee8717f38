"""Prompts are template files, known in records by their hash."""

import hashlib
import json
import re
import unicodedata
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files
from typing import TYPE_CHECKING, Any

from groundway.core.errors import InputError

if TYPE_CHECKING:
    from jinja2 import Template

_LONGEST_QUOTE = 120
# What chat templates act on: <|im_end|>, <end_of_turn>, <think>, [INST], and SmolLM3's switches.
_TEMPLATE_SWITCHES = re.compile(r"(/)(?=think|no_think|system_override)|(\[)(?=/?INST\])")


@dataclass(frozen=True)
class Prompt:
    name: str
    source: str

    @property
    def sha256(self) -> str:
        """The first twelve hex digits, as in the published records."""
        return short_sha256(self.source)

    def render(self, /, **values: Any) -> str:
        """Fill the Jinja template. A missing value is an error. The filter `quoted` is at hand."""
        from jinja2 import TemplateError

        try:
            return _compiled(self.source).render(**values).strip()
        except TemplateError as error:
            raise InputError(f"The prompt {self.name} can't be filled: {error}. Correct the template.") from error


@cache
def load_prompt(package: str, name: str) -> Prompt:
    """The file `name` in `package`'s prompts folder; `.jinja` is added if it has no suffix."""
    file = files(package) / "prompts" / (name if "." in name else f"{name}.jinja")
    return Prompt(name, file.read_text(encoding="utf-8"))


def short_sha256(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:12]


def quoted(text: str, *, limit: int = _LONGEST_QUOTE) -> str:
    """Text from a map as one short JSON string, which can't end its quote, start a line or forge a turn."""
    visible = "".join(c for c in " ".join(text.split()) if unicodedata.category(c) not in ("Cc", "Cf", "Cs"))
    if len(visible) > limit:
        visible = visible[: limit - 1] + "…"
    inert = _TEMPLATE_SWITCHES.sub(r"\g<0> ", visible).replace("<", "‹").replace(">", "›")
    return json.dumps(inert, ensure_ascii=False)


@lru_cache(maxsize=64)
def _compiled(source: str) -> "Template":
    from jinja2 import StrictUndefined
    from jinja2.sandbox import SandboxedEnvironment

    environment = SandboxedEnvironment(undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    environment.filters["quoted"] = quoted
    return environment.from_string(source)
