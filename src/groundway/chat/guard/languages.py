"""The guard's words in each language, from `languages.toml`."""

import re
import tomllib
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files

from groundway.core.text import plain_name


@dataclass(frozen=True)
class Language:
    numbers: str = ""
    larger: dict[str, int] = field(default_factory=dict)
    yes: str = ""
    no: str = ""
    denial: str = "(?!)"
    ignorance: str = "(?!)"
    compass: str = ""
    openers: str = ""
    verbs: str = ""
    capitalises_nouns: bool = False

    @property
    def number_words(self) -> dict[str, int]:
        counted = enumerate(self.numbers.split(), start=2)
        return {word: value for value, words in counted for word in words.split("|")} | self.larger

    def answer_in(self, sentence: str) -> bool | None:
        """The yes or no that the sentence begins with, as a word that stands alone."""
        first = plain_name(re.split(r"[,.!:;—–]", sentence)[0])
        return True if first in self.yes.split() else False if first in self.no.split() else None

    def directions(self, text: str) -> set[int]:
        """The compass points that the text names, from north as 0."""
        points = sorted(enumerate(filter(None, self.compass.split(", "))), key=lambda point: point[0] % 2 == 0)
        either = "|".join(f"(?P<to{number}>{words})" for number, words in points) or "(?!)"
        return {
            int((found.lastgroup or "").removeprefix("to"))
            for found in re.finditer(rf"\b(?:{either})\b", plain_name(text))
        }

    def denies(self, sentence: str) -> bool:
        return bool(re.search(rf"\b(?:{self.denial})", plain_name(sentence)))

    def pleads_ignorance(self, sentence: str) -> bool:
        return bool(re.search(self.ignorance, plain_name(sentence)))


@cache
def languages() -> dict[str, Language]:
    table = tomllib.loads(files(__package__).joinpath("languages.toml").read_text("utf-8"))
    return {name: Language(**words) for name, words in table.items()}


def language_of(sentence: str, asked_in: str | None) -> Language:
    """The question's language, unless the sentence has more small words of another."""
    words = plain_name(sentence).split()

    def share(name: str) -> tuple[int, bool]:
        language = languages()[name]
        small = {*language.openers.split(), *language.verbs.split(), *language.number_words}
        return sum(word in small for word in words), name == (asked_in or "English")

    return languages()[max(languages(), key=share)]
