"""What the app's own page needs. Only /config is a part of the API."""

import math
from dataclasses import asdict
from functools import lru_cache
from typing import Annotated

from fastapi import APIRouter, Query, Response

from groundway.api.ask import PERSONAS
from groundway.api.basemap import GROUPS, ROLES, map_title, streets_svg
from groundway.api.brief import WALKERS
from groundway.api.coverage import NEEDS
from groundway.api.fill import CONFIDENCE
from groundway.api.maps import Map
from groundway.api.route import ROUTE_ACTIVITIES
from groundway.api.samples import SAMPLE_MAP, SAMPLE_TRACK
from groundway.core import VERSION
from groundway.core.geo.activities import ACTIVITIES
from groundway.core.geo.frame import Box
from groundway.web import schemas
from groundway.web.files import attachment
from groundway.web.problems import Json
from groundway.web.settings import LIMITS
from groundway.web.state import TheCall

router = APIRouter()
private = APIRouter(include_in_schema=False)

_Pixels = Annotated[int, Query(ge=-(2**31), le=2**31)]
_Side = Annotated[int, Query(ge=1, le=6000)]
_EVERYWHERE = Box(-90, -180, 90, 180)


@router.get("/config", response_model=schemas.Config)
async def config(call: TheCall) -> Response:
    """The loaded map, the limits, and what a request may choose among."""
    settings, street_map = call.server.settings, call.server.settings.data.street_map
    info = street_map.covering(_EVERYWHERE).info
    facts = {"name": info.source, "bounds": info.bounds, "data_date": info.data_date, "sha256": info.sha256}
    return Json(
        {
            "version": VERSION,
            "map": facts | {"title": map_title(street_map)},
            "models": list(settings.models),
            "personas": PERSONAS,
            "activities": ACTIVITIES,
            "route_activities": ROUTE_ACTIVITIES,
            "walkers": list(WALKERS),
            "needs": NEEDS,
            "confidence": CONFIDENCE,
            "limits": asdict(LIMITS),
            "roles": ROLES,
            "groups": GROUPS,
            "sample_track": SAMPLE_TRACK.name if street_map.path == SAMPLE_MAP else None,
            "tiles": {"url": settings.tiles, "credit": settings.tiles_credit} if settings.tiles else None,
        }
    )


@private.get("/sample-track")
def sample_track() -> Response:
    return attachment(SAMPLE_TRACK.name, SAMPLE_TRACK.read_bytes())


@private.get("/basemap.svg")
async def draw_streets(
    call: TheCall, zoom: Annotated[float, Query(ge=0, le=22)], left: _Pixels, top: _Pixels, width: _Side, height: _Side
) -> Response:
    """A window of Web Mercator pixels. The page puts the map's hash in the query, so browsers may keep it."""
    street_map = call.server.settings.data.street_map
    picture = await call.quickly(lambda: _picture(street_map, zoom, left, top, width, height))
    return Response(picture, media_type="image/svg+xml", headers={"Cache-Control": "private, max-age=86400"})


@lru_cache(maxsize=24)
def _picture(street_map: Map, zoom: float, left: int, top: int, width: int, height: int) -> str:
    world = 256 * 2**zoom

    def lat(y: int) -> float:
        return math.degrees(math.atan(math.sinh(math.pi * (1 - 2 * min(max(y / world, 0), 1)))))

    box = Box(lat(top + height), left / world * 360 - 180, lat(top), (left + width) / world * 360 - 180)
    return streets_svg(street_map, box, width, height)
