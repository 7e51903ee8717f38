"""Language models on real street maps, without making things up.

The names in `__all__` are the public interface. Every module of the package is internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from groundway.api.brief import Layer, brief, compare_briefs
    from groundway.api.brief_batch import briefs
    from groundway.api.check import Check, check
    from groundway.api.fill import FillResult, fill
    from groundway.api.places import find_places
    from groundway.api.route import route
    from groundway.chat.answer import Answer
    from groundway.chat.conversation import Conversation
    from groundway.claims.judge import load_judge
    from groundway.errors import GroundwayError, InputError, ModelError, ServiceError
    from groundway.geo.sphere import LatLon
    from groundway.maps.sources import Map, open_map
    from groundway.models.chat import ChatModel, Message, Reply
    from groundway.models.loading import load_model
    from groundway.places.brief import Brief, read_brief
    from groundway.routing.preference import Preference
    from groundway.routing.result import Route
    from groundway.tracks.gaps import Thresholds
    from groundway.tracks.reading import read_track
    from groundway.tracks.recording import Recording

__version__ = "0.1.0"

__all__ = [
    "Answer",
    "Brief",
    "ChatModel",
    "Check",
    "Conversation",
    "FillResult",
    "GroundwayError",
    "InputError",
    "LatLon",
    "Layer",
    "Map",
    "Message",
    "ModelError",
    "Preference",
    "Recording",
    "Reply",
    "Route",
    "ServiceError",
    "Thresholds",
    "brief",
    "briefs",
    "check",
    "compare_briefs",
    "fill",
    "find_places",
    "load_judge",
    "load_model",
    "open_map",
    "read_brief",
    "read_track",
    "route",
]

# Imported on first use, so that `groundway --help` loads nothing heavy.
_NAMES_BY_MODULE = {
    "api.brief": ("Layer", "brief", "compare_briefs"),
    "api.brief_batch": ("briefs",),
    "api.check": ("Check", "check"),
    "api.fill": ("FillResult", "fill"),
    "api.places": ("find_places",),
    "api.route": ("route",),
    "chat.answer": ("Answer",),
    "chat.conversation": ("Conversation",),
    "claims.judge": ("load_judge",),
    "errors": ("GroundwayError", "InputError", "ModelError", "ServiceError"),
    "geo.sphere": ("LatLon",),
    "maps.sources": ("Map", "open_map"),
    "models.chat": ("ChatModel", "Message", "Reply"),
    "models.loading": ("load_model",),
    "places.brief": ("Brief", "read_brief"),
    "routing.preference": ("Preference",),
    "routing.result": ("Route",),
    "tracks.gaps": ("Thresholds",),
    "tracks.reading": ("read_track",),
    "tracks.recording": ("Recording",),
}

if not TYPE_CHECKING:  # type checkers would otherwise accept any misspelt name

    def __getattr__(name: str) -> Any:
        for module, names in _NAMES_BY_MODULE.items():
            if name in names:
                return getattr(import_module(f"groundway.{module}"), name)
        raise AttributeError(f"module 'groundway' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
