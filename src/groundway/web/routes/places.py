"""Find a place and brief it."""

from dataclasses import asdict
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Response

from groundway.api.brief import brief
from groundway.api.places import find_places
from groundway.web import schemas
from groundway.web.files import A_FILE, written
from groundway.web.problems import Json
from groundway.web.state import TheDesk

router = APIRouter()


@router.get("/places", response_model=list[schemas.Place])
async def search_places(desk: TheDesk, name: Annotated[str, Query(min_length=1, max_length=300)]) -> Response:
    """What the loaded map has under a name, the likeliest first; failing that, similar names, with `exact` false."""
    return await desk.quick_lane.run(lambda: Json([*map(asdict, find_places(desk.settings.street_map, name))]))


@router.post("/brief", response_model=schemas.BriefResult)
async def make_brief(desk: TheDesk, asked: schemas.BriefRequest) -> Response:
    """What lies within a walk of a point."""

    def work() -> Response:
        made = brief(
            desk.settings.street_map,
            **asked.model_dump(exclude={"features"}),
            population=desk.settings.population,
            nominatim_url="off",  # Its policy forbids passing on an application's traffic.
        )
        features = made.features() if asked.features else []
        return Json({"id": desk.briefs.put(made), "title": made.title, "brief": made.to_dict(), "features": features})

    return await desk.map_lane.run(work)


@router.get("/brief/{id}/file", response_class=Response, responses=A_FILE)
async def download_brief(desk: TheDesk, id: str, format: Literal["html", "json", "geojson", "csv"]) -> Response:
    """A recent brief as a file."""
    made = desk.briefs.get(id)
    return await desk.quick_lane.run(lambda: written(f"brief.{format}", made.write))
