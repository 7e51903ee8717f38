"""Fill an uploaded track, change a gap, download the result."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Form, Response, UploadFile
from pydantic import BaseModel, ConfigDict, Field

from groundway.api.fill import FillResult, fill
from groundway.core.errors import LimitError
from groundway.core.geo.activities import Activity
from groundway.tracks.analysis.activity import infer_activity
from groundway.tracks.analysis.gaps import Thresholds, survey_track
from groundway.tracks.reading import ReadOptions
from groundway.tracks.recording import Recording
from groundway.web import schemas
from groundway.web.files import A_FILE, attachment, read_upload, unpacked_size, written
from groundway.web.problems import Json
from groundway.web.settings import LIMITS
from groundway.web.state import TheDesk

router = APIRouter()
# However small its file, a result takes some room on the shelf.
_LEAST_WEIGHT_BYTES = 200_000
_Column = Annotated[str | None, Field(max_length=200, description="For a table whose columns aren't recognised.")]


class Upload(BaseModel):
    model_config = ConfigDict(extra="forbid")

    file: UploadFile = Field(description="GPX, FIT, TCX, KML, NMEA, GeoJSON or CSV, perhaps gzipped or zipped.")
    activity: Activity | None = None
    model: schemas.ModelName = None
    lat_column: _Column = None
    lon_column: _Column = None
    time_column: _Column = None
    id_column: _Column = None
    date_order: Literal["dmy", "mdy", "ymd"] | None = None


@router.post("/fill", response_model=schemas.FillResult)
async def fill_track(desk: TheDesk, asked: Annotated[Upload, Form(media_type="multipart/form-data")]) -> Response:
    """Find a track's gaps and fill them along the map."""
    model, lane = desk.model_and_lane(asked.model)
    options = ReadOptions(**asked.model_dump(exclude={"file", "activity", "model"}, exclude_none=True))

    def work() -> Response:
        content = asked.file.file.read()
        weight = max(unpacked_size(content), _LEAST_WEIGHT_BYTES)
        recording = read_upload(asked.file.filename or "", content, options)
        _refuse_bulk(recording, asked.activity)
        result = fill(recording, desk.settings.street_map, activity=asked.activity, model=model)
        return Json(_described(desk.fills.put(result, weight=weight), result))

    return await lane.run(work)


@router.put("/fill/{id}/gaps/{gap}", response_model=schemas.FillResult)
async def choose_way(desk: TheDesk, id: str, gap: int, choice: schemas.Choice) -> Response:
    """Give a gap another of its candidates, or leave it open. Gaps count from 0, through all the tracks."""

    def work() -> Response:
        return Json(_described(id, desk.fills.change(id, lambda result: result.choose(gap, choice.candidate))))

    return await desk.quick_lane.run(work)


@router.get("/fill/{id}/file", response_class=Response, responses=A_FILE)
async def download_track(
    desk: TheDesk, id: str, format: Literal["same", "gpx", "fit", "tcx", "geojson", "csv", "html"] = "same"
) -> Response:
    """The filled track, with the choices made so far."""
    result = desk.fills.get(id)

    def work() -> Response:
        if format == "html":
            return attachment("filled-track.html", result.to_html().encode())
        return written("filled-" + result.recording.output_name(None if format == "same" else format), result.write)

    return await desk.quick_lane.run(work)


def _described(key: str, result: FillResult) -> dict[str, Any]:
    return {
        "id": key,
        "name": result.recording.path.name if result.recording.path else "track",
        "notes": result.recording.notes,
        "tracks": result.to_dict()["tracks"],
        "features": result.features(),
    }


def _refuse_bulk(recording: Recording, activity: Activity | None) -> None:
    remedy = "Use groundway fill for it."
    if len(recording.tracks) > LIMITS.tracks:
        raise LimitError(f"The file holds {len(recording.tracks):,} tracks, and the limit is {LIMITS.tracks}. {remedy}")
    surveys = (survey_track(track, activity or infer_activity(track)[0], Thresholds()) for track in recording.tracks)
    if (gaps := sum(len(survey.holes) for survey in surveys)) > LIMITS.gaps:
        raise LimitError(f"The file has {gaps:,} gaps, and the limit is {LIMITS.gaps}. {remedy}")
