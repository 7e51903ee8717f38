"""Every refusal and failure, as one shape of JSON with a sentence in it."""

import json
import re
from collections.abc import Sequence
from typing import Any

from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.responses import JSONResponse

from groundway.api.models import PromptTooLong
from groundway.api.places import UnknownPlaceError
from groundway.core.errors import GroundwayError, InputError, LimitError, ModelError, OutsideMapError, settings_in


class TooLarge(LimitError):
    """An upload is past a limit once it is unpacked."""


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
    (TooLarge, 413, "too_large"),
    (LimitError, 422, "past_limit"),
    (PromptTooLong, 422, "past_limit"),
    (OutsideMapError, 422, "outside_map"),
    (InputError, 422, "bad_input"),
    (ModelError, 502, "model_failed"),
    (GroundwayError, 502, "service_failed"),
)


# The validator's complaints, as what a field must be.
_DEMANDS = {
    "missing": "is missing",
    "extra_forbidden": "is not a field of this request",
    "less_than_equal": "must be at most {le:,}",
    "greater_than_equal": "must be at least {ge:,}",
    "string_too_long": "must be at most {max_length:,} characters long",
    "string_too_short": "is empty",
    "too_long": "must have at most {max_length:,} items",
    "literal_error": "must be {expected}",
    "value_error": "can't be used: {error}",
}


class Cause(BaseModel):
    code: str
    message: str = Field(description="The cause, then the remedy. It names a setting in backticks.")
    settings: list[str] = Field(description="Those settings, the likeliest first.")
    suggestions: list[dict[str, Any]] = Field(description="For an unknown name: places with a similar one.")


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
        return _problem(422, *_invalid(error.errors()[0]))
    if isinstance(error, ClientDisconnect):
        return _problem(400, "bad_request", "The caller left.")
    similar = [place.to_dict() for place in error.suggestions] if isinstance(error, UnknownPlaceError) else []
    for kind, status, code in _ERRORS:
        if isinstance(error, kind):
            return _problem(status, code, str(error), similar)
    return _problem(500, "fault", "groundway has a fault. The server's log has the details.")


def _invalid(fault: dict[str, Any]) -> tuple[str, str]:
    """The code and the message. A place's path also holds the names of a union's members, which are no fields."""
    path = [part for part in fault["loc"][1:] if isinstance(part, str) and re.fullmatch("[a-z][a-z0-9_]*", part)]
    if not path and isinstance(fault.get("input"), bytes):
        return "bad_input", "The body is not marked as JSON. Send Content-Type: application/json."
    subject = " of ".join(f"`{part}`" for part in reversed(path)) or "The body"
    demand = _DEMANDS.get(fault["type"], "is not of the kind that /openapi.json describes")
    is_limit = "most" in demand and path[-1:] not in (["lat"], ["lon"])
    return "past_limit" if is_limit else "bad_input", f"{subject} {demand.format(**fault.get('ctx', {}))}."


def _problem(status: int, code: str, message: str, similar: Sequence[Any] = ()) -> tuple[int, dict[str, Any]]:
    cause = {"code": code, "message": message, "settings": settings_in(message), "suggestions": similar}
    return status, {"error": cause}
