"""The words that the rules know, loaded from `data/`: things, measures, and the English around them."""

import re
import tomllib
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files
from itertools import product
from typing import Any

LEVELS = {"very_low": -2, "low": -1, "moderate": 0, "high": 1, "very_high": 2}
DEFAULT_PLENTY = 5

_SPELLINGS = {
    "centre": "center", "metre": "meter", "kilometre": "kilometer", "theatre": "theater", "parlour": "parlor",
    "neighbourhood": "neighborhood", "neighbour": "neighbor", "neighbouring": "neighboring", "jewellery": "jewelry",
    "jeweller": "jeweler", "modelled": "modeled", "travelling": "traveling", "summarise": "summarize",
    "prioritise": "prioritize", "prioritising": "prioritizing", "realise": "realize", "categorised": "categorized",
    "characterisation": "characterization", "amongst": "among",
}  # fmt: skip
# "Hundreds" and "hundred" are different amounts.
_KEEP_PLURAL = frozenset({"tens", "dozens", "scores", "hundreds", "thousands", "millions", "does", "locals"})

Phrase = tuple[str, ...]
Roles = Mapping[str, str]


@dataclass(frozen=True)
class Thing:
    """Something that can be at a place. The fields are explained in `data/things.toml`."""

    name: str
    tags: tuple[str, ...] = ()
    loose: tuple[str, ...] = ()
    plenty: int = DEFAULT_PLENTY
    nearest: str | None = None
    subset: bool = False


@dataclass(frozen=True)
class Scale:
    """Where a measure turns from very low to very high."""

    edges: tuple[float, ...]
    high_is_wrong_below: float

    def level(self, value: float) -> int:
        return sum(value >= edge for edge in self.edges) - 2


@dataclass(frozen=True)
class Vocabulary:
    phrases: Mapping[Phrase, Roles]
    things: Mapping[str, Thing]
    longest: int


def fold(word: str) -> str:
    """Lower case, without accents or superscripts."""
    return "".join(
        letter for letter in unicodedata.normalize("NFKD", word.lower()) if not unicodedata.combining(letter)
    )


@lru_cache(maxsize=20_000)
def stem(word: str) -> str:
    """One form for a folded word's singular and plural, in either spelling."""
    if len(word) > 3 and word not in _KEEP_PLURAL and not word.endswith(("ss", "us", "is")):
        word = re.sub(r"(?<=ch|sh|ss)es$|(?<=x)es$|s$", "", word)
        word = re.sub(r"ie$", "y", word)
    return _SPELLINGS.get(word, word)


@lru_cache(maxsize=32)
def vocabulary(categories: tuple[str, ...] = (), estimates: tuple[str, ...] = ()) -> Vocabulary:
    """The shipped vocabulary, with a brief's own categories and estimates under their own names."""
    phrases, things = dict(_shipped_phrases()), dict(_shipped_things())
    for category in categories:
        words = _phrase(category)
        thing = Thing(f"“{' '.join(category.split('_'))}” places", (category,))
        things[thing.name] = thing
        if words and not {"thing", "weak"} & set(phrases.get(words, {})):
            # One word, such as "bed" or "yes", usually means something else.
            phrases[words] = {**phrases.get(words, {}), "weak" if len(words) == 1 else "thing": thing.name}
        for suffix in ("shop", "store") if words else ():
            phrases.setdefault((*words, suffix), {"thing": thing.name})
    for name in estimates:
        if words := _phrase(name):
            phrases[words] = {"measure": f"estimates.{name}"}
    return Vocabulary(phrases, things, max(map(len, phrases)))


@cache
def scales() -> dict[str, Scale]:
    return {
        name: Scale(tuple(entry["edges"]), entry.get("high_is_wrong_below", entry["edges"][1]))
        for name, entry in _load("measures").items()
        if "edges" in entry
    }


def topics() -> dict[str, list[str]]:
    """The things and measures that answer each broad subject."""
    return {name: entry["subjects"] for name, entry in _load("topics").items()}


def readings_of(measure: str) -> list[str]:
    """The measure, then those that its names are loosely used for."""
    return [measure, *_load("measures").get(measure, {}).get("also", "").split()]


@cache
def _load(name: str) -> dict[str, Any]:
    return tomllib.loads((files("groundway.claims") / "data" / f"{name}.toml").read_text(encoding="utf-8"))


@cache
def _shipped_things() -> dict[str, Thing]:
    return {
        name: Thing(
            name,
            tuple(entry.get("tags", "").split()),
            tuple(entry.get("loose", "").split()),
            entry.get("plenty", DEFAULT_PLENTY),
            entry.get("nearest"),
            entry.get("subset", False),
        )
        for name, entry in _load("things").items()
    }


@cache
def _shipped_phrases() -> dict[Phrase, dict[str, str]]:
    phrases: dict[Phrase, dict[str, str]] = {}
    for role, value, listed in _entries():
        for phrase in _expand(listed):
            phrases.setdefault(phrase, {}).setdefault(role, value)
    return phrases


def _entries() -> Iterator[tuple[str, str, str]]:
    """Each role, its value, and the phrases that hold it."""
    for role, entry in _load("words").items():
        for value, listed in entry.items() if isinstance(entry, dict) else [("", entry)]:
            yield role, value, listed
    for name, entry in _load("things").items():
        yield "thing", name, entry["words"]
        yield "weak", name, entry.get("weak", "")
    for name, entry in _load("topics").items():
        yield "topic", name, entry["words"]
    for name, entry in _load("measures").items():
        yield "measure", name, entry["nouns"]
        for key, level in LEVELS.items():
            yield "trait", f"{name} {level}", entry.get(key, "")
        yield "hint", f"{name} -1", entry.get("hints_low", "")
        yield "hint", f"{name} 1", entry.get("hints_high", "")


def _expand(listed: str) -> Iterator[Phrase]:
    for pattern in listed.split(","):
        choices = [part.split("|") for part in re.split(r"[{}]", pattern)]
        for parts in product(*choices):
            if phrase := tuple(stem(word) for word in " ".join(parts).split()):
                yield phrase


def _phrase(name: str) -> Phrase:
    return tuple(stem(word) for word in re.findall(r"[^\W_]+", fold(name))[:6])
