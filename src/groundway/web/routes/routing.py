"""Plan a route from a wish."""

from typing import Literal

from fastapi import APIRouter, Response

from groundway.api.route import route
from groundway.core.errors import LimitError
from groundway.core.geo.sphere import LatLon, distance_m
from groundway.language.wishes.reading import understand
from groundway.web import schemas
from groundway.web.files import A_FILE, written
from groundway.web.problems import Json
from groundway.web.settings import LIMITS
from groundway.web.state import TheDesk

router = APIRouter()


@router.post("/route", response_model=schemas.RouteResult)
async def plan_route(desk: TheDesk, asked: schemas.RouteRequest) -> Response:
    """The route that best meets a wish within a detour; with no wish, the shortest."""
    model, lane = desk.model_and_lane(asked.model)
    start = LatLon(asked.start.lat, asked.start.lon)
    end = LatLon(asked.end.lat, asked.end.lon) if asked.end else None
    if end and distance_m(*start, *end) > LIMITS.route_m:
        raise LimitError(f"The points are over {LIMITS.route_m / 1000:g} km apart, the limit. Use groundway route.")

    def work() -> Response:
        if asked.max_detour is None and understand(asked.prefer).preference.max_detour > schemas.LARGEST_DETOUR:
            limit = f"{schemas.LARGEST_DETOUR} times the shortest"
            raise LimitError(f"The wish allows a route of over {limit}, the limit. Use groundway route.")
        options = asked.model_dump(exclude={"start", "end", "model"})
        planned = route(desk.settings.street_map, start, end, model=model, **options)
        return Json({"id": desk.routes.put(planned), "route": planned.to_dict(), "features": planned.features()})

    return await lane.run(work)


@router.get("/route/{id}/file", response_class=Response, responses=A_FILE)
async def download_route(desk: TheDesk, id: str, format: Literal["gpx", "geojson", "html"]) -> Response:
    """A recent route as a file."""
    planned = desk.routes.get(id)
    return await desk.quick_lane.run(lambda: written(f"route.{format}", planned.write))
