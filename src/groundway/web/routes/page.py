"""What the app's own page needs. Only /config is a part of the API."""

import math
from dataclasses import asdict
from functools import lru_cache
from typing import Annotated

from fastapi import APIRouter, Query, Response

from groundway.api.samples import SAMPLE_MAP, SAMPLE_TRACK
from groundway.chat.instructions import PERSONAS
from groundway.core import VERSION
from groundway.core.geo.activities import ACTIVITIES
from groundway.core.geo.frame import Box
from groundway.maps.basemap import basemap
from groundway.maps.sources import Map
from groundway.render.svg import ROLES, basemap_svg
from groundway.web import schemas
from groundway.web.files import attachment
from groundway.web.problems import Json
from groundway.web.settings import LIMITS
from groundway.web.state import TheDesk

router = APIRouter()
private = APIRouter(include_in_schema=False)

_Pixels = Annotated[int, Query(ge=-(2**31), le=2**31)]
_Side = Annotated[int, Query(ge=1, le=6000)]
_EVERYWHERE = Box(-90, -180, 90, 180)


@router.get("/config", response_model=schemas.Config)
async def config(desk: TheDesk) -> Response:
    """The loaded map, the limits, and what a request may choose among."""
    settings = desk.settings
    info = settings.street_map.covering(_EVERYWHERE).info
    return Json(
        {
            "version": VERSION,
            "map": {"name": info.source, "bounds": info.bounds, "data_date": info.data_date, "sha256": info.sha256},
            "models": list(settings.models),
            "personas": PERSONAS,
            "activities": ACTIVITIES,
            "limits": asdict(LIMITS),
            "roles": ROLES,
            "sample_track": SAMPLE_TRACK.name if settings.street_map.path == SAMPLE_MAP else None,
            "tiles": {"url": settings.tiles, "credit": settings.tiles_credit} if settings.tiles else None,
        }
    )


@private.get("/sample-track")
def sample_track() -> Response:
    return attachment(SAMPLE_TRACK.name, SAMPLE_TRACK.read_bytes())


@private.get("/basemap.svg")
async def draw_streets(
    desk: TheDesk, zoom: Annotated[float, Query(ge=0, le=22)], left: _Pixels, top: _Pixels, width: _Side, height: _Side
) -> Response:
    """A window of Web Mercator pixels. The page puts the map's hash in the query, so browsers may keep it."""
    picture = await desk.quick_lane.run(lambda: _picture(desk.settings.street_map, zoom, left, top, width, height))
    return Response(picture, media_type="image/svg+xml", headers={"Cache-Control": "private, max-age=86400"})


@lru_cache(maxsize=24)
def _picture(street_map: Map, zoom: float, left: int, top: int, width: int, height: int) -> str:
    world = 256 * 2**zoom

    def lat(y: int) -> float:
        return math.degrees(math.atan(math.sinh(math.pi * (1 - 2 * min(max(y / world, 0), 1)))))

    box = Box(lat(top + height), left / world * 360 - 180, lat(top), (left + width) / world * 360 - 180)
    return basemap_svg(basemap(street_map.covering(box), box), box, width, height)
