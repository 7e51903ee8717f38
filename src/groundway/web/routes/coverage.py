"""Who can walk to a need, across the whole map."""

from functools import partial
from typing import Any, Literal

from fastapi import APIRouter, Response

from groundway.api.coverage import NEEDS, Coverage, coverage
from groundway.core.errors import InputError, LimitError
from groundway.core.geo.geojson import point_feature
from groundway.web import schemas
from groundway.web.files import A_FILE, file_name, written
from groundway.web.settings import LIMITS, MapData
from groundway.web.state import TheCall

router = APIRouter()


@router.post("/coverage", response_model=schemas.CoverageResult)
async def measure_coverage(call: TheCall, asked: schemas.CoverageRequest) -> Response:
    """How many are within a walk of a need, how many are not, and who would gain from new facilities."""
    # The library would take any other need for a file's path.
    if asked.need not in NEEDS:
        raise InputError("This server has no such `need`. Choose one of the `needs` in /config.")
    return await call.making("coverage", partial(_described, asked))


@router.get("/coverage/{id}/file", response_class=Response, responses=A_FILE)
async def download_coverage(call: TheCall, id: str, format: Literal["html", "csv", "geojson"]) -> Response:
    """A recent study as a file."""
    return await call.on_map(partial(_file, call.kept("coverage", id).opened(), format))


def _study(asked: schemas.CoverageRequest, data: MapData) -> Coverage:
    if data.street_map.store and len(data.street_map.store.streets) > LIMITS.coverage_streets:
        raise LimitError("This map is too large for the app to study as a whole. The command line takes any size.")
    added = [point_feature(at.lat, at.lon, kind=asked.need) for at in asked.facilities]
    return coverage(
        data.street_map,
        [asked.need],
        **asked.model_dump(include={"minutes", "walker"}, exclude_none=True),
        scenario={"type": "FeatureCollection", "features": added} if added else None,
        population=data.population,
        elevation=data.elevation,
    )


def _described(asked: schemas.CoverageRequest, data: MapData) -> tuple[dict[str, Any], schemas.CoverageRequest]:
    """A study is large and quick to make again, so only its request is kept."""
    study = _study(asked, data)
    return {"coverage": study.to_dict(), "features": study.bands(asked.need)}, asked


def _file(asked: schemas.CoverageRequest, format: str, data: MapData) -> Response:
    return written(file_name(f"{asked.need} within {asked.minutes:g} minutes", format), _study(asked, data).write)
