"""Every refusal and failure, as one shape of JSON with a sentence in it."""

import json
from typing import Any

from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse

from groundway.core.errors import GroundwayError, InputError, LimitError, ModelError, OutsideMapError
from groundway.models.chat import PromptTooLong

_CODES = {
    400: "bad_request",
    401: "needs_token",
    403: "forbidden",
    404: "not_found",
    405: "wrong_method",
    413: "too_large",
    429: "busy",
}
# The first that fits wins.
_ERRORS = (
    (LimitError, 422, "past_limit"),
    (PromptTooLong, 422, "past_limit"),
    (OutsideMapError, 422, "outside_map"),
    (InputError, 422, "bad_input"),
    (ModelError, 502, "model_failed"),
    (GroundwayError, 502, "service_failed"),
)


class Cause(BaseModel):
    code: str
    message: str


class Problem(BaseModel):
    error: Cause


class Json(JSONResponse):
    def render(self, content: Any) -> bytes:
        # Escaped to ASCII, since a caller's text may hold half a surrogate pair.
        return json.dumps(content, allow_nan=False, separators=(",", ":")).encode()


def problem_response(error: Exception) -> Json:
    status, body = described(error)
    return Json(body, status, error.headers if isinstance(error, HTTPException) else None)


def described(error: Exception) -> tuple[int, dict[str, Any]]:
    if isinstance(error, HTTPException):
        return _problem(error.status_code, _CODES.get(error.status_code, "bad_request"), error.detail)
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"][1:])) if first["type"] != "json_invalid" else ""
        if not place and isinstance(first.get("input"), bytes):
            return _problem(422, "bad_input", "The body is not marked as JSON. Send Content-Type: application/json.")
        is_limit = first["type"] in ("less_than_equal", "string_too_long") and first["loc"][-1] not in ("lat", "lon")
        return _problem(422, "past_limit" if is_limit else "bad_input", f"{place or 'The body'}: {first['msg']}.")
    for kind, status, code in _ERRORS:
        if isinstance(error, kind):
            return _problem(status, code, str(error))
    return _problem(500, "fault", "groundway has a fault. The server's log has the details.")


def _problem(status: int, code: str, message: str) -> tuple[int, dict[str, Any]]:
    return status, {"error": {"code": code, "message": message}}
