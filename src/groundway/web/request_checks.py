"""The checks that every request passes before anything is parsed: Host, Origin, token and size."""

import hashlib
import ipaddress
from hmac import compare_digest
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from groundway.core.net import is_loopback
from groundway.web.problems import problem_response
from groundway.web.settings import LIMITS, Access

_COOKIE = "groundway"
_FORM_BYTES = 10_000  # the multipart wrapping around an upload


class RequestChecks:
    def __init__(self, app: ASGIApp, access: Access, tiles: str | None) -> None:
        self._app, self._access = app, access
        self._names = {name.lower() for name in (access.host, *access.names)}
        # Cookies go to every port of a host, so the token itself is not put in one.
        self._cookie = hashlib.sha256(f"cookie {access.token}".encode()).hexdigest()
        tile_origin = "{0.scheme}://{0.netloc}".format(urlsplit(tiles)).replace("{s}", "*") if tiles else ""
        self._headers = {
            "Content-Security-Policy": (
                f"default-src 'self'; img-src 'self' data: blob: {tile_origin}; style-src 'self' 'unsafe-inline'; "
                "frame-ancestors 'none'; base-uri 'none'; form-action 'self'"
            ),
            "X-Content-Type-Options": "nosniff",
            "Referrer-Policy": "strict-origin",  # OSM's tile servers want one
        }

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(self._headers)
            await send(message)

        request = Request(scope)
        try:
            self._check_host(request)
            _check_origin(request)
            handler = self._signed_in(request) or self._app
            receive = _within_size(request, receive)
        except HTTPException as refusal:
            handler = problem_response(refusal)
        await handler(scope, receive, send_with_headers)

    def _check_host(self, request: Request) -> None:
        """A page elsewhere can point its own name at this machine; it can't make the browser send ours."""
        try:
            host = urlsplit("//" + request.headers.get("host", "")).hostname or ""
            if is_loopback(host) or host in self._names or (self._access.token and ipaddress.ip_address(host)):
                return
        except ValueError:
            pass
        raise HTTPException(
            403, "This server doesn't answer to that host name. Start it with that name as its `allow_host`."
        )

    def _signed_in(self, request: Request) -> RedirectResponse | None:
        """Raises without the token. A browser brings it once in the address, and is given a cookie instead."""
        token = self._access.token
        if not token:
            return None
        if request.scope["path"] == "/" and _same(request.query_params.get("token", ""), token):
            response = RedirectResponse("./", 303)
            response.set_cookie(_COOKIE, self._cookie, httponly=True, samesite="lax")
            return response
        scheme, _, bearer = request.headers.get("authorization", "").partition(" ")
        if (scheme.lower() == "bearer" and _same(bearer, token)) or _same(
            request.cookies.get(_COOKIE, ""), self._cookie
        ):
            return None
        remedy = "Open /?token=TOKEN, or send the header Authorization: Bearer TOKEN."
        raise HTTPException(401, f"This server needs its token. {remedy}", {"WWW-Authenticate": "Bearer"})


def _same(given: str, secret: str) -> bool:
    return compare_digest(given.encode(errors="replace"), secret.encode())


def _check_origin(request: Request) -> None:
    origin, host = request.headers.get("origin"), request.headers["host"]
    foreign_origin = origin is not None and origin.lower() not in (f"http://{host}".lower(), f"https://{host}".lower())
    # An image or a script on another site sends no Origin. A link to the front page is fine.
    foreign_site = request.headers.get("sec-fetch-site") in ("cross-site", "same-site") and request.scope["path"] != "/"
    if foreign_origin or foreign_site:
        raise HTTPException(403, "Pages from other sites may not call this server.")


def _within_size(request: Request, receive: Receive) -> Receive:
    is_upload = request.scope["path"].endswith(("/fill", "/match", "/preview"))
    limit = LIMITS.upload_bytes if is_upload else LIMITS.json_bytes
    refusal = HTTPException(413, f"The request is over the limit of {limit / 1e6:g} MB. The command line takes more.")
    room = limit + (_FORM_BYTES if is_upload else 0)
    declared = request.headers.get("content-length", "")
    if declared.isdecimal() and int(declared) > room:
        raise refusal

    async def counted() -> Message:
        nonlocal room
        message = await receive()
        room -= len(message.get("body", b""))
        if room < 0:
            raise refusal
        return message

    return counted
