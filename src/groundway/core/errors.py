"""The errors that groundway raises on purpose. Each message is one line: the cause, then the remedy.

An error, a note or a reason names a setting by its Python keyword in backticks, as in "Set `date_order`."
Each front end rewords that as its own flag, argument or control.
"""

import re
from collections.abc import Callable

_SETTING = re.compile(r"`([a-z][a-z0-9_]*)`")


def settings_in(message: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(_SETTING.findall(message)))


def reworded(message: str, name_of: Callable[[str], str]) -> str:
    """`message` with each setting under the name that a front end has for it."""
    return _SETTING.sub(lambda found: name_of(found[1]), message)


class GroundwayError(Exception):
    """Base of every expected failure."""

    @property
    def settings(self) -> tuple[str, ...]:
        """The keywords of the settings that would mend it, the likeliest first."""
        return settings_in(str(self))


class InputError(GroundwayError):
    """A file, an argument or an option can't be used."""


class LimitError(InputError):
    """An input is past a stated limit."""


class OutsideMapError(InputError):
    """The map has no usable way near a point."""


class ServiceError(GroundwayError):
    """A server could not be reached, refused, or gave a reply that can't be trusted."""


class ModelError(GroundwayError):
    """A language model could not be loaded or could not reply."""


class MissingExtraError(GroundwayError):
    """An optional dependency is not installed."""
