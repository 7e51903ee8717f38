"""Language models on real street maps, without making things up.

The names in `__all__` are the public interface. Every module of the package is internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from groundway.core import VERSION

if TYPE_CHECKING:
    from groundway.api.brief import Layer, brief, compare_briefs
    from groundway.api.check import Check, check
    from groundway.api.fill import FillResult, fill
    from groundway.api.places import find_places
    from groundway.api.route import route
    from groundway.chat.answer import Answer
    from groundway.chat.conversation import Conversation
    from groundway.claims.judge import load_judge
    from groundway.core.errors import GroundwayError, InputError, ModelError, ServiceError
    from groundway.core.geo.sphere import LatLon
    from groundway.language.wishes.preference import Preference
    from groundway.maps.sources import Map, open_map
    from groundway.models.chat import ChatModel, Message, Reply
    from groundway.models.loading import load_model
    from groundway.places.briefs.batch import briefs
    from groundway.places.briefs.brief import Brief, read_brief
    from groundway.routing.result import Route
    from groundway.tracks.analysis.gaps import Thresholds
    from groundway.tracks.reading import read_track
    from groundway.tracks.recording import Recording

__version__ = VERSION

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

_NAMES_BY_MODULE = {
    "api.brief": ("Layer", "brief", "compare_briefs"),
    "api.check": ("Check", "check"),
    "api.fill": ("FillResult", "fill"),
    "api.places": ("find_places",),
    "api.route": ("route",),
    "chat.answer": ("Answer",),
    "chat.conversation": ("Conversation",),
    "claims.judge": ("load_judge",),
    "core.errors": ("GroundwayError", "InputError", "ModelError", "ServiceError"),
    "core.geo.sphere": ("LatLon",),
    "language.wishes.preference": ("Preference",),
    "maps.sources": ("Map", "open_map"),
    "models.chat": ("ChatModel", "Message", "Reply"),
    "models.loading": ("load_model",),
    "places.briefs.batch": ("briefs",),
    "places.briefs.brief": ("Brief", "read_brief"),
    "routing.result": ("Route",),
    "tracks.analysis.gaps": ("Thresholds",),
    "tracks.reading": ("read_track",),
    "tracks.recording": ("Recording",),
}

if not TYPE_CHECKING:  # type checkers would otherwise accept any misspelt name

    def __getattr__(name: str) -> Any:
        """Imported on first use, so that `groundway --help` loads nothing heavy."""
        for module, names in _NAMES_BY_MODULE.items():
            if name in names:
                return getattr(import_module(f"groundway.{module}"), name)
        raise AttributeError(f"module 'groundway' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
