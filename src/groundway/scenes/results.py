"""The answers for each photo, as a table, a map and a layer for briefs."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from statistics import fmean
from typing import Any

from groundway.core.csv_files import csv_text
from groundway.core.files import write_atomically
from groundway.render.blocks import Table, Text
from groundway.render.pages import map_page
from groundway.render.results import Result
from groundway.scenes.questions import SceneQuestion, Value

SUFFIXES = (".csv", ".geojson", ".json", ".html")
_MOST_FAILURES_SHOWN = 10


@dataclass(frozen=True)
class Scene:
    """One photo.

    Attributes:
        photo: Its path.
        lat: With `lon`, where it was taken. None if that is not known.
        answers: By the question's name. None where the model's reply was not one of the answers.
        context: What the model was told of the place.
        error: Why the photo, or one of its answers, is missing.
    """

    photo: str
    lat: float | None = None
    lon: float | None = None
    answers: Mapping[str, Value | None] = field(default_factory=dict)
    context: str = ""
    error: str | None = None


@dataclass(frozen=True)
class Scenes(Result):
    """A vision model's answers about some photos. Written as .csv or .geojson, they are a layer for `brief`.

    Attributes:
        scenes: One for each photo, those that failed too.
        questions: What was asked.
        model: Who answered, and `prompt_sha256` under which wording.
        with_context: Whether context was asked for. A photo off the map has none.
    """

    scenes: tuple[Scene, ...]
    questions: tuple[SceneQuestion, ...]
    model: str
    prompt_sha256: str
    with_context: bool = False

    def to_dict(self) -> dict[str, Any]:
        fields = asdict(self)
        questions = [
            asdict(each) | {"scale": each.scale and [*each.scale], "choices": [*each.choices]}
            for each in self.questions
        ]
        return {"format_version": 1} | fields | {"scenes": list(fields["scenes"]), "questions": questions}

    def to_text(self) -> str:
        failures = [f"{scene.photo}: {scene.error}" for scene in self.scenes if scene.error]
        more = len(failures) - _MOST_FAILURES_SHOWN
        failures[_MOST_FAILURES_SHOWN:] = [f"And {more} more: each is in the JSON."] * (more > 0)
        return "\n".join(
            [self._caption, *(f"{each.name}: {self._summary(each)}" for each in self.questions), *failures]
        )

    def features(self) -> list[dict[str, Any]]:
        return [
            {
                "type": "Feature",
                "geometry": {"type": "Point", "coordinates": [scene.lon, scene.lat]},
                "properties": {"role": "poi", "label": _label(scene), "photo": scene.photo, **self._columns(scene)},
            }
            for scene in self._placed
        ]

    def to_html(self) -> str:
        summary = Table(["", ""], [[each.name, self._summary(each)] for each in self.questions])
        return map_page("Street scenes", self.features(), blocks=[Text(self._caption), summary])

    def _writers(self) -> Mapping[str, Callable[[Path], None]]:
        header = ["photo", "lat", "lon", *self._columns(Scene(""))]
        rows = [[scene.photo, scene.lat, scene.lon, *self._columns(scene).values()] for scene in self._placed]
        return {".csv": lambda path: write_atomically(path, csv_text([header, *rows])), **super()._writers()}

    @property
    def _placed(self) -> list[Scene]:
        return [scene for scene in self.scenes if scene.lat is not None]

    @property
    def _caption(self) -> str:
        asked = [scene for scene in self.scenes if scene.answers]
        told = f" It had context for {sum(bool(scene.context) for scene in asked)}." if self.with_context else ""
        return f"{self.model} looked at {len(asked)} of {len(self.scenes)} photos.{told} Its answers are estimates."

    def _columns(self, scene: Scene) -> dict[str, int | str | None]:
        cells = (question.columns(scene.answers.get(question.name)) for question in self.questions)
        return {name: value for each in cells for name, value in each.items()}

    def _summary(self, question: SceneQuestion) -> str:
        values: list[Any] = [value for scene in self.scenes if (value := scene.answers.get(question.name)) is not None]
        if not values:
            return "no answer"
        if question.scale:
            return f"{fmean(values):.3g} on average, from {min(values)} to {max(values)}"
        counts = Counter(map(_spelled, values))
        return ", ".join(f"{choice} in {counts[choice]}" for choice in question.choices or ("yes", "no"))


def _spelled(value: Value | None) -> str:
    return "no answer" if value is None else ("no", "yes")[value] if isinstance(value, bool) else str(value)


def _label(scene: Scene) -> str:
    answers = ", ".join(f"{name}: {_spelled(value)}" for name, value in scene.answers.items())
    return f"{Path(scene.photo).name} ({answers or scene.error})"
