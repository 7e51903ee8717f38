"""Keywords that stand for the fields of an options object."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

Options = TypeVar("Options", bound="DataclassInstance")


def with_settings(options: Options, settings: Mapping[str, Any]) -> Options:
    """A setting of None counts as not given, so that a front end can pass on whatever it has."""
    return replace(options, **{name: value for name, value in settings.items() if value is not None})
