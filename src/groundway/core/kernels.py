"""Loops over arrays that are written once, and run either as plain Python or compiled by Numba.

Loading Numba takes longer than a few gaps do, so a process runs kernels as they stand until they have cost it about
as much as compiling would. Both ways give the same numbers: keep to 64-bit floats, `math`, lists, `len` and indexing.
"""

import time
from collections.abc import Callable
from functools import cache, wraps
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

import numpy as np
from platformdirs import user_cache_path

Arguments = ParamSpec("Arguments")
Returned = TypeVar("Returned")

_LOADING_S, _COMPILING_S = 1.0, 8.0  # with Numba's cache, and on the first use after installing
_ITEM_S = 2e-6  # the least that plain Python spends on an item of a kernel's first array

_helpers: list[Callable[..., Any]] = []
_spent_s = 0.0


def helper(function: Callable[Arguments, Returned]) -> Callable[Arguments, Returned]:
    """A plain function that kernels may call."""
    _helpers.append(function)
    return function


def kernel(function: Callable[Arguments, Returned]) -> Callable[Arguments, Returned]:
    """A function of arrays and numbers, by position. Its first argument is the array by which its work grows."""
    compiled: Any = None

    @wraps(function)
    def run(*arguments: Any) -> Any:
        global _spent_s
        nonlocal compiled
        if compiled is None and _spent_s + _ITEM_S * len(arguments[0]) > _patience_s():
            compiled, _spent_s = _compiled(function), max(_spent_s, _LOADING_S)
        if compiled is not None:
            return compiled(*arguments)
        started = time.thread_time()
        # A view gives Python's own numbers, which are several times quicker than NumPy's scalars.
        result = function(*(each.data if isinstance(each, np.ndarray) else each for each in arguments))  # type: ignore[call-arg, arg-type]
        _spent_s += time.thread_time() - started
        return result

    return run  # type: ignore[return-value]


def compile_kernels(for_s: float = float("inf")) -> None:
    """Run kernels compiled from now on, if that pays for work that would take plain Python `for_s` seconds."""
    global _spent_s
    _spent_s = for_s if for_s > _patience_s() else _spent_s


@cache
def _patience_s() -> float:
    # Numba keeps compiled code beside the source or, where it can't write there, in the user's cache.
    beside, apart = Path(__file__).parents[1] / "graph" / "__pycache__", user_cache_path("numba")
    is_cached = any(beside.glob("candidates.*.nbi")) or any(apart.glob("graph_*/candidates.*.nbi"))
    return _LOADING_S if is_cached else _COMPILING_S


def _compiled(function: Callable[..., Any]) -> Any:
    from numba import njit
    from numba.extending import register_jitable

    while _helpers:
        register_jitable(_helpers.pop())
    try:
        return njit(function, cache=True, nogil=True)
    except RuntimeError:  # there is nowhere to keep the compiled code
        return njit(function, nogil=True)
