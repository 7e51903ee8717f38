"""The web app and the JSON API, as one ASGI application."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from xstatic.pkg import leaflet

from groundway.api.basemap import STYLES
from groundway.core import VERSION
from groundway.core.errors import GroundwayError
from groundway.web.problems import Problem, problem_response
from groundway.web.request_checks import RequestChecks
from groundway.web.routes import coverage, page, places, questions, routing, tracks
from groundway.web.settings import Settings
from groundway.web.state import ServerState

_STATIC = Path(__file__).with_name("static")
_PROBLEMS: dict[int | str, dict[str, Any]] = {
    "4XX": {"model": Problem, "description": "Refused: see `error.code`. After a 429, try again."},
    502: {"model": Problem, "description": "A model or another service failed."},
}


def create_app(settings: Settings) -> FastAPI:
    app = FastAPI(
        title="groundway",
        summary="Repair tracks, plan routes, ask about places and check claims. Map data © OpenStreetMap contributors.",
        version=VERSION,
        generate_unique_id_function=lambda route: route.name,
        # FastAPI's documentation pages load their scripts from a CDN.
        docs_url=None,
        redoc_url=None,
        lifespan=_lifespan,
    )
    app.state.server = ServerState(settings)
    app.add_middleware(RequestChecks, access=settings.access, tiles=settings.tiles)
    for kind in (GroundwayError, HTTPException, RequestValidationError, ClientDisconnect, Exception):
        app.add_exception_handler(kind, _on_error)
    for routes in (page, places, questions, tracks, routing, coverage):
        app.include_router(routes.router, prefix="/api/v1", responses=_PROBLEMS)
    app.include_router(page.private)
    app.mount("/leaflet", StaticFiles(directory=leaflet.BASE_DIR))
    app.mount("/look", StaticFiles(directory=STYLES))
    app.mount("/static", StaticFiles(directory=_STATIC))
    app.add_route("/", _front_page)
    return app


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    yield
    app.state.server.workers.close()


async def _on_error(_: Request, error: Exception) -> Response:
    return problem_response(error)


def _front_page(_: Request) -> Response:
    return Response((_STATIC / "index.html").read_bytes(), media_type="text/html")
