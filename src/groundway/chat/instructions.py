"""The system prompt: a persona, a glossary and the brief."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any

from groundway.core.errors import InputError
from groundway.core.files import PathLike, user_path
from groundway.core.text import read_text
from groundway.models.prompts import load_prompt, quoted, short_sha256

PERSONAS = ("general", "concise", "food-access", "daily-needs", "urban-form")
MAX_FILE_BYTES = 100_000

# These say how a brief was made, or list every place: the published method sends figures alone.
_BOOKKEEPING = ("format_version", "data", "start", "nearby")
_LONGEST_TEXT = 600  # room for any warning or caveat
_GLOSSARY_ENTRY = re.compile(r"-\s+([a-z][a-z0-9_]*):")


@dataclass(frozen=True)
class Instruction:
    """A persona or a glossary."""

    name: str
    text: str

    @property
    def sha256(self) -> str:
        return short_sha256(self.text)

    @property
    def is_shipped(self) -> bool:
        return self.text in map(_shipped, ("glossary.txt", *(f"personas/{name}.txt" for name in PERSONAS)))


def load_persona(persona: PathLike | Instruction) -> Instruction:
    """A shipped persona by name, or the user's own from a text file."""
    if isinstance(persona, Instruction):
        return persona
    if persona in PERSONAS:
        return Instruction(str(persona), _shipped(f"personas/{persona}.txt"))
    if not user_path(persona).is_file():
        raise InputError(f"There is no persona {str(persona)!r}. Give a text file, or one of: {', '.join(PERSONAS)}.")
    return _from_file(persona, "persona")


def load_glossary(glossary: PathLike | Instruction | None = None) -> Instruction:
    """The shipped glossary, or the user's own from a text file."""
    if isinstance(glossary, Instruction):
        return glossary
    return Instruction("glossary", _shipped("glossary.txt")) if glossary is None else _from_file(glossary, "glossary")


def system_prompt(brief: Mapping[str, Any], persona: Instruction, glossary: Instruction) -> str:
    shown = {name: value for name, value in brief.items() if name not in _BOOKKEEPING and value not in ([], {})}
    shown["poi_by_category"] = brief["poi_by_category"]  # an empty list of categories is itself a finding
    template = load_prompt("groundway.chat", "system")
    return template.render(persona=persona.text, glossary=_entries_for(shown, glossary), brief=_compact(shown))


def _entries_for(brief: Mapping[str, Any], glossary: Instruction) -> str:
    """The glossary without the entries of fields that this brief lacks, which a model would take for present."""
    names = set(_field_names(brief))
    lines = glossary.text.splitlines()
    return "\n".join(line for line in lines if not (entry := _GLOSSARY_ENTRY.match(line)) or entry[1] in names)


def _field_names(fields: Mapping[str, Any]) -> Iterator[str]:
    for name, value in fields.items():
        yield name
        if isinstance(value, Mapping):
            yield from _field_names(value)


def _compact(value: Any) -> str:
    """JSON without spaces, in which no text from the map can pass for part of the chat template."""
    if isinstance(value, Mapping):
        return "{" + ",".join(f"{_compact(str(name))}:{_compact(each)}" for name, each in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ",".join(map(_compact, value)) + "]"
    return quoted(value, limit=_LONGEST_TEXT) if isinstance(value, str) else json.dumps(value)


def _shipped(name: str) -> str:
    return files("groundway.chat").joinpath(name).read_text(encoding="utf-8").strip()


def _from_file(path: PathLike, what: str) -> Instruction:
    text = read_text(path, what, max_bytes=MAX_FILE_BYTES).strip()
    if not text:
        raise InputError(f"The {what} {path} is empty. Write its text there, or leave the option out.")
    return Instruction(Path(path).stem, text)
