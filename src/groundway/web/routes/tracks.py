"""Fill or match an uploaded track, change a gap, download the result."""

from dataclasses import asdict
from functools import partial
from itertools import chain, repeat
from pathlib import Path
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Form, Response, UploadFile
from pydantic import BaseModel, ConfigDict, Field

from groundway.api.fill import FillResult, Hint, ReadOptions, Recording, count_gaps, fill, read_track
from groundway.api.match import MatchResult, match
from groundway.api.models import ChatModel
from groundway.api.tables import TablePreview, preview_table
from groundway.core.errors import LimitError
from groundway.core.geo.activities import Activity
from groundway.web import schemas
from groundway.web.files import A_FILE, attachment, uploaded, written
from groundway.web.problems import Json, TooLarge
from groundway.web.recent import Packed
from groundway.web.settings import LIMITS, MapData
from groundway.web.state import TheCall

router = APIRouter()
_Column = Annotated[str | None, Field(max_length=200, description="For a table whose columns aren't recognised.")]
_AS_FORM = Form(media_type="multipart/form-data")


class Reading(BaseModel):
    lat_column: _Column = None
    lon_column: _Column = None
    time_column: _Column = None
    id_column: _Column = None
    date_order: Literal["dmy", "mdy", "ymd"] | None = None
    timezone: str | None = Field(None, max_length=64, description="Of times that name none. By default, UTC.")
    swap_axes: bool = False


class Upload(Reading):
    model_config = ConfigDict(extra="forbid")

    file: UploadFile = Field(description="GPX, FIT, TCX, KML, NMEA, GeoJSON or CSV, perhaps gzipped or zipped.")
    activity: Activity | None = None

    def content(self) -> "_Content":
        reading = self.model_dump(include=set(Reading.model_fields), exclude_none=True)
        options = ReadOptions(**reading, max_bytes=LIMITS.upload_bytes, max_points=LIMITS.points)
        return _Content(name=self.file.filename or "", data=self.file.file.read(), options=options)


class FillUpload(Upload):
    clean: bool = Field(False, description="Also redraw spikes, frozen fixes and drift.")
    hint: list[Annotated[str, Field(max_length=500)]] = Field([], max_length=LIMITS.gaps)
    hint_gap: list[int] = Field([], description="The gap of each `hint`, from 0. By default, the one that it fits.")
    model: schemas.ModelName = None


class _Content(BaseModel):
    """An upload that can travel to a worker."""

    name: str
    data: bytes
    options: ReadOptions

    def recording(self) -> Recording:
        with uploaded(self.name, self.data) as path:
            try:
                recording = read_track(path, options=self.options)
            except LimitError as error:
                raise TooLarge(*error.args) from None
        _refuse_over(LIMITS.tracks, len(recording.tracks), "tracks")
        return recording

    def preview(self) -> TablePreview | None:
        with uploaded(self.name, self.data) as path:
            return preview_table(path, self.options)


@router.post("/preview", response_model=TablePreview | None)
async def preview_track(call: TheCall, asked: Annotated[Upload, _AS_FORM]) -> Response:
    """A table's header and first rows, by which to choose its columns. Null for any other format."""
    preview = await call.quickly(asked.content().preview)
    return Json(preview and asdict(preview))


@router.post("/fill", response_model=schemas.FillResult)
async def fill_track(call: TheCall, asked: Annotated[FillUpload, _AS_FORM]) -> Response:
    """Find a track's gaps and fill them along the map."""
    hints = [Hint(text, gap) for text, gap in zip(asked.hint, chain(asked.hint_gap, repeat(None)), strict=False)]
    settings = {"activity": asked.activity, "clean": asked.clean, "hints": hints}
    return await call.making("track", partial(_fill, asked.content(), settings), model=asked.model)


@router.put("/fill/{id}/gaps/{gap}", response_model=schemas.FillResult)
async def choose_way(call: TheCall, id: str, gap: int, choice: schemas.Choice) -> Response:
    """Give a gap another of its candidates, or leave it open. Gaps count from 0, through all the tracks."""
    async with call.server.choosing:  # each choice builds on the last
        return await call.making("track", partial(_choose, call.kept("track", id), gap, choice.candidate), key=id)


@router.get("/fill/{id}/file", response_class=Response, responses=A_FILE)
async def download_track(
    call: TheCall, id: str, format: Literal["same", "gpx", "fit", "tcx", "geojson", "csv", "html"] = "same"
) -> Response:
    """The filled track, with the choices made so far."""
    return await call.on_map(partial(_file, call.kept("track", id), format))


@router.post("/match", response_model=schemas.MatchResult)
async def match_track(call: TheCall, asked: Annotated[Upload, _AS_FORM]) -> Response:
    """Put a whole track on the network, and list its streets."""
    return await call.making("match", partial(_match, asked.content(), asked.activity))


@router.get("/match/{id}/file", response_class=Response, responses=A_FILE)
async def download_match(
    call: TheCall, id: str, format: Literal["gpx", "fit", "tcx", "geojson", "csv", "html"]
) -> Response:
    """The matched track."""
    return await call.on_map(partial(_file, call.kept("match", id), format))


def _match(content: _Content, activity: Activity | None, data: MapData) -> tuple[dict[str, Any], MatchResult]:
    result = match(content.recording(), data.street_map, activity=activity)
    return _about(result.recording) | {"tracks": result.records(), "features": result.features()}, result


def _fill(
    content: _Content, settings: dict[str, Any], data: MapData, model: ChatModel | None = None
) -> tuple[dict[str, Any], FillResult]:
    recording = content.recording()
    _refuse_over(LIMITS.gaps, count_gaps(recording), "gaps")
    return _described(fill(recording, data.street_map, model=model, elevation=data.elevation, **settings))


def _choose(kept: Packed[FillResult], gap: int, candidate: int | None, _: MapData) -> tuple[dict[str, Any], FillResult]:
    return _described(kept.opened().choose(gap, candidate))


def _described(result: FillResult) -> tuple[dict[str, Any], FillResult]:
    same_format = result.recording.output_name().removesuffix(".gz").rpartition(".")[2].lower()
    fields = {"tracks": result.records(), "features": result.features(), "same_format": same_format}
    return _about(result.recording) | fields, result


def _about(recording: Recording) -> dict[str, Any]:
    return {"name": recording.path.name if recording.path else "track", "notes": recording.notes}


def _file(kept: Packed[FillResult | MatchResult], format: str, _: MapData) -> Response:
    result = kept.opened()
    done = "filled-" if isinstance(result, FillResult) else "matched-"
    name = done + result.recording.output_name(None if format in ("same", "html") else format)
    if format == "html":
        return attachment(f"{Path(name).stem}.html", result.to_html().encode())
    return written(name, result.write)


def _refuse_over(limit: int, count: int, what: str) -> None:
    if count > limit:
        raise LimitError(f"The file has {count:,} {what}, and the app's limit is {limit}. The command line takes more.")
