"""Recovery methods by name. A method's module is imported only when it is asked for."""

from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple

from groundway.core.errors import InputError

if TYPE_CHECKING:
    from groundway.models.chat import ChatModel
    from groundway.repair.method import Method


class _Entry(NamedTuple):
    module: str
    name: str  # a method, or a class whose instances are methods and which checks its options when it is made
    options: tuple[str, ...] = ()


_METHODS = {
    "network": _Entry("network.method", "recover"),
    "choose": _Entry("methods.choose", "choose", ("model", "seed", "max_tokens")),
    "verified": _Entry("methods.verified", "verified", ("model", "seed", "max_tokens")),
    "two-stage": _Entry("methods.two_stage", "TwoStage", ("model", "seed", "max_tokens", "context")),
    "linear": _Entry("methods.linear", "linear"),
    "linear-hmm": _Entry("methods.matching", "linear_hmm", ("url",)),
    "shortest": _Entry("methods.nearby", "shortest"),
    "valhalla": _Entry("methods.routers", "Valhalla", ("url",)),
    "osrm": _Entry("methods.routers", "Osrm", ("url",)),
    "google": _Entry("methods.routers", "Google", ("url",)),
    "transformer": _Entry("methods.transformer.method", "Transformer", ("weights",)),
}
METHOD_NAMES = tuple(_METHODS)
MAPLESS_METHODS = ("linear", "valhalla", "osrm", "google")
MODEL_METHODS = tuple(name for name, entry in _METHODS.items() if "model" in entry.options)


def get_method(name: str, *, model: "ChatModel | None" = None, **options: Any) -> "Method":
    """The method of that name, with its options bound. An option that is None counts as not given."""
    if name not in _METHODS:
        raise InputError(f"Unknown method {name!r}. Choose one of: {', '.join(METHOD_NAMES)}.")
    entry = _METHODS[name]
    given = {key: value for key, value in {"model": model, **options}.items() if value is not None}
    if name in MODEL_METHODS and model is None:
        raise InputError(f"The method {name} needs a language model. Set `model`, such as to local.")
    for key in given.keys() - set(entry.options):
        takers = [other for other in METHOD_NAMES if key in _METHODS[other].options]
        remedy = f"Leave it out, or choose one of: {', '.join(takers)}." if takers else "Leave it out."
        raise InputError(f"The method {name} takes no {key.replace('_', ' ')}. {remedy}")
    target = getattr(import_module(f"groundway.repair.{entry.module}"), entry.name)
    method: Method = target(**given) if isinstance(target, type) else partial(target, **given)
    return method
