"""How to fill: the one set of options behind Python, the command, the web and MCP."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from groundway.core.errors import InputError
from groundway.core.files import PathLike
from groundway.repair.method import Method
from groundway.tracks.analysis.gaps import Thresholds
from groundway.tracks.options import ReadOptions
from groundway.tracks.recording import Recording

if TYPE_CHECKING:
    from groundway.models.chat import ChatModel


@dataclass(frozen=True, kw_only=True)
class FillOptions:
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
    reading: ReadOptions = field(default_factory=ReadOptions)

    def __post_init__(self) -> None:
        if not 0 <= self.min_confidence <= 1:
            raise InputError(f"`min_confidence` is {self.min_confidence:g}. Give a chance from 0 to 1, such as 0.6.")
        for name in ("history", "replace"):
            given = getattr(self, name)
            object.__setattr__(self, name, (given,) if isinstance(given, str | os.PathLike | Recording) else (*given,))
