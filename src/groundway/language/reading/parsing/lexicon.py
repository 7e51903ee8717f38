"""The word lists of `lexicon.toml`."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any

from groundway.language.reading.kind_words import Phrases
from groundway.language.reading.tokens import stem, words_of


@cache
def _lists() -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath("lexicon.toml").read_text("utf-8"))


def _items(text: str) -> list[str]:
    return [item.strip() for item in text.split(",")]


@cache
def listed(name: str) -> frozenset[str]:
    return frozenset(item if "=" in item else stem(item) for item in _items(_lists()[name]))


@cache
def cuisines() -> Phrases:
    return {words_of(item.partition("=")[0]): item.rpartition("=")[2] for item in _items(_lists()["cuisines"])}


@cache
def languages() -> dict[str, frozenset[str]]:
    return {name: frozenset(map(stem, _items(words))) for name, words in _lists()["languages"].items()}
