"""Optional dependencies."""

from importlib import import_module
from types import ModuleType

from groundway.core.errors import MissingExtraError


def require(module: str, *, extra: str) -> ModuleType:
    """Import `module`, or say how to install the extra that holds it."""
    try:
        return import_module(module)
    except ImportError as error:
        raise MissingExtraError(
            f"This needs {module}, which could not be imported ({error}). "
            f'In the groundway folder, run: pip install ".[{extra}]"'
        ) from error
