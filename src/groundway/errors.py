"""The errors that groundway raises on purpose. Each message is one line: the cause, then the remedy."""


class GroundwayError(Exception):
    """Base of every expected failure."""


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
