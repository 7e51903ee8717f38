"""Ask a vision model about geotagged street photos."""

import os
from collections.abc import Sequence

from groundway.core.errors import InputError
from groundway.core.files import PathLike, check_output, user_path
from groundway.core.progress import Progress, silent
from groundway.maps.sources import Map
from groundway.models.chat import ChatModel
from groundway.models.loading import load_model
from groundway.scenes.looking import Looker, look_at
from groundway.scenes.photos import find_photos
from groundway.scenes.questions import USUAL, SceneQuestion, as_questions
from groundway.scenes.results import SUFFIXES, Scene, Scenes

__all__ = ["USUAL", "Scene", "SceneQuestion", "Scenes", "street_scenes"]


def street_scenes(
    photos: PathLike | Sequence[PathLike],
    questions: str | SceneQuestion | Sequence[str | SceneQuestion] = USUAL,
    *,
    model: ChatModel | str = "local-vision",
    base_url: str | None = None,
    street_map: Map | None = None,
    context_column: str | None = None,
    side_px: int = 512,
    output: PathLike | None = None,
    jobs: int = 1,
    progress: Progress = silent,
) -> Scenes:
    """Put each question about each photo to a vision model. Called again after an interruption, it resumes.

    Args:
        photos: Photos with positions in their EXIF, folders of them, or tables with the columns file, lat and lon.
        questions: `SceneQuestion`s, or ready-made ones: greenery, buildings, sidewalk, shopfronts, cars, setting.
        model: A vision model, or its spec. The default is SmolVLM-256M, in this process.
        base_url: The server of an `openai:` or `ollama:` spec.
        street_map: With a map, the model is told what stands within 150 m of each photo.
        context_column: A column of the table whose words the model is told as well.
        side_px: The longer side of the copy that the model gets.
        output: A file to write: .csv or .geojson for a layer, .json or .html. It is checked before the work starts.
        jobs: How many photos a server is asked about at once.
        progress: Gets a line now and then.

    Returns:
        Each photo's position and answers, or why it has none.

    Example:
        >>> gw.street_scenes("photos/", ["greenery"], output="greenery.csv")
        >>> gw.brief(street_map, place="Rue Grimaldi", layers=[gw.Layer("greenery", "greenery.csv")])
    """
    sources = [photos] if isinstance(photos, str | os.PathLike) else photos
    asked = as_questions([questions] if isinstance(questions, str | SceneQuestion) else questions)
    found = find_photos(sources, context_column)
    if not 64 <= side_px <= 4096:
        raise InputError(f"`side_px` is {side_px}. Give 64 to 4,096.")
    if output:
        check_output(output, SUFFIXES, [*sources, *(user_path(source) / "photos.csv" for source in sources)])
    if isinstance(model, str):
        model = load_model("local-vision" if model == "local" else model, base_url=base_url, progress=progress)
    # A model in this process answers one at a time, and would lose its reading of one photo to the next.
    jobs = jobs if model.preset.back_end not in ("gguf", "hf") else 1
    result = look_at(found, Looker(model, asked, street_map, side_px), jobs, progress)
    if output:
        result.write(output)
    return result
