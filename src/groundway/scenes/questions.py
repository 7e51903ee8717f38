"""What to ask of each photo, and how an answer becomes numbers that a brief can sum up."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

from groundway.core.errors import InputError
from groundway.core.text import plain_name

Value = int | bool | str

_NAME = re.compile(r"[^\W\d]\w{0,39}")
_OTHER_COLUMNS = ("photo", "lat", "lon", "error", "role", "label")
_WRITTEN = re.compile(r"(?P<name>[^=]+)=\s*(?P<text>.+?)\s*(\[(?P<answers>[^\[\]]*)\])?\s*", re.DOTALL)
_SCALE = re.compile(r"\s*(-?\d{1,9})\s*(?:-|–|\.\.|to)\s*(-?\d{1,9})\s*")


@dataclass(frozen=True)
class SceneQuestion:
    """A question about a photo. With neither `scale` nor `choices`, its answer is yes or no.

    Args:
        name: The answers' column.
        text: The question, as the model gets it.
        scale: The lowest and highest answer, for a whole number.
        choices: The answers, for a category.

    Example:
        >>> benches = SceneQuestion("benches", "How many benches are there?", scale=(0, 10))
    """

    name: str
    text: str
    scale: tuple[int, int] | None = None
    choices: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if not _NAME.fullmatch(self.name) or self.name.lower() in _OTHER_COLUMNS:
            raise InputError(f"{self.name!r} can't name a question. Use one word, but not {', '.join(_OTHER_COLUMNS)}.")
        if self.scale and (self.choices or self.scale[0] >= self.scale[1]):
            raise InputError(f"The question {self.name} needs either a scale that rises, or choices.")
        if self.choices and len({plain_name(choice) for choice in self.choices} - {""}) < max(len(self.choices), 2):
            raise InputError(f"The question {self.name} needs two or more choices, all different.")

    def value_in(self, reply: str) -> Value | None:
        """The one answer that a reply gives. None if it gives none, several, or a number off the scale."""
        reply = reply.strip().partition("\n")[0]  # a small model rambles on after its answer
        if self.scale:
            numbers = {float(each) for each in re.findall(r"-?\d+(?:\.\d+)?", reply)}
            number = numbers.pop() if len(numbers) == 1 else math.nan
            return round(number) if self.scale[0] <= number <= self.scale[1] else None
        meanings: dict[str, Value] = {plain_name(each): each for each in self.choices} or {"yes": True, "no": False}
        longest_first = "|".join(sorted(meanings, key=len, reverse=True))
        named = re.findall(rf"\b(?:{longest_first})\b", plain_name(reply))
        # "Yes, though there is no kerb" opens with its answer.
        is_clear = len(set(named)) == 1 or (named and not self.choices and plain_name(reply).startswith(named[0]))
        return meanings[named[0]] if is_clear else None

    def columns(self, value: Value | None) -> dict[str, int | str | None]:
        """Yes is 1, and so is the chosen category in a column of its own: a mean is then a share of the photos."""
        shares = {
            f"{self.name}_{plain_name(choice).replace(' ', '_')}": None if value is None else int(value == choice)
            for choice in self.choices
        }
        return {self.name: int(value) if isinstance(value, bool) else value, **shares}


READY_MADE = {
    question.name: question
    for question in (
        SceneQuestion("greenery", "What percentage of this photo shows trees, bushes and other plants?", (0, 100)),
        SceneQuestion("buildings", "What percentage of this photo shows buildings?", (0, 100)),
        SceneQuestion("sidewalk", "Is there a sidewalk beside the road in this photo?"),
        SceneQuestion("shopfronts", "How many shopfronts are in this photo?", (0, 20)),
        SceneQuestion("cars", "How many cars are in this photo?", (0, 50)),
        SceneQuestion("setting", "What kind of area does this photo show?", choices=("urban", "suburban", "rural")),
    )
}
USUAL = ("greenery", "sidewalk", "shopfronts")


def as_questions(asked: Sequence[str | SceneQuestion]) -> tuple[SceneQuestion, ...]:
    questions = tuple(dict.fromkeys(each if isinstance(each, SceneQuestion) else _parsed(each) for each in asked))
    columns = [column.lower() for question in questions for column in question.columns(None)]
    if not columns or len(set(columns)) < len(columns):
        raise InputError("Give one or more `questions`, each with a name of its own.")
    return questions


def _parsed(text: str) -> SceneQuestion:
    """A ready-made question's name, or NAME=TEXT with [0-10] or [a|b|c] after it."""
    if ready := READY_MADE.get(text.strip().lower()):
        return ready
    if not (written := _WRITTEN.fullmatch(text)):
        raise InputError(
            f"{text!r} is not a ready-made question ({', '.join(READY_MADE)}). Write your own as "
            '"lit=Is there a street lamp?", "lamps=How many lamps? [0-9]" or "road=What surface? [asphalt|gravel]".'
        )
    name, answers = written["name"].strip(), written["answers"] or ""
    if scale := _SCALE.fullmatch(answers):
        return SceneQuestion(name, written["text"], (int(scale[1]), int(scale[2])))
    choices = tuple(choice.strip() for choice in re.split("[|,]", answers)) if answers else ()
    return SceneQuestion(name, written["text"], choices=() if {*map(plain_name, choices)} == {"yes", "no"} else choices)
