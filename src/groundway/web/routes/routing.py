"""Plan a route from a wish."""

from functools import partial
from typing import Any, Literal

from fastapi import APIRouter, Response

from groundway.api.models import ChatModel
from groundway.api.route import Route, RouteLimits, route
from groundway.web import schemas
from groundway.web.files import A_FILE, file_name, written
from groundway.web.recent import Packed
from groundway.web.settings import LIMITS, MapData
from groundway.web.state import TheCall

router = APIRouter()
_LIMITS = RouteLimits(max_detour=LIMITS.max_detour, apart_m=LIMITS.route_m, round_trip_m=LIMITS.route_m)


@router.post("/route", response_model=schemas.RouteResult)
async def plan_route(call: TheCall, asked: schemas.RouteRequest) -> Response:
    """The route that best meets a wish within a detour; with no wish, the shortest."""
    return await call.making("route", partial(_route, asked), model=asked.model)


@router.get("/route/{id}/file", response_class=Response, responses=A_FILE)
async def download_route(call: TheCall, id: str, format: Literal["gpx", "fit", "tcx", "geojson", "html"]) -> Response:
    """A recent route as a file. FIT and TCX are courses for a watch, with turn cues."""
    return await call.on_map(partial(_file, call.kept("route", id), format))


def _route(asked: schemas.RouteRequest, data: MapData, model: ChatModel | None = None) -> tuple[dict[str, Any], Route]:
    start, end = ((at.lat, at.lon) if isinstance(at, schemas.Point) else at for at in (asked.start, asked.end))
    settings = asked.model_dump(include={"activity", "walker", "max_detour", "length_m"})
    settings |= {"prefer": asked.preference or asked.prefer, "model": model, "elevation": data.elevation}
    planned = route(data.street_map, start or "", end, limits=_LIMITS, **settings)
    return {"route": planned.to_dict(), "features": planned.features()}, planned


def _file(kept: Packed[Route], format: str, _: MapData) -> Response:
    planned = kept.opened()
    title = f"{planned.activity} {planned.end.name or 'route'} {planned.length_m:.0f} m"
    return written(file_name(title, format), planned.write)
