"""Find a place, brief it, and put a typed query to it."""

from dataclasses import asdict
from functools import partial
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Response

from groundway.api.brief import Brief, brief
from groundway.api.places import PlaceMatch, find_places
from groundway.api.query import query
from groundway.web import schemas
from groundway.web.files import A_FILE, file_name, written
from groundway.web.problems import Json
from groundway.web.settings import MapData
from groundway.web.state import TheCall

router = APIRouter()


@router.get("/places", response_model=list[PlaceMatch])
async def search_places(call: TheCall, name: Annotated[str, Query(min_length=1, max_length=300)]) -> Response:
    """What the loaded map has under a name, the likeliest first; failing that, similar names, with `exact` false."""
    return await call.quickly(lambda: Json([*map(asdict, find_places(call.server.settings.data.street_map, name))]))


@router.post("/brief", response_model=schemas.BriefResult)
async def make_brief(call: TheCall, asked: schemas.BriefRequest) -> Response:
    """What lies within a walk of a point."""
    return await call.making("brief", partial(_brief, asked))


@router.get("/brief/{id}/file", response_class=Response, responses=A_FILE)
async def download_brief(call: TheCall, id: str, format: Literal["html", "json", "geojson", "csv"]) -> Response:
    """A recent brief as a file."""
    return await call.on_map(partial(_file, call.kept("brief", id).opened(), format))


@router.post("/query", response_model=schemas.QueryResult)
async def put_query(call: TheCall, asked: schemas.QueryRequest) -> Response:
    """Count, list or find the places around a point, each with its walk."""
    return await call.on_map(partial(_query, asked))


def _brief_at(asked: schemas.Point, data: MapData) -> Brief:
    choices = asked.model_dump(exclude={"features", "query"}, exclude_none=True)
    return brief(data.street_map, population=data.population, elevation=data.elevation, **choices)


def _brief(asked: schemas.BriefRequest, data: MapData) -> tuple[dict[str, Any], schemas.BriefRequest]:
    """Few briefs are downloaded, and their geometry is slow to pack, so only the request is kept."""
    made = _brief_at(asked, data)
    nearest = {need: place and place.to_dict() for need, place in made.nearest.items()}
    features = made.features() if asked.features else []
    return {"title": made.title, "brief": made.to_dict(), "nearest": nearest, "features": features}, asked


def _file(asked: schemas.BriefRequest, format: str, data: MapData) -> Response:
    made = _brief_at(asked, data)
    return written(file_name(f"{made.title} {asked.distance_m:g} m", format), made.write)


def _query(asked: schemas.QueryRequest, data: MapData) -> Response:
    return Json(query(_brief_at(asked, data), asked.query, street_map=data.street_map).to_dict())
