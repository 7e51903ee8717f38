"""Put each question about each photo to the model. A run that is stopped goes on where it was."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass

from groundway.batch.runner import Workers, run_batch
from groundway.core.cache import digest
from groundway.core.errors import InputError
from groundway.core.files import cache_folder
from groundway.core.progress import Progress, counter
from groundway.maps.sources import Map
from groundway.models.chat import ChatModel, PhotoMessage
from groundway.models.prompts import Prompt, load_prompt
from groundway.scenes.context import facts_at
from groundway.scenes.photos import Photo, position_of, small_copy
from groundway.scenes.questions import SceneQuestion, Value
from groundway.scenes.results import Scene, Scenes

_ROOM_TOKENS = 24


@dataclass(frozen=True)
class Looker:
    model: ChatModel
    questions: tuple[SceneQuestion, ...]
    street_map: Map | None
    side_px: int

    @property
    def prompt(self) -> Prompt:
        return load_prompt("groundway.scenes", "scene")

    def scene(self, photo: Photo) -> Scene:
        """A bad photo or a bad reply is that scene's error. A model that can't be reached raises."""
        try:
            point, jpeg = position_of(photo), small_copy(photo, self.side_px)
        except InputError as error:
            return Scene(str(photo.path), error=str(error))
        context = f"{photo.notes} {facts_at(self.street_map, point) if self.street_map else ''}".strip()
        answers = {question.name: self._answer(question, jpeg, context) for question in self.questions}
        missing = ", ".join(name for name, value in answers.items() if value is None)
        lack = f"The model gave no usable answer to {missing}." if missing else None
        return Scene(str(photo.path), *point, answers, context, lack)

    def _answer(self, question: SceneQuestion, jpeg: bytes, context: str) -> Value | None:
        message = PhotoMessage("user", self.prompt.render(question=question, context=context), jpeg)
        # No schema: made to write JSON, a small vision model gives much the same answer for every photo.
        reply = self.model.reply_briefly([message], _ROOM_TOKENS, seed=0, temperature=0)
        return question.value_in(reply.text)


def look_at(photos: Sequence[Photo], looker: Looker, jobs: int, progress: Progress) -> Scenes:
    model, street_map = looker.model, looker.street_map
    if street_map:
        street_map.refuse_bulk(len(photos), "photos with context", parallel=jobs > 1)
    map_key = street_map and (street_map.store.info.sha256 if street_map.store else "Overpass")
    settings = digest(model.preset, looker.questions, looker.side_px, looker.prompt.sha256, map_key)
    journal = cache_folder("scenes") / f"{settings}.jsonl"
    count, scenes = counter(progress, "photos", len(photos)), list[Scene]()
    for fields in run_batch(
        lambda photo: asdict(looker.scene(photo)),
        photos,
        workers=Workers(jobs, threads=True),
        journal=journal,
        key=_photo_key,
        reusable=lambda _, earlier: not earlier["error"],
    ):
        scenes.append(Scene(**fields))
        count(len(scenes))
    journal.unlink(missing_ok=True)
    with_context = looker.street_map is not None or any(photo.notes for photo in photos)
    return Scenes(tuple(scenes), looker.questions, model.name, looker.prompt.sha256, with_context)


def _photo_key(photo: Photo) -> str:
    status = photo.path.stat() if photo.path.is_file() else None
    return repr((photo, photo.path.resolve(), status and (status.st_size, status.st_mtime_ns)))
