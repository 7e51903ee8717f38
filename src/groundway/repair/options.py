"""How to fill: the one set of options behind Python, the command, the web and MCP."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from groundway.core.errors import InputError
from groundway.core.files import PathLike
from groundway.repair.hints import Hint
from groundway.repair.method import Method
from groundway.tracks.analysis.gaps import Thresholds
from groundway.tracks.options import ReadOptions
from groundway.tracks.recording import Recording

if TYPE_CHECKING:
    from groundway.maps.heights import Elevation
    from groundway.models.chat import ChatModel


@dataclass(frozen=True, kw_only=True)
class FillOptions:
    """How to fill gaps. `fill` and `fill_files` also take each field as a keyword.

    Attributes:
        activity: Such as "walking", "running", "cycling", "driving" or "train". By default it is inferred.
        method: "network" by default; another's name, or a function from a gap and a map to ranked paths.
        model: A model or its spec. It reads `hints`, and serves the methods that need one.
        base_url: The server of a `model` that is given by its spec.
        method_options: `seed`, `max_tokens`, `context`, `url` or `weights`, for the methods that take them.
        thresholds: What counts as a gap, and which are too long or too fast.
        keep_breaks: Leave the breaks between segments open.
        min_confidence: Leave a gap open if its best path has less than this chance of being right.
        history: Earlier tracks or a planned course, as files, folders or recordings.
        replace: Stretches to redraw, such as "120..180" (points, from 1) or "10:05..10:07:30".
        clean: Redraw spikes, frozen fixes, drift at stops, and fixes that the file rates as poor.
        hints: What the traveller remembers, such as "along the river". Each goes to one gap.
        elevation: Rasters of the terrain (files, a folder or a URL), which the new points' heights then follow.
        reading: How to read a table that is ambiguous.

    Example:
        >>> options = gw.FillOptions(activity="running", clean=True, hints=["through the park"])
    """

    activity: str | None = None
    method: str | Method | None = None
    model: "ChatModel | str | None" = None
    base_url: str | None = None
    method_options: Mapping[str, Any] = field(default_factory=dict)
    thresholds: Thresholds = field(default_factory=Thresholds)
    keep_breaks: bool = False
    min_confidence: float = 0.0
    history: Sequence[Recording | PathLike] = ()
    replace: Sequence[str] = ()
    clean: bool = False
    hints: Sequence[str | Hint] = ()
    elevation: "Elevation | None" = None
    reading: ReadOptions = field(default_factory=ReadOptions)

    def __post_init__(self) -> None:
        if not 0 <= self.min_confidence <= 1:
            raise InputError(f"`min_confidence` is {self.min_confidence:g}. Give a chance from 0 to 1, such as 0.6.")
        for name in ("history", "replace", "hints"):
            given = getattr(self, name)
            object.__setattr__(
                self, name, (given,) if isinstance(given, str | os.PathLike | Recording | Hint) else (*given,)
            )
