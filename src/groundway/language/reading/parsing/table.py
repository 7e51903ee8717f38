"""The table of named patterns in `patterns/`, whose README gives the notation."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.resources import files
from typing import Any, NamedTuple, get_args

from pydantic import BaseModel, ConfigDict, ValidationError

from groundway.core.json_files import first_problem
from groundway.language.reading.parsing.meaning import Meaning, Role
from groundway.language.reading.tokens import stem
from groundway.places.kinds import KINDS

CLAUSE_START, CLAUSE_END, FOLLOWED_BY = "^", "$", "=>"
DROPPED = "_"
_ROLES = frozenset(get_args(Role))
_STEP = re.compile(r"\{([^{}]*)\}|(\S+)")
_REFERENCE = re.compile(r"<(\w+)(?::(\w+))?>")


class Symbol(NamedTuple):
    """A word, or a phrase of some role, whose meaning may go under a slot of its own."""

    text: str
    slot: str | None = None


Choice = tuple[Symbol, ...]
Step = tuple[Choice, ...]


class Entry(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    words: str
    example: str | tuple[str, ...]
    means: Meaning | None = None


@dataclass(frozen=True)
class Wording:
    """One of an entry's comma-separated wordings."""

    pattern: str
    role: Role
    steps: tuple[Step, ...]
    means: Meaning

    @cached_property
    def needs(self) -> tuple[frozenset[str], ...]:
        """A sentence must have a word of each of these, for the wording to be worth trying."""
        starts = ({choice[0].text if choice else "<>" for choice in step} for step in self.steps)
        return tuple(frozenset(each) for each in starts if all(word.isalnum() for word in each))


@dataclass(frozen=True)
class Table:
    entries: Mapping[str, Entry]
    starting_with: Mapping[str, list[Wording]]  # by word or "<role>"
    words: frozenset[str]


class PatternError(ValueError):
    """A mistake in the pattern table."""


@cache
def table() -> Table:
    folder = files("groundway.language.reading") / "patterns"
    texts = (file.read_text(encoding="utf-8") for file in folder.iterdir() if file.name.endswith(".toml"))
    return load_table(map(tomllib.loads, texts))


def load_table(documents: Iterable[Mapping[str, Any]]) -> Table:
    entries: dict[str, Entry] = {}
    starting_with: dict[str, list[Wording]] = defaultdict(list)
    words: set[str] = set()
    for role, name, fields in ((r, n, f) for each in documents for r, named in each.items() for n, f in named.items()):
        pattern = f"{role}.{name}"
        if role not in _ROLES or pattern in entries:
            raise PatternError(f"{pattern}: {'named twice' if role in _ROLES else f'there is no role {role}'}")
        entry = entries[pattern] = _entry(pattern, fields)
        for text in filter(str.strip, entry.words.split(",")):
            wording = Wording(pattern, role, tuple(_steps(pattern, text)), entry.means or {})  # type: ignore[arg-type]
            words.update(symbol.text for step in wording.steps for choice in step for symbol in choice)
            for symbol in _first_symbols(wording):
                starting_with[symbol].append(wording)
    return Table(entries, dict(starting_with), frozenset(words))


def _entry(pattern: str, fields: Mapping[str, Any]) -> Entry:
    role, _, name = pattern.partition(".")
    if role in ("amount", "topic", "cue"):  # their entries are named for their value
        fields = {"means": {role: name}, **fields}
    try:
        entry = Entry.model_validate(fields)
    except ValidationError as error:
        raise PatternError(f"{pattern}: {first_problem(error)}") from error
    if unknown := [kind for kind in (entry.means or {}).get("kinds", ()) if kind not in KINDS]:
        raise PatternError(f"{pattern}: there is no kind {unknown[0]}")
    return entry


def _steps(pattern: str, text: str) -> Iterator[Step]:
    for braced, single in _STEP.findall(text):
        optional = len(single) > 1 and single.endswith("?")
        choices = [single[:-1], ""] if optional else (braced or single).split("|")
        yield tuple(tuple(_symbol(pattern, each) for each in choice.split()) for choice in choices)


def _symbol(pattern: str, text: str) -> Symbol:
    if not set(text) & set("<{}"):
        return Symbol(stem(text))
    found = _REFERENCE.fullmatch(text)
    if not found or found[1] not in _ROLES or (found[2] and found[2] not in (DROPPED, *Meaning.__annotations__)):
        raise PatternError(f"{pattern}: {text} names no role, or no slot")
    return Symbol(f"<{found[1]}>", found[2])


def _first_symbols(wording: Wording) -> set[str]:
    first = set()
    for step in (step for step in wording.steps if step != ((Symbol(CLAUSE_START),),)):
        first |= {choice[0].text for choice in step if choice}
        if all(step):
            return first
    raise PatternError(f"{wording.pattern}: a wording may match no word at all")
